/*
 * Read-only Zarr v3 stores of one version of an array or a group.
 *
 * A client reads a 404 on a chunk as zeros, so a key that is missing for any reason gets 410.
 */
#ifndef API_ZARR_ZARR_H
#define API_ZARR_ZARR_H

#include "api/request.h"

/* Writes the member "zarr". The collection is "arrays" or "groups". */
void zarr_write_path(text *out, const char *collection, const char *name, int64_t version);

/* The rest is between the files of this folder. */

/* Zarr's clients have no bfloat16 or float8. */
tl_dtype zarr_dtype(tl_dtype stored);
void zarr_chunk_shape(const store_array *array, tl_size shape[TL_MAX_RANK]);

/* Replies with the chunk that a key such as "c/0/3" names. The array is locked. */
bool zarr_send_chunk(api_request *request, store_array *array, const char *key);
bool zarr_fail_on_key(api_request *request);

/* Names for the axes of one array. */
typedef struct zarr_axes {
    const char *names[TL_MAX_RANK]; /* NULL for the default, which has the axis's place and size */
} zarr_axes;

/*
 * Chooses them so that none has two sizes among the arrays that share `sizes`, an object that
 * starts empty. `name` is the array's if it has neighbours in a group, and else "".
 */
bool zarr_choose_axes(api_request *request, json_t *sizes, const char *name,
                      const store_array *array, zarr_axes *axes);
void zarr_write_axes(text *out, const zarr_axes *axes, const tl_layout *layout);

/* Whether a member has this name, and has elements to serve. */
bool zarr_peek(api_request *request, const char *name, store_array *array);

/* Shortens a name to its first part that is an array, and gives the rest. NULL if none is. */
char *zarr_split_at_array(api_request *request, char *name, store_array *array);

/* These reply with a zarr.json: of an array by itself, or of a path in the locked group. */
bool zarr_describe_array(api_request *request, const store_array *array);
bool zarr_describe_path(api_request *request, const char *path, const char *metadata);

#endif
