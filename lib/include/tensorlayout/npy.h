/* The header of NumPy's .npy format. A tl_decoder reads the elements that follow it. */
#ifndef TENSORLAYOUT_NPY_H
#define TENSORLAYOUT_NPY_H

#include <tensorlayout/dtype.h>
#include <tensorlayout/layout.h>

TL_BEGIN_DECLS

enum {
    TL_NPY_MAGIC_SIZE = 6,
    TL_NPY_PREFIX_SIZE = 12,       /* enough of a file to tell its header's size */
    TL_NPY_WRITTEN_SIZE = 832,     /* enough for any header that tl_npy_write makes */
    TL_NPY_HEADER_LIMIT = 1 << 20, /* a file that claims a longer header counts as damaged */
};

typedef struct tl_npy_header {
    tl_dtype dtype;
    bool big_endian;
    tl_order order;
    tl_layout layout; /* dense, in that order */
} tl_npy_header;

bool tl_npy_has_magic(const void *bytes, size_t length);

/* The number of bytes before the first element, from the file's first TL_NPY_PREFIX_SIZE. */
bool tl_npy_header_size(tl_context *cx, const void *bytes, size_t length, size_t *size);

/*
 * Reads the header at the start of a file. ml_dtypes writes its types as V2, V1 or f1, which do
 * not say which type they mean: `stated` names it. It may be NULL, and must agree with a header
 * that does say.
 */
bool tl_npy_read(tl_context *cx, const void *bytes, size_t length, const tl_dtype *stated,
                 tl_npy_header *header);

/* Writes the header of a row-major file. A type that the format lacks is TL_UNSUPPORTED. */
bool tl_npy_write(tl_context *cx, tl_dtype dtype, tl_sizes shape, char header[TL_NPY_WRITTEN_SIZE],
                  size_t *size);

TL_END_DECLS

#endif
