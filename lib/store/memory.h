/* The memory budget, and the pool of large blocks that shares it. */
#ifndef STORE_MEMORY_H
#define STORE_MEMORY_H

#include "lib/store/allocate.h"

/*
 * A reservation up to this size may overdraw the budget a little, so that a full store can still
 * be read and edited. A commit refuses to keep anything new while the budget is overdrawn.
 */
enum { STORE_PETTY_BYTES = 256 << 10 };

typedef struct store_memory store_memory;

store_memory *store_memory_new(tl_context *cx, size_t limit);
void store_memory_free(store_memory *memory);

size_t store_memory_limit(const store_memory *memory);

/* Idle blocks do not count: they give way as soon as the room is wanted. */
size_t store_memory_used(store_memory *memory);

/* Fails with TL_OUT_OF_MEMORY, or with TL_BUSY if the end of a snapshot may make the room. */
bool store_memory_reserve(tl_context *cx, store_memory *memory, size_t bytes);
void store_memory_release(store_memory *memory, size_t bytes);

/* Whether so many bytes would fit just now, with no overdraft. */
bool store_memory_has_room(store_memory *memory, size_t bytes);

/* These bracket the time for which a snapshot keeps memory in use. */
void store_memory_lend(store_memory *memory, size_t bytes);
void store_memory_take_back(store_memory *memory, size_t bytes);

/* Reserves whatever the limit says, for bookkeeping that must not fail. */
void store_memory_overdraw(store_memory *memory, size_t bytes);
bool store_memory_require_within_limit(tl_context *cx, store_memory *memory);

enum { STORE_SMALLEST_MAPPING = 2 << 20 };

/*
 * Reserves a block of at least *bytes, and sets *bytes to the real size. Unless `zeroed`, it may
 * hold an earlier array's contents.
 */
void *store_memory_take(tl_context *cx, store_memory *memory, size_t *bytes, bool zeroed);
void store_memory_put_back(store_memory *memory, void *pages, size_t bytes);

/* Lengthens a block that is a mapping, without a copy. It may move. NULL leaves it as it was. */
void *store_memory_remap(tl_context *cx, store_memory *memory, void *pages, size_t old_bytes,
                         size_t *bytes);

/* Gives the end of a mapping back to the system, and returns its new size. */
size_t store_memory_cut(store_memory *memory, void *pages, size_t old_bytes, size_t bytes);

/* Returns to the system the memory that has lain idle for long. */
void store_memory_trim(store_memory *memory);

#endif
