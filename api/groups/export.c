/* GET /v1/groups/{group}?format=safetensors. */
#include "api/encoder.h"
#include "api/fields.h"
#include "api/groups/groups.h"
#include "api/groups/safetensors.h"
#include "api/media.h"
#include "api/members.h"
#include "api/named.h"
#include "api/reply.h"
#include "api/traits.h"

typedef struct export
{
    api_request *request;
    const tl_dtype *floats_as;
    bool are_packed; /* and few enough to be sent from where they lie */
}
export;

static bool pin_member(void *closure, const char *name, const store_array *array)
{
    export *self = closure;
    api_request *request = self->request;
    tl_dtype dtype = members_converted_type(array->dtype, self->floats_as);
    const char *key = arena_print(&request->arena, "%s", group_key_of(name));
    member *added = key && traits_require_bound(request->cx, name, array)
                        ? members_add(request->cx, &request->pinned, key, array)
                        : NULL;
    if (added)
        added->file_dtype = dtype;
    self->are_packed = self->are_packed && store_array_is_packed(request->cx, array, dtype);
    return added != NULL;
}

/* With the widest first, every tensor is aligned. */
static int compare_members(const void *a, const void *b)
{
    const member *first = a, *second = b;
    int wider = (int)tl_dtype_size(second->file_dtype) - (int)tl_dtype_size(first->file_dtype);
    return wider ? wider : strcmp(first->name, second->name);
}

static bool add_member(const export *self, const member *each, size_t *position)
{
    api_request *request = self->request;
    store_array array;
    store_record_read(each->record, &array);
    if (!result_check_size(request, &array.layout, each->file_dtype) ||
        (array.device && !tl_device_require_working(request->cx, array.device)) ||
        !safetensors_add_tensor(request->cx, &request->out, each->name, each->file_dtype,
                                tl_layout_shape(&array.layout), position))
        return tl_fail_in(request->cx, "the member \"%s\"", each->name);
    if (self->are_packed)
        reply_add_tail(request, (api_bytes){store_array_packed(&array), store_array_bytes(&array)});
    size_t limit = request->service->options.max_memory;
    return *position <= limit ||
           tl_fail(request->cx, TL_TOO_LARGE,
                   "the file is larger than the %zu bytes of --max-memory", limit);
}

bool group_export(api_request *request, const store_group *group)
{
    tl_dtype dtype = TL_FLOAT32;
    export job = {request, field_get(request->query, "dtype") ? &dtype : NULL,
                  group->count <= request->head.most_tails};
    if (!field_dtype(request->cx, request->query, "dtype", &dtype) ||
        !group_visit(request, pin_member, &job))
        return false;
    reply_start(request, 200, media_types[FORMAT_SAFETENSORS]);
    reply_etag(request, group->version);
    safetensors_open_header(&request->out, group->metadata);
    store_txn_end(&request->txn);

    members_sort(&request->pinned, compare_members);
    size_t position = 0;
    for (size_t i = 0; i < members_count(&request->pinned); i++)
        if (!add_member(&job, members_at(&request->pinned, i), &position))
            return false;
    return safetensors_close_header(request->cx, &request->out) &&
           (job.are_packed || encoder_send_pinned(request, position));
}
