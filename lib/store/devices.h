/* The GPUs that arrays may live on. The set does not change once it is open. */
#ifndef STORE_DEVICES_H
#define STORE_DEVICES_H

#include <tensorlayout.h>

enum { STORE_MOST_DEVICES = 64 };

typedef enum store_gpu_mode {
    STORE_GPU_OFF,
    STORE_GPU_AUTO, /* CUDA's devices or, if none works, OpenCL's GPUs */
    STORE_GPU_CUDA,
    STORE_GPU_OPENCL, /* GPUs or not */
} store_gpu_mode;

typedef struct store_gpu_options {
    store_gpu_mode mode;
    size_t max_memory; /* for each device, or 0 for three quarters of what it has */
    void (*log)(const char *line);
} store_gpu_options;

typedef struct store_devices {
    int count;
    tl_device *items[STORE_MOST_DEVICES];
} store_devices;

/* A device that fails to open, or fails its self-test, is left out. The log says why. */
void store_devices_open(store_devices *self, const store_gpu_options *options, tl_engine *engine);
void store_devices_close(store_devices *self);

/*
 * Finds "cuda:1", or for "cuda" that backend's first working device. "cpu" gives NULL, which
 * stands for the host wherever a device is asked for.
 */
bool store_devices_find(tl_context *cx, const store_devices *self, const char *name,
                        tl_device **device);

/* The first device that is not lost, or NULL. */
tl_device *store_devices_first(const store_devices *self);

const char *store_device_name(tl_device *device);
const char *store_device_backend(tl_device *device);

#endif
