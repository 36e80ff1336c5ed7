/*
 * How a processor makes a copy.
 *
 * Every copy is seen as matrices of cells. A row is contiguous in the destination, or at least
 * evenly spaced. Rows are taken in the order in which they lie in the source. Rows and columns may
 * each stand for several axes, so short axes still make long rows and full tiles.
 *
 * A matrix is cut into panels, which fit the core's own cache and are the unit of prefetching and
 * of sharing among threads. A panel is cut into strips, each of which a kernel moves at one go:
 * straight to the destination, or to a stage from which it is converted, scattered or streamed.
 */
#ifndef LIB_COPY_CPU_PLAN_H
#define LIB_COPY_CPU_PLAN_H

#include "lib/copy/cpu/shuffle.h"

#include <sys/param.h>

enum {
    MOST_PANEL_ROWS = STREAM_SLOTS,
    MOST_TABLE_COLUMNS = 512,
    MOST_STRIP_ROWS = 256,
    STAGE_SIZE = 24 << 10,
};

/* Axes that count as one, innermost first. Their strides count bytes. */
struct axis_group {
    int rank;
    int64_t count;
    struct copy_axis axes[TL_MAX_RANK];
};

/* A range cut into parts of `size`, of which the last takes whatever is left. */
struct cut {
    int64_t size, parts;
};

struct plan {
    /* Set by the caller. */
    const struct kernels *kernels;
    bool prefetches, streams; /* wishes, which planning may turn down */

    bool scatters; /* the cells of a row have gaps between them */
    enum method method;
    tl_dtype to_type, from_type;
    int64_t to_offset, from_offset; /* bytes */
    int64_t to_cell, from_cell;
    struct axis_group cell, columns, rows, outer;
    int64_t row_run; /* the count of the first row axes, which are evenly spaced in the source */

    struct cut column_cut, row_cut;
    int64_t strip_rows, strip_columns;
    int64_t burst_rows;  /* the rows of a strip that are written between two prefetches */
    int64_t slot_period; /* rows this far apart stream through one slot: each continues the last */
    struct shuffle shuffle;
};

/* The problem is not empty. */
void plan_init(struct plan *plan, const struct copy_problem *problem);

/* The second half of planning: the sizes of panels and strips. */
void plan_cut(struct plan *plan);

/* The size of the next part, which takes along a remainder of less than half a part. */
static inline int64_t next_part(int64_t left, int64_t size)
{
    return left < size + size / 2 ? left : size;
}

/* Whether each step along an axis starts on a new stretch of the source. */
static inline bool axis_is_far(struct copy_axis axis)
{
    return axis.from > SHUFFLE_MOST_PERIOD || axis.from < -SHUFFLE_MOST_PERIOD;
}

static inline int64_t plan_wider_cell(const struct plan *plan)
{
    return MAX(plan->to_cell, plan->from_cell);
}

static inline bool plan_converts(const struct plan *plan)
{
    return plan->to_type != plan->from_type;
}

static inline bool plan_has_column_table(const struct plan *plan)
{
    return plan->method == METHOD_TRANSPOSE || plan->method == METHOD_GATHER;
}

static inline bool plan_is_staged(const struct plan *plan)
{
    return plan->streams || plan->scatters || plan_converts(plan);
}

static inline int64_t plan_panel_count(const struct plan *plan)
{
    return plan->column_cut.parts * plan->outer.count * plan->row_cut.parts;
}

/* Copies the panels in [first, end). The pointers are address 0 of each side. */
void plan_run(const struct plan *plan, char *to, const char *from, int64_t first, int64_t end);

#endif
