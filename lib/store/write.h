/*
 * Writes into an existing array. An unshared buffer is written in place, so that a write costs
 * the bytes written; a shared one is copied first, and so is any on a device.
 */
#ifndef STORE_WRITE_H
#define STORE_WRITE_H

#include "lib/store/txn.h"

/*
 * The array as a write will find it: regions and addresses refer to this layout. An array that
 * repeats addresses is made dense.
 */
bool store_write_target(store_txn *txn, const char *name, store_array *target);

/* Plans to write `values`, as they were before the transaction, to a region of their shape. */
bool store_write_region(store_txn *txn, const char *name, const tl_layout *region,
                        const store_array *values);

/* Plans to write packed values to addresses, which must outlive the commit. The last one wins. */
bool store_write_elements(store_txn *txn, const char *name, const int64_t *addresses,
                          const store_array *values);

#endif
