/* From a copy in normal form to the launch of a kernel. */
#ifndef LIB_COPY_GPU_PLAN_H
#define LIB_COPY_GPU_PLAN_H

#include "lib/copy/gpu/job.h"
#include "lib/copy/problem.h"

enum gpu_kernel {
    GPU_COPY_ROWS,
    GPU_CONVERT_ROWS,
    GPU_COPY_TILES,
    GPU_CONVERT_TILES,
    GPU_COPY_WINDOWS,
    GPU_COPY_PATCHES,
    GPU_COPY_LISTED,
    GPU_KERNEL_COUNT,
};

/* The names of the entry points in kernels.h. */
extern const char *const gpu_kernel_names[GPU_KERNEL_COUNT];

struct gpu_launch {
    enum gpu_kernel kernel;
    uint32_t blocks;
    struct gpu_job job;
};

/* The most bytes that one launch may span on a side, for its indices to stay below 2^31. */
enum { GPU_LONGEST_SPAN = INT32_MAX - (1 << 20) };

/*
 * If the problem spans more than `longest` bytes, cuts it in two and returns true. Cutting on the
 * host leaves the kernels with 32-bit arithmetic for copies of any size.
 */
bool gpu_plan_cut(struct copy_problem *problem, struct copy_problem *rest, int64_t longest);

/* The problem has elements, and needs no cut. */
void gpu_plan(struct gpu_launch *launch, const struct copy_problem *problem);

struct gpu_divisor gpu_divisor_of(uint32_t value);

/* Shapes tiles for a job whose axes are set, given the axis that the source is read along. */
void gpu_plan_tiles(struct gpu_launch *launch, uint32_t rank, uint32_t lead, bool converts);

#endif
