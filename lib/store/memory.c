#include "lib/store/memory.h"

#include "lib/store/clock.h"
#include "lib/store/heap.h"
#include "lib/store/scope.h"

#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    OVERDRAFT = 16 << 20,
    HUGE_PAGE = STORE_SMALLEST_MAPPING,
    CACHE_LINE = 64,
    MOST_EXAMINED = 512, /* idle blocks, in one search */
    IDLE_SECONDS = 10,
    AUDIT_STEP = 4 << 20,
};

/* Faulting in fresh pages costs several times the copy that fills them, so blocks are reused. */
typedef struct idle_block {
    struct idle_block *next;
    size_t bytes;
    int64_t idle_since;
} idle_block;

struct store_memory {
    pthread_mutex_t mutex; /* guards the next three lines; no system call is made under it */
    size_t limit, used, idle, lent;
    atomic_size_t waste; /* resident holes in the heap, which count against the limit too */
    idle_block *pool;    /* newest first; each header lies in its own block */

    atomic_size_t unaudited; /* bytes reserved and released since the waste was measured */
    int64_t trimmed_at;      /* by store_memory_trim, which one thread calls */
    store_heap heap;
};

store_memory *store_memory_new(tl_context *cx, size_t limit)
{
    store_memory *memory = store_calloc(cx, 1, sizeof *memory);
    if (memory)
        *memory = (store_memory){.mutex = PTHREAD_MUTEX_INITIALIZER, .limit = limit};
    return memory;
}

/* Smaller ones come from the heap, because the system allows only so many mappings. */
static bool is_mapping(size_t bytes)
{
    return bytes >= STORE_SMALLEST_MAPPING;
}

static void give_back_all(store_memory *memory, idle_block *list)
{
    while (list) {
        idle_block *next = list->next;
        if (is_mapping(list->bytes)) {
            munmap(list, list->bytes);
        } else {
            store_heap_note_freed(&memory->heap, list->bytes);
            memory->unaudited += list->bytes;
            free(list);
        }
        list = next;
    }
}

void store_memory_free(store_memory *memory)
{
    if (memory)
        give_back_all(memory, memory->pool);
    free(memory);
}

size_t store_memory_limit(const store_memory *memory)
{
    return memory->limit;
}

size_t store_memory_used(store_memory *memory)
{
    LOCK_FOR_SCOPE(&memory->mutex);
    return memory->used;
}

static void move_out_of_pool(store_memory *memory, idle_block **link, idle_block **list)
{
    idle_block *block = *link;
    *link = block->next;
    memory->idle -= block->bytes;
    block->next = *list;
    *list = block;
}

static bool fits(size_t taken, size_t bytes, size_t ceiling)
{
    return taken <= ceiling && bytes <= ceiling - taken;
}

/* The mutex is held. */
static bool require_room(tl_context *cx, const store_memory *memory, size_t bytes, size_t ceiling)
{
    size_t taken = memory->used + memory->waste;
    if (fits(taken, bytes, ceiling))
        return true;
    if (memory->lent && fits(taken - MIN(memory->lent, taken), bytes, ceiling))
        return tl_fail(cx, TL_BUSY, "a snapshot holds the memory that this needs");
    if (bytes > memory->limit)
        return tl_fail(cx, TL_OUT_OF_MEMORY, "%zu bytes can never fit in %zu; raise --max-memory",
                       bytes, memory->limit);
    if (bytes == 0)
        return tl_fail(cx, TL_OUT_OF_MEMORY,
                       "this would take the memory in use to %zu bytes, past the limit of %zu; "
                       "delete arrays or raise --max-memory",
                       taken, memory->limit);
    return tl_fail(cx, TL_OUT_OF_MEMORY,
                   "%zu more bytes do not fit: %zu of %zu are in use; delete arrays or raise "
                   "--max-memory",
                   bytes, taken, memory->limit);
}

