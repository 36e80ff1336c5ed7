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
    store_record *aside;  /* what it held at the cut, until the walk comes (see cut.h) */
    uint32_t cut;         /* the last cut for which that has been settled */
    unsigned users : 31;
    unsigned is_awaited : 1; /* a transaction gave up waiting for the lock */
    pthread_rwlock_t lock;
} store_entry;

struct store {
    store_memory *memory;
    tl_engine *engine;
    store_waker waker;
    atomic_int blocked; /* transactions whose threads wait for a lock */
    atomic_bool is_cutting;

    pthread_mutex_t mutex;
    RB_HEAD(store_tree, store_entry) tree;
    RB_HEAD(store_deadlines, store_entry) deadlines; /* the entries whose records expire */
    size_t count;
    int64_t last_version;
    uint64_t changes;
    uint32_t cut;
};

/* Finds or adds the entry, which then stays in the tree until it is left. */
store_entry *store_enter(tl_context *cx, store *self, const char *name);
void store_leave(store *self, store_entry *entry);

/* Leaves an entry whose lock was not had, and sees that the waker is called once it may be free. */
void store_give_up(store *self, store_entry *entry);

/* Leaves an entry, unless it is NULL, and enters the next. NULL at the end. */
store_entry *store_move_on(store *self, store_entry *entry);

static inline size_t store_entry_size(const char *name)
{
    return store_heap_size(sizeof(store_entry) + strlen(name) + 1);
}

/* The rest need the store's mutex. */

int64_t store_next_version(store *self);

/* Swaps the entry's record with *record. Either may be NULL. */
void store_exchange(store *self, store_entry *entry, store_record **record);

/* With the entry's lock held too: keeps what it holds for the cut, if one is under way. */
bool store_set_aside(tl_context *cx, store *self, store_entry *entry);

#endif
