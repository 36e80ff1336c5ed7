/* A list of pinned arrays, on their way into a group or out in a reply. It is kept in a text. */
#ifndef API_MEMBERS_H
#define API_MEMBERS_H

#include "api/text.h"
#include "lib/store/record.h"

typedef struct member {
    store_record *record; /* NULL for one that is skipped */
    const char *name;     /* lasts only until the request is answered */
    tl_dtype file_dtype;
    size_t start, end; /* among the file's elements, in bytes */
} member;

static inline size_t members_count(const text *list)
{
    return list->length / sizeof(member);
}

static inline member *members_at(const text *list, size_t place)
{
    return (member *)(void *)list->bytes + place;
}

/* The array may be NULL. The result lasts until the next is added, and is NULL on failure. */
member *members_add(tl_context *cx, text *list, const char *name, const store_array *array);

void members_sort(text *list, int (*compare)(const void *a, const void *b));
void members_free(text *list);

/* Asking a checkpoint for a type converts only its floats. `wanted` may be NULL. */
tl_dtype members_converted_type(tl_dtype dtype, const tl_dtype *wanted);

#endif
