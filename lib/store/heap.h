/*
 * What the C library's heap keeps of the memory that was freed. Deleting every other small array
 * leaves holes that stay resident, and that larger arrays cannot use.
 */
#ifndef STORE_HEAP_H
#define STORE_HEAP_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct store_heap {
    atomic_size_t freed; /* since the last trim */
    atomic_size_t holes; /* what that trim left free */
} store_heap;

static inline void store_heap_note_freed(store_heap *self, size_t bytes)
{
    atomic_fetch_add_explicit(&self->freed, bytes, memory_order_relaxed);
}

/*
 * The holes that the process holds beyond the `accounted` bytes and a fixed allowance. While a trim
 * is worth it, the figure may be too high.
 */
size_t store_heap_measure_waste(store_heap *self, size_t accounted);

/* Gives free pages back to the system. With very many holes, it stops malloc for tens of ms. */
void store_heap_trim(store_heap *self);
bool store_heap_is_worth_a_trim(const store_heap *self);

#endif
