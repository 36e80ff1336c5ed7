#include "api/ops.h"

#include "api/fields.h"

#include <string.h>
#include <strings.h>

enum { MOST_OPS = 256 };

typedef struct subject {
    tl_context *cx;
    tl_layout *layout;
    bool is_stored;
    reading *view; /* or NULL where the result must be a view */
} subject;

static bool required_sizes(const subject *on, const json_t *op, const char *key, size_list *list)
{
    return field_require(on->cx, op, key) &&
           (on->is_stored ? field_constants : field_sizes)(on->cx, op, key, list);
}

static bool required_axis(tl_context *cx, const json_t *op, int64_t *axis)
{
    return field_require(cx, op, "axis") && field_integer(cx, op, "axis", axis);
}

static bool apply_transpose(const subject *on, const json_t *op)
{
    json_t *list = NULL;
    if (!field_list(on->cx, op, "axes", &list))
        return false;
    int64_t axes[TL_MAX_RANK];
    size_t count = json_array_size(list);
    if (count > TL_MAX_RANK)
        return tl_fail(on->cx, TL_SHAPE_MISMATCH, "axes: has %zu entries, but the rank is %d",
                       count, on->layout->rank);
    for (size_t i = 0; i < count; i++)
        if (!value_integer(on->cx, json_array_get(list, i), &axes[i]))
            return tl_fail_in(on->cx, "axes[%zu]", i);
    return tl_layout_transpose(on->cx, on->layout, list ? axes : NULL, count);
}

static bool apply_flip(const subject *on, const json_t *op)
{
    int64_t axis = 0;
    return required_axis(on->cx, op, &axis) && tl_layout_flip(on->cx, on->layout, axis);
}

static bool apply_unsqueeze(const subject *on, const json_t *op)
{
    int64_t axis = 0;
    return required_axis(on->cx, op, &axis) && tl_layout_unsqueeze(on->cx, on->layout, axis);
}

static bool apply_squeeze(const subject *on, const json_t *op)
{
    int64_t axis = 0;
    if (field_get(op, "axis"))
        return required_axis(on->cx, op, &axis) && tl_layout_squeeze(on->cx, on->layout, axis);
    tl_layout_squeeze_all(on->layout);
    return true;
}

static bool apply_reshape(const subject *on, const json_t *op)
{
    size_list shape;
    if (!required_sizes(on, op, "shape", &shape))
        return false;
    return on->view ? reading_reshape(on->view, size_list_view(&shape))
                    : tl_layout_reshape(on->cx, on->layout, size_list_view(&shape));
}

static bool apply_broadcast(const subject *on, const json_t *op)
{
    size_list shape;
    return required_sizes(on, op, "shape", &shape) &&
           tl_layout_broadcast(on->cx, on->layout, size_list_view(&shape));
}

static bool apply_subview(const subject *on, const json_t *op)
{
    size_list origin, shape, steps;
    if (!required_sizes(on, op, "origin", &origin) || !required_sizes(on, op, "shape", &shape) ||
        !field_sizes(on->cx, op, "steps", &steps))
        return false;
    return tl_layout_subview(on->cx, on->layout, size_list_view(&origin), size_list_view(&shape),
                             field_get(op, "steps") ? size_list_view(&steps) : (tl_sizes){0});
}

static bool apply_slice(const subject *on, const json_t *op)
{
    const char *index = "";
    return field_require(on->cx, op, "index") && field_string(on->cx, op, "index", &index) &&
           tl_layout_slice(on->cx, on->layout, index);
}

static bool apply_as_strided(const subject *on, const json_t *op)
{
    size_list shape, strides;
    tl_size offset = tl_int(0);
    if (!required_sizes(on, op, "shape", &shape) || !required_sizes(on, op, "strides", &strides) ||
        !field_size(on->cx, op, "offset", &offset))
        return false;
    /* What lies in a gap is no part of the array's value, and need not survive a copy. */
    if (on->is_stored && tl_layout_is_gapless(on->cx, on->layout) != TL_TRUE)
        return tl_fail(on->cx, TL_UNSUPPORTED,
                       "on a stored array the source must have no gaps between its elements; "
                       "copy the view first");
    return tl_layout_as_strided(on->cx, on->layout, size_list_view(&shape),
                                size_list_view(&strides), offset);
}

static bool apply_coalesce(const subject *on, const json_t *op)
{
    (void)op;
    return tl_layout_coalesce(on->cx, on->layout);
}

static bool apply_rearrange(const subject *on, const json_t *op)
{
    const char *pattern = "";
    named_size_list sizes;
    if (!field_require(on->cx, op, "pattern") || !field_string(on->cx, op, "pattern", &pattern) ||
        !field_named_sizes(on->cx, op, "sizes", &sizes))
        return false;
    tl_named_sizes given = {sizes.items, sizes.count};
    for (size_t i = 0; on->is_stored && i < given.count; i++)
        if (!size_require_constant(on->cx, given.items[i].value))
            return tl_fail_in(on->cx, "sizes");
    if (!on->view)
        return tl_layout_rearrange(on->cx, on->layout, pattern, given);
    tl_size merged[TL_MAX_RANK];
    int rank;
    return tl_layout_rearrange_unmerged(on->cx, on->layout, pattern, given, merged, &rank) &&
           reading_reshape(on->view, (tl_sizes){merged, (size_t)rank});
}

