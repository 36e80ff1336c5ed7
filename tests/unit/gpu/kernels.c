/*
 * The kernels against the index formula and the CPU, on arrays that stay on the device. The tests
 * named "brief" are also run on a simulator, which is very slow.
 */
#include "tests/unit/gpu/fixtures.h"

#include <string.h>

static const tl_dtype one_of_each_size[] = {TL_UINT8, TL_INT16, TL_FLOAT32, TL_INT64,
                                            TL_COMPLEX128};

static void check_strided(tl_dtype to_type, tl_dtype from_type, int rank, const int64_t *shape,
                          const int64_t *to_strides, const int64_t *from_strides)
{
    tl_device *device = test_device();
    REQUIRE(check_placed_copy(array_new(to_type, rank, shape, to_strides), device,
                              array_new(from_type, rank, shape, from_strides), device));
}

static void check_transposed(tl_dtype type, int64_t rows, int64_t columns)
{
    check_strided(type, type, 2, (int64_t[]){rows, columns}, NULL, (int64_t[]){1, rows});
}

static void check_random(int rounds, int most_rank, int64_t most_elements)
{
    for (int round = 0; round < rounds; round++) {
        int64_t shape[TL_MAX_RANK], to_strides[TL_MAX_RANK], from_strides[TL_MAX_RANK];
        int rank = random_shape(shape, most_rank, most_elements);
        random_strides(to_strides, rank, shape, false);
        random_strides(from_strides, rank, shape, true);
        tl_dtype type = (tl_dtype)test_random_between(0, TL_DTYPE_COUNT - 1);
        check_strided(random_target(type), type, rank, shape, to_strides, from_strides);
    }
}

TEST(brief_transpose)
{
    check_transposed(TL_FLOAT32, 36, 40);
}

TEST(brief_random_layouts)
{
    check_random(test_rounds(25, 1000), 5, 1500);
}

TEST(random_layouts)
{
    check_random(test_rounds(800, 50000), 6, 6000);
    check_random(test_rounds(30, 3000), 6, 200000);
}

TEST(random_layouts_up_to_the_highest_rank)
{
    check_random(test_rounds(60, 3000), TL_MAX_RANK, 20000);
}

TEST(copies_that_are_cut_into_several_launches)
{
    test_shrink_limits(test_device());
    check_random(test_rounds(100, 5000), 5, 3000);
}

/* Random sizes are seldom aligned, and only aligned ones move in wide words. */
TEST(aligned_layouts)
{
    static const int64_t sizes[] = {2, 3, 4, 6, 8, 12, 16, 16, 32, 48, 80, 144};
    for (int round = 0; round < test_rounds(400, 30000); round++) {
        int64_t shape[TL_MAX_RANK], to_strides[TL_MAX_RANK], from_strides[TL_MAX_RANK];
        int rank = 0;
        for (int64_t count = 1; count < 600; count *= shape[rank++])
            shape[rank] = sizes[test_random_between(0, COUNT_OF(sizes) - 1)];
        random_strides(to_strides, rank, shape, false);
        random_strides(from_strides, rank, shape, true);
        tl_dtype type = one_of_each_size[round % 5];
        check_strided(random_target(type), type, rank, shape, to_strides, from_strides);
    }
}

TEST(whole_and_partial_tiles)
{
    static const int64_t sides[] = {2, 7, 20, 128, 130, 144};
    for (size_t type = 0; type < COUNT_OF(one_of_each_size); type++)
        for (size_t i = 0; i < COUNT_OF(sides) * COUNT_OF(sides); i++)
            check_transposed(one_of_each_size[type], sides[i / COUNT_OF(sides)],
                             sides[i % COUNT_OF(sides)]);
}

/* Long runs at every alignment, beside an outer axis, with gaps that must keep their bytes. */
static void check_unaligned(int rounds, int64_t longest)
{
    for (int round = 0; round < rounds; round++) {
        tl_dtype type = one_of_each_size[round % 3];
        int64_t rows = test_random_between(64, longest), columns = test_random_between(64, longest);
        int64_t shape[] = {test_random_between(1, 2), rows, columns};
        int64_t to_pitch = columns + test_random_between(0, 3), step = test_random_between(-2, 2);
        int64_t from_pitch = (round % 2 ? rows : 2 * columns) + test_random_between(0, 3);
        int64_t plane = 2 * longest * (longest + 3) + test_random_between(0, 15);
        int64_t transposed[] = {plane, 1, step < 0 ? -from_pitch : from_pitch};
        int64_t stepped[] = {-plane, from_pitch, round % 4 ? step : 1};
        check_strided(type, type, 3, shape, (int64_t[]){plane + 1, to_pitch, 1},
                      round % 2 ? transposed : stepped);
    }
}

TEST(brief_unaligned_runs)
{
    check_unaligned(test_rounds(6, 60), 130);
}

TEST(unaligned_runs)
{
    check_unaligned(test_rounds(90, 3000), 400);
}

TEST(channels_interleave_and_split)
{
    for (int64_t c = 2; c <= 5; c++) {
        for (size_t i = 0; i < 3; i++) {
            tl_dtype type = one_of_each_size[i];
            int64_t n = 6000 + 8 * test_random_between(0, 2);
            check_strided(type, type, 3, (int64_t[]){2, c, n}, NULL, (int64_t[]){c * n, 1, c});
            check_strided(type, type, 3, (int64_t[]){2, n, c}, NULL, (int64_t[]){c * n, 1, n});
        }
    }
}

