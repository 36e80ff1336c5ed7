#include "lib/store/heap.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum { ALLOWANCE = 24 << 20, WORTH_A_TRIM = 4 << 20 };

/* What no file backs, or 0 if the system does not say. */
static size_t resident_bytes(void)
{
    char figures[128] = "", *next = figures;
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t length = read(file, figures, sizeof figures - 1);
    close(file);
    size_t pages[3]; /* mapped, resident, and resident but shared */
    for (int i = 0; i < 3; i++)
        pages[i] = strtoul(next, &next, 10);
    return length > 0 ? (pages[1] - pages[2]) * (size_t)getpagesize() : 0;
}

/* The excess alone would also count what a GPU's driver holds. */
size_t store_heap_measure_waste(store_heap *self, size_t accounted)
{
    size_t resident = resident_bytes();
    size_t excess = resident - MIN(resident, accounted + ALLOWANCE);
    size_t holes = atomic_load(&self->holes) + (store_heap_is_worth_a_trim(self) ? self->freed : 0);
    return MIN(excess, holes);
}

void store_heap_trim(store_heap *self)
{
    atomic_store(&self->freed, 0);
    malloc_trim(0);
    atomic_store(&self->holes, mallinfo2().fordblks);
}

bool store_heap_is_worth_a_trim(const store_heap *self)
{
    return atomic_load(&self->freed) >= WORTH_A_TRIM;
}