static bool apply_substitute(const subject *on, const json_t *op)
{
    named_size_list symbols;
    return field_require(on->cx, op, "symbols") &&
           field_named_sizes(on->cx, op, "symbols", &symbols) &&
           tl_layout_substitute(on->cx, on->layout, (tl_named_sizes){symbols.items, symbols.count});
}

typedef struct operation {
    const char *name, *fields;
    bool (*apply)(const subject *on, const json_t *op);
} operation;

static const operation operations[] = {
    {"transpose", "op, axes", apply_transpose},
    {"slice", "op, index", apply_slice},
    {"reshape", "op, shape", apply_reshape},
    {"flip", "op, axis", apply_flip},
    {"unsqueeze", "op, axis", apply_unsqueeze},
    {"newaxis", "op, axis", apply_unsqueeze},
    {"squeeze", "op, axis", apply_squeeze},
    {"broadcast", "op, shape", apply_broadcast},
    {"subview", "op, origin, shape, steps", apply_subview},
    {"as_strided", "op, shape, strides, offset", apply_as_strided},
    {"rearrange", "op, pattern, sizes", apply_rearrange},
    {"substitute", "op, symbols", apply_substitute},
    {"coalesce", "op", apply_coalesce},
};

static const operation *find_operation(tl_context *cx, const char *name)
{
    char names[TL_MESSAGE_SIZE / 4], *end = names;
    const size_t count = sizeof operations / sizeof operations[0];
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(name, operations[i].name) == 0)
            return &operations[i];
    for (size_t i = 0; i < count; i++)
        end = stpcpy(stpcpy(end, i ? ", " : ""), operations[i].name);
    tl_set_error(cx, TL_BAD_REQUEST, "op: \"%.64s\" is not one of %s", name, names);
    return NULL;
}

static bool apply_op(const subject *on, json_t *op)
{
    const char *name = "";
    if (!json_is_object(op))
        return value_fail(on->cx, op, "an object");
    if (!field_require(on->cx, op, "op") || !field_string(on->cx, op, "op", &name))
        return false;
    const operation *found = find_operation(on->cx, name);
    if (!found || !fields_check(on->cx, op, found->fields))
        return false;
    if (on->view && found->apply != apply_reshape && !reading_settle(on->view))
        return false;
    return found->apply(on, op) && (!on->is_stored || layout_require_concrete(on->cx, on->layout));
}

static bool apply_list(const subject *on, const json_t *object, const char *key)
{
    json_t *ops = NULL;
    if (!field_list(on->cx, object, key, &ops))
        return false;
    if (json_array_size(ops) > MOST_OPS)
        return tl_fail(on->cx, TL_TOO_LARGE, "%s: has %zu operations, and the limit is %d", key,
                       json_array_size(ops), MOST_OPS);
    for (size_t i = 0; i < json_array_size(ops); i++)
        if (!apply_op(on, json_array_get(ops, i)))
            return tl_fail_in(on->cx, "%s[%zu]", key, i);
    return true;
}

static bool apply_query(const subject *on, const json_t *query)
{
    static const struct {
        const char *key, *field;
    } steps[] = {
        {"slice", "index"}, {"transpose", "axes"}, {"rearrange", "pattern"}, {"reshape", "shape"}};

    if (field_get(query, "sizes") && !field_get(query, "rearrange"))
        return tl_fail(on->cx, TL_BAD_REQUEST,
                       "\"sizes\" goes with \"rearrange\", which is missing");
    for (size_t i = 0; query && i < sizeof steps / sizeof steps[0]; i++) {
        json_t *value = field_get(query, steps[i].key);
        if (!value)
            continue;
        if (strcmp(steps[i].key, "transpose") == 0 && json_array_size(value) == 0)
            value = json_null();
        json_t *sizes = strcmp(steps[i].key, "rearrange") == 0 ? field_get(query, "sizes") : NULL;
        json_t *op =
            json_pack("{ss sO sO*}", "op", steps[i].key, steps[i].field, value, "sizes", sizes);
        if (!op)
            return false;
        if (!apply_op(on, op))
            return tl_fail_in(on->cx, "%s", steps[i].key);
    }
    return true;
}

static subject read_subject(reading *view)
{
    return (subject){view->txn->cx, &view->array.layout, true, view};
}

bool ops_apply(tl_context *cx, const json_t *object, const char *key, tl_layout *layout)
{
    return apply_list(&(subject){cx, layout, false, NULL}, object, key);
}

bool ops_apply_to_write(tl_context *cx, const json_t *object, const char *key, tl_layout *layout)
{
    return apply_list(&(subject){cx, layout, true, NULL}, object, key);
}

bool ops_apply_to_read(const json_t *object, const char *key, reading *view)
{
    subject on = read_subject(view);
    return apply_list(&on, object, key);
}

bool ops_apply_query_to_write(tl_context *cx, const json_t *query, tl_layout *layout)
{
    return apply_query(&(subject){cx, layout, true, NULL}, query);
}

bool ops_apply_query_to_read(const json_t *query, reading *view)
{
    subject on = read_subject(view);
    return apply_query(&on, query);
}
