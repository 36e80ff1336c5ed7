/*
 * Makes allocations fail on demand. It replaces malloc, its kin and mmap for the whole process, so
 * it reaches into every library, with or without ASan.
 */
#ifndef TESTS_API_HEAP_H
#define TESTS_API_HEAP_H

#include <stdbool.h>
#include <stdint.h>

/* Fails the nth allocation from now, counting from 1 (0 fails none), and if `lasting`, all that
 * follow it. */
void heap_fail(int64_t nth, bool lasting);

/* Stops that, and returns whether any allocation failed. */
bool heap_recover(void);

/* From `true` until `false`, ASan does not mind if what this thread allocates is lost. */
void heap_excuse_leaks(bool excuses);

/* The blocks and mapped bytes in use. Under ASan, which finds lost blocks, only the bytes. */
int64_t heap_in_use(void);

#endif
