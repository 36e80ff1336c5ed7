#include "api/groups/checkpoint.h"

#include "api/conditions.h"
#include "api/devices.h"
#include "api/fields.h"
#include "api/groups/metadata.h"
#include "api/groups/safetensors.h"
#include "api/sniff.h"
#include "api/traits.h"
#include "lib/store/group.h"

#include <sys/param.h>

static bool read_dtype(api_request *request, const char *key, tl_dtype *room,
                       const tl_dtype **dtype)
{
    *dtype = field_get(request->query, key) ? room : NULL;
    return field_dtype(request->cx, request->query, key, room);
}

static bool read_query(checkpoint *self)
{
    api_request *request = self->request;
    int skips = 0;
    bool is_read = field_string(request->cx, request->query, "prefix", &self->prefix) &&
                   read_dtype(request, "dtype", &self->dtypes[0], &self->floats_as) &&
                   read_dtype(request, "from_dtype", &self->dtypes[1], &self->unstated) &&
                   field_choice(request->cx, request->query, "skip_unsupported",
                                "false, true, 0, 1", &skips) &&
                   traits_read(request, request->query, &self->model) &&
                   field_device(request, request->query, &self->model.device);
    self->skips_unsupported = skips % 2;
    return is_read;
}

checkpoint *checkpoint_new(api_request *request)
{
    checkpoint *self = store_calloc(request->cx, 1, sizeof *self);
    if (!self)
        return NULL;
    *self = (checkpoint){request, "", .members.memory = request->service->memory,
                         .metadata = METADATA_NONE};
    int64_t version = store_group_version(request->service->store, request->name);
    if (read_query(self) && conditions_check_version(request, request->name, version))
        return self;
    free(self);
    return NULL;
}

static void drop_members(checkpoint *self)
{
    filler_close(&self->filler);
    members_free(&self->members);
    self->kept_count = 0;
}

void checkpoint_free(checkpoint *self)
{
    if (self)
        drop_members(self);
    free(self);
}

bool checkpoint_fail_on_taken_name(tl_context *cx, const char *name)
{
    return tl_fail(cx, TL_PRECONDITION_FAILED,
                   "\"%s\" exists already; POST only adds, and PUT replaces the group", name);
}

/* Spares a client a long upload that the commit would refuse. The commit checks again. */
static bool check_prospects(api_request *request, const char *name)
{
    store_array old;
    if (!store_peek(request->service->store, name, &old))
        return true;
    return request_is_method(request, "POST") ? checkpoint_fail_on_taken_name(request->cx, name)
                                              : traits_require_replaceable(request->cx, name, &old);
}

member *checkpoint_add(checkpoint *self, const char *key, store_array *array)
{
    api_request *request = self->request;
    tl_dtype file_dtype = array->dtype;
    array->dtype = members_converted_type(file_dtype, self->floats_as);
    array->traits = (store_traits){0};
    const char *name = arena_print(&request->arena, "%s:%s%s", request->name, self->prefix, key);
    if (!name || !name_check(request->cx, name) || !check_prospects(request, name) ||
        !store_array_allocate(request->cx, request->service->memory, array, STORE_UNSET))
        return NULL;
    member *added = members_add(request->cx, &self->members, name, array);
    store_buffer_unref(array->buffer);
    self->kept_count++;
    if (added)
        added->file_dtype = file_dtype;
    return added;
}

member *checkpoint_skip(checkpoint *self, const char *key)
{
    api_request *request = self->request;
    if (request->cx->status != TL_UNSUPPORTED || !self->skips_unsupported)
        return NULL;
    tl_recover(request->cx);
    const char *kept = arena_print(&request->arena, "%s", key);
    return kept ? members_add(request->cx, &self->members, kept, NULL) : NULL;
}

bool checkpoint_fail_in(checkpoint *self, const char *key)
{
    tl_context *cx = self->request->cx;
    if (cx->status == TL_BAD_VALUE || cx->status == TL_OVERFLOW || cx->status == TL_SHAPE_MISMATCH)
        cx->status = TL_BAD_REQUEST;
    return tl_fail_in(cx, "the member \"%.512s\"%s", key,
                      cx->status == TL_UNSUPPORTED ? " (skip_unsupported=true would skip it)" : "");
}

static size_t stream_length(const checkpoint *self)
{
    size_t count = members_count(&self->members);
    return count ? members_at(&self->members, count - 1)->end : 0;
}

