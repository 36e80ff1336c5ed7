/*
 * A tile passes through shared memory, so that both sides move whole lines. Each side numbers the
 * tile's elements with its own group running fastest, and the tile is held in the source's order.
 *
 * An element's offset is the sum of one for each group. Dividing an index by every axis would take
 * longer than moving its word, so a block works those out once, unless its tile is too long.
 */
#ifndef LIB_COPY_GPU_TRANSPOSE_H
#define LIB_COPY_GPU_TRANSPOSE_H

#ifndef __OPENCL_VERSION__
#include "lib/copy/gpu/convert.h"
#endif

struct gpu_tile {
    gpu_word words[GPU_TILE_BYTES / GPU_WIDEST];
    uint32_t offsets[2][2][GPU_THREADS]; /* by group, by side, and by index along the tile */
    uint32_t start_in_run[2];            /* of a patch, by group */
};

GPU_FUNCTION uint32_t tile_elements(const struct gpu_job *job)
{
    return job->sides[GPU_TO].extent.value * job->sides[GPU_FROM].extent.value;
}

GPU_FUNCTION bool tile_has_offsets(const struct gpu_job *job)
{
    return job->sides[GPU_TO].extent.value <= GPU_THREADS &&
           job->sides[GPU_FROM].extent.value <= GPU_THREADS;
}

/* How many tiles come before a block's, along a group. */
GPU_FUNCTION uint32_t tile_number(const struct gpu_job *job, int group, uint32_t block)
{
    uint32_t down = quotient(block, job->tiles_across);
    return group == GPU_FROM ? down : block - down * job->tiles_across.value;
}

/* The index in a group at which a block's tile begins. */
GPU_FUNCTION uint32_t tile_corner(const struct gpu_job *job, int group, uint32_t block)
{
    return tile_number(job, group, block) * job->sides[group].extent.value;
}

/* How far the tile goes from there. */
GPU_FUNCTION uint32_t tile_length(const struct gpu_job *job, int group, uint32_t block)
{
    uint32_t left = job->sides[group].volume - tile_corner(job, group, block);
    return left < job->sides[group].extent.value ? left : job->sides[group].extent.value;
}

GPU_FUNCTION void tile_note_offsets(const struct gpu_job *job, GPU_LOCAL struct gpu_tile *tile,
                                    int group, uint32_t place, uint32_t index)
{
    struct gpu_batch batch = {{{0}}, {0}, 0};
    uint32_t indices[GPU_BATCH] = {index};
    batch_advance(&batch, job, group, indices);
    tile->offsets[group][GPU_TO][place] = batch.offset[GPU_TO][0];
    tile->offsets[group][GPU_FROM][place] = batch.offset[GPU_FROM][0];
}

GPU_FUNCTION void tile_prepare(const struct gpu_job *job, GPU_LOCAL struct gpu_tile *tile,
                               uint32_t block, uint32_t thread)
{
    GPU_UNROLL
    for (int group = 0; group < 2; group++)
        if (tile_has_offsets(job) && thread < tile_length(job, group, block))
            tile_note_offsets(job, tile, group, thread, tile_corner(job, group, block) + thread);
}

/* The number of the first element in word k of a batch that begins with element `first`. */
GPU_FUNCTION uint32_t tile_position(const struct gpu_job *job, int side, uint32_t first, int k)
{
    return first + (uint32_t)k * GPU_THREADS * job->sides[side].per_word;
}

