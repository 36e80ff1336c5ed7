/* The compact form of a concrete view, in which a cover check holds thousands of them. */
#ifndef LIB_LAYOUT_PART_H
#define LIB_LAYOUT_PART_H

#include <tensorlayout/search.h>

typedef struct part_axis {
    uint64_t step, last;
} part_axis;

/* Addresses count from the lowest of the whole. Steps are positive, and fall from axis to axis. */
typedef struct part {
    const tl_layout *layout;
    size_t number; /* its place in the caller's list */
    uint64_t lowest;
    int rank;
    const part_axis *axes;
    uint64_t from, to; /* scratch for the search: an interval that it was last seen to occupy */
} part;

/* Two parts that share an address, and the index of that address in each. */
typedef struct clash {
    part first, second;
    tl_witness witness;
} clash;

/* Whether any two parts share an address. It reorders them. */
tl_truth parts_find_clash(tl_context *cx, const part *whole, part *parts, size_t count,
                          clash *found);

#endif
