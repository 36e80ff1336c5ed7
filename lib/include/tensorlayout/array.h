/*
 * Arrays that own their elements. Each is a value: arrays may share storage, but writing to one
 * never changes another. Different arrays may be used from different threads.
 */
#ifndef TENSORLAYOUT_ARRAY_H
#define TENSORLAYOUT_ARRAY_H

#include <tensorlayout/copy.h>

TL_BEGIN_DECLS

typedef struct tl_array {
    tl_dtype dtype;
    tl_layout layout;  /* any view operation may be applied to it, with integers */
    bool is_read_only; /* the caller may set it, for an input or a constant */
    struct tl_storage *storage;
} tl_array;

/*
 * These make an array with room for whatever the layout reaches: of zeros, or of `data`, which has
 * the same shape and is converted. A layout with symbols or no end is TL_UNBOUND_SYMBOL.
 */
bool tl_array_zeros(tl_context *cx, tl_array *array, tl_dtype dtype, const tl_layout *layout);
bool tl_array_from(tl_context *cx, tl_array *array, tl_dtype dtype, const tl_layout *layout,
                   const tl_view *data);

/* Makes a second array of the same value, which is writable. No element is copied. */
void tl_array_share(tl_array *copy, const tl_array *array);

/* Every array must be released. Doing so again, or to one that could not be made, is harmless. */
void tl_array_release(tl_array *array);

/* For reading, as by tl_copy. It lasts until the array is written or released. */
void tl_array_view(const tl_array *array, tl_view *view);

/* These read and write one element of the array's type. The index is checked on every axis. */
bool tl_array_extract(tl_context *cx, const tl_array *array, tl_sizes index, void *element);
/* An array that shares its storage, or repeats an address, first becomes a row-major copy. */
bool tl_array_insert(tl_context *cx, tl_array *array, tl_sizes index, const void *element);

TL_END_DECLS

#endif
