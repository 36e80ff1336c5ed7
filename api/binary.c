#include "api/binary.h"

#include "api/devices.h"
#include "api/fields.h"
#include "api/named.h"
#include "api/ops.h"
#include "api/routes.h"
#include "api/traits.h"
#include "api/values.h"

static bool check_length(tl_context *cx, const binary *self, size_t length, bool is_whole)
{
    bool is_short = is_whole && length < self->needed;
    if (!is_short && (length <= self->needed || self->is_strided))
        return true;
    const char *at_least = is_whole ? "" : "at least ";
    if (self->is_npy)
        return tl_fail(cx, TL_BAD_REQUEST,
                       "the .npy file is too %s: it has %s%zu bytes, but its header promises %zu",
                       is_short ? "short" : "long", at_least, length, self->needed);
    if (self->is_strided)
        return tl_fail(cx, TL_OUT_OF_BOUNDS, "the layout reaches %zu bytes, but the body has %zu",
                       self->needed, length);
    return tl_fail(cx, TL_SHAPE_MISMATCH,
                   "the raw body has %s%zu bytes, but its shape and type need %zu", at_least,
                   length, self->needed);
}

/*
 * The array has its layout. The elements that it reaches lie in the body after `skipped` others.
 * The length is checked before anything is allocated, so a lying header claims no memory.
 */
static bool allocate(api_request *request, binary *self, tl_dtype sent, int64_t skipped,
                     int64_t count)
{
    tl_context *cx = request->cx;
    tl_size size = tl_int((int64_t)tl_dtype_size(sent)), header = tl_int((int64_t)self->lead);
    tl_size lead = tl_size_add(cx, header, tl_size_mul(cx, tl_int(skipped), size));
    tl_size needed = tl_size_add(cx, lead, tl_size_mul(cx, tl_int(count), size));
    if (!tl_ok(cx))
        return tl_fail_in(cx, "the array's bytes");
    self->lead = (size_t)lead.constant;
    self->needed = (size_t)needed.constant;
    int64_t length = request->head.body_length;
    if (length >= 0 && !check_length(cx, self, (size_t)length, true))
        return false;

    self->array.dtype = sent;
    if (request->route->body != BODY_ARRAY_AS_SENT &&
        !field_dtype(cx, request->query, "dtype", &self->array.dtype))
        return false;
    tl_device *later; /* the array goes there once it is whole */
    return field_device(request, request->query, &later) &&
           tl_dtype_require_convertible(cx, sent, self->array.dtype) &&
           store_array_allocate(cx, request->service->memory, &self->array, STORE_UNSET);
}

static bool read_npy_header(api_request *request, size_t size, tl_npy_header *header)
{
    const json_t *query = request->query;
    if (field_get(query, "shape") || field_get(query, "strides") || field_get(query, "offset"))
        return tl_fail(request->cx, TL_BAD_REQUEST,
                       "a .npy file has its own layout, so the query takes no shape, strides or "
                       "offset; to store its bytes as raw, send application/octet-stream");
    tl_dtype stated = TL_UINT8;
    return field_dtype(request->cx, query, "from_dtype", &stated) &&
           tl_npy_read(request->cx, request->body.bytes, size,
                       field_get(query, "from_dtype") ? &stated : NULL, header);
}

bool binary_open_npy(api_request *request, binary *self, size_t header_size)
{
    tl_context *cx = request->cx;
    tl_npy_header header;
    if (!read_npy_header(request, header_size, &header))
        return false;
    self->is_npy = true;
    self->lead = header_size;
    tl_order order = header.order;
    if (!field_order(cx, request->query, "order", &order) ||
        !store_array_dense(cx, &self->array, header.dtype, tl_layout_shape(&header.layout),
                           order) ||
        !allocate(request, self, header.dtype, 0, store_layout_count(&header.layout)))
        return false;
    return filler_open_npy(cx, &self->filler, &self->array, &header);
}

