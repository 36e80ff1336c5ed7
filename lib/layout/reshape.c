/*
 * Regrouping axes. Coalescing leaves the longest runs of evenly spaced addresses, and a reshape is
 * a view exactly when none of its axes straddles two runs.
 */
#include "lib/layout/view.h"

/* Whether the outer stride steps over exactly one whole inner axis. */
static bool continues(tl_context *cx, tl_size outer_stride, tl_size size, tl_size stride)
{
    return !product_overflows(size, stride) &&
           always_equal(cx, outer_stride, size_mul(cx, size, stride));
}

static void find_runs(tl_context *cx, const tl_layout *layout, tl_layout *runs)
{
    view_start(runs, layout->offset);
    for (int axis = 0; axis < layout->rank; axis++) {
        tl_size size = layout->shape[axis], stride = layout->strides[axis];
        if (always_equal(cx, size, tl_int(1)))
            continue;
        if (runs->rank > 0 && continues(cx, runs->strides[runs->rank - 1], size, stride))
            size = size_mul(cx, size, runs->shape[--runs->rank]);
        view_add_axis(runs, size, stride);
    }
}

bool tl_layout_coalesce(tl_context *cx, tl_layout *layout)
{
    tl_layout runs;
    find_runs(cx, layout, &runs);
    return view_commit(cx, layout, &runs);
}

static bool refuse_count(tl_context *cx, tl_size count, tl_sizes shape, const char *rule)
{
    return tl_fail(cx, TL_SHAPE_MISMATCH, "%s elements cannot take shape %s: %s",
                   show_size(count).text, show_sizes(shape).text, rule);
}

/* The axis whose size follows from the others, or -1. An unbounded size is one such. */
static int inferred_axis(tl_sizes shape, int first)
{
    for (int axis = first; axis < (int)shape.count; axis++)
        if (size_is(shape.items[axis], -1) || size_is_unbounded(shape.items[axis]))
            return axis;
    return -1;
}

/* Copies the shape, with 1 in place of the size to infer. */
static bool read_known_sizes(tl_context *cx, tl_sizes shape, int inferred, tl_size *sizes)
{
    if (!check_rank(cx, shape.count))
        return false;
    if (inferred >= 0 && inferred_axis(shape, inferred + 1) >= 0)
        return tl_fail(cx, size_is_unbounded(shape.items[inferred]) ? TL_BAD_AXIS : TL_BAD_VALUE,
                       "shape %s has more than one size to infer", show_sizes(shape).text);
    for (int axis = 0; axis < (int)shape.count; axis++)
        sizes[axis] = axis == inferred ? tl_int(1) : shape.items[axis];
    return check_shape(cx, (tl_sizes){sizes, shape.count});
}

bool divide_by_sizes(tl_context *cx, tl_size count, tl_sizes sizes, tl_size *quotient)
{
    /* Cancelling size by size finds factors that their product hides, and so assumes less. */
    tl_size divisor = tl_int(1), rest;
    for (size_t i = 0; i < sizes.count; i++)
        if (sizes.items[i].terms && size_has_factor(cx, count, sizes.items[i], &rest))
            count = rest;
        else
            divisor = size_mul(cx, divisor, sizes.items[i]);
    if (!size_is_unbounded(count) || size_is(divisor, 0))
        return size_divide_exactly(cx, count, divisor, quotient);
    *quotient = tl_size_unbounded(cx);
    return tl_ok(cx);
}

bool tl_shape_infer(tl_context *cx, tl_size count, tl_sizes shape, tl_size sizes[TL_MAX_RANK])
{
    int inferred = inferred_axis(shape, 0);
    if (inferred >= 0 && size_is_unbounded(shape.items[inferred]) && !size_is_unbounded(count))
        return tl_fail(cx, TL_BAD_AXIS, "shape %s has an \"inf\" axis, but the source has none",
                       show_sizes(shape).text);
    if (!read_known_sizes(cx, shape, inferred, sizes))
        return false;
    tl_sizes known = {sizes, shape.count};
    if (inferred < 0)
        return always_equal(cx, sizes_product(cx, known), count) ||
               refuse_count(cx, count, shape, "the sizes must multiply to the count");
    return divide_by_sizes(cx, count, known, &sizes[inferred]) ||
           refuse_count(cx, count, shape, "the other sizes must divide the count, and not be 0");
}

/* Deals the runs out to the view's axes, from the inside. Fails if an axis straddles two. */
static bool share_runs(tl_context *cx, const tl_layout *runs, tl_layout *view)
{
    int run = runs->rank - 1;
    tl_size stride = run < 0 ? tl_int(1) : runs->strides[run];
    tl_size taken = tl_int(1), inner_size = tl_int(1);
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        tl_size size = view->shape[axis];
        if (run > 0 && !size_is(size, 1) && always_equal(cx, taken, runs->shape[run])) {
            stride = runs->strides[--run];
            taken = tl_int(1);
        } else if (!product_overflows(stride, inner_size)) {
            /* Only an axis of size 1, or one that straddles, can have a stride past int64. */
            stride = size_mul(cx, stride, inner_size);
        }
        view->strides[axis] = stride;
        taken = size_mul(cx, taken, size);
        inner_size = size;
    }
    return run <= 0;
}

/* Scales both unbounded sizes, so that the counts agree exactly and runs can be matched. */
static void balance_unbounded(tl_context *cx, tl_layout *runs, tl_layout *view)
{
    int from = tl_layout_unbounded_axis(runs), to = tl_layout_unbounded_axis(view);
    if (from < 0 || to < 0)
        return;
    view->shape[to] = tl_int(1);
    tl_size others = tl_layout_count(cx, view);
    view->shape[to] = tl_layout_count(cx, runs);
    runs->shape[from] = size_mul(cx, runs->shape[from], others);
}

bool tl_layout_reshape(tl_context *cx, tl_layout *layout, tl_sizes shape)
{
    tl_layout view, runs;
    if (!tl_shape_infer(cx, tl_layout_count(cx, layout), shape, view.shape))
        return false;
    view.rank = (int)shape.count;
    view.offset = layout->offset;
    /* NumPy keeps the strides of size-1 axes only when the same shape is spelled out. */
    if (sizes_equal(cx, tl_layout_shape(layout), shape))
        return tl_ok(cx);
    if (layout_is_empty(layout))
        return tl_layout_dense(cx, layout, tl_layout_shape(&view), TL_ROW_MAJOR, view.offset);
    find_runs(cx, layout, &runs);
    balance_unbounded(cx, &runs, &view);
    if (share_runs(cx, &runs, &view))
        return view_commit(cx, layout, &view);
    return tl_fail(cx, TL_NOT_A_VIEW,
                   "shape %s with strides %s cannot take shape %s without a copy: axes that merge "
                   "must follow each other in memory",
                   show_sizes(tl_layout_shape(layout)).text,
                   show_sizes(layout_strides(layout)).text, show_sizes(shape).text);
}
