#include "lib/store/clock.h"
#include "lib/store/entry.h"
#include "lib/store/scope.h"

#include <stdlib.h>
#include <string.h>

#define MAYBE_UNUSED __attribute__((unused)) static

static int compare_entries(const store_entry *a, const store_entry *b)
{
    return strcmp(a->name, b->name);
}

RB_GENERATE_INTERNAL(store_tree, store_entry, links, compare_entries, MAYBE_UNUSED)

static int compare_deadlines(const store_entry *a, const store_entry *b)
{
    int64_t first = a->record->expires_at, second = b->record->expires_at;
    return first == second ? compare_entries(a, b) : first < second ? -1 : 1;
}

RB_GENERATE_INTERNAL(store_deadlines, store_entry, deadline_links, compare_deadlines, MAYBE_UNUSED)

store *store_new(tl_context *cx, store_memory *memory, tl_engine *engine, store_waker waker)
{
    store *self = store_calloc(cx, 1, sizeof *self);
    if (self)
        *self = (store){
            .memory = memory, .engine = engine, .waker = waker, .mutex = PTHREAD_MUTEX_INITIALIZER};
    return self;
}

static void free_subtree(store_entry *entry)
{
    if (!entry)
        return;
    free_subtree(RB_LEFT(entry, links));
    free_subtree(RB_RIGHT(entry, links));
    store_record_free(entry->record);
    free(entry);
}

void store_free(store *self)
{
    if (self)
        free_subtree(RB_ROOT(&self->tree));
    free(self);
}

size_t store_count(store *self)
{
    LOCK_FOR_SCOPE(&self->mutex);
    return self->count;
}

static store_entry *find(store *self, const char *name)
{
    return RB_FIND(store_tree, &self->tree, &(store_entry){.name = name});
}

static store_entry *add(tl_context *cx, store *self, const char *name)
{
    size_t size = strlen(name) + 1;
    store_entry *entry = store_calloc(cx, 1, sizeof *entry + size);
    if (!entry)
        return NULL;
    entry->name = memcpy(entry + 1, name, size);
    /* By default, a steady flow of readers would keep a writer out for ever. */
    entry->lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    RB_INSERT(store_tree, &self->tree, entry);
    return entry;
}

store_entry *store_enter(tl_context *cx, store *self, const char *name)
{
    LOCK_FOR_SCOPE(&self->mutex);
    store_entry *entry = find(self, name);
    if (!entry)
        entry = add(cx, self, name);
    if (entry)
        entry->users++;
    return entry;
}

static void remove_if_unused(store *self, store_entry *entry)
{
    if (entry->users == 0 && !entry->record && !entry->aside) {
        RB_REMOVE(store_tree, &self->tree, entry);
        free(entry);
    }
}

/* Returns whether to wake those who gave up. With no other user left, nobody else would. */
static bool leave(store *self, store_entry *entry, bool gives_up)
{
    LOCK_FOR_SCOPE(&self->mutex);
    entry->users--;
    bool wakes = gives_up ? entry->users == 0 : entry->is_awaited;
    entry->is_awaited = gives_up && !wakes;
    remove_if_unused(self, entry);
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

/*
 * Versions follow the clock in microseconds, so none repeats after a restart, and they stay below
 * 2^53, where JSON clients are exact, until the year 2255.
 */
int64_t store_next_version(store *self)
{
    int64_t microseconds = store_date() / 1000;
    self->last_version = microseconds > self->last_version ? microseconds : self->last_version + 1;
    return self->last_version;
}

void store_exchange(store *self, store_entry *entry, store_record **record)
{
    store_record *old = entry->record;
    if (old && old->expires_at)
        RB_REMOVE(store_deadlines, &self->deadlines, entry);
    entry->record = *record;
    if (entry->record && entry->record->expires_at)
        RB_INSERT(store_deadlines, &self->deadlines, entry);
    *record = old;
    self->changes += store_record_is_saved(old) || store_record_is_saved(entry->record);
    self->count = self->count + (entry->record != NULL) - (old != NULL);
}

/* An entry that is in use is left for the next round. Its users already see it as absent. */
static store_record *take_expired(store *self)
{
    LOCK_FOR_SCOPE(&self->mutex);
    store_entry *entry = RB_MIN(store_deadlines, &self->deadlines);
    while (entry && entry->users > 0)
        entry = RB_NEXT(store_deadlines, &self->deadlines, entry);
    store_record *record = NULL;
    if (entry && !store_record_is_live(entry->record)) {
        store_exchange(self, entry, &record);
        remove_if_unused(self, entry);
    }
    return record;
}

void store_expire(store *self)
{
    for (store_record *record; (record = take_expired(self));)
        store_record_free(record);
}

static bool describe(const store_entry *entry, store_array *array)
{
    if (!entry || !store_record_is_live(entry->record))
        return false;
    store_record_read(entry->record, array);
    array->buffer = NULL;
    return true;
}

bool store_peek(store *self, const char *name, store_array *array)
{
    LOCK_FOR_SCOPE(&self->mutex);
    if (!describe(find(self, name), array))
        return false;
    array->traits.dims = array->traits.dims ? "" : NULL;
    array->traits.declaration = array->traits.declaration ? "" : NULL;
    return true;
}

void store_list(store *self, const char *prefix, const char *after, store_visitor *visit,
                void *closure)
{
    LOCK_FOR_SCOPE(&self->mutex);
    store_entry start = {.name = strcmp(after, prefix) > 0 ? after : prefix};
    store_entry *entry = RB_NFIND(store_tree, &self->tree, &start);
    for (; entry && strncmp(entry->name, prefix, strlen(prefix)) == 0;
         entry = RB_NEXT(store_tree, &self->tree, entry)) {
        store_array array;
        if (strcmp(entry->name, after) != 0 && describe(entry, &array) &&
            !visit(closure, entry->name, &array))
            break;
    }
}
