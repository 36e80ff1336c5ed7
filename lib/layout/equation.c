/* Hands an equation to the solver. A symbolic value becomes an unknown that spans its range. */
#include "lib/layout/equation.h"

#include "lib/expr/polynomial.h"
#include "lib/layout/solver.h"

/* No two addresses are further apart than this. */
#define FARTHEST ((wide)1 << 64)

typedef struct translation {
    knapsack problem;
    wide far;     /* how far an unknown with no bound may move the sum */
    bool was_cut; /* whether one was held to that */
    /* An unknown of the equation is origin + direction * x. */
    wide origin[MOST_UNKNOWNS];
    int direction[MOST_UNKNOWNS];
} translation;

static range hold_in(translation *t, uint64_t weight, range values)
{
    bool open = values.low == -RANGE_OPEN || values.high == RANGE_OPEN;
    if (!open && wide_max(values.high, -values.low) * weight <= FARTHEST)
        return values;
    t->was_cut |= open;
    wide limit = weight ? (open ? t->far : FARTHEST) / weight + 1 : 1;
    /* A range that lies wholly beyond the limit shrinks to its nearest end, or to the limit. */
    wide reachable = weight ? FARTHEST / weight + 1 : RANGE_OPEN;
    wide low = wide_min(wide_max(values.low, -limit), wide_min(values.high, reachable));
    low = wide_max(low, -reachable);
    return (range){low, wide_max(wide_min(values.high, limit), low)};
}

static void add_unknown(translation *t, wide stride, range values)
{
    uint64_t weight = (uint64_t)(stride < 0 ? -stride : stride);
    values = hold_in(t, weight, values);
    int item = t->problem.count++;
    t->origin[item] = stride < 0 ? values.high : values.low;
    t->direction[item] = stride < 0 ? -1 : 1;
    t->problem.target -= stride * t->origin[item];
    t->problem.items[item].weight = weight;
    t->problem.items[item].most = values.high - values.low;
}

static range values_of(const addend *a)
{
    return (range){a->low.terms ? size_range(a->low).low : a->low.constant,
                   a->high.terms ? size_range(a->high).high : a->high.constant};
}

/* All that is kept of a symbolic product is the integer that divides it. */
static void add_multiples(translation *t, uint64_t divisor)
{
    add_unknown(t, divisor, (range){-RANGE_OPEN, RANGE_OPEN});
}

static void add_terms(translation *t, tl_size size, int sign, int room)
{
    t->problem.target -= (wide)sign * size.constant;
    if (term_count(size) > room) {
        add_multiples(t, poly_content(size));
        return;
    }
    for (int i = 0; i < term_count(size); i++) {
        term part = term_at(size, i);
        if (part.degree == 1)
            add_unknown(t, (wide)sign * part.coefficient, atom_range(part.factors[0]));
        else
            add_multiples(t, magnitude(part.coefficient));
    }
}

static void translate(const equation *eq, wide far, translation *t)
{
    enum { ROOM_PER_SIDE = (MOST_UNKNOWNS - 2 * TL_MAX_RANK) / 2 };
    t->problem.count = 0;
    t->problem.target = 0;
    t->far = far;
    t->was_cut = false;
    for (const addend *a = eq->addends; a < eq->addends + eq->count; a++)
        if (a->stride.terms)
            add_multiples(t, gcd(poly_content(a->stride), magnitude(a->stride.constant)));
        else
            add_unknown(t, a->stride.constant, values_of(a));
    add_terms(t, eq->start, 1, ROOM_PER_SIDE);
    add_terms(t, eq->target, -1, ROOM_PER_SIDE);
}

static tl_truth read_solution(const translation *t, const wide *solution, int count, int64_t *x)
{
    for (int i = 0; i < count; i++) {
        wide value = t->origin[i] + t->direction[i] * solution[i];
        if (value < -INT64_MAX || value > INT64_MAX)
            return TL_UNKNOWN;
        x[i] = (int64_t)value;
    }
    return TL_TRUE;
}

tl_truth equation_solve(tl_context *cx, const equation *eq, int64_t *x)
{
    /* Unbounded unknowns are let out by stages, so that a solution near the origin comes first. */
    for (wide far = 1;; far <<= 8) {
        translation t;
        wide solution[MOST_UNKNOWNS];
        translate(eq, far, &t);
        tl_truth found = knapsack_solve(cx, &t.problem, solution);
        if (found == TL_TRUE)
            return read_solution(&t, solution, eq->count, x);
        if (found == TL_UNKNOWN || !t.was_cut || far == FARTHEST)
            return found;
    }
}
