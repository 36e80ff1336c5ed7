/* Replies that carry an array's elements. Sending one commits the transaction. */
#ifndef API_OUTPUT_H
#define API_OUTPUT_H

#include "api/reading.h"
#include "api/request.h"

/* Sends what is being read, as `dtype`, in the format that the request asks for. */
bool output_array(api_request *request, reading *view, tl_dtype dtype);

/* Adds an array, to be sent as `dtype`, to request->pinned. */
bool output_pin(api_request *request, const store_array *array, tl_dtype dtype);

/* Ends a reply that has been started with the elements, packed as `dtype`. */
bool output_bytes(api_request *request, store_array *array, tl_dtype dtype);

/* Sends {"<key>": elements}. */
bool output_member(api_request *request, const char *key, store_array *array);

#endif
