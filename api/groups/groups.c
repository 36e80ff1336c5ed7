/* The calls that describe, list, annotate and delete groups. */
#include "api/groups/groups.h"

#include "api/conditions.h"
#include "api/fields.h"
#include "api/groups/metadata.h"
#include "api/json/write.h"
#include "api/media.h"
#include "api/named.h"
#include "api/page.h"
#include "api/reply.h"
#include "api/routes.h"
#include "api/scope.h"
#include "api/zarr/zarr.h"

bool group_lock(api_request *request, store_group *group)
{
    store_expire(request->service->store); /* so that the version tells of what has expired */
    if (!store_txn_lock_group(&request->txn, request->name))
        return false;
    store_txn_group(&request->txn, group);
    return request_pace(request, group->count) &&
           (!group->metadata || strnlen(group->metadata, BRIEF_BODY) < BRIEF_BODY ||
            store_txn_require_patience(&request->txn));
}

static bool fail_missing(api_request *request)
{
    return tl_fail(request->cx, TL_NOT_FOUND, "there is no group \"%s\"", request->name);
}

static bool open_existing(api_request *request, store_group *group)
{
    return group_lock(request, group) && (group->version || fail_missing(request)) &&
           conditions_check_version(request, request->name, group->version);
}

typedef struct filter {
    store_visitor *visit;
    void *closure;
} filter;

static bool visit_unless_temp(void *closure, const char *name, const store_array *array)
{
    const filter *self = closure;
    return array->traits.role == STORE_TEMP || self->visit(self->closure, name, array);
}

bool group_visit(api_request *request, store_visitor *visit, void *closure)
{
    char prefix[STORE_LONGEST_NAME + 2];
    snprintf(prefix, sizeof prefix, "%s:", request->name);
    store_list(request->service->store, prefix, "", visit_unless_temp, &(filter){visit, closure});
    return tl_ok(request->cx);
}

static bool write_member(void *closure, const char *name, const store_array *array)
{
    text *out = closure;
    write_open(out, NULL, '{');
    write_description(out, name, array);
    write_close(out, '}');
    return !out->failure;
}

static void write_summary(text *out, const store_group *group)
{
    write_string(out, "name", group->name);
    write_integer(out, "bytes", (int64_t)group->bytes);
    write_integer(out, "version", group->version);
    zarr_write_path(out, "groups", group->name, group->version);
}

static void describe(api_request *request, int status, const text *skipped)
{
    store_group group;
    store_txn_group(&request->txn, &group);
    if (!group.version) /* an upload of temp arrays makes no group */
        group.version = request->txn.version;
    text *out = reply_json(request, status, '{');
    reply_etag(request, group.version);
    write_summary(out, &group);
    if (skipped)
        write_raw(out, "skipped", skipped->bytes);
    size_t summary_length = out->length;
    write_raw(out, "metadata", group.metadata ? group.metadata : METADATA_NONE);
    write_open(out, "arrays", '[');
    group_visit(request, write_member, out);
    write_close(out, ']');
    text_room(out, sizeof "}\n");
    /* After a commit it is too late to fail, so a reply that does not fit is the summary alone. */
    if (out->failure && request->txn.version) {
        out->failure = TL_OK;
        out->length = summary_length;
    }
}

bool group_commit(api_request *request, int status, const text *skipped)
{
    enum { SUMMARY_SIZE = 6 * STORE_LONGEST_NAME };
    text_room(&request->out, SUMMARY_SIZE + (skipped ? skipped->length : 0));
    if (!text_require_whole(request->cx, &request->out) || !store_txn_commit(&request->txn))
        return false;
    describe(request, status, skipped);
    return true;
}

bool handle_get_group(api_request *request)
{
    int exports = media_preferred(request->head.accept) == FORMAT_SAFETENSORS;
    store_group group;
    if (!field_choice(request->cx, request->query, "format", "json, safetensors", &exports))
        return false;
    if (!exports && field_get(request->query, "dtype"))
        return tl_fail(request->cx, TL_BAD_REQUEST, "\"dtype\" goes only with format=safetensors");
    if (!open_existing(request, &group))
        return false;
    reply_header(request, "Vary", "Accept");
    if (exports)
        return group_export(request, &group);
    describe(request, 200, NULL);
    return true;
}

bool handle_patch_group(api_request *request)
{
    tl_context *cx = request->cx;
    json_t *body = request->document.root;
    if (!fields_check(cx, body, "metadata") || !field_require(cx, body, "metadata"))
        return false;
    const char *metadata = metadata_print(request, field_get(body, "metadata"));
    store_group group;
    return (metadata || tl_fail_in(cx, "metadata")) && open_existing(request, &group) &&
           store_txn_put_metadata(&request->txn, metadata) && group_commit(request, 200, NULL);
}

bool handle_delete_group(api_request *request)
{
    store_txn *txn = &request->txn;
    store_group group;
    if (!group_lock(request, &group) || !store_txn_claim_members(txn) || !store_txn_lock(txn))
        return false;
    if (!group.version && !store_txn_member(txn, 0))
        return fail_missing(request);
    const char *name;
    for (size_t i = 0; (name = store_txn_member(txn, i)); i++)
        store_txn_delete(txn, name);
    reply_start(request, 204, NULL);
    return conditions_check_version(request, request->name, group.version) &&
           store_txn_put_metadata(txn, NULL) && store_txn_commit(txn);
}

static bool add_to_page(void *closure, const store_group *group)
{
    page *self = closure;
    if (!scope_has_group(self->request, group->name))
        return page_skip_item(self);
    text *out = page_open_item(self, group->name);
    if (out) {
        write_summary(out, group);
        write_integer(out, "arrays", (int64_t)group->count);
        write_close(out, '}');
    }
    return out != NULL;
}

bool handle_list_groups(api_request *request)
{
    page listing;
    if (!page_start(&listing, request, "groups"))
        return false;
    store_list_groups(request->service->store, listing.prefix, listing.after, add_to_page,
                      &listing);
    return page_finish(&listing);
}
