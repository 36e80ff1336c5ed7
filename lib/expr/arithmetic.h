/*
 * Arithmetic and comparisons on sizes, which is all that layout code knows of them.
 *
 * Integers that fit are handled inline. The rest goes to the general function of the same name.
 */
#ifndef LIB_EXPR_ARITHMETIC_H
#define LIB_EXPR_ARITHMETIC_H

#include <tensorlayout/size.h>

static inline uint64_t magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

static inline bool both_constant(tl_size a, tl_size b)
{
    return __builtin_expect(!a.terms && !b.terms, 1);
}

/* Whether the size is this very integer, whatever is known about symbols. */
static inline bool size_is(tl_size size, int64_t value)
{
    return size.constant == value && !size.terms;
}

static inline tl_size size_add(tl_context *cx, tl_size a, tl_size b)
{
    int64_t sum;
    if (both_constant(a, b) && !__builtin_add_overflow(a.constant, b.constant, &sum))
        return tl_int(sum);
    return tl_size_add(cx, a, b);
}

static inline tl_size size_sub(tl_context *cx, tl_size a, tl_size b)
{
    int64_t difference;
    if (both_constant(a, b) && !__builtin_sub_overflow(a.constant, b.constant, &difference))
        return tl_int(difference);
    return tl_size_sub(cx, a, b);
}

static inline tl_size size_mul(tl_context *cx, tl_size a, tl_size b)
{
    int64_t product;
    if (both_constant(a, b) && !__builtin_mul_overflow(a.constant, b.constant, &product))
        return tl_int(product);
    return tl_size_mul(cx, a, b);
}

static inline tl_size size_plus(tl_context *cx, tl_size a, int64_t b)
{
    return size_add(cx, a, tl_int(b));
}

/* Whether size_mul would report that two integers overflow. */
static inline bool product_overflows(tl_size a, tl_size b)
{
    int64_t product;
    return both_constant(a, b) && __builtin_mul_overflow(a.constant, b.constant, &product);
}

static inline tl_size size_min(tl_context *cx, tl_size a, tl_size b)
{
    (void)cx;
    return a.constant < b.constant ? a : b;
}

static inline tl_size size_max(tl_context *cx, tl_size a, tl_size b)
{
    (void)cx;
    return a.constant > b.constant ? a : b;
}

/* Sets the quotient, unless the division leaves a remainder under every binding. */
bool size_divide_exactly(tl_context *cx, tl_size a, tl_size b, tl_size *quotient);

/* The "always" comparisons are true when they are proved for every binding. */

static inline bool always_le(tl_context *cx, tl_size a, tl_size b)
{
    (void)cx;
    return a.constant <= b.constant;
}

static inline bool always_lt(tl_context *cx, tl_size a, tl_size b)
{
    (void)cx;
    return a.constant < b.constant;
}

static inline bool always_equal(tl_context *cx, tl_size a, tl_size b)
{
    (void)cx;
    return a.constant == b.constant;
}

/* The "assume" comparisons are false when no binding satisfies them, and hold from then on. */

static inline bool assume_le(tl_context *cx, tl_size a, tl_size b)
{
    return always_le(cx, a, b);
}

static inline bool assume_lt(tl_context *cx, tl_size a, tl_size b)
{
    return always_lt(cx, a, b);
}

#endif
