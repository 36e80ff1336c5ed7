#include "tests/support/test.h"

#include <tensorlayout/decoder.h>

#include <stdlib.h>
#include <string.h>

enum { UNTOUCHED = 0xa5, MARGIN = 3 };

/* A matrix inside a buffer that has room around it. */
struct target {
    tl_view view;
    int64_t rows, columns;
    size_t buffer_size;
};

static unsigned char *filled_block(size_t size)
{
    unsigned char *block = malloc(size + 1);
    REQUIRE(block);
    return memset(block, UNTOUCHED, size);
}

static struct target random_target(tl_context *cx, tl_dtype dtype, int64_t rows, int64_t columns)
{
    const int64_t strides[][2] = {{columns, 1}, {1, rows}, {columns + 1, 1}, {-columns, 1}};
    const int64_t *stride = strides[test_random_between(0, COUNT_OF(strides) - 1)];
    int64_t offset = MARGIN + (stride[0] < 0 && rows > 0 ? (rows - 1) * columns : 0);
    struct target target = {.view.dtype = dtype, .rows = rows, .columns = columns};
    tl_size shape[] = {tl_int(rows), tl_int(columns)};
    tl_size steps[] = {tl_int(stride[0]), tl_int(stride[1])};
    REQUIRE(tl_layout_strided(cx, &target.view.layout, (tl_sizes){shape, 2}, (tl_sizes){steps, 2},
                              tl_int(offset)));
    target.buffer_size = (size_t)(rows * (columns + 1) + MARGIN + MARGIN) * tl_dtype_size(dtype);
    target.view.data = filled_block(target.buffer_size);
    return target;
}

static size_t byte_offset(const struct target *target, int64_t position)
{
    const tl_layout *layout = &target->view.layout;
    int64_t address = layout->offset.constant +
                      position / target->columns * layout->strides[0].constant +
                      position % target->columns * layout->strides[1].constant;
    return (size_t)address * tl_dtype_size(target->view.dtype);
}

/* The stream has a byte to spare, which the decoder must leave. */
static void feed_in_chunks(tl_decoder *decoder, const unsigned char *stream, int64_t length)
{
    REQUIRE(decoder);
    int64_t longest = length / test_random_between(1, 40) + 2, at = 0;
    do {
        REQUIRE(tl_decoder_remaining(decoder) == length - at);
        int64_t offered = test_random_between(0, longest);
        offered = offered > length - at ? length - at + 1 : offered;
        int64_t taken = (int64_t)tl_decoder_feed(decoder, stream + at, (size_t)offered);
        REQUIRE(taken == (offered < length - at ? offered : length - at));
        at += taken;
    } while (at < length);
    CHECK(tl_decoder_remaining(decoder) == 0 && tl_decoder_feed(decoder, stream, 1) == 0);
    tl_decoder_free(decoder);
}

static void expect_element(unsigned char *to, tl_dtype to_type, const unsigned char *from,
                           tl_dtype from_type, bool big_endian)
{
    size_t size = tl_dtype_size(from_type);
    size_t part = tl_dtype_kind(from_type) == TL_KIND_COMPLEX ? size / 2 : size;
    unsigned char native[TL_MAX_ELEMENT_SIZE] = {0};
    for (size_t i = 0; i < size; i++)
        native[i] = from_type == TL_BOOL ? from[i] != 0 : from[big_endian ? i ^ (part - 1) : i];
    double widened = native[0] + 256 * native[1];
    memcpy(to, to_type == from_type ? (void *)native : &widened, tl_dtype_size(to_type));
}

/* The types are equal, or go from bool or uint16 to float64. */
static void check_decoding(tl_dtype to_type, tl_dtype from_type, int64_t rows, int64_t columns)
{
    tl_context cx;
    tl_context_init(&cx);
    bool big_endian = test_random() >> 63;
    struct target target = random_target(&cx, to_type, rows, columns);
    int64_t size = (int64_t)tl_dtype_size(from_type), length = rows * columns * size;
    unsigned char *stream = filled_block((size_t)length);
    unsigned char *expected = filled_block(target.buffer_size);
    uint64_t random = test_random();
    for (int64_t i = 0; i < length; i++, random = random * 6364136223846793005U + 1)
        stream[i] = (unsigned char)(random >> 62 ? random >> 48 : 0);
    for (int64_t i = 0; i < rows * columns; i++)
        expect_element(expected + byte_offset(&target, i), to_type, stream + i * size, from_type,
                       big_endian);

    feed_in_chunks(tl_decoder_new(&cx, &target.view, from_type, big_endian), stream, length);
    CHECK_THAT(memcmp(target.view.data, expected, target.buffer_size) == 0, "%s into %s differs",
               tl_dtype_name(from_type), tl_dtype_name(to_type));
    free(stream);
    free(expected);
    free(target.view.data);
}

TEST(chunks_cut_anywhere_fill_just_the_view)
{
    for (int round = 0; round < test_rounds(100, 5000); round++) {
        int64_t rows = test_random_between(0, 20), columns = test_random_between(0, 20);
        for (tl_dtype dtype = TL_BOOL; dtype <= TL_COMPLEX128; dtype++)
            check_decoding(dtype, dtype, rows, columns);
        check_decoding(TL_FLOAT64, TL_UINT16, rows, columns);
        check_decoding(TL_FLOAT64, TL_BOOL, rows, columns);
    }
}

TEST(a_stream_may_be_longer_than_the_stage)
{
    for (int round = 0; round < test_rounds(4, 100); round++) {
        check_decoding(TL_COMPLEX128, TL_COMPLEX128, test_random_between(300, 400), 521);
        check_decoding(TL_FLOAT64, TL_UINT16, 3, test_random_between(200000, 250000));
    }
    check_decoding(TL_BOOL, TL_BOOL, 1031, 1033);
}

TEST(an_impossible_stream_is_refused)
{
    tl_context cx;
    tl_context_init(&cx);
    tl_view view = {.dtype = TL_INT8};
    CHECK(!tl_decoder_new(&cx, &view, TL_COMPLEX64, false) && cx.status == TL_UNSUPPORTED);
    tl_recover(&cx);
    tl_size huge = tl_int(INT64_MAX / 2);
    REQUIRE(tl_layout_dense(&cx, &view.layout, (tl_sizes){&huge, 1}, TL_ROW_MAJOR, tl_int(0)));
    CHECK(!tl_decoder_new(&cx, &view, TL_FLOAT64, false) && cx.status == TL_OVERFLOW);
}
