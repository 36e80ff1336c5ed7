#ifndef STORE_CLOCK_H
#define STORE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define STORE_SECOND INT64_C(1000000000)
#define STORE_MILLISECOND (STORE_SECOND / 1000)

static inline int64_t store_read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * STORE_SECOND + now.tv_nsec;
}

/* Nanoseconds, on a clock that is never set back. */
static inline int64_t store_now(void)
{
    return store_read_clock(CLOCK_MONOTONIC);
}

/* Nanoseconds since 1970. */
static inline int64_t store_date(void)
{
    return store_read_clock(CLOCK_REALTIME);
}

/* The date so many nanoseconds from now, as the timed waits of POSIX take it. */
static inline struct timespec store_deadline(int64_t nanoseconds)
{
    int64_t date = store_date() + nanoseconds;
    return (struct timespec){date / STORE_SECOND, date % STORE_SECOND};
}

#endif
