#include "api/json/document.h"

#include <inttypes.h>
#include <stdio.h>

enum { NUMBER_SIZE = 24, SURELY_INT64_DIGITS = 18 };

/* One pass over the body, which writes the envelope: each bulky value becomes its position. */
typedef struct lifter {
    tl_context *cx;
    cursor in;
    const char *start;
    const char *copied; /* the source before this has gone into the envelope */
    text envelope;
    size_t stop; /* the pass ends once it knows where this byte of the envelope came from */
    int depth;
    bool in_create;
} lifter;

static size_t envelope_length(const lifter *self, const char *up_to)
{
    return self->envelope.length + (size_t)(up_to - self->copied);
}

/* Replaces the source from `from` to the cursor. */
static void replace(lifter *self, const char *from, const char *replacement)
{
    if (envelope_length(self, from) + strlen(replacement) >= self->stop) {
        self->in.at = self->in.end;
        return;
    }
    text_append(&self->envelope, self->copied, (size_t)(from - self->copied));
    text_put(&self->envelope, replacement);
    self->copied = self->in.at;
}

static void replace_by_integer(lifter *self, const char *from, int64_t value, bool as_data)
{
    char spelling[NUMBER_SIZE + sizeof "{\"data\":}"];
    snprintf(spelling, sizeof spelling, as_data ? "{\"data\":%" PRId64 "}" : "%" PRId64, value);
    replace(self, from, spelling);
}

/* jansson would round 9007199254740993.0, and refuse the whole body for one huge integer. */
static void normalise_number(lifter *self)
{
    const char *from = self->in.at;
    size_t length = strspn(from, "0123456789+-.eE");
    bool is_plain = strspn(from, "0123456789-") == length;
    self->in.at += length;
    if (is_plain && length <= SURELY_INT64_DIGITS)
        return;
    int64_t value;
    if (tl_literal_parse(self->cx, from, self->in.at, TL_INT64, &value) == self->in.at)
        replace_by_integer(self, from, value, false);
    else if (is_plain)
        replace(self, self->in.at, ".0");
    tl_recover(self->cx);
}

static bool is_named(const char *key, size_t length, const char *name)
{
    return length == strlen(name) && memcmp(key, name, length) == 0;
}

static bool is_bulky(const char *key, size_t length)
{
    return is_named(key, length, "data") || is_named(key, length, "value") ||
           is_named(key, length, "values") || is_named(key, length, "indices");
}

static bool lift_member(lifter *self, const char *key, size_t length)
{
    if (self->depth == 1)
        self->in_create = is_named(key, length, "create");
    bool is_field = self->depth == 1 || (self->depth == 3 && self->in_create);
    bool is_bare_list = cursor_peek(&self->in) == '[' && self->depth == 2 && self->in_create;
    if (!is_bare_list && !(is_field && is_bulky(key, length)))
        return true;
    const char *from = self->in.at;
    if (strncmp(from, "null", strlen("null")) == 0)
        return true;
    if (!cursor_skip_literals(self->cx, &self->in))
        return tl_fail_in(self->cx, "%.*s", (int)length, key);
    replace_by_integer(self, from, from - self->start, is_bare_list);
    return true;
}

static bool lift_after_string(lifter *self)
{
    const char *quoted = self->in.at;
    if (!cursor_skip_string(&self->in)) {
        self->in.at = self->in.end; /* jansson will say what is wrong */
        return true;
    }
    size_t length = (size_t)(self->in.at - quoted);
    if (!cursor_take(&self->in, ':'))
        return true;
    if (!memchr(quoted, '\\', length))
        return lift_member(self, quoted + 1, length - 2);
    ARENA_FOR_SCOPE(self->cx, self->envelope.memory);
    json_t *key = arena_parse(quoted, length, JSON_DECODE_ANY, NULL);
    return key ? lift_member(self, json_string_value(key), json_string_length(key))
               : tl_ok(self->cx);
}

static bool lift_token(lifter *self)
{
    char next = *self->in.at;
    if (next == '"')
        return lift_after_string(self);
    if (next == '-' || (next >= '0' && next <= '9')) {
        normalise_number(self);
        return true;
    }
    self->depth += (next == '{' || next == '[') - (next == '}' || next == ']');
    self->in.at++;
    return true;
}

