/*
 * A name's place in the index. Private to the store.
 *
 * Lock rules:
 * - An entry's lock guards the elements of its array. Several are taken in name order.
 * - Whoever writes a member of a group holds the group's lock for reading. Its key sorts first.
 * - The store's mutex guards the trees. It is brief, and no entry's lock is taken under it.
 * - An entry's record changes only under both, so either is enough to read it.
 */
#ifndef STORE_ENTRY_H
#define STORE_ENTRY_H

#include "lib/store/record.h"
#include "lib/store/store.h"

#include <pthread.h>

/* For the functions that RB_GENERATE_INTERNAL makes. */
#define MAYBE_UNUSED __attribute__((unused)) static

typedef struct store_entry {
    RB_ENTRY(store_entry) links;
    const char *name;
    struct store_group_entry *group; /* its group, or itself if it is one; or NULL */
    store_record *record;            /* NULL while the name is only being waited for or created */
    store_record *aside;             /* what it held at the cut, until the walk comes (see cut.h) */
    uint32_t cut;                    /* the last cut for which that has been settled */
    unsigned users : 31;
    unsigned is_awaited : 1; /* a transaction gave up waiting for the lock */
    pthread_rwlock_t *lock;  /* half the size of all the rest, so it lasts only while in use */
} store_entry;

/* A group's key is its name after a control character, which no array's name has. */
#define STORE_GROUP_MARK '\1'

enum { STORE_KEY_SIZE = STORE_LONGEST_NAME + 2 };

/* Its record, if it has one, is an empty array whose declaration is the group's metadata. */
typedef struct store_group_entry {
    store_entry entry;
    size_t members;      /* entries that point here */
    size_t count, bytes; /* of the arrays that are not temp */
    int64_t version;
} store_group_entry;

static inline bool store_is_group_key(const char *name)
{
    return *name == STORE_GROUP_MARK;
}

/* `name` is that of the group, or of a member. */
static inline const char *store_group_key(char key[STORE_KEY_SIZE], const char *name)
{
    key[0] = STORE_GROUP_MARK;
    *(char *)mempcpy(key + 1, name, strcspn(name, ":")) = '\0';
    return key;
}

struct store {
    store_memory *memory;
    tl_engine *engine;
    store_waker waker;
    atomic_int blocked; /* transactions whose threads wait for a lock */
    atomic_bool is_cutting;

    pthread_mutex_t mutex;
    RB_HEAD(store_tree, store_entry) tree;
    RB_HEAD(store_deadlines, store_timer) deadlines;
    size_t count;
    int64_t last_version;
    uint64_t changes;
    uint32_t cut;
    int64_t version_at_cut;
};

/* Finds or adds the entry, with its lock. It then stays in the tree until it is left. */
store_entry *store_enter(tl_context *cx, store *self, const char *name);
void store_leave(store *self, store_entry *entry);

/* Leaves an entry whose lock was not had, and sees that the waker is called once it may be free. */
void store_give_up(store *self, store_entry *entry);

/* Leaves an entry, unless it is NULL, and enters the next. NULL at the end. */
store_entry *store_move_on(store *self, store_entry *entry);

/* Called with the mutex held. Returns whether to go on. */
typedef bool store_entry_visitor(void *closure, store_entry *entry);

/* Visits in order from the first name that is not before `start`. Others get the mutex meanwhile.
 */
void store_walk(store *self, const char *start, store_entry_visitor *visit, void *closure);

static inline size_t store_entry_size(const char *name)
{
    return store_heap_size(sizeof(store_entry) + strlen(name) + 1);
}

/* The rest need the store's mutex. */

/* Sees that an entry which has a user has its lock. */
bool store_equip(tl_context *cx, store_entry *entry);

/* Frees the lock of an entry that has no user, and the entry too if it holds nothing. */
void store_tidy_up(store *self, store_entry *entry);

store_entry *store_find(store *self, const char *name);
int64_t store_next_version(store *self);

/* Swaps the entry's record with *record. Either may be NULL. Its group gets the last version. */
void store_exchange(store *self, store_entry *entry, store_record **record);

/* With the entry's lock held too: keeps what it holds for the cut, if one is under way. */
bool store_set_aside(tl_context *cx, store *self, store_entry *entry);

#endif
