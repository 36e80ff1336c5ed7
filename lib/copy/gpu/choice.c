/*
 * Whether a copy on the host is worth two transfers.
 *
 * That depends on the bus, the processor and above all the conversion, so it is timed rather than
 * modelled. A verdict is trusted only for copies that suit the device at least as well as the
 * sample did: no smaller, and dense on both sides, so that the host's share is plain copying.
 */
#include "lib/copy/gpu/sample.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

enum { SAMPLE_BYTES = 2 * GPU_STAGE_BYTES, SAMPLE_COLUMNS = 1024, ROUNDS = 3 };

static const double MARGIN = 1.5; /* more than timings drift between runs */

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool time_sample(tl_context *cx, tl_device *device, const struct gpu_sample *sample,
                        bool *is_faster)
{
    double on_host = INFINITY, on_device = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double start = seconds_now();
        if (!tl_copy(cx, device->engine, &sample->to.view, &sample->from.view))
            return false;
        double middle = seconds_now();
        if (!tl_device_copy(cx, device, &sample->to, &sample->from))
            return false;
        on_device = fmin(on_device, seconds_now() - middle);
        on_host = fmin(on_host, middle - start);
    }
    *is_faster = on_device * MARGIN < on_host;
    return true;
}

/* A device that is full or failing stays untimed, and is asked again next time. */
static char measure(tl_device *device, const struct gpu_sample_form *form)
{
    tl_context cx;
    struct gpu_sample sample;
    bool is_faster = false;
    tl_context_init(&cx);
    bool timed =
        gpu_sample_init(&cx, &sample, form) && time_sample(&cx, device, &sample, &is_faster);
    gpu_sample_destroy(&sample);
    tl_context_destroy(&cx);
    return (char)(!timed ? GPU_UNTIMED : is_faster ? GPU_FASTER : GPU_SLOWER);
}

/* One sample is timed at a time, and nobody waits for it. */
static char verdict_on(tl_device *device, const struct gpu_sample_form *form)
{
    atomic_char *verdict = &device->verdicts[form->from][form->to][form->transposes];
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
    size_t size = MAX(tl_dtype_size(to->dtype), tl_dtype_size(from->dtype));
    int64_t least = (int64_t)(SAMPLE_BYTES / size);
    if (!is_valid || device->is_lost || problem.count < least || !is_gapless(&problem) ||
        gpu_is_dense(&problem))
        return false;
    struct gpu_sample_form form = {to->dtype, from->dtype, least / SAMPLE_COLUMNS, SAMPLE_COLUMNS,
                                   llabs(problem.axes[0].from) != 1};
    return verdict_on(device, &form) == GPU_FASTER;
}
