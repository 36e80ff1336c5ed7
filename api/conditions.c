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

static bool names_array(const char *tags, const store_array *array, bool weak_counts)
{
    if (!array)
        return false;
    char version[ETAG_SIZE];
    snprintf(version, sizeof version, "%" PRId64, array->version);
    for (size_t length; *(tags += strspn(tags, ", \t")); tags += length) {
        if (weak_counts && strncmp(tags, "W/", 2) == 0)
            tags += 2;
        length = strcspn(tags, ", \t");
        if ((length == 1 && *tags == '*') || tag_is(tags, length, version))
            return true;
    }
    return false;
}

static bool check_match(api_request *request, const char *name, const store_array *array)
{
    const char *tags = request->head.if_match;
    if (!tags || names_array(tags, array, false))
        return true;
    if (!array)
        return tl_fail(request->cx, TL_PRECONDITION_FAILED,
                       "If-Match is %.64s, but there is no array \"%s\"", tags, name);
    return tl_fail(request->cx, TL_PRECONDITION_FAILED,
                   "If-Match is %.64s, but the ETag of \"%s\" is \"%" PRId64 "\"", tags, name,
                   array->version);
}

static bool check_none_match(api_request *request, const char *name, const store_array *array)
{
    const char *tags = request->head.if_none_match;
    if (!tags || !names_array(tags, array, true))
        return true;
    if (request_is_get(request))
        request->unmodified_version = array->version;
    return tl_fail(request->cx, TL_PRECONDITION_FAILED,
                   "If-None-Match is %.64s, but \"%s\" exists, with the ETag \"%" PRId64 "\"", tags,
                   name, array->version);
}

bool conditions_check(api_request *request, const char *name, const store_array *array)
{
    return check_match(request, name, array) && check_none_match(request, name, array);
}

bool conditions_check_into(api_request *request, const store_array *source, const char *into,
                           const store_array *destination)
{
    const char *tags = request->head.if_none_match;
    if (!tags || strcmp(tags, "*") != 0)
        return conditions_check(request, request->name, source);
    return check_match(request, request->name, source) &&
           check_none_match(request, into, destination);
}
