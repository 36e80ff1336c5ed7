#include "lib/layout/nesting.h"

#include "lib/layout/decide.h"
#include "lib/layout/view.h"

static void list_moving_axes(tl_context *cx, const tl_layout *layout, nesting *found)
{
    found->count = found->nested = 0;
    for (int axis = 0; axis < layout->rank; axis++) {
        if (always_equal(cx, layout->shape[axis], tl_int(1)))
            continue;
        tl_size step = size_abs(cx, layout->strides[axis]),
                last = size_plus(cx, layout->shape[axis], -1);
        found->axes[found->count++] = (moving_axis){axis, step, last, size_mul(cx, step, last)};
    }
}

static void promote(nesting *found, int chosen)
{
    moving_axis next = found->axes[chosen];
    found->axes[chosen] = found->axes[found->nested];
    found->axes[found->nested++] = next;
}

void find_nesting(tl_context *cx, const tl_layout *layout, nesting *found)
{
    list_moving_axes(cx, layout, found);
    tl_size reach = tl_int(0);
    for (int i = 0; i < found->count; i++)
        reach = size_add(cx, reach, found->axes[i].reach);
    for (int i = 0; i < found->count && tl_ok(cx); i++) {
        tl_size others = size_sub(cx, reach, found->axes[i].reach);
        if (always_lt(cx, others, found->axes[i].step)) {
            reach = others;
            promote(found, i);
            i = found->nested - 1;
        }
    }
}

/* Taken from the smallest stride up, each axis must start no later than those before it end. */
static bool is_gapless(tl_context *cx, const tl_layout *layout)
{
    if (layout_is_empty(layout))
        return true;
    nesting found;
    list_moving_axes(cx, layout, &found);
    tl_size extent = tl_int(1);
    for (int i = 0; i < found.count; i++)
        if (always_le(cx, found.axes[i].step, extent)) {
            extent = size_add(cx, extent, found.axes[i].reach);
            promote(&found, i);
            i = found.nested - 1;
        }
    return found.nested == found.count;
}

tl_truth tl_layout_is_gapless(tl_context *cx, const tl_layout *layout)
{
    tl_truth answer;
    decide(cx, layout, &(question){is_gapless, &answer}, 1);
    return answer;
}
