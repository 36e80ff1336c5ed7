/* View operations and facts on concrete layouts, against tables and against lists of addresses. */
#include "tests/unit/layout/script.h"

#include <string.h>

static int64_t before[MOST_ADDRESSES], after[MOST_ADDRESSES];

TEST(operations_give_numpys_strides)
{
    static const example examples[] = {
        {"2,0,3", "shape=[2, 0, 3] strides=[3, 3, 1] offset=0"},
        {"2,3,4; transpose -1,0,1", "shape=[4, 2, 3] strides=[1, 12, 4] offset=0"},
        {"2,3; flip -1; unsqueeze -1", "shape=[2, 3, 1] strides=[3, -1, 0] offset=2"},
        {"1,3,1; squeeze", "shape=[3] strides=[1] offset=0"},
        {"1,3,1; squeeze -1", "shape=[1, 3] strides=[3, 1] offset=0"},
        {"1,1 | 9,7; broadcast 2,1,4", "shape=[2, 1, 4] strides=[0, 9, 0] offset=0"},
        {"5,5; subview 1,1 | 2,3 | 2,1", "shape=[2, 3] strides=[10, 1] offset=6"},
        {"4; subview 4 | 0", "shape=[0] strides=[1] offset=0"},
        {"4,6; slice :, :3; reshape 1,4,1,3,1",
         "shape=[1, 4, 1, 3, 1] strides=[24, 6, 3, 1, 1] offset=0"},
        {"1,3 | 0,1; reshape 1,3", "shape=[1, 3] strides=[0, 1] offset=0"},
        {"0,2; reshape -1,2", "shape=[0, 2] strides=[2, 1] offset=0"},
        {"2 | 2**62; reshape 1,2",
         "shape=[1, 2] strides=[4611686018427387904, 4611686018427387904] offset=0"},
        {"2,1,3,4; slice ..., :2; coalesce", "shape=[6, 2] strides=[4, 1] offset=0"},
        {"8; slice 2:; as_strided 2,2 | 3,-1 | 1", "shape=[2, 2] strides=[3, -1] offset=3"},
    };
    check_examples(examples, COUNT_OF(examples));
}

TEST(slices_take_what_users_type)
{
    static const example examples[] = {
        {"4,5; slice ", "shape=[4, 5] strides=[5, 1] offset=0"},
        {"4,5; slice  +1 , None : - 1 : None ,", "shape=[4] strides=[1] offset=5"},
        {"4; slice np.newaxis, ..., newaxis, None",
         "shape=[1, 4, 1, 1] strides=[0, 1, 0, 0] offset=0"},
        {"4; slice -99999999999999999999999:99999999999999999999999",
         "shape=[4] strides=[1] offset=0"},
        {"4,2; slice ::-99999999999999999999999", "shape=[1, 2] strides=[2, 1] offset=6"},
        {"4; slice 1 2", "bad_request expected a comma at position 2"},
        {"4; slice 1.5", "bad_request position 1"},
        {"4; slice ,", "bad_request position 0"},
        {"4; slice 1:2:3:4", "bad_request position 5"},
        {"4; slice ..., ...", "bad_request position 5"},
        {"4; slice ::0", "bad_value step"},
        {"4; slice 0, 0", "shape_mismatch 2 axes"},
        {"4; slice -5", "out_of_bounds index -5"},
        {"2**63-1", "overflow does not fit"},
        {"9223372036854775807; slice -99999999999999999999999", "out_of_bounds index"},
    };
    check_examples(examples, COUNT_OF(examples));
}

TEST(refusals_name_the_value)
{
    static const example examples[] = {
        {"2,-3", "bad_value size -3"},
        {"2,3 | 1", "shape_mismatch strides has length 1"},
        {"2**32,0,2**32", "overflow the product of shape"},
        {"3 | 2**62", "overflow strides [4611686018427387904]"},
        {"2,2 | 2**62,-2**62", "overflow the span"},
        {"2,3; transpose 1,-1", "bad_axis repeated"},
        {"2,3; flip 2", "bad_axis axis 2"},
        {"2,3; squeeze 0", "shape_mismatch size 2"},
        {"2,3; broadcast 3", "shape_mismatch drop axes"},
        {"2,3; reshape 4,-1", "shape_mismatch 6 elements"},
        {"2,3; reshape -1,-1", "bad_value more than one"},
        {"0,3; reshape 0,-1", "shape_mismatch not be 0"},
        {"2,3; transpose; reshape 6", "not_a_view strides [1, 3]"},
        {"6; subview 2 | 2 | 0", "bad_value step 0"},
        {"6; subview 2 | 3 | 2**62", "out_of_bounds origin 2"},
        {"6; as_strided 2 | 6", "out_of_bounds 0 to 6"},
        {"0; as_strided 1 | 1", "out_of_bounds empty"},
        {"2,3; within 5", "out_of_bounds 5 elements"},
    };
    check_examples(examples, COUNT_OF(examples));
}

