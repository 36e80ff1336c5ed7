#ifndef STORE_CLOCK_H
#define STORE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define STORE_SECOND INT64_C(1000000000)

/* Nanoseconds, on a clock that is never set back. */
static inline int64_t store_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * STORE_SECOND + now.tv_nsec;
}

#endif
