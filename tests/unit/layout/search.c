/* The solver against brute force, and on views far too large for that. */
#include "tests/unit/layout/script.h"

#include <inttypes.h>
#include <string.h>

enum { REACH = 1100 }; /* past any address of rank 5, size 6 and stride 40 */

typedef struct census {
    bool hit[2 * REACH];
    bool repeats, has_gap;
} census;

static void take_census(const tl_layout *layout, census *c)
{
    static int64_t addresses[MOST_ADDRESSES];
    *c = (census){0};
    int runs = 0;
    for (int i = list_addresses(layout, addresses); i-- > 0;) {
        bool *hit = &c->hit[REACH + addresses[i]];
        c->repeats |= *hit;
        runs += *hit ? 0 : 1 - hit[-1] - hit[1];
        *hit = true;
    }
    c->has_gap = runs > 1;
}

static tl_truth find_shared(const tl_layout *a, const tl_layout *b, tl_context *cx)
{
    tl_witness w;
    tl_truth shared = tl_layout_find_shared(cx, a, b, &w);
    CHECK_THAT(shared != TL_TRUE || (index_is_inside(a, w.first) && index_is_inside(b, w.second) &&
                                     address_of(a, w.first) == address_of(b, w.second)),
               "bad witness for %s and %s", text_of(a), text_of(b));
    return shared;
}

static tl_truth find_collision(const tl_layout *layout, tl_context *cx)
{
    tl_witness w;
    tl_truth collides = tl_layout_find_collision(cx, layout, &w);
    CHECK_THAT(collides != TL_TRUE ||
                   (index_is_inside(layout, w.first) && index_is_inside(layout, w.second) &&
                    address_of(layout, w.first) == address_of(layout, w.second) &&
                    memcmp(w.first, w.second, (size_t)layout->rank * sizeof *w.first) != 0),
               "bad witness for %s", text_of(layout));
    return collides;
}

static bool locate(const tl_layout *layout, int64_t address, tl_context *cx)
{
    tl_size sizes[TL_MAX_RANK];
    int64_t index[TL_MAX_RANK];
    bool found;
    REQUIRE(tl_layout_locate(cx, layout, tl_int(address), sizes, &found));
    for (int axis = 0; found && axis < layout->rank; axis++)
        index[axis] = sizes[axis].constant;
    CHECK_THAT(!found || (index_is_inside(layout, index) && address_of(layout, index) == address),
               "bad index of %" PRId64 " in %s", address, text_of(layout));
    return found;
}

TEST(small_layouts_match_brute_force)
{
    int rounds = test_rounds(20000, 1000000), repeats = 0, located = 0, overlaps = 0;
    static census of_a, of_b;
    for (int round = 0; round < rounds; round++) {
        tl_context cx;
        tl_layout a, b;
        tl_context_init(&cx);
        random_layout(&a, 5, 6, 40);
        random_layout(&b, 5, 6, 40);
        take_census(&a, &of_a);
        take_census(&b, &of_b);
        bool shared = false;
        for (int i = 0; i < 2 * REACH; i++)
            shared |= of_a.hit[i] & of_b.hit[i];
        int64_t address = a.offset.constant + test_random_between(-30, 30);
        CHECK_THAT(find_collision(&a, &cx) == of_a.repeats, "%s", text_of(&a));
        CHECK_THAT(tl_layout_is_gapless(&cx, &a) == !of_a.has_gap, "%s", text_of(&a));
        CHECK_THAT(locate(&a, address, &cx) == of_a.hit[REACH + address], "%s", text_of(&a));
        CHECK_THAT(find_shared(&a, &b, &cx) == shared, "%s and %s", text_of(&a), text_of(&b));
        repeats += of_a.repeats, located += of_a.hit[REACH + address], overlaps += shared;
    }
    int outcomes[] = {repeats, located, overlaps};
    for (size_t i = 0; i < COUNT_OF(outcomes); i++)
        CHECK_THAT(outcomes[i] > rounds / 10 && outcomes[i] < rounds * 9 / 10,
                   "outcome %zu is lopsided", i);
}

