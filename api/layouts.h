/* What the calls on bare layouts share. */
#ifndef API_LAYOUTS_H
#define API_LAYOUTS_H

#include "api/request.h"

#define VIEW_FIELDS "layout, bindings, given, ops"

/* Reads the body's layout after its ops. `known` lists VIEW_FIELDS and the call's own. */
bool layouts_read_view(tl_context *cx, json_t *body, const char *known, tl_layout *layout);

/* Applies the fields "bindings" and "given". */
bool layouts_read_symbols(tl_context *cx, const json_t *body);

#endif
