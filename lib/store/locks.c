/* How a transaction claims and locks its names. */
#include "lib/store/clock.h"
#include "lib/store/scope.h"
#include "lib/store/slot.h"

#include <assert.h>

enum {
    BRIEF_NANOSECONDS = 50000, /* about what a hand-over to another thread costs */
    /* Threads that sleep on a lock keep writers from starving, but must leave some for work. */
    MOST_BLOCKED = 3,
};

static bool add_slot(store_txn *txn, store_slot slot)
{
    if (!store_make_room(txn->cx, &txn->slots, txn->slot_count, sizeof slot))
        return false;
    txn->slots[txn->slot_count++] = slot;
    return true;
}

bool store_txn_claim_entry(store_txn *txn, store_entry *entry, store_access access)
{
    return add_slot(txn, (store_slot){.name = entry->name, .entry = entry, .access = access});
}

bool store_txn_claim_group(store_txn *txn, const char *name, store_access access)
{
    char key[STORE_KEY_SIZE];
    store_group_key(key, name);
    if (txn->last_group && strcmp(txn->last_group, key) == 0)
        return true;
    store_entry *entry = store_enter(txn->cx, txn->store, key);
    if (!entry)
        return false;
    if (!store_txn_claim_entry(txn, entry, access)) {
        store_leave(txn->store, entry);
        return false;
    }
    txn->last_group = entry->name;
    return true;
}

bool store_txn_claim(store_txn *txn, const char *name, store_access access)
{
    bool writes_member = access == STORE_WRITE && store_group_length(name);
    return (!writes_member || store_txn_claim_group(txn, name, STORE_READ)) &&
           add_slot(txn, (store_slot){.name = name, .access = access});
}

static int compare_slots(const void *a, const void *b)
{
    return strcmp(((const store_slot *)a)->name, ((const store_slot *)b)->name);
}

static void merge_into(store_txn *txn, store_slot *kept, const store_slot *repeat)
{
    if (repeat->access == STORE_WRITE)
        kept->access = STORE_WRITE;
    if (!kept->entry)
        kept->entry = repeat->entry;
    else if (repeat->entry)
        store_leave(txn->store, repeat->entry);
}

static void merge_claims(store_txn *txn)
{
    if (txn->slot_count - txn->locked_count < 2)
        return;
    store_slot *last = txn->slots + txn->locked_count, *end = txn->slots + txn->slot_count;
    qsort(last, (size_t)(end - last), sizeof *last, compare_slots);
    for (const store_slot *each = last + 1; each < end; each++) {
        if (compare_slots(last, each) != 0)
            *++last = *each;
        else
            merge_into(txn, last, each);
    }
    txn->slot_count = (size_t)(last - txn->slots) + 1;
}

static bool acquire_briefly(pthread_rwlock_t *lock, bool writes)
{
    if ((writes ? pthread_rwlock_trywrlock : pthread_rwlock_tryrdlock)(lock) == 0)
        return true;
    struct timespec until = store_deadline(BRIEF_NANOSECONDS);
    return (writes ? pthread_rwlock_timedwrlock : pthread_rwlock_timedrdlock)(lock, &until) == 0;
}

static bool acquire_patiently(store *in, pthread_rwlock_t *lock, bool writes)
{
    bool acquired = atomic_fetch_add(&in->blocked, 1) < MOST_BLOCKED &&
                    (writes ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(lock) == 0;
    atomic_fetch_sub(&in->blocked, 1);
    return acquired;
}

static bool lock_slot(store_txn *txn, store_slot *slot)
{
    if (!slot->entry && !(slot->entry = store_enter(txn->cx, txn->store, slot->name)))
        return false;
    store_entry *entry = slot->entry;
    bool writes = slot->access == STORE_WRITE;
    if (!acquire_briefly(entry->lock, writes) &&
        !(txn->patient && acquire_patiently(txn->store, entry->lock, writes))) {
        slot->entry = NULL;
        (txn->patient ? store_give_up : store_leave)(txn->store, entry);
        return tl_fail(txn->cx, TL_BUSY, "the array is locked");
    }
    slot->found = store_record_is_live(entry->record) ? entry->record : NULL;
    return true;
}

/* One hold of the mutex, so that no cut begins or ends between two of the names. */
static bool set_aside_for_cut(store_txn *txn)
{
    LOCK_FOR_SCOPE(&txn->store->mutex);
    for (size_t i = 0; i < txn->slot_count; i++)
        if (txn->slots[i].access == STORE_WRITE &&
            !store_set_aside(txn->cx, txn->store, txn->slots[i].entry))
            return false;
    return true;
}

bool store_txn_lock(store_txn *txn)
{
    merge_claims(txn);
    for (; txn->locked_count < txn->slot_count; txn->locked_count++)
        if (!lock_slot(txn, &txn->slots[txn->locked_count]))
            return false;
    return !atomic_load(&txn->store->is_cutting) || set_aside_for_cut(txn);
}

store_slot *store_txn_slot(const store_txn *txn, const char *name)
{
    store_slot *slot = bsearch(&(store_slot){.name = name}, txn->slots, txn->locked_count,
                               sizeof *slot, compare_slots);
    assert(slot);
    return slot;
}

static void unlock_slot(store_slot *slot)
{
    const store_record *record = slot->entry->record;
    if (record && record->buffer->being_written)
        record->buffer->being_written = false;
    store_record_free(slot->draft);
    pthread_rwlock_unlock(slot->entry->lock);
}

/* Groups go last, so that their next holder meets no write that is still being tidied up. */
void store_txn_unlock(store_txn *txn)
{
    for (size_t i = txn->slot_count; i-- > 0;) {
        if (i < txn->locked_count)
            unlock_slot(&txn->slots[i]);
        if (txn->slots[i].entry)
            store_leave(txn->store, txn->slots[i].entry);
    }
    free(txn->slots);
}