TEST(unbounded_axes)
{
    static const example examples[] = {
        {"inf,3", "shape=[inf, 3] strides=[3, 1] offset=0"},
        {"2,inf,3", "shape=[2, inf, 3] strides=[3, 6, 1] offset=0"},
        {"inf,3; slice 2::3, ::-1", "shape=[inf, 3] strides=[9, -1] offset=8"},
        {"inf,3; slice 5::-2", "shape=[3, 3] strides=[-6, 1] offset=15"},
        {"inf,3; subview 1,0 | K,3", "shape=[K, 3] strides=[3, 1] offset=3"},
        {"inf,3; subview 1,0 | inf,2", "shape=[inf, 2] strides=[3, 1] offset=3"},
        {"inf,3; reshape -1,2", "shape=[inf, 2] strides=[2, 1] offset=0"},
        {"2,inf,3; reshape 2,inf,3,1", "shape=[2, inf, 3, 1] strides=[3, 6, 1, 1] offset=0"},
        {"inf,N; coalesce", "shape=[inf] strides=[1] offset=0"},
        {"inf,4; rearrange (a b) c -> (b c) a | b=2", "shape=[8, inf] strides=[1, 8] offset=0"},
        {"inf,inf", "bad_axis "},
        {"inf,3 | 1,5", "bad_axis largest"},
        {"3 | inf", "bad_axis stride"},
        {"inf + 1", "bad_axis whole size"},
        {"inf; flip 0", "bad_axis no end"},
        {"inf; slice -1", "bad_axis no end"},
        {"inf; reshape 2,-1", "bad_axis major"},
        {"inf; reshape 6", "shape_mismatch inf elements"},
        {"6; reshape inf", "bad_axis has none"},
        {"3; broadcast inf,3", "bad_axis largest"},
        {"inf; within 2**62", "out_of_bounds buffer"},
    };
    check_examples(examples, COUNT_OF(examples));
}

TEST(rearrange_follows_einops)
{
    static const example examples[] = {
        {"2,24,5; rearrange b (h d) s -> b h s d | h=8",
         "shape=[2, 8, 5, 3] strides=[120, 15, 1, 5] offset=0"},
        {"2,3,4,5; rearrange a ... d -> d (...) 1 a ()",
         "shape=[5, 12, 1, 2, 1] strides=[1, 5, 120, 60, 60] offset=0"},
        {"1,4; rearrange () (a 1) ... -> (a ...)", "shape=[4] strides=[1] offset=0"},
        {"B,D; rearrange b (h d) -> h b d | h=8",
         "shape=[8, B, D // 8] strides=[D // 8, D, 1] offset=0; D % 8 == 0"},
        {"2,3; rearrange a b -> (b a)", "not_a_view copy"},
        {"2,3; rearrange a -> a", "shape_mismatch takes 1 axes"},
        {"2,3; rearrange a (b c) -> a b c | b=2", "shape_mismatch multiple of 2"},
        {"2,3; rearrange a (b c) -> a b c", "bad_request \"b\" and \"c\""},
        {"2,3; rearrange a b -> b a | z=2", "bad_request \"z\""},
        {"2,3; rearrange a b -> a", "bad_request position 2"},
        {"2,3; rearrange a a -> a", "bad_request position 2"},
        {"2,3; rearrange a 3 -> a 3", "bad_request position 2"},
        {"2,3; rearrange a (...) -> a ...", "bad_request position 3"},
        {"2,3; rearrange a b", "bad_request ->"},
    };
    check_examples(examples, COUNT_OF(examples));
}

/* Python's slice.indices, by walking. */
static int walk_slice(int size, int start, int stop, int step, int64_t *positions)
{
    int count = 0;
    start += start < 0 ? size : 0;
    stop += stop < 0 ? size : 0;
    start = step > 0 ? (start < 0 ? 0 : start) : (start >= size ? size - 1 : start);
    for (int i = start; i >= 0 && i < size && (step > 0 ? i < stop : i > stop); i += step)
        positions[count++] = i;
    return count;
}

