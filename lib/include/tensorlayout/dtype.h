/* Element types. */
#ifndef TENSORLAYOUT_DTYPE_H
#define TENSORLAYOUT_DTYPE_H

#include <tensorlayout/context.h>

TL_BEGIN_DECLS

typedef enum tl_dtype {
    TL_BOOL, /* one byte, 0 or 1 */
    TL_INT8,
    TL_INT16,
    TL_INT32,
    TL_INT64,
    TL_UINT8,
    TL_UINT16,
    TL_UINT32,
    TL_UINT64,
    TL_FLOAT8_E4M3FN,
    TL_FLOAT8_E5M2,
    TL_FLOAT16,
    TL_BFLOAT16,
    TL_FLOAT32,
    TL_FLOAT64,
    TL_COMPLEX64,
    TL_COMPLEX128,
} tl_dtype;

enum { TL_DTYPE_COUNT = TL_COMPLEX128 + 1, TL_MAX_ELEMENT_SIZE = 16 };

typedef enum tl_kind {
    TL_KIND_BOOL,
    TL_KIND_SIGNED,
    TL_KIND_UNSIGNED,
    TL_KIND_FLOAT,
    TL_KIND_COMPLEX,
} tl_kind;

const char *tl_dtype_name(tl_dtype dtype);
size_t tl_dtype_size(tl_dtype dtype);
tl_kind tl_dtype_kind(tl_dtype dtype);

/* Takes our names and the MLIR and safetensors spellings, in any letter case. */
bool tl_dtype_parse(tl_context *cx, const char *name, tl_dtype *dtype);

/* Fails with TL_UNSUPPORTED from a complex type to a real one. */
bool tl_dtype_require_convertible(tl_context *cx, tl_dtype from, tl_dtype to);

TL_END_DECLS

#endif
