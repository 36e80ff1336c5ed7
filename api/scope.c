#include "api/scope.h"

#include "api/fields.h"
#include "api/query.h"
#include "api/routes.h"

static bool has_text(const api_request *request, const char *group, size_t length)
{
    return !request->group ||
           (strlen(request->group) == length && memcmp(request->group, group, length) == 0);
}

bool scope_has_array(const api_request *request, const char *name)
{
    return !request->group || has_text(request, name, store_group_length(name));
}

bool scope_has_group(const api_request *request, const char *name)
{
    return has_text(request, name, strlen(name));
}

static bool fail_outside(const api_request *request, const char *name)
{
    return tl_fail(request->cx, TL_FORBIDDEN,
                   "\"%.400s\" is outside this call's group, which is %s%.400s%s; a call cannot "
                   "span groups",
                   name, *request->group ? "\"" : "the arrays that have none", request->group,
                   *request->group ? "\"" : "");
}

/* A proxy cannot send an empty header, so a lone colon also stands for no group. */
static bool narrow_to(api_request *request, const char *group)
{
    if (strcmp(group, ":") == 0)
        group = "";
    if (*group && !group_name_check(request->cx, group))
        return false;
    if (!scope_has_group(request, group))
        return fail_outside(request, group);
    request->group = group;
    return true;
}

static bool read_header(api_request *request)
{
    char *group = arena_print(&request->arena, "%s", request->head.group);
    return (group && percent_decode(request->cx, group) && narrow_to(request, group)) ||
           tl_fail_in(request->cx, "Tensord-Group");
}

bool scope_read(api_request *request)
{
    const char *group = json_string_value(field_get(request->query, "group"));
    if ((request->head.group && !read_header(request)) ||
        (group && !narrow_to(request, group) && !tl_fail_in(request->cx, "group")))
        return false;
    return !request->group || !request->name ||
           (route_is_for_group(request->route) ? scope_has_group
                                               : scope_has_array)(request, request->name) ||
           fail_outside(request, request->name);
}

bool scope_claim(api_request *request, const char *name, store_access access)
{
    return (scope_has_array(request, name) || fail_outside(request, name)) &&
           store_txn_claim(&request->txn, name, access);
}
