#include "lib/store/cut.h"

#include "lib/store/clock.h"
#include "lib/store/entry.h"
#include "lib/store/scope.h"

enum { LOOK_AGAIN_MILLISECONDS = 10 };

bool store_set_aside(tl_context *cx, store *self, store_entry *entry)
{
    if (!atomic_load(&self->is_cutting) || entry->cut == self->cut)
        return true;
    if (store_record_is_live(entry->record) && store_record_is_saved(entry->record)) {
        store_array array;
        store_record_read(entry->record, &array);
        entry->aside = store_record_new(cx, &array, 0);
        if (!entry->aside)
            return false;
        store_memory_lend(self->memory, array.buffer->charged);
    }
    entry->cut = self->cut;
    return true;
}

/* An entry that nobody else uses needs no waiting for. */
static bool must_wait_for(tl_context *cx, store *self, store_entry *entry)
{
    LOCK_FOR_SCOPE(&self->mutex);
    if (!entry->lock)
        store_set_aside(cx, self, entry);
    return entry->lock && entry->cut != self->cut;
}

/* A flow of writers can keep a reader out, but then the first of them has done the job. */
static bool see_set_aside(tl_context *cx, store *self, store_entry *entry)
{
    while (must_wait_for(cx, self, entry)) {
        struct timespec until = store_deadline(LOOK_AGAIN_MILLISECONDS * STORE_MILLISECOND);
        if (pthread_rwlock_timedrdlock(entry->lock, &until) != 0)
            continue;
        pthread_mutex_lock(&self->mutex);
        bool done = store_set_aside(cx, self, entry);
        pthread_mutex_unlock(&self->mutex);
        pthread_rwlock_unlock(entry->lock);
        return done;
    }
    return tl_ok(cx);
}

static store_record *take_aside(store *self, store_entry *entry)
{
    LOCK_FOR_SCOPE(&self->mutex);
    store_record *record = entry->aside;
    entry->aside = NULL;
    entry->cut = self->cut;
    return record;
}

static void begin_cut(store *self)
{
    LOCK_FOR_SCOPE(&self->mutex);
    self->cut++;
    self->version_at_cut = self->last_version;
    atomic_store(&self->is_cutting, true);
}

/* After a failure the walk goes on, only to let go of what was set aside. */
bool store_visit_cut(tl_context *cx, store *self, const store_cut_visitor *visit, void *closure)
{
    bool is_well = true;
    begin_cut(self);
    for (store_entry *entry = NULL; (entry = store_move_on(self, entry));) {
        is_well = is_well && see_set_aside(cx, self, entry);
        store_record *record = take_aside(self, entry);
        if (!record)
            continue;
        store_array array;
        store_record_read(record, &array);
        is_well =
            is_well && (store_is_group_key(entry->name)
                            ? visit->metadata(closure, entry->name + 1, array.traits.declaration)
                            : visit->array(closure, entry->name, &array));
        size_t lent = record->buffer->charged;
        store_record_free(record);
        store_memory_take_back(self->memory, lent);
    }
    atomic_store(&self->is_cutting, false);
    return is_well;
}

int64_t store_version_at_cut(store *self)
{
    LOCK_FOR_SCOPE(&self->mutex);
    return self->version_at_cut;
}

uint64_t store_count_changes(store *self)
{
    LOCK_FOR_SCOPE(&self->mutex);
    return self->changes;
}

store_contents_mark store_mark_contents(store *self, store_buffer *buffer)
{
    LOCK_FOR_SCOPE(&self->mutex);
    store_contents_mark mark = {self->last_version, buffer->reach, buffer->has_changed};
    buffer->has_changed = false;
    return mark;
}

int64_t store_last_version(store *self)
{
    LOCK_FOR_SCOPE(&self->mutex);
    return self->last_version;
}
