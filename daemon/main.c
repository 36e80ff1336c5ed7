#include "daemon/server.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2, TICK_NANOSECONDS = 250000000 };

/* Done before any thread starts, so that they all inherit the mask. */
static sigset_t block_stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    return signals;
}

static void serve(tl_context *cx, const options *settings, const listener *on)
{
    sigset_t stop_signals = block_stop_signals();
    api *service = api_new(cx, &settings->api);
    server *running = service ? server_start(cx, settings, on, service) : NULL;
    if (running) {
        fprintf(stderr, "tensord: listening on %s\n", on->url);
        while (sigtimedwait(&stop_signals, NULL, &(struct timespec){.tv_nsec = TICK_NANOSECONDS}) <
               0) {
            server_tick(running);
            api_tick(service);
        }
        server_stop(running);
    }
    api_free(service);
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
