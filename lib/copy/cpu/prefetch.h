/*
 * Fetches the source of the next panel while this one is written.
 *
 * Memory reads and writes at once only if it is asked for both at once, so the lines are requested
 * a few at a time, in step with the writes, and in the order in which they lie.
 */
#ifndef LIB_COPY_CPU_PREFETCH_H
#define LIB_COPY_CPU_PREFETCH_H

#include "lib/copy/cpu/kernels.h"

enum { PREFETCH_RATE_ONE = 1 << 16 };

/* Runs of `run_size` bytes start at base + *row + column_from[column]. */
struct prefetcher {
    uintptr_t next, run_end;
    int64_t rate;   /* lines per byte written, in units of PREFETCH_RATE_ONE */
    int64_t credit; /* lines that are due, in the same units */

    uintptr_t base;
    int64_t run_size;
    const int64_t *row_from, *column_from;
    int64_t row, rows, row_step;
    int64_t column, columns;
};

ALWAYS_INLINE bool prefetch_next_run(struct prefetcher *ahead)
{
    if (ahead->column == ahead->columns) {
        ahead->column = 0;
        ahead->row += ahead->row_step;
    }
    if (ahead->row >= ahead->rows)
        return false;
    uintptr_t start = ahead->base + (uintptr_t)(ahead->row_from[ahead->row] +
                                                ahead->column_from[ahead->column++]);
    ahead->next = start - start % LINE_SIZE;
    ahead->run_end = start + (uintptr_t)ahead->run_size;
    return true;
}

ALWAYS_INLINE void prefetch_in_step(struct prefetcher *ahead, int64_t bytes_written)
{
    ahead->credit += bytes_written * ahead->rate;
    for (; ahead->credit > 0; ahead->credit -= PREFETCH_RATE_ONE) {
        if (ahead->next >= ahead->run_end && !prefetch_next_run(ahead)) {
            ahead->rate = ahead->credit = 0;
            return;
        }
        __builtin_prefetch((const void *)ahead->next, 0, 2); // NOLINT(performance-no-int-to-ptr)
        ahead->next += LINE_SIZE;
    }
}

#endif
