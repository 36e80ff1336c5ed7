/*
 * Real tensord processes for the tests, found through the variable TENSORD.
 *
 * A daemon lasts until its test ends. It is then sent SIGTERM and must exit with status 0, which
 * is also how sanitizers report. A watchdog ends a test that hangs, and its daemon with it.
 */
#ifndef TESTS_HTTP_HARNESS_DAEMON_H
#define TESTS_HTTP_HARNESS_DAEMON_H

#include <stdbool.h>
#include <stdint.h>

/* Flags and variables are shell words. The first form listens on a port that the kernel picks. */
void daemon_start(const char *flags);
void daemon_start_with(const char *variables, const char *flags);

/* These speak of the daemon that was started last. */
void daemon_terminate(void); /* sends SIGTERM and does not wait */
void daemon_stop(void);
int daemon_port(void);
const char *daemon_socket_path(void); /* NULL on TCP */

/* A figure from /proc/PID/status, such as "VmHWM", in bytes. */
int64_t daemon_memory(const char *figure);

struct outcome {
    int exit_status;    /* -1 if it listened or died instead of exiting */
    const char *output; /* stdout and stderr */
};

/* Runs a tensord that is expected to exit without listening. */
struct outcome daemon_run(const char *variables, const char *flags);

#endif
