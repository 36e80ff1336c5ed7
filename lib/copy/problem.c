#include "lib/copy/problem.h"

static bool is_concrete(const tl_layout *layout)
{
    bool concrete = tl_size_is_constant(layout->offset);
    for (int i = 0; i < layout->rank; i++)
        concrete = concrete && tl_size_is_constant(layout->shape[i]) &&
                   tl_size_is_constant(layout->strides[i]);
    return concrete;
}

static bool have_one_shape(const tl_layout *a, const tl_layout *b)
{
    bool same = a->rank == b->rank;
    for (int i = 0; same && i < a->rank; i++)
        same = a->shape[i].constant == b->shape[i].constant;
    return same;
}

static bool refuse_shapes(tl_context *cx, const tl_layout *to, const tl_layout *from)
{
    if (to->rank != from->rank)
        return tl_fail(cx, TL_SHAPE_MISMATCH,
                       "the destination has rank %d and the source rank %d; they must be equal",
                       to->rank, from->rank);
    int axis = 0;
    while (to->shape[axis].constant == from->shape[axis].constant)
        axis++;
    return tl_fail(cx, TL_SHAPE_MISMATCH,
                   "axis %d has size %lld in the destination and %lld in the source; the shapes "
                   "must be equal",
                   axis, (long long)to->shape[axis].constant,
                   (long long)from->shape[axis].constant);
}

bool copy_problem_init(tl_context *cx, struct copy_problem *problem, const tl_view *to,
                       const tl_view *from)
{
    if (!is_concrete(&to->layout) || !is_concrete(&from->layout))
        return tl_fail(cx, TL_UNBOUND_SYMBOL, "a copy needs layouts with every symbol bound");
    if (!have_one_shape(&to->layout, &from->layout))
        return refuse_shapes(cx, &to->layout, &from->layout);
    if (!tl_dtype_require_convertible(cx, from->dtype, to->dtype))
        return false;

    problem->to_type = to->dtype;
    problem->from_type = from->dtype;
    problem->to_offset = to->layout.offset.constant;
    problem->from_offset = from->layout.offset.constant;
    problem->rank = to->layout.rank;
    for (int i = 0, source = problem->rank - 1; source >= 0; i++, source--)
        problem->axes[i] = (struct copy_axis){to->layout.shape[source].constant,
                                              to->layout.strides[source].constant,
                                              from->layout.strides[source].constant};
    copy_problem_normalize(problem);
    return true;
}

static void insert_sorted(struct copy_problem *problem, struct copy_axis axis)
{
    int place = problem->rank++;
    for (; place > 0 && problem->axes[place - 1].to > axis.to; place--)
        problem->axes[place] = problem->axes[place - 1];
    problem->axes[place] = axis;
}

void copy_problem_normalize(struct copy_problem *problem)
{
    int rank = problem->rank;
    problem->count = 1;
    for (int i = 0; i < rank; i++)
        problem->count *= problem->axes[i].size;

    problem->rank = 0;
    if (problem->count < 2) {
        insert_sorted(problem, (struct copy_axis){problem->count, 1, 1});
        return;
    }
    for (int i = 0; i < rank; i++) {
        struct copy_axis axis = problem->axes[i];
        if (axis.size == 1)
            continue;
        if (axis.to < 0)
            axis = copy_axis_turn_round(axis, &problem->to_offset, &problem->from_offset);
        insert_sorted(problem, axis);
    }
    copy_problem_merge(problem);
}

/* One step past the end of an axis need not fit int64. */
static bool follows(int64_t stride, int64_t inner_size, int64_t inner_stride)
{
    int64_t end;
    return !__builtin_mul_overflow(inner_size, inner_stride, &end) && end == stride;
}

void copy_problem_merge(struct copy_problem *problem)
{
    int kept = problem->rank > 0;
    for (int i = 1; i < problem->rank; i++) {
        struct copy_axis axis = problem->axes[i], *inner = &problem->axes[kept - 1];
        if (follows(axis.to, inner->size, inner->to) &&
            follows(axis.from, inner->size, inner->from))
            inner->size *= axis.size;
        else
            problem->axes[kept++] = axis;
    }
    problem->rank = kept;
}

void copy_problem_exchange_sides(struct copy_problem *problem)
{
    tl_dtype type = problem->to_type;
    int64_t offset = problem->to_offset;
    problem->to_type = problem->from_type;
    problem->to_offset = problem->from_offset;
    problem->from_type = type;
    problem->from_offset = offset;
    for (struct copy_axis *axis = problem->axes; axis < problem->axes + problem->rank; axis++)
        *axis = (struct copy_axis){axis->size, axis->from, axis->to};
}
