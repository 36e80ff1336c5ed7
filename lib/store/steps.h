/*
 * The copies that a transaction has planned.
 *
 * Running them can fail only on a device, and then nothing that a name holds has changed: devices
 * write only where no version reaches, and they finish before the host's arrays are written.
 */
#ifndef STORE_STEPS_H
#define STORE_STEPS_H

#include "lib/store/array.h"

/* Every read of the old state runs before the first write. */
typedef enum store_phase { STORE_READING, STORE_WRITING } store_phase;

enum { STORE_QUEUES = 3 };

/* It speaks of the last copy that a device makes, or else of the last one. */
typedef struct store_report {
    tl_device *device;
    const char *kernel;
    int64_t nanoseconds; /* of all of them, once they have run */
} store_report;

/* A device for copies between arrays on the host. If it fails, the processor makes them. */
typedef struct store_offload {
    tl_device *device; /* or NULL */
    bool if_faster;
} store_offload;

typedef struct store_steps {
    struct store_step *first[STORE_QUEUES], *last[STORE_QUEUES];
    store_report *report; /* where the steps planned from now on report, or NULL */
    store_offload offload;
    store_memory *memory;
    size_t count;
    size_t cost; /* roughly, the bytes of memory traffic; SIZE_MAX if a device has work */
} store_steps;

/* What a copy to this array adds to the cost, if the processor makes it. */
size_t store_steps_cost_of(const store_array *array);

/* A copy from a device to the host must be in the phase of reading. */
bool store_steps_copy(tl_context *cx, store_steps *steps, tl_engine *engine, store_phase phase,
                      const store_array *to, const store_array *from);

/* Writes packed `values` of the array's type, on the host, to its `addresses`, in order. */
bool store_steps_scatter(tl_context *cx, store_steps *steps, const store_array *to,
                         const int64_t *addresses, const store_array *values);

bool store_steps_run(tl_context *cx, store_steps *steps);
void store_steps_clear(store_steps *steps);

#endif
