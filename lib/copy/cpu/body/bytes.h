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
/* One copy serves every row of every partial tile. */
__attribute__((noinline)) static void move_part(char *to, const char *from, int64_t size)
{
    move_bytes(to, from, size);
}

ALWAYS_INLINE vector vector_load_part(const char *from, int64_t size)
{
    vector value = {0};
    move_part((char *)&value, from, size);
    return value;
}

ALWAYS_INLINE void vector_store_part(char *to, vector value, int64_t size)
{
    move_part(to, (const char *)&value, size);
}
#endif

/* Calls `body` with a cell size that is a constant where it is a small power of two. */
#define WITH_CELL_SIZE(size, body, ...) \
    switch (size) {                     \
    case 1:                             \
        body(__VA_ARGS__, 1);           \
        break;                          \
    case 2:                             \
        body(__VA_ARGS__, 2);           \
        break;                          \
    case 4:                             \
        body(__VA_ARGS__, 4);           \
        break;                          \
    case 8:                             \
        body(__VA_ARGS__, 8);           \
        break;                          \
    case 16:                            \
        body(__VA_ARGS__, 16);          \
        break;                          \
    default:                            \
        body(__VA_ARGS__, size);        \
    }

#endif
