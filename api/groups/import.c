/* PUT and POST /v1/groups/{group}: gives names to the arrays of an upload, all at once. */
#include "api/conditions.h"
#include "api/groups/checkpoint.h"
#include "api/groups/groups.h"
#include "api/groups/metadata.h"
#include "api/json/write.h"
#include "api/routes.h"
#include "api/traits.h"
#include "api/upload.h"

static bool claim_names(store_txn *txn, const text *members)
{
    for (size_t i = 0; i < members_count(members); i++) {
        const member *each = members_at(members, i);
        if (each->record && !store_txn_claim(txn, each->name, STORE_WRITE))
            return false;
    }
    return true;
}

static bool clear_names(store_txn *txn, bool replaces)
{
    const char *name;
    for (size_t i = 0; (name = store_txn_member(txn, i)); i++) {
        store_array old;
        if (!store_txn_before(txn, name, &old))
            continue;
        if (!replaces)
            return checkpoint_fail_on_taken_name(txn->cx, name);
        if (!traits_require_replaceable(txn->cx, name, &old))
            return false;
        store_txn_delete(txn, name);
    }
    return true;
}

static bool put_member(store_txn *txn, const member *each, const store_array *model)
{
    store_array array;
    if (store_txn_after(txn, each->name, &array))
        return tl_fail(txn->cx, TL_BAD_REQUEST, "the file has two members for \"%s\"", each->name);
    store_record_read(each->record, &array);
    array.traits = model->traits;
    return (!model->device || store_txn_rehouse(txn, &array, model->device, true)) &&
           store_txn_put(txn, each->name, &array);
}

static bool put_members(api_request *request, const checkpoint *file)
{
    const text *members = &file->members;
    for (size_t i = 0; i < members_count(members); i++)
        if (members_at(members, i)->record &&
            !put_member(&request->txn, members_at(members, i), &file->model))
            return false;
    return true;
}

/* Metadata keeps a group in being, so none is kept where the members are all that there is. */
static bool put_metadata(api_request *request, const checkpoint *file, const char *earlier)
{
    const char *merged = metadata_merge(request, earlier, file->metadata);
    if (!merged)
        return tl_fail_in(request->cx, "metadata");
    bool is_temp = file->model.traits.role == STORE_TEMP;
    bool says_nothing = strcmp(merged, METADATA_NONE) == 0 && file->kept_count > 0;
    return store_txn_put_metadata(&request->txn, is_temp ? earlier : says_nothing ? NULL : merged);
}

/* It is written ahead, so that it cannot fail after the commit. */
static bool list_skipped(tl_context *cx, const text *members, text *list)
{
    write_open(list, NULL, '[');
    for (size_t i = 0; i < members_count(members); i++)
        if (!members_at(members, i)->record)
            write_string(list, NULL, members_at(members, i)->name);
    write_close(list, ']');
    return text_require_whole(cx, list);
}

static bool import(api_request *request, bool replaces)
{
    store_txn *txn = &request->txn;
    const checkpoint *file = upload_checkpoint(request);
    store_group old;
    if (!request_pace(request, members_count(&file->members)) || !group_lock(request, &old) ||
        !conditions_check_version(request, request->name, old.version) ||
        (replaces && !store_txn_claim_members(txn)) || !claim_names(txn, &file->members) ||
        !store_txn_lock(txn) || !clear_names(txn, replaces) || !put_members(request, file))
        return false;
    TEXT_FOR_SCOPE(skipped, request->service->memory);
    return put_metadata(request, file, replaces ? NULL : old.metadata) &&
           list_skipped(request->cx, &file->members, &skipped) &&
           group_commit(request, old.version ? 200 : 201, &skipped);
}

bool handle_replace_group(api_request *request)
{
    return import(request, true);
}

bool handle_extend_group(api_request *request)
{
    return import(request, false);
}
