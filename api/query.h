/* The text of a URL. */
#ifndef API_QUERY_H
#define API_QUERY_H

#include "api/text.h"

#include <jansson.h>

/* Appends a name as one segment of a path. */
void percent_encode(text *out, const char *name);

/* Decodes %XX in place. */
bool percent_decode(tl_context *cx, char *encoded);

/*
 * Turns a query into the object that a body would have used, so that one set of readers serves
 * both: "shape=2,3&dtype=f32" gives {"shape": [2, 3], "dtype": "f32"}. The text is used up.
 * `known` lists the keys, as for fields_check.
 */
bool query_parse(tl_context *cx, char *query, const char *known, json_t **object);

#endif
