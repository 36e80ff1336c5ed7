#include "daemon/signals.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

int signals_open(tl_context *cx)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGUSR1);
    /* A closed terminal is a clean stop, except under nohup. */
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    /* These two become errors of the calls that cause them. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    int descriptor = signalfd(-1, &signals, SFD_CLOEXEC);
    if (descriptor < 0)
        tl_set_error(cx, TL_OUT_OF_MEMORY, "cannot wait for signals: %s", strerror(errno));
    return descriptor;
}

signal_meaning signals_read(int descriptor)
{
    struct signalfd_siginfo caught;
    bool toggles = read(descriptor, &caught, sizeof caught) > 0 && caught.ssi_signo == SIGUSR1;
    return toggles ? SIGNAL_TOGGLE_LOG : SIGNAL_STOP;
}
