#include "api/values.h"

#include "api/fields.h"
#include "api/json/elements.h"
#include "api/upload.h"

static bool survey(api_request *request, const json_t *object, const char *key, elements *found)
{
    cursor literals;
    if (!document_literals(&request->document, object, key, &literals))
        return tl_fail(request->cx, TL_BAD_REQUEST, "\"%s\" is missing", key);
    return elements_survey(request->cx, literals, found) || tl_fail_in(request->cx, "%s", key);
}

bool values_infer_dtype(api_request *request, const json_t *object, const char *key,
                        tl_dtype *dtype)
{
    elements found;
    if (!survey(request, object, key, &found))
        return false;
    *dtype = elements_infer_dtype(&found);
    return true;
}

static bool read_as(api_request *request, const elements *found, tl_dtype dtype, tl_sizes shape,
                    store_array *values)
{
    return store_array_dense(request->cx, values, dtype, shape, TL_ROW_MAJOR) &&
           store_txn_allocate(&request->txn, values, STORE_UNSET) &&
           elements_read(request->cx, found, dtype, values->buffer->data);
}

bool values_read(api_request *request, const json_t *object, const char *key, tl_dtype dtype,
                 store_array *values)
{
    elements found;
    if (!survey(request, object, key, &found))
        return false;
    /* With no shape to go by, [1, 2] would be one number and [1, 2, 3] three. */
    if (tl_dtype_kind(dtype) == TL_KIND_COMPLEX && !elements_pair_up(&found) && found.rank > 0 &&
        found.count > 0)
        return tl_fail(request->cx, TL_SHAPE_MISMATCH,
                       "%s: a complex number is [re, im]; real ones need \"shape\" beside them",
                       key);
    return read_as(request, &found, dtype, elements_shape(&found), values) ||
           tl_fail_in(request->cx, "%s", key);
}

/* Nested lists stop at the first empty axis, since there is nothing to nest further. */
static bool is_nested_as(const elements *found, tl_sizes shape)
{
    if ((size_t)found->rank > shape.count)
        return false;
    for (int axis = 0; axis < found->rank; axis++)
        if (found->shape[axis].constant != shape.items[axis].constant)
            return false;
    return (size_t)found->rank == shape.count || found->count == 0;
}

static bool has_shape(const elements *found, tl_sizes shape)
{
    int64_t count = 1;
    for (size_t axis = 0; axis < shape.count; axis++)
        count *= shape.items[axis].constant;
    return (found->rank <= 1 && found->count == count) || is_nested_as(found, shape);
}

static bool broadcasts(tl_context *cx, const elements *found, tl_sizes shape)
{
    tl_layout trial;
    bool fits = tl_layout_dense(cx, &trial, elements_shape(found), TL_ROW_MAJOR, tl_int(0)) &&
                values_broadcast(cx, &trial, shape);
    tl_recover(cx);
    return fits;
}

static bool fail_on_shape(tl_context *cx, tl_sizes found, tl_sizes wanted, const char *rule)
{
    char found_text[SHAPE_TEXT_SIZE], wanted_text[SHAPE_TEXT_SIZE];
    tl_sizes_print(found, found_text, sizeof found_text);
    tl_sizes_print(wanted, wanted_text, sizeof wanted_text);
    return tl_fail(cx, TL_SHAPE_MISMATCH, "values of shape %s %s the shape %s", found_text, rule,
                   wanted_text);
}

static bool read_fitted(api_request *request, elements *found, tl_dtype dtype, tl_sizes shape,
                        bool may_broadcast, store_array *values)
{
    tl_context *cx = request->cx;
    elements pairs = *found;
    if (tl_dtype_kind(dtype) == TL_KIND_COMPLEX && elements_pair_up(&pairs) &&
        (has_shape(&pairs, shape) || (may_broadcast && broadcasts(cx, &pairs, shape))))
        *found = pairs;
    if (has_shape(found, shape))
        return read_as(request, found, dtype, shape, values);
    /* Ragged lists are the likelier cause of a wrong shape, and reading them says so. */
    if (!read_as(request, found, dtype, elements_shape(found), values))
        return false;
    return may_broadcast
               ? values_broadcast(cx, &values->layout, shape)
               : fail_on_shape(cx, elements_shape(found), shape, "do not fill, nested or flat,");
}

