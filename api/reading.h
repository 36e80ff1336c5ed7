/* An array that is being read through view operations. */
#ifndef API_READING_H
#define API_READING_H

#include "lib/store/txn.h"

/* What was copied on the way, so that a result can be traced back to the stored array. */
typedef struct reading_trace {
    bool copies;
    /* The first view that was copied; or, if there is one, a later view that repeats addresses. */
    tl_layout copied;
} reading_trace;

typedef struct reading {
    store_txn *txn;
    store_array array;
    /*
     * A reshape that is no view leaves the elements in the same row-major order, so it needs a
     * copy only if another operation follows. Until then its result is kept here, dense.
     */
    bool is_regrouped;
    tl_layout regrouped;
    reading_trace *trace; /* or NULL */
} reading;

static inline void reading_start(reading *self, store_txn *txn)
{
    self->txn = txn;
    self->is_regrouped = false;
    self->trace = NULL;
}

static inline tl_sizes reading_shape(const reading *self)
{
    return tl_layout_shape(self->is_regrouped ? &self->regrouped : &self->array.layout);
}

bool reading_reshape(reading *self, tl_sizes shape);

/* Makes `array` a fresh, dense copy of what is being read: where that is, or on `device`. */
bool reading_copy(reading *self, tl_dtype dtype, tl_order order);
bool reading_copy_to(reading *self, tl_dtype dtype, tl_order order, tl_device *device);

/* Makes `array` what is being read, by a copy only if it is regrouped. */
bool reading_settle(reading *self);

#endif
