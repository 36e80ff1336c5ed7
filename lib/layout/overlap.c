/* Whether two layouts share an address. */
#include "lib/expr/work.h"
#include "lib/layout/witness.h"

static void overlap_equation(tl_context *cx, const tl_layout *a, const tl_layout *b, equation *eq)
{
    equation_start(eq, a->offset, b->offset);
    equation_add_layout(cx, eq, a, 1);
    equation_add_layout(cx, eq, b, -1);
}

static tl_truth search_integers(tl_context *cx, const tl_layout *a, const tl_layout *b,
                                tl_witness *witness)
{
    int64_t x[2 * TL_MAX_RANK] = {0};
    tl_truth found = TL_TRUE;
    if (a->offset.constant != b->offset.constant) {
        equation eq;
        overlap_equation(cx, a, b, &eq);
        found = tl_ok(cx) ? equation_solve(cx, &eq, x) : TL_UNKNOWN;
    }
    for (int axis = 0; axis < a->rank; axis++)
        witness->first[axis] = x[axis];
    for (int axis = 0; axis < b->rank; axis++)
        witness->second[axis] = -x[a->rank + axis];
    witness->bindings = (tl_named_sizes){NULL, 0};
    return found;
}

/* Aims, by turns, at nothing, at ranges of addresses that meet, and at equal offsets. */
static tl_sizes aim(tl_context *cx, const tl_layout *a, const tl_layout *b, int number,
                    tl_size aims[2])
{
    tl_size a_low = a->offset, a_high = a->offset, b_low = b->offset, b_high = b->offset;
    if (number < UNAIMED_SAMPLES || number % 4 == 0)
        return (tl_sizes){NULL, 0};
    if (number % 4 != 1) {
        tl_layout_bounds(cx, a, &a_low, &a_high);
        tl_layout_bounds(cx, b, &b_low, &b_high);
    }
    aims[0] = size_sub(cx, a_high, b_low);
    aims[1] = size_sub(cx, b_high, a_low);
    for (int i = 0; i < 2; i++)
        aims[i] = size_is_unbounded(aims[i]) ? tl_int(0) : aims[i];
    return (tl_sizes){aims, 2};
}

static bool shares_in_sample(tl_context *cx, const tl_layout *a, const tl_layout *b, int number,
                             tl_witness *witness)
{
    trial attempt = trial_begin(cx);
    sample at;
    tl_size aims[2];
    tl_layout bound_a, bound_b;
    bool found = sample_find(cx, number, aim(cx, a, b, number, aims), &at) &&
                 layout_for_search(cx, a, &at, &bound_a) &&
                 layout_for_search(cx, b, &at, &bound_b) &&
                 search_integers(cx, &bound_a, &bound_b, witness) == TL_TRUE;
    if (!trial_end(cx, attempt) || !found)
        return false;
    witness_set_bindings(cx, witness, &at, layout_symbols(a) | layout_symbols(b));
    return true;
}

static bool prove_disjoint(tl_context *cx, const tl_layout *a, const tl_layout *b)
{
    trial attempt = trial_begin(cx);
    equation eq;
    overlap_equation(cx, a, b, &eq);
    bool proved = equation_is_impossible(cx, &eq);
    return trial_end(cx, attempt) && proved;
}

static tl_truth search_symbols(tl_context *cx, const tl_layout *a, const tl_layout *b,
                               tl_witness *witness)
{
    for (int number = 0; number < MOST_SAMPLES; number++) {
        if (number == UNAIMED_SAMPLES && prove_disjoint(cx, a, b))
            return TL_FALSE;
        if (shares_in_sample(cx, a, b, number, witness))
            return TL_TRUE;
    }
    return TL_UNKNOWN;
}

tl_truth tl_layout_find_shared(tl_context *cx, const tl_layout *a, const tl_layout *b,
                               tl_witness *witness)
{
    tl_witness unused;
    if (layout_is_empty(a) || layout_is_empty(b))
        return TL_FALSE;
    bool symbolic = layout_symbols(a) || layout_symbols(b);
    return (symbolic ? search_symbols : search_integers)(cx, a, b, witness ? witness : &unused);
}

tl_truth tl_layout_overlap(tl_context *cx, const tl_layout *a, const tl_layout *b)
{
    return tl_layout_find_shared(cx, a, b, NULL);
}
