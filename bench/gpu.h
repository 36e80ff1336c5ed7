/* What the two parts of the GPU benchmark share. */
#ifndef BENCH_GPU_H
#define BENCH_GPU_H

#include <tensorlayout/device.h>

extern tl_context cx;

/* Exits with the message in `cx` unless a call succeeded. */
void require(bool succeeded);

double seconds_now(void);

/* A view that has no data. */
tl_view matrix(tl_dtype type, int64_t rows, int64_t columns, int64_t down, int64_t across);

/* Zeros can move faster than real data does. */
void fill_with_noise(void *data, size_t bytes);

/* Times copies between host arrays both ways, beside the way that tl_device_is_faster chooses. */
void run_choices(tl_device *device, tl_engine *engine);

#endif
