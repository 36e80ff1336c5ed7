#include "daemon/server.h"

#include "lib/store/clock.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, TICK_MILLISECONDS = 250 };

/* Done before any thread starts, so that they all inherit the mask. */
static int open_stop_signals(tl_context *cx)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    int descriptor = signalfd(-1, &signals, SFD_CLOEXEC);
    if (descriptor < 0)
        tl_set_error(cx, TL_OUT_OF_MEMORY, "cannot wait for signals: %s", strerror(errno));
    return descriptor;
}

static void accept_until_stopped(server *running, api *service, const listener *on,
                                 int stop_signals)
{
    struct pollfd events[] = {{.fd = stop_signals, .events = POLLIN},
                              {.fd = on->socket, .events = POLLIN}};
    for (int64_t next_tick = 0; !events[0].revents; poll(events, 2, TICK_MILLISECONDS)) {
        if (events[1].revents && !server_accept(running, on))
            poll(events, 1, TICK_MILLISECONDS);
        if (store_now() >= next_tick) {
            server_tick(running);
            api_tick(service);
            next_tick = store_now() + STORE_SECOND / 1000 * TICK_MILLISECONDS;
        }
    }
}

static void serve(tl_context *cx, const options *settings, listener *on)
{
    int stop_signals = open_stop_signals(cx);
    if (stop_signals < 0)
        return;
    api *service = api_new(cx, &settings->api);
    server *running = service ? server_start(cx, settings, on, service) : NULL;
    if (running) {
        fprintf(stderr, "tensord: listening on %s\n", on->url);
        accept_until_stopped(running, service, on, stop_signals);
        listener_close(on);
        server_stop(running);
    }
    api_free(service);
    close(stop_signals);
}

static int run(tl_context *cx, int argc, char **argv)
{
    options settings;
    listener on;
    if (!options_parse(cx, argc, argv, &settings))
        return EXIT_USAGE;
    if (settings.wants_help) {
        options_print_help();
    } else if (settings.wants_version) {
        puts(PACKAGE_STRING);
    } else if (listener_open(cx, settings.listen, &on)) {
        serve(cx, &settings, &on);
        listener_close(&on);
    }
    return tl_ok(cx) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    tl_context cx;
    tl_context_init(&cx);
    int status = run(&cx, argc, argv);
    if (!tl_ok(&cx))
        fprintf(stderr, "tensord: %s\n", cx.message);
    tl_context_destroy(&cx);
    return status;
}
