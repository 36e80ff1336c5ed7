#include "daemon/machine.h"
#include "daemon/server.h"
#include "daemon/signals.h"
#include "lib/store/clock.h"
#include "lib/store/thread.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

enum {
    EXIT_USAGE = 2,
    TICK_MILLISECONDS = 250,
    LONG_WORK_NICENESS = 10,
    SPARE_WORKERS = 6, /* a worker may be waiting for a lock rather than using a CPU */
};

static void announce(const site *self)
{
    const char *url = self->listener.url, *made = self->token.made;
    if (*made)
        fprintf(stderr,
                "tensord: other machines may reach this address, so calls need a token. This one\n"
                "tensord: lasts until the daemon stops; set TENSORD_TOKEN to choose your own:\n"
                "tensord:   curl -H 'Authorization: Bearer %s' %s/v1/status\n",
                made, self->listener.url_from_here);
    else if (self->listener.is_exposed && !self->token.is_required)
        fprintf(stderr, "tensord: with --no-auth, whoever reaches this address may do anything\n");
    fprintf(stderr, "tensord: listening on %s\n", url);
    sd_notifyf(false, "READY=1\nSTATUS=Listening on %s", url);
}

/* Returns whether to go on. */
static bool obey_signal(site *self, int signals)
{
    if (signals_read(signals) == SIGNAL_STOP)
        return false;
    atomic_store(&self->logs_all, !atomic_load(&self->logs_all));
    return true;
}

static void accept_until_stopped(site *self, server *running, int signals)
{
    uint64_t watchdog_microseconds = UINT64_MAX;
    bool is_watched = sd_watchdog_enabled(false, &watchdog_microseconds) > 0;
    int tick = (int)MIN(watchdog_microseconds / 1000 / 4 + 1, TICK_MILLISECONDS);
    struct pollfd events[] = {{.fd = signals, .events = POLLIN},
                              {.fd = self->listener.socket, .events = POLLIN}};
    for (int64_t next_tick = 0; !events[0].revents || obey_signal(self, signals);
         poll(events, 2, tick)) {
        if (events[1].revents && !server_accept(running))
            poll(events, 1, tick);
        if (store_now() < next_tick)
            continue;
        api_tick(self->service);
        if (is_watched && server_is_responsive(running))
            sd_notify(false, "WATCHDOG=1");
        next_tick = store_now() + tick * STORE_MILLISECOND;
    }
}

static void on_wake(void *closure)
{
    const site *self = closure;
    workers_wake(self->workers);
}

static void on_snapshot(void *closure, const char *error)
{
    site *self = closure;
    on_wake(self);
    if (!error)
        return;
    text line;
    log_begin(&line, "error", "snapshot");
    write_string(&line, "detail", error);
    log_end(self->log, &line);
}

static void on_metrics(void *closure, FILE *out)
{
    metrics_print(closure, out);
}

typedef struct start {
    tl_context *cx;
    site *site;
} start;

/*
 * Long work gives way to the event threads. On Linux each thread has a nice value, which the ones
 * that it starts inherit, and which it cannot lower again. So a thread of its own starts them.
 */
static void *start_long_work(void *argument)
{
    const start *with = argument;
    site *self = with->site;
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + LONG_WORK_NICENESS);
    if ((self->workers = workers_new(with->cx, machine_cpus() + SPARE_WORKERS)))
        self->service = api_new(with->cx, &self->settings.api);
    return NULL;
}

static bool start_service(tl_context *cx, site *self)
{
    pthread_t thread;
    start with = {cx, self};
    return store_thread_start(cx, &thread, "start", start_long_work, &with) &&
           pthread_join(thread, NULL) == 0 && self->service;
}

static bool set_up(tl_context *cx, site *self)
{
    options *settings = &self->settings;
    settings->api.hooks = (api_hooks){self, on_wake, on_snapshot, on_metrics};
    self->logs_all = settings->logs_requests;
    return tls_load(cx, settings, &self->tls) &&
           listener_open(cx, settings->listen, site_has_tls(self), &self->listener) &&
           token_settle(cx, settings, self->listener.is_exposed, &self->token) &&
           (self->log = log_open(cx)) && (self->metrics = metrics_new(cx)) &&
           start_service(cx, self);
}

static void tear_down(site *self)
{
    api_free(self->service);
    workers_free(self->workers);
    metrics_free(self->metrics);
    log_close(self->log);
    listener_close(&self->listener);
    tls_free(&self->tls);
}

static void serve(tl_context *cx, site *self)
{
    int signals = signals_open(cx);
    server *running = signals >= 0 && set_up(cx, self) ? server_start(cx, self) : NULL;
    if (running) {
        announce(self);
        accept_until_stopped(self, running, signals);
        sd_notify(false, "STOPPING=1");
        server_stop(running);
        api_save(cx, self->service);
    }
    tear_down(self);
    close(signals);
}

static int run(tl_context *cx, int argc, char **argv)
{
    site self = {.listener.socket = -1};
    if (!options_parse(cx, argc, argv, &self.settings))
        return EXIT_USAGE;
    if (self.settings.wants_help)
        options_print_help();
    else if (self.settings.wants_version)
        puts(PACKAGE_STRING);
    else
        serve(cx, &self);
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
