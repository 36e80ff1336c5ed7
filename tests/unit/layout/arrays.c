/* Arrays as values, and the forms in which layouts enter and leave the library. */
#include "tests/unit/layout/script.h"

#include <string.h>

#define INDEX(row, column) ((tl_sizes){(tl_size[]){tl_int(row), tl_int(column)}, 2})

static bool refuses(tl_context *cx, bool succeeded, tl_status status)
{
    bool as_expected = !succeeded && cx->status == status;
    tl_recover(cx);
    return as_expected;
}

static int32_t element_at(tl_context *cx, const tl_array *array, tl_sizes index)
{
    int32_t value = -1;
    CHECK_THAT(tl_array_extract(cx, array, index, &value), "%s", cx->message);
    return value;
}

/* [[1, 2, 3], [4, 5, 6]], converted from doubles. */
static void make_matrix(tl_context *cx, const char *stored_as, tl_array *array)
{
    tl_view data = {(double[]){1.9, 2, 3, 4, 5, 6}, TL_FLOAT64, {0}};
    tl_layout layout;
    tl_context_init(cx);
    REQUIRE(script_run(cx, "2,3", &data.layout) && script_run(cx, stored_as, &layout) &&
            tl_array_from(cx, array, TL_INT32, &layout, &data));
}

TEST(data_is_converted_to_any_layout)
{
    static const char *const layouts[] = {"2,3", "2,3 | 1,2 | -7", "2,3 | -9,2 | 2**62"};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        tl_context cx;
        tl_array array;
        int32_t value;
        make_matrix(&cx, layouts[i], &array);
        for (int k = 0; k < 6; k++)
            CHECK_INT(element_at(&cx, &array, INDEX(k / 3, k % 3)), k + 1);
        CHECK(refuses(&cx, tl_array_extract(&cx, &array, INDEX(0, 3), &value), TL_OUT_OF_BOUNDS));
        tl_array_release(&array);
    }
}

TEST(a_write_changes_one_element_of_one_array)
{
    tl_context cx;
    tl_array constant, reshaped;
    int32_t nine = 9;
    make_matrix(&cx, "2,3", &constant);
    constant.is_read_only = true;
    CHECK(refuses(&cx, tl_array_insert(&cx, &constant, INDEX(0, 0), &nine), TL_IMMUTABLE));
    tl_array_share(&reshaped, &constant);
    CHECK(script_apply(&cx, "reshape 3,2", &reshaped.layout));
    CHECK(refuses(&cx, tl_array_insert(&cx, &reshaped, INDEX(3, 0), &nine), TL_OUT_OF_BOUNDS));
    CHECK(reshaped.storage == constant.storage);
    CHECK(tl_array_insert(&cx, &reshaped, INDEX(1, 1), &nine));
    CHECK_INT(element_at(&cx, &constant, INDEX(1, 0)), 4);
    tl_array_release(&constant);

    const struct tl_storage *own = reshaped.storage;
    CHECK(tl_array_insert(&cx, &reshaped, INDEX(0, 0), &nine) && reshaped.storage == own);
    CHECK(script_apply(&cx, "slice 1; broadcast 2,2", &reshaped.layout) &&
          tl_array_insert(&cx, &reshaped, INDEX(0, 0), &nine));
    for (int k = 0; k < 4; k++)
        CHECK_INT(element_at(&cx, &reshaped, INDEX(k / 2, k % 2)), k == 2 ? 3 : 9);
    tl_array_release(&reshaped);
}

