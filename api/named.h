/* What every call on a named array shares: finding it, and describing it in the reply. */
#ifndef API_NAMED_H
#define API_NAMED_H

#include "api/request.h"

bool named_fail_missing(tl_context *cx, const char *name);

/* Describes the request's array without locking it, and tests the conditions. */
bool named_peek(api_request *request, store_array *array);

/* Tests the conditions and the role of what a name holds, which is NULL for nothing. */
bool named_require_replaceable(api_request *request, const char *name, const store_array *old);

/* Locks and reads the request's array, and tests the conditions. */
bool named_open(api_request *request, store_access access, store_array *array);

/* The same, for an array that must have elements, or whose role must let it be written. */
bool named_open_to_read(api_request *request, store_array *array);
bool named_open_to_write(api_request *request, store_array *array);

/*
 * For a call whose result goes to the name in the body's "into", or else changes the request's
 * array. Sets *into to that name, which is locked for writing, or to NULL.
 */
bool named_open_into(api_request *request, store_array *array, const char **into);

/*
 * Plans to store the result of an "into" or a copy. It has the role of the array that it replaces,
 * and otherwise only the traits that `object` gives it.
 */
bool named_put_result(api_request *request, const json_t *object, const char *name,
                      store_array *result);

/* Commits, and starts the reply with the description of the array that the name then has. */
bool named_commit(api_request *request, const char *name, int status);

/* The members of a description. */
void write_description(text *out, const char *name, const store_array *array);

/* Fails with TL_TOO_LARGE if a view, converted, would be larger than the memory limit. */
bool result_check_size(api_request *request, const tl_layout *layout, tl_dtype dtype);

#endif
