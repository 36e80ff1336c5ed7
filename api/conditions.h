/* If-Match and If-None-Match (RFC 9110). */
#ifndef API_CONDITIONS_H
#define API_CONDITIONS_H

#include "api/request.h"

/* Tests both against the version of an array or a group, which is 0 if there is none. */
bool conditions_check_version(api_request *request, const char *name, int64_t version);

/* The same for an array, which is NULL if the name has none. */
bool conditions_check(api_request *request, const char *name, const store_array *array);

/*
 * For a call that reads one array and stores `into` another name. "If-None-Match: *" could never
 * hold for the source, so it guards the destination; everything else speaks of the source.
 */
bool conditions_check_into(api_request *request, const store_array *source, const char *into,
                           const store_array *destination);

#endif
