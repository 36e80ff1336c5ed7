/* The objects that are alive, and memory of both kinds. */
#include "tests/gpu/double/double.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 256, JUNK_BYTES = 1 << 20 };

/* No address of the host has this bit, so to read a device's address there is to crash. */
static const CUdeviceptr DEVICE_BIT = 1ULL << 62;

static struct object *objects;

/* The size is exact, so that the sanitizers see a kernel that strays by one byte. */
struct object *object_new(enum object_kind kind, size_t size)
{
    struct object *object = malloc(sizeof *object);
    void *bytes;
    INSIST(object && size > 0 && posix_memalign(&bytes, ALIGNMENT, size) == 0);
    memset(bytes, 0xA5, size < JUNK_BYTES ? size : JUNK_BYTES);
    *object = (struct object){objects, kind, current_context(), bytes, size, 0};
    cuda_double_control()->objects++;
    return objects = object;
}

static struct object **link_to(enum object_kind kind, const void *start, size_t size)
{
    struct object **link = &objects;
    while (*link && (uintptr_t)start - (uintptr_t)(*link)->bytes >= (*link)->size)
        link = &(*link)->next;
    struct object *live = *link;
    INSIST(live && live->kind == kind && live->context == current_context());
    INSIST(size <= live->size - (size_t)((const char *)start - live->bytes));
    return link;
}

struct object *object_holding(enum object_kind kind, const void *start, size_t size)
{
    return *link_to(kind, start, size);
}

void object_free(enum object_kind kind, const void *start)
{
    struct object **link = link_to(kind, start, 1), *object = *link;
    INSIST(object->bytes == start && object->users == 0);
    *link = object->next;
    free(object->bytes);
    free(object);
    cuda_double_control()->objects--;
}

char *behind(CUdeviceptr address)
{
    INSIST(address & DEVICE_BIT);
    char *bytes;
    address ^= DEVICE_BIT;
    memcpy(&bytes, &address, sizeof bytes);
    return bytes;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    ENTER();
    if (cuda_double_control()->is_full)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *dptr = (uintptr_t)object_new(DEVICE_MEMORY, bytesize)->bytes | DEVICE_BIT;
    cuda_double_control()->allocations++;
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    LOCK_FOR_SCOPE(&driver_lock);
    object_free(DEVICE_MEMORY, behind(dptr));
    return next_outcome();
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags)
{
    ENTER();
    INSIST(Flags == 0);
    *pp = object_new(PINNED_MEMORY, bytesize)->bytes;
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *p)
{
    LOCK_FOR_SCOPE(&driver_lock);
    object_free(PINNED_MEMORY, p);
    return next_outcome();
}
