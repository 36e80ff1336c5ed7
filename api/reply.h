/* The status and headers of a reply, and problem reports (RFC 9457). */
#ifndef API_REPLY_H
#define API_REPLY_H

#include "api/request.h"

/* The value must last as long as the request. */
void reply_header(api_request *request, const char *name, const char *value);
void reply_etag(api_request *request, int64_t version);

/* A NULL type means that there is no body. */
void reply_start(api_request *request, int status, const char *media_type);

/* Starts a JSON object or list, which reply_finish closes. */
text *reply_json(api_request *request, int status, char bracket);

/* Sends bytes from where they lie: in the program, or in one of request->pinned. */
void reply_add_tail(api_request *request, api_bytes tail);

/* Completes the reply that a handler made. */
bool reply_finish(api_request *request);

void reply_clear(api_request *request);

/* These replace the reply: by the context's error, or by the one given. */
void reply_problem(api_request *request);
void reply_refusal(api_request *request, int status, const char *detail);

/* The context's error as an item of a list. */
void write_problem(text *out, const tl_context *cx);

#endif
