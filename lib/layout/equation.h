/* Questions about addresses, as one linear equation whose entries may be symbolic. */
#ifndef LIB_LAYOUT_EQUATION_H
#define LIB_LAYOUT_EQUATION_H

#include "lib/expr/arithmetic.h"

#include <tensorlayout/layout.h>

typedef struct addend {
    tl_size stride, low, high; /* stride * x, for an integer x in [low, high] */
} addend;

/* start + the sum of the addends == target */
typedef struct equation {
    tl_size start, target;
    int count;
    addend addends[2 * TL_MAX_RANK];
} equation;

static inline void equation_start(equation *eq, tl_size start, tl_size target)
{
    eq->start = start;
    eq->target = target;
    eq->count = 0;
}

static inline void equation_add(equation *eq, tl_size stride, tl_size low, tl_size high)
{
    eq->addends[eq->count++] = (addend){stride, low, high};
}

/*
 * Whether there is a solution; if so, it is in `x`. This is exact when nothing is symbolic but the
 * length of an unbounded axis. Otherwise it solves a looser equation, and only TL_FALSE counts.
 */
tl_truth equation_solve(tl_context *cx, const equation *eq, int64_t *x);

/* Whether it can be shown that there is no solution under any binding. */
bool equation_is_impossible(tl_context *cx, const equation *eq);

#endif
