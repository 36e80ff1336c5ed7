#include "lib/expr/polynomial.h"

static const range everything = {-RANGE_OPEN, RANGE_OPEN};

/* Widens bounds that grew too large, so that only a true lack of bound reads as open. */
static range clamp(wide low, wide high)
{
    return (range){wide_min(wide_max(low, -RANGE_OPEN), RANGE_OPEN - 1),
                   wide_max(wide_min(high, RANGE_OPEN), 1 - RANGE_OPEN)};
}

static range add(range a, range b)
{
    return clamp(wide_min(a.low, b.low) == -RANGE_OPEN ? -RANGE_OPEN : a.low + b.low,
                 wide_max(a.high, b.high) == RANGE_OPEN ? RANGE_OPEN : a.high + b.high);
}

static uint64_t product_up_to(uint64_t a, uint64_t b, uint64_t most)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) || product > most ? most : product;
}

static inline range multiply(range a, range b)
{
    if (a.low >= 0 && b.low >= 0)
        return (range){product_up_to((uint64_t)a.low, (uint64_t)b.low, RANGE_OPEN - 1),
                       product_up_to((uint64_t)a.high, (uint64_t)b.high, RANGE_OPEN)};
    wide w = a.low * b.low, x = a.low * b.high, y = a.high * b.low, z = a.high * b.high;
    return clamp(wide_min(wide_min(w, x), wide_min(y, z)),
                 wide_max(wide_max(w, x), wide_max(y, z)));
}

/* Wherever a division has a value at all, a divisor that is never negative is at least 1. */
static range quotient_range(range a, range b)
{
    if (b.low < 0 || b.high < 1)
        return everything;
    wide least = wide_max(b.low, 1);
    return clamp(a.low == -RANGE_OPEN ? a.low : floor_divide(a.low, a.low < 0 ? least : b.high),
                 a.high == RANGE_OPEN ? a.high : floor_divide(a.high, a.high < 0 ? b.high : least));
}

static range remainder_range(range a, range b)
{
    if (b.low < 0 || b.high < 1)
        return (range){wide_min(b.low, 0), wide_max(b.high, 0)};
    wide most = b.high == RANGE_OPEN ? b.high : b.high - 1;
    return (range){0, a.low >= 0 ? wide_min(a.high, most) : most};
}

static range truncated_range(range a, range b)
{
    range down = quotient_range(a, b), up = quotient_range((range){-a.high, -a.low}, b);
    return (range){wide_min(down.low, -up.high), wide_max(down.high, -up.low)};
}

static range operation_range(atom_kind kind, range a, range b)
{
    switch (kind) {
    case ATOM_FLOORDIV:
        return quotient_range(a, b);
    case ATOM_MOD:
        return remainder_range(a, b);
    case ATOM_MIN:
        return (range){wide_min(a.low, b.low), wide_min(a.high, b.high)};
    case ATOM_MAX:
        return (range){wide_max(a.low, b.low), wide_max(a.high, b.high)};
    default:
        return truncated_range(a, b);
    }
}

range atom_range(const atom *x)
{
    if (x->name)
        return x->known;
    range result = operation_range(x->kind, size_range(x->left), size_range(x->right));
    return clamp(wide_max(result.low, x->known.low), wide_min(result.high, x->known.high));
}

range size_range(tl_size size)
{
    range sum = {size.constant, size.constant};
    for (int i = 0; i < term_count(size); i++) {
        term t = term_at(size, i);
        range product = {magnitude(t.coefficient), magnitude(t.coefficient)};
        for (atom *const *x = t.factors; x < t.factors + t.degree; x++)
            product = multiply(product, (*x)->name ? (*x)->known : atom_range(*x));
        sum = add(sum, t.coefficient > 0 ? product : (range){-product.high, -product.low});
    }
    return sum;
}
