#include "lib/store/restore.h"

#include "lib/store/entry.h"
#include "lib/store/scope.h"

#include <sys/param.h>

static void install(store *self, store_entry *entry, store_record *record)
{
    LOCK_FOR_SCOPE(&self->mutex);
    record->buffer->published = true;
    store_exchange(self, entry, &record);
    store_record_free(record);
}

bool store_restore(tl_context *cx, store *self, const char *name, const store_array *array)
{
    store_entry *entry = store_enter(cx, self, name);
    if (!entry)
        return false;
    store_record *record = store_record_new(cx, array, store_entry_size(name));
    if (record)
        install(self, entry, record);
    store_leave(self, entry);
    return record != NULL;
}

void store_restore_last_version(store *self, int64_t version)
{
    LOCK_FOR_SCOPE(&self->mutex);
    self->last_version = MAX(self->last_version, version);
}

bool store_restore_metadata(tl_context *cx, store *self, const char *name, const char *metadata)
{
    store_txn txn;
    store_txn_begin(&txn, cx, self, true);
    bool restored = store_txn_lock_group(&txn, name) && store_txn_put_metadata(&txn, metadata) &&
                    store_txn_commit(&txn);
    store_txn_end(&txn);
    return restored;
}

static bool renew_version(void *closure, store_entry *entry)
{
    if (store_is_group_key(entry->name))
        entry->group->version = *(const int64_t *)closure;
    return store_is_group_key(entry->name);
}

void store_renew_groups(store *self)
{
    pthread_mutex_lock(&self->mutex);
    int64_t version = store_next_version(self);
    pthread_mutex_unlock(&self->mutex);
    store_walk(self, "", renew_version, &version);
}

void store_restore_group_version(store *self, const store_group *saved)
{
    char key[STORE_KEY_SIZE];
    LOCK_FOR_SCOPE(&self->mutex);
    const store_entry *entry = store_find(self, store_group_key(key, saved->name));
    if (entry && entry->group->count == saved->count)
        entry->group->version = saved->version;
}
