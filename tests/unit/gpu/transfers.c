/* Copies that reach the host, pieces, lists, memory, and many threads. */
#include "tests/unit/gpu/fixtures.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct pair {
    struct array to, from;
};

static struct pair random_pair(int64_t most_elements)
{
    int64_t shape[TL_MAX_RANK], to_strides[TL_MAX_RANK], from_strides[TL_MAX_RANK];
    int rank = random_shape(shape, 5, most_elements);
    random_strides(to_strides, rank, shape, false);
    random_strides(from_strides, rank, shape, true);
    tl_dtype type = (tl_dtype)test_random_between(0, TL_DTYPE_COUNT - 1);
    return (struct pair){array_new(random_target(type), rank, shape, to_strides),
                         array_new(type, rank, shape, from_strides)};
}

TEST(copies_between_every_two_places)
{
    tl_device *places[] = {NULL, test_device(), test_second_device(0)};
    for (int round = 0, rounds = test_rounds(270, 20000); round < rounds; round++) {
        if (round == rounds / 3) {
            test_shrink_limits(places[1]);
            test_shrink_limits(places[2]);
        }
        struct pair pair = random_pair(3000);
        REQUIRE(check_placed_copy(pair.to, places[round % 3], pair.from, places[round / 3 % 3]));
    }
}

TEST(transfers_of_several_full_stages)
{
    const int64_t shape[] = {700, 801}, strides[] = {1, 700};
    test_device();
    CHECK(check_placed_copy(array_new(TL_COMPLEX128, 2, shape, NULL), NULL,
                            array_new(TL_COMPLEX128, 2, shape, strides), NULL));
}

static tl_piece random_piece(const tl_view *view, tl_dtype dtype)
{
    int64_t first = test_random_between(0, count_of(view));
    int64_t count = test_random_between(0, count_of(view) - first);
    return (tl_piece){test_allocate((size_t)count * tl_dtype_size(dtype) + 1), dtype, first, count};
}

static void check_pack(const struct array *from, tl_dtype dtype)
{
    tl_context *cx = test_context();
    tl_placed_view placed = place(from, test_device());
    tl_piece piece = random_piece(&from->view, dtype);
    bool is_right = CHECK_OK(cx, tl_device_pack(cx, &piece, &placed));
    size_t size = tl_dtype_size(dtype);
    for (int64_t i = 0; is_right && i < piece.count; i++) {
        char expected[TL_MAX_ELEMENT_SIZE];
        convert_element(expected, dtype, element_at(&from->view, piece.first + i),
                        from->view.dtype);
        is_right = memcmp((char *)piece.data + (size_t)i * size, expected, size) == 0;
    }
    CHECK(is_right);
    tl_device_buffer_free(placed.buffer);
}

static void check_unpack(const struct array *to, tl_dtype dtype)
{
    tl_context *cx = test_context();
    tl_placed_view placed = place(to, test_device());
    tl_piece piece = random_piece(&to->view, dtype);
    size_t size = tl_dtype_size(dtype);
    for (int64_t i = 0; i < piece.count; i++) {
        uint64_t bits[] = {test_random(), test_random()};
        char *value = memcpy((char *)piece.data + (size_t)i * size, bits, size);
        convert_element(element_at(&to->view, piece.first + i), to->view.dtype, value, dtype);
    }
    CHECK(CHECK_OK(cx, tl_device_unpack(cx, &placed, &piece)) && holds(&placed, to, to->begin));
    tl_device_buffer_free(placed.buffer);
}

TEST(any_stretch_packs_and_unpacks)
{
    test_shrink_limits(test_device());
    for (int round = 0; round < test_rounds(100, 5000); round++) {
        struct pair pair = random_pair(3000);
        check_pack(&pair.from, pair.to.view.dtype);
        check_unpack(&pair.to, pair.from.view.dtype);
        array_free(&pair.to);
        array_free(&pair.from);
    }
}

