#include "tests/unit/gpu/fixtures.h"

#include "lib/copy/gpu/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SKIPPED = 77 };

static tl_device *first_device;

static void destroy_context(void *cx)
{
    tl_context_destroy(cx);
}

tl_context *test_context(void)
{
    tl_context *cx = test_allocate(sizeof *cx);
    tl_context_init(cx);
    test_defer(destroy_context, cx);
    return cx;
}

static tl_device *open_device(size_t memory_limit)
{
    const char *backend = getenv("TEST_BACKEND") ?: "opencl";
    tl_device_kind kind = strcmp(backend, "cuda") == 0 ? TL_DEVICE_CUDA : TL_DEVICE_OPENCL_ANY;
    tl_context *cx = test_context();
    if (tl_device_count(cx, kind) == 0 && tl_ok(cx)) {
        printf("\nthere is no %s device\n", backend);
        exit(SKIPPED);
    }
    tl_device *device = tl_device_open(cx, kind, 0, memory_limit, NULL);
    REQUIRE(CHECK_OK(cx, device != NULL));
    return device;
}

tl_device *test_device(void)
{
    if (!first_device) {
        first_device = open_device(0);
        printf("[on %s] ", tl_device_describe(first_device).model);
    }
    return first_device;
}

static void close_device(void *device)
{
    CHECK_INT((int64_t)tl_device_describe(device).memory_used, 0);
    tl_device_close(device);
}

tl_device *test_second_device(size_t memory_limit)
{
    tl_device *device = open_device(memory_limit);
    test_defer(close_device, device);
    return device;
}

static void restore_limits(void *argument)
{
    tl_device *device = argument;
    device->stage_bytes = GPU_STAGE_BYTES;
    device->longest_span = GPU_LONGEST_SPAN;
}

void test_shrink_limits(tl_device *device)
{
    device->stage_bytes = 2000;
    device->longest_span = 3000;
    test_defer(restore_limits, device);
}

static tl_placed_view bytes_of(tl_device_buffer *buffer, size_t size)
{
    return (tl_placed_view){buffer,
                            {NULL, TL_UINT8, {1, tl_int(0), {tl_int((int64_t)size)}, {tl_int(1)}}}};
}

tl_placed_view place(const struct array *array, tl_device *device)
{
    tl_placed_view placed = {NULL, array->view};
    if (!device)
        return placed;
    tl_context cx;
    tl_context_init(&cx);
    placed.buffer = tl_device_buffer_new(&cx, device, array->size);
    placed.view.data = NULL;
    placed.view.layout.offset.constant -=
        (array->begin - (char *)array->view.data) / (int64_t)tl_dtype_size(array->view.dtype);
    tl_placed_view bytes = bytes_of(placed.buffer, array->size);
    tl_piece piece = {array->begin, TL_UINT8, 0, (int64_t)array->size};
    CHECK_OK(&cx, placed.buffer && tl_device_unpack(&cx, &bytes, &piece));
    tl_context_destroy(&cx);
    return placed;
}

bool holds(const tl_placed_view *placed, const struct array *array, const char *expected)
{
    if (!placed->buffer)
        return memcmp(array->begin, expected, array->size) == 0;
    tl_context cx;
    tl_context_init(&cx);
    tl_placed_view bytes = bytes_of(placed->buffer, array->size);
    tl_piece piece = {malloc(array->size + 1), TL_UINT8, 0, (int64_t)array->size};
    bool same = piece.data && CHECK_OK(&cx, tl_device_pack(&cx, &piece, &bytes)) &&
                memcmp(piece.data, expected, array->size) == 0;
    free(piece.data);
    tl_context_destroy(&cx);
    return same;
}

static tl_view moved_view(const struct array *array, char *begin)
{
    tl_view view = array->view;
    view.data = begin + ((char *)view.data - array->begin);
    return view;
}

char *expect_copy(const struct array *to, const struct array *from)
{
    char *expected = malloc(2 * to->size + 1);
    if (!expected)
        abort();
    tl_view by_formula = moved_view(to, memcpy(expected, to->begin, to->size));
    tl_view by_engine = moved_view(to, memcpy(expected + to->size, to->begin, to->size));
    for (int64_t i = 0, count = count_of(&to->view); i < count; i++)
        convert_element(element_at(&by_formula, i), to->view.dtype, element_at(&from->view, i),
                        from->view.dtype);
    tl_context cx;
    tl_context_init(&cx);
    CHECK(tl_copy(&cx, NULL, &by_engine, &from->view) &&
          memcmp(expected, expected + to->size, to->size) == 0);
    tl_context_destroy(&cx);
    return expected;
}

static void describe(const tl_placed_view *placed, char *text, size_t capacity)
{
    size_t length = (size_t)snprintf(text, capacity, "%s %s ", placed->buffer ? "device" : "host",
                                     tl_dtype_name(placed->view.dtype));
    tl_layout_print(&placed->view.layout, text + length, capacity - length);
}

bool check_placed_copy(struct array to, tl_device *to_device, struct array from,
                       tl_device *from_device)
{
    tl_context cx;
    tl_context_init(&cx);
    char *expected = expect_copy(&to, &from), to_text[500], from_text[500];
    tl_placed_view target = place(&to, to_device), source = place(&from, from_device);
    bool is_right =
        tl_device_copy(&cx, first_device, &target, &source) && holds(&target, &to, expected);
    describe(&target, to_text, sizeof to_text);
    describe(&source, from_text, sizeof from_text);
    CHECK_THAT(is_right, "%s from %s: %s", to_text, from_text, cx.message);
    tl_device_buffer_free(target.buffer);
    tl_device_buffer_free(source.buffer);
    array_free(&to);
    array_free(&from);
    free(expected);
    tl_context_destroy(&cx);
    return is_right;
}
