/* The rules for an axis that has no end. */
#include "lib/layout/view.h"

int tl_layout_unbounded_axis(const tl_layout *layout)
{
    for (int axis = 0; axis < layout->rank; axis++)
        if (size_is_unbounded(layout->shape[axis]))
            return axis;
    return -1;
}

static bool check_lengths_stay_in_shape(tl_context *cx, const tl_layout *view)
{
    if (size_is_unbounded(view->offset))
        return tl_fail(
            cx, TL_BAD_AXIS,
            "the offset cannot depend on \"inf\": an unbounded axis has no end to count from");
    for (int axis = 0; axis < view->rank; axis++)
        if (size_is_unbounded(view->strides[axis]))
            return tl_fail(
                cx, TL_BAD_AXIS,
                "the stride of axis %d would be \"inf\": only the major axis can be unbounded",
                axis);
    return true;
}

bool settle_unbounded(tl_context *cx, tl_layout *view)
{
    int endless = tl_layout_unbounded_axis(view);
    for (int axis = endless + 1; axis < view->rank; axis++)
        if (size_is_unbounded(view->shape[axis]))
            return tl_fail(cx, TL_BAD_AXIS, "axes %d and %d are both \"inf\"; only one can be",
                           endless, axis);
    if (endless >= 0)
        view->shape[endless] = tl_size_unbounded(cx);
    return check_lengths_stay_in_shape(cx, view) && tl_ok(cx);
}

bool check_major_axis(tl_context *cx, const tl_layout *layout)
{
    int endless = tl_layout_unbounded_axis(layout);
    if (endless < 0)
        return true;
    if (!check_shape(cx, tl_layout_shape(layout)) || !check_lengths_stay_in_shape(cx, layout))
        return false;
    tl_size major = size_abs(cx, layout->strides[endless]);
    for (int axis = 0; axis < layout->rank; axis++)
        if (!assume_le(cx, size_abs(cx, layout->strides[axis]), major))
            return tl_fail(cx, TL_BAD_AXIS,
                           "axis %d is \"inf\", so it must have the largest absolute stride of %s",
                           endless, show_sizes(layout_strides(layout)).text);
    return true;
}

bool tl_layout_default(tl_context *cx, tl_layout *layout, tl_sizes shape, tl_size offset)
{
    if (!check_shape(cx, shape))
        return false;
    tl_size strides[TL_MAX_RANK], stride = tl_int(1);
    for (size_t axis = shape.count; axis-- > 0;) {
        strides[axis] = stride;
        if (!size_is(shape.items[axis], 0) && !size_is_unbounded(shape.items[axis]))
            stride = size_mul(cx, stride, shape.items[axis]);
    }
    for (size_t axis = 0; axis < shape.count; axis++)
        if (size_is_unbounded(shape.items[axis]))
            strides[axis] = stride;
    return tl_layout_strided(cx, layout, shape, (tl_sizes){strides, shape.count}, offset);
}
