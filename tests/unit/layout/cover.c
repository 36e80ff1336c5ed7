/* The cover check against counting, and on the largest shardings. */
#include "tests/unit/layout/script.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PARTS = 16384 };

static tl_layout whole, parts[MOST_PARTS];
static size_t part_count;
static tl_context cx;

static void start(const char *layout)
{
    tl_context_init(&cx);
    REQUIRE(script_run(&cx, layout, &whole));
    part_count = 0;
}

static tl_status check_cover(void)
{
    static const tl_layout *pointers[MOST_PARTS];
    for (size_t i = 0; i < part_count; i++) {
        size_t other = (size_t)test_random_between(0, (int64_t)i);
        pointers[i] = pointers[other];
        pointers[other] = &parts[i];
    }
    tl_context_init(&cx);
    tl_layout_require_cover(&cx, &whole, pointers, part_count);
    return cx.status;
}

static int64_t named_address(void)
{
    int64_t index[TL_MAX_RANK];
    char *text = strchr(cx.message, '[');
    REQUIRE(text != NULL);
    for (int axis = 0; axis < whole.rank; axis++)
        index[axis] = strtoll(text + 1, &text, 10);
    CHECK(index_is_inside(&whole, index));
    return address_of(&whole, index);
}

/* Piece `i` of `pieces` along an axis: a block, or every so-many-th element. */
static tl_layout piece_of(tl_layout view, int axis, int64_t i, int64_t pieces, bool cyclic)
{
    int64_t size = view.shape[axis].constant, first = cyclic ? i : size * i / pieces;
    view.offset.constant += first * view.strides[axis].constant;
    view.shape[axis] =
        tl_int(cyclic ? (size - i + pieces - 1) / pieces : size * (i + 1) / pieces - first);
    view.strides[axis].constant *= cyclic ? pieces : 1;
    return view;
}

static void shard_at_random(tl_layout view, int depth)
{
    if (depth == 0) {
        parts[part_count++] = view;
        return;
    }
    int axis = (int)test_random_between(0, view.rank - 1);
    int64_t pieces = test_random_between(1, 4);
    bool cyclic = test_random_between(0, 2) == 0;
    if (test_random_between(0, 3) == 0)
        tl_layout_flip(&cx, &view, axis);
    for (int64_t i = 0; i < pieces; i++)
        shard_at_random(piece_of(view, axis, i, pieces, cyclic), depth - 1);
}

static void spoil(void)
{
    tl_layout *victim = &parts[test_random_between(0, (int64_t)part_count - 1)];
    int64_t how = test_random_between(0, 3);
    if (how == 0)
        *victim = parts[--part_count];
    else if (how == 1)
        *victim = parts[test_random_between(0, (int64_t)part_count - 1)];
    else if (how == 2)
        tl_layout_slice(&cx, victim, "..., 1:");
    else
        victim->strides[0] = tl_int(0);
}

static void count_hits(const tl_layout *layout, int *hits, int change)
{
    static int64_t addresses[MOST_ADDRESSES];
    for (int i = list_addresses(layout, addresses); i-- > 0;)
        hits[addresses[i]] += change;
}

TEST(random_shardings_match_counting)
{
    static const char *const wholes[] = {"97", "12,10", "6,7,8; transpose",
                                         "9,8,10; slice 1:, ::-1, ::2"};
    int outcomes[2] = {0}, quota = test_rounds(500, 30000);
    while (outcomes[false] < quota || outcomes[true] < quota) {
        int hits[720] = {0};
        bool exact = true;
        start(wholes[test_random_between(0, COUNT_OF(wholes) - 1)]);
        shard_at_random(whole, 4);
        if (test_random_between(0, 2))
            spoil();
        count_hits(&whole, hits, -1);
        for (size_t i = 0; i < part_count; i++)
            count_hits(&parts[i], hits, 1);
        for (size_t i = 0; i < COUNT_OF(hits); i++)
            exact &= hits[i] == 0;
        if (CHECK_INT(check_cover(), exact ? TL_OK : TL_NOT_COVERED) && !exact)
            CHECK(strstr(cx.message, "missed") ? hits[named_address()] < 0
                                               : hits[named_address()] > 0);
        outcomes[exact]++;
    }
}

/* Passing within the budget shows that the work is far from quadratic. */
static void check_large_sharding(void)
{
    CHECK_THAT(check_cover() == TL_OK, "%s: %s", text_of(&whole), cx.message);
    tl_layout *victim = &parts[part_count / 3];
    int64_t first = victim->offset.constant;
    tl_layout_slice(&cx, victim, "1:");
    CHECK_INT(check_cover(), TL_NOT_COVERED);
    CHECK(strstr(cx.message, "missed") != NULL);
    CHECK_INT(named_address(), first);
}

static void shard_as_grid(tl_layout view, int axis, const int64_t *pieces, unsigned cyclic_axes)
{
    if (axis == view.rank)
        parts[part_count++] = view;
    for (int64_t i = 0; axis < view.rank && i < pieces[axis]; i++)
        shard_as_grid(piece_of(view, axis, i, pieces[axis], cyclic_axes >> axis & 1), axis + 1,
                      pieces, cyclic_axes);
}

TEST(grids_of_the_most_parts)
{
    static const int64_t grids[][3] = {{16384, 1, 1}, {1, 1, 16384}, {128, 1, 128}, {16, 32, 32}};
    for (size_t i = 0; i < COUNT_OF(grids); i++)
        for (unsigned cyclic_axes = 0; cyclic_axes < 8;
             cyclic_axes += (unsigned)test_rounds(5, 1)) {
            start("100003,101,50021");
            shard_as_grid(whole, 0, grids[i], cyclic_axes);
            check_large_sharding();
        }
}

TEST(a_pinwheel_has_no_clean_cut)
{
    static const char *const arms[] = {":1001, :2003", ":2011, 2003:", "2011:, 997:", "1001:, :997",
                                       "1001:2011, 997:2003"};
    start("3000,3000");
    for (size_t i = 0; i < COUNT_OF(arms); i++) {
        tl_layout arm = whole;
        REQUIRE(tl_layout_slice(&cx, &arm, arms[i]));
        shard_as_grid(arm, 0, (const int64_t[TL_MAX_RANK]){53, 59}, 0);
    }
    check_large_sharding();
}

TEST(deep_irregular_shardings)
{
    for (int round = test_rounds(3, 100); round > 0; round--) {
        start("5000,6000,7000");
        shard_at_random(whole, 7);
        CHECK_THAT(check_cover() == TL_OK, "%zu parts: %s", part_count, cx.message);
    }
}
