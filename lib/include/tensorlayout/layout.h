/*
 * Layouts, the operations that make views of them, and facts about them.
 *
 * Element (i, j, ...) lies at the address offset + i * strides[0] + j * strides[1] + ...
 * Addresses count elements. A negative axis counts from the end.
 *
 * Any entry may hold symbols. An operation that is right for only some bindings adds what it needs
 * to tl_assumptions, but squeeze, broadcast and reshape must be provably right for all. A
 * predicate is TL_TRUE if it holds for every binding, and TL_FALSE if it fails for some.
 *
 * One size may be unbounded. A fact that depends on its length is tl_size_is_unbounded.
 */
#ifndef TENSORLAYOUT_LAYOUT_H
#define TENSORLAYOUT_LAYOUT_H

#include <tensorlayout/scope.h>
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

/* Row-major, except that an unbounded axis becomes the major one wherever it stands. */
bool tl_layout_default(tl_context *cx, tl_layout *layout, tl_sizes shape, tl_size offset);

/* Whether every entry is an integer. */
bool tl_layout_is_concrete(const tl_layout *layout);

/* The axis whose size is unbounded, or -1. */
int tl_layout_unbounded_axis(const tl_layout *layout);

/* The names of the symbols, sorted. */
tl_texts tl_layout_symbols(tl_context *cx, const tl_layout *layout);

/* Whether the shapes, strides and offsets are provably the same. */
bool tl_layout_equal(tl_context *cx, const tl_layout *a, const tl_layout *b);

static inline tl_sizes tl_layout_shape(const tl_layout *layout)
{
    tl_sizes shape = {layout->shape, (size_t)layout->rank};
    return shape;
}

/* Turns a possibly negative axis into one in [0, rank), or fails with TL_BAD_AXIS. */
bool tl_axis_resolve(tl_context *cx, int64_t axis, int rank, int *resolved);

/* The entries of one axis, where -1 is the innermost. They are 0 after a TL_BAD_AXIS. */
tl_size tl_layout_size(tl_context *cx, const tl_layout *layout, int64_t axis);
tl_size tl_layout_stride(tl_context *cx, const tl_layout *layout, int64_t axis);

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
/* Replaces symbols all at once, in the layout and in the scope's premises. */
bool tl_layout_substitute(tl_context *cx, tl_layout *layout, tl_named_sizes symbols);
/* An einops pattern, such as "b (h d) s -> b h s d", with the sizes that it cannot infer. */
bool tl_layout_rearrange(tl_context *cx, tl_layout *layout, const char *pattern,
                         tl_named_sizes sizes);

/*
 * A rearrange is a reshape that splits axes, a transpose, and a reshape that merges axes. Only the
 * last may need a copy. This applies the first two, and gives the shape for the last.
 */
bool tl_layout_rearrange_unmerged(tl_context *cx, tl_layout *layout, const char *pattern,
                                  tl_named_sizes sizes, tl_size shape[TL_MAX_RANK], int *rank);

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

/* Fails with TL_OVERFLOW, naming the entry, unless the fact `fits_uint32` is TL_TRUE. */
bool tl_layout_require_uint32(tl_context *cx, const tl_layout *layout);

/*
 * Finds coordinates with sum(stride * coordinate) == offset. Each term of the offset goes whole to
 * the non-zero stride of largest magnitude that divides it. Returns false, with no error, if a
 * stride is symbolic or a term fits none.
 */
bool tl_layout_partition_offset(tl_context *cx, const tl_layout *layout,
                                tl_size coordinates[TL_MAX_RANK]);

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
    bool has_span; /* false when min_offset is a negative constant or unbounded */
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

/* The same as {"shape":["N",8],"strides":[8,1],"offset":0}. Only the shape must be there. */
size_t tl_layout_print_json(const tl_layout *layout, char *text, size_t capacity);
bool tl_layout_parse_json(tl_context *cx, const char *text, tl_layout *layout);

TL_END_DECLS

#endif
