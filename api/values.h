/* Values on their way into an array or a region of one. */
#ifndef API_VALUES_H
#define API_VALUES_H

#include "api/request.h"

/*
 * Each reads the literals in the field `key` into a row-major array that the transaction holds.
 * The first takes their own shape. The second wants `shape`, nested or flat. The third also lets
 * them broadcast to it.
 */
bool values_read(api_request *request, const json_t *object, const char *key, tl_dtype dtype,
                 store_array *values);
bool values_read_shaped(api_request *request, const json_t *object, const char *key, tl_dtype dtype,
                        tl_sizes shape, store_array *values);
bool values_read_broadcast(api_request *request, const json_t *object, const char *key,
                           tl_dtype dtype, tl_sizes shape, store_array *values);

/*
 * The body of a write to an array of type `dtype`, in whichever format it came. Flat JSON takes the
 * shape of the `region`, unless that is NULL.
 */
bool values_of_body(api_request *request, tl_dtype dtype, const tl_sizes *region,
                    store_array *values);

/* Sets the type that the spelling of those literals suggests. */
bool values_infer_dtype(api_request *request, const json_t *object, const char *key,
                        tl_dtype *dtype);

bool values_require_shape(tl_context *cx, const tl_layout *values, const tl_layout *region);

/* Broadcasts as a NumPy assignment does, which first drops surplus leading axes of size 1. */
bool values_broadcast(tl_context *cx, tl_layout *values, tl_sizes shape);

/*
 * Shapes values as whole slabs of an array with an "inf" axis. They may come with every axis, or
 * flat, or as one slab without that axis.
 */
bool values_fit_slabs(tl_context *cx, const store_array *array, tl_layout *slabs);

/*
 * Checks values of type `from` for an array of type `to`. They are converted only if the field
 * "dtype" of `object` asks for it, by naming the array's type.
 */
bool values_check_dtype(tl_context *cx, const json_t *object, tl_dtype from, tl_dtype to);

#endif