static void write_real_shape(script *s)
{
    static const int64_t sizes[] = {2,   3,   5,   7,   12,   16,   24,   60,    64,
                                    100, 128, 224, 768, 1000, 1023, 4096, 50257, 1000000};
    int64_t count = 1;
    for (int64_t rank = test_random_between(1, 8); rank > 0; rank--) {
        int64_t size = sizes[test_random_between(0, COUNT_OF(sizes) - 1)];
        if (count * size <= 1000000000000) {
            count *= size;
            script_append(s, "%" PRId64 ",", size);
        }
    }
}

TEST(views_of_real_shapes_are_always_decided)
{
    int outcomes[3] = {0}, rounds = test_rounds(3000, 300000);
    for (int round = 0; round < rounds; round++) {
        script first = {""};
        write_real_shape(&first);
        script second = first;
        chain_extend(&first, 6);
        chain_extend(&second, 6);
        tl_context cx;
        tl_layout a, b;
        tl_context_init(&cx);
        REQUIRE(script_run(&cx, first.text, &a) && script_run(&cx, second.text, &b));
        CHECK(find_collision(&a, &cx) != TL_UNKNOWN);
        CHECK(locate(&a, a.offset.constant, &cx));
        CHECK(!locate(&a, b.offset.constant, &cx) || find_shared(&a, &b, &cx) == TL_TRUE);
        tl_truth shared = find_shared(&a, &b, &cx);
        CHECK_THAT(shared != TL_UNKNOWN, "%s and %s", text_of(&a), text_of(&b));
        outcomes[shared]++;
    }
    CHECK(outcomes[TL_FALSE] > rounds / 10 && outcomes[TL_TRUE] > rounds / 10);
}

TEST(extremes_and_unbounded_axes)
{
    static const struct {
        const char *a, *b;
        tl_truth collides, shares;
    } cases[] = {
        {"2,2 | 2**62-1,2**62-11", "1 | 1 | 9223372036854775796", TL_FALSE, TL_TRUE},
        {"2,2 | 2**62-1,2**62-11", "1 | 1 | 9223372036854775795", TL_FALSE, TL_FALSE},
        {"2**62 | 1", "2**62 | -1 | -1", TL_FALSE, TL_FALSE},
        {"1,2 | -9223372036854775807-1,1", "1 | 1 | 1", TL_FALSE, TL_TRUE},
        {"inf,4 | 2,1", "1 | 1 | 2**62", TL_TRUE, TL_TRUE},
        {"inf,2 | 8,1", "inf,2 | 16,1 | 4", TL_FALSE, TL_FALSE},
        {"inf | 1000003", "inf | 999983 | 1", TL_FALSE, TL_TRUE},
        {"inf | -3", "inf | 3 | 3", TL_FALSE, TL_FALSE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tl_context cx;
        tl_layout a, b;
        tl_context_init(&cx);
        REQUIRE(script_run(&cx, cases[i].a, &a) && script_run(&cx, cases[i].b, &b));
        CHECK_THAT(find_collision(&a, &cx) == cases[i].collides, "%s", cases[i].a);
        CHECK_THAT(find_shared(&a, &b, &cx) == cases[i].shares, "%s and %s", cases[i].a,
                   cases[i].b);
        tl_context_destroy(&cx);
    }
}

TEST(a_hard_search_stops_at_the_budget_and_says_so)
{
    tl_context cx;
    tl_layout subset_sums = {.rank = TL_MAX_RANK};
    for (int axis = 0; axis < subset_sums.rank; axis++) {
        subset_sums.shape[axis] = tl_int(2);
        subset_sums.strides[axis] = tl_int(test_random_between(INT64_C(1) << 56, INT64_C(1) << 57));
    }
    tl_context_init(&cx);
    cx.work_left = 10000;
    CHECK_INT(tl_layout_is_injective(&cx, &subset_sums), TL_UNKNOWN);
    CHECK(cx.out_of_work && tl_ok(&cx));

    tl_layout easy;
    REQUIRE(script_run(&cx, "3,2 | 2,3", &easy));
    CHECK_INT(tl_layout_is_injective(&cx, &easy), TL_TRUE);
    CHECK(!tl_layout_require_injective(&cx, &subset_sums) && cx.status == TL_NOT_INJECTIVE);
}
