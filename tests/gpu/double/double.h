/* What the files of the driver's double share. All of it needs the lock that ENTER takes. */
#ifndef TESTS_GPU_DOUBLE_DOUBLE_H
#define TESTS_GPU_DOUBLE_DOUBLE_H

#include "lib/store/scope.h"
#include "tests/gpu/double/control.h"

#include <cuda.h>
#include <stdbool.h>

#define INSIST(condition) ((condition) ? (void)0 : misuse(__func__, #condition))
_Noreturn void misuse(const char *call, const char *condition);

extern pthread_mutex_t driver_lock;

/* Counts a call, and gives the error that it is to fail with, if any. */
CUresult next_outcome(void);

/* For a call that does nothing when it fails. */
#define ENTER()                        \
    LOCK_FOR_SCOPE(&driver_lock);      \
    CUresult outcome = next_outcome(); \
    if (outcome != CUDA_SUCCESS)       \
    return outcome

enum object_kind { DEVICE_MEMORY, PINNED_MEMORY, STREAM, MODULE };

struct object {
    struct object *next;
    enum object_kind kind;
    CUcontext context;
    char *bytes;
    size_t size;
    int users; /* queued work */
};

CUcontext current_context(void);

/* An object belongs to the context that was current, and only that one finds it again. */
struct object *object_new(enum object_kind kind, size_t size);
struct object *object_holding(enum object_kind kind, const void *start, size_t size);
void object_free(enum object_kind kind, const void *start);

/* The memory behind a device's address. */
char *behind(CUdeviceptr address);

struct gpu_job;
void run_kernel(CUfunction kernel, unsigned blocks, char *to, const char *from,
                const struct gpu_job *job);

#endif