static bool take_room(tl_context *cx, store_memory *memory, size_t bytes, idle_block **evicted)
{
    LOCK_FOR_SCOPE(&memory->mutex);
    size_t overdraft = bytes <= STORE_PETTY_BYTES ? OVERDRAFT : 0;
    if (!require_room(cx, memory, bytes, memory->limit + overdraft))
        return false;
    memory->used += bytes;
    memory->unaudited += bytes;
    while (memory->pool && memory->used + memory->waste + memory->idle > memory->limit)
        move_out_of_pool(memory, &memory->pool, evicted);
    return true;
}

static void audit(store_memory *memory)
{
    pthread_mutex_lock(&memory->mutex);
    size_t accounted = memory->used + memory->idle;
    pthread_mutex_unlock(&memory->mutex);
    size_t waste = store_heap_measure_waste(&memory->heap, accounted);
    LOCK_FOR_SCOPE(&memory->mutex);
    memory->waste = waste;
}

static void trim_heap(store_memory *memory)
{
    if (store_heap_is_worth_a_trim(&memory->heap))
        store_heap_trim(&memory->heap);
    audit(memory);
}

static bool has_room(store_memory *memory, size_t bytes)
{
    LOCK_FOR_SCOPE(&memory->mutex);
    return fits(memory->used + memory->waste, bytes, memory->limit);
}

/* A trim is slow, so a request pays for one only if the waste would keep its bytes out. */
static void settle_waste(store_memory *memory, size_t bytes)
{
    if (memory->unaudited >= AUDIT_STEP && atomic_exchange(&memory->unaudited, 0) >= AUDIT_STEP)
        audit(memory);
    if (memory->waste && !has_room(memory, bytes))
        trim_heap(memory);
}

bool store_memory_reserve(tl_context *cx, store_memory *memory, size_t bytes)
{
    settle_waste(memory, bytes);
    idle_block *evicted = NULL;
    bool reserved = take_room(cx, memory, bytes, &evicted);
    give_back_all(memory, evicted);
    return reserved;
}

void store_memory_release(store_memory *memory, size_t bytes)
{
    store_heap_note_freed(&memory->heap, bytes);
    LOCK_FOR_SCOPE(&memory->mutex);
    memory->used -= bytes;
    memory->unaudited += bytes;
}

bool store_memory_has_room(store_memory *memory, size_t bytes)
{
    settle_waste(memory, bytes);
    return has_room(memory, bytes);
}

void store_memory_lend(store_memory *memory, size_t bytes)
{
    LOCK_FOR_SCOPE(&memory->mutex);
    memory->lent += bytes;
}

void store_memory_take_back(store_memory *memory, size_t bytes)
{
    LOCK_FOR_SCOPE(&memory->mutex);
    memory->lent -= bytes;
}

void store_memory_overdraw(store_memory *memory, size_t bytes)
{
    LOCK_FOR_SCOPE(&memory->mutex);
    memory->used += bytes;
}

bool store_memory_require_within_limit(tl_context *cx, store_memory *memory)
{
    settle_waste(memory, 0);
    LOCK_FOR_SCOPE(&memory->mutex);
    return require_room(cx, memory, 0, memory->limit);
}

/* A mapping that is too long is cut to size, unless that would throw most of it away. */
static bool suits(size_t size, size_t wanted)
{
    return size == wanted || (is_mapping(wanted) && size > wanted && size / 2 <= wanted);
}

static idle_block *take_idle(store_memory *memory, size_t bytes)
{
    LOCK_FOR_SCOPE(&memory->mutex);
    idle_block **best = NULL, **link = &memory->pool, *taken = NULL;
    for (int i = 0; *link && i < MOST_EXAMINED && !(best && (*best)->bytes == bytes); i++) {
        if (suits((*link)->bytes, bytes) && (!best || (*link)->bytes < (*best)->bytes))
            best = link;
        link = &(*link)->next;
    }
    if (best) {
        move_out_of_pool(memory, best, &taken);
        memory->used += bytes;
    }
    return taken;
}

