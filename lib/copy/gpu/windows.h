/*
 * Wide words for runs that are not aligned. A run is written through the aligned 16-byte windows
 * that it touches, and read from pairs of them, so only its two ends need narrow accesses.
 */
#ifndef LIB_COPY_GPU_WINDOWS_H
#define LIB_COPY_GPU_WINDOWS_H

#ifndef __OPENCL_VERSION__
#include "lib/copy/gpu/words.h"
#endif

struct gpu_window {
    int32_t position;   /* of its first byte in the run; before the run, it is negative */
    int32_t begin, end; /* the bytes of it that belong to the run. It has none if end <= begin */
};

/* Of the windows that a run of `length` bytes at `address` touches, the one with this number. */
GPU_FUNCTION struct gpu_window window_of(uint32_t address, uint32_t length, uint32_t number)
{
    int32_t position = (int32_t)(number * GPU_WIDEST - address % GPU_WIDEST);
    int32_t left = (int32_t)length - position;
    struct gpu_window window = {position, position < 0 ? -position : 0,
                                left < GPU_WIDEST ? left : GPU_WIDEST};
    return window;
}

/* Two aligned words, of which 16 bytes are wanted. */
struct gpu_straddle {
    gpu_word first, second;
    uint32_t skipped; /* bytes at the beginning */
};

/* Loads only a word that has a byte of the run, since any other may lie outside the buffer. */
GPU_FUNCTION struct gpu_straddle straddle_read(GPU_GLOBAL const uint8_t *from, int64_t address,
                                               struct gpu_window window)
{
    int32_t skipped = (int32_t)(address & (GPU_WIDEST - 1));
    struct gpu_straddle pair = {word_of(0), word_of(0), (uint32_t)skipped};
    if (window.begin < window.end && skipped + window.begin < GPU_WIDEST)
        pair.first = GPU_READ(GPU_GLOBAL, from + (address - skipped), GPU_WIDEST);
    if (window.begin < window.end && skipped + window.end > GPU_WIDEST)
        pair.second = GPU_READ(GPU_GLOBAL, from + (address - skipped + GPU_WIDEST), GPU_WIDEST);
    return pair;
}

GPU_FUNCTION uint64_t quarters_joined(uint32_t low, uint32_t high)
{
    return (uint64_t)high << 32 | low;
}

/* Shifts by halves, then by quarters, then by bytes, as registers cannot be indexed. */
GPU_FUNCTION gpu_word straddle_word(struct gpu_straddle pair)
{
    uint64_t halves[4] = {pair.first.low, pair.first.high, pair.second.low, pair.second.high};
    uint32_t parts[6];
    GPU_UNROLL
    for (int i = 0; i < 6; i++)
        parts[i] = (uint32_t)((pair.skipped & 8 ? halves[i / 2 + 1] : halves[i / 2]) >> i % 2 * 32);
    GPU_UNROLL
    for (int i = 0; i < 5; i++)
        parts[i] = pair.skipped & 4 ? parts[i + 1] : parts[i];
    GPU_UNROLL
    for (int i = 0; i < 4; i++)
        parts[i] = (uint32_t)(quarters_joined(parts[i], parts[i + 1]) >> pair.skipped % 4 * 8);
    gpu_word word = {quarters_joined(parts[0], parts[1]), quarters_joined(parts[2], parts[3])};
    return word;
}

/* Writes the next `size` bytes of a window, if it has as many. */
GPU_FUNCTION void window_write_part(GPU_GLOBAL uint8_t *at, struct gpu_window *window,
                                    gpu_word word, int32_t size)
{
    if (window->begin + size > window->end)
        return;
    gpu_word part = word_of((window->begin < 8 ? word.low : word.high) >> 8 * (window->begin & 7));
    GPU_WRITE(GPU_GLOBAL, at + window->begin, size, part);
    window->begin += size;
}

