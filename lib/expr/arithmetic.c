/* Sums, products and extremes of sizes, simplified by what the premises say. */
#include "lib/expr/scope.h"

#include <inttypes.h>

enum { MOST_QUOTIENTS = 16, PRINT_WORK_PER_PART = 4 };

static tl_size checked(tl_context *cx, wide result, tl_size a, char operation, tl_size b)
{
    if (result >= INT64_MIN && result <= INT64_MAX)
        return tl_int((int64_t)result);
    tl_set_error(cx, TL_OVERFLOW, "%" PRId64 " %c %" PRId64 " does not fit int64", a.constant,
                 operation, b.constant);
    return tl_int(0);
}

/* Finds a multiple of the divisor that is all of `slope`, or else one term of it. */
static bool find_multiple(tl_context *cx, tl_size slope, tl_size divisor, tl_size *times)
{
    if (size_is(slope, 0))
        return false;
    if (size_has_factor(cx, slope, divisor, times))
        return true;
    for (int i = 0; i < term_count(slope) + (slope.constant != 0); i++)
        if (size_has_factor(cx, poly_of_term(cx, term_at(slope, i)), divisor, times))
            return true;
    return false;
}

/* Turns 4*(N // 4) back into N where the division is known to be exact. */
static tl_size cancel_exact_divisions(tl_context *cx, tl_size size)
{
    if (!cx->scope->has_exact_division)
        return size;
    atom *atoms[MOST_QUOTIENTS];
    int count = poly_atoms(size, atoms, MOST_QUOTIENTS);
    for (int i = 0; i < count && tl_ok(cx); i++) {
        const atom *x = atoms[i];
        tl_size rest, times;
        if (x->kind != ATOM_FLOORDIV || !division_is_exact(cx, x) ||
            !find_multiple(cx, poly_slope(cx, size, x, &rest), x->right, &times))
            continue;
        rest = poly_add_scaled(cx, size, -1, poly_mul(cx, poly_mul(cx, times, x->right), x->alone));
        return cancel_exact_divisions(cx,
                                      poly_add_scaled(cx, rest, 1, poly_mul(cx, times, x->left)));
    }
    return size;
}

tl_size tl_size_add(tl_context *cx, tl_size a, tl_size b)
{
    return both_constant(a, b) ? checked(cx, (wide)a.constant + b.constant, a, '+', b)
                               : cancel_exact_divisions(cx, poly_add_scaled(cx, a, 1, b));
}

tl_size tl_size_sub(tl_context *cx, tl_size a, tl_size b)
{
    return both_constant(a, b) ? checked(cx, (wide)a.constant - b.constant, a, '-', b)
                               : cancel_exact_divisions(cx, poly_add_scaled(cx, a, -1, b));
}

bool size_pay_for_result(tl_context *cx, tl_size size)
{
    return !size.terms || work_require(cx, (int64_t)summary_of(size).weight * PRINT_WORK_PER_PART);
}

tl_size tl_size_mul(tl_context *cx, tl_size a, tl_size b)
{
    if (both_constant(a, b))
        return checked(cx, (wide)a.constant * b.constant, a, '*', b);
    return cancel_exact_divisions(cx, poly_mul(cx, a, b));
}

static bool always_wins(tl_context *cx, atom_kind kind, tl_size a, tl_size b)
{
    return kind == ATOM_MIN ? always_le(cx, a, b) : always_le(cx, b, a);
}

/* In min(min(N, 8) - 1, 4), the 8 never decides. Drops such an operand from `nested`. */
static bool drop_loser(tl_context *cx, atom_kind kind, tl_size *nested, tl_size rival)
{
    const atom *x = as_atom((tl_size){0, nested->terms});
    if (!x || x->kind != kind)
        return false;
    tl_size left = size_plus(cx, x->left, nested->constant);
    tl_size right = size_plus(cx, x->right, nested->constant);
    if (always_wins(cx, kind, rival, right))
        *nested = left;
    else if (always_wins(cx, kind, rival, left))
        *nested = right;
    else
        return false;
    return true;
}

static tl_size extreme(tl_context *cx, atom_kind kind, tl_size a, tl_size b)
{
    if (always_wins(cx, kind, a, b))
        return a;
    if (always_wins(cx, kind, b, a))
        return b;
    if (drop_loser(cx, kind, &a, b) || drop_loser(cx, kind, &b, a))
        return extreme(cx, kind, a, b);
    return poly_compare(a, b) < 0 ? poly_of_operation(cx, kind, a, b)
                                  : poly_of_operation(cx, kind, b, a);
}

tl_size tl_size_min(tl_context *cx, tl_size a, tl_size b)
{
    return extreme(cx, ATOM_MIN, a, b);
}

tl_size tl_size_max(tl_context *cx, tl_size a, tl_size b)
{
    return extreme(cx, ATOM_MAX, a, b);
}
