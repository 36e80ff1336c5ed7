/* What makes the kernels fast, which no result shows: whole sectors, free banks, full tiles. */
#include "lib/copy/gpu/kernels.h"
#include "tests/support/test.h"
#include "tests/unit/gpu/traffic.h"

#include <jansson.h>

static const tl_dtype types[] = {TL_UINT8, TL_FLOAT16, TL_FLOAT32, TL_FLOAT64, TL_COMPLEX128};

/* The copy source.transpose(order) of a row-major source. */
static struct gpu_launch plan(tl_dtype type, int rank, const int64_t *shape, const int *order)
{
    struct copy_problem problem = {.to_type = type, .from_type = type, .rank = rank};
    int64_t to = 1, from = 1;
    for (int i = rank - 1; i >= 0; i--) {
        problem.axes[i].size = shape[i];
        problem.axes[i].from = from;
        problem.axes[order[i]].to = to;
        from *= shape[i];
        to *= shape[order[i]];
    }
    copy_problem_normalize(&problem);
    struct gpu_launch launch;
    gpu_plan(&launch, &problem);
    return launch;
}

static void check_efficient(struct gpu_launch launch, double least_sectors, double least_banks,
                            const char *what)
{
    struct traffic found = traffic_of(&launch);
    for (int side = 0; side < 2; side++)
        CHECK_THAT(launch.job.sides[side].word == GPU_WIDEST && found.filled > 0.85 &&
                       found.sectors[side] >= least_sectors && found.banks[side] >= least_banks,
                   "%s, side %d: words of %u bytes, sectors %.2f, banks %.2f, blocks %.2f full",
                   what, side, launch.job.sides[side].word, found.sectors[side], found.banks[side],
                   found.filled);
}

TEST(the_published_cases_move_whole_sectors_without_bank_conflicts)
{
    json_auto_t *cases = json_load_file(PUBLISHED_CASES, 0, NULL);
    CHECK_INT((int64_t)json_array_size(cases), 57);
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *sizes = json_object_get(json_array_get(cases, i), "shape");
        const json_t *axes = json_object_get(json_array_get(cases, i), "perm");
        int64_t shape[TL_MAX_RANK];
        int order[TL_MAX_RANK];
        for (size_t axis = 0; axis < json_array_size(sizes); axis++) {
            shape[axis] = json_integer_value(json_array_get(sizes, axis));
            order[axis] = (int)json_integer_value(json_array_get(axes, axis));
        }
        check_efficient(plan(TL_FLOAT32, (int)json_array_size(sizes), shape, order), 1, 1,
                        test_format("case %zu", i));
    }
}

TEST(aligned_copies_do_so_at_every_element_size)
{
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const char *name = tl_dtype_name(types[i]);
        check_efficient(plan(types[i], 2, (int64_t[]){4128, 2016}, (int[]){1, 0}), 1, 1, name);
        check_efficient(plan(types[i], 3, (int64_t[]){100, 77, 96}, (int[]){1, 0, 2}), 1, 1, name);
        check_efficient(plan(types[i], 5, (int64_t[]){64, 13, 11, 7, 96}, (int[]){4, 3, 2, 1, 0}),
                        1, 1, name);
    }
}

/* A warp that interleaves three channels takes two passes, as no swizzle parts all its words. */
TEST(channels_split_and_interleave_in_wide_words)
{
    for (size_t i = 0; i < 3; i++) {
        for (int64_t c = 2; c <= 4; c++) {
            const char *what = test_format("%d channels of %s", (int)c, tl_dtype_name(types[i]));
            check_efficient(plan(types[i], 4, (int64_t[]){9, 224, 224, c}, (int[]){0, 3, 1, 2}),
                            0.9, 0.9, what);
            check_efficient(plan(types[i], 4, (int64_t[]){9, c, 224, 224}, (int[]){0, 2, 3, 1}),
                            0.9, c == 3 ? 0.45 : 1, what);
        }
    }
}

TEST(unaligned_matrices_have_no_bank_conflicts)
{
    for (size_t i = 0; i < 3 * COUNT_OF(types); i++) {
        int64_t shape[] = {4096 + (i % 3 != 0), 4096 + (i % 3 != 1)};
        struct gpu_launch launch = plan(types[i / 3], 2, shape, (int[]){1, 0});
        uint32_t element = launch.job.sides[GPU_TO].element;
        if (element <= 4) {
            CHECK(launch.kernel == GPU_COPY_PATCHES && patch_banks(element) == 1);
            continue;
        }
        struct traffic found = traffic_of(&launch);
        CHECK_THAT(found.banks[GPU_TO] == 1 && found.banks[GPU_FROM] == 1, "case %zu", i);
        launch.job.swizzle_mask = 0;
        CHECK(traffic_of(&launch).banks[GPU_TO] < 0.2);
    }
}

TEST(unaligned_rows_go_through_windows_unless_they_are_short)
{
    CHECK(plan(TL_UINT8, 3, (int64_t[]){9, 7, 101}, (int[]){1, 0, 2}).kernel == GPU_COPY_WINDOWS);
    CHECK(plan(TL_UINT8, 3, (int64_t[]){9, 7, 33}, (int[]){1, 0, 2}).kernel == GPU_COPY_ROWS);
}

TEST(precomputed_division_is_exact)
{
    for (int round = 0; round < test_rounds(100000, 10000000); round++) {
        uint32_t divisor = (uint32_t)test_random_between(1, INT32_MAX >> round % 31);
        uint32_t n = (uint32_t)test_random_between(0, INT32_MAX) / divisor * divisor;
        n -= n && round % 2;
        REQUIRE(quotient(n, gpu_divisor_of(divisor)) == n / divisor);
    }
}

TEST(a_huge_copy_is_cut_into_launches_that_fit_32_bits)
{
    const int64_t side = (1 << 18) + 3;
    struct copy_problem stack[64] = {
        {TL_UINT8, TL_UINT8, 0, 0, side * side, 2, {{side, 1, side}, {side, side, 1}}}};
    int64_t count = 0;
    for (int depth = 0; depth >= 0; depth--) {
        while (gpu_plan_cut(&stack[depth], &stack[depth + 1], GPU_LONGEST_SPAN))
            depth++;
        const struct copy_problem *part = &stack[depth];
        const struct copy_axis *a = &part->axes[0], *b = &part->axes[1];
        REQUIRE(a->size + (b->size - 1) * side <= INT32_MAX);
        REQUIRE(b->size + (a->size - 1) * side <= INT32_MAX);
        REQUIRE(part->to_offset == part->from_offset % side * side + part->from_offset / side);
        count += part->count;
    }
    CHECK_INT(count, side * side);
}
