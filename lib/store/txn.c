#include "lib/store/txn.h"

#include "lib/store/clock.h"
#include "lib/store/scope.h"
#include "lib/store/slot.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* This takes some tens of microseconds, as a hand-over to another thread and back does. */
enum { BRIEF_COST = 2 << 20 };

typedef struct store_scratch {
    struct store_scratch *next;
    store_buffer *buffer;
} store_scratch;

void store_txn_begin(store_txn *txn, tl_context *cx, store *in, bool patient)
{
    *txn = (store_txn){.cx = cx, .store = in, .patient = patient};
}

/* References go before locks, so that the next writer finds its buffer unshared. */
void store_txn_end(store_txn *txn)
{
    store_steps_clear(&txn->steps);
    for (store_scratch *scratch = txn->scratch, *next; scratch; scratch = next) {
        next = scratch->next;
        store_buffer_unref(scratch->buffer);
        free(scratch);
    }
    store_txn_unlock(txn);
    store_txn_begin(txn, txn->cx, txn->store, txn->patient);
}

bool store_txn_require_patience(store_txn *txn)
{
    return txn->patient || tl_fail(txn->cx, TL_BUSY, "the work is long");
}

static bool read_if_present(const store_record *record, store_array *array)
{
    if (record)
        store_record_read(record, array);
    return record != NULL;
}

bool store_txn_before(const store_txn *txn, const char *name, store_array *array)
{
    return read_if_present(store_txn_slot(txn, name)->found, array);
}

bool store_txn_after(const store_txn *txn, const char *name, store_array *array)
{
    const store_slot *slot = store_txn_slot(txn, name);
    return read_if_present(slot->changed ? slot->draft : slot->found, array);
}

static int count_references(const store_record *record, const store_buffer *buffer)
{
    return record && record->buffer == buffer;
}

bool store_txn_is_sole_holder(const store_txn *txn, const char *name, const store_buffer *buffer)
{
    const store_slot *slot = store_txn_slot(txn, name);
    return atomic_load(&buffer->references) ==
           count_references(slot->found, buffer) + count_references(slot->draft, buffer);
}

static void set_draft(store_slot *slot, store_record *draft)
{
    assert(slot->access == STORE_WRITE);
    store_record_free(slot->draft);
    slot->draft = draft;
    slot->changed = true;
}

bool store_txn_put(store_txn *txn, const char *name, const store_array *array)
{
    store_record *draft = store_record_draft(txn->cx, array, store_entry_size(name));
    if (draft)
        set_draft(store_txn_slot(txn, name), draft);
    return draft != NULL;
}

void store_txn_delete(store_txn *txn, const char *name)
{
    set_draft(store_txn_slot(txn, name), NULL);
}

/* Takes over the reference. */
static bool hold(store_txn *txn, store_buffer *buffer)
{
    store_scratch *scratch = store_calloc(txn->cx, 1, sizeof *scratch);
    if (!scratch) {
        store_buffer_unref(buffer);
        return false;
    }
    *scratch = (store_scratch){txn->scratch, buffer};
    txn->scratch = scratch;
    return true;
}

static bool may_wait_for(store_txn *txn, const tl_device *device)
{
    return !device || store_txn_require_patience(txn);
}

bool store_txn_allocate(store_txn *txn, store_array *array, store_contents contents)
{
    return may_wait_for(txn, array->device) &&
           store_array_allocate(txn->cx, txn->store->memory, array, contents) &&
           hold(txn, array->buffer);
}

char *store_txn_scratch(store_txn *txn, size_t bytes)
{
    store_buffer *buffer = store_buffer_new(txn->cx, txn->store->memory, bytes, STORE_ZEROED);
    return buffer && hold(txn, buffer) ? buffer->data : NULL;
}

bool store_txn_copy(store_txn *txn, store_phase phase, const store_array *to,
                    const store_array *from)
{
    /* To choose who makes a long copy, a sample may be timed on the device. */
    bool is_long = txn->steps.offload.device && store_steps_cost_of(to) > BRIEF_COST;
    return (!is_long || store_txn_require_patience(txn)) &&
           store_steps_copy(txn->cx, &txn->steps, txn->store->engine, phase, to, from);
}

