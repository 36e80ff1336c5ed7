/* What the calls on groups share. */
#ifndef API_GROUPS_GROUPS_H
#define API_GROUPS_GROUPS_H

#include "api/request.h"
#include "lib/store/group.h"

/* Locks the request's group, which need not exist. */
bool group_lock(api_request *request, store_group *group);

/* Visits its members that are not temp, by their full names. */
bool group_visit(api_request *request, store_visitor *visit, void *closure);

static inline const char *group_key_of(const char *name)
{
    return strchr(name, ':') + 1;
}

/* Commits, and starts the reply with the group's description and, unless NULL, that list. */
bool group_commit(api_request *request, int status, const text *skipped);

/* Replies with the locked group as a .safetensors file. */
bool group_export(api_request *request, const store_group *group);

#endif
