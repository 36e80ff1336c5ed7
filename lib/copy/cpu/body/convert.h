/*
 * Converts packed elements by steps along a line of types:
 *
 *     types of 8 and 16 bits  <->  float  <->  double  <->  integers of 32 and 64 bits
 *
 * Every step but the last is exact or rounds to odd, so the result is rounded once. Blocks are
 * small enough to stay in the first-level cache between steps.
 */
#ifndef LIB_COPY_CPU_BODY_CONVERT_H
#define LIB_COPY_CPU_BODY_CONVERT_H

#include "lib/copy/cpu/body/bytes.h"
#include "lib/copy/cpu/body/numbers.h"

enum { CONVERT_BLOCK = 512 };

struct block {
    void *to;
    const void *from;
    int64_t count;
};

/* Sets each element of the block to `result`, an expression in `x`. Neither side is aligned. */
#define CONVERT_EACH(block, to_type, from_type, result)                  \
    _Pragma("omp simd") for (int64_t i = 0; i < (block).count; i++)      \
    {                                                                    \
        typedef from_type source __attribute__((aligned(1), may_alias)); \
        typedef to_type target __attribute__((aligned(1), may_alias));   \
        from_type x = ((const source *)(block).from)[i];                 \
        ((target *)(block).to)[i] = (to_type)(result);                   \
    }

/* Where the processor converts float16 itself, these do whole vectors and return what is left. */
ALWAYS_INLINE struct block widen_halves(struct block block)
{
#ifdef VECTOR_HAS_FLOAT16
    for (; block.count >= VECTOR_SIZE / 4; block.count -= VECTOR_SIZE / 4) {
        vector_store(block.to, vector_load_halves(block.from));
        block.to = (char *)block.to + VECTOR_SIZE;
        block.from = (const char *)block.from + VECTOR_SIZE / 2;
    }
#endif
    return block;
}

ALWAYS_INLINE struct block narrow_halves(struct block block)
{
#ifdef VECTOR_HAS_FLOAT16
    for (; block.count >= VECTOR_SIZE / 4; block.count -= VECTOR_SIZE / 4) {
        vector_store_halves(block.to, vector_load(block.from));
        block.to = (char *)block.to + VECTOR_SIZE / 2;
        block.from = (const char *)block.from + VECTOR_SIZE;
    }
#endif
    return block;
}

ALWAYS_INLINE void widen_small_floats(struct block block, tl_dtype type)
{
    if (element_format_of(type).bits == 8)
        CONVERT_EACH(block, float, uint8_t, float_of_small_float(x, element_format_of(type)))
    else
        CONVERT_EACH(block, float, uint16_t, float_of_small_float(x, element_format_of(type)))
}

ALWAYS_INLINE void narrow_small_floats(struct block block, tl_dtype type)
{
    if (element_format_of(type).bits == 8)
        CONVERT_EACH(block, uint8_t, float, small_float_of_float(x, element_format_of(type)))
    else
        CONVERT_EACH(block, uint16_t, float, small_float_of_float(x, element_format_of(type)))
}

static void small_to_float(struct block block, tl_dtype type)
{
    switch (type) {
    case TL_BOOL:
        CONVERT_EACH(block, float, uint8_t, MIN(x, 1)) break;
    case TL_INT8:
        CONVERT_EACH(block, float, int8_t, x) break;
    case TL_UINT8:
        CONVERT_EACH(block, float, uint8_t, x) break;
    case TL_INT16:
        CONVERT_EACH(block, float, int16_t, x) break;
    case TL_UINT16:
        CONVERT_EACH(block, float, uint16_t, x) break;
    case TL_FLOAT8_E4M3FN:
        return widen_small_floats(block, TL_FLOAT8_E4M3FN);
    case TL_FLOAT8_E5M2:
        return widen_small_floats(block, TL_FLOAT8_E5M2);
    case TL_FLOAT16:
        return widen_small_floats(widen_halves(block), TL_FLOAT16);
    default:
        return widen_small_floats(block, TL_BFLOAT16);
    }
}

static void float_to_small(struct block block, tl_dtype type)
{
    switch (type) {
    case TL_BOOL:
        CONVERT_EACH(block, uint8_t, uint32_t, x << 1 != 0) break;
    case TL_INT8:
        CONVERT_EACH(block, int8_t, float, small_integer_of_float(x, INT8_MIN, INT8_MAX)) break;
    case TL_UINT8:
        CONVERT_EACH(block, uint8_t, float, small_integer_of_float(x, 0, UINT8_MAX)) break;
    case TL_INT16:
        CONVERT_EACH(block, int16_t, float, small_integer_of_float(x, INT16_MIN, INT16_MAX)) break;
    case TL_UINT16:
        CONVERT_EACH(block, uint16_t, float, small_integer_of_float(x, 0, UINT16_MAX)) break;
    case TL_FLOAT8_E4M3FN:
        return narrow_small_floats(block, TL_FLOAT8_E4M3FN);
    case TL_FLOAT8_E5M2:
        return narrow_small_floats(block, TL_FLOAT8_E5M2);
    case TL_FLOAT16:
        return narrow_small_floats(narrow_halves(block), TL_FLOAT16);
    default:
        return narrow_small_floats(block, TL_BFLOAT16);
    }
}