TEST(every_small_range_picks_pythons_elements)
{
    tl_context cx;
    tl_context_init(&cx);
    for (int code = 0; code < 5 * 13 * 13 * 6; code++) {
        int size = code % 5, start = code / 5 % 13 - 6, stop = code / 65 % 13 - 6,
            step = code / 845 - 3;
        step += step >= 0;
        script s = {""};
        tl_layout view;
        script_append(&s, "%d; slice %d:%d:%d", size, start, stop, step);
        REQUIRE(script_run(&cx, s.text, &view));
        int count = walk_slice(size, start, stop, step, before);
        CHECK_THAT(list_addresses(&view, after) == count &&
                       memcmp(before, after, (size_t)count * sizeof *after) == 0,
                   "%s", s.text);
    }
}

/* Whether some strides give these addresses: the first step of each axis says which they must be.
 */
static bool has_strides(const int64_t *addresses, int count, tl_layout *shape)
{
    shape->offset = tl_int(addresses[0]);
    int64_t inner = 1;
    for (int axis = shape->rank - 1; axis >= 0; inner *= shape->shape[axis--].constant)
        shape->strides[axis] = tl_int(inner < count ? addresses[inner] - addresses[0] : 0);
    return list_addresses(shape, after) == count &&
           memcmp(addresses, after, (size_t)count * sizeof *after) == 0;
}

static void random_shape(int64_t count, tl_layout *shape)
{
    for (shape->rank = 0; count > 1 && shape->rank < 12;) {
        int64_t size = test_random_between(1, count < 12 ? count : 12);
        if (count % size == 0) {
            shape->shape[shape->rank++] = tl_int(size);
            count /= size;
        }
    }
    shape->shape[shape->rank++] = tl_int(count);
}

TEST(reshape_is_a_view_exactly_when_strides_exist)
{
    int outcomes[2] = {0}, quota = test_rounds(1000, 50000);
    while (outcomes[false] < quota || outcomes[true] < quota) {
        tl_context cx;
        tl_layout view, wanted;
        script chain = {"4,6,2,3"};
        chain_extend(&chain, 3);
        tl_context_init(&cx);
        REQUIRE(script_run(&cx, chain.text, &view));
        int count = list_addresses(&view, before);
        random_shape(count, &wanted);
        bool exists = has_strides(before, count, &wanted);
        CHECK_THAT(tl_layout_reshape(&cx, &view, tl_layout_shape(&wanted)) == exists, "%s to %s",
                   chain.text, text_of(&wanted));
        /* A refusal leaves the layout as it was, so the addresses stay either way. */
        CHECK(list_addresses(&view, after) == count &&
              memcmp(before, after, (size_t)count * sizeof *after) == 0);
        outcomes[exists]++;
    }
}

static void check_facts(const tl_layout *layout)
{
    tl_context cx;
    tl_facts facts;
    tl_context_init(&cx);
    REQUIRE(tl_layout_facts(&cx, layout, &facts));
    int count = list_addresses(layout, before);
    int64_t lowest = before[0], highest = before[0];
    bool dense = true;
    for (int i = 0; i < count; i++) {
        lowest = before[i] < lowest ? before[i] : lowest;
        highest = before[i] > highest ? before[i] : highest;
        dense &= before[i] == before[0] + i;
    }
    CHECK_INT(facts.count.constant, count);
    CHECK_INT(facts.is_dense, dense);
    CHECK_INT(facts.extent.constant, count ? highest - lowest + 1 : 0);
    CHECK_INT(facts.has_span, count == 0 || lowest >= 0);
    CHECK(!facts.has_offsets ||
          (facts.min_offset.constant == lowest && facts.span.constant == highest + 1));
    CHECK(cx.scope == NULL);
}

TEST(facts_match_the_addresses)
{
    for (int round = test_rounds(20000, 500000); round > 0; round--) {
        tl_layout layout;
        random_layout(&layout, 4, 3, 4);
        check_facts(&layout);
    }
}

TEST(printing_cuts_like_snprintf)
{
    tl_size sizes[] = {tl_int(INT64_MIN), tl_int(8)};
    char text[8];
    CHECK_INT((int64_t)tl_sizes_print((tl_sizes){sizes, 2}, text, sizeof text), 25);
    CHECK_TEXT(text, "[-92233");
    CHECK_INT((int64_t)tl_sizes_print((tl_sizes){sizes, 0}, NULL, 0), 2);
}
