/*
 * The kernels, for CUDA and OpenCL alike.
 *
 * What a thread does between two barriers is a function of its own that is also plain C, so a
 * test can run it on the host under the sanitizers.
 */
#ifndef LIB_COPY_GPU_KERNELS_H
#define LIB_COPY_GPU_KERNELS_H

#ifndef __OPENCL_VERSION__
#include "lib/copy/gpu/patches.h"
#endif

GPU_FUNCTION void rows_locate(struct gpu_batch *batch, const struct gpu_job *job, uint32_t block,
                              uint32_t thread)
{
    uint32_t index[GPU_BATCH];
    GPU_UNROLL
    for (int k = 0; k < GPU_BATCH; k++) {
        index[k] = (block * GPU_BATCH + (uint32_t)k) * GPU_THREADS + thread;
        batch_clear(batch, k, index[k] < job->sides[GPU_TO].volume);
    }
    batch_advance(batch, job, GPU_TO, index);
}

GPU_FUNCTION void rows_copy(const struct gpu_job *job, GPU_GLOBAL uint8_t *to,
                            GPU_GLOBAL const uint8_t *from, const struct gpu_batch *batch,
                            uint32_t size)
{
    gpu_word words[GPU_BATCH];
    batch_read(batch, job, from, words, size);
    batch_write(batch, job, to, words, size);
}

GPU_FUNCTION void rows_convert(const struct gpu_job *job, GPU_GLOBAL uint8_t *to,
                               GPU_GLOBAL const uint8_t *from, const struct gpu_batch *batch)
{
    gpu_word words[GPU_BATCH];
    GPU_WITH_CONSTANT_SIZE(job->sides[GPU_FROM].word, batch_read, batch, job, from, words);
    batch_convert(batch, job, to, words);
}

/* Neighbouring threads write neighbouring words, and read each from wherever it lies. */
GPU_FUNCTION void move_rows(const struct gpu_job *job, GPU_GLOBAL uint8_t *to,
                            GPU_GLOBAL const uint8_t *from, uint32_t block, uint32_t thread,
                            bool converts)
{
    struct gpu_batch batch;
    rows_locate(&batch, job, block, thread);
    if (converts)
        rows_convert(job, to, from, &batch);
    else
        GPU_WITH_CONSTANT_SIZE(job->sides[GPU_TO].word, rows_copy, job, to, from, &batch);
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

GPU_KERNEL(5)
void copy_rows(GPU_GLOBAL uint8_t *to, GPU_GLOBAL const uint8_t *from,
               GPU_ARGUMENT struct gpu_job job)
{
    move_rows(&job, to, from, GPU_BLOCK, GPU_THREAD, false);
}

GPU_KERNEL(5)
void convert_rows(GPU_GLOBAL uint8_t *to, GPU_GLOBAL const uint8_t *from,
                  GPU_ARGUMENT struct gpu_job job)
{
    move_rows(&job, to, from, GPU_BLOCK, GPU_THREAD, true);
}

GPU_FUNCTION void move_tile(const struct gpu_job *job, GPU_GLOBAL uint8_t *to,
                            GPU_GLOBAL const uint8_t *from, GPU_LOCAL struct gpu_tile *tile,
                            bool converts)
{
    tile_prepare(job, tile, GPU_BLOCK, GPU_THREAD);
    GPU_BARRIER();
    tile_load(job, tile, from, GPU_BLOCK, GPU_THREAD);
    GPU_BARRIER();
    tile_store(job, to, tile, GPU_BLOCK, GPU_THREAD, converts);
}

GPU_KERNEL(5)
void copy_tiles(GPU_GLOBAL uint8_t *to, GPU_GLOBAL const uint8_t *from,
                GPU_ARGUMENT struct gpu_job job)
{
    GPU_SHARED struct gpu_tile tile;
    move_tile(&job, to, from, &tile, false);
}

GPU_KERNEL(4)
void convert_tiles(GPU_GLOBAL uint8_t *to, GPU_GLOBAL const uint8_t *from,
                   GPU_ARGUMENT struct gpu_job job)
{
    GPU_SHARED struct gpu_tile tile;
    move_tile(&job, to, from, &tile, true);
}

GPU_KERNEL(4)
void copy_windows(GPU_GLOBAL uint8_t *to, GPU_GLOBAL const uint8_t *from,
                  GPU_ARGUMENT struct gpu_job job)
{
    move_windows(&job, to, from, GPU_BLOCK, GPU_THREAD);
}

GPU_KERNEL(5)
void copy_patches(GPU_GLOBAL uint8_t *to, GPU_GLOBAL const uint8_t *from,
                  GPU_ARGUMENT struct gpu_job job)
{
    GPU_SHARED struct gpu_tile tile;
    patch_prepare(&job, &tile, GPU_BLOCK, GPU_THREAD);
    GPU_BARRIER();
    patch_load(&job, &tile, from, GPU_THREAD);
    GPU_BARRIER();
    patch_store(&job, to, &tile, GPU_THREAD);
}

GPU_KERNEL(5)
void copy_listed(GPU_GLOBAL uint8_t *to, GPU_GLOBAL const uint8_t *from,
                 GPU_ARGUMENT struct gpu_job job)
{
    move_listed(&job, to, from, GPU_BLOCK, GPU_THREAD);
}

#endif
#endif
