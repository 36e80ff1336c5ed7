/* Sizes the panels and strips of a plan. */
#include "lib/copy/cpu/plan.h"

#include <sys/param.h>

enum {
    /* This panel and the next stay in the core's cache together. */
    PANEL_SIZE = 128 << 10,
    /* Streaming is fastest with two lines for each row, from as few places as will give them. */
    STREAMED_WIDTH = 2 * LINE_SIZE,
    CACHED_WIDTH = 8 * LINE_SIZE,
    /* Rows this short are better written whole, one after another. */
    WHOLE_WIDTH = 4 * LINE_SIZE,
    /* A longer stretch of only reading or only writing leaves memory half idle. */
    STRIP_SIZE = 2048,
    LEAST_STREAMED_RUN = 4 * LINE_SIZE,
};

static int64_t wider_cell(const struct plan *plan)
{
    return MAX(plan->to_cell, plan->from_cell);
}

static int64_t tile_side(const struct plan *plan)
{
    return plan->method == METHOD_TRANSPOSE ? MAX(1, LINE_SIZE / plan->from_cell) : 1;
}

static bool rows_touch(const struct plan *plan)
{
    return plan->rows.rank > 0 && plan->rows.axes[0].to == plan->columns.count * plan->to_cell;
}

/* The bytes that lie together in the destination and are written together. */
static int64_t written_run(const struct plan *plan)
{
    int64_t run = plan->columns.count * plan->to_cell;
    if (rows_touch(plan))
        return run * plan->rows.axes[0].size;
    return plan->outer.rank > 0 && plan->outer.axes[0].to == run ? run * plan->outer.axes[0].size
                                                                 : run;
}

static int64_t table_columns(const struct plan *plan)
{
    int64_t width = plan->streams ? STREAMED_WIDTH : CACHED_WIDTH;
    if (rows_touch(plan) && plan->columns.count * plan->to_cell <= WHOLE_WIDTH)
        return plan->columns.count;
    if (plan->rows.count * width < STRIP_SIZE)
        width = STRIP_SIZE / plan->rows.count;
    int64_t columns = roundup(howmany(width, plan->to_cell), tile_side(plan));
    return MIN(columns, MIN(MOST_TABLE_COLUMNS, STAGE_SIZE / wider_cell(plan)) / 2);
}

static int64_t panel_columns(const struct plan *plan)
{
    if (plan_has_column_table(plan))
        return table_columns(plan);
    bool is_one_move = !plan_is_staged(plan) && plan->rows.count == 1;
    int64_t columns = MAX(1, (is_one_move ? PANEL_SIZE : STRIP_SIZE) / wider_cell(plan));
    if (plan->method != METHOD_SHUFFLE)
        return columns;
    return roundup(columns, 2 * plan->shuffle.period);
}

/* The last part takes a remainder of less than half a part, so none is too short for a kernel. */
static struct cut cut_columns(int64_t count, int64_t size)
{
    if (count < size + size / 2)
        return (struct cut){count, 1};
    return (struct cut){size, (count + size / 2) / size};
}

static int64_t widest_panel(const struct plan *plan)
{
    struct cut cut = plan->column_cut;
    return MAX(cut.size, plan->columns.count - (cut.parts - 1) * cut.size);
}

/* A strip either lies within a run of rows, or is made of whole runs. So does a panel. */
static int64_t fit_to_runs(const struct plan *plan, int64_t rows)
{
    return rows > plan->row_run ? rows - rows % plan->row_run : rows;
}

static void cut_rows(struct plan *plan)
{
    int64_t count = plan->rows.count, row_size = widest_panel(plan) * wider_cell(plan);
    if (!plan_is_staged(plan) && !plan->prefetches && count <= MOST_PANEL_ROWS) {
        plan->strip_rows = count;
        plan->row_cut = (struct cut){count, 1};
        return;
    }
    int64_t strip = roundup(MAX(1, STRIP_SIZE / row_size), tile_side(plan));
    strip = MIN(strip, MIN(MOST_STRIP_ROWS, MAX(1, STAGE_SIZE / row_size)));
    plan->strip_rows = fit_to_runs(plan, strip);

    int64_t most =
        MAX(1, MIN(MOST_PANEL_ROWS, PANEL_SIZE / (plan->column_cut.size * plan->from_cell)));
    int64_t rows = MIN(roundup(howmany(count, howmany(count, most)), strip), MOST_PANEL_ROWS);
    if (count > plan->row_run)
        rows = fit_to_runs(plan, MAX(rows, plan->row_run));
    plan->row_cut = (struct cut){rows, howmany(count, rows)};
}

void plan_cut(struct plan *plan)
{
    plan->streams = plan->streams && !plan->scatters && written_run(plan) >= LEAST_STREAMED_RUN;
    plan->column_cut = cut_columns(plan->columns.count, panel_columns(plan));
    plan->rows_follow = plan->column_cut.parts == 1 && rows_touch(plan);
    cut_rows(plan);
}
