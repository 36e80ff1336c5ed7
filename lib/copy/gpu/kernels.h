/*
 * The kernels, for CUDA and OpenCL alike.
 *
 * What a thread does between two barriers is a function of its own that is also plain C, so a
 * test can run it on the host under the sanitizers.
 */
#ifndef LIB_COPY_GPU_KERNELS_H
#define LIB_COPY_GPU_KERNELS_H

#ifndef __OPENCL_VERSION__
#include "lib/copy/gpu/words.h"
#endif

GPU_FUNCTION void rows_locate(struct gpu_batch *batch, const struct gpu_job *job, uint32_t block,
                              uint32_t thread)
{
    uint32_t index[GPU_BATCH];
    GPU_UNROLL
    for (int k = 0; k < GPU_BATCH; k++) {
        index[k] = (block * GPU_BATCH + (uint32_t)k) * GPU_THREADS + thread;
        batch_clear(batch, k, true);
    }
    batch_advance(batch, job, GPU_TO, index);
}

/* Neighbouring threads write neighbouring words, and read each from wherever it lies. */
GPU_FUNCTION void move_rows(const struct gpu_job *job, GPU_GLOBAL uint8_t *to,
                            GPU_GLOBAL const uint8_t *from, uint32_t block, uint32_t thread,
                            bool converts)
{
    struct gpu_batch batch;
    gpu_word words[GPU_BATCH];
    rows_locate(&batch, job, block, thread);
    batch_load(&batch, job, from, words);
    GPU_UNROLL
    for (int k = 0; k < GPU_BATCH; k++)
        if (batch.is_inside[k])
            batch_store(&batch, job, to, k, converts ? word_convert(job, words[k]) : words[k]);
}

/*
 * A tile passes through shared memory, so that both sides move whole lines. Each side numbers the
 * tile's elements with its own group running fastest, and the tile is held in the source's order.
 */
GPU_FUNCTION uint32_t tile_elements(const struct gpu_job *job)
{
    return job->sides[GPU_TO].extent.value * job->sides[GPU_FROM].extent.value;
}

/* The number of the first element in word k of a batch that begins with element `first`. */
GPU_FUNCTION uint32_t tile_position(const struct gpu_job *job, int side, uint32_t first, int k)
{
    return first + (uint32_t)k * GPU_THREADS * job->sides[side].per_word;
}

/* Shuffles the words within each line, so that the words of a column lie in different banks. */
GPU_FUNCTION uint32_t tile_swizzle(const struct gpu_job *job, uint32_t place)
{
    return place ^ (place >> job->swizzle_shift & job->swizzle_mask);
}

/* A word that is wider than what the swizzle moves is shuffled in registers, and stored whole. */
GPU_FUNCTION void tile_write(const struct gpu_job *job, GPU_LOCAL uint8_t *tile, uint32_t place,
                             gpu_word word)
{
    uint32_t size = job->sides[GPU_FROM].word, swizzled = tile_swizzle(job, place);
    uint32_t within = swizzled & (size - 1);
    word = word_shuffle(word, within);
    GPU_WRITE(GPU_LOCAL, tile + swizzled - within, size, word);
}

GPU_FUNCTION void tile_locate(struct gpu_batch *batch, const struct gpu_job *job, int side,
                              uint32_t block, uint32_t first)
{
    uint32_t down = quotient(block, job->tiles_across);
    uint32_t corner[2], along[GPU_BATCH], across[GPU_BATCH];
    corner[GPU_TO] = (block - down * job->tiles_across.value) * job->sides[GPU_TO].extent.value;
    corner[GPU_FROM] = down * job->sides[GPU_FROM].extent.value;
    GPU_UNROLL
    for (int k = 0; k < GPU_BATCH; k++) {
        uint32_t position = tile_position(job, side, first, k);
        uint32_t row = quotient(position, job->sides[side].extent);
        along[k] = corner[side] + position - row * job->sides[side].extent.value;
        across[k] = corner[!side] + row;
        batch_clear(batch, k, position < tile_elements(job));
    }
    batch_advance(batch, job, side, along);
    batch_advance(batch, job, !side, across);
}

GPU_FUNCTION void tile_load(const struct gpu_job *job, GPU_LOCAL uint8_t *tile,
                            GPU_GLOBAL const uint8_t *from, uint32_t block, uint32_t thread)
{
    const struct gpu_side *side = &job->sides[GPU_FROM];
    for (uint32_t first = thread * side->per_word; first < tile_elements(job);
         first = tile_position(job, GPU_FROM, first, GPU_BATCH)) {
        struct gpu_batch batch;
        gpu_word words[GPU_BATCH];
        tile_locate(&batch, job, GPU_FROM, block, first);
        batch_load(&batch, job, from, words);
        GPU_UNROLL
        for (int k = 0; k < GPU_BATCH; k++) {
            uint32_t place = tile_position(job, GPU_FROM, first, k) * side->element;
            if (batch.is_inside[k])
                tile_write(job, tile, place, words[k]);
        }
    }
}

/* Where the tile holds the element that has this number on the destination's side. */
GPU_FUNCTION uint32_t tile_place(const struct gpu_job *job, uint32_t position)
{
    uint32_t row = quotient(position, job->sides[GPU_TO].extent);
    uint32_t column = position - row * job->sides[GPU_TO].extent.value;
    return (column * job->sides[GPU_FROM].extent.value + row) * job->sides[GPU_FROM].element;
}

