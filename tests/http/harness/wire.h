/* Bare connections to the current daemon, for what libcurl is too well-behaved to send. */
#ifndef TESTS_HTTP_HARNESS_WIRE_H
#define TESTS_HTTP_HARNESS_WIRE_H

#include "tests/http/harness/reply.h"

struct wire;

/* The connection is closed when the test ends, if not before. */
struct wire *wire_open(void);
void wire_close(struct wire *wire);

/* Tells the daemon that nothing more will be sent. Replies can still be read. */
void wire_finish(struct wire *wire);

/* While it is corked, what is sent gathers, and then arrives at once. */
void wire_cork(struct wire *wire, bool is_corked);

/* Closes after one more byte, in one packet with it, as when a client dies while it sends. */
void wire_break_off(struct wire *wire, char last);

/* Sends a request's head. `line` is like "GET /healthz", and each header ends in \r\n. */
void wire_begin(struct wire *wire, const char *line, const char *headers);

/* Opens a connection and sends the head of a request whose body has `length` bytes. */
struct wire *wire_upload(const char *line, size_t length, const char *headers);

/* Opens a connection and sends a whole request. Its body is text, with ' for ". */
struct wire *wire_request(const char *line, const char *body);

/* These return false if the daemon has closed the connection. An empty chunk ends a body. */
bool wire_send(struct wire *wire, const void *bytes, size_t size);
bool wire_send_text(struct wire *wire, const char *text);
bool wire_send_chunk(struct wire *wire, const void *bytes, size_t size);

/* Whether something has come, or the connection has ended. It does not wait. */
bool wire_has_news(struct wire *wire);

/* The next reply: its head alone, or with as much body as Content-Length states. */
const struct reply *wire_head(struct wire *wire);
const struct reply *wire_reply(struct wire *wire);

#endif
