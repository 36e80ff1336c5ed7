#include "api/encoder.h"

#include "api/json/nested.h"
#include "api/members.h"

#include <sys/param.h>

enum {
    LONG_PIECE = 24 << 20, /* two of these, and 4% of the array, are all that a download adds */
    PIECES_IN_A_HUGE_REPLY = 50,
    BRIEF_PIECE = 4 << 20,
    SHARED_PIECE = 1 << 20,
    CLOSING_ROOM = 8,
    PRINTED_AT_ONCE = 1024,
};

struct encoder {
    tl_context *cx;
    api *service;
    const text *members;
    size_t place; /* of the member that the next three lines speak of */
    store_array source;
    tl_dtype dtype;
    int64_t done, total, piece_length; /* in elements, or in leaves for JSON */
    store_buffer *pieces[2];
    int turn;

    const char *closing; /* NULL unless the output is JSON */
    store_buffer *packed;
    nested printer, unused_printer;
};

static void turn_to(encoder *self, size_t place)
{
    const member *each = members_at(self->members, place);
    self->place = place;
    store_record_read(each->record, &self->source);
    self->dtype = each->file_dtype;
    self->done = 0;
    self->total = store_layout_count(&self->source.layout);
}

static encoder *start(api_request *request, int64_t length)
{
    encoder *self = request->encoder = store_calloc(request->cx, 1, sizeof *self);
    if (!self)
        return NULL;
    self->cx = request->cx;
    self->service = request->service;
    self->members = &request->pinned;
    turn_to(self, 0);
    request->reply.has_pieces = true;
    request->reply.length = length;
    /* Once the reply has begun, all that a failure can do is to cut it short. */
    tl_device *device = self->source.device;
    return !device || tl_device_require_working(request->cx, device) ? self : NULL;
}

static void drop_pieces(encoder *self)
{
    for (int i = 0; i < 2; i++) {
        store_buffer_unref(self->pieces[i]);
        self->pieces[i] = NULL;
    }
}

static bool allocate_pieces(encoder *self, size_t bytes)
{
    for (int i = 0; i < 2; i++) {
        self->pieces[i] = store_buffer_new(self->cx, self->service->memory, bytes, STORE_UNSET);
        if (!self->pieces[i]) {
            drop_pieces(self);
            return false;
        }
    }
    return true;
}

static size_t choose_piece_length(encoder *self, size_t most_bytes)
{
    size_t size = tl_dtype_size(self->dtype);
    tl_view view;
    store_array_view(&self->source, &view);
    self->piece_length = tl_piece_length(&view, (int64_t)(most_bytes / size));
    return (size_t)self->piece_length * size;
}

static bool allocate_packed_pieces(encoder *self, size_t most_bytes)
{
    bool is_shared = members_count(self->members) > 1;
    if (is_shared)
        most_bytes = MIN(most_bytes, (size_t)SHARED_PIECE);
    size_t wanted = choose_piece_length(self, most_bytes);
    return allocate_pieces(self, is_shared ? most_bytes : wanted);
}

static bool is_on_host(const text *members)
{
    for (size_t i = 0; i < members_count(members); i++)
        if (members_at(members, i)->record->buffer->on_device)
            return false;
    return true;
}

bool encoder_send_pinned(api_request *request, size_t bytes)
{
    encoder *self = start(request, (int64_t)bytes);
    if (!self)
        return false;
    /* Some permutations need long pieces. A full store can still be read, if more slowly. */
    size_t most = LONG_PIECE + bytes / PIECES_IN_A_HUGE_REPLY;
    for (; !allocate_packed_pieces(self, most); most /= 2) {
        if (most <= STORE_PETTY_BYTES / 2)
            return false;
        tl_recover(request->cx);
    }
    size_t size = self->pieces[0]->bytes;
    request->reply.brief_piece = size <= BRIEF_PIECE && is_on_host(self->members) ? size : 0;
    return true;
}

bool encoder_print_pinned(api_request *request, tl_sizes shape)
{
    encoder *self = start(request, -1);
    if (!self)
        return false;
    nested_start(&self->printer, self->dtype, shape);
    self->unused_printer = self->printer;
    self->closing = request->closing;
    self->total = self->printer.leaves;
    self->piece_length = PRINTED_AT_ONCE;
    self->packed =
        store_buffer_new(request->cx, self->service->memory,
                         (size_t)self->piece_length * tl_dtype_size(self->dtype), STORE_UNSET);
    return self->packed && allocate_pieces(self, STORE_PETTY_BYTES * 7 / 8);
}

void encoder_free(encoder *self)
{
    if (!self)
        return;
    drop_pieces(self);
    store_buffer_unref(self->packed);
    free(self);
}

/* These give the piece's length, or 0 if a device fails. */
static size_t pack(encoder *self, tl_engine *engine, int64_t count, char *out)
{
    tl_piece piece = {out, self->dtype, self->done, count};
    return store_array_pack(self->cx, engine, &piece, &self->source)
               ? (size_t)count * tl_dtype_size(self->dtype)
               : 0;
}

static size_t print(encoder *self, tl_engine *engine, int64_t count, char *out)
{
    if (!self->printer.is_empty && !pack(self, engine, count, self->packed->data))
        return 0;
    char *end = nested_print(&self->printer, self->packed->data, count, out);
    if (self->done + count == self->total)
        end = stpcpy(end, self->closing);
    return (size_t)(end - out);
}

/* The number of elements that come next, from this member or a later one. */
static int64_t count_next(encoder *self)
{
    while (self->done == self->total && self->place + 1 < members_count(self->members)) {
        turn_to(self, self->place + 1);
        choose_piece_length(self, self->pieces[0]->bytes);
    }
    return MIN(self->total - self->done, self->piece_length);
}

static size_t room_for(const encoder *self, int64_t count)
{
    return self->closing ? (size_t)count * nested_most_leaf_bytes(&self->printer) + CLOSING_ROOM
                         : (size_t)count * tl_dtype_size(self->dtype);
}

/* Small members share a piece, and so do the batches in which JSON is printed. */
size_t encoder_write(encoder *self, tl_engine *engine, char *room, size_t capacity)
{
    size_t length = 0;
    for (int64_t count; tl_ok(self->cx) && (count = count_next(self)); self->done += count) {
        if (room_for(self, count) > capacity - length)
            break;
        length += (self->closing ? print : pack)(self, engine, count, room + length);
    }
    return length;
}

api_bytes encoder_next(encoder *self)
{
    self->turn = !self->turn;
    const store_buffer *piece = self->pieces[self->turn];
    return (api_bytes){piece->data,
                       encoder_write(self, self->service->engine, piece->data, piece->bytes)};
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
