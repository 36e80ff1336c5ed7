/* The table of calls. */
#ifndef API_ROUTES_H
#define API_ROUTES_H

#include "api/request.h"

typedef enum body_kind {
    BODY_NONE,
    BODY_JSON,
    BODY_ARRAY,         /* JSON, .npy or raw, converted as it arrives */
    BODY_ARRAY_AS_SENT, /* the same, left in its own type */
    BODY_VALUES,        /* values for the named array */
    BODY_CHECKPOINT,    /* .safetensors or .npz */
} body_kind;

/*
 * A handler returns false with the cause in the context, or leaves its reply in request->out.
 * It may be run twice (see api_answer), so only its commit may have any effect.
 */
typedef bool handler(api_request *request);

typedef struct route {
    const char *method;
    const char *path; /* each {word} stands for a segment: a name, then an argument */
    handler *handle;
    body_kind body;
    const char *query_keys; /* or NULL to ignore the query */
} route;

static inline bool route_is_for_group(const route *self)
{
    return strstr(self->path, "{group}") != NULL;
}

/* Sets the request's name and query. On failure there is an error or a reply. */
bool routes_read_target(api_request *request);

handler handle_health, handle_status, handle_metrics, handle_snapshot, handle_contract,
    handle_explorer;
handler handle_validate, handle_resolve, handle_locate, handle_compare, handle_draw;
handler handle_create, handle_describe, handle_delete, handle_list, handle_dim, handle_reshape;
handler handle_get_data, handle_extract, handle_convert;
handler handle_put_data, handle_insert, handle_append, handle_truncate;
handler handle_copy;
handler handle_get_group, handle_replace_group, handle_extend_group, handle_patch_group;
handler handle_delete_group, handle_list_groups, handle_array_zarr, handle_group_zarr;

#endif