bool store_txn_duplicate_on(store_txn *txn, store_array *array, tl_dtype dtype, tl_order order,
                            tl_device *device)
{
    store_array copy = *array;
    if (!tl_dtype_require_convertible(txn->cx, array->dtype, dtype) ||
        !store_array_dense(txn->cx, &copy, dtype, tl_layout_shape(&array->layout), order))
        return false;
    copy.device = device;
    if (!store_txn_allocate(txn, &copy, STORE_UNSET) ||
        !store_txn_copy(txn, STORE_READING, &copy, array))
        return false;
    *array = copy;
    return true;
}

bool store_txn_duplicate(store_txn *txn, store_array *array, tl_dtype dtype, tl_order order)
{
    return store_txn_duplicate_on(txn, array, dtype, order, array->device);
}

bool store_txn_rehouse(store_txn *txn, store_array *array, tl_device *device, bool keep_contents)
{
    store_array old, fresh;
    store_array_storage(array, &old);
    fresh = old;
    fresh.device = device;
    if (!store_txn_allocate(txn, &fresh, STORE_UNSET))
        return false;
    array->buffer = fresh.buffer;
    array->device = device;
    return !keep_contents || store_txn_copy(txn, STORE_READING, &fresh, &old);
}

bool store_txn_gather(store_txn *txn, const store_array *values, const store_array *from,
                      const int64_t *addresses)
{
    tl_element_list list = store_array_list(from, addresses, values);
    return may_wait_for(txn, from->device) && store_buffer_gather(txn->cx, &list, from->buffer);
}

static bool adds_to_store(const store_slot *slot)
{
    const store_record *draft = slot->draft, *old = slot->entry->record;
    return draft && (!old || !draft->buffer->published || draft->charged > old->charged);
}

/* Once a buffer is published, other threads read these fields, so only a change is written. */
static void publish_buffer(const store_record *record)
{
    store_buffer *buffer = record->buffer;
    store_array array;
    store_range reach, known = buffer->reach;
    store_record_read(record, &array);
    store_array_reach(&array, &reach);
    if (reach.end > 0 && (reach.start < known.start || reach.end > known.end)) {
        buffer->reach.start = known.end ? MIN(reach.start, known.start) : reach.start;
        buffer->reach.end = MAX(reach.end, known.end);
        buffer->has_changed = true;
    }
    if (buffer->being_written)
        buffer->has_changed = true;
    if (!buffer->published)
        buffer->published = true;
}

static void publish_slot(store_txn *txn, store_slot *slot, int64_t *now)
{
    if (slot->draft) {
        int64_t ttl = slot->draft->traits.ttl;
        if (ttl && !*now)
            *now = store_now();
        slot->draft->expires_at = ttl ? *now + ttl : 0;
        slot->draft->version = txn->version;
        publish_buffer(slot->draft);
    }
    store_exchange(txn->store, slot->entry, &slot->draft);
    slot->found = slot->entry->record;
    slot->changed = false;
}

static void publish(store_txn *txn)
{
    LOCK_FOR_SCOPE(&txn->store->mutex);
    int64_t now = 0; /* read once, so that arrays written together expire together */
    txn->version = store_next_version(txn->store);
    for (size_t i = 0; i < txn->slot_count; i++)
        if (txn->slots[i].changed)
            publish_slot(txn, &txn->slots[i], &now);
}

bool store_txn_commit(store_txn *txn)
{
    bool is_long = txn->steps.cost > BRIEF_COST || txn->cx->out_of_work;
    if (is_long && !store_txn_require_patience(txn))
        return false;
    bool changes = false, adds = false;
    for (size_t i = 0; i < txn->slot_count; i++) {
        store_slot *slot = &txn->slots[i];
        if (slot->draft && !store_record_settle(txn->cx, &slot->draft))
            return false;
        changes |= slot->changed;
        adds |= adds_to_store(slot);
    }
    if ((adds && !store_memory_require_within_limit(txn->cx, txn->store->memory)) ||
        !store_steps_run(txn->cx, &txn->steps))
        return false;
    if (changes)
        publish(txn);
    return true;
}
