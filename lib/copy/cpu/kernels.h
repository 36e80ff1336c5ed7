/*
 * What an instruction set provides. Kernels work on strips that fit the first-level cache, check
 * nothing, and write exactly the bytes that they are asked to. Offsets here count bytes.
 */
#ifndef LIB_COPY_CPU_KERNELS_H
#define LIB_COPY_CPU_KERNELS_H

#include <stdalign.h>
#include <tensorlayout/dtype.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NEVER_INLINE static __attribute__((noinline))

enum { LINE_SIZE = 64, LANE_SIZE = 16, STREAM_SLOTS = 1024, LATE_WRITES = 32 };

/*
 * A matrix of cells, where a cell is one or a few elements that move together. The cells of a row
 * are neighbours in the destination.
 */
struct strip {
    char *to;
    const char *from;
    int64_t cell_size;
    int64_t rows, columns;
    const int64_t *row_to, *row_from;
    const int64_t *column_from; /* for METHOD_TRANSPOSE and METHOD_GATHER */
    int64_t row_run;            /* each group of this many rows is evenly spaced in the source */
    const struct shuffle *shuffle;
};

enum method {
    METHOD_RUNS,      /* a row is contiguous in the source too */
    METHOD_REPEAT,    /* a row is one cell many times */
    METHOD_SHUFFLE,   /* a row follows a short pattern */
    METHOD_TRANSPOSE, /* a column is contiguous in the source, and cells are 1 to 16 bytes */
    METHOD_GATHER,    /* anything, a cell at a time */
    METHOD_COUNT,
};

struct line {
    alignas(LINE_SIZE) char bytes[LINE_SIZE];
};

/* What has been streamed but not yet written. Clear `ends` and `late.writes` to begin. */
struct streamer {
    /* In each slot, the beginning of a line that waits for the rest, and where it ends, or NULL. */
    struct line lines[STREAM_SLOTS];
    char *ends[STREAM_SLOTS];

    /* A ring of parts of lines that are being fetched. */
    struct late_writes {
        struct line lines[LATE_WRITES];
        struct {
            char *to;
            int64_t size;
        } writes[LATE_WRITES];
        unsigned count;
    } late;
};

struct kernels {
    const char *name;
    int vector_size;
    bool has_masks;  /* part of a vector is loaded or stored as fast as all of it */
    int window_size; /* the bytes that one step of a shuffle chooses from; 0 if there is none */

    void (*move[METHOD_COUNT])(const struct strip *strip);

    /* Between different types, both packed. */
    void (*convert)(char *to, tl_dtype to_type, const char *from, tl_dtype from_type,
                    int64_t count);

    /*
     * These write a strip's rows from `from`, where they lie packed. Streaming writes whole lines
     * past the cache, and may read a line to either side of `from`. A row's slot is its number
     * modulo `slot_period`. Joined rows mostly follow one another, and share slot 0.
     */
    void (*scatter)(const struct strip *strip, int64_t column_step);
    void (*stream_rows)(struct streamer *streamer, const struct strip *strip, int64_t first_row,
                        int64_t slot_period);
    void (*stream_joined)(struct streamer *streamer, const struct strip *strip);

    /* Writes what waits, and makes everything streamed visible to other threads. */
    void (*end_stream)(struct streamer *streamer, int64_t slots);
};

extern const struct kernels portable_kernels, avx2_kernels, avx512_kernels, neon_kernels;

/* With masks, a square tile replaces several thin ones, provided that it fits the registers. */
ALWAYS_INLINE bool suits_masked_tile(int64_t rows, int64_t columns, int64_t cell_size)
{
    return cell_size >= 4 && rows * cell_size > LANE_SIZE && columns * cell_size > LANE_SIZE;
}

/* How many rows from `row` on lie end to end in the destination. */
ALWAYS_INLINE int64_t strip_adjacent_rows(const struct strip *strip, int64_t row)
{
    int64_t end = row + 1, row_size = strip->columns * strip->cell_size;
    while (end < strip->rows && strip->row_to[end] == strip->row_to[end - 1] + row_size)
        end++;
    return end - row;
}

#endif
