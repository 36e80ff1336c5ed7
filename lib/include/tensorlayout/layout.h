/*
 * Layouts, the operations that make views of them, and facts about them.
 *
 * Element (i, j, ...) lies at the address offset + i * strides[0] + j * strides[1] + ...
 * Addresses count elements. A negative axis counts from the end.
 */
#ifndef TENSORLAYOUT_LAYOUT_H
#define TENSORLAYOUT_LAYOUT_H

#include <tensorlayout/size.h>

TL_BEGIN_DECLS

enum { TL_MAX_RANK = 32 };

/*
 * Every layout that this library makes is valid: no size is negative, and the product of the
 * non-zero sizes, every address, the extent and the span fit int64. Entries past the rank are
 * undefined.
 */
typedef struct tl_layout {
    int rank;
    tl_size offset;
    tl_size shape[TL_MAX_RANK];
    tl_size strides[TL_MAX_RANK];
} tl_layout;

typedef enum tl_order { TL_ROW_MAJOR, TL_COLUMN_MAJOR } tl_order;

/* `shape` and `strides` may point into `layout`. */
bool tl_layout_dense(tl_context *cx, tl_layout *layout, tl_sizes shape, tl_order order,
                     tl_size offset);
bool tl_layout_strided(tl_context *cx, tl_layout *layout, tl_sizes shape, tl_sizes strides,
                       tl_size offset);

static inline tl_sizes tl_layout_shape(const tl_layout *layout)
{
    tl_sizes shape = {layout->shape, (size_t)layout->rank};
    return shape;
}

/* Turns a possibly negative axis into one in [0, rank), or fails with TL_BAD_AXIS. */
bool tl_axis_resolve(tl_context *cx, int64_t axis, int rank, int *resolved);

/* Fills `sizes` with `shape`, its one -1 inferred, and checks that it holds `count` elements. */
bool tl_shape_infer(tl_context *cx, tl_size count, tl_sizes shape, tl_size sizes[TL_MAX_RANK]);

/* View operations change the layout in place, and leave it as it was when they fail. */

/* Result axis i is source axis axes[i]. NULL reverses the axes. */
bool tl_layout_transpose(tl_context *cx, tl_layout *layout, const int64_t *axes, size_t count);
bool tl_layout_flip(tl_context *cx, tl_layout *layout, int64_t axis);
bool tl_layout_unsqueeze(tl_context *cx, tl_layout *layout, int64_t axis);
bool tl_layout_squeeze(tl_context *cx, tl_layout *layout, int64_t axis);
void tl_layout_squeeze_all(tl_layout *layout);
/* One -1 is inferred. Finds a view whenever NumPy does; else fails with TL_NOT_A_VIEW. */
bool tl_layout_reshape(tl_context *cx, tl_layout *layout, tl_sizes shape);
bool tl_layout_broadcast(tl_context *cx, tl_layout *layout, tl_sizes shape);
/* `shape` is the result's. With steps.items NULL, every step is 1. */
bool tl_layout_subview(tl_context *cx, tl_layout *layout, tl_sizes origin, tl_sizes shape,
                       tl_sizes steps);
/* NumPy's basic indexing as text, such as "2, 1:-1, ::-2, ..., None". */
bool tl_layout_slice(tl_context *cx, tl_layout *layout, const char *index);
/* `offset` is relative. The result must stay between the source's lowest and highest address. */
bool tl_layout_as_strided(tl_context *cx, tl_layout *layout, tl_sizes shape, tl_sizes strides,
                          tl_size offset);
bool tl_layout_coalesce(tl_context *cx, tl_layout *layout);

/* The address of an index. With `partial`, the index may name leading axes only. */
bool tl_layout_resolve(tl_context *cx, const tl_layout *layout, tl_sizes index, bool partial,
                       tl_size *address);

/* The number of elements. */
tl_size tl_layout_count(tl_context *cx, const tl_layout *layout);

/* The lowest and highest address. Returns false, with no error, for an empty layout. */
bool tl_layout_bounds(tl_context *cx, const tl_layout *layout, tl_size *lowest, tl_size *highest);

/* NumPy's C or F contiguity. */
tl_truth tl_layout_is_contiguous(tl_context *cx, const tl_layout *layout, tl_order order);

/* Whether no two indices share an address. */
tl_truth tl_layout_is_injective(tl_context *cx, const tl_layout *layout);

/* Whether every address between the lowest and the highest belongs to an element. */
tl_truth tl_layout_is_gapless(tl_context *cx, const tl_layout *layout);

/* Whether two layouts share an address. */
tl_truth tl_layout_overlap(tl_context *cx, const tl_layout *a, const tl_layout *b);

/* Fails with TL_OUT_OF_BOUNDS unless every address lies in [0, elements). */
bool tl_layout_require_within(tl_context *cx, const tl_layout *layout, tl_size elements);

typedef enum tl_matrix_order {
    TL_MATRIX_OTHER,
    TL_MATRIX_ROW_MAJOR,
    TL_MATRIX_COLUMN_MAJOR,
    TL_MATRIX_EITHER,
} tl_matrix_order;

typedef struct tl_facts {
    tl_size count;
    bool has_offsets; /* false when empty: min_offset and max_offset then mean nothing */
    tl_size min_offset, max_offset;
    tl_size extent;
    bool has_span; /* false when min_offset is a negative constant */
    tl_size span;
    tl_size linear_strides[TL_MAX_RANK];
    tl_truth is_dense, is_column_major;
    tl_truth is_linear, is_linear_no_padding, is_transposed_no_padding;
    tl_matrix_order last_dims_order, matrix_order;
    tl_truth last_dims_row_major;
    bool index_fits_int32;
    tl_truth fits_uint32;
} tl_facts;

bool tl_layout_facts(tl_context *cx, const tl_layout *layout, tl_facts *facts);

/*
 * These write "[4, 8]" and "shape=[4, 8] strides=[8, 1] offset=0". Like snprintf, they cut the
 * text to fit and return its whole length.
 */
size_t tl_sizes_print(tl_sizes sizes, char *text, size_t capacity);
size_t tl_layout_print(const tl_layout *layout, char *text, size_t capacity);

TL_END_DECLS

#endif
