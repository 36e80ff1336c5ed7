/* The calls that read elements. */
#include "api/definition.h"
#include "api/fields.h"
#include "api/indices.h"
#include "api/named.h"
#include "api/ops.h"
#include "api/output.h"
#include "api/reply.h"
#include "api/routes.h"
#include "api/traits.h"

static bool send_as_query_says(api_request *request, reading *view)
{
    tl_dtype dtype = view->array.dtype;
    return field_dtype(request->cx, request->query, "dtype", &dtype) &&
           ops_apply_query_to_read(request->query, view) && output_array(request, view, dtype);
}

bool handle_get_data(api_request *request)
{
    reading view;
    reading_start(&view, &request->txn);
    if (!named_open_to_read(request, &view.array))
        return false;
    reply_etag(request, view.array.version);
    reply_header(request, "Vary", "Accept");
    return send_as_query_says(request, &view);
}

bool handle_convert(api_request *request)
{
    reading view;
    reading_start(&view, &request->txn);
    if (!definition_of_body(request, &view.array))
        return false;
    if (view.array.traits.is_unbound)
        return tl_fail(request->cx, TL_UNBOUND_SYMBOL,
                       "shape: has symbols with no value; add them to \"bindings\"");
    return send_as_query_says(request, &view);
}

static bool gather(api_request *request, const store_array *array, const text *addresses,
                   store_array *values)
{
    tl_size count;
    tl_sizes shape = indices_shape(request, addresses, &count);
    return store_array_dense(request->cx, values, array->dtype, shape, TL_ROW_MAJOR) &&
           store_txn_allocate(&request->txn, values, STORE_UNSET) &&
           store_txn_gather(&request->txn, values, array, (const void *)addresses->bytes);
}

static bool check_format_is_json(api_request *request)
{
    int ignored;
    return field_choice(request->cx, request->query, "format", "json", &ignored) ||
           tl_fail_in(request->cx, "elements by index come only as JSON");
}

static bool extract_elements(api_request *request, const char *key)
{
    TEXT_FOR_SCOPE(addresses, request->service->memory);
    store_array array, values;
    if (!fields_check(request->cx, request->document.root, "index, indices") ||
        !check_format_is_json(request) || !named_open_to_read(request, &array))
        return false;
    reply_etag(request, array.version);
    return indices_collect(request, &array.layout, &addresses) &&
           gather(request, &array, &addresses, &values) && output_member(request, key, &values);
}

static bool read_view(api_request *request, reading *view, tl_dtype *dtype)
{
    const json_t *body = request->document.root;
    *dtype = view->array.dtype;
    return field_dtype(request->cx, body, "dtype", dtype) && ops_apply_to_read(body, "ops", view);
}

static bool extract_view(api_request *request)
{
    reading view;
    reading_start(&view, &request->txn);
    tl_dtype dtype;
    if (!named_open_to_read(request, &view.array))
        return false;
    reply_etag(request, view.array.version);
    return read_view(request, &view, &dtype) && output_array(request, &view, dtype);
}

static bool extract_into(api_request *request)
{
    reading view;
    reading_start(&view, &request->txn);
    tl_dtype dtype;
    const char *into;
    if (!named_open_into(request, &view.array, &into) || !read_view(request, &view, &dtype) ||
        !result_check_size(request, &view.array.layout, dtype))
        return false;
    /* A small view must not keep a large buffer alive. */
    bool can_share =
        !view.is_regrouped && dtype == view.array.dtype && !store_array_is_minor_part(&view.array);
    return (can_share || reading_copy(&view, dtype, TL_ROW_MAJOR)) &&
           named_put_result(request, request->document.root, into, &view.array) &&
           named_commit(request, into, 200);
}

bool handle_extract(api_request *request)
{
    json_t *body = request->document.root;
    if (field_get(body, "index") || field_get(body, "indices"))
        return extract_elements(request, field_get(body, "index") ? "value" : "values");
    if (field_get(body, "into"))
        return fields_check(request->cx, body, "ops, dtype, into, " TRAIT_FIELDS) &&
               extract_into(request);
    return fields_check(request->cx, body, "index, indices, ops, dtype, into") &&
           extract_view(request);
}
