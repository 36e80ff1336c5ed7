/* Turns the fields "index" and "indices" into addresses. */
#ifndef API_INDICES_H
#define API_INDICES_H

#include "api/request.h"

/* Appends one address to `out`, in the caller's form. */
typedef bool address_writer(tl_context *cx, text *out, tl_size address);

/*
 * Writes the address of the body's "index", or of each of its "indices", which are read from
 * their text without a tree.
 */
bool indices_resolve(api_request *request, const tl_layout *layout, bool partial,
                     address_writer *write, text *out);

/* The same for a stored array: `addresses` becomes an array of int64_t. */
bool indices_collect(api_request *request, const tl_layout *layout, text *addresses);

/* The shape of the values at those addresses: a scalar for "index", else a list. */
tl_sizes indices_shape(const api_request *request, const text *addresses, tl_size *count);

#endif