static bool check_length(const checkpoint *self, size_t length, bool is_whole)
{
    size_t promised = stream_length(self);
    return (is_whole ? length == promised : length <= promised) ||
           tl_fail(self->request->cx, TL_BAD_REQUEST,
                   "the .safetensors file is too %s: it has %s%zu bytes after its header, which "
                   "promises %zu",
                   length < promised ? "short" : "long", is_whole ? "" : "at least ", length,
                   promised);
}

static bool fill(checkpoint *self, const member *each, const char *bytes, size_t length)
{
    if (!each->record || length == 0)
        return true;
    if (!self->filler.decoder) {
        store_array array;
        store_record_read(each->record, &array);
        if (!filler_open(self->request->cx, &self->filler, &array, each->file_dtype, false))
            return false;
    }
    tl_decoder_feed(self->filler.decoder, bytes, length);
    return true;
}

bool checkpoint_feed(checkpoint *self, const char *bytes, size_t length)
{
    if (!check_length(self, self->received + length, false))
        return false;
    for (const char *end = bytes + length; bytes < end;) {
        const member *each = members_at(&self->members, self->place);
        size_t step = MIN((size_t)(end - bytes), each->end - self->received);
        if (!fill(self, each, bytes, step))
            return false;
        bytes += step;
        self->received += step;
        if (self->received == each->end) {
            filler_close(&self->filler);
            self->place++;
        }
    }
    return true;
}

static bool open_stream(checkpoint *self, size_t header_size)
{
    text *body = &self->request->body;
    int64_t length = self->request->head.body_length;
    cursor header = {body->bytes + SAFETENSORS_PREFIX_SIZE, body->bytes + header_size};
    self->place = self->received = 0;
    self->is_open = safetensors_read_header(self, header) &&
                    (length < 0 || check_length(self, (size_t)length - header_size, true)) &&
                    checkpoint_feed(self, header.end, body->length - header_size);
    if (self->is_open)
        text_free(body);
    else
        drop_members(self);
    return self->is_open;
}

/* A zip file starts with a member, or if it has none with its end. */
static bool is_zip(const text *body)
{
    return !safetensors_has_prefix(body->bytes, body->length) && body->length >= 4 &&
           (memcmp(body->bytes, "PK\3\4", 4) == 0 || memcmp(body->bytes, "PK\5\6", 4) == 0);
}

static bool fail_on_format(const checkpoint *self)
{
    return sniff_rule_out_mistakes(self->request->cx, &self->request->body) &&
           tl_fail(self->request->cx, TL_BAD_REQUEST,
                   "the body is neither a .safetensors nor a .npz file");
}

/* With a known length, the text is allocated once. */
static bool expect(checkpoint *self, int64_t length)
{
    text *body = &self->request->body;
    if (length > (int64_t)body->length)
        text_room(body, (size_t)length - body->length);
    return text_require_whole(self->request->cx, body);
}

static bool fail_in_header(const checkpoint *self, size_t length, size_t header_size)
{
    return tl_fail(self->request->cx, TL_BAD_REQUEST,
                   "the .safetensors file is too short: it has %zu bytes, but its header alone "
                   "has %zu",
                   length, header_size);
}

bool checkpoint_advance(checkpoint *self, bool patient)
{
    const text *body = &self->request->body;
    int64_t length = self->request->head.body_length;
    if (self->is_open || body->length <= SAFETENSORS_PREFIX_SIZE)
        return true;
    if (is_zip(body))
        return expect(self, length);
    if (!safetensors_has_prefix(body->bytes, body->length))
        return fail_on_format(self);
    size_t header_size = safetensors_header_size(body->bytes);
    if (length >= 0 && (size_t)length < header_size)
        return fail_in_header(self, (size_t)length, header_size);
    if (body->length < header_size)
        return true;
    if (header_size > BRIEF_BODY && !patient)
        return tl_fail(self->request->cx, TL_BUSY, "the header is long");
    return open_stream(self, header_size);
}

/* However small the file, what it inflates to may be large. */
static bool open_zip(checkpoint *self)
{
    api_request *request = self->request;
    self->is_open = store_txn_require_patience(&request->txn) && npz_read(self, &request->body);
    if (self->is_open)
        text_free(&request->body);
    else
        drop_members(self);
    return self->is_open;
}

bool checkpoint_finish(checkpoint *self)
{
    api_request *request = self->request;
    if (!self->is_open && is_zip(&request->body))
        return open_zip(self);
    request->head.body_length = self->is_open ? -1 : (int64_t)request->body.length;
    return checkpoint_advance(self, request->txn.patient) &&
           (self->is_open ? check_length(self, self->received, true) : fail_on_format(self));
}
