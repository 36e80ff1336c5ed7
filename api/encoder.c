#include "api/encoder.h"

#include "api/json/nested.h"

#include <stdlib.h>

enum { LARGEST_PIECE = 16 << 20, CLOSING_ROOM = 8 };

struct encoder {
    tl_context *cx;
    tl_engine *engine;
    store_array source; /* holds a reference */
    tl_dtype dtype;
    int64_t done, total, piece_length; /* in elements, or in leaves for JSON */
    store_buffer *pieces[2];
    int turn;

    const char *closing; /* NULL unless the output is JSON */
    store_buffer *packed;
    nested printer, unused_printer;
};

static encoder *start(api_request *request, const store_array *array, tl_dtype dtype)
{
    /* Once the reply has begun, all that a failure can do is to cut it short. */
    if (array->device && !tl_device_require_working(request->cx, array->device))
        return NULL;
    encoder *self = store_calloc(request->cx, 1, sizeof *self);
    if (!self)
        return NULL;
    self->cx = request->cx;
    self->engine = request->service->engine;
    self->source = *array;
    store_buffer_ref(array->buffer);
    self->dtype = dtype;
    self->total = store_layout_count(&array->layout);
    return self;
}

static void drop_pieces(encoder *self)
{
    for (int i = 0; i < 2; i++) {
        store_buffer_unref(self->pieces[i]);
        self->pieces[i] = NULL;
    }
}

static bool allocate_pieces(tl_context *cx, encoder *self, size_t bytes)
{
    for (int i = 0; i < 2; i++) {
        self->pieces[i] = store_buffer_new(cx, self->source.buffer->memory, bytes, STORE_UNSET);
        if (!self->pieces[i]) {
            drop_pieces(self);
            return false;
        }
    }
    return true;
}

static bool allocate_packed_pieces(tl_context *cx, encoder *self, size_t most_bytes)
{
    size_t size = tl_dtype_size(self->dtype);
    tl_view view;
    store_array_view(&self->source, &view);
    self->piece_length = tl_piece_length(&view, (int64_t)(most_bytes / size));
    return allocate_pieces(cx, self, (size_t)self->piece_length * size);
}

encoder *encoder_new_packed(api_request *request, const store_array *array, tl_dtype dtype)
{
    encoder *self = start(request, array, dtype);
    if (!self || allocate_packed_pieces(request->cx, self, LARGEST_PIECE))
        return self;
    /* A full store can still be read, if more slowly. */
    tl_recover(request->cx);
    if (allocate_packed_pieces(request->cx, self, STORE_PETTY_BYTES / 2))
        return self;
    encoder_free(self);
    return NULL;
}

encoder *encoder_new_json(api_request *request, const store_array *array, tl_dtype dtype,
                          tl_sizes shape, const char *closing)
{
    encoder *self = start(request, array, dtype);
    if (!self)
        return NULL;
    nested_start(&self->printer, dtype, shape);
    self->unused_printer = self->printer;
    self->closing = closing;
    self->total = self->printer.leaves;
    size_t bytes = STORE_PETTY_BYTES * 7 / 8;
    self->piece_length = (int64_t)((bytes - CLOSING_ROOM) / nested_most_leaf_bytes(&self->printer));
    self->packed = store_buffer_new(request->cx, self->source.buffer->memory,
                                    (size_t)self->piece_length * tl_dtype_size(dtype), STORE_UNSET);
    if (self->packed && allocate_pieces(request->cx, self, bytes))
        return self;
    encoder_free(self);
    return NULL;
}

void encoder_free(encoder *self)
{
    if (!self)
        return;
    drop_pieces(self);
    store_buffer_unref(self->packed);
    store_buffer_unref(self->source.buffer);
    free(self);
}

/* These give the piece's length, or 0 if a device fails. */
static size_t pack(encoder *self, int64_t count, char *out)
{
    tl_piece piece = {out, self->dtype, self->done, count};
    return store_array_pack(self->cx, self->engine, &piece, &self->source)
               ? (size_t)count * tl_dtype_size(self->dtype)
               : 0;
}

static size_t print(encoder *self, int64_t count, char *out)
{
    if (!self->printer.is_empty && !pack(self, count, self->packed->data))
        return 0;
    char *end = nested_print(&self->printer, self->packed->data, count, out);
    if (self->done + count == self->total)
        end = stpcpy(end, self->closing);
    return (size_t)(end - out);
}

api_bytes encoder_next(encoder *self)
{
    int64_t left = self->total - self->done;
    int64_t count = left < self->piece_length ? left : self->piece_length;
    if (count == 0)
        return (api_bytes){0};
    self->turn = !self->turn;
    char *out = self->pieces[self->turn]->data;
    size_t length = self->closing ? print(self, count, out) : pack(self, count, out);
    self->done += count;
    return (api_bytes){out, length};
}

size_t encoder_measure(encoder *self, size_t limit)
{
    size_t length = 0;
    while (length <= limit && self->done < self->total && tl_ok(self->cx))
        length += encoder_next(self).length;
    self->done = 0;
    self->printer = self->unused_printer;
    return length;
}
