/*
 * Writes staged rows past the cache.
 *
 * A non-temporal store saves reading the line that it replaces, but only if it covers all of it.
 * So the end of a row waits until the row's next piece completes its line. A line that is never
 * completed takes ordinary stores, and those are put off until the line has been fetched: stores
 * complete in order, so one that misses the cache would hold up all the others.
 */
#ifndef LIB_COPY_CPU_BODY_STREAM_H
#define LIB_COPY_CPU_BODY_STREAM_H

#include "lib/copy/cpu/body/bytes.h"

ALWAYS_INLINE int64_t place_in_line(const char *address)
{
    return (int64_t)((uintptr_t)address % LINE_SIZE);
}

ALWAYS_INLINE void copy_line(struct line *to, const char *from)
{
    UNROLLED
    for (int i = 0; i < LINE_SIZE; i += VECTOR_SIZE)
        vector_store(to->bytes + i, vector_load(from + i));
}

/* A masked store would also claim the next line, which may be streaming. */
ALWAYS_INLINE void write_late(const struct late_writes *late, unsigned index)
{
    if (late->writes[index].to)
        move_bytes(late->writes[index].to, late->lines[index].bytes, late->writes[index].size);
}

ALWAYS_INLINE void put_off(struct late_writes *late, char *to, const char *from, int64_t size)
{
    unsigned index = late->count++ % LATE_WRITES;
    __builtin_prefetch(to, 1);
    write_late(late, index);
    copy_line(&late->lines[index], from);
    late->writes[index].to = to;
    late->writes[index].size = size;
}

ALWAYS_INLINE void stop_waiting(struct streamer *streamer, int64_t slot)
{
    char *end = streamer->ends[slot];
    if (end)
        put_off(&streamer->late, end - place_in_line(end), streamer->lines[slot].bytes,
                place_in_line(end));
}

/* Streams a line whose first `kept` bytes have waited, and whose others are in place at `from`. */
ALWAYS_INLINE void complete_line(char *to, const struct line *line, const char *from, int64_t kept)
{
    static const signed char masks[2 * LINE_SIZE] = {[0 ... LINE_SIZE - 1] = -1};
    UNROLLED
    for (int i = 0; i < LINE_SIZE; i += VECTOR_SIZE) {
        vector keep = vector_load(masks + LINE_SIZE - kept + i);
        vector_stream(to + i,
                      (vector_load(line->bytes + i) & keep) | (vector_load(from + i) & ~keep));
    }
}

/* Takes the bytes up to the first boundary between lines, or all of them if there is none. */
ALWAYS_INLINE void stream_head(struct streamer *streamer, int64_t slot, char *to, const char *from,
                               int64_t size)
{
    int64_t kept = place_in_line(to);
    if (streamer->ends[slot] != to) {
        put_off(&streamer->late, to, from, size);
    } else if (kept + size == LINE_SIZE) {
        complete_line(to - kept, &streamer->lines[slot], from - kept, kept);
        streamer->ends[slot] = NULL;
    } else {
        move_bytes(streamer->lines[slot].bytes + kept, from, size);
        streamer->ends[slot] += size;
    }
}

ALWAYS_INLINE void stream_bytes(struct streamer *streamer, int64_t slot, char *to, const char *from,
                                int64_t size)
{
    int64_t done = MIN(size, -place_in_line(to) & (LINE_SIZE - 1));
    if (done > 0)
        stream_head(streamer, slot, to, from, done);
    for (; done + LINE_SIZE <= size; done += LINE_SIZE) {
        UNROLLED
        for (int i = 0; i < LINE_SIZE; i += VECTOR_SIZE)
            vector_stream(to + done + i, vector_load(from + done + i));
    }
    if (done < size) {
        stop_waiting(streamer, slot);
        copy_line(&streamer->lines[slot], from + done);
        streamer->ends[slot] = to + size;
    }
}

static void stream_rows(struct streamer *streamer, const struct strip *shared, int64_t first_row,
                        int64_t slot_period)
{
    struct strip strip = *shared;
    int64_t size = strip.columns * strip.cell_size;
    int64_t slot = first_row < slot_period ? first_row : first_row % slot_period;
    for (int64_t row = 0; row < strip.rows; row++) {
        stream_bytes(streamer, slot, strip.to + strip.row_to[row], strip.from + row * size, size);
        slot = slot + 1 < slot_period ? slot + 1 : 0;
    }
}

static void stream_joined(struct streamer *streamer, const struct strip *strip)
{
    int64_t size = strip->columns * strip->cell_size;
    for (int64_t row = 0, rows; row < strip->rows; row += rows) {
        rows = strip_adjacent_rows(strip, row);
        stream_bytes(streamer, 0, strip->to + strip->row_to[row], strip->from + row * size,
                     rows * size);
    }
}

static void end_stream(struct streamer *streamer, int64_t slots)
{
    for (int64_t slot = 0; slot < slots; slot++)
        stop_waiting(streamer, slot);
    for (unsigned index = 0; index < LATE_WRITES; index++)
        write_late(&streamer->late, index);
    vector_fence();
}

#endif
