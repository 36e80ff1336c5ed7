/* The calls that create, describe, list and delete arrays. */
#include "api/definition.h"
#include "api/fields.h"
#include "api/json/write.h"
#include "api/named.h"
#include "api/reply.h"
#include "api/routes.h"
#include "api/traits.h"

#include <inttypes.h>

enum { DEFAULT_PAGE = 1000, LONGEST_PAGE = 10000, BRIEF_PAGE = 100 };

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

typedef struct page {
    text *out;
    int64_t room;
    bool has_more;
    char last_name[LONGEST_NAME + 1];
} page;

static bool add_to_page(void *closure, const char *name, const store_array *array)
{
    page *self = closure;
    if (array->traits.role == STORE_TEMP)
        return true;
    self->has_more = self->room-- == 0;
    if (self->has_more)
        return false;
    write_open(self->out, NULL, '{');
    write_description(self->out, name, array);
    write_close(self->out, '}');
    stpcpy(self->last_name, name);
    return true;
}

static bool read_page_size(api_request *request, int64_t *size)
{
    *size = DEFAULT_PAGE;
    if (!field_integer(request->cx, request->query, "limit", size))
        return false;
    if (*size < 1)
        return tl_fail(request->cx, TL_BAD_VALUE, "limit: must be at least 1, not %" PRId64, *size);
    if (*size > LONGEST_PAGE)
        *size = LONGEST_PAGE;
    return *size <= BRIEF_PAGE || store_txn_require_patience(&request->txn);
}

bool handle_list(api_request *request)
{
    const char *prefix = "", *after = "";
    page listing = {0};
    if (!field_string(request->cx, request->query, "prefix", &prefix) ||
        !field_string(request->cx, request->query, "after", &after) ||
        !read_page_size(request, &listing.room))
        return false;
    listing.out = reply_json(request, 200, '{');
    write_open(listing.out, "arrays", '[');
    store_list(request->service->store, prefix, after, add_to_page, &listing);
    write_close(listing.out, ']');
    if (listing.has_more)
        write_string(listing.out, "next", listing.last_name);
    else
        write_raw(listing.out, "next", "null");
    return true;
}
