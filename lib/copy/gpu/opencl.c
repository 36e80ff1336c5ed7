/*
 * OpenCL 1.2, through the ICD loader.
 *
 * The lanes share one queue, because OpenCL leaves it undefined for two queues to write to one
 * buffer. Each lane waits only for its own last command.
 */
#include "lib/copy/gpu/driver.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>
#include <glob.h>
#include <pthread.h>
#include <stdlib.h>

__asm__(".pushsection .rodata\n"
        "gpu_opencl_source: .incbin \"lib/copy/gpu/kernels.cl\"\n"
        ".byte 0\n"
        ".popsection");
extern const char gpu_opencl_source[] __attribute__((visibility("hidden")));

/* clang-format off */
#define FUNCTIONS(X) \
    X(clBuildProgram) X(clCreateBuffer) X(clCreateCommandQueue) X(clCreateContext) \
    X(clCreateKernel) X(clCreateProgramWithSource) X(clEnqueueCopyBuffer) X(clEnqueueMapBuffer) \
    X(clEnqueueNDRangeKernel) X(clEnqueueReadBuffer) X(clEnqueueUnmapMemObject) \
    X(clEnqueueWriteBuffer) X(clFinish) X(clFlush) X(clGetDeviceIDs) X(clGetDeviceInfo) \
    X(clGetPlatformIDs) X(clGetProgramBuildInfo) X(clReleaseCommandQueue) X(clReleaseContext) \
    X(clReleaseEvent) X(clReleaseKernel) X(clReleaseMemObject) X(clReleaseProgram) \
    X(clSetKernelArg) X(clWaitForEvents)
/* clang-format on */

struct functions {
    FUNCTIONS(GPU_POINTER)
};

static const char library[] = "libOpenCL.so.1";
static const struct gpu_symbol symbols[] = {FUNCTIONS(GPU_SYMBOL){0}};

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64 };

struct opencl {
    struct gpu_session session;
    struct functions api;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernels[GPU_KERNEL_COUNT];
    pthread_mutex_t launching; /* a kernel's arguments are shared until it is queued */
};

static bool check(tl_context *cx, const char *call, cl_int result)
{
    bool is_full = result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY ||
                   result == CL_INVALID_BUFFER_SIZE;
    return result == CL_SUCCESS || tl_fail(cx, is_full ? TL_OUT_OF_MEMORY : TL_DEVICE_FAILED,
                                           "%s failed with OpenCL error %d", call, result);
}

#define CALL(cx, self, name, ...) check(cx, #name, (self)->api.name(__VA_ARGS__))

/* For the calls that return an object, and their status through a last argument. */
#define CREATE(cx, self, object, name, ...)                \
    ({                                                     \
        cl_int result;                                     \
        (object) = (self)->api.name(__VA_ARGS__, &result); \
        check(cx, #name, result);                          \
    })

/*
 * Asking for platforms loads every installed driver, and PoCL brings all of LLVM with it. A GPU
 * cannot be reached without one of these files, so their absence settles the matter for nothing.
 */
static bool may_have_gpu(void)
{
    glob_t found;
    bool any = glob("/dev/{dri/renderD*,nvidiactl,kfd,dxg,mali*,kgsl*}", GLOB_BRACE | GLOB_NOSORT,
                    NULL, &found) == 0;
    globfree(&found);
    return any;
}

/* A platform that has no such device, or is broken, adds none. */
static cl_uint add_devices(const struct opencl *self, cl_platform_id platform, cl_device_type type,
                           cl_device_id *devices, cl_uint count)
{
    cl_uint room = MOST_DEVICES - count, found;
    if (self->api.clGetDeviceIDs(platform, type, room, devices + count, &found) != CL_SUCCESS)
        return count;
    return count + (found < room ? found : room);
}

static int list_devices(tl_context *cx, const struct opencl *self, tl_device_kind kind,
                        cl_device_id devices[MOST_DEVICES])
{
    static const cl_device_type types[] = {CL_DEVICE_TYPE_GPU,
                                           CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR};
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count, count = 0;
    cl_int result = self->api.clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count);
    if (result == CL_PLATFORM_NOT_FOUND_KHR || !check(cx, "clGetPlatformIDs", result))
        return 0;
    for (int type = 0; type < (kind == TL_DEVICE_OPENCL_ANY ? 2 : 1); type++)
        for (cl_uint i = 0; i < platform_count && i < MOST_PLATFORMS; i++)
            count = add_devices(self, platforms[i], types[type], devices, count);
    return (int)count;
}