static void check_lists(tl_dtype dtype, int64_t elements, size_t count)
{
    tl_context *cx = test_context();
    size_t size = tl_dtype_size(dtype);
    struct array array = array_new(dtype, 1, &elements, NULL);
    struct array values = array_new(dtype, 1, (int64_t[]){(int64_t)count}, NULL);
    tl_placed_view placed = place(&array, test_device());
    int64_t *addresses = test_allocate(count * sizeof *addresses);
    for (size_t i = 0; i < count; i++) {
        addresses[i] = test_random_between(0, elements - 1);
        memcpy(element_at(&array.view, addresses[i]), values.begin + i * size, size);
    }
    tl_element_list list = {values.begin, dtype, addresses, count, 0};
    CHECK(tl_device_scatter(cx, placed.buffer, &list) && holds(&placed, &array, array.begin));

    bool is_right = tl_device_gather(cx, &list, placed.buffer);
    for (size_t i = 0; is_right && i < count; i++)
        is_right = !memcmp(element_at(&array.view, addresses[i]), values.begin + i * size, size);
    CHECK_OK(cx, is_right);
    tl_device_buffer_free(placed.buffer);
    array_free(&array);
    array_free(&values);
}

TEST(brief_lists_with_repeats)
{
    static const tl_dtype types[] = {TL_INT8, TL_INT16, TL_INT32, TL_INT64, TL_COMPLEX128};
    check_lists(TL_INT16, 200, 601);
    test_shrink_limits(test_device());
    for (size_t i = 0; i < COUNT_OF(types); i++)
        check_lists(types[i], 100, 301);
}

static void check_refusal(tl_context *cx, bool succeeded, tl_status status)
{
    CHECK(!succeeded);
    CHECK_TEXT(tl_status_name(cx->status), tl_status_name(status));
    tl_recover(cx);
}

TEST(nothing_outside_a_buffer_is_touched)
{
    tl_context *cx = test_context();
    struct array array = array_new(TL_INT32, 1, (int64_t[]){10}, NULL);
    tl_placed_view host = place(&array, NULL), placed = place(&array, test_device());
    tl_piece piece = {array.begin, TL_INT32, 5, 6};
    check_refusal(cx, tl_device_pack(cx, &piece, &placed), TL_OUT_OF_BOUNDS);
    for (int64_t outside = -1; outside <= 1; outside += 2) {
        placed.view.layout.offset = tl_int(outside);
        tl_element_list list = {array.begin, TL_INT32, (int64_t[]){outside < 0 ? -1 : 10}, 1, 0};
        check_refusal(cx, tl_device_copy(cx, NULL, &placed, &host), TL_OUT_OF_BOUNDS);
        check_refusal(cx, tl_device_copy(cx, NULL, &host, &placed), TL_OUT_OF_BOUNDS);
        check_refusal(cx, tl_device_scatter(cx, placed.buffer, &list), TL_OUT_OF_BOUNDS);
    }
    tl_device_buffer_free(placed.buffer);
    array_free(&array);
}

TEST(memory_stays_within_its_limit)
{
    enum { LIMIT = 1 << 20 };
    tl_context *cx = test_context();
    tl_device *device = test_second_device(LIMIT);
    for (int round = 0; round < 200; round++) {
        size_t bytes = (size_t)test_random_between(0, LIMIT >> round % 12);
        tl_device_buffer *buffer = tl_device_buffer_new(cx, device, bytes);
        size_t used = tl_device_describe(device).memory_used;
        CHECK(buffer && used >= bytes && used <= bytes + bytes / 32 + 512);
        check_refusal(cx, tl_device_buffer_new(cx, device, LIMIT - used + 1), TL_OUT_OF_MEMORY);
        tl_device_buffer_free(buffer);
    }
    check_refusal(cx, tl_device_buffer_new(cx, device, SIZE_MAX), TL_OUT_OF_MEMORY);
}

enum { THREADS = 6, PAIRS_EACH = 20 };

static void *copy_pairs(void *argument)
{
    struct pair *pairs = argument;
    for (int i = 0; i < PAIRS_EACH; i++)
        check_placed_copy(pairs[i].to, i % 2 ? test_device() : NULL, pairs[i].from,
                          i % 3 ? test_device() : NULL);
    return NULL;
}

TEST(more_threads_than_channels)
{
    pthread_t threads[THREADS];
    struct pair(*pairs)[PAIRS_EACH] = test_allocate(THREADS * sizeof *pairs);
    test_shrink_limits(test_device());
    for (int i = 0; i < THREADS * PAIRS_EACH; i++)
        pairs[i / PAIRS_EACH][i % PAIRS_EACH] = random_pair(3000);
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, copy_pairs, pairs[i]) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    CHECK_INT((int64_t)tl_device_describe(test_device()).memory_used, 0);
}
