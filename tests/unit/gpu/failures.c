/* The host's side of CUDA, against the driver's double. */
#include "lib/copy/gpu/device.h"
#include "tests/gpu/double/control.h"
#include "tests/unit/gpu/fixtures.h"

#include <stdlib.h>
#include <string.h>

static const int64_t shape[] = {40, 36}, transposed[] = {1, 40};

static struct cuda_control *driver;

__attribute__((constructor)) static void choose_the_double(void)
{
    setenv("TEST_BACKEND", "cuda", true);
    driver = cuda_double_control();
}

static void fail_after(long calls, bool for_good)
{
    driver->failing_call = driver->calls + calls;
    driver->stays_failed = for_good;
}

/* Returns whether the failure was reached. */
static bool stop_failing(void)
{
    bool reached = driver->calls >= driver->failing_call;
    driver->failing_call = driver->stays_failed = 0;
    return reached;
}

static void check_cause(tl_context *cx)
{
    CHECK_THAT(cx->status == TL_DEVICE_FAILED && strstr(cx->message, "cuda:0"), "%s: %s",
               tl_status_name(cx->status), cx->message);
    tl_recover(cx);
}

/* The self-test repeats the same few calls, so a quick run samples the middle of them. */
TEST(opening_survives_each_failure)
{
    tl_context *cx = test_context();
    long objects = driver->objects, start = driver->calls, opened = 0;
    tl_device_close(tl_device_open(cx, TL_DEVICE_CUDA, 0, 0, NULL));
    long calls = driver->calls - start;
    for (long call = 1; call <= calls;
         call += call < 120 || call > calls - 100 ? 1 : test_rounds(17, 1)) {
        fail_after(call, call % 4 == 0);
        tl_device *device = tl_device_open(cx, TL_DEVICE_CUDA, 0, 0, NULL);
        if (!device)
            check_cause(cx);
        opened += device != NULL;
        tl_device_close(device);
        CHECK(stop_failing());
        REQUIRE(CHECK_INT(driver->objects, objects));
    }
    CHECK(opened > 0 && opened < calls / 8); /* only failures to free are passed over */
}

TEST(a_broken_driver_is_told_from_a_missing_one)
{
    tl_context *cx = test_context();
    CHECK_INT(tl_device_count(cx, TL_DEVICE_CUDA), CUDA_DOUBLE_DEVICES);
    fail_after(1, false);
    CHECK_INT(tl_device_count(cx, TL_DEVICE_CUDA), 0);
    CHECK(stop_failing() && strstr(cx->message, "cuInit"));
}

TEST(a_device_that_copies_wrongly_is_refused)
{
    tl_context *cx = test_context();
    long objects = driver->objects;
    driver->miscopies = true;
    CHECK(!tl_device_open(cx, TL_DEVICE_CUDA, 0, 0, NULL) && strstr(cx->message, "self-test"));
    driver->miscopies = false;
    CHECK_INT(driver->objects, objects);
}

/* A copy either fails and says so, or is right. Returns whether the failure was reached. */
static bool check_failing_copy(tl_device *to_device, tl_device *from_device, long call)
{
    tl_context *cx = test_context();
    struct array to = array_new(TL_INT32, 2, shape, NULL);
    struct array from = array_new(TL_INT32, 2, shape, transposed);
    char *expected = expect_copy(&to, &from);
    tl_placed_view target = place(&to, to_device), source = place(&from, from_device);
    tl_device_trim(test_device());
    fail_after(call, false);
    bool succeeded = tl_device_copy(cx, test_device(), &target, &source), reached = stop_failing();
    if (succeeded)
        CHECK(holds(&target, &to, expected));
    else
        check_cause(cx);
    CHECK(succeeded != reached && holds(&source, &from, from.begin));
    tl_device_buffer_free(target.buffer);
    tl_device_buffer_free(source.buffer);
    array_free(&to);
    array_free(&from);
    free(expected);
    return reached;
}

TEST(copies_survive_each_failure)
{
    tl_device *places[] = {NULL, test_device(), test_second_device(0)};
    test_shrink_limits(places[1]);
    tl_device_trim(places[1]);
    long objects = driver->objects;
    for (int pair = 0; pair < 9; pair++) {
        long call = 1;
        while (check_failing_copy(places[pair % 3], places[pair / 3], call))
            call++;
        CHECK(call > 6);
    }
    tl_device_trim(places[1]);
    tl_device_trim(places[2]);
    CHECK_INT(driver->objects, objects);
}

