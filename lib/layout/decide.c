#include "lib/layout/decide.h"

#include "lib/expr/work.h"
#include "lib/layout/view.h"

static bool bind_size(const sample *at, tl_size *size)
{
    int64_t value = 0;
    bool fits = sample_evaluate(at, *size, &value);
    *size = tl_int(value);
    return fits;
}

bool layout_at_sample(tl_context *cx, const tl_layout *layout, const sample *at, tl_layout *bound)
{
    tl_layout view;
    layout_copy(&view, layout);
    bool fits = work_take(cx, 4 + 4 * layout->rank) && bind_size(at, &view.offset);
    for (int axis = 0; fits && axis < layout->rank; axis++)
        fits = bind_size(at, &view.shape[axis]) && bind_size(at, &view.strides[axis]);
    trial attempt = trial_begin(cx);
    fits = fits && view_commit(cx, bound, &view);
    return trial_end(cx, attempt) && fits;
}

static bool try_proof(tl_context *cx, const tl_layout *layout, const question *asked)
{
    trial attempt = trial_begin(cx);
    bool proved = asked->proof(cx, layout);
    return trial_end(cx, attempt) && proved;
}

/* Returns whether a question is still open. */
static bool try_sample(tl_context *cx, const tl_layout *layout, int number, tl_sizes aims,
                       const question *questions, size_t count)
{
    sample at;
    tl_layout bound;
    if (!sample_find(cx, number, aims, &at) || !layout_at_sample(cx, layout, &at, &bound))
        return cx->work_left > 0;
    bool open = false;
    for (const question *q = questions; q < questions + count; q++) {
        if (*q->answer == TL_UNKNOWN && !q->proof(cx, &bound))
            *q->answer = TL_FALSE;
        open |= *q->answer == TL_UNKNOWN;
    }
    return open;
}

/* Chance seldom finds a count or an address just past uint32, so some samples aim there. */
static void try_more_samples(tl_context *cx, const tl_layout *layout, const question *questions,
                             size_t count)
{
    trial attempt = trial_begin(cx);
    tl_size lowest, highest = tl_int(0);
    tl_layout_bounds(cx, layout, &lowest, &highest);
    tl_size aims[] = {size_plus(cx, highest, -(int64_t)UINT32_MAX),
                      size_plus(cx, tl_layout_count(cx, layout), -(int64_t)UINT32_MAX - 1)};
    for (int number = UNAIMED_SAMPLES; number < MOST_SAMPLES && tl_ok(cx); number++) {
        tl_sizes aim = {&aims[number % 2], number % 8 < 2};
        if (!try_sample(cx, layout, number, aim, questions, count))
            break;
    }
    trial_end(cx, attempt);
}

static void decide_symbolic(tl_context *cx, const tl_layout *layout, const question *questions,
                            size_t count)
{
    for (const question *q = questions; q < questions + count; q++)
        *q->answer = TL_UNKNOWN;
    /* One typical binding refutes most false claims for less than a failed proof costs. */
    try_sample(cx, layout, 0, (tl_sizes){NULL, 0}, questions, count);
    bool open = false;
    for (const question *q = questions; q < questions + count; q++) {
        if (*q->answer == TL_UNKNOWN && try_proof(cx, layout, q))
            *q->answer = TL_TRUE;
        open |= *q->answer == TL_UNKNOWN;
    }
    for (int number = UNAIMED_SAMPLES - 1; open && number > 0; number--)
        open = try_sample(cx, layout, number, (tl_sizes){NULL, 0}, questions, count);
    if (open)
        try_more_samples(cx, layout, questions, count);
}

void decide(tl_context *cx, const tl_layout *layout, const question *questions, size_t count)
{
    if (!tl_layout_is_concrete(layout)) {
        decide_symbolic(cx, layout, questions, count);
        return;
    }
    for (const question *q = questions; q < questions + count; q++)
        *q->answer = q->proof(cx, layout) ? TL_TRUE : TL_FALSE;
}