/* Collects a word down a column. Where columns are short, it runs on into the next. */
GPU_FUNCTION gpu_word tile_collect(const struct gpu_job *job, GPU_LOCAL const uint8_t *tile,
                                   uint32_t place, uint32_t element, uint32_t size)
{
    uint32_t step = job->sides[GPU_FROM].extent.value * element, end = tile_elements(job) * element;
    gpu_word word = word_of(0);
    GPU_UNROLL
    for (uint32_t filled = 0; filled < size; filled += element) {
        GPU_LOCAL const uint8_t *at = tile + tile_swizzle(job, place);
        word = word_insert(word, GPU_READ(GPU_LOCAL, at, element), filled);
        place += place + step < end ? step : step + element - end;
    }
    return word;
}

/* The destination's word is one element, or 4 or 16 bytes. */
GPU_FUNCTION gpu_word tile_read(const struct gpu_job *job, GPU_LOCAL const uint8_t *tile,
                                uint32_t place, bool converts)
{
    uint32_t element = job->sides[GPU_FROM].element;
    if (converts || job->sides[GPU_TO].per_word == 1)
        return GPU_READ(GPU_LOCAL, tile + tile_swizzle(job, place), element);
    if (job->sides[GPU_TO].word == 4)
        return element == 1 ? tile_collect(job, tile, place, 1, 4)
                            : tile_collect(job, tile, place, 2, 4);
    return element == 1   ? tile_collect(job, tile, place, 1, 16)
           : element == 2 ? tile_collect(job, tile, place, 2, 16)
           : element == 4 ? tile_collect(job, tile, place, 4, 16)
                          : tile_collect(job, tile, place, 8, 16);
}

GPU_FUNCTION void tile_store(const struct gpu_job *job, GPU_GLOBAL uint8_t *to,
                             GPU_LOCAL const uint8_t *tile, uint32_t block, uint32_t thread,
                             bool converts)
{
    for (uint32_t first = thread * job->sides[GPU_TO].per_word; first < tile_elements(job);
         first = tile_position(job, GPU_TO, first, GPU_BATCH)) {
        struct gpu_batch batch;
        tile_locate(&batch, job, GPU_TO, block, first);
        GPU_UNROLL
        for (int k = 0; k < GPU_BATCH; k++) {
            if (!batch.is_inside[k])
                continue;
            uint32_t place = tile_place(job, tile_position(job, GPU_TO, first, k));
            gpu_word word = tile_read(job, tile, place, converts);
            batch_store(&batch, job, to, k, converts ? word_convert(job, word) : word);
        }
    }
}

/*
 * One side is reached through a list of byte addresses, of which the negative are skipped. The
 * other side's buffer begins with that list, and has the packed values at its `start`.
 */
GPU_FUNCTION void move_listed(const struct gpu_job *job, GPU_GLOBAL uint8_t *to,
                              GPU_GLOBAL const uint8_t *from, uint32_t block, uint32_t thread)
{
    const struct gpu_side *packed = &job->sides[!job->listed_side];
    uint32_t index = block * GPU_THREADS + thread;
    if (index >= packed->volume)
        return;
    bool scatters = job->listed_side == GPU_TO;
    int64_t address = ((GPU_GLOBAL const int64_t *)(scatters ? from : to))[index];
    int64_t place = packed->start + (int64_t)index * packed->word;
    if (address < 0)
        return;
    gpu_word word = GPU_READ(GPU_GLOBAL, from + (scatters ? place : address), packed->word);
    GPU_WRITE(GPU_GLOBAL, to + (scatters ? address : place), packed->word, word);
}

#ifdef GPU_KERNEL

GPU_KERNEL void copy_rows(GPU_GLOBAL uint8_t *to, GPU_GLOBAL const uint8_t *from,
                          GPU_ARGUMENT struct gpu_job job)
{
    move_rows(&job, to, from, GPU_BLOCK, GPU_THREAD, false);
}

GPU_KERNEL void convert_rows(GPU_GLOBAL uint8_t *to, GPU_GLOBAL const uint8_t *from,
                             GPU_ARGUMENT struct gpu_job job)
{
    move_rows(&job, to, from, GPU_BLOCK, GPU_THREAD, true);
}

GPU_KERNEL void copy_tiles(GPU_GLOBAL uint8_t *to, GPU_GLOBAL const uint8_t *from,
                           GPU_ARGUMENT struct gpu_job job)
{
    GPU_SHARED gpu_word tile[GPU_TILE_BYTES / GPU_WIDEST];
    tile_load(&job, (GPU_LOCAL uint8_t *)tile, from, GPU_BLOCK, GPU_THREAD);
    GPU_BARRIER();
    tile_store(&job, to, (GPU_LOCAL uint8_t *)tile, GPU_BLOCK, GPU_THREAD, false);
}

GPU_KERNEL void convert_tiles(GPU_GLOBAL uint8_t *to, GPU_GLOBAL const uint8_t *from,
                              GPU_ARGUMENT struct gpu_job job)
{
    GPU_SHARED gpu_word tile[GPU_TILE_BYTES / GPU_WIDEST];
    tile_load(&job, (GPU_LOCAL uint8_t *)tile, from, GPU_BLOCK, GPU_THREAD);
    GPU_BARRIER();
    tile_store(&job, to, (GPU_LOCAL uint8_t *)tile, GPU_BLOCK, GPU_THREAD, true);
}

GPU_KERNEL void copy_listed(GPU_GLOBAL uint8_t *to, GPU_GLOBAL const uint8_t *from,
                            GPU_ARGUMENT struct gpu_job job)
{
    move_listed(&job, to, from, GPU_BLOCK, GPU_THREAD);
}

#endif
#endif
