/*
 * Writes staged rows past the cache.
 *
 * A non-temporal store saves reading the line that it replaces, but only if it covers all of it.
 * So the end of a row waits until the row's next piece completes its line. A line that is never
 * completed is written with ordinary stores.
 */
#ifndef LIB_COPY_CPU_BODY_STREAM_H
#define LIB_COPY_CPU_BODY_STREAM_H

#include "lib/copy/cpu/body/bytes.h"
#include "lib/copy/cpu/prefetch.h"

enum { STREAM_BURST = 8 * LINE_SIZE }; /* the most that is written between two prefetches */

ALWAYS_INLINE int64_t place_in_line(const char *address)
{
    return (int64_t)((uintptr_t)address % LINE_SIZE);
}

ALWAYS_INLINE void stream_line(char *to, const char *from)
{
    UNROLLED
    for (int i = 0; i < LINE_SIZE; i += VECTOR_SIZE)
        vector_stream(to + i, vector_load(from + i));
}

/* Keeps the first `kept` bytes of the line, and takes the others from their places in `from`. */
ALWAYS_INLINE void merge_line(struct line *line, const char *from, int64_t kept)
{
    static const signed char masks[2 * LINE_SIZE] = {[0 ... LINE_SIZE - 1] = -1};
    UNROLLED
    for (int i = 0; i < LINE_SIZE; i += VECTOR_SIZE) {
        vector keep = vector_load(masks + LINE_SIZE - kept + i);
        vector_store(line->bytes + i,
                     (vector_load(line->bytes + i) & keep) | (vector_load(from + i) & ~keep));
    }
}

ALWAYS_INLINE void write_waiting(const struct line *line, struct line_part *part)
{
    if (!part->end)
        return;
    int64_t size = part->end - part->begin;
    if (size == LINE_SIZE)
        stream_line(part->begin, line->bytes);
    else
        move_bytes(part->begin, line->bytes + place_in_line(part->begin), size);
    part->end = NULL;
}

/* Takes bytes that lie within one line. */
ALWAYS_INLINE void stream_part(struct line *line, struct line_part *part, char *to,
                               const char *from, int64_t size)
{
    if (part->end != to) {
        write_waiting(line, part);
        part->begin = to;
    }
    merge_line(line, from - place_in_line(to), place_in_line(to));
    part->end = to + size;
    if (place_in_line(part->end) == 0)
        write_waiting(line, part);
}

ALWAYS_INLINE void stream_bytes(struct line *line, struct line_part *part, char *to,
                                const char *from, int64_t size)
{
    int64_t done = MIN(size, -place_in_line(to) & (LINE_SIZE - 1));
    if (done > 0)
        stream_part(line, part, to, from, done);
    for (; done + LINE_SIZE <= size; done += LINE_SIZE)
        stream_line(to + done, from + done);
    if (done < size)
        stream_part(line, part, to + done, from + done, size - done);
}

static void stream(const struct strip *shared, struct partial_lines partial, bool rows_follow,
                   struct prefetcher *prefetcher)
{
    struct strip strip = *shared;
    struct prefetcher ahead = *prefetcher;
    for (int64_t row = 0, rows; row < strip.rows; row += rows) {
        rows = rows_follow ? strip_adjacent_rows(&strip, row) : 1;
        int64_t slot = rows_follow ? 0 : row;
        char *to = strip.to + strip.row_to[row];
        for (int64_t left = rows * strip.columns * strip.cell_size; left > 0;) {
            int64_t size = MIN(left, STREAM_BURST - place_in_line(to));
            prefetch_in_step(&ahead, size);
            stream_bytes(&partial.lines[slot], &partial.parts[slot], to, strip.from, size);
            to += size;
            strip.from += size;
            left -= size;
        }
    }
    *prefetcher = ahead;
}

static void end_stream(struct partial_lines partial, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        write_waiting(&partial.lines[i], &partial.parts[i]);
    vector_fence();
}

#endif
