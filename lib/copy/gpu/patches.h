/*
 * Transposes narrow elements in wide words, where the rows are not aligned.
 *
 * A patch is a tile of a fixed shape that stays inside one dense run of each group. It holds a line
 * of the source for each index in the destination's group. Along that group the patches overlap by
 * one word, so that every window lies whole in one of them.
 */
#ifndef LIB_COPY_GPU_PATCHES_H
#define LIB_COPY_GPU_PATCHES_H

#ifndef __OPENCL_VERSION__
#include "lib/copy/gpu/transpose.h"
#include "lib/copy/gpu/windows.h"
#endif

/* Like GPU_WITH_CONSTANT_SIZE, for the sizes that gain from patches. */
#define GPU_WITH_NARROW_SIZE(size, function, a, b, c, d) \
    ((size) == 4   ? function(a, b, c, d, 4)             \
     : (size) == 2 ? function(a, b, c, d, 2)             \
                   : function(a, b, c, d, 1))

enum { GPU_LINE_WORDS = GPU_LINE / GPU_WIDEST };

/* In elements. */
GPU_FUNCTION uint32_t patch_extent(int group, uint32_t element)
{
    uint32_t lines = element == 4 ? 64 : 128;
    return group == GPU_TO ? lines : GPU_TILE_BYTES / lines / element;
}

/* From one patch to the next. */
GPU_FUNCTION uint32_t patch_pitch(int group, uint32_t element)
{
    return patch_extent(group, element) - (group == GPU_TO ? GPU_WIDEST / element : 0);
}

/* The lines of neighbouring windows keep their words in different banks. */
GPU_FUNCTION uint32_t patch_key(uint32_t window)
{
    return window % GPU_LINE_WORDS * GPU_WIDEST;
}

GPU_FUNCTION void patch_prepare(const struct gpu_job *job, GPU_LOCAL struct gpu_tile *tile,
                                uint32_t block, uint32_t thread)
{
    uint32_t element = job->sides[GPU_TO].element;
    int group = thread < GPU_THREADS / 2 ? GPU_TO : GPU_FROM;
    const struct gpu_side *side = &job->sides[group];
    uint32_t number = tile_number(job, group, block), run = quotient(number, side->patches_in_run);
    uint32_t start = (number - run * side->patches_in_run.value) * patch_pitch(group, element);
    uint32_t place = thread % (GPU_THREADS / 2);
    if (place == 0)
        tile->start_in_run[group] = start;
    if (place < patch_extent(group, element))
        tile_note_offsets(job, tile, group, place, run * side->run + start + place);
}

/* The elements from the patch's corner to the end of a group's run. */
GPU_FUNCTION uint32_t patch_left(const struct gpu_job *job, GPU_LOCAL const struct gpu_tile *tile,
                                 int group)
{
    return job->sides[group].run - tile->start_in_run[group];
}

GPU_FUNCTION void patch_fill(const struct gpu_job *job, GPU_LOCAL struct gpu_tile *tile,
                             GPU_GLOBAL const uint8_t *from, uint32_t thread, uint32_t element)
{
    uint32_t words = patch_extent(GPU_FROM, element) * element / GPU_WIDEST, word = thread % words;
    uint32_t lines = patch_left(job, tile, GPU_TO);
    uint32_t length = patch_left(job, tile, GPU_FROM) * element;
    uint32_t corner = tile->offsets[GPU_FROM][GPU_FROM][0] + word * GPU_WIDEST;
    struct gpu_straddle pairs[GPU_BATCH];
    GPU_UNROLL
    for (uint32_t k = 0; k < GPU_BATCH; k++) {
        uint32_t line = (k * GPU_THREADS + thread) / words;
        int32_t offset = (int32_t)(corner + tile->offsets[GPU_TO][GPU_FROM][line]);
        pairs[k] = straddle_read(from, job->sides[GPU_FROM].start + offset,
                                 window_of(0, line < lines ? length : 0, word));
    }
    GPU_UNROLL
    for (uint32_t k = 0; k < GPU_BATCH; k++) {
        uint32_t line = (k * GPU_THREADS + thread) / words;
        uint32_t key = patch_key(line * element / GPU_WIDEST) / GPU_WIDEST;
        tile->words[line * words + (word ^ key)] = straddle_word(pairs[k]);
    }
}

