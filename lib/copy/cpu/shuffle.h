/*
 * A program that makes one period of a row out of byte shuffles.
 *
 * Flips, small steps, channels being interleaved or split, and permutations within small blocks
 * all repeat a short pattern. Each vector of the pattern is the union of a few steps, and a step
 * picks bytes from one window of the source.
 */
#ifndef LIB_COPY_CPU_SHUFFLE_H
#define LIB_COPY_CPU_SHUFFLE_H

#include "lib/copy/cpu/kernels.h"
#include "lib/copy/problem.h"

enum {
    SHUFFLE_MOST_CELL = 256,
    SHUFFLE_MOST_PERIOD = 512,
    SHUFFLE_MOST_VECTORS = SHUFFLE_MOST_PERIOD / 16,
    SHUFFLE_PICKS_SIZE = 8192,
    SHUFFLE_NO_PICK = 0x80,
};

struct shuffle {
    int64_t period;      /* cells */
    int64_t column_step; /* source bytes from one cell to the next */
    int vector_count;
    struct shuffle_vector {
        int to;
        int end_step;
    } vectors[SHUFFLE_MOST_VECTORS];
    int64_t windows[SHUFFLE_PICKS_SIZE / 16]; /* where each step reads */
    /* A vector for each step: the place of each byte in the window, or SHUFFLE_NO_PICK. */
    alignas(LINE_SIZE) unsigned char picks[SHUFFLE_PICKS_SIZE];
};

struct shuffle_budget {
    int64_t steps_per_vector; /* more would be slower than another method */
    int64_t steps;            /* more would take too long to compile */
};

/*
 * The first `cell_rank` axes make a cell, and the next one a row. Their strides count bytes. Fails
 * unless there is a program within the budget.
 */
bool shuffle_compile(struct shuffle *shuffle, const struct kernels *kernels,
                     const struct copy_axis *axes, int cell_rank, int64_t element_size,
                     struct shuffle_budget budget);

#endif
