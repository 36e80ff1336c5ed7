/*
 * Typed fields of a JSON object: a body, or a query that was made into one.
 *
 * A field that is absent or null leaves its output as it was, so set the default first.
 * An object may be NULL, which has no fields.
 */
#ifndef API_FIELDS_H
#define API_FIELDS_H

#include <jansson.h>
#include <tensorlayout.h>

/* One entry for each axis. */
typedef struct size_list {
    size_t count;
    tl_size items[TL_MAX_RANK];
} size_list;

static inline tl_sizes size_list_view(const size_list *list)
{
    return (tl_sizes){list->items, list->count};
}

/* The names belong to the JSON object that it was read from. */
typedef struct named_size_list {
    size_t count;
    tl_named_size items[TL_MAX_SYMBOLS];
} named_size_list;

/* Whether a word is in a list such as "shape, strides, offset". */
bool word_is_among(const char *word, const char *list);

/* Fails unless the value is an object whose keys are all in such a list. */
bool fields_check(tl_context *cx, json_t *object, const char *known);

json_t *field_get(const json_t *object, const char *key);
bool field_require(tl_context *cx, const json_t *object, const char *key);

/* Fails if both are present. */
bool fields_exclude(tl_context *cx, const json_t *object, const char *key, const char *other);

/* Fails with TL_BAD_REQUEST: the value is not what was `expected`. */
bool value_fail(tl_context *cx, const json_t *value, const char *expected);
bool value_integer(tl_context *cx, const json_t *value, int64_t *integer);
bool value_size(tl_context *cx, const json_t *value, tl_size *size);

bool field_bool(tl_context *cx, const json_t *object, const char *key, bool *value);
bool field_integer(tl_context *cx, const json_t *object, const char *key, int64_t *value);
bool field_string(tl_context *cx, const json_t *object, const char *key, const char **value);
bool field_list(tl_context *cx, const json_t *object, const char *key, json_t **list);
bool field_object(tl_context *cx, const json_t *object, const char *key, json_t **members);

/* Finds a word, in any letter case, in a list such as "json, npy, raw", and gives its place. */
bool value_choice(tl_context *cx, const json_t *value, const char *choices, int *choice);
bool field_choice(tl_context *cx, const json_t *object, const char *key, const char *choices,
                  int *choice);

bool field_size(tl_context *cx, const json_t *object, const char *key, tl_size *size);
bool field_sizes(tl_context *cx, const json_t *object, const char *key, size_list *list);
bool field_named_sizes(tl_context *cx, const json_t *object, const char *key,
                       named_size_list *list);

/* A size may be an expression. Stored arrays need integers, which these insist on. */
bool size_require_constant(tl_context *cx, tl_size size);
bool layout_require_concrete(tl_context *cx, const tl_layout *layout);
bool field_constants(tl_context *cx, const json_t *object, const char *key, size_list *list);

/* Binds symbols in the context's scope, for the expressions that are read after it. */
bool field_bindings(tl_context *cx, const json_t *object, const char *key);

bool field_dtype(tl_context *cx, const json_t *object, const char *key, tl_dtype *dtype);
bool field_order(tl_context *cx, const json_t *object, const char *key, tl_order *order);

/* The name of an array, or of a group. */
bool name_check(tl_context *cx, const char *name);
bool group_name_check(tl_context *cx, const char *name);
bool field_name(tl_context *cx, const json_t *object, const char *key, const char **name);

/* The layout that the fields order or strides, and offset, give to a shape. */
bool fields_layout(tl_context *cx, const json_t *object, tl_sizes shape, tl_layout *layout);

#endif
