/* The parser for NumPy's basic indexing. */
#ifndef LIB_LAYOUT_SLICE_TEXT_H
#define LIB_LAYOUT_SLICE_TEXT_H

#include <tensorlayout/layout.h>

/* Numbers are clamped to +-SLICE_FAR, which lies beyond either end of every axis. */
#define SLICE_FAR INT64_MAX

typedef struct slice_item {
    enum { SLICE_INDEX, SLICE_RANGE, SLICE_NEW_AXIS, SLICE_ELLIPSIS } kind;
    int64_t start, stop, step; /* an index is in `start`; a bound that was left out is far */
} slice_item;

/* Every axis may be indexed away and as many added, around one ellipsis. */
enum { SLICE_MAX_ITEMS = 2 * TL_MAX_RANK + 1 };

typedef struct slice_items {
    int count, indices, ranges, new_axes;
    bool has_ellipsis;
    slice_item items[SLICE_MAX_ITEMS];
} slice_items;

/* Fails unless the text suits a layout of that rank. */
bool slice_parse(tl_context *cx, const char *text, int rank, slice_items *slice);

#endif
