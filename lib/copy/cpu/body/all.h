/*
 * Every kernel, for the file of one instruction set to include. That file defines first:
 *
 *   KERNELS, KERNELS_NAME       the table that this defines, and its name for users
 *   vector, VECTOR_SIZE         a GCC vector of 16, 32 or 64 bytes
 *   vector_zip                  interleaves the cells of two vectors within each 16-byte lane
 *   vector_transpose_lanes      transposes a square of 16-byte lanes
 *   vector_stream, vector_fence an aligned store past the cache, and the wait for such stores
 *
 * and, if the processor has them:
 *
 *   WINDOW_SIZE                 vector_pick, which adds one step of a shuffle to a vector
 *   VECTOR_HAS_FLOAT16          vector_load_halves and vector_store_halves
 *   VECTOR_HAS_MASKS            loads and stores of part of a vector or lane, and
 *                               vector_store_spread; without it, vector_insert_lane and
 *                               vector_extract_lane, from which bytes.h makes the former
 */
#ifndef LIB_COPY_CPU_BODY_ALL_H
#define LIB_COPY_CPU_BODY_ALL_H

#include "lib/copy/cpu/body/convert.h"
#include "lib/copy/cpu/body/moves.h"
#include "lib/copy/cpu/body/stream.h"
#include "lib/copy/cpu/body/transpose.h"

#ifdef WINDOW_SIZE
#include "lib/copy/cpu/body/shuffle.h"
#endif

const struct kernels KERNELS = {
    .name = KERNELS_NAME,
    .vector_size = VECTOR_SIZE,
    .move[METHOD_RUNS] = move_runs,
    .move[METHOD_REPEAT] = move_repeat,
    .move[METHOD_TRANSPOSE] = move_transpose,
    .move[METHOD_GATHER] = move_gather,
#ifdef WINDOW_SIZE
    .move[METHOD_SHUFFLE] = move_shuffle,
    .window_size = WINDOW_SIZE,
#endif
#ifdef VECTOR_HAS_MASKS
    .has_masks = true,
#endif
    .convert = convert,
    .scatter = scatter,
    .stream_rows = stream_rows,
    .stream_joined = stream_joined,
    .end_stream = end_stream,
};

#endif
