/* Copies between any two places, as kernels and transfers. */
#include "lib/copy/gpu/device.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

void gpu_view_of(tl_view *view, const struct copy_problem *problem, int side, void *data)
{
    view->data = data;
    view->dtype = side == GPU_TO ? problem->to_type : problem->from_type;
    view->layout.rank = problem->rank;
    view->layout.offset = tl_int(side == GPU_TO ? problem->to_offset : problem->from_offset);
    for (int i = 0; i < problem->rank; i++) {
        const struct copy_axis *axis = &problem->axes[problem->rank - 1 - i];
        view->layout.shape[i] = tl_int(axis->size);
        view->layout.strides[i] = tl_int(side == GPU_TO ? axis->to : axis->from);
    }
}

/* A dense vector that has the piece's elements at their own positions. */
static void vector_of(tl_view *view, const tl_piece *piece)
{
    view->data = piece->data;
    view->dtype = piece->dtype;
    view->layout.rank = 1;
    view->layout.offset = tl_int(-piece->first);
    view->layout.shape[0] = tl_int(piece->first + piece->count);
    view->layout.strides[0] = tl_int(1);
}

/* A kernel that strays from its buffer would take the whole device down. */
static bool require_inside(tl_context *cx, const tl_placed_view *placed)
{
    if (!placed->buffer)
        return true;
    size_t elements = placed->buffer->bytes / tl_dtype_size(placed->view.dtype);
    return tl_layout_require_within(cx, &placed->view.layout, tl_int((int64_t)elements));
}

static bool prepare(tl_context *cx, struct copy_problem *problem, const tl_placed_view *to,
                    const tl_placed_view *from)
{
    return copy_problem_init(cx, problem, &to->view, &from->view) && require_inside(cx, to) &&
           require_inside(cx, from);
}

static bool copy_within(tl_context *cx, const struct copy_problem *problem, tl_device_buffer *to,
                        tl_device_buffer *from)
{
    struct gpu_channel *channel = gpu_channel_take(cx, to->device);
    return channel && gpu_channel_finish(cx, channel,
                                         gpu_lane_copy(cx, to->device, channel->lanes, problem,
                                                       to->memory, from->memory));
}

/* Transfers go in the order of the host's memory, so that the device does any transposing. */
static bool download(tl_context *cx, const struct copy_problem *problem, void *to,
                     tl_device_buffer *from)
{
    tl_view host;
    tl_placed_view placed = {.buffer = from};
    gpu_view_of(&host, problem, GPU_TO, to);
    gpu_view_of(&placed.view, problem, GPU_FROM, NULL);
    return gpu_download(cx, &host, &placed, 0, problem->count);
}

/* The copy in the other direction, whose normal form follows the source's memory. */
static void reverse(struct copy_problem *problem)
{
    copy_problem_exchange_sides(problem);
    copy_problem_normalize(problem);
}

/*
 * Gives a reversed problem a packed copy of the distinct elements as its first side, and `host`
 * the view that they are packed from. Returns their number.
 */
static int64_t pack_distinct(struct copy_problem *reversed, tl_view *host, void *data)
{
    struct copy_problem distinct = *reversed;
    int64_t count = 1;
    for (int i = 0; i < reversed->rank; i++) {
        struct copy_axis *axis = &reversed->axes[i];
        distinct.axes[i].size = axis->to ? axis->size : 1;
        axis->to = axis->to ? count : 0;
        count *= distinct.axes[i].size;
    }
    reversed->to_offset = 0;
    gpu_view_of(host, &distinct, GPU_TO, data);
    return count;
}

/* A small source is sent once, however often it is repeated. */
static bool upload_once(tl_context *cx, const struct copy_problem *from_stage, tl_device_buffer *to,
                        const tl_view *from, int64_t count)
{
    tl_device *device = to->device;
    struct gpu_channel *channel = gpu_channel_take(cx, device);
    if (!channel)
        return false;
    struct gpu_lane *lane = channel->lanes;
    tl_pack(device->engine, &(tl_piece){lane->pinned, from->dtype, 0, count}, from);
    bool queued = gpu_lane_upload(cx, device, lane, (size_t)count * tl_dtype_size(from->dtype)) &&
                  gpu_lane_copy(cx, device, lane, from_stage, to->memory, lane->stage);
    return gpu_channel_finish(cx, channel, queued);
}

