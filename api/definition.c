#include "api/definition.h"

#include "api/fields.h"
#include "api/routes.h"
#include "api/upload.h"
#include "api/values.h"
#include "lib/store/write.h"

static const char known_fields[] = "dtype, shape, order, strides, offset, data";

static bool read_shaped_layout(tl_context *cx, const json_t *object, tl_layout *layout)
{
    size_list shape;
    return field_sizes(cx, object, "shape", &shape) &&
           fields_layout(cx, object, size_list_view(&shape), layout);
}

static bool define_zeros(api_request *request, const json_t *object, const tl_dtype *stored_as,
                         store_array *array)
{
    if (!field_get(object, "shape"))
        return tl_fail(request->cx, TL_BAD_REQUEST, "an array needs \"shape\" or \"data\"");
    array->dtype = TL_FLOAT32;
    if (!field_dtype(request->cx, object, "dtype", &array->dtype))
        return false;
    if (stored_as)
        array->dtype = *stored_as;
    return read_shaped_layout(request->cx, object, &array->layout) &&
           store_txn_allocate(&request->txn, array, STORE_ZEROED);
}

static bool read_literal_type(api_request *request, const json_t *object, const tl_dtype *stored_as,
                              tl_dtype *dtype)
{
    if (field_get(object, "dtype"))
        return field_dtype(request->cx, object, "dtype", dtype);
    if (!stored_as)
        return values_infer_dtype(request, object, "data", dtype);
    *dtype = *stored_as;
    return true;
}

static bool read_data(api_request *request, const json_t *object, tl_dtype dtype,
                      store_array *values, tl_layout *layout)
{
    if (field_get(object, "shape"))
        return read_shaped_layout(request->cx, object, layout) &&
               values_read_shaped(request, object, "data", dtype, tl_layout_shape(layout), values);
    return values_read(request, object, "data", dtype, values) &&
           fields_layout(request->cx, object, tl_layout_shape(&values->layout), layout);
}

/* Gives `array`, which has its type and layout, the row-major values. */
static bool lay_out(api_request *request, const store_array *values, store_array *array)
{
    tl_context *cx = request->cx;
    if (array->dtype == values->dtype &&
        tl_layout_is_contiguous(cx, &array->layout, TL_ROW_MAJOR) == TL_TRUE) {
        array->buffer = values->buffer;
        array->first_address = array->layout.offset.constant;
        return true;
    }
    return tl_dtype_require_convertible(cx, values->dtype, array->dtype) &&
           store_require_injective(cx, &array->layout) &&
           store_txn_allocate(&request->txn, array, STORE_ZEROED) &&
           store_txn_copy(&request->txn, STORE_READING, array, values);
}

static bool define(api_request *request, json_t *object, const tl_dtype *stored_as,
                   store_array *array)
{
    if (!fields_check(request->cx, object, known_fields))
        return false;
    if (!field_get(object, "data"))
        return define_zeros(request, object, stored_as, array);
    tl_dtype literal_type = TL_FLOAT64;
    store_array values;
    if (!read_literal_type(request, object, stored_as, &literal_type) ||
        !read_data(request, object, literal_type, &values, &array->layout))
        return false;
    array->dtype = stored_as ? *stored_as : literal_type;
    return lay_out(request, &values, array);
}

bool definition_read(api_request *request, json_t *object, store_array *array)
{
    return define(request, object, NULL, array);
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
    return json_object_set(body, field, value) == 0 ||
           tl_fail(request->cx, TL_OUT_OF_MEMORY, "the system is out of memory");
}

/* A bare list has nowhere but the query to say how it is stored. */
static bool merge_query(api_request *request)
{
    return take_from_query(request, "from_dtype", "dtype") &&
           take_from_query(request, "order", "order") &&
           take_from_query(request, "strides", "strides") &&
           take_from_query(request, "offset", "offset");
}

bool definition_of_body(api_request *request, store_array *array)
{
    if (upload_array(request, array))
        return true;
    tl_dtype dtype = TL_FLOAT32;
    bool converts = request->route->body == BODY_ARRAY && field_get(request->query, "dtype");
    return field_dtype(request->cx, request->query, "dtype", &dtype) && merge_query(request) &&
           define(request, request->document.root, converts ? &dtype : NULL, array);
}
