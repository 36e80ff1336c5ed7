/*
 * What the view operations share. Each builds its result in a scratch layout, axis by axis, and
 * commits it, so that a failure leaves the source as it was.
 */
#ifndef LIB_LAYOUT_VIEW_H
#define LIB_LAYOUT_VIEW_H

#include "lib/expr/arithmetic.h"
#include "lib/expr/text.h"

#include <tensorlayout/layout.h>

static inline void view_start(tl_layout *view, tl_size offset)
{
    view->rank = 0;
    view->offset = offset;
}

static inline void view_add_axis(tl_layout *view, tl_size size, tl_size stride)
{
    view->shape[view->rank] = size;
    view->strides[view->rank++] = stride;
}

static inline void view_keep_axis(tl_layout *view, const tl_layout *source, int axis)
{
    view_add_axis(view, source->shape[axis], source->strides[axis]);
}

/* Adds `length` elements of the source's axis: `first`, `first + step` and so on. */
void view_add_range(tl_context *cx, tl_layout *view, tl_size stride, tl_size first, tl_size length,
                    tl_size step);

/* Copies only the axes in use. It is the commit of a view that is valid by construction. */
static inline void layout_copy(tl_layout *to, const tl_layout *from)
{
    view_start(to, from->offset);
    for (int axis = 0; axis < from->rank; axis++)
        view_keep_axis(to, from, axis);
}

/* Copies the view into `layout` if it is valid and no error is recorded. */
bool view_commit(tl_context *cx, tl_layout *layout, tl_layout *view);

/* Checks that an unbounded axis, if there is one, has the stride of largest magnitude. */
bool check_major_axis(tl_context *cx, const tl_layout *layout);

/* Makes a size such as `inf - 1` plain "inf", and refuses any other use of an unbounded length. */
bool settle_unbounded(tl_context *cx, tl_layout *view);

bool check_rank(tl_context *cx, size_t rank);

/* Checks the rank, the signs and the product. */
bool check_shape(tl_context *cx, tl_sizes shape);

/* Checks that the list called `name` has one entry for each axis. */
bool check_length(tl_context *cx, const char *name, size_t length, int rank);

/* Checks that `index` lies on the axis. The message quotes `given`, which may be negative. */
bool check_index(tl_context *cx, const tl_layout *layout, int axis, tl_size index, tl_size given);

static inline bool layout_is_empty(const tl_layout *layout)
{
    for (int axis = 0; axis < layout->rank; axis++)
        if (size_is(layout->shape[axis], 0))
            return true;
    return false;
}

static inline tl_sizes layout_strides(const tl_layout *layout)
{
    return (tl_sizes){layout->strides, (size_t)layout->rank};
}

/* The axis that comes `step` places after the fastest one, in that order. */
static inline int axis_by_speed(int rank, tl_order order, int step)
{
    return order == TL_ROW_MAJOR ? rank - 1 - step : step;
}

void text_write_layout(text_writer *out, const tl_layout *layout);

bool sizes_equal(tl_context *cx, tl_sizes a, tl_sizes b);

void dense_strides(tl_context *cx, tl_sizes shape, tl_order order, tl_size *strides);

tl_size sizes_product(tl_context *cx, tl_sizes sizes);

/* Divides by the product of the sizes, and assumes that nothing remains unless something must. */
bool divide_by_sizes(tl_context *cx, tl_size count, tl_sizes sizes, tl_size *quotient);

#endif