TEST(an_array_needs_its_sizes)
{
    tl_context cx;
    tl_layout layout;
    tl_array array;
    tl_size last[2];
    int32_t value;
    tl_context_init(&cx);
    REQUIRE(script_run(&cx, "2**62", &layout));
    CHECK(refuses(&cx, tl_array_zeros(&cx, &array, TL_INT32, &layout), TL_OUT_OF_MEMORY));
    REQUIRE(script_run(&cx, "M,20", &layout));
    CHECK(refuses(&cx, tl_array_zeros(&cx, &array, TL_INT32, &layout), TL_UNBOUND_SYMBOL));
    tl_array_release(&array);
    REQUIRE(script_apply(&cx, "substitute M=10", &layout) &&
            tl_array_zeros(&cx, &array, TL_INT32, &layout));
    CHECK_INT(element_at(&cx, &array, INDEX(9, 19)), 0);
    CHECK(tl_size_parse(&cx, "i", &last[0]) && tl_size_parse(&cx, "19", &last[1]));
    CHECK(refuses(&cx, tl_array_extract(&cx, &array, (tl_sizes){last, 2}, &value),
                  TL_UNBOUND_SYMBOL));
    tl_array_release(&array);
    tl_context_destroy(&cx);
}

TEST(axes_count_from_either_end)
{
    tl_context cx;
    tl_layout layout;
    tl_context_init(&cx);
    REQUIRE(script_run(&cx, "2,3,4", &layout));
    CHECK_INT(tl_layout_size(&cx, &layout, 0).constant, 2);
    CHECK_INT(tl_layout_size(&cx, &layout, -1).constant, 4);
    CHECK_INT(tl_layout_stride(&cx, &layout, -3).constant, 12);
    CHECK(tl_layout_stride(&cx, &layout, 3).constant == 0 && cx.status == TL_BAD_AXIS);
}

TEST(a_description_is_cut_like_snprintf_at_any_length)
{
    tl_context cx;
    tl_layout layout;
    tl_description found;
    char whole[1024], part[sizeof whole];
    tl_context_init(&cx);
    REQUIRE(tl_layout_parse_json(&cx, "{\"shape\": [\"N\", 1000], \"strides\": [0, 7]}", &layout));
    REQUIRE(tl_layout_describe(&cx, &layout, &(tl_dtype){TL_FLOAT32}, &found));
    size_t length = tl_description_print_json(&found, whole, sizeof whole);
    CHECK(strstr(whole, "\"max_byte_offset\":27972,\"span_bytes\":27976,") != NULL);
    CHECK(strstr(whole, "{\"indices\":[[0,0],[1,0]],\"bindings\":{\"N\":") != NULL);
    for (size_t capacity = 1; capacity <= length; capacity++) {
        memset(part, '#', sizeof part);
        CHECK(tl_description_print_json(&found, part, capacity) == length);
        CHECK(strlen(part) == capacity - 1 && part[capacity] == '#');
        CHECK(memcmp(part, whole, capacity - 1) == 0);
    }
    tl_context_destroy(&cx);
}

TEST(json_reads_back)
{
    static const char *const pairs[][2] = {
        {"{\"shape\": []}", "{\"shape\":[],\"strides\":[],\"offset\":0}"},
        {"{\"offset\": -3, \"shape\": [\"inf\", \"N+N\"], \"strides\": []}",
         "{\"shape\":[\"inf\",\"2*N\"],\"strides\":[\"2*N\",1],\"offset\":-3}"},
        {"{\"shape\": [2], \"strides\": [1.5]}", "strides[0]: expected an integer"},
        {"{\"shape\": [2], \"strides\": [1, 2]}", "strides has length 2"},
        {"{\"shape\": 2}", "shape: expected a list"},
        {"{\"shape\": [2], \"stride\": [1]}", "stride"},
        {"{\"shape\": [2]", "not the JSON of a layout"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        tl_context cx;
        tl_layout layout, again;
        char text[128];
        tl_context_init(&cx);
        if (tl_layout_parse_json(&cx, pairs[i][0], &layout)) {
            tl_layout_print_json(&layout, text, sizeof text);
            CHECK_TEXT(text, pairs[i][1]);
            CHECK(tl_layout_parse_json(&cx, text, &again) && tl_layout_equal(&cx, &layout, &again));
        } else {
            CHECK_THAT(strstr(cx.message, pairs[i][1]) != NULL, "%s", cx.message);
        }
        tl_context_destroy(&cx);
    }
}