/* A window of a column, which begins so many bytes into each line. */
struct gpu_slot {
    uint32_t column, number;
};

/* A warp takes eight windows from each of four columns that lie in different banks. */
GPU_FUNCTION struct gpu_slot patch_slot(uint32_t index, uint32_t element)
{
    uint32_t warps = patch_extent(GPU_TO, element) * element / GPU_LINE; /* along a column */
    uint32_t in_bank = GPU_BANK / element, warp = index / GPU_WARP;
    struct gpu_slot slot = {warp / warps / in_bank * GPU_WIDEST + warp / warps % in_bank * element +
                                index % GPU_WARP / GPU_LINE_WORDS * GPU_BANK,
                            warp % warps * GPU_LINE_WORDS + index % GPU_LINE_WORDS};
    return slot;
}

/*
 * Where the patch holds element i of a window, in a row that begins `lead` elements into its first
 * window. What comes before the row is junk from the other end of the patch.
 */
GPU_FUNCTION uint32_t patch_place(struct gpu_slot slot, uint32_t lead, uint32_t i, uint32_t element)
{
    uint32_t line = patch_extent(GPU_FROM, element) * element;
    uint32_t top = (slot.number * GPU_WIDEST / element - lead) * line;
    uint32_t early = top % GPU_TILE_BYTES + (slot.column ^ patch_key(slot.number - 1));
    return (i < lead ? early : top + (slot.column ^ patch_key(slot.number))) + i * line;
}

GPU_FUNCTION gpu_word patch_collect(GPU_LOCAL const struct gpu_tile *tile, struct gpu_slot slot,
                                    uint32_t lead, uint32_t element)
{
    GPU_LOCAL const uint8_t *bytes = (GPU_LOCAL const uint8_t *)tile->words;
    gpu_word word = word_of(0);
    GPU_UNROLL
    for (uint32_t i = 0; i < GPU_WIDEST / element; i++) {
        uint32_t place = patch_place(slot, lead, i, element);
        word = word_insert(word, GPU_READ(GPU_LOCAL, bytes + place, element), i * element);
    }
    return word;
}

GPU_FUNCTION void patch_drain(const struct gpu_job *job, GPU_GLOBAL uint8_t *to,
                              GPU_LOCAL const struct gpu_tile *tile, uint32_t thread,
                              uint32_t element)
{
    uint32_t length = patch_left(job, tile, GPU_TO) * element;
    uint32_t width = patch_left(job, tile, GPU_FROM) * element;
    GPU_UNROLL
    for (uint32_t k = 0; k < GPU_BATCH; k++) {
        struct gpu_slot slot = patch_slot(k * GPU_THREADS + thread, element);
        bool is_written_before = slot.number == 0 && tile->start_in_run[GPU_TO] != 0;
        if (slot.column >= width || is_written_before)
            continue;
        uint32_t offset = tile->offsets[GPU_TO][GPU_TO][0] +
                          tile->offsets[GPU_FROM][GPU_TO][slot.column / element];
        int64_t row = job->sides[GPU_TO].start + (int32_t)offset;
        struct gpu_window window = window_of((uint32_t)row, length, slot.number);
        gpu_word word = patch_collect(tile, slot, (uint32_t)row % GPU_WIDEST / element, element);
        window_write(to + (row + window.position), window, word, (int32_t)element);
    }
}

GPU_FUNCTION void patch_load(const struct gpu_job *job, GPU_LOCAL struct gpu_tile *tile,
                             GPU_GLOBAL const uint8_t *from, uint32_t thread)
{
    GPU_WITH_NARROW_SIZE(job->sides[GPU_TO].element, patch_fill, job, tile, from, thread);
}

GPU_FUNCTION void patch_store(const struct gpu_job *job, GPU_GLOBAL uint8_t *to,
                              GPU_LOCAL const struct gpu_tile *tile, uint32_t thread)
{
    GPU_WITH_NARROW_SIZE(job->sides[GPU_TO].element, patch_drain, job, to, tile, thread);
}

#endif
