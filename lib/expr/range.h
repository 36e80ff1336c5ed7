/* Interval arithmetic: quick, safe bounds on a size. */
#ifndef LIB_EXPR_RANGE_H
#define LIB_EXPR_RANGE_H

#include "lib/expr/arithmetic.h"

/* A bound of this magnitude is no bound. The product of two still fits. */
#define RANGE_OPEN (((wide)1 << 63) + 1)

typedef struct range {
    wide low, high;
} range;

struct atom;

range size_range(tl_size size);
range atom_range(const struct atom *x);

#endif
