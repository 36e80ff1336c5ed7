/* Takes in a request's body: tells its format, and keeps it as JSON or decodes it as it comes. */
#ifndef API_UPLOAD_H
#define API_UPLOAD_H

#include "api/request.h"

typedef struct upload upload;

bool upload_begin(api_request *request);
bool upload_receive(api_request *request, const char *bytes, size_t length);

/* Goes as far as the body so far allows. Where it must stop for now, it sets request->is_behind. */
bool upload_advance(api_request *request, bool patient);

/* Leaves a JSON body parsed in request->document. It may be called again. */
bool upload_finish(api_request *request);

/* The array that a binary body made. False, with no error, if the body was JSON. */
bool upload_array(const api_request *request, store_array *array);

struct checkpoint *upload_checkpoint(const api_request *request);

/* Whether the body was raw, with no shape in the query. */
bool upload_is_shapeless(const api_request *request);

void upload_free(upload *self);

#endif
