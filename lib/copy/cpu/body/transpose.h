/*
 * Transposes tiles in registers.
 *
 * A perfect shuffle of n vectors, done log2(n) times, transposes them. Shuffles are cheapest within
 * 16-byte lanes, so they transpose the small squares inside the lanes. A whole tile, a vector on
 * each side, then transposes its square of lanes. An edge or a short axis is covered with tiles
 * that are one lane thick, and those put each lane in place as they load or store it.
 */
#ifndef LIB_COPY_CPU_BODY_TRANSPOSE_H
#define LIB_COPY_CPU_BODY_TRANSPOSE_H

#include "lib/copy/cpu/body/bytes.h"

enum { LANES = VECTOR_SIZE / LANE_SIZE };

/* Its rows are neighbours in the source. */
struct tile {
    char *to;
    const char *from;
    const int64_t *row_to, *column_from;
    int64_t rows, columns;
};

/* Calls `body` with a constant cell size. */
#define WITH_TILE_CELL(size, body, ...)   \
    ((size) == 1   ? body(__VA_ARGS__, 1) \
     : (size) == 2 ? body(__VA_ARGS__, 2) \
     : (size) == 4 ? body(__VA_ARGS__, 4) \
     : (size) == 8 ? body(__VA_ARGS__, 8) \
                   : body(__VA_ARGS__, 16))

ALWAYS_INLINE struct tile tile_part(struct tile tile, int64_t row, int64_t rows, int64_t column,
                                    int64_t columns, int64_t cell_size)
{
    return (struct tile){tile.to + column * cell_size,
                         tile.from + row * cell_size,
                         tile.row_to + row,
                         tile.column_from + column,
                         rows,
                         columns};
}

ALWAYS_INLINE void transpose_within_lanes(vector *v, int64_t cell_size)
{
    const int64_t count = LANE_SIZE / cell_size, half = count / 2;
    const int rounds = __builtin_ctzll((uint64_t)count);
    UNROLLED
    for (int round = 0; round < rounds; round++) {
        vector before[LANE_SIZE];
        UNROLLED
        for (int64_t i = 0; i < count; i++)
            before[i] = v[i];
        UNROLLED
        for (int64_t i = 0; i < half; i++)
            vector_zip(&v[2 * i], before[i], before[i + half], cell_size);
    }
}

ALWAYS_INLINE vector load_column(struct tile tile, int64_t column, int64_t cell_size, bool is_whole)
{
    if (column >= tile.columns)
        return (vector){0};
    const char *from = tile.from + tile.column_from[column];
    if (!is_whole)
        return vector_load_part(from, tile.rows * cell_size);
    __builtin_prefetch(from + LINE_SIZE);
    return vector_load(from);
}

ALWAYS_INLINE void store_row(struct tile tile, int64_t row, vector value, int64_t cell_size,
                             bool is_whole)
{
    if (is_whole)
        vector_store(tile.to + tile.row_to[row], value);
    else if (row < tile.rows)
        vector_store_part(tile.to + tile.row_to[row], value, tile.columns * cell_size);
}

ALWAYS_INLINE void transpose_square_tile(struct tile tile, int64_t cell_size, bool is_whole)
{
    const int64_t per_lane = LANE_SIZE / cell_size;
    vector squares[LANES][LANE_SIZE];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) {
        UNROLLED
        for (int64_t i = 0; i < per_lane; i++)
            squares[lane][i] = load_column(tile, lane * per_lane + i, cell_size, is_whole);
        transpose_within_lanes(squares[lane], cell_size);
    }
    UNROLLED
    for (int64_t i = 0; i < per_lane; i++) {
        vector lanes[LANES];
        UNROLLED
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] = squares[lane][i];
        vector_transpose_lanes(lanes);
        UNROLLED
        for (int lane = 0; lane < LANES; lane++)
            store_row(tile, lane * per_lane + i, lanes[lane], cell_size, is_whole);
    }
}

