/* The index of named arrays. Their elements are reached through a transaction (txn.h). */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "lib/store/array.h"

enum { STORE_LONGEST_NAME = 512 };

/* The length of the text before a name's first colon, or 0 if it is in no group. */
static inline size_t store_group_length(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon ? (size_t)(colon - name) : 0;
}

typedef struct store store;

/* Is told when a patient transaction that failed with TL_BUSY may now get its lock. */
typedef struct store_waker {
    void (*wake)(void *closure);
    void *closure;
} store_waker;

/* The store borrows the budget and the engine. */
store *store_new(tl_context *cx, store_memory *memory, tl_engine *engine, store_waker waker);
void store_free(store *self);

size_t store_count(store *self);

/* Frees the arrays whose time is up. Until then they only seem to be absent. */
void store_expire(store *self);

/*
 * Describes an array as it is at this instant, with no buffer and with its texts emptied.
 * False if there is none.
 */
bool store_peek(store *self, const char *name, store_array *array);

/* Called with the index locked. Only a holder of its group may touch the buffer. Returns whether to
 * go on. */
typedef bool store_visitor(void *closure, const char *name, const store_array *array);

/* Visits, in byte order, the arrays whose names start with `prefix` and sort after `after`. */
void store_list(store *self, const char *prefix, const char *after, store_visitor *visit,
                void *closure);

#endif
