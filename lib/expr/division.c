/* Quotients and remainders. Whatever a polynomial can express is kept out of the atom. */
#include "lib/expr/scope.h"
#include "lib/expr/text.h"

bool operation_apply(atom_kind kind, int64_t left, int64_t right, int64_t *result)
{
    if (kind == ATOM_MIN || kind == ATOM_MAX) {
        *result = (left < right) == (kind == ATOM_MIN) ? left : right;
        return true;
    }
    if (right == 0)
        return false;
    if (right == -1)
        return !__builtin_mul_overflow(left, kind == ATOM_MOD ? 0 : -1, result);
    bool rounded_up = kind != ATOM_IDIV && left % right != 0 && (left < 0) != (right < 0);
    *result =
        kind == ATOM_MOD ? left % right + (rounded_up ? right : 0) : left / right - rounded_up;
    return true;
}

/* Answers for two integers or a divisor of 0, and returns whether it did. */
static bool divide_integers(tl_context *cx, atom_kind kind, tl_size a, tl_size b, tl_size *result)
{
    *result = tl_int(0);
    if (size_is(b, 0))
        tl_set_error(cx, TL_BAD_VALUE, "%s is divided by 0", show_size(a).text);
    else if (!both_constant(a, b))
        return !tl_ok(cx);
    else if (!operation_apply(kind, a.constant, b.constant, &result->constant))
        *result = size_negate(cx, a); /* the one quotient that overflows */
    return true;
}

bool size_has_factor(tl_context *cx, tl_size a, tl_size b, tl_size *quotient)
{
    if (size_is(b, 0))
        return false;
    tl_size rest = both_constant(a, b) ? tl_size_mod(cx, a, b) : a;
    *quotient = both_constant(a, b) ? tl_size_floordiv(cx, a, b) : poly_divide(cx, a, b, &rest);
    return size_is(rest, 0) && tl_ok(cx);
}

/* a / b = whole + (scale * top + leftover) / (scale * bottom), where the leftover never carries. */
typedef struct fraction {
    tl_size whole, top, bottom, scale;
    int64_t leftover;
} fraction;

static void cancel(tl_context *cx, fraction *f, tl_size factor)
{
    if (!size_is(factor, 1) && size_has_factor(cx, f->top, factor, &f->top) &&
        size_has_factor(cx, f->bottom, factor, &f->bottom))
        f->scale = size_mul(cx, f->scale, factor);
}

static void cancel_integer(tl_context *cx, fraction *f)
{
    uint64_t common =
        gcd(gcd(poly_content(f->top), poly_content(f->bottom)), magnitude(f->bottom.constant));
    if (f->bottom.terms) {
        common = gcd(common, magnitude(f->top.constant));
    } else if (common != 0) {
        f->leftover = f->top.constant % (int64_t)common;
        f->top.constant -= f->leftover;
    }
    cancel(cx, f, tl_int((int64_t)common));
}

static fraction reduce(tl_context *cx, tl_size a, tl_size b)
{
    if (term_at(b, 0).coefficient < 0) {
        fraction f = reduce(cx, size_negate(cx, a), size_negate(cx, b));
        f.scale = size_negate(cx, f.scale);
        f.leftover = -f.leftover;
        return f;
    }
    fraction f = {.bottom = b, .scale = tl_int(1)};
    if (!tl_ok(cx))
        return f;
    f.whole = poly_divide(cx, a, b, &f.top);
    if (!b.terms && f.top.constant < 0) {
        f.whole = size_plus(cx, f.whole, -1);
        f.top.constant += b.constant;
    }
    cancel_integer(cx, &f);
    if (b.terms && f.top.terms)
        cancel(cx, &f, poly_common_atoms(cx, f.top, f.bottom));
    return f;
}

/* Whether top // bottom is the same for every binding. */
static bool has_fixed_quotient(tl_context *cx, const fraction *f, tl_size *quotient)
{
    *quotient = tl_int(0);
    if (size_is(f->top, 0) ||
        (always_lt(cx, f->top, f->bottom) && always_le(cx, tl_int(0), f->top)))
        return true;
    range top = size_range(f->top);
    if (f->bottom.terms || f->bottom.constant < 1 || top.low <= INT64_MIN || top.high > INT64_MAX)
        return false;
    quotient->constant = (int64_t)floor_divide(top.low, f->bottom.constant);
    return quotient->constant == floor_divide(top.high, f->bottom.constant);
}

