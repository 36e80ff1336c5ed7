/* Streams, and the work that waits in them. */
#include "lib/copy/gpu/job.h"
#include "tests/gpu/double/double.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct work {
    struct work *next;
    char *to;
    const char *from;
    size_t amount; /* bytes, or the blocks of a kernel */
    CUfunction kernel;
    struct gpu_job job;
    struct object *used[3];
};

struct CUstream_st {
    struct work *first, *last;
};

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    ENTER();
    INSIST(Flags == CU_STREAM_NON_BLOCKING);
    *phStream = (CUstream)object_new(STREAM, sizeof **phStream)->bytes;
    **phStream = (struct CUstream_st){0};
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream)
{
    LOCK_FOR_SCOPE(&driver_lock);
    object_free(STREAM, hStream);
    return next_outcome();
}

static CUresult enqueue(CUstream stream, struct work work, enum object_kind to_kind,
                        enum object_kind from_kind)
{
    size_t bytes = work.kernel ? 1 : work.amount;
    work.used[0] = object_holding(STREAM, stream, sizeof *stream);
    work.used[1] = object_holding(to_kind, work.to, bytes);
    work.used[2] = object_holding(from_kind, work.from, bytes);
    for (int i = 0; i < 3; i++)
        work.used[i]->users++;
    struct work *queued = malloc(sizeof work);
    INSIST(queued);
    *queued = work;
    *(stream->first ? &stream->last->next : &stream->first) = queued;
    stream->last = queued;
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream)
{
    ENTER();
    cuda_double_control()->uploaded += (long)ByteCount;
    struct work work = {.to = behind(dstDevice), .from = srcHost, .amount = ByteCount};
    return enqueue(hStream, work, DEVICE_MEMORY, PINNED_MEMORY);
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream)
{
    ENTER();
    struct work work = {.to = dstHost, .from = behind(srcDevice), .amount = ByteCount};
    return enqueue(hStream, work, PINNED_MEMORY, DEVICE_MEMORY);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream)
{
    ENTER();
    INSIST(dstDevice + ByteCount <= srcDevice || srcDevice + ByteCount <= dstDevice);
    cuda_double_control()->copied += (long)ByteCount;
    struct work work = {.to = behind(dstDevice), .from = behind(srcDevice), .amount = ByteCount};
    return enqueue(hStream, work, DEVICE_MEMORY, DEVICE_MEMORY);
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra)
{
    ENTER();
    object_holding(MODULE, f, 1);
    INSIST(gridDimX >= 1 && gridDimX <= INT32_MAX && gridDimY == 1 && gridDimZ == 1);
    INSIST(blockDimX == GPU_THREADS && blockDimY == 1 && blockDimZ == 1);
    INSIST(sharedMemBytes == 0 && kernelParams && !extra);
    cuda_double_control()->copied += (long)gridDimX * GPU_TILE_BYTES;
    struct work work = {.to = behind(*(CUdeviceptr *)kernelParams[0]),
                        .from = behind(*(CUdeviceptr *)kernelParams[1]),
                        .amount = gridDimX,
                        .kernel = f,
                        .job = *(struct gpu_job *)kernelParams[2]};
    return enqueue(hStream, work, DEVICE_MEMORY, DEVICE_MEMORY);
}

static void run(struct work *work, size_t amount)
{
    if (work->kernel)
        run_kernel(work->kernel, (unsigned)amount, work->to, work->from, &work->job);
    else
        memcpy(work->to, work->from, amount);
    for (int i = 0; i < 3; i++)
        work->used[i]->users--;
}

/* When a wait fails, the first piece of work stops half way and the rest never runs. */
CUresult cuStreamSynchronize(CUstream hStream)
{
    struct cuda_control *control = cuda_double_control();
    for (control->waiting++; control->is_stalled;)
        usleep(1000);
    control->waiting--;

    LOCK_FOR_SCOPE(&driver_lock);
    object_holding(STREAM, hStream, sizeof *hStream);
    CUresult outcome = next_outcome();
    for (size_t halves = outcome == CUDA_SUCCESS ? 2 : 1; hStream->first; halves &= 2) {
        struct work *work = hStream->first;
        hStream->first = work->next;
        run(work, (work->amount * halves + 1) / 2);
        free(work);
    }
    return outcome;
}
