#include "lib/copy/stretch.h"

#include <stdlib.h>
#include <sys/param.h>

static void describe_packing(struct copy_problem *problem, const tl_view *view, tl_dtype packed)
{
    problem->to_type = packed;
    problem->from_type = view->dtype;
    problem->to_offset = 0;
    problem->from_offset = view->layout.offset.constant;
    problem->count = 1;
    problem->rank = 0;
    for (int i = view->layout.rank - 1; i >= 0; i--) {
        int64_t size = view->layout.shape[i].constant;
        if (size != 1)
            problem->axes[problem->rank++] =
                (struct copy_axis){size, problem->count, view->layout.strides[i].constant};
        problem->count *= size;
    }
    if (problem->count < 2)
        copy_problem_normalize(problem);
    copy_problem_merge(problem);
}

void copy_stretch_init(struct copy_stretch *stretch, const tl_view *view, const tl_piece *piece,
                       enum copy_direction direction)
{
    describe_packing(&stretch->whole, view, piece->dtype);
    stretch->direction = direction;
    stretch->first = stretch->next = piece->first;
    stretch->end = piece->first + piece->count;
}

/* The outermost axis along which the stretch can take a whole step from where it is. */
static int stepping_axis(const struct copy_stretch *stretch)
{
    int axis = stretch->whole.rank - 1;
    for (; axis > 0; axis--) {
        int64_t step = stretch->whole.axes[axis].to;
        if (step <= stretch->end - stretch->next && stretch->next % step == 0)
            break;
    }
    return axis;
}

static int64_t coordinate(const struct copy_axis *axis, int64_t position)
{
    return position / axis->to % axis->size;
}

bool copy_stretch_next(struct copy_stretch *stretch, struct copy_problem *box)
{
    if (stretch->next == stretch->end)
        return false;
    *box = stretch->whole;
    box->rank = stepping_axis(stretch) + 1;
    box->to_offset = stretch->next - stretch->first;
    for (int i = box->rank - 1; i < stretch->whole.rank; i++)
        box->from_offset += coordinate(&box->axes[i], stretch->next) * box->axes[i].from;

    struct copy_axis *outer = &box->axes[box->rank - 1];
    outer->size = MIN(outer->size - coordinate(outer, stretch->next),
                      (stretch->end - stretch->next) / outer->to);
    stretch->next += outer->size * outer->to;
    if (stretch->direction == COPY_UNPACK)
        copy_problem_exchange_sides(box);
    copy_problem_normalize(box);
    return true;
}

/* The shortest stretch that has `run` addresses' worth of each axis with a shorter stride. */
static int64_t length_for_run(const struct copy_problem *whole, int64_t run)
{
    int64_t length = 1;
    for (const struct copy_axis *axis = whole->axes; axis < whole->axes + whole->rank; axis++) {
        int64_t stride = llabs(axis->from);
        if (stride > 0 && stride < run)
            length = MAX(length, MIN(axis->size, howmany(run, stride)) * axis->to);
    }
    return length;
}

int64_t copy_stretch_length(const tl_view *view, int64_t run, int64_t usual, int64_t most)
{
    struct copy_problem whole;
    describe_packing(&whole, view, view->dtype);
    int64_t needed = length_for_run(&whole, run);
    while (needed > most && run > 1)
        needed = length_for_run(&whole, run /= 2);
    int64_t length = MIN(MAX(needed, usual), most);
    length -= length % needed;

    int axis = whole.rank - 1;
    while (whole.axes[axis].to > length)
        axis--;
    return length - length % whole.axes[axis].to;
}
