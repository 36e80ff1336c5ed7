/* Every kernel of every instruction set, against the index formula. */
#include "tests/unit/copy/fixtures.h"

#include <string.h>

static const tl_dtype one_of_each_size[] = {TL_UINT8, TL_INT16, TL_FLOAT32, TL_INT64,
                                            TL_COMPLEX128};

struct example {
    int rank;
    int64_t shape[5], from_strides[5];
    int64_t to_strides[5]; /* row-major if left out */
};

static void check_example(struct example example, tl_dtype to_type, tl_dtype from_type)
{
    const int64_t *to_strides = example.to_strides[0] ? example.to_strides : NULL;
    struct array to = array_new(to_type, example.rank, example.shape, to_strides);
    struct array from = array_new(from_type, example.rank, example.shape, example.from_strides);
    bool is_right = check_copy(&to, &from);
    array_free(&to);
    array_free(&from);
    REQUIRE(is_right);
}

static void check_at_each_size(struct example example)
{
    for (size_t i = 0; i < COUNT_OF(one_of_each_size); i++)
        check_example(example, one_of_each_size[i], one_of_each_size[i]);
    check_example(example, TL_COMPLEX128, TL_UINT8);
    check_example(example, TL_UINT8, TL_FLOAT64);
}

#define CHECK_EXAMPLE(...) check_at_each_size((struct example){.rank = __VA_ARGS__})

TEST(transposes_whole_and_partial_tiles)
{
    static const int64_t sides[] = {2, 7, 13, 16, 33, 64, 129};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        for (size_t j = 0; j < COUNT_OF(sides); j++)
            CHECK_EXAMPLE(2, {sides[i], sides[j]}, {1, sides[i]});
}

TEST(transposes_over_several_panels)
{
    CHECK_EXAMPLE(2, {1100, 203}, {1, 1100});
    CHECK_EXAMPLE(2, {70, 300}, {-1, -70});
    CHECK_EXAMPLE(3, {70, 20, 24}, {480, 1, 20});
    CHECK_EXAMPLE(5, {5, 6, 7, 8, 9}, {1, 5, 30, 210, 1680});
}

TEST(short_axes_that_either_side_could_take)
{
    CHECK_EXAMPLE(4, {16, 5, 8, 64}, {1, 128, 16, 640});
    CHECK_EXAMPLE(4, {3, 9, 15, 13}, {1, 45, 3, 405});
    CHECK_EXAMPLE(4, {3, 30, 19, 51}, {1, 2907, 3, 57});
    CHECK_EXAMPLE(4, {7, 5, 90, 7}, {1, 49, 245, 7});
    CHECK_EXAMPLE(4, {5, 3, 61, 11}, {183, 61, 1, 915});
}

TEST(interleaves_and_splits_channels)
{
    for (int64_t channels = 2; channels <= 9; channels++) {
        CHECK_EXAMPLE(2, {channels, 2501}, {1, channels});
        CHECK_EXAMPLE(2, {2501, channels}, {1, 2501});
        CHECK_EXAMPLE(2, {700, channels}, {channels, -1});
        CHECK_EXAMPLE(3, {301, 23, channels}, {24, 1, 7224});
    }
}

TEST(flips_steps_and_repeats)
{
    for (int64_t step = -3; step <= 3; step++) {
        CHECK_EXAMPLE(1, {5003}, {step});
        CHECK_EXAMPLE(2, {41, 37}, {120, step});
        CHECK_EXAMPLE(2, {80, 55}, {55, step});
        CHECK_EXAMPLE(2, {900, 3}, {3 * step, 1});
        CHECK_EXAMPLE(2, {900, 2}, {step, 0});
    }
}

TEST(writes_between_gaps)
{
    for (int64_t step = 2; step <= 5; step++) {
        CHECK_EXAMPLE(1, {3001}, {1}, {step});
        CHECK_EXAMPLE(1, {3001}, {0}, {-step});
        CHECK_EXAMPLE(2, {70, 67}, {1, 70}, {67 * step + 1, step});
        CHECK_EXAMPLE(2, {700, 3}, {3, 1}, {2 + step, 1});
    }
}

TEST(moves_shared_runs_of_every_length)
{
    for (int64_t run = 2; run <= 300; run += 1 + run / 8)
        CHECK_EXAMPLE(3, {7, 19, run}, {run, 7 * run, 1});
    check_example((struct example){3, {2, 400, 9}, {9, 18, 1}, {0}}, TL_UINT8, TL_FLOAT64);
}

TEST(axes_may_interlock)
{
    CHECK_EXAMPLE(3, {300, 2, 3}, {1, 300, 600}, {9, 3, 2});
    CHECK_EXAMPLE(3, {40, 40, 40}, {1, 1, 2});
}

static void check_random_copies(int rounds, int most_rank, int64_t most_elements)
{
    for (int round = 0; round < rounds; round++) {
        int64_t shape[TL_MAX_RANK], to_strides[TL_MAX_RANK], from_strides[TL_MAX_RANK];
        int rank = random_shape(shape, most_rank, most_elements);
        random_strides(to_strides, rank, shape, false);
        random_strides(from_strides, rank, shape, true);
        tl_dtype type = (tl_dtype)test_random_between(0, TL_DTYPE_COUNT - 1);
        struct array to = array_new(random_target(type), rank, shape, to_strides);
        struct array from = array_new(type, rank, shape, from_strides);
        bool is_right = check_copy(&to, &from);
        array_free(&to);
        array_free(&from);
        REQUIRE(is_right);
    }
}

TEST(random_small_layouts)
{
    check_random_copies(test_rounds(2000, 100000), 5, 3000);
}

TEST(random_large_layouts)
{
    check_random_copies(test_rounds(60, 5000), 6, 200000);
}

TEST(random_layouts_up_to_the_highest_rank)
{
    check_random_copies(test_rounds(100, 5000), TL_MAX_RANK, 3000);
}

TEST(an_empty_copy_touches_nothing)
{
    CHECK_EXAMPLE(1, {0}, {1});
    CHECK_EXAMPLE(3, {5, 0, 7}, {1, 5, -9});
}

TEST(the_stride_of_a_single_element_is_never_used)
{
    CHECK_EXAMPLE(3, {1, 9, 1}, {INT64_MIN, 2, INT64_MAX});
}

static void check_kernel(struct example example, const char *expected)
{
    tl_context cx;
    tl_context_init(&cx);
    struct array to = array_new(TL_UINT8, example.rank, example.shape, NULL);
    struct array from = array_new(TL_UINT8, example.rank, example.shape, example.from_strides);
    for (tl_engine *const *engine = test_engines(); *engine; engine++) {
        tl_plan *plan = tl_plan_new(&cx, *engine, &to.view, &from.view);
        bool cannot = !strcmp(expected, "shuffle") && !strcmp(tl_engine_isa(*engine), "portable");
        CHECK_TEXT(tl_plan_kernel(plan), cannot ? "gather" : expected);
        tl_plan_free(plan);
    }
    array_free(&to);
    array_free(&from);
    tl_context_destroy(&cx);
}

TEST(each_kind_of_layout_gets_its_kernel)
{
    check_kernel((struct example){2, {9, 500}, {600, 1}, {0}}, "runs");
    check_kernel((struct example){2, {9, 500}, {1, 0}, {0}}, "repeat");
    check_kernel((struct example){2, {3, 5000}, {1, 3}, {0}}, "shuffle");
    check_kernel((struct example){2, {300, 500}, {1, 300}, {0}}, "transpose");
    check_kernel((struct example){1, {5000}, {1000}, {0}}, "gather");
}
