/* Produces the elements of a reply in pieces, so that no second whole copy is ever made. */
#ifndef API_ENCODER_H
#define API_ENCODER_H

#include "api/request.h"

typedef struct encoder encoder;

/* Makes the rest of the reply the elements of request->pinned, which have so many bytes in all. */
bool encoder_send_pinned(api_request *request, size_t bytes);

/* Makes it the one array there as nested lists of `shape`, and then request->closing. */
bool encoder_print_pinned(api_request *request, tl_sizes shape);

void encoder_free(encoder *self);

/* See api_next_piece. A device's failure goes to the request's context, here and below. */
api_bytes encoder_next(encoder *self);
size_t encoder_write(encoder *self, tl_engine *engine, char *room, size_t capacity);

/* Finds the length by a dry run, which stops once it is past `limit`. */
size_t encoder_measure(encoder *self, size_t limit);

#endif
