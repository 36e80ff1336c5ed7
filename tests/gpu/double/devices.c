/* Failures, devices and contexts. */
#include "tests/gpu/double/double.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct CUctx_st {
    int references;
};

pthread_mutex_t driver_lock = PTHREAD_MUTEX_INITIALIZER;
static struct cuda_control own_control, *control = &own_control;
static struct CUctx_st contexts[CUDA_DOUBLE_DEVICES];
static bool is_initialised;
static _Thread_local CUcontext current;

__attribute__((constructor)) static void map_control(void)
{
    const char *path = getenv("CUDA_DOUBLE_CONTROL");
    if (!path)
        return;
    int file = open(path, O_RDWR);
    control = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    INSIST(control != MAP_FAILED);
    close(file);
}

struct cuda_control *cuda_double_control(void)
{
    return control;
}

void misuse(const char *call, const char *condition)
{
    fprintf(stderr, "misuse of the CUDA driver: %s needs %s\n", call, condition);
    abort();
}

CUresult next_outcome(void)
{
    INSIST(is_initialised);
    long call = ++control->calls, failing = control->failing_call;
    bool fails = failing && (call == failing || (call > failing && control->stays_failed));
    return fails ? CUDA_ERROR_ECC_UNCORRECTABLE : CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **pStr)
{
    *pStr = error == CUDA_ERROR_OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY" : NULL;
    return *pStr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuInit(unsigned Flags)
{
    LOCK_FOR_SCOPE(&driver_lock);
    INSIST(Flags == 0);
    is_initialised = true;
    return next_outcome();
}

CUresult cuDeviceGetCount(int *count)
{
    ENTER();
    *count = CUDA_DOUBLE_DEVICES;
    return CUDA_SUCCESS;
}

/* A handle is not its ordinal. */
enum { FIRST_HANDLE = 100 };

static CUcontext context_of(CUdevice device)
{
    INSIST(device >= FIRST_HANDLE && device < FIRST_HANDLE + CUDA_DOUBLE_DEVICES);
    return &contexts[device - FIRST_HANDLE];
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    ENTER();
    *device = FIRST_HANDLE + ordinal;
    return ordinal >= 0 && ordinal < CUDA_DOUBLE_DEVICES ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    ENTER();
    snprintf(name, (size_t)len, "Test double %d", (int)(context_of(dev) - contexts));
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev)
{
    ENTER();
    context_of(dev);
    *bytes = (size_t)16 << 30;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    ENTER();
    *pctx = context_of(dev);
    (*pctx)->references++;
    control->objects++;
    return CUDA_SUCCESS;
}

/* Calls that give something up do so even when they fail: the caller could do no more. */
CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    LOCK_FOR_SCOPE(&driver_lock);
    INSIST(context_of(dev)->references > 0 && current == NULL);
    context_of(dev)->references--;
    control->objects--;
    return next_outcome();
}

/* The context of a lost device can still be made current. */
CUresult cuCtxPushCurrent(CUcontext ctx)
{
    LOCK_FOR_SCOPE(&driver_lock);
    INSIST(ctx >= contexts && ctx < contexts + CUDA_DOUBLE_DEVICES && ctx->references > 0);
    INSIST(current == NULL); /* else an earlier push had no pop */
    CUresult outcome = next_outcome();
    if (outcome != CUDA_SUCCESS && !control->stays_failed)
        return outcome;
    current = ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    LOCK_FOR_SCOPE(&driver_lock);
    *pctx = current_context();
    current = NULL;
    return next_outcome();
}

CUcontext current_context(void)
{
    INSIST(current != NULL);
    return current;
}
