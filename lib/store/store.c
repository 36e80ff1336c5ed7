#include "lib/store/clock.h"
#include "lib/store/entry.h"
#include "lib/store/scope.h"

#include <stdlib.h>
#include <string.h>

static int compare_timers(const store_timer *a, const store_timer *b)
{
    int64_t first = a->entry->record->expires_at, second = b->entry->record->expires_at;
    return first == second ? strcmp(a->entry->name, b->entry->name) : first < second ? -1 : 1;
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
        store_tidy_up(self, entry);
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
