/* Making layouts, and the checks that keep every layout valid. */
#include "lib/layout/view.h"

#include <inttypes.h>

bool check_rank(tl_context *cx, size_t rank)
{
    return rank <= TL_MAX_RANK ||
           tl_fail(cx, TL_BAD_VALUE, "rank %zu is above the limit of %d", rank, TL_MAX_RANK);
}

bool check_length(tl_context *cx, const char *name, size_t length, int rank)
{
    return length == (size_t)rank ||
           tl_fail(cx, TL_SHAPE_MISMATCH,
                   "%s has length %zu, but needs one entry for each of %d axes", name, length,
                   rank);
}

bool check_shape(tl_context *cx, tl_sizes shape)
{
    if (!tl_ok(cx) || !check_rank(cx, shape.count))
        return false;
    tl_size product = tl_int(1);
    for (size_t axis = 0; axis < shape.count; axis++) {
        tl_size size = shape.items[axis];
        if (!assume_size(cx, size))
            return tl_fail(cx, TL_BAD_VALUE, "size %s of axis %zu is %s", show_size(size).text,
                           axis,
                           tl_size_is_constant(size) ? "negative" : "positive under no binding");
        if (tl_size_is_constant(size) && size.constant != 0)
            product = size_mul(cx, product, size);
    }
    return tl_ok(cx) || tl_fail_in(cx, "the product of shape %s", show_sizes(shape).text);
}

static bool check_addresses(tl_context *cx, const tl_layout *layout)
{
    tl_size lowest, highest;
    if (tl_layout_bounds(cx, layout, &lowest, &highest))
        size_sub(cx, size_plus(cx, highest, 1), lowest);
    return tl_ok(cx) ||
           tl_fail_in(cx, "the span of shape %s with strides %s and offset %s",
                      show_sizes(tl_layout_shape(layout)).text,
                      show_sizes(layout_strides(layout)).text, show_size(layout->offset).text);
}

bool tl_layout_is_concrete(const tl_layout *layout)
{
    for (int axis = 0; axis < layout->rank; axis++)
        if (!both_constant(layout->shape[axis], layout->strides[axis]))
            return false;
    return tl_size_is_constant(layout->offset);
}

bool view_commit(tl_context *cx, tl_layout *layout, tl_layout *view)
{
    if (!check_shape(cx, tl_layout_shape(view)) ||
        !(tl_layout_is_concrete(view) ? check_addresses(cx, view) : settle_unbounded(cx, view)))
        return false;
    layout_copy(layout, view);
    return true;
}

bool sizes_equal(tl_context *cx, tl_sizes a, tl_sizes b)
{
    bool equal = a.count == b.count;
    for (size_t i = 0; equal && i < a.count; i++)
        equal = always_equal(cx, a.items[i], b.items[i]);
    return equal;
}

bool tl_layout_equal(tl_context *cx, const tl_layout *a, const tl_layout *b)
{
    return sizes_equal(cx, tl_layout_shape(a), tl_layout_shape(b)) &&
           sizes_equal(cx, layout_strides(a), layout_strides(b)) &&
           always_equal(cx, a->offset, b->offset);
}

void dense_strides(tl_context *cx, tl_sizes shape, tl_order order, tl_size *strides)
{
    int rank = (int)shape.count;
    tl_size stride = tl_int(1);
    for (int step = 0; step < rank; step++) {
        int axis = axis_by_speed(rank, order, step);
        strides[axis] = stride;
        if (step + 1 < rank && !size_is(shape.items[axis], 0))
            stride = size_mul(cx, stride, shape.items[axis]);
    }
}

bool tl_layout_dense(tl_context *cx, tl_layout *layout, tl_sizes shape, tl_order order,
                     tl_size offset)
{
    if (!check_shape(cx, shape))
        return false;
    tl_size strides[TL_MAX_RANK];
    dense_strides(cx, shape, order, strides);
    return tl_layout_strided(cx, layout, shape, (tl_sizes){strides, shape.count}, offset);
}

bool tl_layout_strided(tl_context *cx, tl_layout *layout, tl_sizes shape, tl_sizes strides,
                       tl_size offset)
{
    if (!check_rank(cx, shape.count) ||
        !check_length(cx, "strides", strides.count, (int)shape.count))
        return false;
    tl_layout view;
    view_start(&view, offset);
    for (size_t axis = 0; axis < shape.count; axis++)
        view_add_axis(&view, shape.items[axis], strides.items[axis]);
    return check_major_axis(cx, &view) && view_commit(cx, layout, &view);
}

bool tl_axis_resolve(tl_context *cx, int64_t axis, int rank, int *resolved)
{
    if (axis < -rank || axis >= rank)
        return tl_fail(cx, TL_BAD_AXIS, "axis %" PRId64 " is out of range for rank %d", axis, rank);
    *resolved = (int)(axis < 0 ? axis + rank : axis);
    return true;
}

tl_size tl_layout_size(tl_context *cx, const tl_layout *layout, int64_t axis)
{
    int place;
    return tl_axis_resolve(cx, axis, layout->rank, &place) ? layout->shape[place] : tl_int(0);
}

tl_size tl_layout_stride(tl_context *cx, const tl_layout *layout, int64_t axis)
{
    int place;
    return tl_axis_resolve(cx, axis, layout->rank, &place) ? layout->strides[place] : tl_int(0);
}

void text_write_layout(text_writer *out, const tl_layout *layout)
{
    text_write(out, "shape=");
    text_write_sizes(out, tl_layout_shape(layout));
    text_write(out, " strides=");
    text_write_sizes(out, layout_strides(layout));
    text_write(out, " offset=");
    text_write_size(out, layout->offset);
}

size_t tl_layout_print(const tl_layout *layout, char *text, size_t capacity)
{
    text_writer out = {text, capacity, 0};
    text_write_layout(&out, layout);
    return text_finish(&out);
}
