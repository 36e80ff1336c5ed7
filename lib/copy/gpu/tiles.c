/*
 * Plans a transposition of any rank as one of a matrix.
 *
 * Every axis joins the group of one side, and each group counts as one long axis. So short axes
 * are packed together, and only the last tile along each group has threads that idle.
 */
#include "lib/copy/gpu/patches.h"
#include "lib/copy/gpu/plan.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A full patch takes about as many instructions as a tile whose words have this many bytes. */
enum { PATCH_WORD = 5 };

struct grouping {
    struct gpu_axis members[2][GPU_MOST_AXES];
    uint32_t count[2];
    bool is_taken[GPU_MOST_AXES];
};

/* A broadcast axis counts as the outermost. */
static uint32_t step_of(const struct gpu_axis *axis, int side)
{
    return axis->stride[side] ? (uint32_t)abs(axis->stride[side]) : UINT32_MAX;
}

/* A side walks its own axes forwards, which wide words need. */
static void join(struct grouping *grouping, struct gpu_job *job, int side, uint32_t index)
{
    struct gpu_axis axis = job->axes[index];
    bool runs_backwards = axis.stride[side] < 0;
    for (int either = 0; runs_backwards && either < 2; either++) {
        job->sides[either].start += (int64_t)(axis.size.value - 1) * axis.stride[either];
        axis.stride[either] = -axis.stride[either];
    }
    grouping->members[side][grouping->count[side]++] = axis;
    grouping->is_taken[index] = true;
    job->sides[side].volume *= axis.size.value;
}

static uint32_t innermost_free(const struct grouping *grouping, const struct gpu_job *job,
                               uint32_t rank, int side)
{
    uint32_t best = rank;
    for (uint32_t i = 0; i < rank; i++)
        if (!grouping->is_taken[i] &&
            (best == rank || step_of(&job->axes[i], side) < step_of(&job->axes[best], side)))
            best = i;
    return best;
}

/* The smaller group chooses next, so that both sides get long runs. */
static void group_axes(struct gpu_job *job, uint32_t rank, uint32_t lead)
{
    struct grouping grouping = {0};
    job->sides[GPU_TO].volume = job->sides[GPU_FROM].volume = 1;
    join(&grouping, job, GPU_TO, 0);
    join(&grouping, job, GPU_FROM, lead);
    for (uint32_t joined = 2; joined < rank; joined++) {
        int side = job->sides[GPU_FROM].volume < job->sides[GPU_TO].volume ? GPU_FROM : GPU_TO;
        join(&grouping, job, side, innermost_free(&grouping, job, rank, side));
    }
    for (uint32_t side = 0, first = 0; side < 2; first += grouping.count[side++]) {
        memcpy(job->axes + first, grouping.members[side], grouping.count[side] * sizeof *job->axes);
        job->sides[side].first_axis = first;
        job->sides[side].last_axis = first + grouping.count[side] - 1;
    }
}

static const struct gpu_axis *lead_of(const struct gpu_job *job, int side)
{
    return &job->axes[job->sides[side].first_axis];
}

/*
 * If the side's memory goes on along the other group after less than a line, as after the
 * channels of a pixel, gives the number of elements before that. Otherwise 0.
 */
static uint32_t short_run(const struct gpu_job *job, int side)
{
    const struct gpu_side *group = &job->sides[side];
    uint32_t run = 1, other_step = step_of(lead_of(job, !side), side);
    for (uint32_t i = group->first_axis; i <= group->last_axis; i++)
        run *= step_of(&job->axes[i], side) < other_step ? job->axes[i].size.value : 1;
    return run > 1 && run < GPU_LINE / group->element ? run : 0;
}

/* The longest extent that fits in a tile beside `other`, and keeps words aligned. */
static uint32_t extent_beside(const struct gpu_job *job, int side, uint32_t other)
{
    uint32_t room = GPU_TILE_BYTES / job->sides[GPU_FROM].element / other;
    if (job->sides[side].volume <= room)
        return job->sides[side].volume;
    return room > GPU_WIDEST ? room - room % GPU_WIDEST : room;
}

/* A tile is one line of the destination across, or one short run of either side. */
static void choose_extents(struct gpu_job *job)
{
    int narrow = short_run(job, GPU_FROM) ? GPU_FROM : GPU_TO;
    uint32_t line = GPU_LINE / MIN(job->sides[GPU_TO].element, job->sides[GPU_FROM].element);
    uint32_t width = short_run(job, narrow) ?: MIN(line, job->sides[narrow].volume);
    uint32_t length = extent_beside(job, !narrow, width);
    if (length == job->sides[!narrow].volume)
        width = MAX(width, extent_beside(job, narrow, length));
    job->sides[narrow].extent = gpu_divisor_of(width);
    job->sides[!narrow].extent = gpu_divisor_of(length);
}

