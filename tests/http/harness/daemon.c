#include "tests/http/harness/daemon.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/test.h"

enum { WATCHDOG_SECONDS = 120, FULL_WATCHDOG_SECONDS = 900, MOST_OUTPUT = 16384 };

struct daemon {
    pid_t pid; /* 0 once it has been reaped */
    FILE *output;
    pthread_t relay;
    bool terminated;
    const char *address; /* as announced, or NULL */
    char preamble[MOST_OUTPUT];
};

static struct daemon *current;

static _Noreturn void become_daemon(const char *command, int output)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execl("/bin/sh", "sh", "-c", command, NULL);
    _exit(127);
}

static void read_announcement(struct daemon *daemon)
{
    static const char prefix[] = "tensord: listening on ";
    char *line = daemon->preamble, *end = line + MOST_OUTPUT;
    for (; end - line > 1 && fgets(line, (int)(end - line), daemon->output); line += strlen(line)) {
        if (strncmp(line, prefix, strlen(prefix)) == 0) {
            line[strcspn(line, "\n")] = '\0';
            daemon->address = line + strlen(prefix);
            return;
        }
    }
}

/* Keeps the pipe from filling, and puts the daemon's complaints in the test's log. */
static void *relay_output(void *output)
{
    char line[1024];
    while (fgets(line, sizeof line, output))
        fputs(line, stderr);
    return NULL;
}

static struct daemon *spawn(const char *variables, const char *flags)
{
    const char *command = test_format("exec env %s \"${TENSORD:-./tensord}\" %s", variables, flags);
    struct daemon *daemon = test_allocate(sizeof *daemon);
    int ends[2];
    alarm((unsigned)test_rounds(WATCHDOG_SECONDS, FULL_WATCHDOG_SECONDS));
    REQUIRE(pipe2(ends, O_CLOEXEC) == 0);
    daemon->pid = fork();
    REQUIRE(daemon->pid >= 0);
    if (daemon->pid == 0)
        become_daemon(command, ends[1]);
    close(ends[1]);
    daemon->output = fdopen(ends[0], "r");
    read_announcement(daemon);
    REQUIRE(pthread_create(&daemon->relay, NULL, relay_output, daemon->output) == 0);
    return daemon;
}

static void terminate(struct daemon *daemon)
{
    if (!daemon->terminated)
        kill(daemon->pid, SIGTERM);
    daemon->terminated = true;
}

static int reap(struct daemon *daemon)
{
    int status = -1;
    waitpid(daemon->pid, &status, 0);
    daemon->pid = 0;
    pthread_join(daemon->relay, NULL);
    fclose(daemon->output);
    return status;
}

static void stop(void *argument)
{
    struct daemon *daemon = argument;
    if (!daemon->pid)
        return;
    terminate(daemon);
    int status = reap(daemon);
    CHECK_THAT(status == 0, "the daemon ended with wait status %#x", (unsigned)status);
}

void daemon_start_with(const char *variables, const char *flags)
{
    current = spawn(variables, flags);
    test_defer(stop, current);
    CHECK_THAT(current->address, "the daemon did not listen: %s", current->preamble);
    REQUIRE(current->address);
}

void daemon_start(const char *flags)
{
    daemon_start_with("", test_format("--listen 127.0.0.1:0 %s", flags));
}

void daemon_terminate(void)
{
    terminate(current);
}

void daemon_stop(void)
{
    stop(current);
}

int daemon_port(void)
{
    return (int)strtol(strrchr(current->address, ':') + 1, NULL, 10);
}

const char *daemon_socket_path(void)
{
    static const char prefix[] = "unix:";
    bool is_unix = strncmp(current->address, prefix, strlen(prefix)) == 0;
    return is_unix ? current->address + strlen(prefix) : NULL;
}

int64_t daemon_memory(const char *figure)
{
    FILE *status = fopen(test_format("/proc/%d/status", current->pid), "re");
    REQUIRE(status);
    char line[256];
    int64_t kibibytes = -1;
    while (fgets(line, sizeof line, status))
        if (strncmp(line, figure, strlen(figure)) == 0)
            kibibytes = strtoll(line + strlen(figure) + 1, NULL, 10);
    fclose(status);
    REQUIRE(kibibytes >= 0);
    return kibibytes * 1024;
}

struct outcome daemon_run(const char *variables, const char *flags)
{
    struct daemon *daemon = spawn(variables, flags);
    if (daemon->address)
        terminate(daemon);
    int status = reap(daemon);
    bool exited = !daemon->address && WIFEXITED(status);
    return (struct outcome){exited ? WEXITSTATUS(status) : -1, daemon->preamble};
}
