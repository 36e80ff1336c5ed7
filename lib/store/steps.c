#include "lib/store/steps.h"

#include "lib/store/clock.h"

#include <assert.h>
#include <stdlib.h>

/* About what a step and its plan take. A request has room for its first few anyway. */
enum { STEP_SIZE = 2 << 10, UNCHARGED_STEPS = 4 };

enum queue { READS, DEVICE_WRITES, HOST_WRITES };

typedef struct device_copy {
    tl_device *device;
    tl_placed_view to, from;
} device_copy;

/* A copy on a device, a copy by the processor, the first with the second behind it, or a scatter.
 */
typedef struct store_step {
    struct store_step *next;
    store_report *report;
    device_copy *on_device;
    tl_plan *plan;
    store_buffer *scattered;
    tl_element_list list;
} store_step;

/* A strided element costs about as much as eight packed bytes, however small it is. */
size_t store_steps_cost_of(const store_array *array)
{
    size_t size = tl_dtype_size(array->dtype), cost;
    return __builtin_mul_overflow(store_layout_count(&array->layout), size < 8 ? 8 : size, &cost)
               ? SIZE_MAX
               : cost;
}

static void add_cost(store_steps *steps, const store_array *array, const tl_device *device)
{
    if (device || __builtin_add_overflow(steps->cost, store_steps_cost_of(array), &steps->cost))
        steps->cost = SIZE_MAX;
}

static void release(const store_step *step)
{
    tl_plan_free(step->plan);
    free(step->on_device);
}

static bool charge_step(tl_context *cx, store_steps *steps, const store_array *to)
{
    steps->memory = to->buffer->memory;
    if (steps->count >= UNCHARGED_STEPS && !store_memory_reserve(cx, steps->memory, STEP_SIZE))
        return false;
    steps->count++;
    return true;
}

/* Only a whole step joins a queue, because a caller may do without one that failed, and commit. */
static bool append(tl_context *cx, store_steps *steps, store_phase phase, const store_array *to,
                   const store_step *planned)
{
    enum queue queue = phase == STORE_READING ? READS : to->device ? DEVICE_WRITES : HOST_WRITES;
    store_step *step = charge_step(cx, steps, to) ? store_calloc(cx, 1, sizeof *step) : NULL;
    if (!step)
        return false;
    *step = *planned;
    *(steps->last[queue] ? &steps->last[queue]->next : &steps->first[queue]) = step;
    steps->last[queue] = step;
    return true;
}

static void report_maker(const store_step *step, tl_device *device, const char *kernel)
{
    if (step->report) {
        step->report->device = device;
        step->report->kernel = kernel;
    }
}

static bool plan_on_device(tl_context *cx, store_step *step, const device_copy *copy)
{
    const char *kernel = tl_device_kernel(cx, &copy->to, &copy->from);
    step->on_device = kernel ? store_calloc(cx, 1, sizeof *copy) : NULL;
    if (!step->on_device)
        return false;
    *step->on_device = *copy;
    report_maker(step, copy->device, kernel);
    return true;
}

static bool is_offloaded(const store_offload *offload, const device_copy *copy)
{
    if (!offload->device || tl_device_describe(offload->device).is_lost)
        return false;
    return !offload->if_faster ||
           tl_device_is_faster(offload->device, &copy->to.view, &copy->from.view);
}

static bool plan_on_host(tl_context *cx, store_step *step, tl_engine *engine,
                         const device_copy *copy)
{
    step->plan = tl_plan_new(cx, engine, &copy->to.view, &copy->from.view);
    if (step->plan && step->report && !step->report->device)
        report_maker(step, NULL, tl_plan_kernel(step->plan));
    return step->plan != NULL;
}

bool store_steps_copy(tl_context *cx, store_steps *steps, tl_engine *engine, store_phase phase,
                      const store_array *to, const store_array *from)
{
    assert(phase == STORE_READING || to->device || !from->device);
    device_copy copy;
    copy.device = to->device ? to->device : from->device;
    store_array_place(to, &copy.to);
    store_array_place(from, &copy.from);
    store_step step = {.report = steps->report};
    if (!copy.device && !plan_on_host(cx, &step, engine, &copy))
        return false;
    if (!copy.device && is_offloaded(&steps->offload, &copy))
        copy.device = steps->offload.device;
    add_cost(steps, to, copy.device);
    if ((!copy.device || plan_on_device(cx, &step, &copy)) && append(cx, steps, phase, to, &step))
        return true;
    release(&step);
    return false;
}

bool store_steps_scatter(tl_context *cx, store_steps *steps, const store_array *to,
                         const int64_t *addresses, const store_array *values)
{
    store_step step = {.report = steps->report,
                       .scattered = to->buffer,
                       .list = store_array_list(to, addresses, values)};
    add_cost(steps, values, to->device);
    return append(cx, steps, STORE_WRITING, to, &step);
}

static bool run_copy(tl_context *cx, const store_step *step)
{
    const device_copy *copy = step->on_device;
    if (copy) {
        bool copied = tl_device_copy(cx, copy->device, &copy->to, &copy->from);
        if (copied || !step->plan)
            return copied;
        tl_recover(cx);
        report_maker(step, NULL, tl_plan_kernel(step->plan));
    }
    tl_plan_run(step->plan);
    return true;
}

static bool run_step(tl_context *cx, const store_step *step)
{
    int64_t start = step->report ? store_now() : 0;
    bool done = step->scattered ? store_buffer_scatter(cx, step->scattered, &step->list)
                                : run_copy(cx, step);
    if (step->report)
        step->report->nanoseconds += store_now() - start;
    return done;
}

bool store_steps_run(tl_context *cx, store_steps *steps)
{
    bool done = true;
    for (int queue = 0; queue < STORE_QUEUES; queue++)
        for (const store_step *step = steps->first[queue]; done && step; step = step->next)
            done = run_step(cx, step);
    store_steps_clear(steps);
    return done;
}

void store_steps_clear(store_steps *steps)
{
    for (int queue = 0; queue < STORE_QUEUES; queue++) {
        for (store_step *step = steps->first[queue], *next; step; step = next) {
            next = step->next;
            release(step);
            free(step);
        }
    }
    if (steps->count > UNCHARGED_STEPS)
        store_memory_release(steps->memory, (steps->count - UNCHARGED_STEPS) * STEP_SIZE);
    *steps = (store_steps){0};
}
