/* NumPy's basic indexing: negative numbers count from the end, and ranges are clamped. */
#include "lib/layout/slice_text.h"
#include "lib/layout/view.h"

static tl_size from_either_end(tl_context *cx, int64_t position, tl_size size)
{
    return position < 0 ? size_plus(cx, size, position) : tl_int(position);
}

/*
 * Each bound is clamped on its own side only. Past the other side the range is empty anyway, and
 * leaving that clamp out keeps symbolic results simple.
 */
static tl_size lower_bound(tl_context *cx, int64_t position, tl_size size, tl_size lowest)
{
    if (position == -SLICE_FAR)
        return lowest;
    return size_max(cx, from_either_end(cx, position, size), lowest);
}

static tl_size upper_bound(tl_context *cx, int64_t position, tl_size size, tl_size highest)
{
    if (position == SLICE_FAR)
        return highest;
    return size_min(cx, from_either_end(cx, position, size), highest);
}

static tl_size range_length(tl_context *cx, tl_size low, tl_size high, int64_t step)
{
    if (always_le(cx, high, low))
        return tl_int(0);
    tl_size distance = size_sub(cx, high, low);
    if (step == 1)
        return distance;
    if (step == SLICE_FAR)
        return size_min(cx, distance, tl_int(1));
    return size_plus(cx, tl_size_floordiv(cx, size_plus(cx, distance, -1), tl_int(step)), 1);
}

/* A range such as 1:2 has one element if any. A size of 1 hides that "if", so it is listed. */
static tl_size settle_length(tl_context *cx, tl_size length)
{
    if (!length.terms)
        return length;
    if (always_le(cx, length, tl_int(1)))
        return tl_int(assume_le(cx, tl_int(1), length));
    return assume_size(cx, length) ? length : tl_int(0);
}

static void take_range(tl_context *cx, tl_layout *view, const slice_item *range, tl_size size,
                       tl_size stride)
{
    if (range->start == -SLICE_FAR && range->stop == SLICE_FAR && range->step == 1) {
        view_add_axis(view, size, stride);
        return;
    }
    tl_size first, length;
    if (range->step > 0) {
        first = lower_bound(cx, range->start, size, tl_int(0));
        length = range_length(cx, first, upper_bound(cx, range->stop, size, size), range->step);
    } else {
        first = upper_bound(cx, range->start, size, size_plus(cx, size, -1));
        length =
            range_length(cx, lower_bound(cx, range->stop, size, tl_int(-1)), first, -range->step);
    }
    view_add_range(cx, view, stride, first, settle_length(cx, length), tl_int(range->step));
}

static void take_index(tl_context *cx, tl_layout *view, const tl_layout *source, int axis,
                       int64_t given)
{
    if (given == SLICE_FAR || given == -SLICE_FAR) {
        tl_set_error(cx, TL_OUT_OF_BOUNDS,
                     "the index for axis %d is past any size that 64 bits hold", axis);
        return;
    }
    tl_size index = from_either_end(cx, given, source->shape[axis]);
    if (check_index(cx, source, axis, index, tl_int(given)))
        view->offset = size_add(cx, view->offset, size_mul(cx, index, source->strides[axis]));
}

bool tl_layout_slice(tl_context *cx, tl_layout *layout, const char *index)
{
    slice_items slice;
    if (!slice_parse(cx, index, layout->rank, &slice))
        return false;
    tl_layout view;
    view_start(&view, layout->offset);
    int axis = 0;
    for (const slice_item *item = slice.items; item < slice.items + slice.count; item++) {
        switch (item->kind) {
        case SLICE_INDEX:
            take_index(cx, &view, layout, axis++, item->start);
            break;
        case SLICE_RANGE:
            take_range(cx, &view, item, layout->shape[axis], layout->strides[axis]);
            axis++;
            break;
        case SLICE_NEW_AXIS:
            view_add_axis(&view, tl_int(1), tl_int(0));
            break;
        case SLICE_ELLIPSIS:
            for (int named = slice.indices + slice.ranges; named < layout->rank; named++)
                view_keep_axis(&view, layout, axis++);
            break;
        }
    }
    while (axis < layout->rank)
        view_keep_axis(&view, layout, axis++);
    return view_commit(cx, layout, &view);
}
