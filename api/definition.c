#include "api/definition.h"

#include "api/declared.h"
#include "api/devices.h"
#include "api/fields.h"
#include "api/routes.h"
#include "api/traits.h"
#include "api/upload.h"
#include "api/values.h"

static const char known_fields[] =
    "dtype, shape, order, strides, offset, bindings, sizes, data, device, " TRAIT_FIELDS;

typedef struct definition {
    api_request *request;
    json_t *object;
    const tl_dtype *stored_as; /* or NULL for the type of the literals */
    filling later;
} definition;

static bool is_placeholder(const json_t *size)
{
    return json_is_string(size) && strcmp(json_string_value(size), "?") == 0;
}

/* Gives `filled` the shape, with each "?" replaced by the next of "sizes". */
static bool fill_placeholders(tl_context *cx, const json_t *object, json_t *filled)
{
    json_t *shape = NULL, *sizes = NULL;
    if (!field_list(cx, object, "shape", &shape) || !field_list(cx, object, "sizes", &sizes))
        return false;
    json_t *result = json_copy(shape);
    if (json_object_set_new(filled, "shape", result) != 0)
        return false;
    size_t wanted = 0;
    for (size_t axis = 0; axis < json_array_size(shape); axis++)
        if (is_placeholder(json_array_get(shape, axis)))
            json_array_set(result, axis, json_array_get(sizes, wanted++));
    return wanted == json_array_size(sizes) ||
           tl_fail(cx, TL_SHAPE_MISMATCH, "the shape has %zu \"?\", but \"sizes\" has %zu entries",
                   wanted, json_array_size(sizes));
}

static bool read_layout(tl_context *cx, const json_t *object, tl_layout *layout)
{
    json_t *filled = json_object();
    size_list shape;
    return fill_placeholders(cx, object, filled) && field_sizes(cx, filled, "shape", &shape) &&
           fields_layout(cx, object, size_list_view(&shape), layout);
}

/* No stride depends on the length of the major axis, so the array can simply start empty. */
static void start_unbounded_axis(store_array *array)
{
    int axis = tl_layout_unbounded_axis(&array->layout);
    if (axis < 0)
        return;
    array->layout.shape[axis] = tl_int(0);
    array->traits.is_unbounded = true;
    array->traits.unbounded_axis = (uint8_t)axis;
}

static bool read_layout_and_traits(const definition *self, store_array *array)
{
    tl_context *cx = self->request->cx;
    if (!read_layout(cx, self->object, &array->layout) ||
        !traits_read(self->request, self->object, array))
        return false;
    start_unbounded_axis(array);
    if (layout_require_concrete(cx, &array->layout))
        return true;
    if (array->traits.role != STORE_OUTPUT || array->traits.is_unbounded)
        return false;
    tl_recover(cx);
    return declared_from_layout(self->request, array);
}

static bool read_device(const definition *self, store_array *array)
{
    array->device = NULL;
    return field_device(self->request, self->object, &array->device);
}

static bool define_zeros(const definition *self, store_array *array)
{
    tl_context *cx = self->request->cx;
    if (!field_get(self->object, "shape"))
        return tl_fail(cx, TL_BAD_REQUEST, "an array needs \"shape\" or \"data\"");
    array->dtype = TL_FLOAT32;
    if (!field_dtype(cx, self->object, "dtype", &array->dtype))
        return false;
    if (self->stored_as)
        array->dtype = *self->stored_as;
    if (!read_layout_and_traits(self, array))
        return false;
    if (array->traits.role == STORE_CONST && self->later == FILLED_NEVER)
        return tl_fail(cx, TL_BAD_REQUEST, "an array with the role const needs \"data\"");
    return read_device(self, array) &&
           store_txn_allocate(&self->request->txn, array,
                              self->later == FILLED_WHOLLY ? STORE_UNSET : STORE_ZEROED);
}

static bool read_literal_type(const definition *self, tl_dtype *dtype)
{
    if (field_get(self->object, "dtype"))
        return field_dtype(self->request->cx, self->object, "dtype", dtype);
    if (!self->stored_as)
        return values_infer_dtype(self->request, self->object, "data", dtype);
    *dtype = *self->stored_as;
    return true;
}

/* The data decides the sizes that the shape leaves open. */
static bool fit_open_sizes(api_request *request, store_array *array, tl_layout *values)
{
    if (array->traits.is_unbound)
        return declared_bind(request, array, values);
    if (!values_fit_slabs(request->cx, array, values))
        return false;
    tl_layout *layout = &array->layout;
    return tl_layout_strided(request->cx, layout, tl_layout_shape(values),
                             (tl_sizes){layout->strides, (size_t)layout->rank}, layout->offset);
}