/* Only an aligned range can be backed by huge pages, which make the first touch cheap. */
static void *map_aligned(size_t bytes)
{
    char *area =
        mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED)
        return NULL;
    size_t lead = -(uintptr_t)area % HUGE_PAGE;
    if (lead)
        munmap(area, lead);
    munmap(area + lead + bytes, HUGE_PAGE - lead);
    madvise(area + lead, bytes, MADV_HUGEPAGE);
    return area + lead;
}

static void *give_up(tl_context *cx, store_memory *memory, size_t reserved)
{
    store_memory_release(memory, reserved);
    tl_set_error(cx, TL_OUT_OF_MEMORY, "the system refused %zu bytes of memory", reserved);
    return NULL;
}

static void *obtain(size_t bytes, bool zeroed)
{
    if (is_mapping(bytes))
        return map_aligned(bytes);
    void *block = aligned_alloc(CACHE_LINE, bytes);
    return block && zeroed ? memset(block, 0, bytes) : block;
}

void *store_memory_take(tl_context *cx, store_memory *memory, size_t *bytes, bool zeroed)
{
    *bytes = roundup(*bytes, (size_t)getpagesize());
    idle_block *idle = zeroed && is_mapping(*bytes) ? NULL : take_idle(memory, *bytes);
    if (idle) {
        if (idle->bytes > *bytes)
            munmap((char *)idle + *bytes, idle->bytes - *bytes);
        return zeroed ? memset(idle, 0, *bytes) : idle;
    }
    if (!store_memory_reserve(cx, memory, *bytes))
        return NULL;
    void *block = obtain(*bytes, zeroed);
    return block ? block : give_up(cx, memory, *bytes);
}

void *store_memory_remap(tl_context *cx, store_memory *memory, void *pages, size_t old_bytes,
                         size_t *bytes)
{
    *bytes = roundup(MAX(*bytes, old_bytes), (size_t)getpagesize());
    if (!store_memory_reserve(cx, memory, *bytes - old_bytes))
        return NULL;
    void *place = store_memory_require_within_limit(cx, memory) ? map_aligned(*bytes) : NULL;
    if (place && mremap(pages, old_bytes, *bytes, MREMAP_MAYMOVE | MREMAP_FIXED, place) == place)
        return place;
    /* A failed mremap may have unmapped `place`, which another thread could now own. */
    return give_up(cx, memory, *bytes - old_bytes);
}

size_t store_memory_cut(store_memory *memory, void *pages, size_t old_bytes, size_t bytes)
{
    bytes = roundup(bytes, (size_t)getpagesize());
    if (bytes >= old_bytes || munmap((char *)pages + bytes, old_bytes - bytes) != 0)
        return old_bytes;
    store_memory_release(memory, old_bytes - bytes);
    return bytes;
}

void store_memory_put_back(store_memory *memory, void *pages, size_t bytes)
{
    idle_block *block = pages;
    *block = (idle_block){.bytes = bytes, .idle_since = store_now()};
    LOCK_FOR_SCOPE(&memory->mutex);
    block->next = memory->pool;
    memory->pool = block;
    memory->used -= bytes;
    memory->idle += bytes;
}

static idle_block *take_stale(store_memory *memory)
{
    LOCK_FOR_SCOPE(&memory->mutex);
    idle_block *stale = NULL;
    for (idle_block **link = &memory->pool; *link;) {
        if (store_now() - (*link)->idle_since > IDLE_SECONDS * STORE_SECOND)
            move_out_of_pool(memory, link, &stale);
        else
            link = &(*link)->next;
    }
    return stale;
}

void store_memory_trim(store_memory *memory)
{
    give_back_all(memory, take_stale(memory));
    settle_waste(memory, 0);
    if (memory->waste && store_now() - memory->trimmed_at > IDLE_SECONDS * STORE_SECOND) {
        trim_heap(memory);
        memory->trimmed_at = store_now();
    }
}