bool values_read_shaped(api_request *request, const json_t *object, const char *key, tl_dtype dtype,
                        tl_sizes shape, store_array *values)
{
    elements found;
    return survey(request, object, key, &found) &&
           (read_fitted(request, &found, dtype, shape, false, values) ||
            tl_fail_in(request->cx, "%s", key));
}

bool values_read_broadcast(api_request *request, const json_t *object, const char *key,
                           tl_dtype dtype, tl_sizes shape, store_array *values)
{
    elements found;
    return survey(request, object, key, &found) &&
           (read_fitted(request, &found, dtype, shape, true, values) ||
            tl_fail_in(request->cx, "%s", key));
}

/*
 * A body that is the reply to a read says its own shape and type. Its literals still go straight
 * to the array's type, unless the query asks for a conversion.
 */
static bool read_json_body(api_request *request, tl_dtype dtype, const tl_sizes *region,
                           store_array *values)
{
    tl_context *cx = request->cx;
    json_t *body = request->document.root;
    tl_dtype stated = dtype;
    if (!fields_check(cx, body, "dtype, shape, data") || !field_dtype(cx, body, "dtype", &stated))
        return false;
    if (field_get(request->query, "dtype"))
        dtype = stated;
    if (!field_get(body, "shape"))
        return region ? values_read_broadcast(request, body, "data", dtype, *region, values)
                      : values_read(request, body, "data", dtype, values);
    size_list shape;
    return field_constants(cx, body, "shape", &shape) &&
           store_array_dense(cx, values, dtype, size_list_view(&shape), TL_ROW_MAJOR) &&
           values_read_shaped(request, body, "data", dtype, size_list_view(&shape), values);
}

bool values_of_body(api_request *request, tl_dtype dtype, const tl_sizes *region,
                    store_array *values)
{
    return (upload_array(request, values) || read_json_body(request, dtype, region, values)) &&
           values_check_dtype(request->cx, request->query, values->dtype, dtype);
}

bool values_require_shape(tl_context *cx, const tl_layout *values, const tl_layout *region)
{
    return store_layouts_have_one_shape(values, region) ||
           fail_on_shape(cx, tl_layout_shape(values), tl_layout_shape(region), "do not fill");
}

bool values_broadcast(tl_context *cx, tl_layout *values, tl_sizes shape)
{
    while ((size_t)values->rank > shape.count && values->shape[0].constant == 1)
        tl_layout_squeeze(cx, values, 0);
    if (tl_layout_broadcast(cx, values, shape))
        return true;
    tl_recover(cx);
    return fail_on_shape(cx, tl_layout_shape(values), shape, "do not broadcast to");
}

bool values_fit_slabs(tl_context *cx, const store_array *array, tl_layout *slabs)
{
    int axis = array->traits.unbounded_axis, rank = array->layout.rank;
    tl_layout wanted = array->layout;
    if (slabs->rank == 1 && rank > 1) {
        wanted.shape[axis] = tl_int(-1);
        return tl_layout_reshape(cx, slabs, tl_layout_shape(&wanted)) ||
               tl_fail_in(cx, "flat values must make whole slabs");
    }
    if (slabs->rank == rank - 1 && !tl_layout_unsqueeze(cx, slabs, axis))
        return false;
    if (slabs->rank != rank)
        return tl_fail(cx, TL_SHAPE_MISMATCH, "the slabs have rank %d, but the array has rank %d",
                       slabs->rank, rank);
    wanted.shape[axis] = slabs->shape[axis];
    return values_broadcast(cx, slabs, tl_layout_shape(&wanted));
}

bool values_check_dtype(tl_context *cx, const json_t *object, tl_dtype from, tl_dtype to)
{
    tl_dtype named = from;
    if (!field_dtype(cx, object, "dtype", &named))
        return false;
    if (named == to)
        return tl_dtype_require_convertible(cx, from, to);
    if (field_get(object, "dtype"))
        return tl_fail(cx, TL_BAD_VALUE, "dtype: is %s, but the array that is written holds %s",
                       tl_dtype_name(named), tl_dtype_name(to));
    return tl_fail(cx, TL_BAD_VALUE,
                   "the values are %s, but the array holds %s; set dtype to %s to convert them",
                   tl_dtype_name(from), tl_dtype_name(to), tl_dtype_name(to));
}
