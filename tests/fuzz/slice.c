/* NumPy's basic indexing. A slice is a box of its source, with each axis in its old order. */
#include "tests/fuzz/views.h"

static bool apply(tl_context *cx, tl_layout *layout, const void *index)
{
    return tl_layout_slice(cx, layout, index);
}

static int64_t coordinate(const tl_layout *source, int axis, __int128 address)
{
    return (int64_t)(address / source->strides[axis].constant % source->shape[axis].constant);
}

static bool is_inside(const tl_layout *source, __int128 address)
{
    return address >= 0 && address < views_count(source);
}

/* The one axis of the source on which two addresses differ, or -1. */
static int axis_between(const tl_layout *source, __int128 first, __int128 last)
{
    int found = -1, differences = 0;
    for (int axis = 0; axis < source->rank; axis++)
        if (coordinate(source, axis, first) != coordinate(source, axis, last)) {
            found = axis;
            differences++;
        }
    return differences == 1 ? found : -1;
}

static bool is_box(const tl_layout *source, const tl_layout *view)
{
    __int128 first = view->offset.constant;
    for (int axis = 0, previous = -1; axis < view->rank; axis++) {
        int64_t stride = view->strides[axis].constant;
        __int128 last = first + (__int128)stride * (view->shape[axis].constant - 1);
        if (view->shape[axis].constant == 1)
            continue;
        int along = is_inside(source, last) ? axis_between(source, first, last) : -1;
        if (along <= previous || stride % source->strides[along].constant != 0)
            return false;
        previous = along;
    }
    return true;
}

static void check(const tl_layout *source, const tl_layout *view, const void *index)
{
    (void)index;
    PROPERTY(views_count(view) == 0 ||
                 (is_inside(source, view->offset.constant) && is_box(source, view)),
             "%s is no box of %s", views_show(view).text, views_show(source).text);
}

void fuzz_slice(char *input, size_t length)
{
    (void)length;
    views_try(&(view_operation){input, apply, check});
}
