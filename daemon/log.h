/*
 * The log: one JSON object a line, on standard error.
 *
 * A thread of its own does the writing, so a reader that falls behind costs lines, not requests.
 */
#ifndef DAEMON_LOG_H
#define DAEMON_LOG_H

#include "api/json/write.h"

typedef struct logger logger;

logger *log_open(tl_context *cx);

/* Gives the reader a second to take what is left. */
void log_close(logger *self);

/* Starts a line, to which the caller adds members. */
void log_begin(text *line, const char *level, const char *event);

/* Queues the line, and frees it. */
void log_end(logger *self, text *line);

uint64_t log_count_dropped(logger *self);

#endif
