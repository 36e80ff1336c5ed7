/* CUDA, through its driver interface, so that nothing of the toolkit is needed at run time. */
#include "lib/copy/gpu/driver.h"

#include <cuda.h>

__asm__(".pushsection .rodata\n"
        ".balign 16\n"
        "gpu_cuda_image: .incbin \"lib/copy/gpu/kernels.fatbin\"\n"
        ".popsection");
extern const char gpu_cuda_image[] __attribute__((visibility("hidden")));

/* clang-format off */
#define FUNCTIONS(X) \
    X(cuCtxPopCurrent) X(cuCtxPushCurrent) X(cuDeviceGet) X(cuDeviceGetCount) X(cuDeviceGetName) \
    X(cuDevicePrimaryCtxRelease) X(cuDevicePrimaryCtxRetain) X(cuDeviceTotalMem) \
    X(cuGetErrorName) X(cuInit) X(cuLaunchKernel) X(cuMemAlloc) X(cuMemFree) X(cuMemFreeHost) \
    X(cuMemHostAlloc) X(cuMemcpyDtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpyHtoDAsync) \
    X(cuModuleGetFunction) X(cuModuleLoadData) X(cuModuleUnload) X(cuStreamCreate) \
    X(cuStreamDestroy) X(cuStreamSynchronize)
/* clang-format on */

struct functions {
    FUNCTIONS(GPU_POINTER)
};

static const char library[] = "libcuda.so.1";
static const struct gpu_symbol symbols[] = {FUNCTIONS(GPU_SYMBOL){0}};

struct cuda {
    struct gpu_session session;
    struct functions api;
    CUdevice device;
    CUcontext context;
    CUmodule module;
    CUfunction kernels[GPU_KERNEL_COUNT];
};

static bool check(tl_context *cx, const struct cuda *self, const char *call, CUresult result)
{
    if (result == CUDA_SUCCESS)
        return true;
    const char *name = NULL;
    self->api.cuGetErrorName(result, &name);
    return tl_fail(cx, result == CUDA_ERROR_OUT_OF_MEMORY ? TL_OUT_OF_MEMORY : TL_DEVICE_FAILED,
                   "%s failed with %s (%d)", call, name ? name : "an unknown error", result);
}

#define CALL(cx, self, name, ...) check(cx, self, #name, (self)->api.name(__VA_ARGS__))

/* The calling thread may have a context of its own, which it gets back. */
static bool enter(tl_context *cx, const struct cuda *self)
{
    return CALL(cx, self, cuCtxPushCurrent, self->context);
}

static bool leave(tl_context *cx, const struct cuda *self, bool succeeded)
{
    CUcontext ours;
    return CALL(cx, self, cuCtxPopCurrent, &ours) && succeeded;
}

