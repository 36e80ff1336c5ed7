#include "lib/copy/gpu/plan.h"

#include "lib/array/formats.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { SECTOR = 32 }; /* the least that a GPU reads from its memory, in bytes */

const char *const gpu_kernel_names[GPU_KERNEL_COUNT] = {
    [GPU_COPY_ROWS] = "copy_rows",       [GPU_CONVERT_ROWS] = "convert_rows",
    [GPU_COPY_TILES] = "copy_tiles",     [GPU_CONVERT_TILES] = "convert_tiles",
    [GPU_COPY_WINDOWS] = "copy_windows", [GPU_COPY_PATCHES] = "copy_patches",
    [GPU_COPY_LISTED] = "copy_listed",
};

struct gpu_divisor gpu_divisor_of(uint32_t value)
{
    assert(value > 0);
    uint32_t shift = 0;
    while (UINT64_C(1) << shift < value)
        shift++;
    uint64_t excess = (UINT64_C(1) << shift) - value;
    return (struct gpu_divisor){value, (uint32_t)((excess << 32) / value + 1), shift};
}

/* In bytes, on the side where it is longer. */
static int64_t reach(const struct copy_problem *problem, int axis)
{
    const struct copy_axis *a = &problem->axes[axis];
    return (a->size - 1) * MAX(a->to * (int64_t)tl_dtype_size(problem->to_type),
                               llabs(a->from) * (int64_t)tl_dtype_size(problem->from_type));
}

bool gpu_plan_cut(struct copy_problem *problem, struct copy_problem *rest, int64_t longest)
{
    int widest = 0;
    int64_t span = 0;
    for (int i = 0; i < problem->rank; i++) {
        span += reach(problem, i);
        widest = reach(problem, i) > reach(problem, widest) ? i : widest;
    }
    if (span <= longest)
        return false;
    struct copy_axis *axis = &problem->axes[widest];
    int64_t kept = axis->size / 2;
    kept -= kept > GPU_WIDEST ? kept % GPU_WIDEST : 0; /* both halves keep their alignment */
    *rest = *problem;
    rest->axes[widest].size -= kept;
    rest->to_offset += kept * axis->to;
    rest->from_offset += kept * axis->from;
    axis->size = kept;
    copy_problem_normalize(problem);
    copy_problem_normalize(rest);
    return true;
}

static struct gpu_side side_of(tl_dtype dtype, int64_t offset)
{
    uint32_t size = (uint32_t)tl_dtype_size(dtype);
    return (struct gpu_side){.start = offset * size,
                             .format = element_format_of(dtype),
                             .element = size,
                             .word = size,
                             .per_word = 1};
}

static void describe(struct gpu_job *job, const struct copy_problem *problem)
{
    *job = (struct gpu_job){.sides = {side_of(problem->to_type, problem->to_offset),
                                      side_of(problem->from_type, problem->from_offset)}};
    for (int i = 0; i < problem->rank; i++) {
        const struct copy_axis *axis = &problem->axes[i];
        job->axes[i] = (struct gpu_axis){gpu_divisor_of((uint32_t)axis->size),
                                         {(int32_t)(axis->to * job->sides[GPU_TO].element),
                                          (int32_t)(axis->from * job->sides[GPU_FROM].element)}};
    }
}

/* The most elements, up to `most`, that make aligned words of a run that is dense on both sides. */
static uint32_t aligned_count(const struct copy_problem *problem, uint32_t most)
{
    int64_t bits = most | problem->axes[0].size | problem->to_offset | problem->from_offset;
    for (int i = 1; i < problem->rank; i++)
        bits |= problem->axes[i].to | problem->axes[i].from;
    return problem->axes[0].to == 1 && problem->axes[0].from == 1 ? (uint32_t)(bits & -bits) : 1;
}

