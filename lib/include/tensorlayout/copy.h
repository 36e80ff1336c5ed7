/*
 * The copy engine: moves elements between any two layouts and element types.
 *
 * To a float, a value is rounded once, ties to even, and overflow gives infinity, except that
 * float8_e4m3fn saturates. To an integer, it is truncated toward zero and saturated, and NaN
 * gives 0. To bool, it is compared with 0. Between equal types the bits are kept.
 * Conversions expect the default floating-point environment: no other rounding, no flush to zero.
 *
 * A copy may read any byte between the source's lowest and highest element, and writes only the
 * destination's elements. It allocates nothing, and uses up to 256 KiB of the caller's stack.
 */
#ifndef TENSORLAYOUT_COPY_H
#define TENSORLAYOUT_COPY_H

#include <tensorlayout/dtype.h>
#include <tensorlayout/layout.h>

TL_BEGIN_DECLS

/* Elements in memory that the view does not own. The layout is concrete. */
typedef struct tl_view {
    void *data; /* address 0 of the layout; it need not be aligned */
    tl_dtype dtype;
    tl_layout layout;
} tl_view;

/*
 * A set of kernels and a pool of threads. Any number of threads may use one engine at once.
 * Wherever an engine is asked for, NULL means the best kernels on the calling thread alone.
 */
typedef struct tl_engine tl_engine;

/*
 * `threads` counts the caller. `isa` is "portable", "avx2", "avx512", "neon", or NULL for the
 * best that this processor has; one that it lacks is TL_UNSUPPORTED.
 */
tl_engine *tl_engine_new(tl_context *cx, int threads, const char *isa);
void tl_engine_free(tl_engine *engine);
const char *tl_engine_isa(const tl_engine *engine);

/*
 * Copies between views of one shape. The caller sees to it that the destination repeats no
 * address and does not overlap the source.
 */
bool tl_copy(tl_context *cx, tl_engine *engine, const tl_view *to, const tl_view *from);

/* The same in two steps, of which only the first can fail. A plan may be run many times. */
typedef struct tl_plan tl_plan;

tl_plan *tl_plan_new(tl_context *cx, tl_engine *engine, const tl_view *to, const tl_view *from);
void tl_plan_run(const tl_plan *plan);
void tl_plan_free(tl_plan *plan);

/* A static name for the way that the plan copies, such as "transpose". */
const char *tl_plan_kernel(const tl_plan *plan);

/* A stretch of a view's elements, in row-major order and packed, on its way in or out. */
typedef struct tl_piece {
    void *data;
    tl_dtype dtype;
    int64_t first, count; /* elements; any stretch inside the view will do */
} tl_piece;

/* These cannot fail. The types must be convertible. */
void tl_pack(tl_engine *engine, const tl_piece *to, const tl_view *from);
void tl_unpack(tl_engine *engine, const tl_view *to, const tl_piece *from);

/*
 * How many elements a piece should have, from 1 to `most`, for pieces to move at full speed.
 * A transposed view needs longer ones than a dense view, to use whole cache lines.
 */
int64_t tl_piece_length(const tl_view *view, int64_t most);

TL_END_DECLS

#endif
