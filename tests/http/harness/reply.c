#include "tests/http/harness/reply.h"

#include <string.h>

#include "tests/support/test.h"

static void reply_free(void *argument)
{
    struct reply *reply = argument;
    free(reply->head);
    free(reply->body);
}

struct reply *reply_new(const char *request)
{
    struct reply *reply = test_allocate(sizeof *reply);
    reply->request = request;
    test_defer(reply_free, reply);
    return reply;
}

void reply_drop_body(const struct reply *reply)
{
    free(reply->body);
    ((struct reply *)reply)->body = NULL;
}

const char *reply_header(const struct reply *reply, const char *name)
{
    const char *label = test_format("\r\n%s: ", name);
    const char *found = strcasestr(reply->head, label);
    if (!found)
        return "";
    const char *value = found + strlen(label);
    return test_format("%.*s", (int)strcspn(value, "\r"), value);
}

static void release_json(void *json)
{
    json_decref(json);
}

static json_t *parse(const char *text)
{
    json_t *json = json_loads(text, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, NULL);
    test_defer(release_json, json);
    return json;
}

json_t *reply_field(const struct reply *reply, const char *name)
{
    return json_object_get(parse(reply->body), name);
}

int64_t reply_integer(const struct reply *reply, const char *name)
{
    json_t *field = reply_field(reply, name);
    CHECK_THAT(json_is_integer(field), "%s: no integer '%s' in %.400s", reply->request, name,
               reply->body);
    return json_integer_value(field);
}

char *with_double_quotes(const char *text)
{
    char *copy = test_format("%s", text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return copy;
}

static bool matches(json_t *actual, json_t *expected)
{
    bool same = actual && json_typeof(actual) == json_typeof(expected);
    const char *key;
    size_t i;
    json_t *item;
    if (json_is_object(expected)) {
        json_object_foreach (expected, key, item)
            same = same && matches(json_object_get(actual, key), item);
        return same;
    }
    if (json_is_array(expected)) {
        json_array_foreach (expected, i, item)
            same = same && matches(json_array_get(actual, i), item);
        return same && json_array_size(actual) == json_array_size(expected);
    }
    return json_equal(actual, expected);
}

static bool check(const char *file, int line, const struct reply *reply, long status,
                  bool body_is_right, const char *wanted)
{
    return test_check(file, line, reply->status == status && body_is_right,
                      "%.400s\n       expected %ld %.400s\n       got %ld (%zu bytes) %.600s",
                      reply->request, status, wanted, reply->status, reply->size, reply->body);
}

bool reply_check_status(const char *file, int line, const struct reply *reply, long status)
{
    return check(file, line, reply, status, true, "");
}

bool reply_check_json(const char *file, int line, const struct reply *reply, long status,
                      const char *json)
{
    json_t *expected = parse(with_double_quotes(json));
    return check(file, line, reply, status, expected && matches(parse(reply->body), expected),
                 json);
}

bool reply_check_bytes(const char *file, int line, const struct reply *reply, const void *bytes,
                       size_t size)
{
    bool same = reply->size == size && memcmp(reply->body, bytes, size) == 0;
    return check(file, line, reply, 200, same, test_format("and %zu given bytes", size));
}

bool reply_check_problem(const char *file, int line, const struct reply *reply, long status,
                         const char *code, const char *mention)
{
    json_int_t stated_status;
    const char *title, *stated_code, *detail;
    bool right = strcmp(reply_header(reply, "Content-Type"), "application/problem+json") == 0 &&
                 json_unpack(parse(reply->body), "{sI ss ss ss}", "status", &stated_status, "title",
                             &title, "code", &stated_code, "detail", &detail) == 0 &&
                 stated_status == status && *title && strcmp(stated_code, code) == 0 && *detail &&
                 strstr(detail, mention);
    return check(file, line, reply, status, right,
                 test_format("problem %s that mentions '%s'", code, mention));
}