/* A partial window goes in aligned parts, which first grow and then shrink. */
GPU_FUNCTION void window_write(GPU_GLOBAL uint8_t *at, struct gpu_window window, gpu_word word,
                               int32_t element)
{
    if (window.end - window.begin == GPU_WIDEST) {
        GPU_WRITE(GPU_GLOBAL, at, GPU_WIDEST, word);
    } else if (window.begin < window.end) {
        GPU_UNROLL
        for (int32_t size = element; size < 8; size *= 2)
            if (window.begin & size)
                window_write_part(at, &window, word, size);
        GPU_UNROLL
        for (int32_t size = 8; size >= element; size /= 2)
            window_write_part(at, &window, word, size);
    }
}

/* The innermost axis counts the windows of a row, though its strides are an element's. */
GPU_FUNCTION void windows_locate(struct gpu_batch *rows, struct gpu_window *windows,
                                 const struct gpu_job *job, uint32_t first)
{
    const struct gpu_side *side = &job->sides[GPU_TO];
    uint32_t row[GPU_BATCH], number[GPU_BATCH];
    GPU_UNROLL
    for (int k = 0; k < GPU_BATCH; k++) {
        uint32_t index = first + (uint32_t)k * GPU_THREADS;
        row[k] = quotient(index, job->axes[0].size);
        number[k] = index - row[k] * job->axes[0].size.value;
        batch_clear(rows, k, index < side->volume);
    }
    batch_advance(rows, job, GPU_TO, row);
    GPU_UNROLL
    for (int k = 0; k < GPU_BATCH; k++)
        windows[k] = window_of((uint32_t)batch_address(rows, job, GPU_TO, k),
                               rows->is_inside[k] ? side->run * side->element : 0, number[k]);
}

/* Fills a window from a source row that is not dense, one element at a time. */
GPU_FUNCTION gpu_word window_gather(const struct gpu_job *job, GPU_GLOBAL const uint8_t *from,
                                    uint32_t row, struct gpu_window window, int32_t element)
{
    uint32_t step = (uint32_t)job->axes[0].stride[GPU_FROM];
    uint32_t offset = row + (uint32_t)(window.position / element) * step;
    gpu_word word = word_of(0);
    from += job->sides[GPU_FROM].start;
    GPU_UNROLL
    for (int32_t place = 0; place < GPU_WIDEST; place += element, offset += step) {
        gpu_word part = word_of(0);
        if (window.begin <= place && place < window.end)
            part = GPU_READ(GPU_GLOBAL, from + (int32_t)offset, element);
        word = word_insert(word, part, (uint32_t)place);
    }
    return word;
}

GPU_FUNCTION void windows_move(const struct gpu_job *job, GPU_GLOBAL uint8_t *to,
                               GPU_GLOBAL const uint8_t *from, uint32_t first, int32_t element,
                               bool gathers)
{
    struct gpu_batch rows;
    struct gpu_window windows[GPU_BATCH];
    struct gpu_straddle pairs[GPU_BATCH];
    windows_locate(&rows, windows, job, first);
    GPU_UNROLL
    for (int k = 0; k < GPU_BATCH && !gathers; k++)
        pairs[k] = straddle_read(from, batch_address(&rows, job, GPU_FROM, k) + windows[k].position,
                                 windows[k]);
    GPU_UNROLL
    for (int k = 0; k < GPU_BATCH; k++) {
        gpu_word word =
            gathers ? window_gather(job, from, rows.offset[GPU_FROM][k], windows[k], element)
                    : straddle_word(pairs[k]);
        window_write(to + (batch_address(&rows, job, GPU_TO, k) + windows[k].position), windows[k],
                     word, element);
    }
}

GPU_FUNCTION void move_windows(const struct gpu_job *job, GPU_GLOBAL uint8_t *to,
                               GPU_GLOBAL const uint8_t *from, uint32_t block, uint32_t thread)
{
    uint32_t first = block * GPU_BATCH * GPU_THREADS + thread, element = job->sides[GPU_TO].element;
    if (job->axes[0].stride[GPU_FROM] == (int32_t)element)
        windows_move(job, to, from, first, 1, false);
    else if (element == 1)
        windows_move(job, to, from, first, 1, true);
    else
        windows_move(job, to, from, first, 2, true);
}

#endif
