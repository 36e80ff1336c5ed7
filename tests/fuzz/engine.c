/* What libFuzzer calls. It runs the target in FUZZ_TARGET for FUZZ_SECONDS of processor time. */
#include "tests/fuzz/fuzz.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static fuzz_target *chosen;

/* libFuzzer's own limit is on the wall clock, which means little on a busy machine. */
static void stop_after(time_t seconds)
{
    timer_t timer;
    struct sigevent stop = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    struct itimerspec limit = {.it_value.tv_sec = seconds};
    PROPERTY(timer_create(CLOCK_PROCESS_CPUTIME_ID, &stop, &timer) == 0 &&
                 timer_settime(timer, 0, &limit, NULL) == 0,
             "cannot set a timer");
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *wanted = getenv("FUZZ_TARGET"), *seconds = getenv("FUZZ_SECONDS");
#define CHOOSE(name)                          \
    if (wanted && strcmp(wanted, #name) == 0) \
        chosen = fuzz_##name;
    FUZZ_TARGETS(CHOOSE)
#define LIST(name) " " #name
    PROPERTY(chosen, "FUZZ_TARGET must be one of" FUZZ_TARGETS(LIST));
    if (seconds)
        stop_after(strtol(seconds, NULL, 10));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    fuzz_run(chosen, bytes, length);
    return 0;
}
