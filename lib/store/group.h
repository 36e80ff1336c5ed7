/*
 * Groups. In "group:key", the text before the first colon is the array's group. A group exists
 * while it has metadata, or a member that is not temp.
 */
#ifndef STORE_GROUP_H
#define STORE_GROUP_H

#include "lib/store/txn.h"

typedef struct store_group {
    const char *name;
    size_t count, bytes;  /* of the members that are not temp */
    int64_t version;      /* that of its last change, or 0 if it does not exist */
    const char *metadata; /* a JSON object, or NULL */
} store_group;

/* Called with the index locked. Returns whether to go on. */
typedef bool store_group_visitor(void *closure, const store_group *group);

/* Visits, in byte order, the groups whose names start with `prefix` and sort after `after`. */
void store_list_groups(store *self, const char *prefix, const char *after,
                       store_group_visitor *visit, void *closure);

int64_t store_group_version(store *self, const char *name);

/*
 * This must be the transaction's first lock. It keeps out all who write the group or its members,
 * so store_list then sees one version of them, and may pin their buffers.
 */
bool store_txn_lock_group(store_txn *txn, const char *name);

/* The rest speak of that group. */

void store_txn_group(store_txn *txn, store_group *group);

/* Claims every member for writing. Others may be claimed too, before store_txn_lock. */
bool store_txn_claim_members(store_txn *txn);

/* Once they are locked: the claimed names in order, and then NULL. */
const char *store_txn_member(const store_txn *txn, size_t place);

/* Plans to set the metadata, which must outlive the transaction, or with NULL to drop it. */
bool store_txn_put_metadata(store_txn *txn, const char *metadata);

#endif
