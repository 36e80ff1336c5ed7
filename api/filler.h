/* Fills an array on the host from a stream, with the decoder's stage charged to the budget. */
#ifndef API_FILLER_H
#define API_FILLER_H

#include "lib/store/array.h"

typedef struct filler {
    tl_decoder *decoder; /* NULL while it is closed */
    store_memory *memory;
    size_t charged;
} filler;

/* The stream has the elements in row-major order, as `sent`. */
bool filler_open(tl_context *cx, filler *self, const store_array *array, tl_dtype sent,
                 bool big_endian);

/* The stream is what follows the header of a .npy file. */
bool filler_open_npy(tl_context *cx, filler *self, const store_array *array,
                     const tl_npy_header *header);

void filler_close(filler *self);

#endif
