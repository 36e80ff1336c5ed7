#include "lib/store/steps.h"

#include "lib/store/clock.h"

#include <stdlib.h>
#include <string.h>

typedef struct scatter {
    char *data;
    int64_t first_address;
    const int64_t *addresses;
    const char *values;
    size_t count, element_size;
} scatter;

typedef struct store_step {
    struct store_step *next;
    store_report *report;
    tl_plan *plan; /* or NULL for a scatter */
    scatter scatter;
} store_step;

/* A strided element costs about as much as eight packed bytes, however small it is. */
static void add_cost(store_steps *steps, const store_array *array)
{
    size_t size = tl_dtype_size(array->dtype), cost;
    if (__builtin_mul_overflow(store_layout_count(&array->layout), size < 8 ? 8 : size, &cost) ||
        __builtin_add_overflow(steps->cost, cost, &steps->cost))
        steps->cost = SIZE_MAX;
}

static store_step *append(tl_context *cx, store_steps *steps, store_phase phase)
{
    store_step *step = store_calloc(cx, 1, sizeof *step);
    if (!step)
        return NULL;
    step->report = steps->report;
    *(steps->last[phase] ? &steps->last[phase]->next : &steps->first[phase]) = step;
    steps->last[phase] = step;
    return step;
}

bool store_steps_copy(tl_context *cx, store_steps *steps, tl_engine *engine, store_phase phase,
                      const store_array *to, const store_array *from)
{
    tl_view destination, source;
    store_array_view(to, &destination);
    store_array_view(from, &source);
    store_step *step = append(cx, steps, phase);
    if (!step)
        return false;
    step->plan = tl_plan_new(cx, engine, &destination, &source);
    if (!step->plan)
        return false;
    if (step->report)
        step->report->kernel = tl_plan_kernel(step->plan);
    add_cost(steps, to);
    return true;
}

bool store_steps_scatter(tl_context *cx, store_steps *steps, const store_array *to,
                         const int64_t *addresses, const store_array *values)
{
    store_step *step = append(cx, steps, STORE_WRITING);
    if (!step)
        return false;
    step->scatter = (scatter){
        .data = to->buffer->data,
        .first_address = to->first_address,
        .addresses = addresses,
        .values = values->buffer->data,
        .count = (size_t)store_layout_count(&values->layout),
        .element_size = tl_dtype_size(to->dtype),
    };
    add_cost(steps, values);
    return true;
}

static void run_scatter(const scatter *job)
{
    size_t size = job->element_size;
    for (size_t i = 0; i < job->count; i++) {
        size_t place = (size_t)(job->addresses[i] - job->first_address);
        memcpy(job->data + place * size, job->values + i * size, size);
    }
}

static void run_step(const store_step *step)
{
    int64_t start = step->report ? store_now() : 0;
    if (step->plan)
        tl_plan_run(step->plan);
    else
        run_scatter(&step->scatter);
    if (step->report)
        step->report->nanoseconds += store_now() - start;
}

void store_steps_run(store_steps *steps)
{
    for (int phase = 0; phase < STORE_PHASES; phase++)
        for (const store_step *step = steps->first[phase]; step; step = step->next)
            run_step(step);
    store_steps_clear(steps);
}

void store_steps_clear(store_steps *steps)
{
    for (int phase = 0; phase < STORE_PHASES; phase++) {
        for (store_step *step = steps->first[phase], *next; step; step = next) {
            next = step->next;
            tl_plan_free(step->plan);
            free(step);
        }
    }
    *steps = (store_steps){0};
}
