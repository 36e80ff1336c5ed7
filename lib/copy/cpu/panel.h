/* Walks the panels of a plan: along the columns first, then the outer axes, then the rows. */
#ifndef LIB_COPY_CPU_PANEL_H
#define LIB_COPY_CPU_PANEL_H

#include "lib/copy/cpu/plan.h"

/* An index into a group of axes, and the bytes at which it lies on each side. */
struct position {
    int64_t to, from;
    int64_t coordinates[TL_MAX_RANK];
};

struct panel_walk {
    const struct plan *plan;
    int64_t column_part, row_part;
    struct position column, outer;
};

struct panel {
    int64_t to, from; /* bytes from address 0 */
    int64_t rows, columns;

    int64_t row_part;      /* which rows the tables hold; set it to -1 before the first use */
    int64_t known_columns; /* the entries of column_from that can be used again; set it to 0 */
    int64_t row_to[MOST_PANEL_ROWS + 1], row_from[MOST_PANEL_ROWS + 1];
    int64_t column_from[MOST_TABLE_COLUMNS + 1];
};

void panel_walk_init(struct panel_walk *walk, const struct plan *plan, int64_t first);
void panel_walk_next(struct panel_walk *walk, struct panel *panel);

#endif