/* Finds a batch's words on one side. The offset of a word that is not inside is junk. */
GPU_FUNCTION void tile_locate(struct gpu_batch *batch, const struct gpu_job *job,
                              GPU_LOCAL const struct gpu_tile *tile, int side, uint32_t block,
                              uint32_t first)
{
    uint32_t along[GPU_BATCH], across[GPU_BATCH];
    uint32_t width = tile_length(job, side, block), height = tile_length(job, !side, block);
    batch->first = first;
    GPU_UNROLL
    for (int k = 0; k < GPU_BATCH; k++) {
        uint32_t position = tile_position(job, side, first, k);
        across[k] = quotient(position, job->sides[side].extent);
        along[k] = position - across[k] * job->sides[side].extent.value;
        batch_clear(batch, k, along[k] < width && across[k] < height);
    }
    if (tile_has_offsets(job)) {
        GPU_UNROLL
        for (int k = 0; k < GPU_BATCH; k++)
            batch->offset[side][k] = tile->offsets[side][side][along[k]] +
                                     tile->offsets[!side][side][across[k] % GPU_THREADS];
        return;
    }
    GPU_UNROLL
    for (int k = 0; k < GPU_BATCH; k++) {
        along[k] += tile_corner(job, side, block);
        across[k] += tile_corner(job, !side, block);
    }
    batch_advance(batch, job, side, along);
    batch_advance(batch, job, !side, across);
}

/* Shuffles the words within each line, so that the words of a column lie in different banks. */
GPU_FUNCTION uint32_t tile_swizzle(const struct gpu_job *job, uint32_t place)
{
    return place ^ (place >> job->swizzle_shift & job->swizzle_mask);
}

/* A word that is wider than a bank is shuffled in registers, and stored whole. */
GPU_FUNCTION void tile_fill(const struct gpu_job *job, GPU_LOCAL struct gpu_tile *tile,
                            GPU_GLOBAL const uint8_t *from, const struct gpu_batch *batch,
                            uint32_t size)
{
    gpu_word words[GPU_BATCH];
    batch_read(batch, job, from, words, size);
    GPU_UNROLL
    for (int k = 0; k < GPU_BATCH; k++) {
        uint32_t position = tile_position(job, GPU_FROM, batch->first, k);
        uint32_t place = tile_swizzle(job, position * job->sides[GPU_FROM].element);
        uint32_t key = size > GPU_BANK ? place % size : 0;
        gpu_word word = word_shuffle(words[k], key);
        if (batch->is_inside[k])
            GPU_WRITE(GPU_LOCAL, (GPU_LOCAL uint8_t *)tile->words + (place ^ key), size, word);
    }
}

GPU_FUNCTION void tile_load(const struct gpu_job *job, GPU_LOCAL struct gpu_tile *tile,
                            GPU_GLOBAL const uint8_t *from, uint32_t block, uint32_t thread)
{
    const struct gpu_side *side = &job->sides[GPU_FROM];
    GPU_KEEP_LOOP
    for (uint32_t first = thread * side->per_word; first < tile_elements(job);
         first = tile_position(job, GPU_FROM, first, GPU_BATCH)) {
        struct gpu_batch batch;
        tile_locate(&batch, job, tile, GPU_FROM, block, first);
        GPU_WITH_CONSTANT_SIZE(side->word, tile_fill, job, tile, from, &batch);
    }
}

/* Where the tile holds the element that has this number on the destination's side. */
GPU_FUNCTION uint32_t tile_place(const struct gpu_job *job, uint32_t position)
{
    uint32_t row = quotient(position, job->sides[GPU_TO].extent);
    uint32_t column = position - row * job->sides[GPU_TO].extent.value;
    return (column * job->sides[GPU_FROM].extent.value + row) * job->sides[GPU_FROM].element;
}

/* How the destination's words are made. Callers pass constants, so that all its tests fold away. */
struct gpu_recipe {
    uint32_t element, size; /* bytes that are read at a time, and in all */
    bool wraps;             /* a word may run on into the next column */
};

/* Collects a word down a column. */
GPU_FUNCTION gpu_word tile_collect(const struct gpu_job *job, GPU_LOCAL const struct gpu_tile *tile,
                                   uint32_t place, struct gpu_recipe recipe)
{
    uint32_t step = job->sides[GPU_FROM].extent.value * recipe.element;
    uint32_t end = tile_elements(job) * recipe.element;
    gpu_word word = word_of(0);
    GPU_UNROLL
    for (uint32_t filled = 0; filled < recipe.size; filled += recipe.element) {
        GPU_LOCAL const uint8_t *at = (GPU_LOCAL const uint8_t *)tile->words;
        at += tile_swizzle(job, place);
        word = word_insert(word, GPU_READ(GPU_LOCAL, at, recipe.element), filled);
        place += step;
        if (recipe.wraps && place >= end)
            place -= end - recipe.element;
    }
    return word;
}

