/* The kernels that move whole cells: runs, repeats, gathers and scatters. */
#ifndef LIB_COPY_CPU_BODY_MOVES_H
#define LIB_COPY_CPU_BODY_MOVES_H

#include "lib/copy/cpu/body/bytes.h"

/* A body takes its strip by value: through a pointer, every store of bytes could change it. */

enum {
    LONG_RUN = 2048,      /* where the C library's ways with alignment repay the call */
    SCATTER_AHEAD = 2048, /* a scatter has to read each line that it writes */
};

static void move_runs(const struct strip *shared)
{
    struct strip strip = *shared;
    int64_t size = strip.columns * strip.cell_size;
    for (int64_t row = 0; row < strip.rows; row++) {
        char *to = strip.to + strip.row_to[row];
        const char *from = strip.from + strip.row_from[row];
        if (size > LONG_RUN)
            memcpy(to, from, (size_t)size);
        else
            move_bytes(to, from, size);
    }
}

ALWAYS_INLINE vector vector_repeat(const char *cell, int64_t cell_size)
{
    typedef uint64_t words __attribute__((vector_size(VECTOR_SIZE)));
    uint64_t word = 0;
    memcpy(&word, cell, MIN((size_t)cell_size, sizeof word));
    word *= UINT64_MAX / (UINT64_MAX >> (64 - 8 * cell_size));
    return (vector)((words){0} + word);
}

ALWAYS_INLINE void fill_with_vector(char *to, vector value, int64_t size)
{
    if (size < VECTOR_SIZE) {
        vector_store_part(to, value, size);
        return;
    }
    for (int64_t done = 0; done < size - VECTOR_SIZE; done += VECTOR_SIZE)
        vector_store(to + done, value);
    vector_store(to + size - VECTOR_SIZE, value);
}

ALWAYS_INLINE void fill_by_doubling(char *to, const char *cell, int64_t cell_size, int64_t size)
{
    move_bytes(to, cell, cell_size);
    for (int64_t done = cell_size; done < size; done *= 2)
        move_bytes(to + done, to, MIN(done, size - done));
}

ALWAYS_INLINE void repeat_cells(struct strip strip, int64_t cell_size)
{
    for (int64_t row = 0; row < strip.rows; row++) {
        char *to = strip.to + strip.row_to[row];
        const char *cell = strip.from + strip.row_from[row];
        if (cell_size <= 8 && powerof2(cell_size))
            fill_with_vector(to, vector_repeat(cell, cell_size), strip.columns * cell_size);
        else
            fill_by_doubling(to, cell, cell_size, strip.columns * cell_size);
    }
}

static void move_repeat(const struct strip *strip)
{
    int64_t cell_size = strip->cell_size;
    WITH_CELL_SIZE(cell_size, repeat_cells, *strip);
};

ALWAYS_INLINE void gather_cells(struct strip strip, int64_t cell_size)
{
    for (int64_t row = 0; row < strip.rows; row++) {
        char *to = strip.to + strip.row_to[row];
        const char *from = strip.from + strip.row_from[row];
#pragma GCC unroll 4
        for (int64_t column = 0; column < strip.columns; column++)
            move_bytes(to + column * cell_size, from + strip.column_from[column], cell_size);
    }
}

static void move_gather(const struct strip *strip)
{
    int64_t cell_size = strip->cell_size;
    WITH_CELL_SIZE(cell_size, gather_cells, *strip);
};

ALWAYS_INLINE void scatter_cells(struct strip strip, int64_t step, int64_t cell_size)
{
    for (int64_t row = 0; row < strip.rows; row++) {
        char *to = strip.to + strip.row_to[row];
        const char *from = strip.from + row * strip.columns * cell_size;
#pragma GCC unroll 4
        for (int64_t column = 0; column < strip.columns; column++)
            move_bytes(to + column * step, from + column * cell_size, cell_size);
    }
}

#ifdef VECTOR_HAS_MASKS
/* Stores all the cells that fall within a vector at once, which pays if they are more than four. */
ALWAYS_INLINE void scatter_with_masks(struct strip strip, int64_t step)
{
    int64_t per_vector = VECTOR_SIZE / step;
    uint64_t mask = first_bytes(strip.cell_size);
    for (int64_t covered = step; covered < VECTOR_SIZE; covered *= 2)
        mask |= mask << covered;
    for (int64_t row = 0; row < strip.rows; row++) {
        char *to = strip.to + strip.row_to[row];
        const char *from = strip.from + row * strip.columns * strip.cell_size;
        for (int64_t column = 0; column < strip.columns; column += per_vector) {
            int64_t cells = MIN(per_vector, strip.columns - column);
            __builtin_prefetch(to + column * step + SCATTER_AHEAD, 1);
            vector_store_spread(
                to + column * step, mask & first_bytes(cells * step),
                vector_load_part(from + column * strip.cell_size, cells * strip.cell_size));
        }
    }
}
#endif

static void scatter(const struct strip *strip, int64_t column_step)
{
#ifdef VECTOR_HAS_MASKS
    if (column_step < VECTOR_SIZE / 4)
        return scatter_with_masks(*strip, column_step);
#endif
    int64_t cell_size = strip->cell_size;
    WITH_CELL_SIZE(cell_size, scatter_cells, *strip, column_step);
}

#endif
