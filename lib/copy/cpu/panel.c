#include "lib/copy/cpu/panel.h"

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

/* It goes two entries at a time, and so may write one more. */
static inline void fill_evenly(int64_t *table, int64_t count, int64_t first, int64_t stride)
{
    typedef uint64_t pair __attribute__((vector_size(16), aligned(8)));
    pair next = {(uint64_t)first, (uint64_t)first + (uint64_t)stride};
#pragma GCC unroll 2
    for (int64_t i = 0; i < count; i += 2, next += 2 * (uint64_t)stride)
        *(pair *)(table + i) = next;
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
    struct copy_axis inner = plan->columns.axes[0];
    if (walk->column.coordinates[0] + panel->columns > inner.size) {
        if (cut.parts > 1 || panel->known_columns == 0)
            tabulate(&walk->column, &plan->columns, panel->columns, NULL, panel->column_from);
        panel->known_columns = cut.parts > 1 ? 0 : panel->columns;
        return;
    }
    if (plan_has_column_table(plan) && panel->known_columns < panel->columns) {
        fill_evenly(panel->column_from, panel->columns, 0, inner.from);
        panel->known_columns = panel->columns;
    }
    panel->from += walk->column.from;
    advance(&walk->column, &plan->columns, panel->columns);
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
