/* Fills a store that nobody uses yet with what a snapshot holds. */
#ifndef STORE_RESTORE_H
#define STORE_RESTORE_H

#include "lib/store/group.h"

/* The array keeps its version and its expiry. */
bool store_restore(tl_context *cx, store *self, const char *name, const store_array *array);
bool store_restore_metadata(tl_context *cx, store *self, const char *name, const char *metadata);
void store_restore_last_version(store *self, int64_t version);

/* Once all is restored, every group gets a new version. One that lost no member gets its own back.
 */
void store_renew_groups(store *self);
void store_restore_group_version(store *self, const store_group *saved);

#endif