/* The query says what a new array is. */
static bool describe_array(api_request *request, binary *self, tl_dtype *sent)
{
    tl_context *cx = request->cx;
    const json_t *query = request->query;
    if (!field_get(query, "dtype") && !field_get(query, "from_dtype"))
        return tl_fail(
            cx, TL_BAD_REQUEST,
            "\"shape\" in the query makes the body raw bytes, which also need \"dtype\"");
    size_list shape;
    self->is_strided = json_array_size(field_get(query, "strides")) || field_get(query, "offset");
    return field_dtype(cx, query, "dtype", sent) && field_dtype(cx, query, "from_dtype", sent) &&
           field_constants(cx, query, "shape", &shape) &&
           fields_layout(cx, query, size_list_view(&shape), &self->array.layout) &&
           layout_require_concrete(cx, &self->array.layout);
}

static bool is_open_ended(const api_request *request, const store_array *target)
{
    if (field_get(request->query, "shape"))
        return false;
    return request->route->handle == handle_append ||
           (target->traits.declaration && !field_get(request->query, "slice"));
}

bool binary_needs_length(const api_request *request)
{
    store_array target;
    return request->route->body == BODY_VALUES &&
           store_peek(request->service->store, request->name, &target) &&
           is_open_ended(request, &target);
}

/* Where the write decides its own size, the values are a flat list of all that the body holds. */
static bool read_values_shape(api_request *request, store_array *target, tl_dtype sent,
                              size_list *shape)
{
    if (field_get(request->query, "shape"))
        return field_constants(request->cx, request->query, "shape", shape);
    if (is_open_ended(request, target) && request->head.body_length >= 0) {
        *shape = (size_list){1, {tl_int(request->head.body_length / (int64_t)tl_dtype_size(sent))}};
        return true;
    }
    if (!traits_require_bound(request->cx, request->name, target) ||
        !ops_apply_query_to_write(request->cx, request->query, &target->layout))
        return false;
    shape->count = (size_t)target->layout.rank;
    memcpy(shape->items, target->layout.shape, shape->count * sizeof *shape->items);
    return true;
}

/* The named array says what its values are. The write checks it all again, under the lock. */
static bool describe_values(api_request *request, binary *self, tl_dtype *sent)
{
    tl_context *cx = request->cx;
    store_array target;
    size_list shape;
    if (!named_peek(request, &target) || !traits_require_writable(cx, request->name, &target))
        return false;
    *sent = target.dtype;
    return field_dtype(cx, request->query, "from_dtype", sent) &&
           values_check_dtype(cx, request->query, *sent, target.dtype) &&
           read_values_shape(request, &target, *sent, &shape) &&
           store_array_dense(cx, &self->array, *sent, size_list_view(&shape), TL_ROW_MAJOR);
}

bool binary_open_raw(api_request *request, binary *self)
{
    tl_context *cx = request->cx;
    tl_dtype sent = TL_UINT8;
    bool is_values = request->route->body == BODY_VALUES;
    if (!(is_values ? describe_values : describe_array)(request, self, &sent))
        return false;
    tl_size lowest = tl_int(0), highest = tl_int(0);
    bool has_elements = tl_layout_bounds(cx, &self->array.layout, &lowest, &highest);
    if (has_elements && lowest.constant < 0)
        return tl_fail(cx, TL_OUT_OF_BOUNDS,
                       "the layout reaches the address %lld, before the start of the body",
                       (long long)lowest.constant);
    if (!allocate(request, self, sent, has_elements ? lowest.constant : 0,
                  has_elements ? highest.constant - lowest.constant + 1 : 0))
        return false;
    store_array storage;
    store_array_storage(&self->array, &storage);
    return filler_open(cx, &self->filler, &storage, sent, false);
}

bool binary_feed(tl_context *cx, binary *self, const char *bytes, size_t length)
{
    size_t skip = self->received < self->lead ? self->lead - self->received : 0;
    if (skip < length)
        tl_decoder_feed(self->filler.decoder, bytes + skip, length - skip);
    self->received += length;
    return check_length(cx, self, self->received, false);
}

bool binary_finish(tl_context *cx, const binary *self)
{
    return check_length(cx, self, self->received, true);
}

void binary_close(binary *self)
{
    filler_close(&self->filler);
    store_buffer_unref(self->array.buffer);
    *self = (binary){0};
}