static void integer_to_double(struct block block, tl_dtype type, bool is_last_step)
{
    if (type == TL_INT32)
        CONVERT_EACH(block, double, int32_t, x)
    else if (type == TL_UINT32)
        CONVERT_EACH(block, double, uint32_t, x)
    else if (type == TL_INT64)
        CONVERT_EACH(block, double, uint64_t, (int64_t)(is_last_step ? x : odd_integer(x, true)))
    else
        CONVERT_EACH(block, double, uint64_t, is_last_step ? x : odd_integer(x, false))
}

static void double_to_integer(struct block block, tl_dtype type)
{
    if (type == TL_INT32)
        CONVERT_EACH(block, int32_t, double, clamp_double(x, INT32_MIN, INT32_MAX))
    else if (type == TL_UINT32)
        CONVERT_EACH(block, uint32_t, double, clamp_double(x, 0, UINT32_MAX))
    else if (type == TL_INT64)
        CONVERT_EACH(block, int64_t, double, int64_of_double(x))
    else
        CONVERT_EACH(block, uint64_t, double, uint64_of_double(x))
}

ALWAYS_INLINE bool is_small(tl_dtype type)
{
    return element_format_of(type).bits <= 16;
}

ALWAYS_INLINE bool is_long(tl_dtype type)
{
    return type == TL_INT64 || type == TL_UINT64;
}

/* The type that comes after `type` on the way to `goal`. */
ALWAYS_INLINE tl_dtype next_type(tl_dtype type, tl_dtype goal)
{
    if (is_small(type))
        return TL_FLOAT32;
    if (type == TL_FLOAT32)
        return is_small(goal) || goal == TL_COMPLEX64 ? goal : TL_FLOAT64;
    if (type == TL_FLOAT64)
        return is_small(goal) || goal == TL_COMPLEX64 ? TL_FLOAT32 : goal;
    return is_long(type) && is_long(goal) ? goal : TL_FLOAT64;
}

static void step_from_float(struct block block, tl_dtype next)
{
    if (next == TL_FLOAT64)
        CONVERT_EACH(block, double, float, x)
    else if (next == TL_COMPLEX64)
        CONVERT_EACH(block, uint64_t, uint32_t, x)
    else
        float_to_small(block, next);
}

static void step_from_double(struct block block, tl_dtype next, tl_dtype goal)
{
    if (next == TL_COMPLEX128)
        CONVERT_EACH(block, unsigned __int128, uint64_t, x)
    else if (next != TL_FLOAT32)
        double_to_integer(block, next);
    else if (is_small(goal))
        CONVERT_EACH(block, float, double, odd_float_of_double(x))
    else
        CONVERT_EACH(block, float, double, x)
}

ALWAYS_INLINE void convert_step(struct block block, tl_dtype type, tl_dtype next, tl_dtype goal)
{
    if (is_small(type))
        small_to_float(block, type);
    else if (type == TL_FLOAT32)
        step_from_float(block, next);
    else if (type == TL_FLOAT64)
        step_from_double(block, next, goal);
    else if (next == TL_FLOAT64)
        integer_to_double(block, type, goal == TL_FLOAT64 || goal == TL_COMPLEX128);
    else if (next == TL_INT64)
        CONVERT_EACH(block, uint64_t, uint64_t, MIN(x, INT64_MAX))
    else
        CONVERT_EACH(block, int64_t, int64_t, MAX(x, 0))
}

ALWAYS_INLINE void convert_block(struct block block, tl_dtype goal, tl_dtype type)
{
    alignas(LINE_SIZE) double between[2][CONVERT_BLOCK];
    for (int step = 0; type != goal; step++) {
        tl_dtype next = next_type(type, goal);
        void *to = next == goal ? block.to : between[step % 2];
        convert_step((struct block){to, block.from, block.count}, type, next, goal);
        block.from = to;
        type = next;
    }
}

static void convert(void *to, tl_dtype to_type, const void *from, tl_dtype from_type, int64_t count)
{
    if (element_parts(from_type) == 2) {
        to_type = to_type == TL_COMPLEX64 ? TL_FLOAT32 : TL_FLOAT64;
        from_type = from_type == TL_COMPLEX64 ? TL_FLOAT32 : TL_FLOAT64;
        count *= 2;
    }
    int64_t to_size = element_size_of(to_type), from_size = element_size_of(from_type);
    for (int64_t done = 0; done < count; done += CONVERT_BLOCK) {
        struct block block = {(char *)to + done * to_size, (const char *)from + done * from_size,
                              MIN(CONVERT_BLOCK, count - done)};
        convert_block(block, to_type, from_type);
    }
}

#endif
