/* An array's role, lifetime and axis names, and what its role allows. */
#ifndef API_TRAITS_H
#define API_TRAITS_H

#include "api/request.h"

#define TRAIT_FIELDS "role, ttl, dims"

/* Changes the traits that the object's fields name, and leaves the others. */
bool traits_read(api_request *request, const json_t *object, store_array *array);

bool traits_check_dims(tl_context *cx, const json_t *names, int rank);

/* The members of a description that come from the traits. */
void write_traits(text *out, const store_array *array);

bool traits_require_writable(tl_context *cx, const char *name, const store_array *array);
bool traits_require_replaceable(tl_context *cx, const char *name, const store_array *array);

/* Fails with TL_UNBOUND_SYMBOL for an output that has no sizes yet. */
bool traits_require_bound(tl_context *cx, const char *name, const store_array *array);

/* Fails with TL_BAD_AXIS unless the array has an "inf" axis. */
bool traits_require_unbounded(tl_context *cx, const char *name, const store_array *array);

/* A copy of the text that lasts as long as the transaction, or NULL. */
const char *traits_keep(api_request *request, const text *json);

#endif
