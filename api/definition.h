/* The body that defines an array: for PUT, for /v1/convert, and in a batch's "create". */
#ifndef API_DEFINITION_H
#define API_DEFINITION_H

#include "api/request.h"

/* The transaction holds the array, and fills it no later than its commit. */
bool definition_read(api_request *request, json_t *object, store_array *array);

/* The array that the request's body and query define, in whichever format it came. */
bool definition_of_body(api_request *request, store_array *array);

#endif
