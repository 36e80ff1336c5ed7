/* The calls that change the length of an "inf" axis. */
#include "lib/store/append.h"

#include "api/fields.h"
#include "api/named.h"
#include "api/routes.h"
#include "api/traits.h"
#include "api/values.h"

#include <inttypes.h>

static bool open_unbounded(api_request *request, store_array *array)
{
    return named_open_to_write(request, array) &&
           traits_require_unbounded(request->cx, request->name, array);
}

bool handle_append(api_request *request)
{
    store_array array, slabs;
    return open_unbounded(request, &array) && values_of_body(request, array.dtype, NULL, &slabs) &&
           values_fit_slabs(request->cx, &array, &slabs.layout) &&
           store_append(&request->txn, request->name, &slabs) &&
           named_commit(request, request->name, 200);
}

bool handle_truncate(api_request *request)
{
    tl_context *cx = request->cx;
    json_t *body = request->document.root;
    int64_t length = 0;
    store_array array;
    if (!fields_check(cx, body, "length") || !field_require(cx, body, "length") ||
        !field_integer(cx, body, "length", &length) || !open_unbounded(request, &array))
        return false;
    int64_t size = array.layout.shape[array.traits.unbounded_axis].constant;
    if (length < 0 || length > size)
        return tl_fail(cx, length < 0 ? TL_BAD_VALUE : TL_OUT_OF_BOUNDS,
                       "length: must be from 0 to the current %" PRId64 ", not %" PRId64, size,
                       length);
    if (!store_truncate(&request->txn, request->name, length) ||
        !named_commit(request, request->name, 200))
        return false;
    store_give_up_spare_room(&request->txn, request->name);
    return true;
}
