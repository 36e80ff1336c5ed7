/* Takes each strip of a plan through the kernels. All that it needs lies on the stack. */
#include "lib/copy/cpu/panel.h"

#include <string.h>
#include <sys/param.h>

/* Streaming reads a line to either side of the rows. */
struct stage {
    struct line before;
    char bytes[STAGE_SIZE];
    struct line after;
};

struct run {
    const struct plan *plan;
    char *to;
    const char *from;
    struct prefetcher ahead;

    struct stage moved, converted;
    int64_t staged_columns; /* what staged_row_to was made for */
    int64_t staged_row_to[MOST_STRIP_ROWS];

    struct line lines[MOST_PANEL_ROWS];
    struct line_part parts[MOST_PANEL_ROWS];
};

static bool converts(const struct plan *plan)
{
    return plan->to_type != plan->from_type;
}

/* Returns the strip's cells, packed and still of the source's type. */
static const char *pack_strip(struct run *run, const struct strip *strip)
{
    const struct plan *plan = run->plan;
    bool is_packed = plan->method == METHOD_RUNS && strip->rows == 1;
    if (is_packed && (converts(plan) || !plan->streams))
        return strip->from + strip->row_from[0];

    if (run->staged_columns != strip->columns) {
        run->staged_columns = strip->columns;
        for (int64_t row = 0; row < MIN(plan->strip_rows, plan->rows.count); row++)
            run->staged_row_to[row] = row * strip->columns * plan->from_cell;
    }
    struct strip staged = *strip;
    staged.to = run->moved.bytes;
    staged.row_to = run->staged_row_to;
    plan->kernels->move[plan->method](&staged);
    return run->moved.bytes;
}

static void convert_cells(const struct plan *plan, char *to, const char *from, int64_t cells)
{
    plan->kernels->convert(to, plan->to_type, from, plan->from_type, cells * plan->cell_elements);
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

static void copy_through_stage(struct run *run, const struct strip *strip, int64_t first_row)
{
    const struct plan *plan = run->plan;
    struct strip packed = *strip;
    packed.from = pack_strip(run, strip);
    packed.cell_size = plan->to_cell;
    if (!plan->streams && !plan->scatters)
        return convert_into_rows(plan, &packed);
    if (converts(plan)) {
        convert_cells(plan, run->converted.bytes, packed.from, packed.rows * packed.columns);
        packed.from = run->converted.bytes;
    }
    if (plan->scatters)
        return plan->kernels->scatter(&packed, plan->columns.axes[0].to);
    int64_t slot = plan->rows_follow ? 0 : first_row;
    struct partial_lines partial = {run->lines + slot, run->parts + slot};
    plan->kernels->stream(&packed, partial, plan->rows_follow, &run->ahead);
}

static void copy_strip(struct run *run, const struct strip *strip, int64_t first_row)
{
    const struct plan *plan = run->plan;
    if (!plan->streams)
        prefetch_in_step(&run->ahead, strip->rows * strip->columns * plan->to_cell);
    if (plan_is_staged(plan))
        copy_through_stage(run, strip, first_row);
    else
        plan->kernels->move[plan->method](strip);
}

static void copy_panel(struct run *run, const struct panel *panel)
{
    const struct plan *plan = run->plan;
    struct strip strip = {
        .to = run->to + panel->to,
        .from = run->from + panel->from,
        .cell_size = plan->from_cell,
        .columns = panel->columns,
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
        copy_strip(run, &strip, row);
    }
}

static void copy_panels(struct run *run, int64_t first, int64_t end)
{
    const struct plan *plan = run->plan;
    struct panel_walk walk;
    struct panel panels[2];
    panels[0].row_part = panels[1].row_part = -1;
    panel_walk_init(&walk, plan, first);
    panel_walk_next(&walk, &panels[first % 2]);
    for (int64_t i = first; i < end; i++) {
        struct panel *panel = &panels[i % 2], *next = &panels[(i + 1) % 2];
        run->ahead.rate = run->ahead.credit = 0;
        if (i + 1 < end)
            panel_walk_next(&walk, next);
        if (i + 1 < end && plan->prefetches)
            panel_prefetch(&run->ahead, plan, next, run->from,
                           panel->rows * panel->columns * plan->to_cell);
        copy_panel(run, panel);
    }
}

void plan_run(const struct plan *plan, char *to, const char *from, int64_t first, int64_t end)
{
    struct run run;
    run.plan = plan;
    run.to = to;
    run.from = from;
    run.staged_columns = 0;
    if (plan->streams)
        memset(run.parts, 0, (size_t)plan->row_cut.size * sizeof *run.parts);
    copy_panels(&run, first, end);
    if (plan->streams)
        plan->kernels->end_stream((struct partial_lines){run.lines, run.parts}, plan->row_cut.size);
}
