/* View operations that select part of a layout by numbers. */
#include "lib/layout/view.h"

void view_add_range(tl_context *cx, tl_layout *view, tl_size stride, tl_size first, tl_size length,
                    tl_size step)
{
    /* As in NumPy, an empty range moves nothing. A single element never takes its step. */
    if (!size_is(length, 0)) {
        view->offset = size_add(cx, view->offset, size_mul(cx, first, stride));
        if (!size_is(length, 1) || !product_overflows(stride, step))
            stride = size_mul(cx, stride, step);
    }
    view_add_axis(view, length, stride);
}

static bool range_fits(tl_context *cx, tl_size size, tl_size first, tl_size length, tl_size step)
{
    if (!assume_le(cx, tl_int(0), first))
        return false;
    if (size_is(length, 0))
        return assume_le(cx, first, size);
    if (size_is_unbounded(length))
        return size_is_unbounded(size);
    tl_size steps = size_plus(cx, length, -1);
    return !product_overflows(steps, step) &&
           assume_lt(cx, size_mul(cx, steps, step), size_sub(cx, size, first));
}

static bool check_range(tl_context *cx, int axis, tl_size size, tl_size first, tl_size length,
                        tl_size step)
{
    if (!assume_le(cx, tl_int(1), step))
        return tl_fail(cx, TL_BAD_VALUE, "step %s of axis %d must be at least 1",
                       show_size(step).text, axis);
    return range_fits(cx, size, first, length, step) ||
           tl_fail(cx, TL_OUT_OF_BOUNDS,
                   "%s elements from origin %s with step %s do not fit axis %d, of size %s",
                   show_size(length).text, show_size(first).text, show_size(step).text, axis,
                   show_size(size).text);
}

bool tl_layout_subview(tl_context *cx, tl_layout *layout, tl_sizes origin, tl_sizes shape,
                       tl_sizes steps)
{
    if (!check_length(cx, "origin", origin.count, layout->rank) ||
        !check_length(cx, "shape", shape.count, layout->rank) ||
        (steps.items && !check_length(cx, "steps", steps.count, layout->rank)) ||
        !check_shape(cx, shape))
        return false;
    tl_layout view;
    view_start(&view, layout->offset);
    for (int axis = 0; axis < layout->rank; axis++) {
        tl_size first = origin.items[axis], length = shape.items[axis];
        tl_size step = steps.items ? steps.items[axis] : tl_int(1);
        if (!check_range(cx, axis, layout->shape[axis], first, length, step))
            return false;
        view_add_range(cx, &view, layout->strides[axis], first, length, step);
    }
    return view_commit(cx, layout, &view);
}

static bool check_inside(tl_context *cx, const tl_layout *view, const tl_layout *source)
{
    tl_size first, last, lowest, highest;
    if (!tl_layout_bounds(cx, view, &first, &last))
        return tl_ok(cx);
    if (!tl_layout_bounds(cx, source, &lowest, &highest))
        return tl_fail(cx, TL_OUT_OF_BOUNDS, "the source is empty, so a view of it must be too");
    if (assume_le(cx, lowest, first) && assume_le(cx, last, highest))
        return tl_ok(cx);
    return tl_fail(cx, TL_OUT_OF_BOUNDS,
                   "addresses %s to %s must stay within the source's, %s to %s",
                   show_size(first).text, show_size(last).text, show_size(lowest).text,
                   show_size(highest).text);
}

bool tl_layout_as_strided(tl_context *cx, tl_layout *layout, tl_sizes shape, tl_sizes strides,
                          tl_size offset)
{
    tl_layout view;
    if (!tl_layout_strided(cx, &view, shape, strides, size_add(cx, layout->offset, offset)) ||
        !check_inside(cx, &view, layout))
        return false;
    layout_copy(layout, &view);
    return true;
}
