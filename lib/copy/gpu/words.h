/* What the kernels share: words of 1 to 16 bytes, and where they lie. */
#ifndef LIB_COPY_GPU_WORDS_H
#define LIB_COPY_GPU_WORDS_H

#ifndef __OPENCL_VERSION__
#include "lib/copy/gpu/job.h"
#endif

/* A narrower word is in the low bits, and the rest are 0. */
typedef struct __attribute__((aligned(16))) gpu_word {
    uint64_t low, high;
} gpu_word;

/* These are macros because OpenCL C 1.2 has no pointer that fits both address spaces. */
#define GPU_READ(space, at, size)                                         \
    ((size) == 16 ? *(space const gpu_word *)(at)                         \
                  : word_of((size) == 8   ? *(space const uint64_t *)(at) \
                            : (size) == 4 ? *(space const uint32_t *)(at) \
                            : (size) == 2 ? *(space const uint16_t *)(at) \
                                          : *(space const uint8_t *)(at)))

#define GPU_WRITE(space, at, size, word)                    \
    do {                                                    \
        if ((size) == 16)                                   \
            *(space gpu_word *)(at) = (word);               \
        else if ((size) == 8)                               \
            *(space uint64_t *)(at) = (word).low;           \
        else if ((size) == 4)                               \
            *(space uint32_t *)(at) = (uint32_t)(word).low; \
        else if ((size) == 2)                               \
            *(space uint16_t *)(at) = (uint16_t)(word).low; \
        else                                                \
            *(space uint8_t *)(at) = (uint8_t)(word).low;   \
    } while (0)

/*
 * Calls a function with a size of 1 to 16 bytes as its last argument. The size is a constant in
 * each branch, so no test stands between one access and the next. OpenCL C 1.2 has no "...".
 */
#define GPU_WITH_CONSTANT_SIZE(size, function, a, b, c, d) \
    ((size) == 16  ? function(a, b, c, d, 16)              \
     : (size) == 8 ? function(a, b, c, d, 8)               \
     : (size) == 4 ? function(a, b, c, d, 4)               \
     : (size) == 2 ? function(a, b, c, d, 2)               \
                   : function(a, b, c, d, 1))

GPU_FUNCTION gpu_word word_of(uint64_t low)
{
    gpu_word word = {low, 0};
    return word;
}

/* Adds a part that begins `place` bytes into the word. */
GPU_FUNCTION gpu_word word_insert(gpu_word word, gpu_word part, uint32_t place)
{
    word.low |= place < 8 ? part.low << 8 * (place & 7) : 0;
    word.high |= place < 8 ? part.high : part.low << 8 * (place & 7);
    return word;
}

/* Written as a rotation, this would compile to an instruction that Oclgrind lacks. */
GPU_FUNCTION uint64_t halves_in_order(uint64_t bits, bool are_swapped)
{
    uint32_t low = (uint32_t)bits, high = (uint32_t)(bits >> 32);
    return (uint64_t)(are_swapped ? low : high) << 32 | (are_swapped ? high : low);
}

/* Moves each byte from its place to that place ^ key, for a key of 0, 4, 8 or 12. */
GPU_FUNCTION gpu_word word_shuffle(gpu_word word, uint32_t key)
{
    uint64_t low = key & 8 ? word.high : word.low, high = key & 8 ? word.low : word.high;
    word.low = halves_in_order(low, key & 4);
    word.high = halves_in_order(high, key & 4);
    return word;
}

GPU_FUNCTION uint32_t quotient(uint32_t n, struct gpu_divisor divisor)
{
    return (n + GPU_HIGH_PRODUCT(n, divisor.magic)) >> divisor.shift;
}

/* The words that a thread moves together. Index it only in loops that unroll. */
struct gpu_batch {
    uint32_t offset[2][GPU_BATCH]; /* from each side's start; signed, but summed modulo 2^32 */
    bool is_inside[GPU_BATCH];
    uint32_t first; /* in a tile, the number of the first word's first element */
};

GPU_FUNCTION void batch_clear(struct gpu_batch *batch, int k, bool is_inside)
{
    batch->offset[GPU_TO][k] = batch->offset[GPU_FROM][k] = 0;
    batch->is_inside[k] = is_inside;
}

GPU_FUNCTION void batch_step(struct gpu_batch *batch, int k, const struct gpu_axis *axis,
                             uint32_t steps)
{
    batch->offset[GPU_TO][k] += steps * (uint32_t)axis->stride[GPU_TO];
    batch->offset[GPU_FROM][k] += steps * (uint32_t)axis->stride[GPU_FROM];
}

/* Moves each word to its index in a side's group of axes, and uses the indices up. */
GPU_FUNCTION void batch_advance(struct gpu_batch *batch, const struct gpu_job *job, int side,
                                uint32_t *index)
{
    const struct gpu_side *group = &job->sides[side];
    GPU_KEEP_LOOP
    for (uint32_t i = group->first_axis; i < group->last_axis; i++) {
        GPU_UNROLL
        for (int k = 0; k < GPU_BATCH; k++) {
            uint32_t outer = quotient(index[k], job->axes[i].size);
            batch_step(batch, k, &job->axes[i], index[k] - outer * job->axes[i].size.value);
            index[k] = outer;
        }
    }
    GPU_UNROLL
    for (int k = 0; k < GPU_BATCH; k++)
        batch_step(batch, k, &job->axes[group->last_axis], index[k]);
}

GPU_FUNCTION int64_t batch_address(const struct gpu_batch *batch, const struct gpu_job *job,
                                   int side, int k)
{
    return job->sides[side].start + (int32_t)batch->offset[side][k];
}

/* Every load is issued before the first is used. */
GPU_FUNCTION void batch_read(const struct gpu_batch *batch, const struct gpu_job *job,
                             GPU_GLOBAL const uint8_t *from, gpu_word *words, uint32_t size)
{
    GPU_UNROLL
    for (int k = 0; k < GPU_BATCH; k++) {
        words[k] = word_of(0);
        if (batch->is_inside[k])
            words[k] = GPU_READ(GPU_GLOBAL, from + batch_address(batch, job, GPU_FROM, k), size);
    }
}

GPU_FUNCTION void batch_store(const struct gpu_batch *batch, const struct gpu_job *job,
                              GPU_GLOBAL uint8_t *to, int k, gpu_word word, uint32_t size)
{
    GPU_GLOBAL uint8_t *at = to + batch_address(batch, job, GPU_TO, k);
    GPU_WRITE(GPU_GLOBAL, at, size, word);
}

GPU_FUNCTION void batch_write(const struct gpu_batch *batch, const struct gpu_job *job,
                              GPU_GLOBAL uint8_t *to, const gpu_word *words, uint32_t size)
{
    GPU_UNROLL
    for (int k = 0; k < GPU_BATCH; k++)
        if (batch->is_inside[k])
            batch_store(batch, job, to, k, words[k], size);
}

#endif
