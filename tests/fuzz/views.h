/* What the targets for view operations share: the layouts that they are tried on. */
#ifndef TESTS_FUZZ_VIEWS_H
#define TESTS_FUZZ_VIEWS_H

#include "tests/fuzz/fuzz.h"

typedef struct view_operation {
    const void *arguments;
    bool (*apply)(tl_context *cx, tl_layout *layout, const void *arguments);
    /* Checks a result. The source is concrete, and its axes nest in row-major order. */
    void (*check)(const tl_layout *source, const tl_layout *view, const void *arguments);
} view_operation;

/*
 * Applies the operation to small, empty, huge, unbounded and symbolic layouts. A refusal must
 * leave the layout alone, and a symbolic result must agree with the concrete one.
 */
void views_try(const view_operation *operation);

/* Whether two concrete layouts have one shape, and the same address at each index. */
bool views_agree(const tl_layout *a, const tl_layout *b);

int64_t views_count(const tl_layout *layout);

typedef struct view_text {
    char text[1024];
} view_text;

view_text views_show(const tl_layout *layout);

#endif
