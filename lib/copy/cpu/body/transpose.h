/*
 * Transposes square tiles, one vector on a side, in registers.
 *
 * A perfect shuffle of n vectors, done log2(n) times, transposes them. Shuffles are cheapest within
 * 16-byte lanes, so the small squares inside the lanes are transposed first, and then the square
 * of lanes.
 */
#ifndef LIB_COPY_CPU_BODY_TRANSPOSE_H
#define LIB_COPY_CPU_BODY_TRANSPOSE_H

#include "lib/copy/cpu/body/bytes.h"

enum { LANE_SIZE = 16, LANES = VECTOR_SIZE / LANE_SIZE };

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

/* `tile.rows` and `tile.columns` are constants for a whole tile, which needs no masks or tests. */
ALWAYS_INLINE void load_columns(vector *v, struct strip tile, int64_t first, int64_t cell_size)
{
    const int64_t count = LANE_SIZE / cell_size;
    UNROLLED
    for (int64_t i = 0; i < count; i++) {
        if (first + i >= tile.columns)
            v[i] = (vector){0};
        else if (tile.rows * cell_size == VECTOR_SIZE)
            v[i] = vector_load(tile.from + tile.column_from[first + i]);
        else
            v[i] = vector_load_part(tile.from + tile.column_from[first + i], tile.rows * cell_size);
    }
}

ALWAYS_INLINE void store_row(struct strip tile, int64_t row, vector value, int64_t cell_size)
{
    if (row >= tile.rows)
        return;
    if (tile.columns * cell_size == VECTOR_SIZE)
        vector_store(tile.to + tile.row_to[row], value);
    else
        vector_store_part(tile.to + tile.row_to[row], value, tile.columns * cell_size);
}

ALWAYS_INLINE void transpose_tile(struct strip tile, int64_t cell_size)
{
    const int64_t per_lane = LANE_SIZE / cell_size;
    vector squares[LANES][LANE_SIZE];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) {
        load_columns(squares[lane], tile, lane * per_lane, cell_size);
        if (lane * per_lane < tile.columns)
            transpose_within_lanes(squares[lane], cell_size);
    }
    UNROLLED
    for (int64_t i = 0; i < per_lane; i++) {
        vector rows[LANES];
        UNROLLED
        for (int lane = 0; lane < LANES; lane++)
            rows[lane] = squares[lane][i];
        vector_transpose_lanes(rows);
        UNROLLED
        for (int lane = 0; lane < LANES; lane++)
            store_row(tile, lane * per_lane + i, rows[lane], cell_size);
    }
}

/* Transposes rows that are neighbours in the source, and no more than a tile has. */
ALWAYS_INLINE void transpose_band(struct strip band, int64_t cell_size)
{
    const int64_t side = VECTOR_SIZE / cell_size;
    for (int64_t column = 0; column < band.columns; column += side) {
        struct strip tile = band;
        tile.to += column * cell_size;
        tile.column_from += column;
        tile.columns = MIN(side, band.columns - column);
        if (tile.rows == side && tile.columns == side) {
            tile.rows = tile.columns = side;
            transpose_tile(tile, cell_size);
        } else {
            transpose_tile(tile, cell_size);
        }
    }
}

ALWAYS_INLINE void transpose_cells(struct strip strip, int64_t cell_size)
{
    for (int64_t row = 0, run_end = strip.row_run; row < strip.rows;) {
        struct strip band = strip;
        band.from += strip.row_from[row];
        band.row_to += row;
        band.rows = MIN(VECTOR_SIZE / cell_size, MIN(run_end, strip.rows) - row);
        transpose_band(band, cell_size);
        row += band.rows;
        if (row == run_end)
            run_end += strip.row_run;
    }
}

static void move_transpose(const struct strip *strip)
{
    switch (strip->cell_size) {
    case 1:
        return transpose_cells(*strip, 1);
    case 2:
        return transpose_cells(*strip, 2);
    case 4:
        return transpose_cells(*strip, 4);
    case 8:
        return transpose_cells(*strip, 8);
    default:
        return transpose_cells(*strip, 16);
    }
}

#endif
