/* What a launch asks of a GPU's memory, counted warp by warp with the kernels' own arithmetic. */
#ifndef TESTS_UNIT_GPU_TRAFFIC_H
#define TESTS_UNIT_GPU_TRAFFIC_H

#include "lib/copy/gpu/plan.h"

/* Each is a share, and 1 is the best that there is. Pairs are indexed by GPU_TO and GPU_FROM. */
struct traffic {
    double sectors[2]; /* of the bytes in the 32-byte sectors that a warp touches, those it wants */
    double banks[2];   /* of the passes over shared memory, those that no conflict caused */
    double filled;     /* of the bytes that a block could move, those that it does */
};

/* From a random sample of the blocks. */
struct traffic traffic_of(const struct gpu_launch *launch);

/* The same share of passes for draining a patch, whose rows begin at random alignments. */
double patch_banks(uint32_t element);

#endif
