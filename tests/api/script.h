/*
 * Requests as text, one to a line:
 *
 *     [STATUS] METHOD TARGET [+OPTION[=VALUE] ...] [BODY]
 *
 * STATUS is the one expected. In BODY, \xNN is any byte. The options are the headers `accept`,
 * `type`, `group`, `if-match` and `if-none-match`, and those in script_request.
 */
#ifndef TESTS_API_SCRIPT_H
#define TESTS_API_SCRIPT_H

#include "api/api.h"

enum { SCRIPT_MOST_REQUESTS = 12 };

typedef struct script_request {
    const char *method, *target;
    api_head head; /* +chunked hides the body's length */
    api_bytes body;
    size_t times; /* +times=N sends the body that often */
    size_t chunk; /* +chunk=N sends at most N bytes at once */
    size_t leave; /* +leave=N hangs up after N bytes */
    size_t wait;  /* +wait=N lets N seconds pass first */
    bool holds;   /* +hold reads the reply only after the next request */
    bool leaks;   /* +leaks: so does a library that it calls, if an allocation fails */
    bool is_patient;
    int status;
} script_request;

/* Requests with no options. */
script_request script_new(const char *method, const char *target, const char *body);
script_request script_upload(const char *target, api_bytes body);

typedef struct script {
    size_t count;
    script_request requests[SCRIPT_MOST_REQUESTS];
} script;

/* Takes any text, and points into it. It skips lines that are empty or start with #. */
void script_parse(char *text, size_t length, script *parsed);

#endif