GPU_FUNCTION void tile_drain(const struct gpu_job *job, GPU_GLOBAL uint8_t *to,
                             GPU_LOCAL const struct gpu_tile *tile, const struct gpu_batch *batch,
                             struct gpu_recipe recipe)
{
    GPU_UNROLL
    for (int k = 0; k < GPU_BATCH; k++) {
        if (!batch->is_inside[k])
            continue;
        uint32_t place = tile_place(job, tile_position(job, GPU_TO, batch->first, k));
        batch_store(batch, job, to, k, tile_collect(job, tile, place, recipe), recipe.size);
    }
}

/* The destination's word is one element, or 4 or 16 bytes. */
GPU_FUNCTION void tile_drain_copies(const struct gpu_job *job, GPU_GLOBAL uint8_t *to,
                                    GPU_LOCAL const struct gpu_tile *tile,
                                    const struct gpu_batch *batch, uint32_t element)
{
    const struct gpu_side *side = &job->sides[GPU_TO];
    struct gpu_recipe single = {element, element, false}, narrow = {element, 4, true},
                      wrapping = {element, GPU_WIDEST, true},
                      straight = {element, GPU_WIDEST, false};
    if (element == GPU_WIDEST || side->word == element)
        tile_drain(job, to, tile, batch, single);
    else if (element < 4 && side->word == 4)
        tile_drain(job, to, tile, batch, narrow);
    else if (side->extent.value % (GPU_WIDEST / element) != 0)
        tile_drain(job, to, tile, batch, wrapping);
    else
        tile_drain(job, to, tile, batch, straight);
}

/* Collects words of one element or of GPU_FLOATS, still in the source's type. */
GPU_FUNCTION void tile_collect_batch(const struct gpu_job *job,
                                     GPU_LOCAL const struct gpu_tile *tile,
                                     const struct gpu_batch *batch, gpu_word *words,
                                     uint32_t element)
{
    struct gpu_recipe single = {element, element, false},
                      wide = {element, GPU_FLOATS * element, true};
    GPU_UNROLL
    for (int k = 0; k < GPU_BATCH; k++) {
        uint32_t position = batch->is_inside[k] ? tile_position(job, GPU_TO, batch->first, k) : 0;
        words[k] = wide.size <= GPU_WIDEST && job->sides[GPU_TO].per_word > 1
                       ? tile_collect(job, tile, tile_place(job, position), wide)
                       : tile_collect(job, tile, tile_place(job, position), single);
    }
}

GPU_FUNCTION void tile_drain_converted(const struct gpu_job *job, GPU_GLOBAL uint8_t *to,
                                       GPU_LOCAL const struct gpu_tile *tile,
                                       const struct gpu_batch *batch)
{
    gpu_word words[GPU_BATCH];
    GPU_WITH_CONSTANT_SIZE(job->sides[GPU_FROM].element, tile_collect_batch, job, tile, batch,
                           words);
    batch_convert(batch, job, to, words);
}

GPU_FUNCTION void tile_store(const struct gpu_job *job, GPU_GLOBAL uint8_t *to,
                             GPU_LOCAL const struct gpu_tile *tile, uint32_t block, uint32_t thread,
                             bool converts)
{
    uint32_t element = job->sides[GPU_FROM].element;
    GPU_KEEP_LOOP
    for (uint32_t first = thread * job->sides[GPU_TO].per_word; first < tile_elements(job);
         first = tile_position(job, GPU_TO, first, GPU_BATCH)) {
        struct gpu_batch batch;
        tile_locate(&batch, job, tile, GPU_TO, block, first);
        if (converts)
            tile_drain_converted(job, to, tile, &batch);
        else
            GPU_WITH_CONSTANT_SIZE(element, tile_drain_copies, job, to, tile, &batch);
    }
}

#endif
