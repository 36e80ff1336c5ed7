/* Whether addresses repeat, leave gaps or are shared, as far as the strides alone show it. */
#include "lib/layout/view.h"

/* The axes that step, with positive strides, by rising stride. */
static void sort_axes(const tl_layout *layout, tl_layout *sorted)
{
    view_start(sorted, layout->offset);
    for (int axis = 0; axis < layout->rank; axis++) {
        if (size_is(layout->shape[axis], 1))
            continue;
        int64_t stride = (int64_t)magnitude(layout->strides[axis].constant);
        int place = sorted->rank++;
        for (; place > 0 && sorted->strides[place - 1].constant > stride; place--) {
            sorted->shape[place] = sorted->shape[place - 1];
            sorted->strides[place] = sorted->strides[place - 1];
        }
        sorted->shape[place] = layout->shape[axis];
        sorted->strides[place] = tl_int(stride);
    }
}

/* Finds the first axis whose stride is below (sign -1) or above (1) the extent of those before. */
static bool any_stride_is(const tl_layout *layout, int sign)
{
    if (layout_is_empty(layout))
        return false;
    tl_layout sorted;
    sort_axes(layout, &sorted);
    int64_t extent = 1;
    for (int axis = 0; axis < sorted.rank; axis++) {
        int64_t stride = sorted.strides[axis].constant;
        if ((stride - extent) * sign > 0)
            return true;
        extent += (sorted.shape[axis].constant - 1) * stride;
    }
    return false;
}

tl_truth tl_layout_is_injective(tl_context *cx, const tl_layout *layout)
{
    (void)cx;
    if (!any_stride_is(layout, -1))
        return TL_TRUE;
    for (int axis = 0; axis < layout->rank; axis++)
        if (size_is(layout->strides[axis], 0) && !size_is(layout->shape[axis], 1))
            return TL_FALSE;
    return TL_UNKNOWN;
}

tl_truth tl_layout_is_gapless(tl_context *cx, const tl_layout *layout)
{
    (void)cx;
    return any_stride_is(layout, 1) ? TL_FALSE : TL_TRUE;
}

tl_truth tl_layout_overlap(tl_context *cx, const tl_layout *a, const tl_layout *b)
{
    tl_size a_low, a_high, b_low, b_high;
    if (!tl_layout_bounds(cx, a, &a_low, &a_high) || !tl_layout_bounds(cx, b, &b_low, &b_high) ||
        always_lt(cx, a_high, b_low) || always_lt(cx, b_high, a_low))
        return TL_FALSE;
    return always_equal(cx, a->offset, b->offset) ? TL_TRUE : TL_UNKNOWN;
}
