#include "lib/copy/cpu/panel.h"

#include <stdlib.h>
#include <sys/param.h>

/* Returns what is left of the index, which small copies reach without dividing. */
static int64_t seek(struct position *position, const struct axis_group *group, int64_t index)
{
    position->to = position->from = 0;
    for (int i = 0; i < group->rank; i++) {
        struct copy_axis axis = group->axes[i];
        int64_t above = index < axis.size ? 0 : index / axis.size;
        position->coordinates[i] = index - above * axis.size;
        position->to += position->coordinates[i] * axis.to;
        position->from += position->coordinates[i] * axis.from;
        index = above;
    }
    return index;
}

/* Steps along the first axis, at most to its end. Returns false on coming back to index 0. */
static inline bool advance(struct position *position, const struct axis_group *group, int64_t steps)
{
    for (int i = 0; i < group->rank; i++, steps = 1) {
        struct copy_axis axis = group->axes[i];
        bool wraps = position->coordinates[i] + steps == axis.size;
        if (wraps)
            steps -= axis.size;
        position->coordinates[i] += steps;
        position->to += steps * axis.to;
        position->from += steps * axis.from;
        if (!wraps)
            return true;
    }
    return false;
}

static inline void fill_evenly(int64_t *table, int64_t count, int64_t first, int64_t stride)
{
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        table[i] = first + i * stride;
}

/* Lists the offsets of the next `count` indices. `to` may be NULL. */
static inline void tabulate(struct position *position, const struct axis_group *group,
                            int64_t count, int64_t *to, int64_t *from)
{
    struct copy_axis inner = group->axes[0];
    for (int64_t done = 0, steps; done < count; done += steps) {
        steps = MIN(count - done, inner.size - position->coordinates[0]);
        if (to)
            fill_evenly(to + done, steps, position->to, inner.to);
        fill_evenly(from + done, steps, position->from, inner.from);
        advance(position, group, steps);
    }
}

static void describe_rows(const struct plan *plan, int64_t part, struct panel *panel)
{
    int64_t first = part * plan->row_cut.size;
    panel->row_part = part;
    panel->rows = MIN(plan->row_cut.size, plan->rows.count - first);
    panel->row_to[0] = panel->row_from[0] = 0;
    if (plan->rows.rank > 0) {
        struct position position;
        seek(&position, &plan->rows, first);
        tabulate(&position, &plan->rows, panel->rows, panel->row_to, panel->row_from);
    }
}

static void describe_columns(struct panel_walk *walk, struct panel *panel)
{
    const struct plan *plan = walk->plan;
    struct cut cut = plan->column_cut;
    bool is_last = walk->column_part == cut.parts - 1;
    panel->columns = is_last ? plan->columns.count - walk->column_part * cut.size : cut.size;
    panel->to += walk->column.to;
    if (plan_has_column_table(plan)) {
        tabulate(&walk->column, &plan->columns, panel->columns, NULL, panel->column_from);
    } else {
        panel->from += walk->column.from;
        advance(&walk->column, &plan->columns, panel->columns);
    }
}

void panel_walk_init(struct panel_walk *walk, const struct plan *plan, int64_t first)
{
    walk->plan = plan;
    walk->column_part = first % plan->column_cut.parts;
    seek(&walk->column, &plan->columns, walk->column_part * plan->column_cut.size);
    walk->row_part = seek(&walk->outer, &plan->outer, first / plan->column_cut.parts);
}

void panel_walk_next(struct panel_walk *walk, struct panel *panel)
{
    const struct plan *plan = walk->plan;
    panel->to = plan->to_offset + walk->outer.to;
    panel->from = plan->from_offset + walk->outer.from;
    describe_columns(walk, panel);
    if (panel->row_part != walk->row_part)
        describe_rows(plan, walk->row_part, panel);

    if (++walk->column_part < plan->column_cut.parts)
        return;
    walk->column_part = 0;
    if (!advance(&walk->outer, &plan->outer, 1))
        walk->row_part++;
}

/* Columns are what lies together in the source. */
static void aim_down_columns(struct prefetcher *ahead, const struct plan *plan,
                             const struct panel *panel)
{
    int64_t stride = plan->row_run > 1 ? plan->rows.axes[0].from : 0;
    ahead->row_step = MIN(plan->row_run, panel->rows);
    ahead->column_from = panel->column_from;
    ahead->columns = panel->columns;
    if (stride <= MAX(LINE_SIZE, plan->from_cell))
        ahead->run_size = (ahead->row_step - 1) * stride + plan->from_cell;
}

static void aim_along_rows(struct prefetcher *ahead, const struct plan *plan,
                           const struct panel *panel)
{
    static const int64_t start_of_row[] = {0};
    int64_t stride = plan->columns.axes[0].from, span = (panel->columns - 1) * stride;
    ahead->row_step = ahead->columns = 1;
    ahead->column_from = start_of_row;
    ahead->base += (uintptr_t)MIN(0, span);
    if (plan->method == METHOD_RUNS)
        ahead->run_size = llabs(span) + plan->from_cell;
}

void panel_prefetch(struct prefetcher *ahead, const struct plan *plan, const struct panel *panel,
                    const char *from, int64_t bytes_written)
{
    *ahead = (struct prefetcher){
        .base = (uintptr_t)(from + panel->from), .row_from = panel->row_from, .rows = panel->rows};
    if (plan_has_column_table(plan))
        aim_down_columns(ahead, plan, panel);
    else
        aim_along_rows(ahead, plan, panel);
    if (ahead->run_size < LINE_SIZE / 2)
        return;
    int64_t runs = howmany(ahead->rows, ahead->row_step) * ahead->columns;
    int64_t lines = runs * (ahead->run_size + LINE_SIZE - 1) / LINE_SIZE;
    ahead->rate = howmany(lines * PREFETCH_RATE_ONE, bytes_written);
}
