/* Between the store and its state directory, in each direction. */
#ifndef STORE_STATE_SNAPSHOT_H
#define STORE_STATE_SNAPSHOT_H

#include "lib/store/cut.h"
#include "lib/store/devices.h"
#include "lib/store/state/folder.h"
#include "lib/store/state/manifest.h"

/* Data moves in chunks that stay in the cache between the checksum and the system call. */
enum { SNAPSHOT_CHUNK = 512 << 10 };

typedef struct snapshot_ends {
    store *store;
    store_memory *memory;
    const store_devices *devices;
    manifest_checker *check;
    folder folder;
    uint32_t round;         /* counts the attempts to save */
    uint64_t bytes_written; /* by all of them */
} snapshot_ends;

/*
 * Writes the buffers that have changed, and a new manifest. With `compacts` it also moves buffers
 * out of files that are small or mostly dead. On failure the last snapshot stands.
 */
bool snapshot_save(tl_context *cx, snapshot_ends *ends, bool compacts);

/* Fills an empty store. An array whose device is missing goes to the host. Writes nothing. */
bool snapshot_load(tl_context *cx, snapshot_ends *ends);

#endif
