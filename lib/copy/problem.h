/* A copy in normal form, which every backend starts from. It knows nothing of processors. */
#ifndef LIB_COPY_PROBLEM_H
#define LIB_COPY_PROBLEM_H

#include <tensorlayout/copy.h>

struct copy_axis {
    int64_t size;
    int64_t to, from; /* strides, in elements */
};

/* The same elements, visited from the other end, to which the offsets are moved. */
static inline struct copy_axis copy_axis_turn_round(struct copy_axis axis, int64_t *to_offset,
                                                    int64_t *from_offset)
{
    *to_offset += (axis.size - 1) * axis.to;
    *from_offset += (axis.size - 1) * axis.from;
    return (struct copy_axis){axis.size, -axis.to, -axis.from};
}

/*
 * In normal form, axes[0] is the innermost axis of the destination, whose strides are positive
 * and ascending. Source strides may be negative or 0. No two neighbours could be merged, and
 * every size is at least 2, except that a copy of 0 or 1 elements has one axis of that size.
 */
struct copy_problem {
    tl_dtype to_type, from_type;
    int64_t to_offset, from_offset; /* the addresses of index 0, in elements */
    int64_t count;
    int rank;
    struct copy_axis axes[TL_MAX_RANK];
};

/* Checks that the views are concrete, of one shape and convertible. The result is normal. */
bool copy_problem_init(tl_context *cx, struct copy_problem *problem, const tl_view *to,
                       const tl_view *from);

/* Takes any axes in any order, and sets `count`. */
void copy_problem_normalize(struct copy_problem *problem);

/* Merges neighbours that continue one another on both sides. It keeps their order. */
void copy_problem_merge(struct copy_problem *problem);

/* Makes it the copy in the other direction, which is not in normal form. */
void copy_problem_exchange_sides(struct copy_problem *problem);

#endif