static bool read_data(const definition *self, tl_dtype dtype, store_array *array,
                      store_array *values)
{
    api_request *request = self->request;
    const json_t *object = self->object;
    if (!field_get(object, "shape"))
        return fields_exclude(request->cx, object, "sizes", "data") &&
               values_read(request, object, "data", dtype, values) &&
               fields_layout(request->cx, object, tl_layout_shape(&values->layout),
                             &array->layout) &&
               layout_require_concrete(request->cx, &array->layout) &&
               traits_read(request, object, array);
    if (!read_layout_and_traits(self, array))
        return false;
    if (array->traits.is_unbound || array->traits.is_unbounded)
        return values_read(request, object, "data", dtype, values) &&
               fit_open_sizes(request, array, &values->layout);
    return values_read_shaped(request, object, "data", dtype, tl_layout_shape(&array->layout),
                              values);
}

static bool is_row_major(tl_context *cx, const store_array *array)
{
    return tl_layout_is_contiguous(cx, &array->layout, TL_ROW_MAJOR) == TL_TRUE;
}

/* Gives `array`, which has its type, layout and device, the values. */
static bool lay_out(api_request *request, const store_array *values, store_array *array)
{
    tl_context *cx = request->cx;
    if (!array->device && array->dtype == values->dtype && is_row_major(cx, array) &&
        is_row_major(cx, values)) {
        array->buffer = values->buffer;
        array->first_address = array->layout.offset.constant;
        return true;
    }
    return tl_dtype_require_convertible(cx, values->dtype, array->dtype) &&
           tl_layout_require_injective(cx, &array->layout) &&
           store_txn_allocate(&request->txn, array, STORE_UNSET) &&
           store_txn_copy(&request->txn, STORE_READING, array, values);
}

static bool define_with_data(const definition *self, store_array *array)
{
    tl_dtype literal_type = TL_FLOAT64;
    if (!read_literal_type(self, &literal_type))
        return false;
    array->dtype = self->stored_as ? *self->stored_as : literal_type;
    store_array values;
    return read_data(self, literal_type, array, &values) && read_device(self, array) &&
           lay_out(self->request, &values, array);
}

static bool define(const definition *self, store_array *array)
{
    tl_context *cx = self->request->cx;
    array->traits = (store_traits){0};
    bool defined = fields_check(cx, self->object, known_fields) &&
                   field_bindings(cx, self->object, "bindings") &&
                   (field_get(self->object, "data") ? define_with_data : define_zeros)(self, array);
    tl_scope_clear(cx);
    return defined;
}

bool definition_read(api_request *request, json_t *object, filling later, store_array *array)
{
    return define(&(definition){request, object, NULL, later}, array);
}

static bool take_from_query(api_request *request, const char *query_key, const char *field)
{
    json_t *body = request->document.root, *value = field_get(request->query, query_key);
    if (!value)
        return true;
    if (field_get(body, field) && !json_equal(field_get(body, field), value))
        return tl_fail(request->cx, TL_BAD_REQUEST,
                       "the query's \"%s\" and the body's \"%s\" differ; give one", query_key,
                       field);
    return json_object_set(body, field, value) == 0;
}

/* A bare list has nowhere but the query to say how it is stored. */
static bool merge_query(api_request *request)
{
    static const char *const keys[] = {"order", "strides", "offset", "device",
                                       "role",  "ttl",     "dims"};
    for (size_t i = 0; i < sizeof keys / sizeof keys[0]; i++)
        if (!take_from_query(request, keys[i], keys[i]))
            return false;
    return take_from_query(request, "from_dtype", "dtype");
}

/* A binary body arrives on the host. */
static bool define_uploaded(api_request *request, store_array *array)
{
    tl_device *device = NULL;
    return traits_read(request, request->query, array) &&
           field_device(request, request->query, &device) &&
           (!device || store_txn_rehouse(&request->txn, array, device, true));
}

bool definition_of_body(api_request *request, store_array *array)
{
    if (upload_array(request, array))
        return define_uploaded(request, array);
    tl_dtype dtype = TL_FLOAT32;
    if (!field_dtype(request->cx, request->query, "dtype", &dtype) || !merge_query(request))
        return false;
    definition body = {request, request->document.root, NULL, FILLED_NEVER};
    bool is_stored = request->route->body == BODY_ARRAY;
    if (field_get(request->query, "dtype") && (is_stored || !field_get(body.object, "dtype")))
        body.stored_as = &dtype;
    if (define(&body, array))
        return true;
    if (is_stored || !body.stored_as || request->cx->status != TL_BAD_VALUE)
        return false;
    /* A conversion may be asked to truncate or saturate literals that its type cannot hold. */
    tl_recover(request->cx);
    body.stored_as = NULL;
    return define(&body, array);
}
