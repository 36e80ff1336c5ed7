/* Three-valued answers for symbolic layouts: a proof says yes, and one bad binding says no. */
#ifndef LIB_LAYOUT_DECIDE_H
#define LIB_LAYOUT_DECIDE_H

#include "lib/expr/sample.h"

#include <tensorlayout/layout.h>

/* How many bindings a search tries, and how many of them come before it aims at anything. */
enum { MOST_SAMPLES = 96, UNAIMED_SAMPLES = 3 };

typedef struct question {
    /* True if it shows the claim for every binding. On a concrete layout it is exact. */
    bool (*proof)(tl_context *cx, const tl_layout *layout);
    tl_truth *answer;
} question;

void decide(tl_context *cx, const tl_layout *layout, const question *questions, size_t count);

/* Makes the layout concrete. Returns false, with no error, if it is then not valid. */
bool layout_at_sample(tl_context *cx, const tl_layout *layout, const sample *at, tl_layout *bound);

#endif
