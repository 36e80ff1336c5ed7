#include "api/filler.h"

bool filler_open(tl_context *cx, filler *self, const store_array *array, tl_dtype sent,
                 bool big_endian)
{
    tl_view view;
    store_array_view(array, &view);
    *self = (filler){tl_decoder_new(cx, &view, sent, big_endian), array->buffer->memory, 0};
    if (!self->decoder)
        return false;
    size_t staged = tl_decoder_staged_bytes(self->decoder);
    if (staged && !store_memory_reserve(cx, self->memory, staged)) {
        filler_close(self);
        return false;
    }
    self->charged = staged;
    return true;
}

bool filler_open_npy(tl_context *cx, filler *self, const store_array *array,
                     const tl_npy_header *header)
{
    store_array in_file_order = *array;
    if (header->order == TL_COLUMN_MAJOR)
        tl_layout_transpose(cx, &in_file_order.layout, NULL, 0);
    return filler_open(cx, self, &in_file_order, header->dtype, header->big_endian);
}

void filler_close(filler *self)
{
    tl_decoder_free(self->decoder);
    if (self->charged)
        store_memory_release(self->memory, self->charged);
    *self = (filler){0};
}
