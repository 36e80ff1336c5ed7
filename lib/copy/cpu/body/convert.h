/*
 * Converts packed elements by steps along a line of types:
 *
 *     types of 8 and 16 bits  <->  float  <->  double  <->  integers of 32 and 64 bits
 *
 * Every step but the last is exact or rounds to odd, so the result is rounded once. Blocks are
 * small enough to stay in the first-level cache between steps. Some common pairs have a short cut.
 */
#ifndef LIB_COPY_CPU_BODY_CONVERT_H
#define LIB_COPY_CPU_BODY_CONVERT_H

#include "lib/array/formats.h"
#include "lib/copy/cpu/body/bytes.h"
#include "lib/copy/cpu/body/numbers.h"

#include <sys/param.h>

enum { CONVERT_BLOCK = 1024, FLOATS_IN_VECTOR = VECTOR_SIZE / sizeof(float) };

/* Sets `count` elements at `to`, each to an expression in `x`, its counterpart at `from`. */
#define CONVERT_EACH(to_type, from_type, result)                         \
    do {                                                                 \
        typedef from_type source __attribute__((aligned(1), may_alias)); \
        typedef to_type target __attribute__((aligned(1), may_alias));   \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++)          \
        {                                                                \
            from_type x = ((const source *)from)[i];                     \
            ((target *)to)[i] = (to_type)(result);                       \
        }                                                                \
    } while (0)

ALWAYS_INLINE void widen_floats(char *to, const char *from, int64_t count, tl_dtype type)
{
#ifdef VECTOR_HAS_FLOAT16
    for (; type == TL_FLOAT16 && count >= FLOATS_IN_VECTOR; count -= FLOATS_IN_VECTOR) {
        vector_store(to, vector_load_halves(from));
        to += VECTOR_SIZE;
        from += VECTOR_SIZE / 2;
    }
#endif
    if (element_size_of(type) == 1)
        CONVERT_EACH(float, uint8_t, float_of_small_float(x, element_format_of(type)));
    else
        CONVERT_EACH(float, uint16_t, float_of_small_float(x, element_format_of(type)));
}

ALWAYS_INLINE void narrow_floats(char *to, const char *from, int64_t count, tl_dtype type)
{
#ifdef VECTOR_HAS_FLOAT16
    for (; type == TL_FLOAT16 && count >= FLOATS_IN_VECTOR; count -= FLOATS_IN_VECTOR) {
        vector_store_halves(to, vector_load(from));
        to += VECTOR_SIZE / 2;
        from += VECTOR_SIZE;
    }
#endif
    if (element_size_of(type) == 1)
        CONVERT_EACH(uint8_t, float, small_float_of_float(x, element_format_of(type)));
    else
        CONVERT_EACH(uint16_t, float, small_float_of_float(x, element_format_of(type)));
}

NEVER_INLINE void small_to_float(char *to, const char *from, int64_t count, tl_dtype type)
{
    if (type == TL_BFLOAT16)
        widen_floats(to, from, count, TL_BFLOAT16);
    else if (type == TL_FLOAT16)
        widen_floats(to, from, count, TL_FLOAT16);
    else if (type == TL_FLOAT8_E4M3FN)
        widen_floats(to, from, count, TL_FLOAT8_E4M3FN);
    else if (type == TL_UINT8)
        CONVERT_EACH(float, uint8_t, x);
    else if (type == TL_INT8)
        CONVERT_EACH(float, int8_t, x);
    else if (type == TL_UINT16)
        CONVERT_EACH(float, uint16_t, x);
    else if (type == TL_INT16)
        CONVERT_EACH(float, int16_t, x);
    else
        CONVERT_EACH(float, uint8_t, MIN(x, 1));
}

NEVER_INLINE void float_to_small(char *to, const char *from, int64_t count, tl_dtype type)
{
    if (type == TL_BFLOAT16)
        narrow_floats(to, from, count, TL_BFLOAT16);
    else if (type == TL_FLOAT16)
        narrow_floats(to, from, count, TL_FLOAT16);
    else if (type == TL_FLOAT8_E4M3FN)
        narrow_floats(to, from, count, TL_FLOAT8_E4M3FN);
    else if (type == TL_FLOAT8_E5M2)
        narrow_floats(to, from, count, TL_FLOAT8_E5M2);
    else if (type == TL_UINT8)
        CONVERT_EACH(uint8_t, float, small_integer_of_float(x, 0, UINT8_MAX));
    else if (type == TL_INT8)
        CONVERT_EACH(int8_t, float, small_integer_of_float(x, INT8_MIN, INT8_MAX));
    else if (type == TL_UINT16)
        CONVERT_EACH(uint16_t, float, small_integer_of_float(x, 0, UINT16_MAX));
    else if (type == TL_INT16)
        CONVERT_EACH(int16_t, float, small_integer_of_float(x, INT16_MIN, INT16_MAX));
    else
        CONVERT_EACH(uint8_t, uint32_t, x << 1 != 0);
}

NEVER_INLINE void float_to_wide(char *to, const char *from, int64_t count, tl_dtype next)
{
    if (next == TL_FLOAT64)
        CONVERT_EACH(double, float, x);
    else if (next == TL_INT32)
        CONVERT_EACH(int32_t, float, int32_of_float(x));
    else
        CONVERT_EACH(uint64_t, uint32_t, x); /* the imaginary part is 0 */
}

