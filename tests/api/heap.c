#include "tests/api/heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* These run while ASan is still starting. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))

/* A sanitizer and glibc each export their allocator under a second name. */
#define DECLARE_ORIGINAL(name)                                                               \
    __typeof__(name) sanitizer_##name __asm__("__interceptor_" #name) __attribute__((weak)); \
    __typeof__(name) glibc_##name __asm__("__libc_" #name)
#define ORIGINAL(name) (sanitizer_##name ? sanitizer_##name : glibc_##name)

DECLARE_ORIGINAL(malloc);
DECLARE_ORIGINAL(calloc);
DECLARE_ORIGINAL(realloc);
DECLARE_ORIGINAL(memalign);
DECLARE_ORIGINAL(free);

void sanitizer_disable(void) __asm__("__lsan_disable") __attribute__((weak));
void sanitizer_enable(void) __asm__("__lsan_enable") __attribute__((weak));

static _Atomic int64_t attempts, first_to_fail, last_to_fail, blocks, mapped_bytes;
static _Thread_local bool is_spared;

void heap_fail(int64_t nth, bool lasting)
{
    first_to_fail = nth ? attempts + nth : INT64_MAX;
    last_to_fail = lasting ? INT64_MAX : first_to_fail;
}

bool heap_recover(void)
{
    last_to_fail = 0;
    return attempts >= first_to_fail;
}

void heap_excuse_leaks(bool excuses)
{
    void (*tell_sanitizer)(void) = excuses ? sanitizer_disable : sanitizer_enable;
    if (tell_sanitizer)
        tell_sanitizer();
}

int64_t heap_in_use(void)
{
    return mapped_bytes + (sanitizer_malloc ? 0 : blocks);
}

UNCHECKED static bool fails(void)
{
    if (is_spared)
        return false;
    int64_t attempt = ++attempts;
    if (attempt < first_to_fail || attempt > last_to_fail)
        return false;
    errno = ENOMEM;
    return true;
}

UNCHECKED static void *counted(void *block)
{
    blocks += block != NULL;
    return block;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved

UNCHECKED void *malloc(size_t size)
{
    return fails() ? NULL : counted(ORIGINAL(malloc)(size));
}

UNCHECKED void *calloc(size_t count, size_t size)
{
    return fails() ? NULL : counted(ORIGINAL(calloc)(count, size));
}

UNCHECKED void *realloc(void *block, size_t size)
{
    return !block ? malloc(size) : fails() ? NULL : ORIGINAL(realloc)(block, size);
}

UNCHECKED void *reallocarray(void *block, size_t count, size_t size)
{
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? NULL : realloc(block, bytes);
}

UNCHECKED void *aligned_alloc(size_t alignment, size_t size)
{
    return fails() ? NULL : counted(ORIGINAL(memalign)(alignment, size));
}

UNCHECKED int posix_memalign(void **block, size_t alignment, size_t size)
{
    *block = aligned_alloc(alignment, size);
    return *block ? 0 : ENOMEM;
}

UNCHECKED void free(void *block)
{
    blocks -= block != NULL;
    ORIGINAL(free)(block);
}

UNCHECKED void *mmap(void *address, size_t length, int protection, int flags, int file,
                     off_t offset)
{
    void *pages = fails() ? MAP_FAILED : mmap64(address, length, protection, flags, file, offset);
    mapped_bytes += pages == MAP_FAILED ? 0 : (int64_t)length;
    return pages;
}

/* The store only moves pages onto a mapping that it has made, so this gets no new memory. */
UNCHECKED void *mremap(void *pages, size_t length, size_t new_length, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    void *place = va_arg(arguments, void *);
    va_end(arguments);
    mapped_bytes -= (int64_t)length;
    return syscall(SYS_mremap, pages, length, new_length, flags, place) == -1 ? MAP_FAILED : place;
}

UNCHECKED int munmap(void *address, size_t length)
{
    mapped_bytes -= (int64_t)length;
    return (int)syscall(SYS_munmap, address, length);
}

/* ASan calls this in each new thread, and aborts if it fails. */
UNCHECKED int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
    is_spared = true;
    __typeof__(pthread_getattr_np) *original = dlsym(RTLD_NEXT, "pthread_getattr_np");
    int error = original(thread, attributes);
    is_spared = false;
    return error;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
