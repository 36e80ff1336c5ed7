/* What the GPU tests share: the devices, and arrays that have a twin on the host. */
#ifndef TESTS_UNIT_GPU_FIXTURES_H
#define TESTS_UNIT_GPU_FIXTURES_H

#include "tests/unit/copy/fixtures.h"

#include <tensorlayout/device.h>

/*
 * The first device of the backend that TEST_BACKEND names: "cuda" or, by default, "opencl". The
 * program skips if there is none.
 */
tl_device *test_device(void);

/* Opens that device once more, until the test ends. */
tl_device *test_second_device(size_t memory_limit);

/* Until the test ends, small arrays go in many pieces and many launches. */
void test_shrink_limits(tl_device *device);

/* A context that lasts until the test ends. */
tl_context *test_context(void);

#define CHECK_OK(cx, call) CHECK_THAT(call, "%s: %s", #call, (cx)->message)

/* The array where it is, or with a device, a copy there of all its bytes. */
tl_placed_view place(const struct array *array, tl_device *device);

/* Whether the placed array holds the bytes that `expected` has on the host. */
bool holds(const tl_placed_view *placed, const struct array *array, const char *expected);

/* The bytes of `to` after a copy by the index formula, which the CPU must agree with. Free them. */
char *expect_copy(const struct array *to, const struct array *from);

/* Checks a copy between the places given, where NULL is the host, and frees the arrays. */
bool check_placed_copy(struct array to, tl_device *to_device, struct array from,
                       tl_device *from_device);

#endif
