/* The query of a URL. What it means, written out again with every byte escaped, means the same. */
#include "api/query.h"
#include "tests/api/driver.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One key of each kind, and two that are alike. */
static const char keys[] = "shape, strides, dims, sizes, offset, ttl, slice, prefix";

static void write_escaped(FILE *out, const char *plain)
{
    for (; *plain; plain++)
        fprintf(out, "%%%02X", (unsigned char)*plain);
}

static void write_value(FILE *out, json_t *value)
{
    size_t place;
    const char *name;
    json_t *item;
    char digits[32];
    if (json_is_string(value))
        write_escaped(out, json_string_value(value));
    else if (json_is_integer(value))
        fprintf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value) && sprintf(digits, "%.17g", json_real_value(value)) > 0)
        write_escaped(out, digits);
    fputs(json_is_array(value) ? "[" : "", out);
    json_array_foreach (value, place, item) {
        write_value(out, item);
        fputc(',', out);
    }
    fputs(json_is_array(value) ? "]" : "", out);
    json_object_foreach (value, name, item) {
        write_escaped(out, name);
        fputc(':', out);
        write_value(out, item);
        fputc(',', out);
    }
}

static char *write_query(json_t *query)
{
    char *written;
    size_t length;
    FILE *out = open_memstream(&written, &length);
    PROPERTY(out, "no memory for the query");
    const char *key;
    json_t *value;
    json_object_foreach (query, key, value) {
        PROPERTY(*key && strstr(keys, key) && !strpbrk(key, ", "), "took the key \"%s\"", key);
        fprintf(out, "%s=", key);
        write_value(out, value);
        fputc('&', out);
    }
    fclose(out);
    return written;
}

/* A real number may come back as the integer that it equals. */
static bool means_the_same(json_t *a, json_t *b)
{
    if (json_is_real(a))
        return json_is_number(b) && json_number_value(a) == json_number_value(b);
    bool same = json_typeof(a) == json_typeof(b) && json_array_size(a) == json_array_size(b) &&
                json_object_size(a) == json_object_size(b);
    size_t place;
    const char *key;
    json_t *item;
    json_array_foreach (a, place, item)
        same = same && means_the_same(item, json_array_get(b, place));
    json_object_foreach (a, key, item)
        same = same && json_object_get(b, key) && means_the_same(item, json_object_get(b, key));
    return same && (json_is_array(a) || json_is_object(a) || json_equal(a, b));
}

void fuzz_query(char *input, size_t length)
{
    (void)length;
    CONTEXT_FOR_SCOPE(cx);
    JANSSON_FOR_SCOPE;
    json_t *query = NULL, *again = NULL;
    if (!fuzz_outcome(&cx, query_parse(&cx, input, keys, &query))) {
        PROPERTY(cx.status == TL_BAD_REQUEST, "%s", cx.message);
        return;
    }
    char *written = write_query(query);
    PROPERTY(query_parse(&cx, written, keys, &again), "%s", cx.message);
    PROPERTY(means_the_same(query, again), "%s came back as %s", json_dumps(query, 0),
             json_dumps(again, 0));
    free(written);
}
