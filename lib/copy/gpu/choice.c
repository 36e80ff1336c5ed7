/*
 * Whether a copy on the host is worth two transfers.
 *
 * That depends on the bus, the processor and above all the conversion, so it is timed rather than
 * modelled. A verdict is trusted only for copies that suit the device at least as well as the
 * sample did: no smaller, and dense on both sides, so that the host's share is plain copying.
 *
 * The sample takes longer than most copies. So a probe that fits in the cache comes first, and
 * settles the matter if the host converts faster than the bytes could travel.
 */
#include "lib/copy/engine.h"
#include "lib/copy/gpu/sample.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

enum {
    SAMPLE_BYTES = 2 * GPU_STAGE_BYTES,
    SAMPLE_COLUMNS = 1024,
    PROBE_BYTES = 32 << 10,
    PROBE_COLUMNS = 64,
    ROUNDS = 3,
};

static const double MARGIN = 1.5; /* more than timings drift between runs */

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* The length of a sample is in the wider of its two types. */
static struct gpu_sample_form resized(struct gpu_sample_form form, size_t bytes, int64_t columns)
{
    form.rows = (int64_t)(bytes / MAX(tl_dtype_size(form.to), tl_dtype_size(form.from))) / columns;
    form.columns = columns;
    return form;
}

/* For each element, on the device or else on the engine. It means nothing if `cx` has failed. */
static double best_seconds(tl_context *cx, tl_device *device, tl_engine *engine,
                           struct gpu_sample_form form)
{
    struct gpu_sample sample;
    double best = INFINITY;
    bool works = gpu_sample_init(cx, &sample, &form);
    for (int round = 0; works && round < ROUNDS; round++) {
        double start = seconds_now();
        works = device ? tl_device_copy(cx, device, &sample.to, &sample.from)
                       : tl_copy(cx, engine, &sample.to.view, &sample.from.view);
        best = fmin(best, seconds_now() - start);
    }
    gpu_sample_destroy(&sample);
    return best / (double)(form.rows * form.columns);
}

bool gpu_time_transfers(tl_context *cx, tl_device *device)
{
    struct gpu_sample_form dense = {TL_UINT8, TL_UINT8, 1, SAMPLE_BYTES, GPU_FLIP_ROWS};
    device->seconds_per_byte = best_seconds(cx, device, NULL, dense) / 2;
    return tl_ok(cx);
}

static bool may_win(tl_context *cx, tl_device *device, const struct gpu_sample_form *form)
{
    double on_host = best_seconds(cx, NULL, NULL, resized(*form, PROBE_BYTES, PROBE_COLUMNS));
    size_t bytes = tl_dtype_size(form->to) + tl_dtype_size(form->from);
    int threads = device->engine ? device->engine->threads : 1;
    return (double)bytes * device->seconds_per_byte * MARGIN < on_host / threads;
}

static bool wins(tl_context *cx, tl_device *device, const struct gpu_sample_form *form)
{
    double on_host = best_seconds(cx, NULL, device->engine, *form);
    return best_seconds(cx, device, NULL, *form) * MARGIN < on_host;
}

/* A device that is full or failing stays untimed, and is asked again next time. */
static char measure(tl_device *device, const struct gpu_sample_form *form)
{
    tl_context cx;
    tl_context_init(&cx);
    bool is_faster = may_win(&cx, device, form) && wins(&cx, device, form);
    bool timed = tl_ok(&cx);
    tl_context_destroy(&cx);
    return (char)(!timed ? GPU_UNTIMED : is_faster ? GPU_FASTER : GPU_SLOWER);
}

/* One sample is timed at a time, and nobody waits for it. */
static char verdict_on(tl_device *device, const struct gpu_sample_form *form)
{
    atomic_char *verdict = &device->verdicts[form->from][form->to][form->move == GPU_TRANSPOSE];
    if (*verdict == GPU_UNTIMED && pthread_mutex_trylock(&device->timing) == 0) {
        *verdict = measure(device, form);
        pthread_mutex_unlock(&device->timing);
    }
    return *verdict;
}

static bool is_gapless(const struct copy_problem *problem)
{
    int64_t to_span = 1, from_span = 1;
    for (int i = 0; i < problem->rank; i++) {
        to_span += (problem->axes[i].size - 1) * problem->axes[i].to;
        from_span += (problem->axes[i].size - 1) * llabs(problem->axes[i].from);
    }
    return to_span == problem->count && from_span == problem->count;
}

bool tl_device_is_faster(tl_device *device, const tl_view *to, const tl_view *from)
{
    tl_context cx;
    struct copy_problem problem;
    tl_context_init(&cx);
    bool is_valid = copy_problem_init(&cx, &problem, to, from);
    tl_context_destroy(&cx);
    if (!is_valid || problem.count == 0 || device->is_lost || !is_gapless(&problem) ||
        gpu_is_dense(&problem))
        return false;
    struct gpu_sample_form form = {.to = to->dtype,
                                   .from = from->dtype,
                                   .move = llabs(problem.axes[0].from) == 1 ? GPU_FLIP_ROWS
                                                                            : GPU_TRANSPOSE};
    form = resized(form, SAMPLE_BYTES, SAMPLE_COLUMNS);
    return problem.count >= form.rows * form.columns && verdict_on(device, &form) == GPU_FASTER;
}