/* In each float format these are zeros, subnormals, ties, infinities and NaNs of both kinds. */
static void plant_edge_values(const struct array *array)
{
    size_t size = tl_dtype_size(array->view.dtype);
    size /= tl_dtype_kind(array->view.dtype) == TL_KIND_COMPLEX ? 2 : 1;
    for (size_t i = 0; i < array->size / size / 2; i++) {
        uint64_t high = ~(~UINT64_C(0) >> test_random_between(0, 13)) ^ test_random() << 63;
        uint64_t bits = high >> (64 - 8 * size) ^ (uint64_t)test_random_between(0, 1)
                                                      << test_random_between(0, 8 * (int)size - 1);
        memcpy(array->begin + i * size, &bits, size);
    }
}

static void check_conversion(tl_dtype to_type, tl_dtype from_type, int64_t side, bool transposes)
{
    const int64_t shape[] = {side, side}, strides[] = {1, side};
    struct array from = array_new(from_type, 2, shape, transposes ? strides : NULL);
    plant_edge_values(&from);
    REQUIRE(
        check_placed_copy(array_new(to_type, 2, shape, NULL), test_device(), from, test_device()));
}

TEST(every_conversion)
{
    for (tl_dtype from = 0; from < (tl_dtype)TL_DTYPE_COUNT; from++) {
        tl_dtype to = tl_dtype_kind(from) == TL_KIND_COMPLEX ? TL_COMPLEX64 : 0;
        for (; to < (tl_dtype)TL_DTYPE_COUNT; to++) {
            check_conversion(to, from, test_rounds(36, 600), false);
            check_conversion(to, from, test_rounds(36, 600), true);
        }
    }
}

TEST(empty_and_single_elements)
{
    check_strided(TL_INT16, TL_INT8, 3, (int64_t[]){5, 0, 7}, NULL, (int64_t[]){1, 5, -9});
    check_strided(TL_INT16, TL_INT8, 2, (int64_t[]){1, 1}, NULL, (int64_t[]){INT64_MIN, INT64_MAX});
}

/* Only a few pages of the buffer are touched, so a device that is really the host can afford it. */
TEST(addresses_past_two_to_the_31)
{
    tl_context *cx = test_context();
    const int64_t shape[] = {5, 33}, span = (INT64_C(1) << 31) + 4096;
    struct array from = array_new(TL_UINT8, 2, shape, NULL),
                 to = array_new(TL_UINT8, 2, shape, NULL);
    tl_placed_view source = place(&from, test_device()), target = place(&to, test_device());
    tl_placed_view far = {tl_device_buffer_new(cx, test_device(), (size_t)span), source.view};
    far.view.layout.offset = tl_int(span - 5);
    far.view.layout.strides[0] = tl_int(1);
    far.view.layout.strides[1] = tl_int(-(INT64_C(1) << 26) - 1);
    if (cx->status == TL_OUT_OF_MEMORY) /* OpenCL devices may cap a buffer at a quarter of memory */
        CHECK_TEXT(tl_device_describe(test_device()).backend, "opencl");
    else
        CHECK(tl_device_copy(cx, NULL, &far, &source) && tl_device_copy(cx, NULL, &target, &far) &&
              holds(&target, &to, from.begin));
    tl_device_buffer_free(far.buffer);
    tl_device_buffer_free(source.buffer);
    tl_device_buffer_free(target.buffer);
    tl_device_trim(test_device());
    array_free(&from);
    array_free(&to);
}

static tl_view matrix(void *data, int64_t rows, int64_t columns, int64_t down, int64_t across)
{
    return (tl_view){
        data,
        TL_UINT8,
        {2, tl_int(0), {tl_int(rows), tl_int(columns)}, {tl_int(down), tl_int(across)}}};
}

/* Element (i, j) is noise[i + j], so the host needs no copy of the matrix. */
static void check_huge_transpose(tl_device_buffer *to, tl_device_buffer *from, int64_t rows,
                                 int64_t columns)
{
    tl_context *cx = test_context();
    uint8_t *noise = test_allocate((size_t)(rows + columns)), *row = test_allocate((size_t)rows);
    for (int64_t i = 0; i < rows + columns; i++)
        noise[i] = (uint8_t)test_random();
    tl_placed_view sums = {NULL, matrix(noise, rows, columns, 1, 1)};
    tl_placed_view source = {from, matrix(NULL, rows, columns, columns, 1)};
    tl_placed_view target = {to, matrix(NULL, rows, columns, 1, rows)};
    tl_placed_view result = {to, matrix(NULL, columns, rows, rows, 1)};
    REQUIRE(CHECK_OK(cx, tl_device_copy(cx, NULL, &source, &sums) &&
                             tl_device_copy(cx, NULL, &target, &source)));
    for (int64_t i = 0; i < columns; i++)
        REQUIRE(tl_device_pack(cx, &(tl_piece){row, TL_UINT8, i * rows, rows}, &result) &&
                memcmp(row, noise + i, (size_t)rows) == 0);
}

static void free_buffer(void *buffer)
{
    tl_device_buffer_free(buffer);
    tl_device_trim(test_device());
}

TEST(more_than_two_to_the_31_elements_in_the_full_run)
{
    tl_context *cx = test_context();
    int64_t rows = test_rounds(528, 1048592), columns = 2064;
    tl_device_buffer *buffers[2];
    for (int i = 0; i < 2; i++) {
        buffers[i] = tl_device_buffer_new(cx, test_device(), (size_t)(rows * columns));
        test_defer(free_buffer, buffers[i]);
    }
    REQUIRE(CHECK_OK(cx, tl_ok(cx)));
    check_huge_transpose(buffers[0], buffers[1], rows, columns);
}