static bool lift(lifter *self)
{
    while (self->in.at < self->in.end && envelope_length(self, self->in.at) < self->stop)
        if (!lift_token(self))
            return false;
    return true;
}

static lifter start_lifting(tl_context *cx, cursor source, store_memory *memory, size_t stop)
{
    return (lifter){.cx = cx,
                    .in = source,
                    .start = source.at,
                    .copied = source.at,
                    .envelope = {.memory = memory},
                    .stop = stop};
}

/* jansson counts in the envelope, and the user in the body. */
static const char *find_in_source(tl_context *cx, cursor source, store_memory *memory,
                                  size_t position)
{
    lifter pass = start_lifting(cx, source, memory, position + 1);
    lift(&pass);
    size_t ahead = position - pass.envelope.length, left = (size_t)(source.end - pass.copied);
    text_free(&pass.envelope);
    return pass.copied + (ahead < left ? ahead : left);
}

static bool fail_at(tl_context *cx, cursor source, const char *place, const json_error_t *error)
{
    size_t line = 1;
    const char *line_start = source.at;
    for (const char *at; (at = memchr(line_start, '\n', (size_t)(place - line_start))); line++)
        line_start = at + 1;
    enum json_error_code code = json_error_code(error);
    tl_status status = code == json_error_numeric_overflow ? TL_OVERFLOW : TL_BAD_REQUEST;
    return tl_fail(cx, status, "bad JSON at line %zu, column %td: %s", line, place - line_start,
                   code == json_error_null_character ? "a string cannot hold \\u0000"
                                                     : error->text);
}

static bool load(document *self, lifter *pass)
{
    if (envelope_length(pass, self->source.end) > DOCUMENT_MOST_ENVELOPE)
        return tl_fail(pass->cx, TL_TOO_LARGE,
                       "outside its lists of elements and indices, a JSON body has at most %d "
                       "bytes; split the request",
                       DOCUMENT_MOST_ENVELOPE);
    text_append(&pass->envelope, pass->copied, (size_t)(self->source.end - pass->copied));
    if (!text_require_whole(pass->cx, &pass->envelope))
        return false;
    json_error_t error;
    self->root =
        arena_parse(pass->envelope.bytes, pass->envelope.length, JSON_REJECT_DUPLICATES, &error);
    if (self->root || !tl_ok(pass->cx))
        return tl_ok(pass->cx);
    const char *place =
        find_in_source(pass->cx, self->source, pass->envelope.memory, (size_t)error.position);
    return fail_at(pass->cx, self->source, place, &error);
}

static bool take_as_data(tl_context *cx, document *self)
{
    cursor rest = self->source;
    if (!cursor_skip_literals(cx, &rest))
        return false;
    cursor_peek(&rest);
    if (rest.at != rest.end)
        return cursor_fail(cx, &rest, "the end of the body");
    self->root = json_pack("{si}", "data", 0);
    return self->root != NULL;
}

cursor document_source(const text *body)
{
    static const char mark[] = "\xef\xbb\xbf";
    const char *bytes = body->length ? body->bytes : "";
    size_t skipped = strncmp(bytes, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
    return (cursor){bytes + skipped, bytes + body->length};
}

static bool is_utf16(cursor source)
{
    return strncmp(source.at, "\xff\xfe", 2) == 0 || strncmp(source.at, "\xfe\xff", 2) == 0;
}

bool document_parse(tl_context *cx, document *self, const text *body, bool bare_data)
{
    self->source = document_source(body);
    cursor start = self->source;
    char first = cursor_peek(&start);
    if (start.at == start.end)
        return tl_fail(cx, TL_BAD_REQUEST, "the body is empty");
    if (is_utf16(start))
        return tl_fail(cx, TL_BAD_REQUEST, "the body is UTF-16 text; JSON must be UTF-8");
    if (bare_data && first != '{')
        return take_as_data(cx, self);
    lifter pass = start_lifting(cx, self->source, body->memory, DOCUMENT_MOST_ENVELOPE + 1);
    bool parsed = lift(&pass) && load(self, &pass);
    text_free(&pass.envelope);
    return parsed;
}

bool document_literals(const document *self, const json_t *object, const char *key, cursor *found)
{
    const json_t *position = json_object_get(object, key);
    if (!json_is_integer(position))
        return false;
    *found = (cursor){self->source.at + json_integer_value(position), self->source.end};
    return true;
}
