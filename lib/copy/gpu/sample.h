/* Made-up copies, to check a device with and to time it. */
#ifndef LIB_COPY_GPU_SAMPLE_H
#define LIB_COPY_GPU_SAMPLE_H

#include "lib/copy/gpu/device.h"

/* Two matrices on the host. The destination is row-major, and the source holds random bits. */
struct gpu_sample {
    tl_placed_view to, from;
    size_t to_bytes, from_bytes;
};

struct gpu_sample_form {
    tl_dtype to, from;
    int64_t rows, columns;
    enum { GPU_FLIP_ROWS, GPU_TRANSPOSE, GPU_FLIP_COLUMNS } move;
};

/* Destroy it even if this fails. */
bool gpu_sample_init(tl_context *cx, struct gpu_sample *sample, const struct gpu_sample_form *form);
void gpu_sample_destroy(struct gpu_sample *sample);

#endif
