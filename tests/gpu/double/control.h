/*
 * A stand-in for NVIDIA's driver, which runs the real kernels on the host.
 *
 * It aborts on whatever cuda.h forbids or leaves undefined. Device addresses cannot be read by the
 * host, fresh memory holds junk, and queued work runs only when its stream is waited for.
 *
 * This is how a test steers it: directly, or through the file named by CUDA_DOUBLE_CONTROL.
 */
#ifndef TESTS_GPU_DOUBLE_CONTROL_H
#define TESTS_GPU_DOUBLE_CONTROL_H

#include <stdatomic.h>

enum { CUDA_DOUBLE_DEVICES = 2 };

struct cuda_control {
    atomic_long calls;
    atomic_long failing_call; /* the value of `calls` at which one fails; 0 for none */
    atomic_long
        stays_failed;        /* so do all later calls, as on a device that has fallen off the bus */
    atomic_long is_full;     /* allocations on the device fail */
    atomic_long miscopies;   /* kernels leave out a thread */
    atomic_long is_stalled;  /* waits block until this is cleared */
    atomic_long waiting;     /* the threads that are blocked so */
    atomic_long objects;     /* contexts, modules, streams and allocations that are alive */
    atomic_long allocations; /* on the device, so far */
    atomic_long uploaded;    /* bytes so far */
    atomic_long copied;      /* bytes that copies and kernels have written, at most */
};

struct cuda_control *cuda_double_control(void);

#endif
