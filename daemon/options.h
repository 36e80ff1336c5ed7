/* The daemon's flags, each of which is also a TENSORD_* variable. A flag beats its variable. */
#ifndef DAEMON_OPTIONS_H
#define DAEMON_OPTIONS_H

#include "api/api.h"

enum { MOST_ALLOWED = 64 };

/* Each item is a comma-separated list of its own. */
typedef struct allow_list {
    size_t count;
    const char *items[MOST_ALLOWED];
} allow_list;

typedef struct options {
    const char *listen; /* these are NULL unless they are given */
    const char *token_file, *token, *tls_cert, *tls_key;
    int64_t stall_timeout; /* nanoseconds */
    api_options api;
    allow_list hosts, origins;
    bool no_auth, logs_requests, wants_help, wants_version;
} options;

bool options_parse(tl_context *cx, int argc, char **argv, options *parsed);
void options_print_help(void);

#endif
