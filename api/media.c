#include "api/media.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const media_types[FORMAT_COUNT] = {
    "application/json",          "application/x-npy", "application/octet-stream",
    "application/x-safetensors", "image/png",         "application/json"};

static double quality_of(const char *range, size_t length)
{
    const char *q = memmem(range, length, "q=", strlen("q="));
    return q ? strtod(q + strlen("q="), NULL) : 1;
}

static bool names_type(const char *range, const char *type)
{
    return strncasecmp(range, type, strlen(type)) == 0 && strchr(",; \t", range[strlen(type)]);
}

format media_preferred(const char *accept)
{
    format best = FORMAT_JSON;
    double best_quality = 0, wildcard_quality = 0;
    for (size_t length; accept && *(accept += strspn(accept, ", \t")); accept += length) {
        length = strcspn(accept, ",");
        double quality = quality_of(accept, length);
        if (names_type(accept, "*/*") || names_type(accept, "application/*"))
            wildcard_quality = quality;
        for (format each = 0; each < FORMAT_COUNT; each++) {
            if (quality > best_quality && names_type(accept, media_types[each])) {
                best = each;
                best_quality = quality;
            }
        }
    }
    return wildcard_quality > best_quality ? FORMAT_JSON : best;
}

bool media_is(const char *content_type, format wanted)
{
    return content_type && names_type(content_type, media_types[wanted]);
}
