/* What the calls on bare layouts share. */
#ifndef API_LAYOUTS_H
#define API_LAYOUTS_H

#include "api/json/write.h"
#include "api/request.h"

#define VIEW_FIELDS "layout, bindings, given, ops"

/* Reads the body's layout after its ops. `known` lists VIEW_FIELDS and the call's own. */
bool layouts_read_view(tl_context *cx, json_t *body, const char *known, tl_layout *layout);

/* Applies the fields "bindings" and "given". */
bool layouts_read_symbols(tl_context *cx, const json_t *body);

void layouts_write_texts(text *out, const char *key, tl_texts texts);
void layouts_write_index(text *out, const char *key, const int64_t *index, int rank);

/* Writes the member "bindings", if there are any. */
void layouts_write_bindings(text *out, tl_named_sizes bindings);

#endif
