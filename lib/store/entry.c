#include "lib/store/entry.h"

#include "lib/store/scope.h"

static int compare_entries(const store_entry *a, const store_entry *b)
{
    return strcmp(a->name, b->name);
}

RB_GENERATE_INTERNAL(store_tree, store_entry, links, compare_entries, MAYBE_UNUSED)

store_entry *store_find(store *self, const char *name)
{
    return RB_FIND(store_tree, &self->tree, &(store_entry){.name = name});
}

/* An array's entry is charged with its record. A group may have none. */
static size_t charge_of_group(const char *key)
{
    return store_entry_size(key) + sizeof(store_group_entry) - sizeof(store_entry);
}

void store_tidy_up(store *self, store_entry *entry)
{
    store_group_entry *group = entry->group;
    bool is_group = store_is_group_key(entry->name);
    if (entry->users)
        return;
    free(entry->lock);
    entry->lock = NULL;
    if (entry->record || entry->aside || (is_group && group->members))
        return;
    RB_REMOVE(store_tree, &self->tree, entry);
    if (is_group)
        store_memory_release(self->memory, charge_of_group(entry->name));
    free(entry);
    if (group && !is_group) {
        group->members--;
        store_tidy_up(self, &group->entry);
    }
}

static store_entry *insert(tl_context *cx, store *self, const char *name, size_t head_size)
{
    size_t name_size = strlen(name) + 1;
    store_entry *entry = store_calloc(cx, 1, head_size + name_size);
    if (!entry)
        return NULL;
    entry->name = memcpy((char *)entry + head_size, name, name_size);
    RB_INSERT(store_tree, &self->tree, entry);
    return entry;
}

static store_group_entry *find_or_add_group(tl_context *cx, store *self, const char *key)
{
    store_entry *entry = store_find(self, key);
    if (!entry && (entry = insert(cx, self, key, sizeof(store_group_entry)))) {
        entry->group = (store_group_entry *)entry;
        store_memory_overdraw(self->memory, charge_of_group(key));
    }
    return entry ? entry->group : NULL;
}

static store_entry *add_array(tl_context *cx, store *self, const char *name)
{
    char key[STORE_KEY_SIZE];
    store_entry *entry = insert(cx, self, name, sizeof *entry);
    if (!entry || !store_group_length(name))
        return entry;
    entry->group = find_or_add_group(cx, self, store_group_key(key, name));
    if (!entry->group) {
        store_tidy_up(self, entry);
        return NULL;
    }
    entry->group->members++;
    return entry;
}

bool store_equip(tl_context *cx, store_entry *entry)
{
    if (entry->lock)
        return true;
    entry->lock = malloc(sizeof *entry->lock);
    if (!entry->lock)
        return store_fail_on_memory(cx);
    /* By default, a steady flow of readers would keep a writer out for ever. */
    *entry->lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    return true;
}

store_entry *store_enter(tl_context *cx, store *self, const char *name)
{
    LOCK_FOR_SCOPE(&self->mutex);
    store_entry *entry = store_is_group_key(name) ? (store_entry *)find_or_add_group(cx, self, name)
                                                  : store_find(self, name);
    if (!entry && !store_is_group_key(name))
        entry = add_array(cx, self, name);
    if (entry && !store_equip(cx, entry)) {
        store_tidy_up(self, entry);
        return NULL;
    }
    if (entry)
        entry->users++;
    return entry;
}

/* Returns whether to wake those who gave up. With no other user left, nobody else would. */
static bool leave(store *self, store_entry *entry, bool gives_up)
{
    LOCK_FOR_SCOPE(&self->mutex);
    entry->users--;
    bool wakes = gives_up ? entry->users == 0 : entry->is_awaited;
    entry->is_awaited = gives_up && !wakes;
    store_tidy_up(self, entry);
    return wakes;
}

void store_leave(store *self, store_entry *entry)
{
    if (leave(self, entry, false))
        self->waker.wake(self->waker.closure);
}

void store_give_up(store *self, store_entry *entry)
{
    if (leave(self, entry, true))
        self->waker.wake(self->waker.closure);
}

static store_entry *enter_next(store *self, store_entry *entry)
{
    LOCK_FOR_SCOPE(&self->mutex);
    entry = entry ? RB_NEXT(store_tree, &self->tree, entry) : RB_MIN(store_tree, &self->tree);
    if (entry)
        entry->users++;
    return entry;
}

store_entry *store_move_on(store *self, store_entry *entry)
{
    store_entry *next = enter_next(self, entry);
    if (entry)
        store_leave(self, entry);
    return next;
}

/* Returns the entry to go on from, which it has entered, or NULL. */
static store_entry *walk_a_while(store *self, const char *start, store_entry_visitor *visit,
                                 void *closure)
{
    enum { ENTRIES_AT_ONCE = 256 };
    LOCK_FOR_SCOPE(&self->mutex);
    store_entry *entry = RB_NFIND(store_tree, &self->tree, &(store_entry){.name = start});
    for (int i = 0; entry && i < ENTRIES_AT_ONCE; i++)
        entry = visit(closure, entry) ? RB_NEXT(store_tree, &self->tree, entry) : NULL;
    if (entry)
        entry->users++;
    return entry;
}

void store_walk(store *self, const char *start, store_entry_visitor *visit, void *closure)
{
    for (store_entry *entry = walk_a_while(self, start, visit, closure), *next; entry;
         entry = next) {
        next = walk_a_while(self, entry->name, visit, closure);
        store_leave(self, entry);
    }
}
