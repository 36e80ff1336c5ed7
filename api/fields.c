#include "api/fields.h"

#include "lib/store/store.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <unistr.h>

enum { LONGEST_QUOTED = 64 };

typedef int comparison(const char *a, const char *b, size_t length);

static int place_among(const char *word, const char *list, comparison *compare)
{
    size_t length = strlen(word);
    for (int place = 0; *list; place++) {
        const char *end = strchrnul(list, ',');
        if ((size_t)(end - list) == length && compare(word, list, length) == 0)
            return place;
        list = *end ? end + strlen(", ") : end;
    }
    return -1;
}

bool word_is_among(const char *word, const char *list)
{
    return place_among(word, list, strncmp) >= 0;
}

bool value_fail(tl_context *cx, const json_t *value, const char *expected)
{
    char quoted[LONGEST_QUOTED];
    size_t length = json_dumpb(value, quoted, sizeof quoted, JSON_ENCODE_ANY);
    if (length <= sizeof quoted)
        return tl_fail(cx, TL_BAD_REQUEST, "expected %s, not %.*s", expected, (int)length, quoted);
    if (json_is_string(value))
        return tl_fail(cx, TL_BAD_REQUEST, "expected %s, not \"%.*s...\"", expected, LONGEST_QUOTED,
                       json_string_value(value));
    return tl_fail(cx, TL_BAD_REQUEST, "expected %s, not %s", expected,
                   json_is_array(value) ? "a list" : "an object");
}

bool fields_check(tl_context *cx, json_t *object, const char *known)
{
    if (!json_is_object(object))
        return value_fail(cx, object, "an object");
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (!word_is_among(json_object_iter_key(at), known))
            return tl_fail(cx, TL_BAD_REQUEST, "unknown field \"%.*s\"; the fields here are %s",
                           LONGEST_QUOTED, json_object_iter_key(at), known);
    return true;
}

