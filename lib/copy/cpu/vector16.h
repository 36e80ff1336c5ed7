/* Vectors of 16 bytes in the compiler's own terms, which it maps to any processor. */
#ifndef LIB_COPY_CPU_VECTOR16_H
#define LIB_COPY_CPU_VECTOR16_H

#include "lib/copy/cpu/kernels.h"

#include <string.h>

#define VECTOR_SIZE 16

typedef uint8_t vector __attribute__((vector_size(VECTOR_SIZE)));
typedef uint16_t vector_of_2 __attribute__((vector_size(VECTOR_SIZE)));
typedef uint32_t vector_of_4 __attribute__((vector_size(VECTOR_SIZE)));
typedef uint64_t vector_of_8 __attribute__((vector_size(VECTOR_SIZE)));

#define CHOOSE(type, a, b, ...) ((vector)__builtin_shufflevector((type)(a), (type)(b), __VA_ARGS__))

ALWAYS_INLINE void vector_zip(vector *pair, vector a, vector b, int64_t cell_size)
{
    if (cell_size == 1) {
        pair[0] = CHOOSE(vector, a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        pair[1] =
            CHOOSE(vector, a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    } else if (cell_size == 2) {
        pair[0] = CHOOSE(vector_of_2, a, b, 0, 8, 1, 9, 2, 10, 3, 11);
        pair[1] = CHOOSE(vector_of_2, a, b, 4, 12, 5, 13, 6, 14, 7, 15);
    } else if (cell_size == 4) {
        pair[0] = CHOOSE(vector_of_4, a, b, 0, 4, 1, 5);
        pair[1] = CHOOSE(vector_of_4, a, b, 2, 6, 3, 7);
    } else {
        pair[0] = CHOOSE(vector_of_8, a, b, 0, 2);
        pair[1] = CHOOSE(vector_of_8, a, b, 1, 3);
    }
}

/* A square of one lane is its own transpose. */
ALWAYS_INLINE void vector_transpose_lanes(vector *v)
{
    (void)v;
}

ALWAYS_INLINE vector vector_insert_lane(vector value, int lane, const char *from)
{
    (void)lane;
    memcpy(&value, from, sizeof value);
    return value;
}

ALWAYS_INLINE void vector_extract_lane(char *to, vector value, int lane)
{
    (void)lane;
    memcpy(to, &value, sizeof value);
}

/* An ordinary store. Arm cores see for themselves that whole lines need not be read first. */
ALWAYS_INLINE void vector_stream(char *to, vector value)
{
    memcpy(to, &value, sizeof value);
}

ALWAYS_INLINE void vector_fence(void)
{
}

#endif