/* Treats each `count` elements of the innermost axis as one. Returns the new rank. */
static uint32_t widen_elements(struct gpu_job *job, uint32_t rank, uint32_t count)
{
    for (int side = 0; side < 2; side++) {
        job->sides[side].element = job->sides[side].word *= count;
        job->axes[0].stride[side] *= (int32_t)count;
    }
    job->axes[0].size = gpu_divisor_of(job->axes[0].size.value / count);
    if (job->axes[0].size.value == 1 && rank > 1)
        memmove(job->axes, job->axes + 1, --rank * sizeof *job->axes);
    return rank;
}

static bool fits_in_float(tl_dtype dtype)
{
    return tl_dtype_size(dtype) < sizeof(float) || dtype == TL_FLOAT32;
}

static uint32_t floats_in_word(const struct copy_problem *problem)
{
    if (!fits_in_float(problem->to_type) || !fits_in_float(problem->from_type))
        return 0;
    return aligned_count(problem, GPU_FLOATS) == GPU_FLOATS ? GPU_FLOATS : 1;
}

static int64_t source_step(const struct gpu_job *job, uint32_t axis)
{
    return abs(job->axes[axis].stride[GPU_FROM]);
}

/* The axis that the source is better read along than the destination's innermost, or else 0. */
static uint32_t source_lead(const struct gpu_job *job, uint32_t rank)
{
    uint32_t lead = 0;
    for (uint32_t i = 1; i < rank; i++)
        if (source_step(job, i) && (!lead || source_step(job, i) < source_step(job, lead)))
            lead = i;
    bool wastes_sectors = source_step(job, 0) * job->axes[0].size.value < SECTOR &&
                          source_step(job, 0) && source_step(job, lead) < source_step(job, 1);
    return source_step(job, lead) < source_step(job, 0) || wastes_sectors ? lead : 0;
}

/*
 * Rows of narrow words are better written through windows, unless many of those would be partial,
 * or a warp would gather each of its loads from many lines.
 */
static bool suits_windows(const struct gpu_job *job)
{
    uint32_t word = job->sides[GPU_TO].word;
    return word <= 2 && job->axes[0].stride[GPU_TO] == (int32_t)word &&
           job->axes[0].size.value * word >= 4 * GPU_WIDEST &&
           source_step(job, 0) <= 2 * (int64_t)word;
}

static void plan_windows(struct gpu_launch *launch)
{
    struct gpu_side *group = &launch->job.sides[GPU_TO];
    struct gpu_divisor *inner = &launch->job.axes[0].size;
    group->run = inner->value;
    group->first_axis = 1;
    group->last_axis = MAX(group->last_axis, 1); /* a single row has index 0 on any axis */
    *inner = gpu_divisor_of(howmany((group->run - 1) * group->word, GPU_WIDEST) + 1);
    launch->kernel = GPU_COPY_WINDOWS;
}

static void plan_rows(struct gpu_launch *launch, uint32_t rank, bool converts)
{
    struct gpu_side *group = &launch->job.sides[GPU_TO];
    group->last_axis = rank - 1;
    launch->kernel = converts ? GPU_CONVERT_ROWS : GPU_COPY_ROWS;
    if (!converts && suits_windows(&launch->job))
        plan_windows(launch);
    group->volume = 1;
    for (uint32_t i = 0; i < rank; i++)
        group->volume *= launch->job.axes[i].size.value;
    launch->blocks = howmany(group->volume, GPU_THREADS * GPU_BATCH);
}

void gpu_plan(struct gpu_launch *launch, const struct copy_problem *problem)
{
    bool converts = problem->to_type != problem->from_type;
    struct gpu_job *job = &launch->job;
    describe(job, problem);
    job->floats = converts ? floats_in_word(problem) : 0;
    uint32_t count = converts ? MAX(job->floats, 1)
                              : aligned_count(problem, GPU_WIDEST / job->sides[GPU_TO].element);
    uint32_t rank = widen_elements(job, (uint32_t)problem->rank, count);
    uint32_t lead = source_lead(job, rank);
    if (lead)
        gpu_plan_tiles(launch, rank, lead, converts);
    else
        plan_rows(launch, rank, converts);
}
