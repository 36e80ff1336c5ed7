/* How the axes of a layout nest: which stride steps over everything that the others reach. */
#ifndef LIB_LAYOUT_NESTING_H
#define LIB_LAYOUT_NESTING_H

#include <tensorlayout/layout.h>

typedef struct moving_axis {
    int axis;
    tl_size step;  /* the stride's magnitude */
    tl_size last;  /* the last index */
    tl_size reach; /* step * last */
} moving_axis;

/* The axes whose size is not 1. The first `nested` each step over all that follow. */
typedef struct nesting {
    int count, nested;
    moving_axis axes[TL_MAX_RANK];
} nesting;

/* The layout is not empty. It is injective if every axis is nested, as in any view of an array. */
void find_nesting(tl_context *cx, const tl_layout *layout, nesting *found);

#endif
