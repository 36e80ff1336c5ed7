#include "api/groups/metadata.h"

#include "api/fields.h"

enum { LONGEST_METADATA = 16 << 20 };

bool metadata_check(tl_context *cx, json_t *object)
{
    if (!json_is_object(object))
        return value_fail(cx, object, "an object");
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value)
        if (!json_is_string(value) && !value_fail(cx, value, "a string"))
            return tl_fail_in(cx, "\"%.64s\"", key);
    return true;
}

const char *metadata_print(api_request *request, json_t *object)
{
    if (!metadata_check(request->cx, object))
        return NULL;
    size_t length = json_dumpb(object, NULL, 0, JSON_COMPACT);
    if (length > LONGEST_METADATA)
        tl_set_error(request->cx, TL_TOO_LARGE, "it has %zu bytes, and the limit is %d", length,
                     LONGEST_METADATA);
    char *json = tl_ok(request->cx) ? arena_allocate(&request->arena, length + 1) : NULL;
    if (!json)
        return NULL;
    json[length] = '\0';
    return json_dumpb(object, json, length, JSON_COMPACT) ? json : NULL;
}

const char *metadata_merge(api_request *request, const char *earlier, const char *later)
{
    if (!earlier)
        return later;
    json_t *merged = arena_parse(earlier, strlen(earlier), JSON_ALLOW_NUL, NULL);
    json_t *added = arena_parse(later, strlen(later), JSON_ALLOW_NUL, NULL);
    if (json_object_update(merged, added) == 0)
        return metadata_print(request, merged);
    tl_set_error(request->cx, TL_STORAGE_FAILED, "the group's stored metadata is not JSON");
    return NULL;
}
