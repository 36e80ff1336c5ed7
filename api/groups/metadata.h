/* A group's metadata: a JSON object of strings, which the store keeps as text. */
#ifndef API_GROUPS_METADATA_H
#define API_GROUPS_METADATA_H

#include "api/request.h"

#define METADATA_NONE "{}"

bool metadata_check(tl_context *cx, json_t *object);

/* These give text that lasts until the request is answered, or NULL. */
const char *metadata_print(api_request *request, json_t *object);

/* Where both have a key, the later wins. The earlier may be NULL. */
const char *metadata_merge(api_request *request, const char *earlier, const char *later);

#endif
