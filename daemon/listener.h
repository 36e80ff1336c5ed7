/* The listening socket. */
#ifndef DAEMON_LISTENER_H
#define DAEMON_LISTENER_H

#include <tensorlayout.h>

#define LISTENER_DEFAULT "127.0.0.1:7470"

enum { LISTENER_URL_SIZE = 128 };

typedef struct listener {
    int socket;
    bool is_unix, is_inherited;
    bool is_exposed;                       /* other machines may reach it */
    const char *created_path;              /* a Unix socket to remove at the end, or NULL */
    char url[LISTENER_URL_SIZE];           /* with the port that the kernel chose */
    char url_from_here[LISTENER_URL_SIZE]; /* the same, with localhost for "every address" */
} listener;

/* `address` is HOST:PORT or unix:PATH. NULL takes the socket that systemd passed, if it did. */
bool listener_open(tl_context *cx, const char *address, bool has_tls, listener *self);
void listener_close(listener *self);

#endif
