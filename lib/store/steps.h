/* The copies that a transaction has planned. Planning can fail; running cannot. */
#ifndef STORE_STEPS_H
#define STORE_STEPS_H

#include "lib/store/array.h"

/* Every read of the old state runs before the first write. */
typedef enum store_phase { STORE_READING, STORE_WRITING, STORE_PHASES } store_phase;

typedef struct store_report {
    const char *kernel;  /* of the last copy planned */
    int64_t nanoseconds; /* of all of them, once they have run */
} store_report;

typedef struct store_steps {
    struct store_step *first[STORE_PHASES], *last[STORE_PHASES];
    store_report *report; /* where the steps planned from now on report, or NULL */
    size_t cost;          /* roughly, the bytes of memory traffic */
} store_steps;

bool store_steps_copy(tl_context *cx, store_steps *steps, tl_engine *engine, store_phase phase,
                      const store_array *to, const store_array *from);

/* Writes packed `values` of the array's type to its `addresses`, in order. */
bool store_steps_scatter(tl_context *cx, store_steps *steps, const store_array *to,
                         const int64_t *addresses, const store_array *values);

void store_steps_run(store_steps *steps);
void store_steps_clear(store_steps *steps);

#endif
