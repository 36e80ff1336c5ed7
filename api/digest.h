/* The reply format sha256. */
#ifndef API_DIGEST_H
#define API_DIGEST_H

#include "api/request.h"

/* Writes the member "sha256" for the one pinned array, of so many bytes. It ends the transaction.
 */
bool digest_write_pinned(api_request *request, size_t bytes);

#endif
