/* Runs a shuffle program along each row. */
#ifndef LIB_COPY_CPU_BODY_SHUFFLE_H
#define LIB_COPY_CPU_BODY_SHUFFLE_H

#include "lib/copy/cpu/body/bytes.h"
#include "lib/copy/cpu/shuffle.h"

enum { SHUFFLE_BATCH = 4 }; /* periods that share the loading of each step's picks */

struct period {
    char *to;
    const char *from;
};

ALWAYS_INLINE void shuffle_periods(const struct shuffle *shuffle, const struct period *periods,
                                   int count)
{
    for (int64_t i = 0, step = 0; i < shuffle->vector_count; i++) {
        struct shuffle_vector target = shuffle->vectors[i];
        vector values[SHUFFLE_BATCH] = {0};
        for (; step < target.end_step; step++) {
            vector picks = vector_load(shuffle->picks + step * VECTOR_SIZE);
            UNROLLED
            for (int j = 0; j < count; j++)
                values[j] = vector_pick(values[j], periods[j].from + shuffle->windows[step], picks);
        }
        UNROLLED
        for (int j = 0; j < count; j++)
            vector_store(periods[j].to + target.to, values[j]);
    }
}

/* The last period of a row overlaps the one before it. */
ALWAYS_INLINE void shuffle_from_column(const struct strip *strip, int64_t row, int64_t column,
                                       int count)
{
    const struct shuffle *shuffle = strip->shuffle;
    struct period periods[SHUFFLE_BATCH];
    UNROLLED
    for (int j = 0; j < count; j++) {
        int64_t start = MIN(column + j * shuffle->period, strip->columns - shuffle->period);
        periods[j].to = strip->to + strip->row_to[row] + start * strip->cell_size;
        periods[j].from = strip->from + strip->row_from[row] + start * shuffle->column_step;
    }
    shuffle_periods(shuffle, periods, count);
}

static void move_shuffle(const struct strip *shared)
{
    struct strip strip = *shared;
    int64_t period = strip.shuffle->period;
    for (int64_t row = 0; row < strip.rows; row++) {
        int64_t column = 0;
        for (; column + 2 * period < strip.columns; column += SHUFFLE_BATCH * period)
            shuffle_from_column(&strip, row, column, SHUFFLE_BATCH);
        for (; column < strip.columns; column += period)
            shuffle_from_column(&strip, row, column, 1);
    }
}

#endif
