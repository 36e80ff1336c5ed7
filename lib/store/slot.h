/* A transaction's hold on one name. Private to the store. */
#ifndef STORE_SLOT_H
#define STORE_SLOT_H

#include "lib/store/entry.h"
#include "lib/store/txn.h"

typedef struct store_slot {
    const char *name;
    store_entry *entry; /* entered; NULL until it is locked, unless it was claimed by its entry */
    const store_record *found; /* what the name holds, unless that had expired when it was locked */
    store_record *draft;       /* what a changed name will hold; after the commit, what it held */
    store_access access;
    bool changed;
} store_slot;

/* Claims an entry that the caller has entered. On success the transaction will leave it. */
bool store_txn_claim_entry(store_txn *txn, store_entry *entry, store_access access);

/* Claims the group that has this name, or this member. */
bool store_txn_claim_group(store_txn *txn, const char *name, store_access access);

/* The name must be locked. */
store_slot *store_txn_slot(const store_txn *txn, const char *name);

/* Gives up every slot, with its draft. */
void store_txn_unlock(store_txn *txn);

#endif
