/* Finds what a key of a Zarr store stands for. */
#include "api/conditions.h"
#include "api/fields.h"
#include "api/groups/groups.h"
#include "api/json/write.h"
#include "api/query.h"
#include "api/reply.h"
#include "api/routes.h"
#include "api/zarr/zarr.h"

#include <inttypes.h>

#define NODE_KEY "zarr.json"

void zarr_write_path(text *out, const char *collection, const char *name, int64_t version)
{
    write_open(out, "zarr", '"');
    text_put(out, "/v1/");
    text_put(out, collection);
    text_put(out, "/");
    percent_encode(out, name);
    char digits[TL_LITERAL_SIZE + 1];
    stpcpy(tl_literal_print(digits, TL_INT64, &version), "\"");
    text_put(out, "/zarr/");
    text_put(out, digits);
}

bool zarr_fail_on_key(api_request *request)
{
    return tl_fail(request->cx, TL_GONE, "the store has no key at \"%.600s\"", request->argument);
}

static const char *last_part(const char *key)
{
    const char *slash = strrchr(key, '/');
    return slash ? slash + 1 : key;
}

/* Clients look for the files of Zarr v2 too, and only a 404 tells them that there are none. */
static const char *read_key(api_request *request)
{
    const char *slash = strchrnul(request->argument, '/'), *key = slash + (*slash == '/');
    if (!word_is_among(last_part(key), ".zarray, .zgroup, .zattrs, .zmetadata"))
        return key;
    tl_set_error(request->cx, TL_NOT_FOUND, "this is a Zarr v3 store");
    return NULL;
}

static bool check_version(api_request *request, int64_t version)
{
    char *end;
    if (!version || strtoimax(request->argument, &end, 10) != version || (*end && *end != '/'))
        return tl_fail(
            request->cx, TL_GONE,
            "\"%s\" has changed or gone; its description has the path of the current store",
            request->name);
    reply_etag(request, version);
    return conditions_check_version(request, request->name, version);
}

/* With no such array, its version is 0. */
static bool lock_array(api_request *request, const char *name, store_array *array)
{
    store_txn *txn = &request->txn;
    if (!store_txn_claim(txn, name, STORE_READ) || !store_txn_lock(txn))
        return false;
    if (!store_txn_before(txn, name, array) || array->traits.is_unbound)
        array->version = 0;
    return true;
}

static bool serve_array(api_request *request, store_array *array, const char *key)
{
    return strcmp(key, NODE_KEY) == 0 ? zarr_describe_array(request, array)
                                      : zarr_send_chunk(request, array, key);
}

bool handle_array_zarr(api_request *request)
{
    const char *key = read_key(request);
    store_array array;
    return key && lock_array(request, request->name, &array) &&
           check_version(request, array.version) && serve_array(request, &array, key);
}

bool zarr_peek(api_request *request, const char *name, store_array *array)
{
    return store_peek(request->service->store, name, array) && array->traits.role != STORE_TEMP &&
           !array->traits.is_unbound;
}

char *zarr_split_at_array(api_request *request, char *name, store_array *array)
{
    for (char *slash = strchr(name, ':'); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (zarr_peek(request, name, array))
            return slash + 1;
    }
    return NULL;
}

/* While a member is locked and its group has the version, the member is of that version. */
static bool serve_member(api_request *request, const char *name, const char *key)
{
    store_array array;
    return lock_array(request, name, &array) &&
           check_version(request, array.version
                                      ? store_group_version(request->service->store, request->name)
                                      : 0) &&
           serve_array(request, &array, key);
}

static bool serve_path(api_request *request, const char *path)
{
    store_group group;
    return group_lock(request, &group) && check_version(request, group.version) &&
           zarr_describe_path(request, path, group.metadata);
}

bool handle_group_zarr(api_request *request)
{
    const char *key = read_key(request);
    char *name = key ? arena_print(&request->arena, "%s:%s", request->name, key) : NULL;
    if (!name)
        return false;
    store_array array;
    const char *rest = zarr_split_at_array(request, name, &array);
    /* What an array's own axis names become depends on its neighbours. */
    if (rest && !(array.traits.dims && strcmp(rest, NODE_KEY) == 0))
        return serve_member(request, name, rest);
    if (strcmp(last_part(key), NODE_KEY) != 0)
        return zarr_fail_on_key(request);
    char *path = strchr(name, ':') + 1, *slash = strrchr(path, '/');
    if (!rest)
        *(slash ? slash : path) = '\0';
    return serve_path(request, path);
}
