/* The body that defines an array: for PUT, for /v1/convert, and in a batch's "create". */
#ifndef API_DEFINITION_H
#define API_DEFINITION_H

#include "api/request.h"

/* What the caller will write into an array that has no data. */
typedef enum filling { FILLED_NEVER, FILLED_IN_PART, FILLED_WHOLLY } filling;

/* The transaction holds the array, and gives it its data no later than the commit. */
bool definition_read(api_request *request, json_t *object, filling later, store_array *array);

/* The array that the request's body and query define, in whichever format it came. */
bool definition_of_body(api_request *request, store_array *array);

#endif
