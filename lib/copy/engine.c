#include "lib/copy/engine.h"

#include "lib/copy/pool.h"

#include <pthread.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    MOST_THREADS = 4096,
    USUAL_CORE_CACHE = 1 << 20,
    /* A server's last level is larger, but is divided among many cores. */
    MOST_SHARED_CACHE = 32 << 20,
    LEAST_SHARE = 1 << 20,
};

/* The best kernels that this processor runs, among those that have the name if there is one. */
static const struct kernels *find_kernels(const char *name)
{
    const struct {
        const struct kernels *kernels;
        bool runs_here;
    } choices[] = {
#if defined(__x86_64__)
        {&avx512_kernels,
         __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
             __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi") &&
             __builtin_cpu_supports("avx512vbmi2")},
        /* Every processor with AVX2 has F16C, which not every compiler can ask about. */
        {&avx2_kernels, __builtin_cpu_supports("avx2")},
#elif defined(__aarch64__)
        {&neon_kernels, true},
#endif
        {&portable_kernels, true},
    };
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        if (choices[i].runs_here && (!name || strcasecmp(name, choices[i].kernels->name) == 0))
            return choices[i].kernels;
    return NULL;
}

static int64_t cache_size(int name, int64_t unknown)
{
    long size = sysconf(name);
    return size > 0 ? size : unknown;
}

/* Describes the processor, and never changes once it is filled. */
static tl_engine default_engine;

static void fill_default_engine(void)
{
    int64_t shared_cache = cache_size(_SC_LEVEL3_CACHE_SIZE, MOST_SHARED_CACHE);
    default_engine = (tl_engine){
        .kernels = find_kernels(NULL),
        .threads = 1,
        .prefetch_above = cache_size(_SC_LEVEL2_CACHE_SIZE, USUAL_CORE_CACHE),
        .stream_above = MIN(shared_cache, MOST_SHARED_CACHE) / 4,
        .share_above = LEAST_SHARE,
    };
}

const tl_engine *engine_or_default(const tl_engine *engine)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (engine)
        return engine;
    pthread_once(&once, fill_default_engine);
    return &default_engine;
}

static bool engine_init(tl_context *cx, tl_engine *engine, int threads, const char *isa)
{
    if (threads < 1 || threads > MOST_THREADS)
        return tl_fail(cx, TL_BAD_VALUE, "threads is %d; it must be from 1 to %d", threads,
                       MOST_THREADS);
    *engine = *engine_or_default(NULL);
    engine->threads = threads;
    engine->kernels = find_kernels(isa);
    if (!engine->kernels)
        return tl_fail(cx, TL_UNSUPPORTED,
                       "this processor has no \"%.64s\" instruction set; its best is \"%s\"", isa,
                       tl_engine_isa(NULL));
    if (threads > 1)
        engine->pool = pool_new(cx, threads - 1);
    return threads == 1 || engine->pool;
}

tl_engine *tl_engine_new(tl_context *cx, int threads, const char *isa)
{
    tl_engine *engine = malloc(sizeof *engine);
    if (!engine)
        tl_set_error(cx, TL_OUT_OF_MEMORY, "no memory for a copy engine");
    else if (engine_init(cx, engine, threads, isa))
        return engine;
    free(engine);
    return NULL;
}

void tl_engine_free(tl_engine *engine)
{
    if (engine && engine->pool)
        pool_free(engine->pool);
    free(engine);
}

const char *tl_engine_isa(const tl_engine *engine)
{
    return engine_or_default(engine)->kernels->name;
}
