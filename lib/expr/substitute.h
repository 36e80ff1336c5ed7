/* Replacing symbols, all at once, in sizes and in the premises that speak of them. */
#ifndef LIB_EXPR_SUBSTITUTE_H
#define LIB_EXPR_SUBSTITUTE_H

#include "lib/expr/scope.h"

typedef struct substitution {
    symbol_set replaced;
    tl_size values[TL_MAX_SYMBOLS]; /* by symbol id */
} substitution;

/* Names that no expression has used are checked and skipped. */
bool substitution_read(tl_context *cx, tl_named_sizes symbols, substitution *s);

tl_size substitute(tl_context *cx, const substitution *s, tl_size size);

/*
 * States the premises anew in terms of the new values, and assumes that those are at least 0.
 * A size that has become 0 is no error: its premise is returned in `zero_size`, which is NULL if
 * there is none.
 */
bool substitute_premises(tl_context *cx, const substitution *s, premise_list premises,
                         const premise **zero_size);

#endif
