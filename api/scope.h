/* Keeps a request inside one group, for a proxy that shares the groups out among daemons. */
#ifndef API_SCOPE_H
#define API_SCOPE_H

#include "api/request.h"

/* Reads the header Tensord-Group and the query's "group", and tests the name in the path. */
bool scope_read(api_request *request);

/* Whether the request may touch an array, or a group. */
bool scope_has_array(const api_request *request, const char *name);
bool scope_has_group(const api_request *request, const char *name);

/* Claims a name that the body gives, or fails with TL_FORBIDDEN. */
bool scope_claim(api_request *request, const char *name, store_access access);

#endif
