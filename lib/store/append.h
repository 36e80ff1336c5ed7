/* Growing an array along its unbounded axis. */
#ifndef STORE_APPEND_H
#define STORE_APPEND_H

#include "lib/store/txn.h"

/*
 * Plans to add `slabs`, which have the array's shape on every other axis. Capacity grows
 * geometrically and the slabs land past every reader's end, so an append costs what it adds.
 */
bool store_append(store_txn *txn, const char *name, const store_array *slabs);

/* Plans to shorten it, to a length that it has. A buffer that is then mostly spare is given up. */
bool store_truncate(store_txn *txn, const char *name, int64_t length);

/* After the commit: does so where the buffer lies, if there was no room for a smaller one. */
void store_give_up_spare_room(store_txn *txn, const char *name);

#endif