NEVER_INLINE void double_to(char *to, const char *from, int64_t count, tl_dtype next,
                            bool rounds_again)
{
    if (next == TL_FLOAT32 && rounds_again)
        CONVERT_EACH(float, double, odd_float_of_double(x));
    else if (next == TL_FLOAT32)
        CONVERT_EACH(float, double, x);
    else if (next == TL_INT32)
        CONVERT_EACH(int32_t, double, clamp_double(x, INT32_MIN, INT32_MAX));
    else if (next == TL_UINT32)
        CONVERT_EACH(uint32_t, double, clamp_double(x, 0, UINT32_MAX));
    else if (next == TL_INT64)
        CONVERT_EACH(int64_t, double, int64_of_double(x));
    else if (next == TL_UINT64)
        CONVERT_EACH(uint64_t, double, uint64_of_double(x));
    else
        CONVERT_EACH(unsigned __int128, uint64_t, x); /* the imaginary part is 0 */
}

NEVER_INLINE void integer_to_double(char *to, const char *from, int64_t count, tl_dtype type,
                                    bool rounds_again)
{
    if (type == TL_INT32)
        CONVERT_EACH(double, int32_t, x);
    else if (type == TL_UINT32)
        CONVERT_EACH(double, uint32_t, x);
    else if (type == TL_INT64 && rounds_again)
        CONVERT_EACH(double, uint64_t, (int64_t)odd_integer(x, true));
    else if (type == TL_INT64)
        CONVERT_EACH(double, int64_t, x);
    else if (rounds_again)
        CONVERT_EACH(double, uint64_t, odd_integer(x, false));
    else
        CONVERT_EACH(double, uint64_t, x);
}

/* A double would lose bits between the 64-bit types, and time between these and int32. */
NEVER_INLINE void integer_to_integer(char *to, const char *from, int64_t count, tl_dtype type,
                                     tl_dtype next)
{
    if (type == TL_INT32)
        CONVERT_EACH(int64_t, int32_t, x);
    else if (type == TL_UINT64)
        CONVERT_EACH(int64_t, uint64_t, MIN(x, INT64_MAX));
    else if (next == TL_UINT64)
        CONVERT_EACH(uint64_t, int64_t, MAX(x, 0));
    else
        CONVERT_EACH(int32_t, int64_t, MAX(MIN(x, INT32_MAX), INT32_MIN));
}

ALWAYS_INLINE bool is_small(tl_dtype type)
{
    return element_format_of(type).bits <= 16;
}

ALWAYS_INLINE bool is_next_to_int64(tl_dtype type)
{
    return type == TL_INT32 || type == TL_UINT64;
}

/* The type that comes after `type` on the way to `goal`. */
ALWAYS_INLINE tl_dtype next_type(tl_dtype type, tl_dtype goal)
{
    if (is_small(type))
        return type == TL_FLOAT8_E5M2 ? TL_FLOAT16 : TL_FLOAT32;
    if (type == TL_FLOAT32)
        return is_small(goal) || goal == TL_COMPLEX64 || goal == TL_INT32 ? goal : TL_FLOAT64;
    if (type == TL_INT32 && goal == TL_FLOAT32)
        return goal;
    if (type == TL_FLOAT64)
        return is_small(goal) || goal == TL_COMPLEX64 ? TL_FLOAT32 : goal;
    bool is_direct =
        type == TL_INT64 ? is_next_to_int64(goal) : goal == TL_INT64 && is_next_to_int64(type);
    return is_direct ? goal : TL_FLOAT64;
}

ALWAYS_INLINE void convert_step(char *to, const char *from, int64_t count, tl_dtype type,
                                tl_dtype next, tl_dtype goal)
{
    if (type == TL_FLOAT8_E5M2)
        CONVERT_EACH(uint16_t, uint8_t, half_of_e5m2(x));
    else if (is_small(type))
        small_to_float(to, from, count, type);
    else if (is_small(next))
        float_to_small(to, from, count, next);
    else if (type == TL_FLOAT32)
        float_to_wide(to, from, count, next);
    else if (type == TL_FLOAT64)
        double_to(to, from, count, next, is_small(goal));
    else if (next == TL_FLOAT32)
        CONVERT_EACH(float, int32_t, x);
    else if (next == TL_FLOAT64)
        integer_to_double(to, from, count, type, goal != TL_FLOAT64 && goal != TL_COMPLEX128);
    else
        integer_to_integer(to, from, count, type, next);
}

ALWAYS_INLINE void convert_block(char *to, tl_dtype goal, const char *from, tl_dtype type,
                                 int64_t count)
{
    alignas(LINE_SIZE) char between[2][CONVERT_BLOCK * sizeof(double)];
    for (int step = 0; type != goal; step++) {
        tl_dtype next = next_type(type, goal);
        char *result = next == goal ? to : between[step % 2];
        convert_step(result, from, count, type, next, goal);
        from = result;
        type = next;
    }
}

static void convert(char *to, tl_dtype to_type, const char *from, tl_dtype from_type, int64_t count)
{
    if (element_parts(from_type) == 2) {
        to_type = to_type == TL_COMPLEX64 ? TL_FLOAT32 : TL_FLOAT64;
        from_type = from_type == TL_COMPLEX64 ? TL_FLOAT32 : TL_FLOAT64;
        count *= 2;
    }
    for (; count > CONVERT_BLOCK; count -= CONVERT_BLOCK) {
        convert_block(to, to_type, from, from_type, CONVERT_BLOCK);
        to += CONVERT_BLOCK * element_size_of(to_type);
        from += CONVERT_BLOCK * element_size_of(from_type);
    }
    convert_block(to, to_type, from, from_type, count);
}

#endif
