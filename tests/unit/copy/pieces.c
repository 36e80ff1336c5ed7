/* Packing and unpacking stretches of a view. */
#include "tests/unit/copy/fixtures.h"

#include <stdlib.h>
#include <string.h>

static struct array random_array(tl_dtype type, bool may_broadcast)
{
    int64_t shape[TL_MAX_RANK], strides[TL_MAX_RANK];
    int rank = random_shape(shape, test_random() % 8 ? 5 : TL_MAX_RANK, 5000);
    random_strides(strides, rank, shape, may_broadcast);
    return array_new(type, rank, shape, strides);
}

static tl_piece random_piece(struct array *memory, const tl_view *view, tl_dtype type)
{
    int64_t first = test_random() % 4 ? test_random_between(0, count_of(view)) : 0;
    int64_t left = count_of(view) - first;
    int64_t count = test_random() % 4 ? test_random_between(0, left) : left;
    *memory = array_new(type, 1, &count, NULL);
    return (tl_piece){memory->begin, type, first, count};
}

static char *copy_of(const struct array *array)
{
    char *copy = malloc(array->size + 1);
    REQUIRE(copy);
    return memcpy(copy, array->begin, array->size);
}

static void check_piece(tl_engine *engine, bool packs)
{
    tl_dtype from_type = (tl_dtype)test_random_between(0, TL_DTYPE_COUNT - 1);
    tl_dtype to_type = random_target(from_type);
    struct array whole = random_array(packs ? from_type : to_type, packs), packed;
    tl_piece piece = random_piece(&packed, &whole.view, packs ? to_type : from_type);
    struct array *target = packs ? &packed : &whole;

    char *expected = copy_of(target);
    for (int64_t i = 0; i < piece.count; i++) {
        char *in_view = element_at(&whole.view, piece.first + i);
        char *in_piece = element_at(&packed.view, i);
        convert_element(expected + ((packs ? in_piece : in_view) - target->begin), to_type,
                        packs ? in_view : in_piece, from_type);
    }
    if (packs)
        tl_pack(engine, &piece, &whole.view);
    else
        tl_unpack(engine, &whole.view, &piece);
    CHECK(memcmp(target->begin, expected, target->size) == 0);
    free(expected);
    array_free(&whole);
    array_free(&packed);
}

TEST(any_stretch_packs_and_unpacks)
{
    for (int round = test_rounds(300, 10000); round > 0; round--)
        for (tl_engine *const *engine = test_engines(); *engine; engine++)
            check_piece(*engine, round % 2);
}

static tl_view matrix(void *data, int64_t side, int64_t row_stride, int64_t column_stride)
{
    return (tl_view){
        data,
        TL_FLOAT32,
        {2, tl_int(0), {tl_int(side), tl_int(side)}, {tl_int(row_stride), tl_int(column_stride)}}};
}

TEST(a_piece_of_an_enormous_broadcast)
{
    float value = 2.5f, packed[3] = {0};
    tl_view view = matrix(&value, 3000000000, 0, 0);
    tl_pack(NULL, &(tl_piece){packed, TL_FLOAT32, count_of(&view) - 2, 2}, &view);
    CHECK(packed[0] == value && packed[1] == value && packed[2] == 0);
}

TEST(an_empty_view_has_an_empty_piece)
{
    tl_view view = matrix(NULL, 0, 1, 7);
    tl_pack(NULL, &(tl_piece){NULL, TL_FLOAT32, 0, 0}, &view);
    CHECK(tl_piece_length(&view, 100) >= 1);
}

TEST(piece_lengths_keep_to_the_limit)
{
    for (int round = test_rounds(1000, 20000); round > 0; round--) {
        struct array array = random_array(TL_INT16, true);
        int64_t most = test_random_between(1, INT64_C(1) << test_random_between(0, 62));
        int64_t length = tl_piece_length(&array.view, most);
        CHECK(length >= 1 && length <= most);
        array_free(&array);
    }
}

TEST(a_transposed_piece_takes_whole_lines_of_the_source)
{
    const int64_t side = 10000, line = 16, most = 4 << 20;
    tl_view dense = matrix(NULL, side, side, 1), transposed = matrix(NULL, side, 1, side);
    CHECK_INT(tl_piece_length(&transposed, most) % (line * side), 0);
    CHECK(tl_piece_length(&dense, most) < tl_piece_length(&transposed, most));
}
