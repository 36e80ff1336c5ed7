#include "lib/copy/cpu/shuffle.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Where each element of a period comes from. */
struct pattern {
    int element_size, count;
    int64_t lowest, end; /* the bytes of the source that it spans */
    int64_t from[SHUFFLE_MOST_PERIOD];
};

static void pattern_repeat(struct pattern *pattern, int64_t times, int64_t stride)
{
    int inner = pattern->count;
    pattern->count *= (int)times;
    for (int i = inner; i < pattern->count; i++)
        pattern->from[i] = pattern->from[i - inner] + stride;
    pattern->lowest += MIN(0, (times - 1) * stride);
    pattern->end += MAX(0, (times - 1) * stride);
}

/*
 * A period fills whole vectors if it can, or else its last vector overlaps the one before. It must
 * span a window, so that no step reads outside the source. Returns 0 if none will do.
 */
static int64_t choose_period(const struct pattern *cell, struct copy_axis row,
                             const struct kernels *kernels)
{
    int cell_size = cell->count * cell->element_size;
    int64_t most = MIN(row.size, SHUFFLE_MOST_PERIOD / cell_size);
    int64_t period = MAX(1, kernels->vector_size >> __builtin_ctz((unsigned)cell_size));
    int64_t uncovered = kernels->window_size - (cell->end - cell->lowest);
    int64_t least = howmany(kernels->vector_size, cell_size);
    if (uncovered > 0 && row.from == 0)
        return 0;
    if (uncovered > 0)
        least = MAX(least, 1 + howmany(uncovered, llabs(row.from)));
    return least > most ? 0 : MIN(roundup(least, period), most);
}

/* Covers the lowest element that is left, and every other in reach. Returns those still left. */
static uint64_t add_step(struct shuffle *shuffle, const struct kernels *kernels, int step,
                         const struct pattern *pattern, const int64_t *from, uint64_t left)
{
    int64_t window = pattern->end - kernels->window_size;
    for (uint64_t rest = left; rest; rest &= rest - 1)
        window = MIN(window, from[__builtin_ctzll(rest)]);
    shuffle->windows[step] = window;

    int size = pattern->element_size;
    unsigned char *picks = shuffle->picks + (ptrdiff_t)step * kernels->vector_size;
    memset(picks, SHUFFLE_NO_PICK, (size_t)kernels->vector_size);
    for (uint64_t rest = left; rest; rest &= rest - 1) {
        int element = __builtin_ctzll(rest);
        int64_t place = from[element] - window;
        if (place + size > kernels->window_size)
            continue;
        for (int byte = 0; byte < size; byte++)
            picks[element * size + byte] = (unsigned char)(place + byte);
        left &= ~(UINT64_C(1) << element);
    }
    return left;
}

static bool add_vectors(struct shuffle *shuffle, const struct kernels *kernels,
                        const struct pattern *pattern, struct shuffle_budget budget)
{
    int lanes = kernels->vector_size / pattern->element_size, step = 0;
    shuffle->vector_count = howmany(pattern->count, lanes);
    int64_t most = MIN(budget.steps, SHUFFLE_PICKS_SIZE / kernels->vector_size);
    int64_t per_vector = MIN(budget.steps_per_vector, most / shuffle->vector_count);
    for (int i = 0; i < shuffle->vector_count; i++) {
        int first = MIN(i * lanes, pattern->count - lanes);

        for (uint64_t left = UINT64_MAX >> (64 - lanes); left; step++) {
            /* Vectors take much the same number of steps, so a program that is too long fails
             * early. */
            if (step >= (i + 1) * per_vector)
                return false;
            left = add_step(shuffle, kernels, step, pattern, pattern->from + first, left);
        }
        shuffle->vectors[i] = (struct shuffle_vector){first * pattern->element_size, step};
    }
    return true;
}

bool shuffle_compile(struct shuffle *shuffle, const struct kernels *kernels,
                     const struct copy_axis *axes, int cell_rank, int64_t element_size,
                     struct shuffle_budget budget)
{
    struct pattern pattern;
    pattern.element_size = (int)element_size;
    pattern.count = 1;
    pattern.from[0] = pattern.lowest = 0;
    pattern.end = element_size;
    for (int i = 0; i < cell_rank; i++)
        pattern_repeat(&pattern, axes[i].size, axes[i].from);

    shuffle->column_step = axes[cell_rank].from;
    shuffle->period = choose_period(&pattern, axes[cell_rank], kernels);
    if (shuffle->period == 0)
        return false;
    pattern_repeat(&pattern, shuffle->period, shuffle->column_step);
    return add_vectors(shuffle, kernels, &pattern, budget);
}
