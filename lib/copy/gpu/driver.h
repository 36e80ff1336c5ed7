/* All that the rest of the GPU code asks of CUDA or OpenCL. */
#ifndef LIB_COPY_GPU_DRIVER_H
#define LIB_COPY_GPU_DRIVER_H

#include "lib/copy/gpu/plan.h"

#include <tensorlayout/device.h>

typedef union gpu_memory {
    unsigned long long address; /* CUDA */
    void *object;               /* OpenCL */
} gpu_memory;

/* A sequence of work that runs in order, and the buffers that its transfers pass through. */
struct gpu_lane {
    char *pinned;
    gpu_memory stage;
    void *handle; /* the driver's, as is the next */
    void *last_event;
    bool is_busy; /* work may have been queued since the last wait */
};

/* Each driver's own state begins with this. */
struct gpu_session {
    char model[128];
    size_t memory_bytes;
};

struct gpu_bytes {
    gpu_memory memory;
    size_t offset;
};

/*
 * Any thread may make any call, but a lane has one user at a time. Whatever an `open` leaves
 * behind, also when it fails, goes to the matching `close`.
 */
struct gpu_driver {
    const char *name;
    size_t session_size;
    int (*count)(tl_context *cx, tl_device_kind kind);
    bool (*open)(tl_context *cx, struct gpu_session *session, tl_device_kind kind, int index);
    void (*close)(struct gpu_session *session);

    bool (*allocate)(tl_context *cx, struct gpu_session *session, size_t bytes, gpu_memory *memory);
    void (*release)(struct gpu_session *session, gpu_memory memory);

    /* These make and free a lane's `pinned` and `handle`. */
    bool (*open_lane)(tl_context *cx, struct gpu_session *session, struct gpu_lane *lane,
                      size_t bytes);
    void (*close_lane)(struct gpu_session *session, struct gpu_lane *lane);

    /* These only queue the work. Transfers are between the lane's `pinned` and its `stage`. */
    bool (*upload)(tl_context *cx, struct gpu_session *session, struct gpu_lane *lane,
                   size_t bytes);
    bool (*download)(tl_context *cx, struct gpu_session *session, struct gpu_lane *lane,
                     size_t bytes);
    bool (*copy)(tl_context *cx, struct gpu_session *session, struct gpu_lane *lane,
                 struct gpu_bytes to, struct gpu_bytes from, size_t bytes);
    bool (*launch)(tl_context *cx, struct gpu_session *session, struct gpu_lane *lane,
                   const struct gpu_launch *launch, gpu_memory to, gpu_memory from);

    bool (*wait)(tl_context *cx, struct gpu_session *session, struct gpu_lane *lane);
};

extern const struct gpu_driver gpu_cuda, gpu_opencl;

/* Where the address of a function goes in a driver's table of them. */
struct gpu_symbol {
    const char *name;
    size_t offset;
};

/* The name is expanded first, because cuda.h maps many names to their current versions. */
#define GPU_QUOTE(name) #name
#define GPU_POINTER(name) __typeof__(name) *(name);
#define GPU_SYMBOL(name) {GPU_QUOTE(name), offsetof(struct functions, name)},

/*
 * Fills a table from a shared library; the symbols end with an empty one. A library that cannot be
 * loaded is TL_NOT_FOUND.
 */
bool gpu_load(tl_context *cx, const char *library, const struct gpu_symbol *symbols, void *table);

/* The same, but a missing library is no error. */
bool gpu_load_if_present(tl_context *cx, const char *library, const struct gpu_symbol *symbols,
                         void *table);

#endif
