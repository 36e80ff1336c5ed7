/* Where elements lie: one address, and the range of them all. */
#include "lib/layout/view.h"

bool check_index(tl_context *cx, const tl_layout *layout, int axis, tl_size index, tl_size given)
{
    return (assume_le(cx, tl_int(0), index) && assume_lt(cx, index, layout->shape[axis])) ||
           tl_fail(cx, TL_OUT_OF_BOUNDS, "index %s is out of bounds for axis %d, of size %s",
                   show_size(given).text, axis, show_size(layout->shape[axis]).text);
}

bool tl_layout_resolve(tl_context *cx, const tl_layout *layout, tl_sizes index, bool partial,
                       tl_size *address)
{
    bool leading = partial && index.count < (size_t)layout->rank;
    if (!leading && !check_length(cx, "the index", index.count, layout->rank))
        return false;
    tl_size sum = layout->offset;
    for (int axis = 0; axis < (int)index.count; axis++) {
        tl_size position = index.items[axis];
        if (!check_index(cx, layout, axis, position, position))
            return false;
        sum = size_add(cx, sum, size_mul(cx, position, layout->strides[axis]));
    }
    *address = sum;
    return tl_ok(cx) && (tl_size_is_constant(sum) || size_pay_for_result(cx, sum));
}

tl_size sizes_product(tl_context *cx, tl_sizes sizes)
{
    tl_size product = tl_int(1);
    for (size_t i = 0; i < sizes.count; i++)
        product = size_mul(cx, product, sizes.items[i]);
    return product;
}

tl_size tl_layout_count(tl_context *cx, const tl_layout *layout)
{
    return sizes_product(cx, tl_layout_shape(layout));
}

bool tl_layout_bounds(tl_context *cx, const tl_layout *layout, tl_size *lowest, tl_size *highest)
{
    if (layout_is_empty(layout))
        return false;
    tl_size low = layout->offset, high = layout->offset;
    for (int axis = 0; axis < layout->rank; axis++) {
        tl_size last = size_plus(cx, layout->shape[axis], -1), stride = layout->strides[axis];
        if (!always_le(cx, tl_int(0), stride)) {
            low = size_add(cx, low, size_mul(cx, last, size_min(cx, stride, tl_int(0))));
            stride = size_max(cx, stride, tl_int(0));
        }
        high = size_add(cx, high, size_mul(cx, last, stride));
    }
    *lowest = low;
    *highest = high;
    return tl_ok(cx);
}

bool tl_layout_require_within(tl_context *cx, const tl_layout *layout, tl_size elements)
{
    if (!assume_le(cx, tl_int(0), elements))
        return tl_fail(cx, TL_BAD_VALUE, "a buffer cannot have %s elements",
                       show_size(elements).text);
    tl_size lowest, highest;
    if (!tl_layout_bounds(cx, layout, &lowest, &highest))
        return tl_ok(cx);
    if (assume_le(cx, tl_int(0), lowest) && assume_lt(cx, highest, elements))
        return tl_ok(cx);
    return tl_fail(cx, TL_OUT_OF_BOUNDS, "addresses %s to %s must lie in a buffer of %s elements",
                   show_size(lowest).text, show_size(highest).text, show_size(elements).text);
}
