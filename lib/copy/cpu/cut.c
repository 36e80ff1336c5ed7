/* Sizes the panels and strips of a plan. Widths count bytes of a row. */
#include "lib/copy/cpu/plan.h"

#include <stdlib.h>

enum {
    /* This panel and the next stay in the core's cache together. */
    MOST_PANEL_SIZE = 128 << 10,
    LEAST_PANEL_SIZE = 16 << 10,
    /* Nothing prefetches the first panel, so it should be a small part of the copy. */
    LEAST_PANELS = 32,

    /* Memory takes four lines of a row faster than two, but dislikes being read in many places. */
    STREAMED_WIDTH = 4 * LINE_SIZE,
    MOST_STREAMED_COLUMNS = 128,
    CACHED_WIDTH = 8 * LINE_SIZE,
    /* Rows that share lines with their neighbours are written whole, up to this. */
    MOST_WHOLE_WIDTH = 8 * LINE_SIZE,
    /* The columns of a shuffle that lie far apart, each of which is several places to read. */
    MOST_FAR_COLUMNS = 8,

    /* A longer stretch of only reading or only writing would leave memory half idle. */
    BURST_SIZE = 1024,
    STRIP_SIZE = 2048,
    MOST_INTERLEAVED_ROWS = 16,
};

static int64_t tile_side(const struct plan *plan)
{
    return plan->method == METHOD_TRANSPOSE ? LINE_SIZE / plan->from_cell : 1;
}

/* How many rows on lies the one that begins where a row ends, or 0 if there is none. */
static int64_t distance_to_sequel(const struct plan *plan)
{
    int64_t distance = 1;
    for (int i = 0; i < plan->rows.rank; distance *= plan->rows.axes[i++].size)
        if (plan->rows.axes[i].to == plan->columns.count * plan->to_cell)
            return distance;
    return 0;
}

static int64_t strip_size(const struct plan *plan)
{
    return plan->method == METHOD_TRANSPOSE ? 2 * STRIP_SIZE : STRIP_SIZE;
}

/* Converting takes longer to get going. */
static int64_t burst_size(const struct plan *plan)
{
    if (!plan->prefetches && !plan->streams)
        return STAGE_SIZE / 4;
    return plan_converts(plan) ? 2 * BURST_SIZE : BURST_SIZE;
}

static int64_t table_width(const struct plan *plan)
{
    int64_t whole = plan->columns.count * plan->to_cell;
    if (distance_to_sequel(plan) == 1 && whole % LINE_SIZE != 0 &&
        plan->columns.count * plan_wider_cell(plan) <= MOST_WHOLE_WIDTH)
        return whole;
    int64_t width = plan->streams ? STREAMED_WIDTH : CACHED_WIDTH;
    if (plan->streams && width > MOST_STREAMED_COLUMNS * plan->to_cell)
        width /= 2;
    return plan->rows.count * width < strip_size(plan) ? strip_size(plan) / plan->rows.count
                                                       : width;
}

/* The last panel may be half as wide again, and must still fit the table and the stage. */
static int64_t table_columns(const struct plan *plan)
{
    int64_t columns = roundup(howmany(table_width(plan), plan->to_cell), tile_side(plan));
    return MIN(columns, MIN(MOST_TABLE_COLUMNS, STAGE_SIZE / plan_wider_cell(plan)) / 2);
}

/* For a row without a table. Half of the result is still a whole period of a shuffle. */
static int64_t even_columns(const struct plan *plan, int64_t width)
{
    int64_t columns = MAX(1, width / plan_wider_cell(plan));
    if (plan->method != METHOD_SHUFFLE)
        return columns;
    if (axis_is_far(plan->columns.axes[0]))
        columns = MIN(columns, MOST_FAR_COLUMNS);
    return roundup(columns, 2 * plan->shuffle.period);
}

static void cut_columns(struct plan *plan)
{
    int64_t count = plan->columns.count;
    int64_t size =
        plan_has_column_table(plan) ? table_columns(plan) : even_columns(plan, LEAST_PANEL_SIZE);
    plan->column_cut = next_part(count, size) == count
                           ? (struct cut){count, 1}
                           : (struct cut){size, (count + size / 2) / size};
}

/* A strip either lies within a run of rows, or is made of whole runs. So does a panel. */
static int64_t fit_to_runs(const struct plan *plan, int64_t rows)
{
    return rows > plan->row_run ? rows - rows % plan->row_run : rows;
}

/* Rows that share the lines of the source go in one strip. */
static int64_t rows_that_go_together(const struct plan *plan)
{
    if (plan->method != METHOD_SHUFFLE || plan->rows.rank == 0)
        return tile_side(plan);
    struct copy_axis rows = plan->rows.axes[0];
    bool are_interleaved = llabs(rows.from) < llabs(plan->columns.axes[0].from);
    return are_interleaved && rows.size <= MOST_INTERLEAVED_ROWS ? rows.size : 1;
}

static void cut_strips(struct plan *plan)
{
    struct cut cut = plan->column_cut;
    int64_t widest = MAX(cut.size, plan->columns.count - (cut.parts - 1) * cut.size);
    bool takes_whole_rows =
        plan_has_column_table(plan) || !(plan_is_staged(plan) || plan->prefetches);
    plan->strip_columns = takes_whole_rows ? widest : even_columns(plan, burst_size(plan));
    widest = MIN(widest, plan->strip_columns + plan->strip_columns / 2);
    int64_t sequel = widest == plan->columns.count ? distance_to_sequel(plan) : 0;
    plan->slot_period = sequel > 0 ? sequel : STREAM_SLOTS;

    int64_t width = widest * plan_wider_cell(plan);
    int64_t rows = roundup(MAX(1, strip_size(plan) / width), rows_that_go_together(plan));
    plan->strip_rows =
        fit_to_runs(plan, MIN(rows, MIN(MOST_STRIP_ROWS, MAX(1, STAGE_SIZE / width))));
    plan->burst_rows = MAX(1, burst_size(plan) / width);
}

static void cut_rows(struct plan *plan)
{
    int64_t count = plan->rows.count;
    int64_t share =
        count * plan->columns.count * plan->outer.count / LEAST_PANELS * plan->from_cell;
    int64_t size = MAX(LEAST_PANEL_SIZE, MIN(MOST_PANEL_SIZE, share));
    int64_t most = MAX(1, MIN(MOST_PANEL_ROWS, size / (plan->column_cut.size * plan->from_cell)));
    int64_t even = howmany(count, howmany(count, most));
    int64_t rows = MIN(roundup(even, plan->strip_rows), MOST_PANEL_ROWS);
    if (count > plan->row_run)
        rows = fit_to_runs(plan, MAX(rows, plan->row_run));
    plan->row_cut = (struct cut){rows, howmany(count, rows)};
}

void plan_cut(struct plan *plan)
{
    cut_columns(plan);
    if (plan_is_staged(plan) || plan->prefetches || plan->rows.count > MOST_PANEL_ROWS) {
        cut_strips(plan);
        cut_rows(plan);
        return;
    }
    plan->strip_columns = plan->columns.count;
    plan->strip_rows = plan->rows.count;
    plan->row_cut = (struct cut){plan->rows.count, 1};
}
