/* A scope's memory: chunks that are handed out in order and freed together. */
#include "lib/expr/scope.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_CHUNK = 16384 };

typedef struct chunk {
    struct chunk *older;
    size_t used, capacity;
    alignas(wide) char bytes[];
} chunk;

static chunk *chunk_new(tl_context *cx, chunk *older, size_t capacity)
{
    chunk *fresh = malloc(sizeof *fresh + capacity);
    if (fresh)
        *fresh = (chunk){older, 0, capacity};
    else
        tl_set_error(cx, TL_OUT_OF_MEMORY, "no memory for %zu bytes of expressions", capacity);
    return fresh;
}

static size_t aligned(size_t bytes)
{
    return (bytes + alignof(wide) - 1) & ~(alignof(wide) - 1);
}

static void *chunk_take(chunk *from, size_t bytes)
{
    void *taken = from->bytes + from->used;
    from->used += aligned(bytes);
    return taken;
}

tl_scope *scope_get(tl_context *cx)
{
    if (!tl_ok(cx))
        return NULL;
    if (cx->scope)
        return cx->scope;
    chunk *first = chunk_new(cx, NULL, aligned(sizeof(tl_scope)) + SMALLEST_CHUNK);
    if (!first)
        return NULL;
    cx->scope = chunk_take(first, sizeof(tl_scope));
    memset(cx->scope, 0, offsetof(tl_scope, symbols));
    cx->scope->chunk = first;
    return cx->scope;
}

static bool grow(tl_context *cx, tl_scope *scope, size_t bytes)
{
    size_t capacity = (bytes + scope->bytes / 4 + SMALLEST_CHUNK) / SMALLEST_CHUNK * SMALLEST_CHUNK;
    if (scope->bytes + capacity > TL_MAX_SCOPE_BYTES)
        return tl_fail(cx, TL_TOO_COMPLEX, "the expressions take more than the limit of %d bytes",
                       TL_MAX_SCOPE_BYTES);
    chunk *fresh = chunk_new(cx, scope->chunk, capacity);
    if (!fresh)
        return false;
    scope->chunk = fresh;
    scope->bytes += capacity;
    return true;
}

void *scope_allocate(tl_context *cx, size_t bytes)
{
    tl_scope *scope = cx->scope && tl_ok(cx) ? cx->scope : scope_get(cx);
    if (!scope || (bytes > scope->chunk->capacity - scope->chunk->used && !grow(cx, scope, bytes)))
        return NULL;
    return chunk_take(scope->chunk, bytes);
}

static void free_newest_chunk(tl_scope *scope)
{
    chunk *newest = scope->chunk;
    scope->chunk = newest->older;
    scope->bytes -= newest->capacity;
    free(newest);
}

void tl_scope_clear(tl_context *cx)
{
    if (!cx->scope)
        return;
    while (cx->scope->chunk->older)
        free_newest_chunk(cx->scope);
    free(cx->scope->chunk); /* which holds the scope itself */
    cx->scope = NULL;
}

trial trial_begin(tl_context *cx)
{
    tl_scope *scope = cx->scope;
    if (!scope)
        return (trial){.was_ok = tl_ok(cx)};
    return (trial){tl_ok(cx), scope->chunk, scope->chunk->used, scope->newest};
}

static void rewind_scope(tl_scope *scope, trial begun)
{
    for (; scope->newest != begun.newest; scope->newest = scope->newest->older)
        scope->buckets[scope->newest->bucket] = scope->newest->next_in_bucket;
    while (scope->chunk != begun.chunk)
        free_newest_chunk(scope);
    scope->chunk->used = begun.used;
}

bool trial_end(tl_context *cx, trial begun)
{
    if (begun.chunk)
        rewind_scope(cx->scope, begun);
    bool ok = tl_ok(cx);
    if (begun.was_ok && !ok)
        tl_recover(cx);
    return ok;
}