json_t *field_get(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

bool field_require(tl_context *cx, const json_t *object, const char *key)
{
    return field_get(object, key) || tl_fail(cx, TL_BAD_REQUEST, "\"%s\" is missing", key);
}

bool fields_exclude(tl_context *cx, const json_t *object, const char *key, const char *other)
{
    return !field_get(object, key) || !field_get(object, other) ||
           tl_fail(cx, TL_BAD_REQUEST, "\"%s\" and \"%s\" do not go together", key, other);
}

static bool fail_in_field(tl_context *cx, const char *key, const json_t *value,
                          const char *expected)
{
    value_fail(cx, value, expected);
    return tl_fail_in(cx, "%s", key);
}

bool field_bool(tl_context *cx, const json_t *object, const char *key, bool *value)
{
    const json_t *field = field_get(object, key);
    if (json_is_boolean(field))
        *value = json_is_true(field);
    return !field || json_is_boolean(field) || fail_in_field(cx, key, field, "true or false");
}

bool field_string(tl_context *cx, const json_t *object, const char *key, const char **value)
{
    const json_t *field = field_get(object, key);
    if (json_is_string(field))
        *value = json_string_value(field);
    return !field || json_is_string(field) || fail_in_field(cx, key, field, "a string");
}

bool field_list(tl_context *cx, const json_t *object, const char *key, json_t **list)
{
    json_t *field = field_get(object, key);
    if (json_is_array(field))
        *list = field;
    return !field || json_is_array(field) || fail_in_field(cx, key, field, "a list");
}

bool field_object(tl_context *cx, const json_t *object, const char *key, json_t **members)
{
    json_t *field = field_get(object, key);
    if (json_is_object(field))
        *members = field;
    return !field || json_is_object(field) || fail_in_field(cx, key, field, "an object");
}

/* Whatever is exactly an int64 has been made an integer by now. */
bool value_integer(tl_context *cx, const json_t *value, int64_t *integer)
{
    if (json_is_integer(value)) {
        *integer = json_integer_value(value);
        return true;
    }
    if (fabs(json_real_value(value)) >= 0x1p63)
        return tl_fail(cx, TL_OVERFLOW, "%.17g does not fit int64", json_real_value(value));
    value_fail(cx, value, "an integer");
    return false;
}

bool field_integer(tl_context *cx, const json_t *object, const char *key, int64_t *value)
{
    const json_t *field = field_get(object, key);
    return !field || value_integer(cx, field, value) || tl_fail_in(cx, "%s", key);
}

bool value_choice(tl_context *cx, const json_t *value, const char *choices, int *choice)
{
    if (!json_is_string(value)) {
        value_fail(cx, value, "a string");
        return false;
    }
    int place = place_among(json_string_value(value), choices, strncasecmp);
    if (place < 0)
        return tl_fail(cx, TL_BAD_REQUEST, "\"%.*s\" is not one of %s", LONGEST_QUOTED,
                       json_string_value(value), choices);
    *choice = place;
    return true;
}

bool field_choice(tl_context *cx, const json_t *object, const char *key, const char *choices,
                  int *choice)
{
    const json_t *field = field_get(object, key);
    return !field || value_choice(cx, field, choices, choice) || tl_fail_in(cx, "%s", key);
}

bool value_size(tl_context *cx, const json_t *value, tl_size *size)
{
    if (json_is_string(value))
        return tl_size_parse(cx, json_string_value(value), size);
    *size = tl_int(0);
    return value_integer(cx, value, &size->constant);
}

bool field_size(tl_context *cx, const json_t *object, const char *key, tl_size *size)
{
    const json_t *field = field_get(object, key);
    return !field || value_size(cx, field, size) || tl_fail_in(cx, "%s", key);
}

bool field_sizes(tl_context *cx, const json_t *object, const char *key, size_list *list)
{
    json_t *items = NULL;
    if (!field_list(cx, object, key, &items))
        return false;
    list->count = json_array_size(items);
    if (list->count > TL_MAX_RANK)
        return tl_fail(cx, strstr(key, "shape") ? TL_BAD_VALUE : TL_SHAPE_MISMATCH,
                       "%s: has %zu entries, but the highest rank is %d", key, list->count,
                       TL_MAX_RANK);
    for (size_t i = 0; i < list->count; i++)
        if (!value_size(cx, json_array_get(items, i), &list->items[i]))
            return tl_fail_in(cx, "%s[%zu]", key, i);
    return true;
}

bool field_named_sizes(tl_context *cx, const json_t *object, const char *key, named_size_list *list)
{
    json_t *members = NULL, *value;
    const char *name;
    if (!field_object(cx, object, key, &members))
        return false;
    if (json_object_size(members) > TL_MAX_SYMBOLS)
        return tl_fail(cx, TL_TOO_COMPLEX, "%s: has %zu names, and the limit is %d", key,
                       json_object_size(members), TL_MAX_SYMBOLS);
    list->count = 0;
    json_object_foreach (members, name, value) {
        tl_named_size *item = &list->items[list->count++];
        item->name = name;
        if (!value_size(cx, value, &item->value))
            return tl_fail_in(cx, "%s.%.*s", key, LONGEST_QUOTED, name);
    }
    return true;
}

bool size_require_constant(tl_context *cx, tl_size size)
{
    if (tl_size_is_constant(size))
        return true;
    if (tl_size_is_unbounded(size))
        return tl_fail(cx, TL_BAD_AXIS, "\"inf\" cannot stand here");
    const char *spelling = tl_size_text(cx, size);
    return spelling &&
           tl_fail(cx, TL_UNBOUND_SYMBOL, "%.256s has no value, and an array needs one", spelling);
}

bool layout_require_concrete(tl_context *cx, const tl_layout *layout)
{
    for (int axis = 0; axis < layout->rank; axis++)
        if (!size_require_constant(cx, layout->shape[axis]) ||
            !size_require_constant(cx, layout->strides[axis]))
            return tl_fail_in(cx, "axis %d", axis);
    return size_require_constant(cx, layout->offset) || tl_fail_in(cx, "offset");
}

bool field_constants(tl_context *cx, const json_t *object, const char *key, size_list *list)
{
    if (!field_sizes(cx, object, key, list))
        return false;
    for (size_t i = 0; i < list->count; i++)
        if (!size_require_constant(cx, list->items[i]))
            return tl_fail_in(cx, "%s[%zu]", key, i);
    return true;
}

bool field_bindings(tl_context *cx, const json_t *object, const char *key)
{
    json_t *bindings = NULL, *value;
    const char *symbol;
    if (!field_object(cx, object, key, &bindings))
        return false;
    json_object_foreach (bindings, symbol, value) {
        int64_t integer = 0;
        if (!value_integer(cx, value, &integer) || !tl_bind(cx, symbol, integer))
            return tl_fail_in(cx, "%s.%.*s", key, LONGEST_QUOTED, symbol);
    }
    return true;
}

bool field_dtype(tl_context *cx, const json_t *object, const char *key, tl_dtype *dtype)
{
    const char *name = NULL;
    return field_string(cx, object, key, &name) &&
           (!name || tl_dtype_parse(cx, name, dtype) || tl_fail_in(cx, "%s", key));
}

bool field_order(tl_context *cx, const json_t *object, const char *key, tl_order *order)
{
    int choice = *order == TL_COLUMN_MAJOR;
    if (!field_choice(cx, object, key, "row_major, column_major, C, F, FIRST_MAJOR, LAST_MAJOR",
                      &choice))
        return false;
    *order = choice % 2 ? TL_COLUMN_MAJOR : TL_ROW_MAJOR;
    return true;
}

bool name_check(tl_context *cx, const char *name)
{
    const uint8_t *bytes = (const uint8_t *)name;
    size_t length = strlen(name);
    if (length < 1 || length > STORE_LONGEST_NAME)
        return tl_fail(cx, TL_BAD_REQUEST, "a name has 1 to %d bytes, not %zu", STORE_LONGEST_NAME,
                       length);
    if (u8_check(bytes, length))
        return tl_fail(cx, TL_BAD_REQUEST, "the name \"%s\" is not UTF-8", name);
    for (ucs4_t c; (bytes = u8_next(&c, bytes));)
        if (c < 0x20 || (c >= 0x7f && c <= 0x9f))
            return tl_fail(cx, TL_BAD_REQUEST, "a name cannot hold the control character U+%04X",
                           c);
    return true;
}

bool group_name_check(tl_context *cx, const char *name)
{
    return name_check(cx, name) &&
           (!strchr(name, ':') ||
            tl_fail(cx, TL_BAD_REQUEST, "a group's name has no colon, but \"%s\" does", name));
}

bool field_name(tl_context *cx, const json_t *object, const char *key, const char **name)
{
    return !field_get(object, key) || (field_string(cx, object, key, name) &&
                                       (name_check(cx, *name) || tl_fail_in(cx, "%s", key)));
}

bool fields_layout(tl_context *cx, const json_t *object, tl_sizes shape, tl_layout *layout)
{
    size_list strides;
    tl_order order = TL_ROW_MAJOR;
    tl_size offset = tl_int(0);
    if (!field_sizes(cx, object, "strides", &strides) ||
        !field_order(cx, object, "order", &order) || !field_size(cx, object, "offset", &offset))
        return false;
    if (strides.count == 0 && !field_get(object, "order"))
        return tl_layout_default(cx, layout, shape, offset);
    if (strides.count == 0)
        return tl_layout_dense(cx, layout, shape, order, offset);
    return fields_exclude(cx, object, "order", "strides") &&
           tl_layout_strided(cx, layout, shape, size_list_view(&strides), offset);
}