/* It has the columns of a whole tile, and at most a lane of rows. */
ALWAYS_INLINE void transpose_wide_tile(struct tile tile, int64_t cell_size)
{
    const int64_t per_lane = LANE_SIZE / cell_size;
    vector v[LANE_SIZE];
    UNROLLED
    for (int64_t i = 0; i < per_lane; i++) {
        v[i] = (vector){0};
        UNROLLED
        for (int lane = 0; lane < LANES; lane++)
            v[i] = vector_load_lane(v[i], lane, tile.from + tile.column_from[lane * per_lane + i],
                                    tile.rows * cell_size);
    }
    transpose_within_lanes(v, cell_size);
    UNROLLED
    for (int64_t row = 0; row < per_lane; row++)
        if (row < tile.rows)
            vector_store(tile.to + tile.row_to[row], v[row]);
}

/* It has at most the rows of a whole tile, and at most a lane of columns. */
ALWAYS_INLINE void transpose_tall_tile(struct tile tile, int64_t cell_size)
{
    const int64_t per_lane = LANE_SIZE / cell_size;
    vector v[LANE_SIZE];
    UNROLLED
    for (int64_t i = 0; i < per_lane; i++)
        v[i] = load_column(tile, i, cell_size, false);
    transpose_within_lanes(v, cell_size);
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) {
        UNROLLED
        for (int64_t i = 0; i < per_lane; i++) {
            if (lane * per_lane + i >= tile.rows)
                return;
            vector_store_lane(tile.to + tile.row_to[lane * per_lane + i], v[i], lane,
                              tile.columns * cell_size);
        }
    }
}

/* The last thin tile overlaps the one before it, so that its lanes are whole. */
ALWAYS_INLINE void transpose_in_thin_tiles(struct tile tile, int64_t cell_size)
{
    const int64_t per_lane = LANE_SIZE / cell_size;
    if (tile.columns == LANES * per_lane) {
        int64_t rows = MIN(per_lane, tile.rows);
        for (int64_t row = 0; row < tile.rows; row += rows)
            transpose_wide_tile(
                tile_part(tile, MIN(row, tile.rows - rows), rows, 0, tile.columns, cell_size),
                cell_size);
        return;
    }
    int64_t columns = MIN(per_lane, tile.columns);
    for (int64_t column = 0; column < tile.columns; column += columns)
        transpose_tall_tile(
            tile_part(tile, 0, tile.rows, MIN(column, tile.columns - columns), columns, cell_size),
            cell_size);
}

ALWAYS_INLINE void transpose_in_part(struct tile tile, int64_t cell_size)
{
#ifdef VECTOR_HAS_MASKS
    if (suits_masked_tile(tile.rows, tile.columns, cell_size))
        return transpose_square_tile(tile, cell_size, false);
#endif
    transpose_in_thin_tiles(tile, cell_size);
}

/* Apart, so that its many tests take no registers from the whole tiles. */
NEVER_INLINE void transpose_partial_tile(const struct tile *tile, int64_t cell_size)
{
    WITH_TILE_CELL(cell_size, transpose_in_part, *tile);
}

/* A band has at most the rows of a whole tile. Its last tile may overlap the one before it. */
ALWAYS_INLINE void transpose_band(struct tile band, int64_t cell_size)
{
    const int64_t side = VECTOR_SIZE / cell_size;
    for (int64_t column = 0; column < band.columns; column += side) {
        int64_t columns = MIN(side, band.columns - column);
        if (band.columns > side && columns > side / 4) {
            column -= side - columns;
            columns = side;
        }
        if (band.rows == side && columns == side) {
            transpose_square_tile(tile_part(band, 0, side, column, side, cell_size), cell_size,
                                  true);
        } else {
            struct tile part = tile_part(band, 0, band.rows, column, columns, cell_size);
            transpose_partial_tile(&part, cell_size);
        }
    }
}

ALWAYS_INLINE void transpose_cells(const struct strip *strip, int64_t cell_size)
{
    for (int64_t row = 0, run_end = strip->row_run, rows; row < strip->rows; row += rows) {
        if (row == run_end)
            run_end += strip->row_run;
        rows = MIN(VECTOR_SIZE / cell_size, MIN(run_end, strip->rows) - row);
        transpose_band((struct tile){strip->to, strip->from + strip->row_from[row],
                                     strip->row_to + row, strip->column_from, rows, strip->columns},
                       cell_size);
    }
}

static void move_transpose(const struct strip *strip)
{
    WITH_TILE_CELL(strip->cell_size, transpose_cells, strip);
}

#endif
