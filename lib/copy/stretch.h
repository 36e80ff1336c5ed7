/* Cuts a stretch of a view's elements, taken in row-major order, into boxes that can be copied. */
#ifndef LIB_COPY_STRETCH_H
#define LIB_COPY_STRETCH_H

#include "lib/copy/problem.h"

enum copy_direction { COPY_PACK, COPY_UNPACK };

struct copy_stretch {
    struct copy_problem whole; /* packs all of the view; its axes keep the view's order */
    enum copy_direction direction;
    int64_t first, next, end;
};

void copy_stretch_init(struct copy_stretch *stretch, const tl_view *view, const tl_piece *piece,
                       enum copy_direction direction);

/* Gives the next box in normal form, or false. There are at most two for each axis. */
bool copy_stretch_next(struct copy_stretch *stretch, struct copy_problem *box);

/*
 * A length for stretches, from `usual` up to `most`, at which each takes runs of `run` elements
 * that lie together in memory, and consists of few boxes.
 */
int64_t copy_stretch_length(const tl_view *view, int64_t run, int64_t usual, int64_t most);

#endif
