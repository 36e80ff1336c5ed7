/*
 * A name's place in the index. Private to the store.
 *
 * Lock rules:
 * - An entry's lock guards the elements of its array. Several are taken in name order.
 * - The store's mutex guards the trees. It is brief, and no entry's lock is taken under it.
 * - An entry's record changes only under both, so either is enough to read it.
 */
#ifndef STORE_ENTRY_H
#define STORE_ENTRY_H

#include "lib/store/record.h"
#include "lib/store/store.h"

#include <bsd/sys/tree.h>
#include <pthread.h>

typedef struct store_entry {
    RB_ENTRY(store_entry) links, deadline_links;
    const char *name;
    store_record *record; /* NULL while the name is only being waited for or created */
    int users;
    pthread_rwlock_t lock;
} store_entry;

struct store {
    store_memory *memory;
    tl_engine *engine;
    pthread_mutex_t mutex;
    RB_HEAD(store_tree, store_entry) tree;
    RB_HEAD(store_deadlines, store_entry) deadlines; /* the entries whose records expire */
    size_t count;
    int64_t last_version;
};

/* Finds or adds the entry, which then stays in the tree until it is left. */
store_entry *store_enter(tl_context *cx, store *self, const char *name);
void store_leave(store *self, store_entry *entry);

/* The rest need the store's mutex. */

int64_t store_next_version(store *self);

/* Swaps the entry's record with *record. Either may be NULL. */
void store_exchange(store *self, store_entry *entry, store_record **record);

#endif
