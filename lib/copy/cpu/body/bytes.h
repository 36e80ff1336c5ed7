/* Loads, stores and short moves, in terms of the instruction set's `vector`. */
#ifndef LIB_COPY_CPU_BODY_BYTES_H
#define LIB_COPY_CPU_BODY_BYTES_H

#include "lib/copy/cpu/kernels.h"

#include <string.h>
#include <sys/param.h>

/*
 * Unrolls a loop whose count is constant, so that its arrays become registers. Under a sanitizer
 * they would not, and the compiler would take minutes.
 */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || !defined(__OPTIMIZE__)
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

ALWAYS_INLINE vector vector_load(const void *from)
{
    vector value;
    memcpy(&value, from, sizeof value);
    return value;
}

ALWAYS_INLINE void vector_store(void *to, vector value)
{
    memcpy(to, &value, sizeof value);
}

/* Moves from `part` to twice `part` bytes as two parts that may overlap. */
ALWAYS_INLINE void move_ends(char *to, const char *from, int64_t size, int64_t part)
{
    memcpy(to, from, (size_t)part);
    if (!__builtin_constant_p(size) || size != part)
        memcpy(to + size - part, from + size - part, (size_t)part);
}

ALWAYS_INLINE void move_vectors(char *to, const char *from, int64_t size)
{
    for (int64_t done = 0; done < size - VECTOR_SIZE; done += VECTOR_SIZE)
        vector_store(to + done, vector_load(from + done));
    vector_store(to + size - VECTOR_SIZE, vector_load(from + size - VECTOR_SIZE));
}

/* memcpy without the call. `size` is at least 1. */
ALWAYS_INLINE void move_bytes(char *to, const char *from, int64_t size)
{
    if (size >= VECTOR_SIZE)
        move_vectors(to, from, size);
    else if (size >= 32)
        move_ends(to, from, size, 32);
    else if (size >= 16)
        move_ends(to, from, size, 16);
    else if (size >= 8)
        move_ends(to, from, size, 8);
    else if (size >= 4)
        move_ends(to, from, size, 4);
    else if (size >= 2)
        move_ends(to, from, size, 2);
    else
        *to = *from;
}

#ifndef VECTOR_HAS_MASKS
NEVER_INLINE void move_short(char *to, const char *from, int64_t size)
{
    move_bytes(to, from, size);
}

ALWAYS_INLINE vector vector_load_part(const char *from, int64_t size)
{
    if (size == VECTOR_SIZE)
        return vector_load(from);
    vector value = {0};
    move_short((char *)&value, from, size);
    return value;
}

ALWAYS_INLINE void vector_store_part(char *to, vector value, int64_t size)
{
    move_short(to, (const char *)&value, size);
}

ALWAYS_INLINE vector vector_load_lane(vector value, int lane, const char *from, int64_t size)
{
    if (size == LANE_SIZE)
        return vector_insert_lane(value, lane, from);
    char bytes[LANE_SIZE] = {0};
    move_short(bytes, from, size);
    return vector_insert_lane(value, lane, bytes);
}

ALWAYS_INLINE void vector_store_lane(char *to, vector value, int lane, int64_t size)
{
    if (size == LANE_SIZE)
        return vector_extract_lane(to, value, lane);
    char bytes[LANE_SIZE];
    vector_extract_lane(bytes, value, lane);
    move_short(to, bytes, size);
}
#endif

/*
 * Calls `body` where the compiler knows the size, if it is a small power of two, or else which way
 * move_bytes will go. Then no loop in the body has to test it.
 */
#define WITH_CELL_SIZE(size, body, ...)       \
    ((size) == 1    ? body(__VA_ARGS__, 1)    \
     : (size) == 2  ? body(__VA_ARGS__, 2)    \
     : (size) < 4   ? body(__VA_ARGS__, 3)    \
     : (size) == 4  ? body(__VA_ARGS__, 4)    \
     : (size) < 8   ? body(__VA_ARGS__, size) \
     : (size) == 8  ? body(__VA_ARGS__, 8)    \
     : (size) < 16  ? body(__VA_ARGS__, size) \
     : (size) == 16 ? body(__VA_ARGS__, 16)   \
     : (size) < 32  ? body(__VA_ARGS__, size) \
     : (size) < 64  ? body(__VA_ARGS__, size) \
                    : body(__VA_ARGS__, size))

#endif
