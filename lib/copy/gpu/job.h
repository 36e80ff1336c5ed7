/* The argument of every kernel. The host and the device compile this same declaration. */
#ifndef LIB_COPY_GPU_JOB_H
#define LIB_COPY_GPU_JOB_H

#ifndef __OPENCL_VERSION__ /* OpenCL is handed the files already joined */
#include "lib/array/element.h"
#include "lib/copy/gpu/dialect.h"
#endif

enum {
    GPU_THREADS = 256,
    GPU_WARP = 32,   /* the threads that access memory together */
    GPU_BATCH = 4,   /* the words that a thread has in flight */
    GPU_WIDEST = 16, /* bytes in a word */
    GPU_FLOATS = 4,  /* elements in a wide word that is converted */
    GPU_BANK = 4,    /* bytes across one bank of shared memory */
    GPU_LINE = 128,  /* bytes in a cache line, and across the banks of shared memory */
    GPU_TILE_BYTES = GPU_THREADS * GPU_BATCH * GPU_WIDEST,
    GPU_MOST_AXES = 32,
    GPU_TO = 0,
    GPU_FROM = 1,
};

/* For n below 2^31, n / value is (n + (n * magic >> 32)) >> shift. */
struct gpu_divisor {
    uint32_t value, magic, shift;
};

struct gpu_axis {
    struct gpu_divisor size;
    int32_t stride[2]; /* in bytes, for each side */
};

/*
 * Each side has a group of axes, innermost first, that counts as one long axis. A tile is a
 * rectangle over the two groups. Without tiles, only the destination has a group.
 */
struct gpu_side {
    int64_t start; /* of index 0, in bytes */
    struct element_format format;
    uint32_t element, word; /* bytes in an element, and in the widest access that is aligned */
    uint32_t per_word;      /* word / element */
    uint32_t first_axis, last_axis;
    uint32_t volume;           /* of the group */
    struct gpu_divisor extent; /* of a tile along the group */
    uint32_t run; /* for windows and patches, the elements that are dense on this side */
    struct gpu_divisor patches_in_run; /* how many patches cover those */
};

struct gpu_job {
    struct gpu_side sides[2];
    struct gpu_divisor tiles_across; /* along the destination's group */
    uint32_t swizzle_shift, swizzle_mask;
    uint32_t floats;      /* in a word that converts by way of float: 1 or GPU_FLOATS. Else 0 */
    uint32_t listed_side; /* the side that a list of addresses refers to */
    struct gpu_axis axes[GPU_MOST_AXES];
};

/* Fails to compile in any language that lays the job out otherwise. OpenCL allows 1024 bytes. */
typedef char gpu_job_has_one_size[sizeof(struct gpu_job) == 816 ? 1 : -1];

#endif
