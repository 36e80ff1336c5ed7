/* The calls that create, describe, list and delete arrays. */
#include "api/definition.h"
#include "api/fields.h"
#include "api/json/write.h"
#include "api/named.h"
#include "api/page.h"
#include "api/reply.h"
#include "api/routes.h"
#include "api/scope.h"
#include "api/traits.h"

#include <inttypes.h>

bool handle_create(api_request *request)
{
    store_txn *txn = &request->txn;
    store_array array, old;
    if (!definition_of_body(request, &array) || !store_txn_claim(txn, request->name, STORE_WRITE) ||
        !store_txn_lock(txn))
        return false;
    bool exists = store_txn_before(txn, request->name, &old);
    return named_require_replaceable(request, request->name, exists ? &old : NULL) &&
           store_txn_put(txn, request->name, &array) &&
           named_commit(request, request->name, exists ? 200 : 201);
}

bool handle_describe(api_request *request)
{
    store_array array;
    if (!named_open(request, STORE_READ, &array))
        return false;
    write_description(reply_json(request, 200, '{'), request->name, &array);
    reply_etag(request, array.version);
    return true;
}

bool handle_delete(api_request *request)
{
    store_array array;
    if (!named_open(request, STORE_WRITE, &array))
        return false;
    store_txn_delete(&request->txn, request->name);
    reply_start(request, 204, NULL);
    return store_txn_commit(&request->txn);
}

static bool parse_axis(tl_context *cx, const char *spelling, int64_t *axis)
{
    char *end;
    *axis = strtoimax(spelling, &end, 10);
    return (end != spelling && !*end) ||
           tl_fail(cx, TL_BAD_REQUEST, "axis: expected an integer, not \"%.64s\"", spelling);
}

bool handle_dim(api_request *request)
{
    store_array array;
    int64_t given;
    int axis;
    if (!parse_axis(request->cx, request->argument, &given) || !named_peek(request, &array) ||
        !tl_axis_resolve(request->cx, given, array.layout.rank, &axis) ||
        !traits_require_bound(request->cx, request->name, &array))
        return false;
    write_size(reply_json(request, 200, '{'), "size", array.layout.shape[axis]);
    reply_etag(request, array.version);
    return true;
}

static bool add_to_page(void *closure, const char *name, const store_array *array)
{
    page *self = closure;
    if (array->traits.role == STORE_TEMP || !scope_has_array(self->request, name))
        return page_skip_item(self);
    text *out = page_open_item(self, name);
    if (out) {
        write_description(out, name, array);
        write_close(out, '}');
    }
    return out != NULL;
}

bool handle_list(api_request *request)
{
    page listing;
    if (!page_start(&listing, request, "arrays"))
        return false;
    /* Only the group's own stretch of the index is walked, where that is the narrower. */
    const char *prefix = listing.prefix;
    if (request->group && *request->group && !strchr(prefix, ':') &&
        strncmp(request->group, prefix, strlen(prefix)) == 0 &&
        !(prefix = arena_print(&request->arena, "%s:", request->group)))
        return false;
    store_list(request->service->store, prefix, listing.after, add_to_page, &listing);
    return page_finish(&listing);
}
