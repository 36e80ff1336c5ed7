/*
 * Two indices share an address when their difference d has sum(stride * d) == 0. A nested axis
 * must have d == 0. Among the others, some axis is the first with d != 0, and by symmetry d > 0.
 */
#include "lib/expr/work.h"
#include "lib/layout/nesting.h"
#include "lib/layout/witness.h"

static void collision_equation(tl_context *cx, const tl_layout *layout, const nesting *found,
                               int first, equation *eq)
{
    equation_start(eq, tl_int(0), tl_int(0));
    for (int i = first; i < found->count; i++) {
        const moving_axis *a = &found->axes[i];
        equation_add(eq, layout->strides[a->axis],
                     i == first ? tl_int(1) : size_negate(cx, a->last), a->last);
    }
}

static void write_witness(const nesting *found, int first, const int64_t *difference,
                          tl_witness *witness)
{
    *witness = (tl_witness){0};
    for (int i = first; i < found->count; i++) {
        int64_t d = difference[i - first];
        (d < 0 ? witness->first : witness->second)[found->axes[i].axis] = d < 0 ? -d : d;
    }
}

/* A stride of 0 is the usual cause, and the plainest witness. */
static bool find_still_axis(const nesting *found, tl_witness *witness)
{
    for (int i = found->nested; i < found->count; i++)
        if (size_is(found->axes[i].step, 0)) {
            *witness = (tl_witness){0};
            witness->second[found->axes[i].axis] = 1;
            return true;
        }
    return false;
}

static tl_truth search(tl_context *cx, const tl_layout *layout, tl_witness *witness)
{
    nesting found;
    find_nesting(cx, layout, &found);
    if (find_still_axis(&found, witness))
        return TL_TRUE;
    /* The short equations come first: they are cheap, and give small witnesses. */
    for (int first = found.count - 2; first >= found.nested && tl_ok(cx); first--) {
        equation eq;
        int64_t difference[TL_MAX_RANK];
        collision_equation(cx, layout, &found, first, &eq);
        tl_truth solved = equation_solve(cx, &eq, difference);
        if (solved == TL_TRUE)
            write_witness(&found, first, difference, witness);
        if (solved != TL_FALSE)
            return solved;
    }
    return TL_FALSE;
}

/* The only symbolic thing in the layout is the length of an unbounded axis. */
static tl_truth search_integers(tl_context *cx, const tl_layout *layout, tl_witness *witness)
{
    trial attempt = trial_begin(cx);
    tl_truth found = search(cx, layout, witness);
    return trial_end(cx, attempt) ? found : TL_UNKNOWN;
}

static bool prove_injective(tl_context *cx, const tl_layout *layout, bool by_nesting_alone)
{
    trial attempt = trial_begin(cx);
    nesting found;
    find_nesting(cx, layout, &found);
    bool proved = !by_nesting_alone || found.nested == found.count;
    for (int first = found.nested; proved && first < found.count; first++) {
        equation eq;
        collision_equation(cx, layout, &found, first, &eq);
        proved = equation_is_impossible(cx, &eq);
    }
    return trial_end(cx, attempt) && proved;
}

/* Aims at two axes that both step and have equal strides; an axis paired with itself, at 0. */
static tl_sizes aim_at_pair(tl_context *cx, const tl_layout *layout, int pair, tl_size aims[4])
{
    int i = pair % layout->rank, k = pair / layout->rank % layout->rank;
    tl_size other = i == k ? tl_int(0) : size_abs(cx, layout->strides[k]);
    aims[0] = size_sub(cx, size_abs(cx, layout->strides[i]), other);
    aims[1] = size_negate(cx, aims[0]);
    aims[2] = size_plus(cx, layout->shape[i], -2);
    aims[3] = size_plus(cx, layout->shape[k], -2);
    return (tl_sizes){aims, 4};
}

static bool find_sample(tl_context *cx, const tl_layout *layout, int number, sample *at)
{
    trial attempt = trial_begin(cx);
    tl_size room[4];
    bool aimed = number >= UNAIMED_SAMPLES && number % 2;
    tl_sizes aims = aimed ? aim_at_pair(cx, layout, number / 2, room) : (tl_sizes){NULL, 0};
    bool found = sample_find(cx, number, aims, at);
    return trial_end(cx, attempt) && found;
}

static bool collides_in_samples(tl_context *cx, const tl_layout *layout, int from, int to,
                                tl_witness *witness)
{
    for (int number = from; number < to && cx->work_left > 0; number++) {
        sample at;
        tl_layout bound;
        if (find_sample(cx, layout, number, &at) && layout_for_search(cx, layout, &at, &bound) &&
            search_integers(cx, &bound, witness) == TL_TRUE) {
            witness_set_bindings(cx, witness, &at, layout_symbols(layout));
            return true;
        }
    }
    return false;
}

static tl_truth search_symbols(tl_context *cx, const tl_layout *layout, tl_witness *witness)
{
    if (prove_injective(cx, layout, true))
        return TL_FALSE;
    if (collides_in_samples(cx, layout, 0, UNAIMED_SAMPLES, witness))
        return TL_TRUE;
    if (prove_injective(cx, layout, false))
        return TL_FALSE;
    return collides_in_samples(cx, layout, UNAIMED_SAMPLES, MOST_SAMPLES, witness) ? TL_TRUE
                                                                                   : TL_UNKNOWN;
}

tl_truth tl_layout_find_collision(tl_context *cx, const tl_layout *layout, tl_witness *witness)
{
    tl_witness unused;
    if (layout_is_empty(layout))
        return TL_FALSE;
    return (layout_symbols(layout) ? search_symbols : search_integers)(cx, layout,
                                                                       witness ? witness : &unused);
}

tl_truth tl_layout_is_injective(tl_context *cx, const tl_layout *layout)
{
    return tl_truth_not(tl_layout_find_collision(cx, layout, NULL));
}

static shown show_bindings(tl_named_sizes bindings)
{
    shown result;
    text_writer out = {result.text, sizeof result.text, 0};
    for (size_t i = 0; i < bindings.count; i++) {
        text_write(&out, i ? ", " : " when ");
        text_write(&out, bindings.items[i].name);
        text_write(&out, " = ");
        text_write_size(&out, bindings.items[i].value);
    }
    text_finish(&out);
    return result;
}

bool tl_layout_require_injective(tl_context *cx, const tl_layout *layout)
{
    tl_witness witness;
    witness.bindings = (tl_named_sizes){0};
    tl_truth collides = tl_layout_find_collision(cx, layout, &witness);
    if (collides == TL_FALSE)
        return tl_ok(cx);
    if (collides == TL_UNKNOWN)
        return tl_fail(cx, TL_NOT_INJECTIVE,
                       "a bounded search cannot show that no two indices share an address");
    return tl_fail(
        cx, TL_NOT_INJECTIVE, "indices %s and %s share an address%s; each must have its own",
        show_index(witness.first, layout->rank).text, show_index(witness.second, layout->rank).text,
        show_bindings(witness.bindings).text);
}
