#include "api/json/arena.h"

#include <string.h>
#include <sys/param.h>

enum { SMALLEST_BLOCK = 16 << 10, USUAL_LARGEST_BLOCK = 2 << 20 };

static _Thread_local arena *current;

static bool add_block(arena *self, size_t needed)
{
    size_t size = self->blocks ? MIN(2 * self->blocks->bytes, USUAL_LARGEST_BLOCK) : SMALLEST_BLOCK;
    size = MAX(size, sizeof(store_buffer *) + needed);
    store_buffer *block = store_buffer_new(self->cx, self->memory, size, STORE_UNSET);
    if (!block)
        return false;
    memcpy(block->data, &self->blocks, sizeof(store_buffer *));
    self->blocks = block;
    self->next = block->data + sizeof(store_buffer *);
    self->end = block->data + size;
    return true;
}

void *arena_allocate(arena *self, size_t size)
{
    size = roundup(size, alignof(void *));
    if (size > (size_t)(self->end - self->next) && !add_block(self, size)) {
        if (self->escape)
            _longjmp(*self->escape, 1);
        return NULL;
    }
    self->next += size;
    return self->next - size;
}

char *arena_print(arena *self, const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *text = arena_allocate(self, size);
    if (text)
        vsnprintf(text, size, format, again);
    va_end(again);
    va_end(arguments);
    return text;
}

static void *allocate(size_t size)
{
    return arena_allocate(current, size);
}

static void forget(void *block)
{
    (void)block;
}

void arena_install(void)
{
    json_set_alloc_funcs(allocate, forget);
}

void arena_init(arena *self, tl_context *cx, store_memory *memory)
{
    self->cx = cx;
    self->memory = memory;
    self->blocks = NULL;
    self->escape = NULL;
    arena_clear(self);
}

void arena_clear(arena *self)
{
    for (store_buffer *block; (block = self->blocks); store_buffer_unref(block))
        memcpy(&self->blocks, block->data, sizeof(store_buffer *));
    self->next = self->first;
    self->end = self->first + sizeof self->first;
}

arena *arena_enter(arena *self)
{
    self->outer = current;
    return current = self;
}

void arena_leave(arena **self)
{
    current = (*self)->outer;
}

store_memory *arena_memory(void)
{
    return current->memory;
}

/*
 * jansson's lexer ignores some failures to allocate, and then reads past its token. So it never
 * sees one: the jump leaves behind nothing but memory in the arena.
 */
json_t *arena_parse(const char *bytes, size_t length, size_t flags, json_error_t *error)
{
    jmp_buf escape;
    current->escape = &escape;
    if (_setjmp(escape)) {
        current->escape = NULL;
        return NULL;
    }
    json_t *root = json_loadb(bytes, length, flags, error);
    current->escape = NULL;
    return root;
}
