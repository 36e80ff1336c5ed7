/* A device's state, and what its parts offer one another. */
#ifndef LIB_COPY_GPU_DEVICE_H
#define LIB_COPY_GPU_DEVICE_H

#include "lib/copy/gpu/driver.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    GPU_CHANNELS = 4, /* the calls that a device serves at once */
    GPU_STAGE_BYTES = 4 << 20,
    GPU_SIZES_PER_DOUBLING = 32,
    GPU_SIZE_CLASSES = 64 * GPU_SIZES_PER_DOUBLING,
};

enum gpu_verdict { GPU_UNTIMED, GPU_SLOWER, GPU_FASTER };

/* One call's way to the device. The host fills or empties one lane while the other one works. */
struct gpu_channel {
    tl_device *device;
    struct gpu_lane lanes[2];
    bool is_taken;
};

struct tl_device_buffer {
    tl_device *device;
    gpu_memory memory;
    size_t bytes, capacity;
    tl_device_buffer *next; /* in the pool */
};

struct tl_device {
    const struct gpu_driver *driver;
    struct gpu_session *session;
    tl_engine *engine;
    char name[24];
    atomic_bool is_lost;

    /* Tests lower these, to reach with small arrays what large ones do. */
    size_t stage_bytes;
    int64_t longest_span;

    /* Guards the channels' `is_taken` and the memory. It is never held across a driver's call. */
    pthread_mutex_t mutex;
    pthread_cond_t channel_freed;
    struct gpu_channel channels[GPU_CHANNELS];
    size_t memory_limit, memory_used, memory_idle;
    tl_device_buffer *idle[GPU_SIZE_CLASSES];

    /* By source type, destination type, and whether the inner axis changes: see choice.c. */
    pthread_mutex_t timing;
    atomic_char verdicts[TL_DTYPE_COUNT][TL_DTYPE_COUNT][2];
    double seconds_per_byte; /* from the host's memory to the device's, or back */
};

bool gpu_self_test(tl_context *cx, tl_device *device);
bool gpu_time_transfers(tl_context *cx, tl_device *device);

bool gpu_channels_open(tl_context *cx, tl_device *device);
void gpu_channels_close(tl_device *device);

/* Waits for a free channel. */
struct gpu_channel *gpu_channel_take(tl_context *cx, tl_device *device);

/* Waits for the channel's work and gives it back. Returns whether all of it succeeded. */
bool gpu_channel_finish(tl_context *cx, struct gpu_channel *channel, bool succeeded);

/* These queue work on a lane. */
bool gpu_lane_upload(tl_context *cx, tl_device *device, struct gpu_lane *lane, size_t bytes);
bool gpu_lane_download(tl_context *cx, tl_device *device, struct gpu_lane *lane, size_t bytes);
bool gpu_lane_launch(tl_context *cx, tl_device *device, struct gpu_lane *lane,
                     const struct gpu_launch *launch, gpu_memory to, gpu_memory from);
bool gpu_lane_copy(tl_context *cx, tl_device *device, struct gpu_lane *lane,
                   const struct copy_problem *problem, gpu_memory to, gpu_memory from);
bool gpu_lane_wait(tl_context *cx, tl_device *device, struct gpu_lane *lane);

/* Move the elements from `first` to `end`, in row-major order, between views of one shape. */
bool gpu_upload(tl_context *cx, const tl_placed_view *to, const tl_view *from, int64_t first,
                int64_t end);
bool gpu_download(tl_context *cx, const tl_view *to, const tl_placed_view *from, int64_t first,
                  int64_t end);

/* One side of a problem as a view, whose row-major order is the order of the problem's axes. */
void gpu_view_of(tl_view *view, const struct copy_problem *problem, int side, void *data);

static inline bool gpu_is_dense(const struct copy_problem *problem)
{
    return problem->to_type == problem->from_type && problem->rank == 1 &&
           problem->axes[0].to == 1 && problem->axes[0].from == 1;
}

#endif
