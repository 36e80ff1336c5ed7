/* A state directory that lasts for one scope. It is in memory, where a sync costs nothing. */
#ifndef TESTS_API_SCRATCH_H
#define TESTS_API_SCRATCH_H

#include <stddef.h>
#include <stdint.h>

typedef struct scratch {
    char path[32];
} scratch;

scratch scratch_new(void);
void scratch_remove(scratch *self);

#define SCRATCH_FOR_SCOPE(name) \
    __attribute__((cleanup(scratch_remove))) scratch name = scratch_new()

void scratch_write(const scratch *self, const char *name, const void *bytes, size_t length);

/* A digest of the names and contents of its files. */
uint64_t scratch_digest(const scratch *self);

#endif
