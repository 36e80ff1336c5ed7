/* Takes each strip of a plan through the kernels. All that it needs lies on the stack. */
#include "lib/copy/cpu/prefetch.h"

#include <string.h>
#include <sys/param.h>

/* Streaming reads a line to either side of the rows. */
struct stage {
    struct line before;
    char bytes[STAGE_SIZE];
    struct line after;
};

struct run {
    struct stage moved, converted;
    struct streamer streamer;

    const struct plan *plan;
    char *to;
    const char *from;
    struct prefetcher ahead;

    int64_t staged_columns; /* what staged_row_to was made for */
    int64_t staged_row_to[MOST_STRIP_ROWS];
};

/*
 * Returns the strip's cells, packed and still of the source's type. Strips are built field by
 * field: copying one whole would read it before its last change had left the queue of stores.
 */
static const char *pack_strip(struct run *run, const struct strip *strip)
{
    const struct plan *plan = run->plan;
    bool is_packed = plan->method == METHOD_RUNS && strip->rows == 1;
    if (is_packed && (plan_converts(plan) || !plan->streams))
        return strip->from + strip->row_from[0];

    if (run->staged_columns != strip->columns) {
        run->staged_columns = strip->columns;
        for (int64_t row = 0; row < MIN(plan->strip_rows, plan->rows.count); row++)
            run->staged_row_to[row] = row * strip->columns * plan->from_cell;
    }
    struct strip staged = {
        .to = run->moved.bytes,
        .from = strip->from,
        .cell_size = plan->from_cell,
        .rows = strip->rows,
        .columns = strip->columns,
        .row_to = run->staged_row_to,
        .row_from = strip->row_from,
        .column_from = strip->column_from,
        .row_run = plan->row_run,
        .shuffle = &plan->shuffle,
    };
    plan->kernels->move[plan->method](&staged);
    return run->moved.bytes;
}

static void convert_cells(const struct plan *plan, char *to, const char *from, int64_t cells)
{
    plan->kernels->convert(to, plan->to_type, from, plan->from_type, cells * plan->cell.count);
}

static void convert_into_rows(const struct plan *plan, const struct strip *packed)
{
    for (int64_t row = 0, rows; row < packed->rows; row += rows) {
        rows = strip_adjacent_rows(packed, row);
        convert_cells(plan, packed->to + packed->row_to[row],
                      packed->from + row * packed->columns * plan->from_cell,
                      rows * packed->columns);
    }
}

/* Takes packed rows to the destination. */
static void write_burst(struct run *run, struct strip *burst, int64_t first_row)
{
    const struct plan *plan = run->plan;
    if (!plan->streams && !plan->scatters)
        return convert_into_rows(plan, burst);
    if (plan_converts(plan)) {
        convert_cells(plan, run->converted.bytes, burst->from, burst->rows * burst->columns);
        burst->from = run->converted.bytes;
    }
    if (plan->scatters)
        plan->kernels->scatter(burst, plan->columns.axes[0].to);
    else if (plan->slot_period == 1)
        plan->kernels->stream_joined(&run->streamer, burst);
    else
        plan->kernels->stream_rows(&run->streamer, burst, first_row, plan->slot_period);
}

static void prefetch_for(struct run *run, const struct strip *strip)
{
    if (run->ahead.rate)
        prefetch_in_step(&run->ahead, strip->rows * strip->columns * run->plan->to_cell);
}

static void copy_through_stage(struct run *run, const struct strip *strip, int64_t first_row)
{
    const struct plan *plan = run->plan;
    const char *packed = pack_strip(run, strip);
    for (int64_t row = 0; row < strip->rows; row += plan->burst_rows) {
        struct strip burst = {
            .to = strip->to,
            .from = packed + row * strip->columns * plan->from_cell,
            .cell_size = plan->to_cell,
            .rows = MIN(plan->burst_rows, strip->rows - row),
            .columns = strip->columns,
            .row_to = strip->row_to + row,
        };
        prefetch_for(run, &burst);
        write_burst(run, &burst, first_row + row);
    }
}

static void copy_strip(struct run *run, const struct strip *strip, int64_t first_row)
{
    if (plan_is_staged(run->plan))
        return copy_through_stage(run, strip, first_row);
    prefetch_for(run, strip);
    run->plan->kernels->move[run->plan->method](strip);
}

static void copy_rows(struct run *run, struct strip *strip, const struct panel *panel,
                      int64_t first_row)
{
    const struct plan *plan = run->plan;
    for (int64_t column = 0; column < panel->columns; column += strip->columns) {
        strip->columns = next_part(panel->columns - column, plan->strip_columns);
        strip->to = run->to + panel->to + column * plan->columns.axes[0].to;
        strip->from = run->from + panel->from + column * plan->columns.axes[0].from;
        copy_strip(run, strip, first_row);
    }
}

static void copy_panel(struct run *run, const struct panel *panel)
{
    const struct plan *plan = run->plan;
    struct strip strip = {
        .cell_size = plan->from_cell,
        .column_from = panel->column_from,
        .row_run = plan->row_run,
        .shuffle = &plan->shuffle,
    };
    int64_t group = MAX(plan->row_run, plan->strip_rows); /* no strip crosses the end of one */
    for (int64_t row = 0, group_end = group; row < panel->rows; row += strip.rows) {
        if (row == group_end)
            group_end += group;
        strip.rows = MIN(plan->strip_rows, MIN(group_end, panel->rows) - row);
        strip.row_to = panel->row_to + row;
        strip.row_from = panel->row_from + row;
        copy_rows(run, &strip, panel, row);
    }
}

static void copy_panels(struct run *run, int64_t first, int64_t end)
{
    const struct plan *plan = run->plan;
    struct panel_walk walk;
    struct panel panels[2];
    panels[0].row_part = panels[1].row_part = -1;
    panels[0].known_columns = panels[1].known_columns = 0;
    panel_walk_init(&walk, plan, first);
    panel_walk_next(&walk, &panels[first % 2]);
    for (int64_t i = first; i < end; i++) {
        struct panel *panel = &panels[i % 2], *next = &panels[(i + 1) % 2];
        run->ahead.rate = 0;
        if (i + 1 < end)
            panel_walk_next(&walk, next);
        if (i + 1 < end && plan->prefetches)
            prefetch_panel(&run->ahead, plan, next, run->from,
                           panel->rows * panel->columns * plan->to_cell);
        copy_panel(run, panel);
    }
}

static void begin_stream(struct streamer *streamer, int64_t slots)
{
    memset(streamer->ends, 0, (size_t)slots * sizeof *streamer->ends);
    memset(streamer->late.writes, 0, sizeof streamer->late.writes);
    streamer->late.count = 0;
}

void plan_run(const struct plan *plan, char *to, const char *from, int64_t first, int64_t end)
{
    struct run run;
    run.plan = plan;
    run.to = to;
    run.from = from;
    run.staged_columns = 0;
    if (plan->prefetches)
        prefetch_init(&run.ahead, plan);
    if (plan->streams)
        begin_stream(&run.streamer, plan->row_cut.size);
    copy_panels(&run, first, end);
    if (plan->streams)
        plan->kernels->end_stream(&run.streamer, plan->row_cut.size);
}