static bool upload(tl_context *cx, const struct copy_problem *problem, tl_device_buffer *to,
                   void *from)
{
    struct copy_problem reversed = *problem;
    reverse(&reversed);
    struct copy_problem staged = reversed;
    tl_view host;
    int64_t distinct = pack_distinct(&staged, &host, from);
    if ((size_t)distinct <= to->device->stage_bytes / tl_dtype_size(host.dtype)) {
        reverse(&staged);
        return upload_once(cx, &staged, to, &host, distinct);
    }
    tl_placed_view placed = {.buffer = to};
    gpu_view_of(&host, &reversed, GPU_TO, from);
    gpu_view_of(&placed.view, &reversed, GPU_FROM, NULL);
    return gpu_upload(cx, &placed, &host, 0, problem->count);
}

/* From one device to another, a piece at a time through the host. */
static bool relay(tl_context *cx, const tl_placed_view *to, const tl_placed_view *from,
                  int64_t count)
{
    size_t size = tl_dtype_size(to->view.dtype);
    int64_t length = MIN(count, (int64_t)(to->buffer->device->stage_bytes / size));
    tl_piece piece = {malloc((size_t)length * size), to->view.dtype, 0, 0};
    bool succeeded = piece.data || tl_fail(cx, TL_OUT_OF_MEMORY, "no memory for a transfer");
    for (; succeeded && piece.first < count; piece.first += length) {
        piece.count = MIN(length, count - piece.first);
        succeeded = tl_device_pack(cx, &piece, from) && tl_device_unpack(cx, to, &piece);
    }
    free(piece.data);
    return succeeded;
}

/* From the host to the host, through a buffer that is dense in the destination's order. */
static bool pass_through(tl_context *cx, tl_device *device, const struct copy_problem *problem,
                         void *to, void *from)
{
    struct copy_problem in = *problem, out = *problem;
    in.to_offset = out.from_offset = 0;
    out.from_type = out.to_type;
    int64_t stride = 1;
    for (int i = 0; i < problem->rank; stride *= problem->axes[i++].size)
        in.axes[i].to = out.axes[i].from = stride;
    tl_device_buffer *between =
        tl_device_buffer_new(cx, device, (size_t)problem->count * tl_dtype_size(problem->to_type));
    bool succeeded = between && upload(cx, &in, between, from) && download(cx, &out, to, between);
    tl_device_buffer_free(between);
    return succeeded;
}

bool tl_device_copy(tl_context *cx, tl_device *device, const tl_placed_view *to,
                    const tl_placed_view *from)
{
    struct copy_problem problem;
    if (!prepare(cx, &problem, to, from))
        return false;
    if (problem.count == 0)
        return true;
    if (!to->buffer && !from->buffer)
        return pass_through(cx, device, &problem, to->view.data, from->view.data);
    if (!to->buffer)
        return download(cx, &problem, to->view.data, from->buffer);
    if (!from->buffer)
        return upload(cx, &problem, to->buffer, from->view.data);
    if (to->buffer->device != from->buffer->device)
        return relay(cx, to, from, problem.count);
    return copy_within(cx, &problem, to->buffer, from->buffer);
}

const char *tl_device_kernel(tl_context *cx, const tl_placed_view *to, const tl_placed_view *from)
{
    struct copy_problem problem, rest;
    if (!prepare(cx, &problem, to, from))
        return NULL;
    if (problem.count == 0 || gpu_is_dense(&problem))
        return "dense";
    while (gpu_plan_cut(&problem, &rest, GPU_LONGEST_SPAN))
        continue;
    struct gpu_launch launch;
    gpu_plan(&launch, &problem);
    return gpu_kernel_names[launch.kernel];
}

static bool require_stretch(tl_context *cx, const tl_placed_view *placed, const tl_piece *piece)
{
    if (!require_inside(cx, placed))
        return false;
    int64_t count = tl_layout_count(cx, &placed->view.layout).constant;
    if (piece->first < 0 || piece->count < 0 || piece->count > count - piece->first)
        return tl_fail(cx, TL_OUT_OF_BOUNDS,
                       "%" PRId64 " elements from %" PRId64 " on are not inside a view of %" PRId64,
                       piece->count, piece->first, count);
    return true;
}

bool tl_device_pack(tl_context *cx, const tl_piece *to, const tl_placed_view *from)
{
    tl_view host;
    vector_of(&host, to);
    return tl_dtype_require_convertible(cx, from->view.dtype, to->dtype) &&
           require_stretch(cx, from, to) &&
           gpu_download(cx, &host, from, to->first, to->first + to->count);
}

bool tl_device_unpack(tl_context *cx, const tl_placed_view *to, const tl_piece *from)
{
    tl_view host;
    vector_of(&host, from);
    return tl_dtype_require_convertible(cx, from->dtype, to->view.dtype) &&
           require_stretch(cx, to, from) &&
           gpu_upload(cx, to, &host, from->first, from->first + from->count);
}
