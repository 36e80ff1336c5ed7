/* Allocation that reports its failure. It is for small bookkeeping, outside the budget. */
#ifndef STORE_ALLOCATE_H
#define STORE_ALLOCATE_H

#include <tensorlayout.h>

#include <stdlib.h>
#include <string.h>

static inline bool store_fail_on_memory(tl_context *cx)
{
    return tl_fail(cx, TL_OUT_OF_MEMORY, "the system is out of memory");
}

static inline void *store_calloc(tl_context *cx, size_t count, size_t size)
{
    void *block = calloc(count ? count : 1, size);
    if (!block)
        store_fail_on_memory(cx);
    return block;
}

/* Makes room for one more item in a list, given the address of its pointer, which starts NULL. */
static inline bool store_make_room(tl_context *cx, void *list, size_t count, size_t size)
{
    bool is_full = (count & (count - 1)) == 0; /* capacities are powers of two */
    if (!is_full)
        return true;
    void *items;
    memcpy(&items, list, sizeof items);
    items = reallocarray(items, count ? 2 * count : 1, size);
    if (!items)
        return store_fail_on_memory(cx);
    memcpy(list, &items, sizeof items);
    return true;
}

/* What a block takes of the heap, with malloc's header and rounding. */
static inline size_t store_heap_size(size_t bytes)
{
    return (bytes + sizeof(size_t) + 15) & ~(size_t)15;
}

#endif