/* The bytes that a side's group begins with and that have no gap, and the axis after them. */
static int64_t dense_run(const struct gpu_job *job, int side, uint32_t *end)
{
    const struct gpu_side *own = &job->sides[side];
    int64_t run = own->element;
    for (*end = own->first_axis; *end <= own->last_axis && job->axes[*end].stride[side] == run;
         ++*end)
        run *= job->axes[*end].size.value;
    return run;
}

/* The most bytes that are dense and aligned wherever in a tile a side's word may begin. */
static uint32_t widest_word(const struct gpu_job *job, int side)
{
    const struct gpu_side *own = &job->sides[side], *other = &job->sides[!side];
    uint32_t end;
    int64_t run = dense_run(job, side, &end), row = (int64_t)own->extent.value * own->element;
    bool rows_adjoin = row == run && lead_of(job, !side)->stride[side] == run;
    int64_t bits = GPU_WIDEST | own->start;
    bits |= run * (rows_adjoin ? lead_of(job, !side)->size.value : 1);
    bits |= row * (rows_adjoin ? other->extent.value : 1);
    for (uint32_t i = end; i <= own->last_axis; i++)
        bits |= job->axes[i].stride[side];
    for (uint32_t i = other->first_axis + rows_adjoin; i <= other->last_axis; i++)
        bits |= job->axes[i].stride[side];
    return (uint32_t)(bits & -bits);
}

static void choose_words(struct gpu_job *job, bool converts)
{
    struct gpu_side *to = &job->sides[GPU_TO], *from = &job->sides[GPU_FROM];
    uint32_t widest = widest_word(job, GPU_TO);
    if (!converts) {
        to->word = widest == GPU_WIDEST ? widest : widest >= 4 ? MAX(to->element, 4) : to->element;
    } else if (job->floats == 1 && widest >= GPU_FLOATS * to->element) {
        job->floats = GPU_FLOATS;
        to->word = GPU_FLOATS * to->element;
    }
    from->word = widest_word(job, GPU_FROM);
    to->per_word = to->word / to->element;
    from->per_word = from->word / from->element;
}

/*
 * Neighbouring threads collect their words `pitch` bytes apart. Those of a warp that are left over
 * at the end of a column take the next columns, and so fill a `unit` of adjacent bytes. Within a
 * line, the pitch itself varies the bits above its power of two, and the key varies those below.
 */
static void choose_swizzle(struct gpu_job *job)
{
    const struct gpu_side *to = &job->sides[GPU_TO], *from = &job->sides[GPU_FROM];
    uint32_t collected = to->per_word * from->element, threads = to->extent.value / to->per_word;
    uint32_t pitch = threads > 1 ? collected * from->extent.value : collected / to->extent.value;
    uint32_t unit = MAX(from->element, GPU_BANK);
    while (threads > 1 && unit * threads < MIN(GPU_WARP * from->element, GPU_LINE))
        unit *= 2;
    pitch = MAX(pitch & -pitch, unit);
    job->swizzle_shift = (uint32_t)__builtin_ctz(MAX(pitch, GPU_LINE) / unit);
    job->swizzle_mask = MIN(pitch, GPU_LINE) - unit;
}

/* Takes patches if they are full enough to beat the words that were chosen. */
static bool plan_patches(struct gpu_launch *launch)
{
    struct gpu_job *job = &launch->job;
    uint32_t element = job->sides[GPU_TO].element, tiles[2], end;
    uint32_t word = MIN(job->sides[GPU_TO].word, job->sides[GPU_FROM].word);
    if (element > sizeof(float))
        return false;
    double filled = 1;
    for (int side = 0; side < 2; side++) {
        struct gpu_side *group = &job->sides[side];
        group->run = (uint32_t)dense_run(job, side, &end) / element;
        group->patches_in_run = gpu_divisor_of(howmany(group->run, patch_pitch(side, element)));
        tiles[side] = group->volume / group->run * group->patches_in_run.value;
        filled *= (double)group->volume / tiles[side] / patch_pitch(side, element);
    }
    if (filled * PATCH_WORD < word)
        return false;
    job->tiles_across = gpu_divisor_of(tiles[GPU_TO]);
    launch->kernel = GPU_COPY_PATCHES;
    launch->blocks = tiles[GPU_TO] * tiles[GPU_FROM];
    return true;
}

void gpu_plan_tiles(struct gpu_launch *launch, uint32_t rank, uint32_t lead, bool converts)
{
    struct gpu_job *job = &launch->job;
    const struct gpu_side *to = &job->sides[GPU_TO], *from = &job->sides[GPU_FROM];
    group_axes(job, rank, lead);
    choose_extents(job);
    choose_words(job, converts);
    if (!converts && plan_patches(launch))
        return;
    choose_swizzle(job);
    job->tiles_across = gpu_divisor_of(howmany(to->volume, to->extent.value));
    launch->kernel = converts ? GPU_CONVERT_TILES : GPU_COPY_TILES;
    launch->blocks = job->tiles_across.value * howmany(from->volume, from->extent.value);
}
