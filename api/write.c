/* The calls that write elements. */
#include "lib/store/write.h"

#include "api/fields.h"
#include "api/indices.h"
#include "api/named.h"
#include "api/ops.h"
#include "api/routes.h"
#include "api/upload.h"
#include "api/values.h"

/*
 * A body that is the reply to a read says its own shape and type. Its literals still go straight
 * to the array's type, unless the query asks for a conversion.
 */
static bool read_json_values(api_request *request, const store_array *region, store_array *values)
{
    tl_context *cx = request->cx;
    json_t *body = request->document.root;
    tl_dtype stated = region->dtype;
    if (!fields_check(cx, body, "dtype, shape, data") || !field_dtype(cx, body, "dtype", &stated))
        return false;
    tl_dtype dtype = field_get(request->query, "dtype") ? stated : region->dtype;
    if (!field_get(body, "shape"))
        return values_read_broadcast(request, body, "data", dtype, tl_layout_shape(&region->layout),
                                     values);
    size_list shape;
    return field_sizes(cx, body, "shape", &shape) &&
           store_array_dense(cx, values, dtype, size_list_view(&shape), TL_ROW_MAJOR) &&
           values_read_shaped(request, body, "data", dtype, size_list_view(&shape), values);
}

bool handle_put_data(api_request *request)
{
    tl_context *cx = request->cx;
    store_array region, values;
    return named_open(request, STORE_WRITE, &region) &&
           store_write_target(&request->txn, request->name, &region) &&
           ops_apply_query_to_write(cx, request->query, &region.layout) &&
           (upload_array(request, &values) || read_json_values(request, &region, &values)) &&
           values_check_dtype(cx, request->query, values.dtype, region.dtype) &&
           values_broadcast(cx, &values.layout, tl_layout_shape(&region.layout)) &&
           store_write_region(&request->txn, request->name, &region.layout, &values) &&
           named_commit(request, request->name, 200);
}

static bool insert_elements(api_request *request, const char *name, const store_array *target)
{
    __attribute__((cleanup(text_free))) text addresses = {.memory = request->service->memory};
    const json_t *body = request->document.root;
    const char *key = field_get(body, "indices") ? "values" : "value";
    tl_size count;
    store_array values;
    return indices_collect(request, &target->layout, &addresses) &&
           values_read_shaped(request, body, key, target->dtype,
                              indices_shape(request, &addresses, &count), &values) &&
           store_write_elements(&request->txn, name, (const void *)addresses.bytes, &values) &&
           named_commit(request, name, 200);
}

static bool read_region_values(api_request *request, const store_array *region, store_array *values)
{
    const json_t *body = request->document.root;
    tl_sizes shape = tl_layout_shape(&region->layout);
    if (field_get(body, "data"))
        return fields_exclude(request->cx, body, "value", "data") &&
               values_read_broadcast(request, body, "data", region->dtype, shape, values);
    if (!field_get(body, "value"))
        return tl_fail(request->cx, TL_BAD_REQUEST, "\"value\" or \"data\" is missing");
    return values_read_shaped(request, body, "value", region->dtype, (tl_sizes){0}, values) &&
           values_broadcast(request->cx, &values->layout, shape);
}

static bool insert_region(api_request *request, const char *name, store_array *region)
{
    store_array values;
    return ops_apply_to_write(request->cx, request->document.root, "ops", &region->layout) &&
           read_region_values(request, region, &values) &&
           store_write_region(&request->txn, name, &region->layout, &values) &&
           named_commit(request, name, 200);
}

/* A body with no place to write must not be taken to mean all of the array. */
static bool check_insert_form(tl_context *cx, json_t *body)
{
    if (field_get(body, "index"))
        return fields_check(cx, body, "index, value, into");
    if (field_get(body, "indices"))
        return fields_check(cx, body, "indices, values, into");
    if (field_get(body, "ops"))
        return fields_check(cx, body, "ops, value, data, into");
    return fields_check(cx, body, "index, value, indices, values, ops, data, into") &&
           tl_fail(cx, TL_BAD_REQUEST,
                   "\"index\", \"indices\" or \"ops\" is missing; \"ops\": [] is the whole array");
}

bool handle_insert(api_request *request)
{
    json_t *body = request->document.root;
    store_array array;
    const char *name;
    if (!check_insert_form(request->cx, body) || !named_open_into(request, &array, &name))
        return false;
    /* The result starts by sharing the source's buffer, which makes the write copy it. */
    if (strcmp(name, request->name) != 0 && !store_txn_put(&request->txn, name, &array))
        return false;
    if (!store_write_target(&request->txn, name, &array))
        return false;
    return field_get(body, "ops") ? insert_region(request, name, &array)
                                  : insert_elements(request, name, &array);
}
