/* What makes the kernels fast, which no result shows: wide words, full tiles and free banks. */
#include "lib/copy/gpu/kernels.h"
#include "lib/copy/gpu/plan.h"
#include "tests/support/test.h"

enum { WARP = 32, BANKS = 32, BANK_BYTES = 4 };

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

static void check_efficient(tl_dtype type, int rank, const int64_t *shape, const int *order)
{
    struct gpu_launch launch = plan(type, rank, shape, order);
    double bytes = (double)tl_dtype_size(type);
    for (int i = 0; i < rank; i++)
        bytes *= (double)shape[i];
    double filled = bytes / launch.blocks / GPU_TILE_BYTES;
    uint32_t to = launch.job.sides[GPU_TO].word, from = launch.job.sides[GPU_FROM].word;
    CHECK_THAT(to == GPU_WIDEST && from == GPU_WIDEST && filled > 0.85,
               "%s of rank %d: words of %u and %u bytes, and blocks %.2f full", tl_dtype_name(type),
               rank, to, from, filled);
}

TEST(aligned_copies_fill_their_blocks_with_the_widest_words)
{
    static const tl_dtype types[] = {TL_UINT8, TL_FLOAT16, TL_FLOAT32, TL_FLOAT64};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        check_efficient(types[i], 2, (int64_t[]){4112, 2000}, (int[]){1, 0});
        check_efficient(types[i], 3, (int64_t[]){100, 77, 48}, (int[]){1, 0, 2});
        check_efficient(types[i], 4, (int64_t[]){9, 224, 224, 3}, (int[]){0, 3, 1, 2});
        check_efficient(types[i], 4, (int64_t[]){9, 3, 224, 224}, (int[]){0, 2, 3, 1});
        check_efficient(types[i], 5, (int64_t[]){48, 13, 11, 7, 80}, (int[]){4, 3, 2, 1, 0});
    }
}

/* Whether, as a warp collects its first elements, two threads want different words of one bank. */
static bool has_bank_conflict(const struct gpu_job *job, uint32_t warp)
{
    uint32_t element = job->sides[GPU_FROM].element;
    uint32_t together = element > BANK_BYTES ? BANKS * BANK_BYTES / element : WARP;
    uint32_t words[WARP];
    for (uint32_t lane = 0; lane < WARP; lane++) {
        uint32_t position = (warp * WARP + lane) * job->sides[GPU_TO].per_word;
        words[lane] = tile_swizzle(job, tile_place(job, position)) / BANK_BYTES;
        for (uint32_t other = lane - lane % together; other < lane; other++)
            if (words[other] != words[lane] && words[other] % BANKS == words[lane] % BANKS)
                return true;
    }
    return false;
}

TEST(matrices_transpose_without_bank_conflicts)
{
    static const tl_dtype types[] = {TL_UINT8, TL_FLOAT16, TL_FLOAT32, TL_FLOAT64, TL_COMPLEX128};
    for (size_t i = 0; i < 2 * COUNT_OF(types); i++) {
        int64_t side = 4096 + (int64_t)(i % 2);
        struct gpu_launch launch = plan(types[i / 2], 2, (int64_t[]){side, side}, (int[]){1, 0});
        for (uint32_t warp = 0; warp < GPU_THREADS / WARP; warp++)
            CHECK_THAT(!has_bank_conflict(&launch.job, warp), "%s, side %d, warp %u",
                       tl_dtype_name(types[i / 2]), (int)side, warp);
    }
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
