/*
 * Proves that a polynomial is at least 0 under every binding.
 *
 * Write the goal as slope * x + rest, for some atom x. If the slope is never negative and a
 * premise or x's own definition says k * x >= limit, then k * goal >= slope * limit + k * rest,
 * which no longer holds x. Upper limits serve a slope that is never positive. The search tries
 * such steps until interval arithmetic settles what is left, and drops any goal that a sample
 * shows to be false. Its length is bounded, so it can miss a proof, but never finds a wrong one.
 */
#include "lib/expr/scope.h"

enum { MOST_STEPS = 400, DEEPEST = 48, MOST_ATOMS = 24 };

/* A premise that the current branch has used, or a case that it has entered. */
typedef struct link {
    tl_size slack;
    const struct link *outer;
} link;

typedef struct branch {
    tl_context *cx;
    int *steps_left;
    int depth;
    const link *used, *cases;
} branch;

/* The goal as slope * x + rest. `sign` is that of the slope. */
typedef struct pivot {
    const atom *x;
    tl_size slope, rest;
    int sign;
} pivot;

static bool prove(branch b, tl_size goal);

static bool is_negative_at(const sample *at, tl_size size)
{
    int64_t value;
    return sample_evaluate(at, size, &value) && value < 0;
}

static bool is_refuted(branch b, tl_size goal)
{
    for (int number = 0; number < KEPT_SAMPLES; number++) {
        const sample *at = sample_kept(b.cx, number);
        bool refutes = at && is_negative_at(at, goal);
        for (const link *c = b.cases; refutes && c; c = c->outer)
            refutes = !is_negative_at(at, c->slack);
        if (refutes)
            return true;
    }
    return false;
}

/* Puts `limit / k` in the place of x. An integer above -1 is at least 0, which gains k - 1. */
static bool prove_with_limit(branch b, const pivot *p, tl_size k, tl_size limit)
{
    tl_context *cx = b.cx;
    tl_size scaled = size_add(cx, poly_mul(cx, p->slope, limit), poly_mul(cx, k, p->rest));
    return prove(b, size_add(cx, scaled, size_plus(cx, k, -1)));
}

static bool prove_with_value(branch b, const pivot *p, tl_size value)
{
    return prove_with_limit(b, p, tl_int(1), value);
}

static bool was_used(branch b, tl_size slack)
{
    for (const link *l = b.used; l; l = l->outer)
        if (l->slack.terms == slack.terms)
            return true;
    return false;
}

static bool try_relation(branch b, const pivot *p, tl_size slack)
{
    if (!work_require(b.cx, 1) || !poly_has_atom(slack, p->x) || was_used(b, slack))
        return false;
    tl_size rest, k = poly_mul(b.cx, poly_slope(b.cx, slack, p->x, &rest), tl_int(p->sign));
    if (size_range(k).low < 1)
        return false;
    link used = {slack, b.used};
    b.used = &used;
    return prove_with_limit(b, p, k, poly_mul(b.cx, rest, tl_int(-p->sign)));
}

static bool try_relations(branch b, const pivot *p)
{
    for (const link *c = b.cases; c; c = c->outer)
        if (try_relation(b, p, c->slack))
            return true;
    for (const premise *r = b.cx->scope->relations.first; r && *b.steps_left > 0; r = r->next)
        if (try_relation(b, p, r->slack))
            return true;
    return false;
}

static bool try_range(branch b, const pivot *p)
{
    range known = atom_range(p->x);
    wide limit = p->sign > 0 ? known.low : known.high;
    return limit >= -INT64_MAX && limit <= INT64_MAX &&
           prove_with_value(b, p, tl_int((int64_t)limit));
}

static bool try_quotient(branch b, const pivot *p)
{
    const atom *x = p->x;
    if (!prove(b, x->right))
        return false;
    bool rounds = p->sign > 0 && !division_is_exact(b.cx, x);
    tl_size limit = rounds ? size_plus(b.cx, size_sub(b.cx, x->left, x->right), 1) : x->left;
    return prove_with_limit(b, p, x->right, limit);
}

static bool try_definition(branch b, const pivot *p)
{
    const atom *x = p->x;
    if (x->kind == ATOM_FLOORDIV)
        return try_quotient(b, p);
    if (x->kind == ATOM_MOD)
        return p->sign < 0 && prove(b, x->right) &&
               prove_with_value(b, p, size_plus(b.cx, x->right, -1));
    if (x->kind == (p->sign > 0 ? ATOM_MAX : ATOM_MIN))
        return prove_with_value(b, p, x->left) || prove_with_value(b, p, x->right);
    return false;
}

/* Proves the goal where `slack >= 0` makes x equal to `value`, or that this never happens. */
static bool prove_case(branch b, const pivot *p, tl_size slack, tl_size value)
{
    link entered = {slack, b.cases};
    branch inside = b;
    inside.cases = &entered;
    return prove(b, size_sub(b.cx, tl_int(-1), slack)) || prove_with_value(inside, p, value);
}

