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

static int compare_timers(const store_timer *a, const store_timer *b)
{
    int64_t first = a->entry->record->expires_at, second = b->entry->record->expires_at;
    return first == second ? compare_entries(a->entry, b->entry) : first < second ? -1 : 1;
}

RB_GENERATE_INTERNAL(store_deadlines, store_timer, links, compare_timers, MAYBE_UNUSED)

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

store_entry *store_find(store *self, const char *name)
{
    return RB_FIND(store_tree, &self->tree, &(store_entry){.name = name});
}

/* An array's entry is charged with its record. A group may have none. */
static size_t charge_of_group(const char *key)
{
    return store_entry_size(key) + sizeof(store_group_entry) - sizeof(store_entry);
}

static void tidy_up(store *self, store_entry *entry)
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
        tidy_up(self, &group->entry);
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
        tidy_up(self, entry);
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
        tidy_up(self, entry);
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
    tidy_up(self, entry);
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

static void tally(store *self, const store_entry *entry, const store_record *record, int sign)
{
    store_group_entry *group = entry->group;
    if (store_record_is_saved(record)) {
        self->changes++;
        if (group)
            group->version = self->last_version;
    }
    if (!record || store_is_group_key(entry->name))
        return;
    self->count += (size_t)sign;
    if (group && store_record_is_saved(record)) {
        group->count += (size_t)sign;
        group->bytes += (size_t)sign * store_record_bytes(record);
    }
}

void store_exchange(store *self, store_entry *entry, store_record **record)
{
    store_record *old = entry->record;
    if (old && old->expires_at)
        RB_REMOVE(store_deadlines, &self->deadlines, store_record_timer(old));
    entry->record = *record;
    if (entry->record && entry->record->expires_at) {
        store_record_timer(entry->record)->entry = entry;
        RB_INSERT(store_deadlines, &self->deadlines, store_record_timer(entry->record));
    }
    *record = old;
    tally(self, entry, old, -1);
    tally(self, entry, entry->record, 1);
}

static bool is_in_use(const store_entry *entry)
{
    pthread_rwlock_t *group = entry->group ? entry->group->entry.lock : NULL;
    if (group && pthread_rwlock_tryrdlock(group) != 0)
        return true;
    if (group)
        pthread_rwlock_unlock(group);
    return entry->users > 0;
}

/* An entry that is in use is left for the next round. Its users already see it as absent. */
static store_record *take_expired(store *self)
{
    LOCK_FOR_SCOPE(&self->mutex);
    store_timer *timer = RB_MIN(store_deadlines, &self->deadlines);
    while (timer && !store_record_is_live(timer->entry->record) && is_in_use(timer->entry))
        timer = RB_NEXT(store_deadlines, &self->deadlines, timer);
    store_entry *entry = timer ? timer->entry : NULL;
    store_record *record = NULL;
    if (entry && !store_record_is_live(entry->record) && !is_in_use(entry)) {
        store_next_version(self);
        store_exchange(self, entry, &record);
        tidy_up(self, entry);
    }
    return record;
}

void store_expire(store *self)
{
    for (store_record *record; (record = take_expired(self));)
        store_record_free(record);
}

static bool describe(const store_entry *entry, int64_t now, store_array *array)
{
    const store_record *record = entry ? entry->record : NULL;
    if (!record || (record->expires_at && record->expires_at <= now))
        return false;
    store_record_read(record, array);
    return true;
}

bool store_peek(store *self, const char *name, store_array *array)
{
    LOCK_FOR_SCOPE(&self->mutex);
    if (!describe(store_find(self, name), store_now(), array))
        return false;
    array->buffer = NULL;
    array->traits.dims = array->traits.dims ? "" : NULL;
    array->traits.declaration = array->traits.declaration ? "" : NULL;
    return true;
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

typedef struct listing {
    const char *prefix, *after;
    store_visitor *visit;
    void *closure;
    int64_t now;
} listing;

static bool list_entry(void *closure, store_entry *entry)
{
    const listing *self = closure;
    store_array array;
    return strncmp(entry->name, self->prefix, strlen(self->prefix)) == 0 &&
           (strcmp(entry->name, self->after) == 0 || !describe(entry, self->now, &array) ||
            self->visit(self->closure, entry->name, &array));
}

void store_list(store *self, const char *prefix, const char *after, store_visitor *visit,
                void *closure)
{
    const char *start = strcmp(after, prefix) > 0 ? after : prefix;
    const char past_groups[] = {STORE_GROUP_MARK + 1, '\0'};
    store_walk(self, strcmp(start, past_groups) > 0 ? start : past_groups, list_entry,
               &(listing){prefix, after, visit, closure, store_now()});
}
