/* The encoding of each element type. It is inline, so that kernels can fold a constant type. */
#ifndef LIB_ARRAY_FORMATS_H
#define LIB_ARRAY_FORMATS_H

#include "lib/array/element.h"

#include <tensorlayout/dtype.h>

/* For a complex type, the format of each part. */
ELEMENT_FUNCTION struct element_format element_format_of(tl_dtype dtype)
{
    static const struct element_format formats[TL_DTYPE_COUNT] = {
        [TL_BOOL] = {ELEMENT_BOOL, 8, 0},
        [TL_INT8] = {ELEMENT_SIGNED, 8, 0},
        [TL_INT16] = {ELEMENT_SIGNED, 16, 0},
        [TL_INT32] = {ELEMENT_SIGNED, 32, 0},
        [TL_INT64] = {ELEMENT_SIGNED, 64, 0},
        [TL_UINT8] = {ELEMENT_UNSIGNED, 8, 0},
        [TL_UINT16] = {ELEMENT_UNSIGNED, 16, 0},
        [TL_UINT32] = {ELEMENT_UNSIGNED, 32, 0},
        [TL_UINT64] = {ELEMENT_UNSIGNED, 64, 0},
        [TL_FLOAT8_E4M3FN] = {ELEMENT_FINITE_FLOAT, 8, 3},
        [TL_FLOAT8_E5M2] = {ELEMENT_FLOAT, 8, 2},
        [TL_FLOAT16] = {ELEMENT_FLOAT, 16, 10},
        [TL_BFLOAT16] = {ELEMENT_FLOAT, 16, 7},
        [TL_FLOAT32] = {ELEMENT_FLOAT, 32, 23},
        [TL_FLOAT64] = {ELEMENT_FLOAT, 64, 52},
        [TL_COMPLEX64] = {ELEMENT_FLOAT, 32, 23},
        [TL_COMPLEX128] = {ELEMENT_FLOAT, 64, 52},
    };
    return formats[dtype];
}

ELEMENT_FUNCTION int element_parts(tl_dtype dtype)
{
    return dtype == TL_COMPLEX64 || dtype == TL_COMPLEX128 ? 2 : 1;
}

/* tl_dtype_size without the call. */
ELEMENT_FUNCTION int64_t element_size_of(tl_dtype dtype)
{
    return (int64_t)element_parts(dtype) * (element_format_of(dtype).bits >> 3);
}

#endif
