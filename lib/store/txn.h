/*
 * A transaction: the one way to read and change arrays.
 *
 * Claim the names, lock them, plan the changes, commit, and end. Planning reserves all the memory
 * and touches nothing, so a transaction that fails or is not committed changes nothing. Every
 * array that a transaction hands out stays valid until it ends.
 *
 * An impatient transaction, made for an event thread, fails with TL_BUSY instead of waiting for
 * a lock or a device, or doing long work. Run it again, patiently, on a thread that can afford to.
 * A patient one fails that way only if many wait for locks already, or if a snapshot holds the
 * memory that it needs. Run it again when the store's waker is called, or the snapshot has ended.
 */
#ifndef STORE_TXN_H
#define STORE_TXN_H

#include "lib/store/steps.h"
#include "lib/store/store.h"

typedef enum store_access { STORE_READ, STORE_WRITE } store_access;

typedef struct store_txn {
    tl_context *cx;
    store *store;
    bool patient;
    struct store_slot *slots; /* one a name; sorted once they are locked */
    size_t slot_count, locked_count;
    const char *last_group; /* the key of the one that was claimed last */
    struct store_scratch *scratch;
    store_steps steps;
    int64_t version; /* what the commit gave to every array that it changed */
} store_txn;

void store_txn_begin(store_txn *txn, tl_context *cx, store *in, bool patient);

/* Gives up the locks, the scratch buffers and any plans. Ending twice is harmless. */
void store_txn_end(store_txn *txn);

/* The name must outlive the transaction. It may be claimed more than once. */
bool store_txn_claim(store_txn *txn, const char *name, store_access access);
bool store_txn_lock(store_txn *txn);

/* Fails with TL_BUSY unless the transaction is patient. */
bool store_txn_require_patience(store_txn *txn);

/* The array as it was before the transaction. False, with no error, if there was none. */
bool store_txn_before(const store_txn *txn, const char *name, store_array *array);

/* The same, with the changes planned so far. */
bool store_txn_after(const store_txn *txn, const char *name, store_array *array);

/* Whether nothing but this name holds the buffer. That stays so while it is locked for writing. */
bool store_txn_is_sole_holder(const store_txn *txn, const char *name, const store_buffer *buffer);

/* Plans to store an array, sharing its buffer. */
bool store_txn_put(store_txn *txn, const char *name, const store_array *array);
void store_txn_delete(store_txn *txn, const char *name);

/* Gives an array that has its type, layout and device a buffer, held until the transaction ends. */
bool store_txn_allocate(store_txn *txn, store_array *array, store_contents contents);

/* Zeroed bytes that last until the transaction ends. */
char *store_txn_scratch(store_txn *txn, size_t bytes);

/* Plans a copy between arrays of one shape. */
bool store_txn_copy(store_txn *txn, store_phase phase, const store_array *to,
                    const store_array *from);

/* Replaces `array` by a dense copy of it, which is filled at the commit. */
bool store_txn_duplicate(store_txn *txn, store_array *array, tl_dtype dtype, tl_order order);

/* The same, where the copy is to be on another device, or with NULL on the host. */
bool store_txn_duplicate_on(store_txn *txn, store_array *array, tl_dtype dtype, tl_order order,
                            tl_device *device);

/* Gives `array` a fresh buffer on that device, with the same layout and, if wanted, contents. */
bool store_txn_rehouse(store_txn *txn, store_array *array, tl_device *device, bool keep_contents);

/* Reads the elements at `addresses` now, into `values`: packed, of their type and on the host. */
bool store_txn_gather(store_txn *txn, const store_array *values, const store_array *from,
                      const int64_t *addresses);

/* Runs the planned copies, then publishes every change at once. */
bool store_txn_commit(store_txn *txn);

#endif
