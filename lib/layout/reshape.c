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

/* Copies the shape, with 1 in place of the size to infer. `inferred` is its axis, or -1. */
static bool read_shape(tl_context *cx, tl_sizes shape, tl_size *sizes, int *inferred)
{
    *inferred = -1;
    for (int axis = 0; axis < (int)shape.count; axis++) {
        sizes[axis] = shape.items[axis];
        if (!size_is(sizes[axis], -1))
            continue;
        if (*inferred >= 0)
            return tl_fail(cx, TL_BAD_VALUE, "shape %s has more than one size to infer",
                           show_sizes(shape).text);
        *inferred = axis;
        sizes[axis] = tl_int(1);
    }
    return check_shape(cx, (tl_sizes){sizes, shape.count});
}

bool tl_shape_infer(tl_context *cx, tl_size count, tl_sizes shape, tl_size sizes[TL_MAX_RANK])
{
    int inferred;
    if (!check_rank(cx, shape.count) || !read_shape(cx, shape, sizes, &inferred))
        return false;
    tl_size known = sizes_product(cx, (tl_sizes){sizes, shape.count});
    if (inferred < 0)
        return always_equal(cx, known, count) ||
               refuse_count(cx, count, shape, "the sizes must multiply to the count");
    if (size_is(known, 0))
        return refuse_count(cx, count, shape, "-1 cannot be inferred beside a size of 0");
    return size_divide_exactly(cx, count, known, &sizes[inferred]) ||
           refuse_count(cx, count, shape, "the other sizes must divide the count");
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

static bool same_shape(tl_context *cx, const tl_layout *a, const tl_layout *b)
{
    bool same = a->rank == b->rank;
    for (int axis = 0; same && axis < a->rank; axis++)
        same = always_equal(cx, a->shape[axis], b->shape[axis]);
    return same;
}

static bool has_inferred_size(tl_sizes shape)
{
    for (size_t axis = 0; axis < shape.count; axis++)
        if (size_is(shape.items[axis], -1))
            return true;
    return false;
}

bool tl_layout_reshape(tl_context *cx, tl_layout *layout, tl_sizes shape)
{
    tl_layout view, runs;
    if (!tl_shape_infer(cx, tl_layout_count(cx, layout), shape, view.shape))
        return false;
    view.rank = (int)shape.count;
    view.offset = layout->offset;
    /* NumPy keeps the strides of size-1 axes only when the same shape is spelled out. */
    if (!has_inferred_size(shape) && same_shape(cx, layout, &view))
        return tl_ok(cx);
    if (layout_is_empty(layout))
        return tl_layout_dense(cx, layout, tl_layout_shape(&view), TL_ROW_MAJOR, view.offset);
    find_runs(cx, layout, &runs);
    if (share_runs(cx, &runs, &view))
        return view_commit(cx, layout, &view);
    return tl_fail(cx, TL_NOT_A_VIEW,
                   "shape %s with strides %s cannot take shape %s without a copy: axes that merge "
                   "must follow each other in memory",
                   show_sizes(tl_layout_shape(layout)).text,
                   show_sizes(layout_strides(layout)).text,
                   show_sizes(tl_layout_shape(&view)).text);
}
