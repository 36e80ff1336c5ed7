/* The one search behind every question about overlap. */
#ifndef LIB_LAYOUT_SOLVER_H
#define LIB_LAYOUT_SOLVER_H

#include "lib/expr/arithmetic.h"

#include <tensorlayout/layout.h>

/* The axes of two layouts, and some room for symbolic terms. */
enum { MOST_UNKNOWNS = 2 * TL_MAX_RANK + 16 };

/* sum(weight * x) == target, in integers 0 <= x <= most. No `weight * most` is above 2^66. */
typedef struct knapsack {
    int count;
    wide target;
    struct {
        uint64_t weight;
        wide most;
    } items[MOST_UNKNOWNS];
} knapsack;

/* Whether there is a solution. If so, it is in `x`. */
tl_truth knapsack_solve(tl_context *cx, const knapsack *problem, wide *x);

#endif
