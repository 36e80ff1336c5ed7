/*
 * Between the host and a device, in pieces.
 *
 * A piece is packed in the host's element type. The host moves it between its view and a pinned
 * buffer, and the kernels between the stage and the device's view, converting as they go.
 */
#include "lib/copy/gpu/device.h"
#include "lib/copy/stretch.h"

#include <sys/param.h>

struct transfer {
    tl_context *cx;
    tl_device *device;
    struct gpu_channel *channel;
    const tl_placed_view *placed;
    const tl_view *host;
    int64_t first, end, piece_length, pieces;
};

static bool begin(struct transfer *self, tl_context *cx, const tl_placed_view *placed,
                  const tl_view *host, int64_t first, int64_t end)
{
    tl_device *device = placed->buffer->device;
    int64_t length = (int64_t)(device->stage_bytes / tl_dtype_size(host->dtype));
    *self = (struct transfer){cx,  device, gpu_channel_take(cx, device), placed, host, first,
                              end, length, howmany(end - first, length)};
    return self->channel != NULL;
}

static struct gpu_lane *lane_of(const struct transfer *self, int64_t number)
{
    return &self->channel->lanes[number % 2];
}

static tl_piece piece_of(const struct transfer *self, int64_t number)
{
    int64_t first = self->first + number * self->piece_length;
    return (tl_piece){lane_of(self, number)->pinned, self->host->dtype, first,
                      MIN(self->piece_length, self->end - first)};
}

static size_t bytes_of(const tl_piece *piece)
{
    return (size_t)piece->count * tl_dtype_size(piece->dtype);
}

static bool queue_kernels(const struct transfer *self, struct gpu_lane *lane, const tl_piece *piece,
                          enum copy_direction direction)
{
    gpu_memory array = self->placed->buffer->memory;
    gpu_memory to = direction == COPY_PACK ? lane->stage : array;
    gpu_memory from = direction == COPY_PACK ? array : lane->stage;
    struct copy_stretch stretch;
    struct copy_problem box;
    copy_stretch_init(&stretch, &self->placed->view, piece, direction);
    while (copy_stretch_next(&stretch, &box))
        if (!gpu_lane_copy(self->cx, self->device, lane, &box, to, from))
            return false;
    return true;
}

static bool send_piece(const struct transfer *self, int64_t number)
{
    struct gpu_lane *lane = lane_of(self, number);
    tl_piece piece = piece_of(self, number);
    if (!gpu_lane_wait(self->cx, self->device, lane))
        return false;
    tl_pack(self->device->engine, &piece, self->host);
    return gpu_lane_upload(self->cx, self->device, lane, bytes_of(&piece)) &&
           queue_kernels(self, lane, &piece, COPY_UNPACK);
}

bool gpu_upload(tl_context *cx, const tl_placed_view *to, const tl_view *from, int64_t first,
                int64_t end)
{
    struct transfer self;
    if (!begin(&self, cx, to, from, first, end))
        return false;
    bool succeeded = true;
    for (int64_t i = 0; succeeded && i < self.pieces; i++)
        succeeded = send_piece(&self, i);
    return gpu_channel_finish(cx, self.channel, succeeded);
}

static bool request_piece(const struct transfer *self, int64_t number)
{
    if (number == self->pieces)
        return true;
    struct gpu_lane *lane = lane_of(self, number);
    tl_piece piece = piece_of(self, number);
    return queue_kernels(self, lane, &piece, COPY_PACK) &&
           gpu_lane_download(self->cx, self->device, lane, bytes_of(&piece));
}

static bool receive_piece(const struct transfer *self, int64_t number)
{
    tl_piece piece = piece_of(self, number);
    if (!gpu_lane_wait(self->cx, self->device, lane_of(self, number)))
        return false;
    tl_unpack(self->device->engine, self->host, &piece);
    return true;
}

bool gpu_download(tl_context *cx, const tl_view *to, const tl_placed_view *from, int64_t first,
                  int64_t end)
{
    struct transfer self;
    if (!begin(&self, cx, from, to, first, end))
        return false;
    bool succeeded = request_piece(&self, 0);
    for (int64_t i = 0; succeeded && i < self.pieces; i++)
        succeeded = request_piece(&self, i + 1) && receive_piece(&self, i);
    return gpu_channel_finish(cx, self.channel, succeeded);
}
