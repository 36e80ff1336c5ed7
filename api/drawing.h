/* A layout as SVG: its indices with their addresses, above its addresses with their indices. */
#ifndef API_DRAWING_H
#define API_DRAWING_H

#include "api/text.h"

/* The elements at one address. Elements are numbered in row-major order. */
typedef struct tenants {
    int64_t count, first;
} tenants;

typedef struct address_map {
    const tl_layout *layout; /* concrete, and small */
    int64_t count, lowest, extent;
    tenants *tenants; /* zeroed room for one at each address, from the lowest */
} address_map;

void drawing_write(text *out, const address_map *map);

#endif
