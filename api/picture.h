/* The png format: a matrix as a heat map, or H x W x 3 bytes as they are. */
#ifndef API_PICTURE_H
#define API_PICTURE_H

#include "api/request.h"

/* Writes the body, and ends the transaction. `shape` has the array's count. */
bool picture_write(api_request *request, store_array *array, tl_dtype dtype, tl_sizes shape);

#endif
