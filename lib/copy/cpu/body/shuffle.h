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

struct place {
    int64_t row, column;
};

/* The last period of a row overlaps the one before it. */
ALWAYS_INLINE struct period next_period(const struct strip *strip, struct place *place)
{
    const struct shuffle *shuffle = strip->shuffle;
    int64_t row = place->row, start = MIN(place->column, strip->columns - shuffle->period);
    place->column += shuffle->period;
    if (place->column >= strip->columns)
        *place = (struct place){row + 1, 0};
    return (struct period){strip->to + strip->row_to[row] + start * strip->cell_size,
                           strip->from + strip->row_from[row] + start * shuffle->column_step};
}

ALWAYS_INLINE void shuffle_next(const struct strip *strip, struct place *place, int count)
{
    struct period periods[SHUFFLE_BATCH];
    UNROLLED
    for (int j = 0; j < count; j++)
        periods[j] = next_period(strip, place);
    shuffle_periods(strip->shuffle, periods, count);
}

/* A batch goes on into the next row, so short rows fill it too. */
static void move_shuffle(const struct strip *shared)
{
    struct strip strip = *shared;
    struct place place = {0, 0};
    int64_t left = strip.rows * howmany(strip.columns, strip.shuffle->period);
    for (; left >= SHUFFLE_BATCH; left -= SHUFFLE_BATCH)
        shuffle_next(&strip, &place, SHUFFLE_BATCH);
    for (; left > 0; left--)
        shuffle_next(&strip, &place, 1);
}

#endif
