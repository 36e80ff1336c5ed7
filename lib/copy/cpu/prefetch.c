#include "lib/copy/cpu/prefetch.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    FRACTION_BITS = 16,
    LEAST_RUN = 16, /* a shorter one takes as long to ask for as to copy */
};

/* Whether an axis leaves no whole line unread between copies of `span` bytes. */
static bool is_near(struct copy_axis axis, int64_t span)
{
    return llabs(axis.from) < span + LINE_SIZE;
}

static int64_t reach(struct copy_axis axis)
{
    return (axis.size - 1) * llabs(axis.from);
}

static void add_strands(struct prefetcher *ahead, struct copy_axis axis)
{
    int64_t inner = ahead->strand_count;
    ahead->strand_count = MIN(inner * axis.size, MOST_TABLE_COLUMNS);
    for (int64_t i = inner; i < ahead->strand_count; i++)
        ahead->row_strands[i] = ahead->row_strands[i - inner] + axis.from;
}

/* The size of the runs in a row, which grows with each axis that is near. */
static int64_t span_of_row(const struct plan *plan, struct copy_axis columns)
{
    int64_t span = 0;
    for (int64_t before = -1; span != before;) {
        before = span;
        span = plan->from_cell / plan->cell.count + (is_near(columns, before) ? reach(columns) : 0);
        for (int i = 0; i < plan->cell.rank; i++)
            span += is_near(plan->cell.axes[i], before) ? reach(plan->cell.axes[i]) : 0;
    }
    return span;
}

static int64_t describe_row(struct prefetcher *ahead, const struct plan *plan)
{
    struct copy_axis columns = plan->columns.axes[0];
    columns.size = plan->column_cut.size;
    int64_t span = span_of_row(plan, columns);
    ahead->cell_span = plan->from_cell / plan->cell.count;
    for (const struct copy_axis *axis = plan->cell.axes; axis < plan->cell.axes + plan->cell.rank;
         axis++) {
        if (!is_near(*axis, span)) {
            add_strands(ahead, *axis);
            continue;
        }
        ahead->cell_span += reach(*axis);
        ahead->cell_lowest -= axis->from < 0 ? reach(*axis) : 0;
    }
    if (is_near(columns, span))
        ahead->column_stride = columns.from;
    else
        add_strands(ahead, columns);
    return span;
}

static int64_t step_to_nearest_column(const struct plan *plan)
{
    int64_t best = 1, step = 1, least = INT64_MAX;
    for (int i = 0; i < plan->columns.rank && step < plan->column_cut.size; i++) {
        struct copy_axis axis = plan->columns.axes[i];
        if (llabs(axis.from) < least) {
            least = llabs(axis.from);
            best = step;
        }
        step *= axis.size;
    }
    return best;
}

void prefetch_init(struct prefetcher *ahead, const struct plan *plan)
{
    ahead->cell_lowest = ahead->column_stride = ahead->row_strands[0] = 0;
    ahead->strand_count = ahead->row_group = 1;
    ahead->strand_step = plan_has_column_table(plan) ? step_to_nearest_column(plan) : 1;
    ahead->cell_span = plan->from_cell;
    int64_t span = plan_has_column_table(plan) ? plan->from_cell : describe_row(ahead, plan);
    for (int i = 0; i < plan->rows.rank; i++) {
        struct copy_axis axis = plan->rows.axes[i];
        bool fits_panel = i == 0 || plan->row_cut.parts == 1 || ahead->row_group < plan->row_run;
        if (!is_near(axis, span) || !fits_panel)
            break;
        span += reach(axis);
        ahead->row_group *= axis.size;
    }
}

/* Lists a run of `size` bytes for each strand. Returns the most bytes that their lines can have. */
static int64_t list_runs(struct prefetcher *ahead, const int64_t *strands, int64_t count,
                         int64_t size)
{
    struct extent *run = ahead->runs;
    int64_t total = 0;
    *run = (struct extent){strands[0], strands[0]};
    for (int64_t first = 0; first < ahead->strand_step; first++) {
        for (int64_t i = first; i < count; i += ahead->strand_step) {
            if (strands[i] < run->start || strands[i] >= run->end + LINE_SIZE) {
                total += run->end - run->start;
                *++run = (struct extent){strands[i], strands[i]};
            }
            run->end = MAX(run->end, strands[i] + size);
        }
    }
    ahead->run_count = run + 1 - ahead->runs;
    return total + run->end - run->start + ahead->run_count * (LINE_SIZE - 1);
}

void prefetch_panel(struct prefetcher *ahead, const struct plan *plan, const struct panel *panel,
                    const char *from, int64_t bytes_written)
{
    int64_t across = (panel->columns - 1) * ahead->column_stride;
    int64_t down = panel->row_from[MIN(ahead->row_group, panel->rows) - 1] - panel->row_from[0];
    int64_t run_size = ahead->cell_span + llabs(across) + llabs(down);
    if (run_size < LEAST_RUN)
        return;
    ahead->base = (uintptr_t)from +
                  (uintptr_t)(panel->from + ahead->cell_lowest + MIN(0, across) + MIN(0, down));
    ahead->panel = panel;
    ahead->next = ahead->run_end = 0;
    ahead->row = ahead->run = ahead->credit = 0;

    int64_t group_size = plan_has_column_table(plan)
                             ? list_runs(ahead, panel->column_from, panel->columns, run_size)
                             : list_runs(ahead, ahead->row_strands, ahead->strand_count, run_size);
    int64_t most = howmany(panel->rows, ahead->row_group) * group_size;
    ahead->rate = (most << FRACTION_BITS) / bytes_written + 1;
}

static bool start_next_run(struct prefetcher *ahead)
{
    if (ahead->run == ahead->run_count) {
        ahead->run = 0;
        ahead->row += ahead->row_group;
    }
    if (ahead->row >= ahead->panel->rows)
        return false;
    struct extent run = ahead->runs[ahead->run++];
    uintptr_t row = ahead->base + (uintptr_t)ahead->panel->row_from[ahead->row];
    ahead->next = (row + (uintptr_t)run.start) / LINE_SIZE * LINE_SIZE;
    ahead->run_end = row + (uintptr_t)run.end;
    return true;
}

void prefetch_in_step(struct prefetcher *ahead, int64_t bytes_written)
{
    ahead->credit += bytes_written * ahead->rate;
    while (ahead->credit >> FRACTION_BITS > 0) {
        if (ahead->next >= ahead->run_end && !start_next_run(ahead)) {
            ahead->rate = ahead->credit = 0;
            return;
        }
        uintptr_t line = ahead->next;
        uintptr_t end = MIN(ahead->run_end, line + (uintptr_t)(ahead->credit >> FRACTION_BITS));
        for (; line < end; line += LINE_SIZE)
            __builtin_prefetch((const void *)line, 0, 2); // NOLINT(performance-no-int-to-ptr)
        ahead->credit -= (int64_t)(line - ahead->next) << FRACTION_BITS;
        ahead->next = line;
    }
}
