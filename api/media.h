/* The formats of arrays, and their media types. */
#ifndef API_MEDIA_H
#define API_MEDIA_H

#include <stdbool.h>

typedef enum format {
    FORMAT_JSON,
    FORMAT_NPY,
    FORMAT_RAW,
    FORMAT_SAFETENSORS,
    FORMAT_PNG,
    FORMAT_SHA256,
    FORMAT_COUNT
} format;

#define FORMAT_NAMES "json, npy, raw, safetensors, png, sha256"

extern const char *const media_types[FORMAT_COUNT];

/* These take a header's value, which may be NULL. */

/* The format that Accept likes best. Of equals, a named one beats a wildcard. */
format media_preferred(const char *accept);
bool media_is(const char *content_type, format wanted);

#endif
