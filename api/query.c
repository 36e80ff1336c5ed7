#include "api/query.h"

#include "api/fields.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistr.h>

static const char number_keys[] = "offset, limit, ttl";
static const char list_keys[] = "shape, strides, transpose, reshape";

void percent_encode(text *out, const char *name)
{
    static const char digits[] = "0123456789ABCDEF";
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        if (isalnum(*at) || strchr("-._~", *at))
            text_append(out, at, 1);
        else
            text_append(out, (char[]){'%', digits[*at >> 4], digits[*at & 15]}, strlen("%XX"));
    }
}

bool percent_decode(tl_context *cx, char *encoded)
{
    char *out = strchrnul(encoded, '%');
    for (const char *in = out; *in; out++) {
        if (*in != '%') {
            *out = *in++;
            continue;
        }
        if (!isxdigit((unsigned char)in[1]) || !isxdigit((unsigned char)in[2]))
            return tl_fail(cx, TL_BAD_REQUEST, "\"%.3s\" in the URL is no escape; %% is %%25", in);
        *out = (char)strtol((char[]){in[1], in[2], '\0'}, NULL, 16);
        if (!*out)
            return tl_fail(cx, TL_BAD_REQUEST, "a URL cannot hold the control character %%00");
        in += strlen("%XX");
    }
    *out = '\0';
    return true;
}

static bool decode_component(tl_context *cx, char *component)
{
    for (char *plus = component; (plus = strchr(plus, '+'));)
        *plus = ' ';
    return percent_decode(cx, component) &&
           (!u8_check((uint8_t *)component, strlen(component)) ||
            tl_fail(cx, TL_BAD_REQUEST, "\"%.64s\" in the query is not UTF-8", component));
}

static char *trim(char *string)
{
    string += strspn(string, " ");
    for (char *end = strchr(string, '\0'); end > string && end[-1] == ' ';)
        *--end = '\0';
    return string;
}

/* What is no number stays a string, for the field's reader to take or refuse. */
static json_t *parse_number(tl_context *cx, char *spelling)
{
    spelling = trim(spelling);
    const char *end = strchr(spelling, '\0');
    int64_t integer;
    double real;
    json_t *number = NULL;
    if (isalpha((unsigned char)spelling[*spelling == '-']))
        return json_string(spelling);
    if (tl_literal_parse(cx, spelling, end, TL_INT64, &integer) == end)
        return json_integer(integer);
    tl_recover(cx);
    if (tl_literal_parse(cx, spelling, end, TL_FLOAT64, &real) == end)
        number = json_real(real);
    tl_recover(cx);
    return number ? number : json_string(spelling);
}

/* Also takes a Python tuple or list as it prints: "(3,)" or "[2, 3]". */
static json_t *parse_list(tl_context *cx, char *items, bool of_numbers)
{
    items = trim(items);
    char *end = strchr(items, '\0');
    if ((*items == '(' && end[-1] == ')') || (*items == '[' && end[-1] == ']')) {
        end[-1] = '\0';
        items++;
    }
    json_t *list = json_array();
    while (items && *trim(items)) {
        char *item = trim(strsep(&items, ","));
        if (json_array_append_new(list, of_numbers ? parse_number(cx, item) : json_string(item)))
            return NULL;
    }
    return list;
}

/* Named sizes, as in "h:8,w:4". */
static json_t *parse_pairs(tl_context *cx, char *pairs)
{
    json_t *object = json_object();
    while (pairs && *trim(pairs)) {
        char *value = strsep(&pairs, ",");
        const char *name = trim(strsep(&value, ":="));
        if (!value || json_object_get(object, name)) {
            tl_set_error(cx, TL_BAD_REQUEST, "sizes: \"%.64s\" needs one value, as in h:8,w:4",
                         name);
            return NULL;
        }
        if (json_object_set_new(object, name, parse_number(cx, value)) != 0)
            return NULL;
    }
    return object;
}

static json_t *parse_value(tl_context *cx, const char *key, char *value)
{
    if (strcmp(key, "sizes") == 0)
        return parse_pairs(cx, value);
    if (word_is_among(key, list_keys) || strcmp(key, "dims") == 0)
        return parse_list(cx, value, word_is_among(key, list_keys));
    return word_is_among(key, number_keys) ? parse_number(cx, value) : json_string(value);
}

static bool add_pair(tl_context *cx, char *pair, const char *known, json_t *object)
{
    char *value = strchrnul(pair, '=');
    if (*value)
        *value++ = '\0';
    const char *key = pair;
    if (!decode_component(cx, pair))
        return false;
    if (!decode_component(cx, value))
        return tl_fail_in(cx, "%.64s", key);
    if (!word_is_among(key, known))
        return tl_fail(cx, TL_BAD_REQUEST, "unknown query key \"%.64s\"; this call takes %s", key,
                       *known ? known : "none");
    if (json_object_get(object, key))
        return tl_fail(cx, TL_BAD_REQUEST, "the query key \"%s\" is repeated", key);
    return json_object_set_new(object, key, parse_value(cx, key, value)) == 0;
}

bool query_parse(tl_context *cx, char *query, const char *known, json_t **object)
{
    *object = json_object();
    for (char *pair; (pair = strsep(&query, "&"));)
        if (*pair && !add_pair(cx, pair, known, *object))
            return false;
    return true;
}
