/*
 * Replies, and checks on them. A reply lasts until its test ends.
 *
 * JSON in the tests is written with ' for ", so that it needs no backslashes.
 */
#ifndef TESTS_HTTP_HARNESS_REPLY_H
#define TESTS_HTTP_HARNESS_REPLY_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

struct reply {
    const char *request; /* for messages */
    long status;         /* 0 if no whole reply came */
    char *head, *body;   /* each ends in a NUL */
    size_t head_size, size;
};

/* Its head and body start as NULL, and are freed with it. */
struct reply *reply_new(const char *request);

/* Frees a long body early, in a test that gets many. */
void reply_drop_body(const struct reply *reply);

/* The value of a header, or "". */
const char *reply_header(const struct reply *reply, const char *name);

/* A member of a JSON body, or NULL. */
json_t *reply_field(const struct reply *reply, const char *name);

/* The same for an integer, which must be there. */
int64_t reply_integer(const struct reply *reply, const char *name);

char *with_double_quotes(const char *text);

#define CHECK_STATUS(reply, status) reply_check_status(__FILE__, __LINE__, reply, status)

/* Objects in the body may have more members than those expected. Lists match item by item. */
#define CHECK_JSON(reply, status, json) reply_check_json(__FILE__, __LINE__, reply, status, json)

#define CHECK_BYTES(reply, bytes, size) reply_check_bytes(__FILE__, __LINE__, reply, bytes, size)

/* A well-formed problem whose detail contains `mention`. */
#define CHECK_PROBLEM(reply, status, code, mention) \
    reply_check_problem(__FILE__, __LINE__, reply, status, code, mention)

bool reply_check_status(const char *file, int line, const struct reply *reply, long status);
bool reply_check_json(const char *file, int line, const struct reply *reply, long status,
                      const char *json);
bool reply_check_bytes(const char *file, int line, const struct reply *reply, const void *bytes,
                       size_t size);
bool reply_check_problem(const char *file, int line, const struct reply *reply, long status,
                         const char *code, const char *mention);

#endif
