#include "api/routes.h"

#include "api/fields.h"
#include "api/query.h"
#include "api/reply.h"
#include "api/traits.h"

#include <stdio.h>

#define VALUE_KEYS "dtype, from_dtype, shape"
#define UPLOAD_KEYS VALUE_KEYS ", order, strides, offset"
#define VIEW_KEYS "slice, transpose, rearrange, sizes, reshape, format"
#define PAGE_KEYS "prefix, limit, after, group"
#define CHECKPOINT_KEYS "prefix, dtype, from_dtype, skip_unsupported, device, role, ttl"

static const route routes[] = {
    {"POST", "/v1/layouts/resolve", handle_resolve, BODY_JSON, ""},
    {"POST", "/v1/layouts/validate", handle_validate, BODY_JSON, ""},
    {"GET", "/v1/arrays/{name}/data", handle_get_data, BODY_NONE, VIEW_KEYS ", dtype"},
    {"PUT", "/v1/arrays/{name}/data", handle_put_data, BODY_VALUES, "slice, " VALUE_KEYS},
    {"POST", "/v1/arrays/{name}/append", handle_append, BODY_VALUES, VALUE_KEYS},
    {"POST", "/v1/arrays/{name}/truncate", handle_truncate, BODY_JSON, ""},
    {"POST", "/v1/arrays/{name}/extract", handle_extract, BODY_JSON, "format"},
    {"POST", "/v1/arrays/{name}/insert", handle_insert, BODY_JSON, ""},
    {"POST", "/v1/arrays/{name}/reshape", handle_reshape, BODY_JSON, ""},
    {"GET", "/v1/arrays/{name}/dim/{axis}", handle_dim, BODY_NONE, ""},
    {"GET", "/v1/arrays/{name}", handle_describe, BODY_NONE, ""},
    {"PUT", "/v1/arrays/{name}", handle_create, BODY_ARRAY, UPLOAD_KEYS ", device, " TRAIT_FIELDS},
    {"DELETE", "/v1/arrays/{name}", handle_delete, BODY_NONE, ""},
    {"GET", "/v1/arrays", handle_list, BODY_NONE, PAGE_KEYS},
    {"GET", "/v1/arrays/{name}/zarr/{version}/{key}", handle_array_zarr, BODY_NONE, NULL},
    {"GET", "/v1/groups/{group}/zarr/{version}/{key}", handle_group_zarr, BODY_NONE, NULL},
    {"GET", "/v1/groups/{group}", handle_get_group, BODY_NONE, "format, dtype"},
    {"PUT", "/v1/groups/{group}", handle_replace_group, BODY_CHECKPOINT, CHECKPOINT_KEYS},
    {"POST", "/v1/groups/{group}", handle_extend_group, BODY_CHECKPOINT, CHECKPOINT_KEYS},
    {"PATCH", "/v1/groups/{group}", handle_patch_group, BODY_JSON, ""},
    {"DELETE", "/v1/groups/{group}", handle_delete_group, BODY_NONE, ""},
    {"GET", "/v1/groups", handle_list_groups, BODY_NONE, PAGE_KEYS},
    {"POST", "/v1/convert", handle_convert, BODY_ARRAY_AS_SENT, UPLOAD_KEYS ", " VIEW_KEYS},
    {"POST", "/v1/layouts/locate", handle_locate, BODY_JSON, ""},
    {"POST", "/v1/layouts/compare", handle_compare, BODY_JSON, ""},
    {"POST", "/v1/layouts/draw", handle_draw, BODY_JSON, ""},
    {"POST", "/v1/copy", handle_copy, BODY_JSON, "group"},
    {"GET", "/v1/status", handle_status, BODY_NONE, "group"},
    {"POST", "/v1/snapshot", handle_snapshot, BODY_NONE, "group"},
    {"GET", "/metrics", handle_metrics, BODY_NONE, "group"},
    {"GET", "/healthz", handle_health, BODY_NONE, ""},
    {"GET", "/openapi.json", handle_contract, BODY_NONE, ""},
    {"GET", "/", handle_explorer, BODY_NONE, ""},
};
static const route *const routes_end = routes + sizeof routes / sizeof routes[0];

/* A Zarr version takes its key along: all the rest of the path, even if a client cut that short. */
static bool takes_the_rest(const char *variable)
{
    return strcmp(variable, "{version}/{key}") == 0;
}

static bool matches(const char *pattern, const char *path)
{
    for (; *pattern; pattern++) {
        if (*pattern == '{') {
            if (takes_the_rest(pattern))
                return true;
            pattern = strchrnul(pattern, '}');
            path = strchrnul(path, '/');
        } else if (*pattern != *path++) {
            return false;
        }
    }
    return !*path;
}

/* The path is split before it is decoded, so that %2F stays inside a name. */
static bool take_segments(api_request *request, char *path)
{
    for (const char *pattern = request->route->path; path && *pattern;) {
        char *segment = strsep(&path, takes_the_rest(pattern) ? "" : "/");
        if (*pattern == '{') {
            *(request->name ? &request->argument : &request->name) = segment;
            if (!percent_decode(request->cx, segment))
                return false;
        }
        pattern = strchrnul(pattern, '/') + (path != NULL);
    }
    return !request->name || (route_is_for_group(request->route) ? group_name_check : name_check)(
                                 request->cx, request->name);
}

static bool refuse_unrouted(api_request *request, const char *path)
{
    char *allowed = request->header_text, *end = allowed;
    for (const route *each = routes; each < routes_end; each++) {
        if (!matches(each->path, path))
            continue;
        end = stpcpy(stpcpy(end, end == allowed ? "" : ", "), each->method);
        end = stpcpy(end, strcmp(each->method, "GET") == 0 ? ", HEAD" : "");
    }
    if (end == allowed)
        return tl_fail(request->cx, TL_NOT_FOUND, "there is no call at \"%.600s\"%s", path,
                       strstr(path, "/v1/arrays/") == path || strstr(path, "/v1/groups/") == path
                           ? "; a / in a name is %2F"
                           : "");
    char detail[TL_MESSAGE_SIZE];
    snprintf(detail, sizeof detail, "this path takes %s, not %.16s", allowed, request->method);
    reply_refusal(request, 405, detail);
    reply_header(request, "Allow", allowed);
    return false;
}

void api_route_request(api_request *request, const char *method)
{
    request->method = method;
    method = request_is_get(request) ? "GET" : method;
    for (const route *each = routes; each < routes_end && !request->route; each++)
        if (strcmp(each->method, method) == 0 && matches(each->path, request->path))
            request->route = each;
}

bool routes_read_target(api_request *request)
{
    if (!request->route)
        return refuse_unrouted(request, request->path);
    char *query = request->target, *path = strsep(&query, "?");
    return take_segments(request, path) &&
           (!query || !request->route->query_keys ||
            query_parse(request->cx, query, request->route->query_keys, &request->query));
}

bool api_is_public(const api_request *request)
{
    handler *handle = request->route ? request->route->handle : NULL;
    return handle == handle_health || handle == handle_contract || handle == handle_explorer;
}

size_t api_route_count(void)
{
    return (size_t)(routes_end - routes) + 1;
}

api_route api_route_at(size_t number)
{
    const route *found = routes + number;
    return found < routes_end ? (api_route){found->method, found->path}
                              : (api_route){"other", "other"};
}

api_summary api_summarise(const api_request *request)
{
    return (api_summary){(size_t)((request->route ? request->route : routes_end) - routes),
                         request->path, request->code, request->code ? request->cx->message : NULL};
}
