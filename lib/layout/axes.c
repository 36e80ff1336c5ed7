/* View operations that reorder, add, drop or stretch whole axes. */
#include "lib/layout/view.h"

#include <inttypes.h>

bool tl_layout_transpose(tl_context *cx, tl_layout *layout, const int64_t *axes, size_t count)
{
    if (axes && !check_length(cx, "the list of axes", count, layout->rank))
        return false;
    tl_layout view;
    view_start(&view, layout->offset);
    uint64_t taken = 0;
    for (int i = 0; i < layout->rank; i++) {
        int axis;
        if (!tl_axis_resolve(cx, axes ? axes[i] : -1 - i, layout->rank, &axis))
            return false;
        if (taken >> axis & 1)
            return tl_fail(cx, TL_BAD_AXIS, "axis %d is repeated; name each axis once", axis);
        taken |= UINT64_C(1) << axis;
        view_keep_axis(&view, layout, axis);
    }
    layout_copy(layout, &view);
    return true;
}

bool tl_layout_flip(tl_context *cx, tl_layout *layout, int64_t axis)
{
    int flipped;
    if (!tl_axis_resolve(cx, axis, layout->rank, &flipped))
        return false;
    tl_layout view;
    view_start(&view, layout->offset);
    for (int i = 0; i < layout->rank; i++) {
        tl_size size = layout->shape[i];
        if (i == flipped)
            view_add_range(cx, &view, layout->strides[i], size_plus(cx, size, -1), size,
                           tl_int(-1));
        else
            view_keep_axis(&view, layout, i);
    }
    return view_commit(cx, layout, &view);
}

static void move_axis(tl_layout *layout, int from, int to)
{
    layout->shape[to] = layout->shape[from];
    layout->strides[to] = layout->strides[from];
}

bool tl_layout_unsqueeze(tl_context *cx, tl_layout *layout, int64_t axis)
{
    int added;
    if (!tl_axis_resolve(cx, axis, layout->rank + 1, &added) ||
        !check_rank(cx, (size_t)layout->rank + 1))
        return false;
    for (int i = layout->rank++; i > added; i--)
        move_axis(layout, i - 1, i);
    layout->shape[added] = tl_int(1);
    layout->strides[added] = tl_int(0);
    return true;
}

bool tl_layout_squeeze(tl_context *cx, tl_layout *layout, int64_t axis)
{
    int dropped;
    if (!tl_axis_resolve(cx, axis, layout->rank, &dropped))
        return false;
    if (!always_equal(cx, layout->shape[dropped], tl_int(1)))
        return tl_fail(cx, TL_SHAPE_MISMATCH,
                       "axis %" PRId64 " has size %s; only an axis of size 1 can be squeezed", axis,
                       show_size(layout->shape[dropped]).text);
    layout->rank--;
    for (int i = dropped; i < layout->rank; i++)
        move_axis(layout, i + 1, i);
    return true;
}

void tl_layout_squeeze_all(tl_layout *layout)
{
    int kept = 0;
    for (int axis = 0; axis < layout->rank; axis++)
        if (!size_is(layout->shape[axis], 1))
            move_axis(layout, axis, kept++);
    layout->rank = kept;
}

static bool refuse_broadcast(tl_context *cx, const tl_layout *layout, tl_sizes shape,
                             const char *rule)
{
    return tl_fail(cx, TL_SHAPE_MISMATCH, "shape %s does not broadcast to %s: %s",
                   show_sizes(tl_layout_shape(layout)).text, show_sizes(shape).text, rule);
}

bool tl_layout_broadcast(tl_context *cx, tl_layout *layout, tl_sizes shape)
{
    if (!check_shape(cx, shape))
        return false;
    int added = (int)shape.count - layout->rank;
    if (added < 0)
        return refuse_broadcast(cx, layout, shape, "broadcasting cannot drop axes");
    tl_layout view;
    view_start(&view, layout->offset);
    for (int axis = -added; axis < layout->rank; axis++) {
        tl_size size = shape.items[axis + added];
        if (axis >= 0 && always_equal(cx, layout->shape[axis], size))
            view_add_axis(&view, size, layout->strides[axis]);
        else if (axis < 0 || always_equal(cx, layout->shape[axis], tl_int(1)))
            view_add_axis(&view, size, tl_int(0));
        else
            return refuse_broadcast(cx, layout, shape,
                                    "aligned at the right, each size must match or be 1");
    }
    return (tl_layout_unbounded_axis(layout) >= 0 || check_major_axis(cx, &view)) &&
           view_commit(cx, layout, &view);
}
