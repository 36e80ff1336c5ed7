#include "api/named.h"

#include "api/conditions.h"
#include "api/declared.h"
#include "api/fields.h"
#include "api/json/write.h"
#include "api/reply.h"
#include "api/scope.h"
#include "api/traits.h"
#include "api/zarr/zarr.h"

#include <inttypes.h>

bool named_fail_missing(tl_context *cx, const char *name)
{
    return tl_fail(cx, TL_NOT_FOUND, "there is no array \"%s\"", name);
}

bool named_peek(api_request *request, store_array *array)
{
    if (!store_peek(request->service->store, request->name, array))
        return named_fail_missing(request->cx, request->name);
    return conditions_check(request, request->name, array);
}

bool named_require_replaceable(api_request *request, const char *name, const store_array *old)
{
    return conditions_check(request, name, old) &&
           (!old || traits_require_replaceable(request->cx, name, old));
}

static bool lock_and_read(api_request *request, store_access access, store_array *array)
{
    store_txn *txn = &request->txn;
    return store_txn_claim(txn, request->name, access) && store_txn_lock(txn) &&
           (store_txn_before(txn, request->name, array) ||
            named_fail_missing(request->cx, request->name));
}

bool named_open(api_request *request, store_access access, store_array *array)
{
    return lock_and_read(request, access, array) && conditions_check(request, request->name, array);
}

bool named_open_to_read(api_request *request, store_array *array)
{
    return named_open(request, STORE_READ, array) &&
           traits_require_bound(request->cx, request->name, array);
}

bool named_open_to_write(api_request *request, store_array *array)
{
    return named_open(request, STORE_WRITE, array) &&
           traits_require_writable(request->cx, request->name, array);
}

bool named_open_into(api_request *request, store_array *array, const char **into)
{
    const json_t *body = request->document.root;
    *into = NULL;
    if (!field_name(request->cx, body, "into", into))
        return false;
    if (!*into && (field_get(body, "role") || field_get(body, "ttl") || field_get(body, "dims")))
        return tl_fail(request->cx, TL_BAD_REQUEST, TRAIT_FIELDS " go only with \"into\"");
    if (!*into)
        return named_open_to_write(request, array);
    if (!scope_claim(request, *into, STORE_WRITE) || !lock_and_read(request, STORE_READ, array))
        return false;
    store_array old;
    bool exists = store_txn_before(&request->txn, *into, &old);
    return conditions_check_into(request, array, *into, exists ? &old : NULL) &&
           traits_require_bound(request->cx, request->name, array);
}

bool named_put_result(api_request *request, const json_t *object, const char *name,
                      store_array *result)
{
    store_array old;
    result->traits = (store_traits){0};
    if (store_txn_before(&request->txn, name, &old) &&
        !traits_require_replaceable(request->cx, name, &old))
        return false;
    if (store_txn_after(&request->txn, name, &old)) {
        result->traits.role = old.traits.role;
        if (declared_admits(request, &old, &result->layout))
            result->traits.declaration = old.traits.declaration;
    }
    return tl_ok(request->cx) && traits_read(request, object, result) &&
           store_txn_put(&request->txn, name, result);
}

void write_description(text *out, const char *name, const store_array *array)
{
    write_string(out, "name", name);
    write_word(out, "dtype", tl_dtype_name(array->dtype));
    if (array->traits.is_unbound)
        write_declaration(out, array);
    else
        write_layout_members(out, &array->layout);
    write_traits(out, array);
    write_word(out, "device", store_device_name(array->device));
    write_integer(out, "bytes", (int64_t)store_array_bytes(array));
    write_integer(out, "version", array->version);
    if (!array->traits.is_unbound)
        zarr_write_path(out, "arrays", name, array->version);
}

/* After the commit it is too late to fail, so a draft of the description makes room for it. */
static bool reserve_reply(api_request *request, const char *name)
{
    enum { LATER_BYTES = 224 }; /* the version, the lifetime, and what the handler adds */
    store_array planned;
    store_txn_after(&request->txn, name, &planned);
    write_description(&request->out, name, &planned);
    text_room(&request->out, LATER_BYTES);
    request->out.length = 0;
    return text_require_whole(request->cx, &request->out);
}

bool named_commit(api_request *request, const char *name, int status)
{
    store_array array;
    if (!reserve_reply(request, name) || !store_txn_commit(&request->txn) ||
        !store_txn_after(&request->txn, name, &array))
        return false;
    write_description(reply_json(request, status, '{'), name, &array);
    reply_etag(request, array.version);
    return true;
}

bool result_check_size(api_request *request, const tl_layout *layout, tl_dtype dtype)
{
    size_t limit = request->service->options.max_memory;
    int64_t count = store_layout_count(layout);
    return (size_t)count <= limit / tl_dtype_size(dtype) ||
           tl_fail(request->cx, TL_TOO_LARGE,
                   "a result of %" PRId64 " %s elements is larger than the %zu bytes of "
                   "--max-memory",
                   count, tl_dtype_name(dtype), limit);
}