/* Cancelling may leave a divisor of 1, or terms that it now divides. */
static bool was_cancelled(const fraction *f)
{
    return f->scale.terms != NULL;
}

static tl_size fraction_quotient(tl_context *cx, const fraction *f)
{
    tl_size part;
    if (was_cancelled(f))
        part = tl_size_floordiv(cx, f->top, f->bottom);
    else if (!has_fixed_quotient(cx, f, &part))
        part = poly_of_operation(cx, ATOM_FLOORDIV, f->top, f->bottom);
    return size_add(cx, f->whole, part);
}

/* top % bottom */
static tl_size fraction_remainder(tl_context *cx, const fraction *f)
{
    tl_size quotient;
    if (was_cancelled(f))
        return tl_size_mod(cx, f->top, f->bottom);
    if (has_fixed_quotient(cx, f, &quotient))
        return size_sub(cx, f->top, size_mul(cx, quotient, f->bottom));
    tl_size remainder = poly_of_operation(cx, ATOM_MOD, f->top, f->bottom);
    const atom *x = as_atom(remainder);
    return x && division_is_exact(cx, x) ? tl_int(0) : remainder;
}

tl_size tl_size_floordiv(tl_context *cx, tl_size a, tl_size b)
{
    tl_size quotient;
    if (divide_integers(cx, ATOM_FLOORDIV, a, b, &quotient))
        return quotient;
    /* Every k-th element of an endless axis makes an endless axis. */
    if (size_is_unbounded(a) && !size_is_unbounded(b) && always_lt(cx, tl_int(0), a) &&
        always_lt(cx, tl_int(0), b))
        return tl_size_unbounded(cx);
    fraction f = reduce(cx, a, b);
    return fraction_quotient(cx, &f);
}

tl_size tl_size_mod(tl_context *cx, tl_size a, tl_size b)
{
    tl_size remainder;
    if (divide_integers(cx, ATOM_MOD, a, b, &remainder))
        return remainder;
    fraction f = reduce(cx, a, b);
    return size_plus(cx, size_mul(cx, f.scale, fraction_remainder(cx, &f)), f.leftover);
}

tl_size size_idiv(tl_context *cx, tl_size a, tl_size b)
{
    tl_size quotient, zero = tl_int(0);
    if (divide_integers(cx, ATOM_IDIV, a, b, &quotient) || size_has_factor(cx, a, b, &quotient))
        return quotient;
    if (term_at(b, 0).coefficient < 0)
        return size_negate(cx, size_idiv(cx, a, size_negate(cx, b)));
    if (always_le(cx, zero, b) && always_le(cx, zero, a))
        return tl_size_floordiv(cx, a, b);
    if (always_le(cx, zero, b) && always_le(cx, a, zero))
        return size_negate(cx, tl_size_floordiv(cx, size_negate(cx, a), b));
    return poly_of_operation(cx, ATOM_IDIV, a, b);
}

bool size_divide_exactly(tl_context *cx, tl_size a, tl_size b, tl_size *quotient)
{
    if (size_has_factor(cx, a, b, quotient))
        return true;
    if (both_constant(a, b) || size_is(b, 0))
        return false;
    fraction f = reduce(cx, a, b);
    if (f.leftover != 0 || !assume_le(cx, fraction_remainder(cx, &f), tl_int(0)))
        return false;
    *quotient = fraction_quotient(cx, &f);
    return tl_ok(cx);
}

static bool is_multiple(tl_size a, tl_size b)
{
    return both_constant(a, b) ? a.constant % b.constant == 0 : poly_compare(a, b) == 0;
}

bool division_is_exact(const tl_context *cx, const atom *x)
{
    const tl_scope *scope = cx->scope;
    for (const premise *p = scope->has_exact_division ? scope->relations.first : NULL; p;
         p = p->next) {
        const atom *zero = linear_atom(p->slack);
        if (zero && is_zero_remainder(zero) && poly_compare(zero->left, x->left) == 0 &&
            is_multiple(zero->right, x->right))
            return true;
    }
    return false;
}
