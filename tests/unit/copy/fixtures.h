/* What the copy tests share: engines, guarded arrays, and the index formula. */
#ifndef TESTS_UNIT_COPY_FIXTURES_H
#define TESTS_UNIT_COPY_FIXTURES_H

#include "tests/support/test.h"

#include <tensorlayout/copy.h>

/*
 * For each instruction set that this processor has: an engine as users get it, and engines of one
 * and two threads that treat every copy as a large one. The list ends with NULL.
 */
tl_engine *const *test_engines(void);

/* A view of memory that has an inaccessible page on each side, and touches one of them. */
struct array {
    tl_view view;
    char *begin;
    size_t size;
    void *mapping;
    size_t mapping_size;
};

/* The contents are random. A NULL `strides` means row-major. */
struct array array_new(tl_dtype dtype, int rank, const int64_t *shape, const int64_t *strides);
void array_free(struct array *array);

/* Strides of an array whose axes are permuted and sometimes flipped, stepped or padded. */
void random_strides(int64_t *strides, int rank, const int64_t *shape, bool may_broadcast);

/* Sizes that are short, around a power of two, or long, with a product of at most `most`. */
int random_shape(int64_t *shape, int most_rank, int64_t most);

/* A type to convert to, which is usually the same. */
tl_dtype random_target(tl_dtype from);

int64_t count_of(const tl_view *view);

/* The element at a position in row-major order. */
char *element_at(const tl_view *view, int64_t position);

void convert_element(char *to, tl_dtype to_type, const char *from, tl_dtype from_type);

/* Checks that each engine writes what the index formula does, and nothing else. */
bool check_copy(const struct array *to, const struct array *from);

#endif