TEST(lists_survive_each_failure)
{
    tl_context *cx = test_context();
    tl_device_buffer *buffer = tl_device_buffer_new(cx, test_device(), 100);
    for (long call = 1, reached = true; reached; call++) {
        int64_t addresses[] = {7, 99}, written = call, read = 0;
        fail_after(call, false);
        bool succeeded =
            tl_device_scatter(cx, buffer, &(tl_element_list){&written, TL_INT8, addresses, 2, 0}) &&
            tl_device_gather(cx, &(tl_element_list){&read, TL_INT8, addresses, 2, 0}, buffer);
        reached = stop_failing();
        CHECK(succeeded ? !reached && read == written : reached);
        if (!succeeded)
            check_cause(cx);
    }
    tl_device_buffer_free(buffer);
}

TEST(a_device_that_keeps_failing_is_lost)
{
    tl_context *cx = test_context();
    struct array array = array_new(TL_INT32, 2, shape, transposed);
    tl_device *device = test_second_device(0);
    tl_placed_view host = place(&array, NULL), placed = place(&array, device);
    fail_after(1, true);
    CHECK(!tl_device_copy(cx, NULL, &placed, &host) && stop_failing());
    check_cause(cx);
    CHECK(tl_device_describe(device).is_lost);
    CHECK(!tl_device_copy(cx, NULL, &host, &placed) && strstr(cx->message, "lost"));
    tl_device_buffer_free(placed.buffer);
    array_free(&array);
}

TEST(freed_memory_is_reused_until_its_room_is_wanted)
{
    tl_context *cx = test_context();
    tl_device *device = test_second_device(1 << 20);
    long objects = driver->objects, allocations = driver->allocations;
    for (size_t bytes = 600000; bytes < 600010; bytes++)
        tl_device_buffer_free(tl_device_buffer_new(cx, device, bytes));
    CHECK_INT(driver->allocations, allocations + 1);

    tl_device_buffer *larger = tl_device_buffer_new(cx, device, 900000);
    CHECK_INT(driver->objects, objects + 1);
    long calls = driver->calls;
    tl_device_buffer_free(larger);
    CHECK_INT(driver->calls, calls);

    driver->is_full = true;
    CHECK(!tl_device_buffer_new(cx, device, 1000) && cx->status == TL_OUT_OF_MEMORY);
    driver->is_full = false;
    CHECK_INT(driver->objects, objects);
}

TEST(a_repeated_value_is_uploaded_once)
{
    tl_context *cx = test_context();
    struct array to = array_new(TL_INT32, 2, shape, NULL);
    struct array row = array_new(TL_INT32, 2, shape, (int64_t[]){0, -1});
    tl_placed_view target = place(&to, test_device()), source = place(&row, NULL);
    long uploaded = driver->uploaded;
    CHECK(tl_device_copy(cx, NULL, &target, &source));
    CHECK_INT(driver->uploaded - uploaded, (int64_t)row.size);
    tl_device_buffer_free(target.buffer);
    array_free(&to);
    array_free(&row);
}

static bool is_faster(int64_t side, int64_t row_stride, int64_t column_stride)
{
    tl_layout layout = {2, tl_int(0), {tl_int(side), tl_int(side)}, {tl_int(side), tl_int(1)}};
    tl_view to = {NULL, TL_COMPLEX128, layout}, from = to;
    from.layout.strides[0] = tl_int(row_stride);
    from.layout.strides[1] = tl_int(column_stride);
    return tl_device_is_faster(test_device(), &to, &from);
}

TEST(a_verdict_is_timed_once_and_kept_for_copies_like_its_sample)
{
    atomic_char *verdict = &test_device()->verdicts[TL_COMPLEX128][TL_COMPLEX128][true];
    *verdict = GPU_UNTIMED;
    test_device()->seconds_per_byte = 0;
    fail_after(1, false);
    CHECK(!is_faster(1024, 1, 1024) && stop_failing() && *verdict == GPU_UNTIMED);
    is_faster(1024, 1, 1024);
    CHECK(*verdict != GPU_UNTIMED);

    long calls = driver->calls;
    *verdict = GPU_FASTER;
    CHECK(is_faster(2048, 1, 2048));
    CHECK(!is_faster(512, 1, 512) && !is_faster(2048, 2, 4096) && !is_faster(2048, 2048, 1));
    CHECK_INT(driver->calls, calls);
}

TEST(a_device_behind_a_slow_bus_is_not_even_tried)
{
    tl_device *device = test_device();
    atomic_char *verdict = &device->verdicts[TL_COMPLEX128][TL_COMPLEX128][true];
    *verdict = GPU_UNTIMED;
    device->seconds_per_byte = 1;
    long calls = driver->calls;
    CHECK(!is_faster(1024, 1, 1024) && *verdict == GPU_SLOWER);
    CHECK_INT(driver->calls, calls);
}
