/* Tells from its bytes what a body is, where the request may have said otherwise. */
#ifndef API_SNIFF_H
#define API_SNIFF_H

#include "api/text.h"

/* Whether the bytes from `from` on could belong to a JSON list of literals, or to an object. */
bool sniff_may_be_json(const text *body, size_t from);

/* Whether a whole body is such a list, or an object that has "data". */
bool sniff_is_json_array(tl_context *cx, const text *body);

/* Fails, with advice, if the body starts like a kind of file that people send by mistake. */
bool sniff_rule_out_mistakes(tl_context *cx, const text *body);

#endif
