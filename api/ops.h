/* Lists of view operations, on bare layouts and on stored arrays. */
#ifndef API_OPS_H
#define API_OPS_H

#include "api/reading.h"

#include <jansson.h>

/* Each applies the list in the field `key`, if there is one. */
bool ops_apply(tl_context *cx, const json_t *object, const char *key, tl_layout *layout);
bool ops_apply_to_write(tl_context *cx, const json_t *object, const char *key, tl_layout *layout);
bool ops_apply_to_read(const json_t *object, const char *key, reading *view);

/* Whether that field is the empty list, which stands for the whole array. */
static inline bool ops_are_none(const json_t *object, const char *key)
{
    const json_t *ops = json_object_get(object, key);
    return json_is_array(ops) && json_array_size(ops) == 0;
}

/* A query's slice, transpose, rearrange and reshape, in that order. */
bool ops_apply_query_to_write(tl_context *cx, const json_t *query, tl_layout *layout);
bool ops_apply_query_to_read(const json_t *query, reading *view);

#endif
