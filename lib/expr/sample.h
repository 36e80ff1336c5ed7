/* Bindings that satisfy the premises. One is enough to show that a claim is not always true. */
#ifndef LIB_EXPR_SAMPLE_H
#define LIB_EXPR_SAMPLE_H

#include <tensorlayout/scope.h>

typedef struct sample {
    int64_t values[TL_MAX_SYMBOLS]; /* by symbol id */
} sample;

/*
 * Seeks a binding under which the premises hold and no aim is negative. The same number gives
 * the same binding. The first are typical, least and large; the others vary widely.
 */
bool sample_find(tl_context *cx, int number, tl_sizes aims, sample *found);

/* sample_find with no aims, remembered until the premises change. NULL if none was found. */
const sample *sample_kept(tl_context *cx, int number);

/* The size's symbol, if it has just one and that has few enough values to try them all. */
const struct atom *only_narrow_symbol(const tl_context *cx, tl_size size);

/* Gives the symbol that value, and tells whether a premise about it alone forbids this. */
bool sample_is_ruled_out(tl_context *cx, const struct atom *symbol, int64_t value, sample *at);

/* False on overflow or a divisor of 0. An unbounded size counts as the shortest that steps. */
bool sample_evaluate(const sample *at, tl_size size, int64_t *value);

#endif
