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

static inline uint64_t gcd(uint64_t a, uint64_t b)
{
    while (b != 0) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Wide enough for any sum or product of two int64 values. */
typedef __int128 wide;

/* The divisor is positive. */
static inline wide floor_divide(wide a, wide b)
{
    return a >= 0 ? a / b : -((b - 1 - a) / b);
}

static inline wide wide_min(wide a, wide b)
{
    return a < b ? a : b;
}

static inline wide wide_max(wide a, wide b)
{
    return a > b ? a : b;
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

static inline tl_size size_negate(tl_context *cx, tl_size a)
{
    return size_sub(cx, tl_int(0), a);
}

static inline tl_size size_min(tl_context *cx, tl_size a, tl_size b)
{
    return both_constant(a, b) ? (a.constant < b.constant ? a : b) : tl_size_min(cx, a, b);
}

static inline tl_size size_max(tl_context *cx, tl_size a, tl_size b)
{
    return both_constant(a, b) ? (a.constant > b.constant ? a : b) : tl_size_max(cx, a, b);
}

static inline bool size_is_unbounded(tl_size size)
{
    return size.terms && tl_size_is_unbounded(size);
}

/* Terms are shared, so a result can be free to make and yet long to print. This pays for it. */
bool size_pay_for_result(tl_context *cx, tl_size size);

/* C's division, which rounds toward zero. */
tl_size size_idiv(tl_context *cx, tl_size a, tl_size b);

/* Sets the quotient if `b` is a factor of `a` as they are written. */
bool size_has_factor(tl_context *cx, tl_size a, tl_size b, tl_size *quotient);

/* Sets the quotient and assumes that it is exact, unless it is so under no binding. */
bool size_divide_exactly(tl_context *cx, tl_size a, tl_size b, tl_size *quotient);

/* Why an inequality is taken to hold. */
typedef enum premise_kind { PREMISE_GIVEN, PREMISE_SIZE, PREMISE_ASSUMED } premise_kind;

/* The general forms of the comparisons below. The first and last mean a + margin <= b. */
bool prove_le(tl_context *cx, tl_size a, tl_size b, int margin);
bool prove_equal(tl_context *cx, tl_size a, tl_size b);
bool premise_add(tl_context *cx, premise_kind kind, tl_size a, tl_size b, int margin);

/* The "always" comparisons are true when they are proved for every binding. */

static inline bool always_le(tl_context *cx, tl_size a, tl_size b)
{
    return both_constant(a, b) ? a.constant <= b.constant : prove_le(cx, a, b, 0);
}

static inline bool always_lt(tl_context *cx, tl_size a, tl_size b)
{
    return both_constant(a, b) ? a.constant < b.constant : prove_le(cx, a, b, 1);
}

static inline bool always_equal(tl_context *cx, tl_size a, tl_size b)
{
    return both_constant(a, b) ? a.constant == b.constant : prove_equal(cx, a, b);
}

static inline tl_size size_abs(tl_context *cx, tl_size a)
{
    return always_le(cx, tl_int(0), a) ? a : size_max(cx, a, size_negate(cx, a));
}

/* The "assume" comparisons are false if no binding satisfies them; else they hold from then on. */

static inline bool assume_le(tl_context *cx, tl_size a, tl_size b)
{
    return both_constant(a, b) ? a.constant <= b.constant
                               : premise_add(cx, PREMISE_ASSUMED, a, b, 0);
}

static inline bool assume_lt(tl_context *cx, tl_size a, tl_size b)
{
    return both_constant(a, b) ? a.constant < b.constant
                               : premise_add(cx, PREMISE_ASSUMED, a, b, 1);
}

/* That a symbolic size is at least 1 goes without saying, so tl_assumptions leaves it out. */
static inline bool assume_size(tl_context *cx, tl_size size)
{
    return size.terms ? premise_add(cx, PREMISE_SIZE, tl_int(1), size, 0) : size.constant >= 0;
}

#endif
