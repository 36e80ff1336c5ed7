/*
 * Where jansson's trees live. A tree takes up to 80 times the memory of its text, so it is charged
 * to the budget. An arena is freed whole, which also spares each node a malloc and a free.
 *
 * jansson may be called only while the thread is inside an arena.
 */
#ifndef API_JSON_ARENA_H
#define API_JSON_ARENA_H

#include "lib/store/buffer.h"

#include <jansson.h>
#include <setjmp.h>
#include <stdalign.h>

enum { ARENA_FIRST_SIZE = 4 << 10 };

typedef struct arena {
    tl_context *cx; /* is told why an allocation failed */
    store_memory *memory;
    struct arena *outer;
    store_buffer *blocks; /* each starts with a pointer to the one before */
    char *next, *end;
    jmp_buf *escape;
    alignas(void *) char first[ARENA_FIRST_SIZE];
} arena;

/* Sets jansson's allocator, for the whole process. */
void arena_install(void);

void arena_init(arena *self, tl_context *cx, store_memory *memory);
void arena_clear(arena *self);

/* These last until the arena is cleared. NULL on failure. */
void *arena_allocate(arena *self, size_t size);
char *arena_print(arena *self, const char *format, ...) __attribute__((format(printf, 2, 3)));

arena *arena_enter(arena *self);
void arena_leave(arena **self);

#define IN_ARENA_FOR_SCOPE(self) \
    __attribute__((cleanup(arena_leave), unused)) struct arena *entered_ = arena_enter(self)

/* An arena for trees that end with the scope. */
#define ARENA_FOR_SCOPE(cx, memory)                       \
    __attribute__((cleanup(arena_clear))) arena scratch_; \
    arena_init(&scratch_, cx, memory);                    \
    IN_ARENA_FOR_SCOPE(&scratch_)

/* The budget of the arena that the thread is in. */
store_memory *arena_memory(void);

/* As json_loadb. If memory runs out, the arena's context says so, and `error` is not set. */
json_t *arena_parse(const char *bytes, size_t length, size_t flags, json_error_t *error);

#endif