/* Rewrites x with no loss, so the sign of the slope does not matter. */
static bool try_identity(branch b, const pivot *p)
{
    tl_context *cx = b.cx;
    const atom *x = p->x;
    if (x->kind == ATOM_MOD) {
        tl_size quotient = poly_of_operation(cx, ATOM_FLOORDIV, x->left, x->right);
        return prove_with_value(b, p, size_sub(cx, x->left, poly_mul(cx, x->right, quotient)));
    }
    if (x->kind == ATOM_FLOORDIV)
        return p->sign == 0 && division_is_exact(cx, x) && try_quotient(b, p);
    if (x->kind != ATOM_MIN && x->kind != ATOM_MAX)
        return false;
    tl_size lead =
        x->kind == ATOM_MAX ? size_sub(cx, x->left, x->right) : size_sub(cx, x->right, x->left);
    return prove_case(b, p, lead, x->left) &&
           prove_case(b, p, size_sub(cx, tl_int(-1), lead), x->right);
}

static bool eliminate(branch b, tl_size goal, const atom *x)
{
    pivot p = {.x = x};
    p.slope = poly_slope(b.cx, goal, x, &p.rest);
    p.sign = prove(b, p.slope) ? 1 : prove(b, size_negate(b.cx, p.slope)) ? -1 : 0;
    if (p.sign != 0 && (try_definition(b, &p) || try_range(b, &p) || try_relations(b, &p)))
        return true;
    return try_identity(b, &p);
}

static bool holds_for_each_value(tl_context *cx, tl_size goal, const atom *symbol)
{
    sample at;
    int64_t result;
    for (wide value = symbol->known.low; value <= symbol->known.high; value++)
        if (!sample_is_ruled_out(cx, symbol, (int64_t)value, &at) &&
            !(work_take(cx, summary_of(goal).weight) && sample_evaluate(&at, goal, &result) &&
              result >= 0))
            return false;
    return true;
}

static bool prove(branch b, tl_size goal)
{
    if (!tl_ok(b.cx) || !work_require(b.cx, 1 + 2 * summary_of(goal).weight))
        return false;
    range bounds = size_range(goal);
    if (bounds.low >= 0 || bounds.high < 0)
        return bounds.low >= 0;
    if (++b.depth > DEEPEST || is_refuted(b, goal) || --*b.steps_left < 0)
        return false;
    const atom *narrow = only_narrow_symbol(b.cx, goal);
    if (narrow && holds_for_each_value(b.cx, goal, narrow))
        return true;
    goal = poly_tighten(b.cx, goal);
    atom *atoms[MOST_ATOMS];
    int count = poly_atoms(goal, atoms, MOST_ATOMS);
    for (int i = 0; i < count && *b.steps_left >= 0; i++)
        if (eliminate(b, goal, atoms[i]))
            return true;
    return false;
}

/* A term with an unbounded factor outgrows the rest, unless it can be 0. */
static bool prove_unbounded(branch b, tl_size goal)
{
    const atom *endless = as_atom(tl_size_unbounded(b.cx));
    if (!endless)
        return false;
    tl_size rest, slope = poly_slope(b.cx, goal, endless, &rest);
    return prove(b, size_plus(b.cx, slope, -1)) || (prove(b, slope) && prove(b, rest));
}

static bool prove_difference(tl_context *cx, tl_size a, tl_size b, int margin)
{
    int steps_left = MOST_STEPS;
    branch root = {.cx = cx, .steps_left = &steps_left};
    trial attempt = trial_begin(cx);
    tl_size goal = size_plus(cx, size_sub(cx, b, a), -margin);
    bool proved = size_is_unbounded(goal) ? prove_unbounded(root, goal) : prove(root, goal);
    return trial_end(cx, attempt) && proved;
}

/* With nothing to tie it to others, a symbol takes every value in its range. */
static bool range_is_exact(const tl_context *cx, tl_size a, tl_size b)
{
    const atom *x = a.terms && b.terms ? NULL : linear_atom(a.terms ? a : b);
    return x && x->kind == ATOM_SYMBOL && cx->scope->relations.count == 0;
}

/* The value of b - a under a typical binding, or else 0. */
static wide typical_difference(tl_context *cx, tl_size a, tl_size b)
{
    const sample *at = size_is_unbounded(a) || size_is_unbounded(b) ? NULL : sample_kept(cx, 0);
    int64_t left, right;
    return at && sample_evaluate(at, a, &left) && sample_evaluate(at, b, &right)
               ? (wide)right - left
               : 0;
}

static bool pay_for_reading(tl_context *cx, tl_size a, tl_size b)
{
    return tl_ok(cx) && work_take(cx, summary_of(a).weight + summary_of(b).weight);
}

bool prove_le(tl_context *cx, tl_size a, tl_size b, int margin)
{
    if (a.terms == b.terms)
        return (wide)a.constant + margin <= b.constant;
    if (!pay_for_reading(cx, a, b))
        return false;
    /* Between two symbolic sizes, the range of the difference says more for less. */
    if ((!a.terms || !b.terms) && size_range(a).high + margin <= size_range(b).low)
        return true;
    return !range_is_exact(cx, a, b) && typical_difference(cx, a, b) >= 0 &&
           prove_difference(cx, a, b, margin);
}

bool prove_equal(tl_context *cx, tl_size a, tl_size b)
{
    return poly_compare(a, b) == 0 ||
           (pay_for_reading(cx, a, b) && typical_difference(cx, a, b) == 0 &&
            prove_le(cx, a, b, 0) && prove_le(cx, b, a, 0));
}
