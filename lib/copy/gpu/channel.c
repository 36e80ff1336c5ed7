/* Channels and their lanes. No work outlives the call that queued it. */
#include "lib/copy/gpu/device.h"

/* The stages are outside the memory limit, so that a full device can still be read. */
bool gpu_channels_open(tl_context *cx, tl_device *device)
{
    for (int i = 0; i < 2 * GPU_CHANNELS; i++) {
        struct gpu_lane *lane = &device->channels[i / 2].lanes[i % 2];
        gpu_memory stage = {0};
        device->channels[i / 2].device = device;
        if (!device->driver->open_lane(cx, device->session, lane, GPU_STAGE_BYTES) ||
            !device->driver->allocate(cx, device->session, GPU_STAGE_BYTES, &stage))
            return false;
        lane->stage = stage;
    }
    return true;
}

void gpu_channels_close(tl_device *device)
{
    for (int i = 0; i < 2 * GPU_CHANNELS; i++) {
        struct gpu_lane *lane = &device->channels[i / 2].lanes[i % 2];
        device->driver->close_lane(device->session, lane);
        if (lane->stage.address)
            device->driver->release(device->session, lane->stage);
    }
}

static struct gpu_channel *free_channel(tl_device *device)
{
    for (int i = 0; i < GPU_CHANNELS; i++)
        if (!device->channels[i].is_taken)
            return &device->channels[i];
    return NULL;
}

static void give_back(struct gpu_channel *channel)
{
    pthread_mutex_lock(&channel->device->mutex);
    channel->is_taken = false;
    pthread_cond_signal(&channel->device->channel_freed);
    pthread_mutex_unlock(&channel->device->mutex);
}

struct gpu_channel *gpu_channel_take(tl_context *cx, tl_device *device)
{
    struct gpu_channel *channel;
    pthread_mutex_lock(&device->mutex);
    while (!(channel = free_channel(device)))
        pthread_cond_wait(&device->channel_freed, &device->mutex);
    channel->is_taken = true;
    pthread_mutex_unlock(&device->mutex);
    if (tl_device_require_working(cx, device))
        return channel;
    give_back(channel);
    return NULL;
}

bool gpu_lane_wait(tl_context *cx, tl_device *device, struct gpu_lane *lane)
{
    lane->is_busy = lane->is_busy && !device->driver->wait(cx, device->session, lane);
    return !lane->is_busy;
}

/* Work that cannot be seen to end, at the second try, could still write anywhere. */
bool gpu_channel_finish(tl_context *cx, struct gpu_channel *channel, bool succeeded)
{
    tl_device *device = channel->device;
    for (int i = 0; i < 2; i++) {
        if (gpu_lane_wait(cx, device, &channel->lanes[i]))
            continue;
        succeeded = false;
        if (!gpu_lane_wait(cx, device, &channel->lanes[i]))
            tl_device_abandon(device);
    }
    give_back(channel);
    return succeeded ? tl_device_require_working(cx, device) : tl_fail_in(cx, "%s", device->name);
}

bool gpu_lane_upload(tl_context *cx, tl_device *device, struct gpu_lane *lane, size_t bytes)
{
    lane->is_busy = true;
    return device->driver->upload(cx, device->session, lane, bytes);
}

bool gpu_lane_download(tl_context *cx, tl_device *device, struct gpu_lane *lane, size_t bytes)
{
    lane->is_busy = true;
    return device->driver->download(cx, device->session, lane, bytes);
}

bool gpu_lane_launch(tl_context *cx, tl_device *device, struct gpu_lane *lane,
                     const struct gpu_launch *launch, gpu_memory to, gpu_memory from)
{
    lane->is_busy = true;
    return device->driver->launch(cx, device->session, lane, launch, to, from);
}

static bool copy_dense(tl_context *cx, tl_device *device, struct gpu_lane *lane,
                       const struct copy_problem *problem, gpu_memory to, gpu_memory from)
{
    size_t size = tl_dtype_size(problem->to_type);
    lane->is_busy = true;
    return device->driver->copy(cx, device->session, lane,
                                (struct gpu_bytes){to, (size_t)problem->to_offset * size},
                                (struct gpu_bytes){from, (size_t)problem->from_offset * size},
                                (size_t)problem->count * size);
}

bool gpu_lane_copy(tl_context *cx, tl_device *device, struct gpu_lane *lane,
                   const struct copy_problem *problem, gpu_memory to, gpu_memory from)
{
    if (gpu_is_dense(problem))
        return copy_dense(cx, device, lane, problem, to, from);
    struct copy_problem part = *problem, rest;
    while (gpu_plan_cut(&part, &rest, device->longest_span))
        if (!gpu_lane_copy(cx, device, lane, &rest, to, from))
            return false;
    struct gpu_launch launch;
    gpu_plan(&launch, &part);
    return gpu_lane_launch(cx, device, lane, &launch, to, from);
}
