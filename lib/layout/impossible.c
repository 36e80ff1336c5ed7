/*
 * Shows that a symbolic equation has no solution.
 *
 * Either the sum cannot reach 0, or the solver refutes a looser integer equation, or some modulus
 * splits the addends: those that it divides, and the rest. If the rest stays strictly between two
 * multiples of the modulus, nothing cancels it. If it stays within one modulus of a multiple, it
 * must hit that multiple, and each part is an equation of its own.
 */
#include "lib/layout/equation.h"

#include "lib/expr/polynomial.h"
#include "lib/expr/work.h"

enum { MOST_SHIFT = 2 };

typedef struct interval {
    tl_size low, high;
} interval;

static bool is_impossible(tl_context *cx, const equation *eq);

/* From here on, strides are never negative and the target is 0. */
static interval sum_of(tl_context *cx, const equation *eq)
{
    interval sum = {eq->start, eq->start};
    for (const addend *a = eq->addends; a < eq->addends + eq->count; a++) {
        sum.low = size_add(cx, sum.low, size_mul(cx, a->stride, a->low));
        sum.high = size_add(cx, sum.high, size_mul(cx, a->stride, a->high));
    }
    return sum;
}

static void split(tl_context *cx, const equation *eq, tl_size modulus, equation *multiples,
                  equation *rest)
{
    tl_size left, times = poly_divide(cx, eq->start, modulus, &left);
    equation_start(multiples, times, tl_int(0));
    equation_start(rest, left, tl_int(0));
    for (const addend *a = eq->addends; a < eq->addends + eq->count; a++)
        if (size_has_factor(cx, a->stride, modulus, &times))
            equation_add(multiples, times, a->low, a->high);
        else
            equation_add(rest, a->stride, a->low, a->high);
}

/* TL_UNKNOWN if this modulus says nothing. */
static tl_truth try_modulus(tl_context *cx, const equation *eq, tl_size modulus)
{
    if (size_is(modulus, 1) || !always_lt(cx, tl_int(0), modulus))
        return TL_UNKNOWN;
    equation multiples, rest;
    split(cx, eq, modulus, &multiples, &rest);
    interval sum = sum_of(cx, &rest);
    for (int shift = -MOST_SHIFT; shift <= MOST_SHIFT; shift++) {
        tl_size multiple = size_mul(cx, modulus, tl_int(shift));
        if (!always_lt(cx, sum.high, size_add(cx, multiple, modulus)))
            continue;
        if (always_lt(cx, multiple, sum.low))
            return TL_TRUE;
        if (!always_lt(cx, size_sub(cx, multiple, modulus), sum.low) || !rest.count)
            break;
        rest.start = size_sub(cx, rest.start, multiple);
        multiples.start = size_plus(cx, multiples.start, shift);
        if (is_impossible(cx, &multiples))
            return TL_TRUE;
        /* With every addend left in the rest, it is no smaller a problem. */
        if (multiples.count == 0)
            break;
        return is_impossible(cx, &rest) ? TL_TRUE : TL_FALSE;
    }
    return TL_UNKNOWN;
}

/* Steps multiply a stride by integers, so the stride without them is worth a try too. */
static tl_truth try_stride(tl_context *cx, const equation *eq, tl_size stride)
{
    tl_truth verdict = try_modulus(cx, eq, stride);
    int64_t content = (int64_t)gcd(poly_content(stride), magnitude(stride.constant));
    if (verdict == TL_UNKNOWN && stride.terms && content > 1 &&
        size_has_factor(cx, stride, tl_int(content), &stride))
        return try_modulus(cx, eq, stride);
    return verdict;
}

/* An axis that was indexed away leaves its stride only in the start. */
static tl_truth try_start(tl_context *cx, const equation *eq)
{
    tl_truth verdict = TL_UNKNOWN;
    for (int i = 0; i < term_count(eq->start) && verdict == TL_UNKNOWN && eq->count > 0; i++) {
        term part = term_at(eq->start, i);
        part.coefficient = (int64_t)magnitude(part.coefficient);
        verdict = try_stride(cx, eq, poly_of_term(cx, part));
    }
    return verdict;
}

/* A factor of everything changes nothing but the unit. */
static bool divide_through(tl_context *cx, const equation *eq, equation *divided)
{
    tl_size unit = eq->count ? eq->addends[0].stride : eq->start;
    for (int i = 0; i <= eq->count && unit.terms; i++)
        unit = poly_common_atoms(cx, i < eq->count ? eq->addends[i].stride : eq->start, unit);
    if (!unit.terms || !always_lt(cx, tl_int(0), unit))
        return false;
    equation rest;
    split(cx, eq, unit, divided, &rest);
    return true;
}

static bool is_impossible(tl_context *cx, const equation *eq)
{
    if (!work_require(cx, 50 + 20 * eq->count) || !tl_ok(cx))
        return false;
    interval sum = sum_of(cx, eq);
    int64_t x[2 * TL_MAX_RANK];
    if (always_lt(cx, tl_int(0), sum.low) || always_lt(cx, sum.high, tl_int(0)) ||
        equation_solve(cx, eq, x) == TL_FALSE)
        return true;
    equation divided;
    if (divide_through(cx, eq, &divided))
        return is_impossible(cx, &divided);
    tl_truth verdict = TL_UNKNOWN;
    for (int i = 0; i < eq->count && verdict == TL_UNKNOWN && tl_ok(cx); i++)
        verdict = try_stride(cx, eq, eq->addends[i].stride);
    return (verdict == TL_UNKNOWN ? try_start(cx, eq) : verdict) == TL_TRUE;
}

/* A stride of unknown sign may push either way. */
static addend face_forward(tl_context *cx, addend a)
{
    if (always_le(cx, tl_int(0), a.stride))
        return a;
    if (always_le(cx, a.stride, tl_int(0)))
        return (addend){size_negate(cx, a.stride), size_negate(cx, a.high), size_negate(cx, a.low)};
    tl_size most = size_max(cx, a.high, size_negate(cx, a.low));
    return (addend){size_abs(cx, a.stride), size_negate(cx, most), most};
}

static void add_merged(tl_context *cx, equation *eq, addend next)
{
    if (size_is(next.stride, 0) || (size_is(next.low, 0) && size_is(next.high, 0)))
        return;
    for (addend *a = eq->addends; a < eq->addends + eq->count; a++)
        if (poly_compare(a->stride, next.stride) == 0) {
            a->low = size_add(cx, a->low, next.low);
            a->high = size_add(cx, a->high, next.high);
            return;
        }
    equation_add(eq, next.stride, next.low, next.high);
}

bool equation_is_impossible(tl_context *cx, const equation *eq)
{
    trial attempt = trial_begin(cx);
    equation normal;
    equation_start(&normal, size_sub(cx, eq->start, eq->target), tl_int(0));
    for (int i = 0; i < eq->count; i++)
        add_merged(cx, &normal, face_forward(cx, eq->addends[i]));
    bool impossible = is_impossible(cx, &normal);
    return trial_end(cx, attempt) && impossible;
}
