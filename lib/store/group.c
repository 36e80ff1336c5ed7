#include "lib/store/group.h"

#include "lib/store/scope.h"
#include "lib/store/slot.h"

#include <stdio.h>

/* The mutex is held. */
static store_group describe(const store_entry *entry)
{
    const store_group_entry *group = entry->group;
    return (store_group){entry->name + 1, group->count, group->bytes,
                         entry->record || group->count ? group->version : 0,
                         entry->record ? entry->record->traits.declaration : NULL};
}

typedef struct listing {
    const char *prefix, *after;
    store_group_visitor *visit;
    void *closure;
} listing;

static bool list_entry(void *closure, store_entry *entry)
{
    const listing *self = closure;
    if (!store_is_group_key(entry->name))
        return false;
    store_group group = describe(entry);
    return strncmp(group.name, self->prefix, strlen(self->prefix)) == 0 &&
           (!group.version || strcmp(group.name, self->after) <= 0 ||
            self->visit(self->closure, &group));
}

void store_list_groups(store *self, const char *prefix, const char *after,
                       store_group_visitor *visit, void *closure)
{
    char start[STORE_KEY_SIZE];
    snprintf(start, sizeof start, "%c%s", STORE_GROUP_MARK,
             strcmp(after, prefix) > 0 ? after : prefix);
    store_walk(self, start, list_entry, &(listing){prefix, after, visit, closure});
}

int64_t store_group_version(store *self, const char *name)
{
    char key[STORE_KEY_SIZE];
    LOCK_FOR_SCOPE(&self->mutex);
    const store_entry *entry = store_find(self, store_group_key(key, name));
    return entry ? describe(entry).version : 0;
}

bool store_txn_lock_group(store_txn *txn, const char *name)
{
    return store_txn_claim_group(txn, name, STORE_WRITE) && store_txn_lock(txn);
}

void store_txn_group(store_txn *txn, store_group *group)
{
    LOCK_FOR_SCOPE(&txn->store->mutex);
    *group = describe(txn->slots->entry);
}

static bool claim_member(void *closure, store_entry *entry)
{
    store_txn *txn = closure;
    if (entry->group != txn->slots->entry->group)
        return false;
    if (!entry->record)
        return true;
    if (!store_txn_claim_entry(txn, entry, STORE_WRITE))
        return false;
    entry->users++;
    return store_equip(txn->cx, entry);
}

bool store_txn_claim_members(store_txn *txn)
{
    char start[STORE_KEY_SIZE];
    snprintf(start, sizeof start, "%s:", txn->slots->name + 1);
    store_walk(txn->store, start, claim_member, txn);
    return tl_ok(txn->cx);
}

const char *store_txn_member(const store_txn *txn, size_t place)
{
    return place + 1 < txn->locked_count ? txn->slots[place + 1].name : NULL;
}

bool store_txn_put_metadata(store_txn *txn, const char *metadata)
{
    if (!metadata) {
        store_txn_delete(txn, txn->slots->name);
        return true;
    }
    store_array holder = {.traits.declaration = metadata, .layout.rank = 1};
    return store_txn_allocate(txn, &holder, STORE_UNSET) &&
           store_txn_put(txn, txn->slots->name, &holder);
}
