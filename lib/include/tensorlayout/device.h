/*
 * Copies on a GPU, through CUDA or OpenCL. They give the same bits as tl_copy.
 *
 * Any number of threads may use one device at once. Every call returns with its work finished.
 * A driver's failure is TL_DEVICE_FAILED, and leaves the destination's elements undefined and
 * everything else as it was.
 */
#ifndef TENSORLAYOUT_DEVICE_H
#define TENSORLAYOUT_DEVICE_H

#include <tensorlayout/copy.h>

TL_BEGIN_DECLS

typedef enum tl_device_kind {
    TL_DEVICE_CUDA,
    TL_DEVICE_OPENCL_GPU,
    TL_DEVICE_OPENCL_ANY, /* the GPUs, and after them the rest, such as PoCL's processor */
} tl_device_kind;

typedef struct tl_device tl_device;

/*
 * Gives 0 if this build or this machine lacks the driver, and 0 with an error if the driver is
 * there but does not work. Only TL_DEVICE_OPENCL_ANY loads anything on a machine without a GPU.
 */
int tl_device_count(tl_context *cx, tl_device_kind kind);

/*
 * Fails unless the device copies a set of cases exactly as the processor does. A `memory_limit`
 * of 0 means three quarters of its memory. It borrows `engine` for the host's side of transfers.
 */
tl_device *tl_device_open(tl_context *cx, tl_device_kind kind, int index, size_t memory_limit,
                          tl_engine *engine);

/* Its buffers must have been freed. */
void tl_device_close(tl_device *device);

typedef struct tl_device_state {
    const char *backend; /* "cuda" or "opencl" */
    const char *name;    /* such as "cuda:0" */
    const char *model;
    size_t memory_limit, memory_used;
    bool is_lost; /* every call on it fails from now on */
} tl_device_state;

/* Never waits for the device. The text lasts as long as the device does. */
tl_device_state tl_device_describe(tl_device *device);

/* Fails with TL_DEVICE_FAILED if it is lost. */
bool tl_device_require_working(tl_context *cx, const tl_device *device);

/* Marks the device as lost, for a caller that can no longer vouch for what it holds. */
void tl_device_abandon(tl_device *device);

typedef struct tl_device_buffer tl_device_buffer;

/* The contents are undefined, and may be those of an earlier buffer. */
tl_device_buffer *tl_device_buffer_new(tl_context *cx, tl_device *device, size_t bytes);
tl_device *tl_device_of(const tl_device_buffer *buffer);

/* Never waits for the device: the memory goes to a pool, which shares the limit. */
void tl_device_buffer_free(tl_device_buffer *buffer);

/* Returns the pool's memory to the driver. */
void tl_device_trim(tl_device *device);

/* Elements on a device or on the host. */
typedef struct tl_placed_view {
    tl_device_buffer *buffer; /* starts at address 0 of the layout; NULL means `view.data` */
    tl_view view;
} tl_placed_view;

/*
 * As tl_copy, and a view must stay inside its buffer. The device that holds a side does the work.
 * `device` does it if both are on the host, and may otherwise be NULL.
 */
bool tl_device_copy(tl_context *cx, tl_device *device, const tl_placed_view *to,
                    const tl_placed_view *from);

/* Checks a copy without making it. Gives a static name for its kernel, or NULL. */
const char *tl_device_kernel(tl_context *cx, const tl_placed_view *to, const tl_placed_view *from);

/* As tl_pack and tl_unpack, between a piece on the host and a view on a device. */
bool tl_device_pack(tl_context *cx, const tl_piece *to, const tl_placed_view *from);
bool tl_device_unpack(tl_context *cx, const tl_placed_view *to, const tl_piece *from);

/* Packed values on the host, and the address of each in a buffer of their type. */
typedef struct tl_element_list {
    void *values;
    tl_dtype dtype;
    const int64_t *addresses;
    size_t count;
    int64_t first_address; /* that of the buffer's first element */
} tl_element_list;

bool tl_device_gather(tl_context *cx, const tl_element_list *to, tl_device_buffer *from);

/* Where an address repeats, the last value wins. */
bool tl_device_scatter(tl_context *cx, tl_device_buffer *to, const tl_element_list *from);

/*
 * Whether the device makes this copy between host views clearly faster than the engine, transfers
 * included. The first question about a large copy of each kind times a sample on both.
 */
bool tl_device_is_faster(tl_device *device, const tl_view *to, const tl_view *from);

TL_END_DECLS

#endif
