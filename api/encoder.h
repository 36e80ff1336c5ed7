/* Produces the elements of a reply in pieces, so that no second whole copy is ever made. */
#ifndef API_ENCODER_H
#define API_ENCODER_H

#include "api/request.h"

typedef struct encoder encoder;

/* Both pin the array's buffer until they are freed. */
encoder *encoder_new_packed(api_request *request, const store_array *array, tl_dtype dtype);

/* Nested lists of `shape`, which has the array's count, and then `closing`. */
encoder *encoder_new_json(api_request *request, const store_array *array, tl_dtype dtype,
                          tl_sizes shape, const char *closing);
void encoder_free(encoder *self);

/* See api_next_piece. A device's failure goes to the request's context, here and below. */
api_bytes encoder_next(encoder *self);

/* Finds the length by a dry run, which stops once it is past `limit`. */
size_t encoder_measure(encoder *self, size_t limit);

#endif
