/*
 * Fetches the source of the next panel while this one is written.
 *
 * Memory reads and writes at once only if it is asked for both at once, so the lines are requested
 * a few at a time, in step with the writes, and in the order in which they lie.
 */
#ifndef LIB_COPY_CPU_PREFETCH_H
#define LIB_COPY_CPU_PREFETCH_H

#include "lib/copy/cpu/panel.h"

/* Bytes of the source, counted from some base. */
struct extent {
    int64_t start, end;
};

/*
 * A panel's source is a set of runs of one size: one for each strand of each group of rows. The
 * strands are the columns if there is a table of them, else the far-flung parts of a row.
 */
struct prefetcher {
    uintptr_t next, run_end;
    int64_t rate;   /* source bytes for each byte written, in fixed point; 0 when nothing is left */
    int64_t credit; /* source bytes that are due, likewise */

    const struct panel *panel;
    uintptr_t base;
    int64_t row, run;
    int64_t run_count;
    struct extent runs[MOST_TABLE_COLUMNS]; /* of one group of rows; those that touch are joined */

    /* These depend on the plan alone. */
    int64_t cell_lowest, cell_span, column_stride, row_group;
    int64_t strand_step; /* from a strand to the nearest one in the source */
    int64_t strand_count, row_strands[MOST_TABLE_COLUMNS];
};

void prefetch_init(struct prefetcher *ahead, const struct plan *plan);

/* Spreads the prefetching of a panel over the writing of so many bytes. */
void prefetch_panel(struct prefetcher *ahead, const struct plan *plan, const struct panel *panel,
                    const char *from, int64_t bytes_written);

void prefetch_in_step(struct prefetcher *ahead, int64_t bytes_written);

#endif
