#include "api/conditions.h"

#include <inttypes.h>
#include <stdio.h>

/* Shells and people drop a tag's quotes, so a bare version counts as its tag. */
static bool tag_is(const char *tag, size_t length, const char *version)
{
    if (length >= 2 && tag[0] == '"' && tag[length - 1] == '"') {
        tag++;
        length -= 2;
    }
    return length == strlen(version) && memcmp(tag, version, length) == 0;
}

static bool names_version(const char *tags, int64_t version, bool weak_counts)
{
    if (!version)
        return false;
    char digits[ETAG_SIZE];
    snprintf(digits, sizeof digits, "%" PRId64, version);
    for (size_t length; *(tags += strspn(tags, ", \t")); tags += length) {
        if (weak_counts && strncmp(tags, "W/", 2) == 0)
            tags += 2;
        length = strcspn(tags, ", \t");
        if ((length == 1 && *tags == '*') || tag_is(tags, length, digits))
            return true;
    }
    return false;
}

static bool check_match(api_request *request, const char *name, int64_t version)
{
    const char *tags = request->head.if_match;
    if (!tags || names_version(tags, version, false))
        return true;
    if (!version)
        return tl_fail(request->cx, TL_PRECONDITION_FAILED,
                       "If-Match is %.64s, but \"%s\" does not exist", tags, name);
    return tl_fail(request->cx, TL_PRECONDITION_FAILED,
                   "If-Match is %.64s, but the ETag of \"%s\" is \"%" PRId64 "\"", tags, name,
                   version);
}

static bool check_none_match(api_request *request, const char *name, int64_t version)
{
    const char *tags = request->head.if_none_match;
    if (!tags || !names_version(tags, version, true))
        return true;
    if (request_is_get(request))
        request->unmodified_version = version;
    return tl_fail(request->cx, TL_PRECONDITION_FAILED,
                   "If-None-Match is %.64s, but \"%s\" exists, with the ETag \"%" PRId64 "\"", tags,
                   name, version);
}

bool conditions_check_version(api_request *request, const char *name, int64_t version)
{
    return check_match(request, name, version) && check_none_match(request, name, version);
}

static int64_t version_of(const store_array *array)
{
    return array ? array->version : 0;
}

bool conditions_check(api_request *request, const char *name, const store_array *array)
{
    return conditions_check_version(request, name, version_of(array));
}

bool conditions_check_into(api_request *request, const store_array *source, const char *into,
                           const store_array *destination)
{
    const char *tags = request->head.if_none_match;
    if (!tags || strcmp(tags, "*") != 0)
        return conditions_check(request, request->name, source);
    return check_match(request, request->name, version_of(source)) &&
           check_none_match(request, into, version_of(destination));
}
