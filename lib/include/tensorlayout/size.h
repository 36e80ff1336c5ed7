/* The value that sizes, strides and offsets are made of, and its checked arithmetic. */
#ifndef TENSORLAYOUT_SIZE_H
#define TENSORLAYOUT_SIZE_H

#include <tensorlayout/context.h>

TL_BEGIN_DECLS

/* An integer, plus any symbolic terms. Pass it by value. The integer case never allocates. */
typedef struct tl_size {
    int64_t constant;
    const struct tl_terms *terms; /* NULL for a plain integer */
} tl_size;

typedef struct tl_sizes {
    const tl_size *items;
    size_t count;
} tl_sizes;

typedef enum tl_truth { TL_FALSE, TL_TRUE, TL_UNKNOWN } tl_truth;

static inline tl_size tl_int(int64_t value)
{
    tl_size size = {value, NULL};
    return size;
}

static inline bool tl_size_is_constant(tl_size size)
{
    return size.terms == NULL;
}

/* On overflow these record TL_OVERFLOW and return 0. */
tl_size tl_size_add(tl_context *cx, tl_size a, tl_size b);
tl_size tl_size_sub(tl_context *cx, tl_size a, tl_size b);
tl_size tl_size_mul(tl_context *cx, tl_size a, tl_size b);
/* Rounds down, as Python does. A divisor of 0 is TL_BAD_VALUE. */
tl_size tl_size_floordiv(tl_context *cx, tl_size a, tl_size b);

TL_END_DECLS

#endif
