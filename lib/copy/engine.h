#ifndef LIB_COPY_ENGINE_H
#define LIB_COPY_ENGINE_H

#include "lib/copy/cpu/kernels.h"

#include <tensorlayout/copy.h>

struct tl_engine {
    const struct kernels *kernels;
    struct pool *pool; /* NULL with one thread */
    int threads;

    /* Sizes in bytes past which a copy is made another way. Tests lower them. */
    int64_t prefetch_above; /* a source that is not in the core's own cache */
    int64_t stream_above;   /* a destination that would not stay in any cache */
    int64_t share_above;    /* the least that is worth waking a thread for */
};

/* The engine itself, or the one that NULL stands for. */
const tl_engine *engine_or_default(const tl_engine *engine);

#endif
