/* The calls that write elements. */
#include "lib/store/write.h"

#include "api/declared.h"
#include "api/fields.h"
#include "api/indices.h"
#include "api/named.h"
#include "api/ops.h"
#include "api/routes.h"
#include "api/traits.h"
#include "api/upload.h"
#include "api/values.h"

static bool write_region(api_request *request, const char *name, const store_array *region,
                         store_array *values)
{
    return values_broadcast(request->cx, &values->layout, tl_layout_shape(&region->layout)) &&
           store_write_region(&request->txn, name, &region->layout, values) &&
           named_commit(request, name, 200);
}

static bool read_for_region(api_request *request, store_array *region, store_array *values)
{
    if (!traits_require_bound(request->cx, request->name, region) ||
        !store_write_target(&request->txn, request->name, region) ||
        !ops_apply_query_to_write(request->cx, request->query, &region->layout))
        return false;
    tl_sizes shape = tl_layout_shape(&region->layout);
    /* Raw bytes were given the region's shape as it was when they began to arrive. */
    return values_of_body(request, region->dtype, &shape, values) &&
           (!upload_is_shapeless(request) ||
            values_require_shape(request->cx, &values->layout, &region->layout));
}

bool handle_put_data(api_request *request)
{
    store_array region, values;
    if (!named_open_to_write(request, &region))
        return false;
    bool rebinds = region.traits.declaration && !field_get(request->query, "slice");
    if (!(rebinds ? values_of_body(request, region.dtype, NULL, &values) &&
                        declared_rebind(request, request->name, &values.layout, &region)
                  : read_for_region(request, &region, &values)))
        return false;
    return write_region(request, request->name, &region, &values);
}

static bool insert_elements(api_request *request, const char *name, const store_array *target)
{
    TEXT_FOR_SCOPE(addresses, request->service->memory);
    const json_t *body = request->document.root;
    const char *key = field_get(body, "indices") ? "values" : "value";
    tl_size count;
    store_array values;
    return indices_collect(request, &target->layout, &addresses) &&
           values_read_broadcast(request, body, key, target->dtype,
                                 indices_shape(request, &addresses, &count), &values) &&
           (tl_layout_is_contiguous(request->cx, &values.layout, TL_ROW_MAJOR) == TL_TRUE ||
            store_txn_duplicate(&request->txn, &values, values.dtype, TL_ROW_MAJOR)) &&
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
    return values_read_shaped(request, body, "value", region->dtype, (tl_sizes){0}, values);
}

static bool insert_region(api_request *request, const char *name, store_array *region)
{
    store_array values;
    return ops_apply_to_write(request->cx, request->document.root, "ops", &region->layout) &&
           read_region_values(request, region, &values) &&
           write_region(request, name, region, &values);
}

static bool insert_rebinding(api_request *request, const char *name, store_array *output)
{
    const json_t *body = request->document.root;
    store_array values;
    return fields_exclude(request->cx, body, "value", "data") &&
           values_read(request, body, "data", output->dtype, &values) &&
           declared_rebind(request, name, &values.layout, output) &&
           write_region(request, name, output, &values);
}

/* A body with no place to write must not be taken to mean all of the array. */
static bool check_insert_form(tl_context *cx, json_t *body)
{
    if (field_get(body, "index"))
        return fields_check(cx, body, "index, value, into, " TRAIT_FIELDS);
    if (field_get(body, "indices"))
        return fields_check(cx, body, "indices, values, into, " TRAIT_FIELDS);
    if (field_get(body, "ops"))
        return fields_check(cx, body, "ops, value, data, into, " TRAIT_FIELDS);
    return fields_check(cx, body,
                        "index, value, indices, values, ops, data, into, " TRAIT_FIELDS) &&
           tl_fail(cx, TL_BAD_REQUEST,
                   "\"index\", \"indices\" or \"ops\" is missing; \"ops\": [] is the whole array");
}

bool handle_insert(api_request *request)
{
    json_t *body = request->document.root;
    store_array array;
    const char *into;
    if (!check_insert_form(request->cx, body) || !named_open_into(request, &array, &into))
        return false;
    /* The result starts by sharing the source's buffer, which makes the write copy it. */
    if (into && !named_put_result(request, body, into, &array))
        return false;
    const char *name = into ? into : request->name;
    if (array.traits.declaration && field_get(body, "data") && ops_are_none(body, "ops"))
        return insert_rebinding(request, name, &array);
    if (!traits_require_bound(request->cx, name, &array) ||
        !store_write_target(&request->txn, name, &array))
        return false;
    return field_get(body, "ops") ? insert_region(request, name, &array)
                                  : insert_elements(request, name, &array);
}
