/*
 * Exact answers about which addresses layouts reach, with the indices that show them.
 *
 * Each is a bounded search on the context's budget. It may answer TL_UNKNOWN, but is never wrong.
 */
#ifndef TENSORLAYOUT_SEARCH_H
#define TENSORLAYOUT_SEARCH_H

#include <tensorlayout/layout.h>

TL_BEGIN_DECLS

/* Two indices with one address. */
typedef struct tl_witness {
    int64_t first[TL_MAX_RANK], second[TL_MAX_RANK];
    tl_named_sizes bindings; /* integers under which this is so; none if nothing is symbolic */
} tl_witness;

/* Whether, under some binding, two different indices share an address. `witness` may be NULL. */
tl_truth tl_layout_find_collision(tl_context *cx, const tl_layout *layout, tl_witness *witness);

/* Fails with TL_NOT_INJECTIVE, naming two indices, unless the layout is provably injective. */
bool tl_layout_require_injective(tl_context *cx, const tl_layout *layout);

/* Whether, under some binding, an index of `a` and one of `b` share an address. */
tl_truth tl_layout_find_shared(tl_context *cx, const tl_layout *a, const tl_layout *b,
                               tl_witness *witness);

/*
 * Finds an index with that address, or sets `*found` to false for a gap. With symbols the index is
 * a list of expressions, and its bounds are assumed; where the axes may interleave, the
 * error is TL_UNBOUND_SYMBOL. A search that cannot tell is TL_TOO_COMPLEX.
 */
bool tl_layout_locate(tl_context *cx, const tl_layout *layout, tl_size address,
                      tl_size index[TL_MAX_RANK], bool *found);

/*
 * Proves that the parts, which must be views of `whole`, hit each of its elements exactly once.
 * Otherwise it fails with TL_NOT_COVERED, naming an index of `whole` that is missed or hit twice.
 * All layouts are concrete, and `whole` is injective. No memory is spent per element, and regular
 * shardings take O(n log n) time for n parts.
 */
bool tl_layout_require_cover(tl_context *cx, const tl_layout *whole, const tl_layout *const *parts,
                             size_t count);

TL_END_DECLS

#endif
