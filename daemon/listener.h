/* The listening socket. */
#ifndef DAEMON_LISTENER_H
#define DAEMON_LISTENER_H

#include <tensorlayout.h>

enum { LISTENER_URL_SIZE = 128 };

typedef struct listener {
    int socket;
    const char *unix_path;       /* or NULL for TCP */
    char url[LISTENER_URL_SIZE]; /* with the port that the kernel chose */
} listener;

/* `address` is HOST:PORT or unix:PATH. Anything that other machines could reach is refused. */
bool listener_open(tl_context *cx, const char *address, listener *self);
void listener_close(listener *self);

#endif
