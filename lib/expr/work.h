/* The context's budget, and attempts whose failure is no error. */
#ifndef LIB_EXPR_WORK_H
#define LIB_EXPR_WORK_H

#include <tensorlayout/context.h>

/* Returns false, with no error, if that would use the budget up. */
static inline bool work_take(tl_context *cx, int64_t work)
{
    if (work < cx->work_left) {
        cx->work_left -= work;
        return true;
    }
    cx->work_left = 0;
    cx->out_of_work = true;
    return false;
}

/* The same, but a lack is an error. */
static inline bool work_require(tl_context *cx, int64_t work)
{
    return work_take(cx, work) ||
           tl_fail(cx, TL_TOO_COMPLEX, "the expressions take more work than the budget allows");
}

typedef struct trial {
    bool was_ok;
    struct chunk *chunk;
    size_t used;
    struct atom *newest;
} trial;

/*
 * Ending a trial frees the sizes that were made during it, and forgets any error that arose. It
 * returns whether there was none. A trial adds no symbol and no premise.
 */
trial trial_begin(tl_context *cx);
bool trial_end(tl_context *cx, trial begun);

#endif
