/* Gathers and scatters by a list of addresses. A stage holds some addresses, then their values. */
#include "lib/copy/gpu/device.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct part {
    const int64_t *addresses;
    char *values;
    size_t count, size;
    int64_t first_address;
};

typedef bool part_mover(tl_context *cx, struct gpu_lane *lane, tl_device_buffer *buffer,
                        const struct part *part);

static size_t values_start(const struct part *part)
{
    return howmany(part->count * sizeof(int64_t), GPU_WIDEST) * GPU_WIDEST;
}

static size_t values_end(const struct part *part)
{
    return values_start(part) + part->count * part->size;
}

static int64_t *pin_addresses(struct gpu_lane *lane, const struct part *part)
{
    int64_t *list = (int64_t *)lane->pinned;
    for (size_t i = 0; i < part->count; i++)
        list[i] = (part->addresses[i] - part->first_address) * (int64_t)part->size;
    return list;
}

static bool launch(tl_context *cx, struct gpu_lane *lane, tl_device_buffer *buffer,
                   const struct part *part, uint32_t listed_side)
{
    struct gpu_launch planned = {
        GPU_COPY_LISTED, (uint32_t)howmany(part->count, GPU_THREADS), {.listed_side = listed_side}};
    planned.job.sides[!listed_side] = (struct gpu_side){.start = (int64_t)values_start(part),
                                                        .word = (uint32_t)part->size,
                                                        .volume = (uint32_t)part->count};
    bool scatters = listed_side == GPU_TO;
    return gpu_lane_launch(cx, buffer->device, lane, &planned,
                           scatters ? buffer->memory : lane->stage,
                           scatters ? lane->stage : buffer->memory);
}

static bool gather_part(tl_context *cx, struct gpu_lane *lane, tl_device_buffer *from,
                        const struct part *part)
{
    pin_addresses(lane, part);
    if (!gpu_lane_upload(cx, from->device, lane, part->count * sizeof(int64_t)) ||
        !launch(cx, lane, from, part, GPU_FROM) ||
        !gpu_lane_download(cx, from->device, lane, values_end(part)) ||
        !gpu_lane_wait(cx, from->device, lane))
        return false;
    memcpy(part->values, lane->pinned + values_start(part), part->count * part->size);
    return true;
}

static int compare_places(const void *a, const void *b)
{
    const int64_t *x = *(int64_t *const *)a, *y = *(int64_t *const *)b;
    return *x != *y ? (*x > *y) - (*x < *y) : (x > y) - (x < y);
}

/* Threads write in no order, so only the last use of an address may stay in the list. */
static bool strike_repeats(tl_context *cx, int64_t *list, size_t count)
{
    if (count < 2)
        return true;
    int64_t **places = calloc(count, sizeof *places);
    if (!places)
        return tl_fail(cx, TL_OUT_OF_MEMORY, "no memory to sort %zu addresses", count);
    for (size_t i = 0; i < count; i++)
        places[i] = &list[i];
    qsort(places, count, sizeof *places, compare_places);
    for (size_t i = 1; i < count; i++)
        if (*places[i - 1] == *places[i])
            *places[i - 1] = -1;
    free(places);
    return true;
}

static bool scatter_part(tl_context *cx, struct gpu_lane *lane, tl_device_buffer *to,
                         const struct part *part)
{
    memcpy(lane->pinned + values_start(part), part->values, part->count * part->size);
    return strike_repeats(cx, pin_addresses(lane, part), part->count) &&
           gpu_lane_upload(cx, to->device, lane, values_end(part)) &&
           launch(cx, lane, to, part, GPU_TO) && gpu_lane_wait(cx, to->device, lane);
}

static bool require_inside(tl_context *cx, const tl_element_list *list, size_t elements)
{
    for (size_t i = 0; i < list->count; i++)
        if ((uint64_t)list->addresses[i] - (uint64_t)list->first_address >= elements)
            return tl_fail(cx, TL_OUT_OF_BOUNDS,
                           "address %" PRId64 " is outside a buffer of %zu elements",
                           list->addresses[i], elements);
    return true;
}

static bool move_parts(tl_context *cx, tl_device_buffer *buffer, const tl_element_list *list,
                       part_mover *move)
{
    size_t size = tl_dtype_size(list->dtype);
    size_t most = (buffer->device->stage_bytes - GPU_WIDEST) / (sizeof(int64_t) + size);
    if (!require_inside(cx, list, buffer->bytes / size))
        return false;
    struct gpu_channel *channel = gpu_channel_take(cx, buffer->device);
    if (!channel)
        return false;
    bool succeeded = true;
    for (size_t done = 0; succeeded && done < list->count; done += most) {
        struct part part = {list->addresses + done, (char *)list->values + done * size,
                            MIN(most, list->count - done), size, list->first_address};
        succeeded = move(cx, channel->lanes, buffer, &part);
    }
    return gpu_channel_finish(cx, channel, succeeded);
}

bool tl_device_gather(tl_context *cx, const tl_element_list *to, tl_device_buffer *from)
{
    return move_parts(cx, from, to, gather_part);
}

bool tl_device_scatter(tl_context *cx, tl_device_buffer *to, const tl_element_list *from)
{
    return move_parts(cx, to, from, scatter_part);
}