static int count(tl_context *cx, tl_device_kind kind)
{
    struct opencl self;
    cl_device_id devices[MOST_DEVICES];
    bool worth_asking = kind == TL_DEVICE_OPENCL_ANY || may_have_gpu();
    if (!worth_asking || !gpu_load_if_present(cx, library, symbols, &self.api))
        return 0;
    return list_devices(cx, &self, kind, devices);
}

static bool refuse_build(tl_context *cx, const struct opencl *self, cl_device_id device)
{
    size_t size = 0;
    self->api.clGetProgramBuildInfo(self->program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        self->api.clGetProgramBuildInfo(self->program, device, CL_PROGRAM_BUILD_LOG, size, log,
                                        NULL);
    tl_set_error(cx, TL_DEVICE_FAILED, "the kernels do not compile: %s", log ? log : "");
    free(log);
    return false;
}

static bool build_kernels(tl_context *cx, struct opencl *self, cl_device_id device)
{
    const char *source = gpu_opencl_source;
    if (!CREATE(cx, self, self->program, clCreateProgramWithSource, self->context, 1, &source,
                NULL))
        return false;
    if (self->api.clBuildProgram(self->program, 1, &device, "-cl-std=CL1.2", NULL, NULL))
        return refuse_build(cx, self, device);
    for (int i = 0; i < GPU_KERNEL_COUNT; i++)
        if (!CREATE(cx, self, self->kernels[i], clCreateKernel, self->program, gpu_kernel_names[i]))
            return false;
    return true;
}

static bool describe(tl_context *cx, struct opencl *self, cl_device_id device)
{
    cl_ulong bytes = 0;
    bool known = CALL(cx, self, clGetDeviceInfo, device, CL_DEVICE_NAME, sizeof self->session.model,
                      self->session.model, NULL) &&
                 CALL(cx, self, clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof bytes,
                      &bytes, NULL);
    self->session.memory_bytes = bytes;
    return known;
}

static bool open_session(tl_context *cx, struct gpu_session *session, tl_device_kind kind,
                         int index)
{
    struct opencl *self = (struct opencl *)session;
    cl_device_id devices[MOST_DEVICES];
    self->launching = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (!gpu_load(cx, library, symbols, &self->api))
        return false;
    if (index < 0 || index >= list_devices(cx, self, kind, devices))
        return tl_fail(cx, TL_NOT_FOUND, "there is no such device");
    cl_device_id device = devices[index];
    return describe(cx, self, device) &&
           CREATE(cx, self, self->context, clCreateContext, NULL, 1, &device, NULL, NULL) &&
           CREATE(cx, self, self->queue, clCreateCommandQueue, self->context, device, 0) &&
           build_kernels(cx, self, device);
}

static void close_session(struct gpu_session *session)
{
    struct opencl *self = (struct opencl *)session;
    for (int i = 0; i < GPU_KERNEL_COUNT && self->kernels[i]; i++)
        self->api.clReleaseKernel(self->kernels[i]);
    if (self->program)
        self->api.clReleaseProgram(self->program);
    if (self->queue)
        self->api.clReleaseCommandQueue(self->queue);
    if (self->context)
        self->api.clReleaseContext(self->context);
}

static bool allocate(tl_context *cx, struct gpu_session *session, size_t bytes, gpu_memory *memory)
{
    struct opencl *self = (struct opencl *)session;
    return CREATE(cx, self, memory->object, clCreateBuffer, self->context, CL_MEM_READ_WRITE, bytes,
                  NULL);
}

static void release(struct gpu_session *session, gpu_memory memory)
{
    ((struct opencl *)session)->api.clReleaseMemObject(memory.object);
}

/* A buffer that the driver allocates on the host, and that stays mapped, is pinned. */
static bool open_lane(tl_context *cx, struct gpu_session *session, struct gpu_lane *lane,
                      size_t bytes)
{
    struct opencl *self = (struct opencl *)session;
    return CREATE(cx, self, lane->handle, clCreateBuffer, self->context, CL_MEM_ALLOC_HOST_PTR,
                  bytes, NULL) &&
           CREATE(cx, self, lane->pinned, clEnqueueMapBuffer, self->queue, lane->handle, CL_TRUE,
                  CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL);
}

static void set_last_event(const struct opencl *self, struct gpu_lane *lane, cl_event event)
{
    if (lane->last_event)
        self->api.clReleaseEvent(lane->last_event);
    lane->last_event = event;
}

static void close_lane(struct gpu_session *session, struct gpu_lane *lane)
{
    struct opencl *self = (struct opencl *)session;
    set_last_event(self, lane, NULL);
    if (lane->pinned) {
        self->api.clEnqueueUnmapMemObject(self->queue, lane->handle, lane->pinned, 0, NULL, NULL);
        self->api.clFinish(self->queue);
    }
    if (lane->handle)
        self->api.clReleaseMemObject(lane->handle);
}

/* Without the flush, a driver may sit on the command until someone waits. */
static bool submit(tl_context *cx, const struct opencl *self, struct gpu_lane *lane, cl_event event)
{
    set_last_event(self, lane, event);
    return CALL(cx, self, clFlush, self->queue);
}

/* A command depends on its lane's last, so that a failure reaches the event that is waited for. */
#define ENQUEUE(cx, self, lane, name, ...)                                                  \
    ({                                                                                      \
        cl_event event, last = (lane)->last_event;                                          \
        CALL(cx, self, name, (self)->queue, __VA_ARGS__, last != NULL, last ? &last : NULL, \
             &event) &&                                                                     \
            submit(cx, self, lane, event);                                                  \
    })

static bool upload(tl_context *cx, struct gpu_session *session, struct gpu_lane *lane, size_t bytes)
{
    return ENQUEUE(cx, (struct opencl *)session, lane, clEnqueueWriteBuffer, lane->stage.object,
                   CL_FALSE, 0, bytes, lane->pinned);
}

static bool download(tl_context *cx, struct gpu_session *session, struct gpu_lane *lane,
                     size_t bytes)
{
    return ENQUEUE(cx, (struct opencl *)session, lane, clEnqueueReadBuffer, lane->stage.object,
                   CL_FALSE, 0, bytes, lane->pinned);
}

static bool copy(tl_context *cx, struct gpu_session *session, struct gpu_lane *lane,
                 struct gpu_bytes to, struct gpu_bytes from, size_t bytes)
{
    return ENQUEUE(cx, (struct opencl *)session, lane, clEnqueueCopyBuffer, from.memory.object,
                   to.memory.object, from.offset, to.offset, bytes);
}

static bool launch(tl_context *cx, struct gpu_session *session, struct gpu_lane *lane,
                   const struct gpu_launch *planned, gpu_memory to, gpu_memory from)
{
    struct opencl *self = (struct opencl *)session;
    cl_kernel kernel = self->kernels[planned->kernel];
    size_t threads = GPU_THREADS, total = planned->blocks * threads;
    pthread_mutex_lock(&self->launching);
    bool queued =
        CALL(cx, self, clSetKernelArg, kernel, 0, sizeof to.object, &to.object) &&
        CALL(cx, self, clSetKernelArg, kernel, 1, sizeof from.object, &from.object) &&
        CALL(cx, self, clSetKernelArg, kernel, 2, sizeof planned->job, &planned->job) &&
        ENQUEUE(cx, self, lane, clEnqueueNDRangeKernel, kernel, 1, NULL, &total, &threads);
    pthread_mutex_unlock(&self->launching);
    return queued;
}

static bool wait_for(tl_context *cx, struct gpu_session *session, struct gpu_lane *lane)
{
    struct opencl *self = (struct opencl *)session;
    cl_event last = lane->last_event;
    if (last && !CALL(cx, self, clWaitForEvents, 1, &last))
        return false;
    set_last_event(self, lane, NULL);
    return true;
}

const struct gpu_driver gpu_opencl = {
    .name = "opencl",
    .session_size = sizeof(struct opencl),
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