#define CALL_INSIDE(cx, self, name, ...) \
    (enter(cx, self) && leave(cx, self, check(cx, self, #name, (self)->api.name(__VA_ARGS__))))

static int count(tl_context *cx, tl_device_kind kind)
{
    (void)kind;
    struct cuda self;
    int devices = 0;
    if (!gpu_load_if_present(cx, library, symbols, &self.api))
        return 0;
    CUresult result = self.api.cuInit(0);
    bool works = result != CUDA_ERROR_NO_DEVICE && check(cx, &self, "cuInit", result) &&
                 CALL(cx, &self, cuDeviceGetCount, &devices);
    return works ? devices : 0;
}

static bool load_kernels(tl_context *cx, struct cuda *self)
{
    CUmodule module;
    if (!CALL(cx, self, cuModuleLoadData, &module, gpu_cuda_image))
        return false;
    self->module = module;
    for (int i = 0; i < GPU_KERNEL_COUNT; i++)
        if (!CALL(cx, self, cuModuleGetFunction, &self->kernels[i], module, gpu_kernel_names[i]))
            return false;
    return true;
}

static bool open_session(tl_context *cx, struct gpu_session *session, tl_device_kind kind,
                         int index)
{
    (void)kind;
    struct cuda *self = (struct cuda *)session;
    CUcontext context;
    if (!gpu_load(cx, library, symbols, &self->api) || !CALL(cx, self, cuInit, 0) ||
        !CALL(cx, self, cuDeviceGet, &self->device, index) ||
        !CALL(cx, self, cuDeviceGetName, session->model, sizeof session->model, self->device) ||
        !CALL(cx, self, cuDeviceTotalMem, &session->memory_bytes, self->device) ||
        !CALL(cx, self, cuDevicePrimaryCtxRetain, &context, self->device))
        return false;
    self->context = context;
    return enter(cx, self) && leave(cx, self, load_kernels(cx, self));
}

/* Nobody can act on a failure to free, so it is not reported, but a leak is worth a second try. */
static bool enter_to_free(const struct cuda *self)
{
    for (int tries = 0; tries < 2; tries++)
        if (self->api.cuCtxPushCurrent(self->context) == CUDA_SUCCESS)
            return true;
    return false;
}

static void close_session(struct gpu_session *session)
{
    struct cuda *self = (struct cuda *)session;
    if (self->module && enter_to_free(self)) {
        self->api.cuModuleUnload(self->module);
        self->api.cuCtxPopCurrent(&(CUcontext){0});
    }
    if (self->context)
        self->api.cuDevicePrimaryCtxRelease(self->device);
}

static void release(struct gpu_session *session, gpu_memory memory)
{
    struct cuda *self = (struct cuda *)session;
    if (!enter_to_free(self))
        return;
    self->api.cuMemFree(memory.address);
    self->api.cuCtxPopCurrent(&(CUcontext){0});
}

static void close_lane(struct gpu_session *session, struct gpu_lane *lane)
{
    struct cuda *self = (struct cuda *)session;
    if (!lane->handle || !enter_to_free(self))
        return;
    self->api.cuStreamDestroy(lane->handle);
    if (lane->pinned)
        self->api.cuMemFreeHost(lane->pinned);
    self->api.cuCtxPopCurrent(&(CUcontext){0});
}

static bool allocate(tl_context *cx, struct gpu_session *session, size_t bytes, gpu_memory *memory)
{
    struct cuda *self = (struct cuda *)session;
    if (!enter(cx, self))
        return false;
    bool allocated = CALL(cx, self, cuMemAlloc, &memory->address, bytes);
    if (leave(cx, self, allocated))
        return true;
    if (allocated)
        release(session, *memory);
    return false;
}

static bool make_lane(tl_context *cx, struct cuda *self, struct gpu_lane *lane, size_t bytes)
{
    CUstream stream;
    void *pinned;
    if (!CALL(cx, self, cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING))
        return false;
    lane->handle = stream;
    if (!CALL(cx, self, cuMemHostAlloc, &pinned, bytes, 0))
        return false;
    lane->pinned = pinned;
    return true;
}

static bool open_lane(tl_context *cx, struct gpu_session *session, struct gpu_lane *lane,
                      size_t bytes)
{
    struct cuda *self = (struct cuda *)session;
    return enter(cx, self) && leave(cx, self, make_lane(cx, self, lane, bytes));
}

static bool upload(tl_context *cx, struct gpu_session *session, struct gpu_lane *lane, size_t bytes)
{
    return CALL_INSIDE(cx, (struct cuda *)session, cuMemcpyHtoDAsync, lane->stage.address,
                       lane->pinned, bytes, lane->handle);
}

static bool download(tl_context *cx, struct gpu_session *session, struct gpu_lane *lane,
                     size_t bytes)
{
    return CALL_INSIDE(cx, (struct cuda *)session, cuMemcpyDtoHAsync, lane->pinned,
                       lane->stage.address, bytes, lane->handle);
}

static bool copy(tl_context *cx, struct gpu_session *session, struct gpu_lane *lane,
                 struct gpu_bytes to, struct gpu_bytes from, size_t bytes)
{
    return CALL_INSIDE(cx, (struct cuda *)session, cuMemcpyDtoDAsync, to.memory.address + to.offset,
                       from.memory.address + from.offset, bytes, lane->handle);
}

static bool launch(tl_context *cx, struct gpu_session *session, struct gpu_lane *lane,
                   const struct gpu_launch *planned, gpu_memory to, gpu_memory from)
{
    struct cuda *self = (struct cuda *)session;
    void *arguments[] = {&to.address, &from.address, (void *)&planned->job};
    return CALL_INSIDE(cx, self, cuLaunchKernel, self->kernels[planned->kernel], planned->blocks, 1,
                       1, GPU_THREADS, 1, 1, 0, lane->handle, arguments, NULL);
}

static bool wait_for(tl_context *cx, struct gpu_session *session, struct gpu_lane *lane)
{
    return CALL_INSIDE(cx, (struct cuda *)session, cuStreamSynchronize, lane->handle);
}

const struct gpu_driver gpu_cuda = {
    .name = "cuda",
    .session_size = sizeof(struct cuda),
    .count = count,
    .open = open_session,
    .close = close_session,
    .allocate = allocate,
    .release = release,
    .open_lane = open_lane,
    .close_lane = close_lane,
    .upload = upload,
    .download = download,
    .copy = copy,
    .launch = launch,
    .wait = wait_for,
};
