/* Symbolic layouts against the concrete layouts that bindings make of them. */
#include "tests/unit/layout/script.h"

#include <string.h>

enum { PREDICATES = 8 };

static const char *const symbols[] = {"K", "M", "N", "T"};

TEST(operations_say_what_they_assume)
{
    static const example examples[] = {
        {"M,N; slice 1:-1, ::2", "shape=[M - 2, (N + 1) // 2] strides=[N, 2] offset=N"},
        {"N; slice :8; slice :4", "shape=[min(N, 4)] strides=[1] offset=0"},
        {"K,N; reshape K,-1,4; slice :, 0, 3:", "shape=[K, 1] strides=[N, 1] offset=3; N % 4 == 0"},
        {"1; reshape -1,T; squeeze 1", "shape=[1 // T] strides=[T] offset=0; 1 % T == 0"},
        {"N; slice 1:2", "shape=[1] strides=[1] offset=1; N >= 2"},
        {"N; slice 5::99999999999999999999; squeeze", "shape=[] strides=[] offset=5; N >= 6"},
        {"N; slice 1::2; subview 0 | 3", "shape=[3] strides=[2] offset=1; N >= 6"},
        {"N; subview 2 | 2; within N", "shape=[2] strides=[1] offset=2; N >= 4"},
        {"N,3; within 30", "shape=[N, 3] strides=[3, 1] offset=0; N <= 10"},
        {"given N >= 8; N; subview 0 | 8", "shape=[8] strides=[1] offset=0"},
        {"given N <= 7; N; subview 0 | 8", "out_of_bounds size N"},
        {"N; reshape -1,4", "shape=[N // 4, 4] strides=[4, 1] offset=0; N % 4 == 0"},
        {"N; reshape H,-1; reshape N", "shape=[N] strides=[1] offset=0; N % H == 0"},
        {"given N % 8 == 0; N // 8 * (N + 2) * 4", "shape=[4*N*(N // 8) + N] strides=[1] offset=0"},
        {"given N % 8 == 0; N // 8 * 4 + N // 8 * 4", "shape=[N] strides=[1] offset=0"},
        {"given N % 8 == 0; N; reshape N // 4, 4", "shape=[N // 4, 4] strides=[4, 1] offset=0"},
        {"N; reshape N // 4, 4", "shape_mismatch multiply"},
        {"2*N + 1; reshape -1,4", "shape_mismatch divide"},
        {"M,N | LD,1; reshape -1", "not_a_view LD"},
        {"given LD == N; M,N | LD,1; reshape -1", "shape=[M*N] strides=[1] offset=0"},
        {"N; squeeze 0", "shape_mismatch size N"},
        {"N; broadcast 4", "shape_mismatch broadcast"},
        {"-N", "bad_value no binding"},
        {"M,K; substitute M=K, K=N", "shape=[K, N] strides=[N, 1] offset=0"},
        {"N; subview 0 | 8; substitute N=2*T", "shape=[8] strides=[1] offset=0; T >= 4"},
        {"N; subview 0 | 8; substitute N=4", "out_of_bounds N >= 8"},
        {"N; reshape -1,4; substitute N=6", "shape_mismatch N % 4 == 0"},
        {"N,3; substitute N=0", "shape=[0, 3] strides=[3, 1] offset=0"},
        {"N,3; slice 0; substitute N=0", "out_of_bounds N >= 1"},
        {"3 | 1 | x; substitute x=y-2", "shape=[3] strides=[1] offset=y - 2; y >= 2"},
        {"N; substitute N=-1", "bad_value at least 0"},
    };
    check_examples(examples, COUNT_OF(examples));
}

static void bind_witness(tl_context *cx, const tl_witness *witness)
{
    tl_context_init(cx);
    for (size_t i = 0; i < witness->bindings.count; i++)
        tl_bind(cx, witness->bindings.items[i].name, witness->bindings.items[i].value.constant);
}

static void check_witness(const char *first, const char *second, const tl_witness *witness)
{
    tl_context cx;
    tl_layout a, b;
    bind_witness(&cx, witness);
    CHECK_THAT(script_run(&cx, first, &a) && script_run(&cx, second, &b) &&
                   index_is_inside(&a, witness->first) && index_is_inside(&b, witness->second) &&
                   address_of(&a, witness->first) == address_of(&b, witness->second),
               "bad witness for '%s' and '%s' %s", first, second, cx.message);
    tl_context_destroy(&cx);
}

static tl_truth collides(tl_context *cx, const char *text, const tl_layout *layout)
{
    tl_witness witness;
    tl_truth found = tl_layout_find_collision(cx, layout, &witness);
    if (found == TL_TRUE)
        check_witness(text, text, &witness);
    return found;
}

/* TL_FALSE too if no binding suits both. */
static tl_truth overlaps(tl_context *cx, const char *first, const char *second)
{
    tl_layout a, b;
    tl_witness witness;
    REQUIRE(script_run(cx, first, &a));
    tl_scope_set_aside(cx);
    REQUIRE(script_run(cx, second, &b));
    tl_truth found =
        tl_scope_take_back(cx) ? tl_layout_find_shared(cx, &a, &b, &witness) : TL_FALSE;
    if (found == TL_TRUE)
        check_witness(first, second, &witness);
    return found;
}

TEST(injectivity_is_decided)
{
    static const struct {
        const char *script;
        tl_truth collides;
    } cases[] = {
        {"M,N | LD,1", TL_TRUE},
        {"given LD >= N; M,N | LD,1", TL_FALSE},
        {"given LD >= N; given P >= LD*M; B,M,N | P,LD,1", TL_FALSE},
        {"M,N | max(LD, N),1", TL_FALSE},
        {"M,N | 8*ceildiv(N, 8),1", TL_FALSE},
        {"M,N | 8*(N // 8),1", TL_TRUE},
        {"N,2 | 2,3", TL_FALSE},
        {"N,3,2 | 8*K + 8,2,3", TL_FALSE},
        {"K,3,2 | 0,2*K,3*K; slice 0", TL_FALSE},
        {"N,N | 100000,1", TL_TRUE},
        {"given K >= 1; 2,2 | K,123457", TL_TRUE},
        {"inf,N", TL_FALSE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tl_context cx;
        tl_layout layout;
        tl_context_init(&cx);
        REQUIRE(script_run(&cx, cases[i].script, &layout));
        CHECK_THAT(collides(&cx, cases[i].script, &layout) == cases[i].collides, "%s",
                   cases[i].script);
        tl_context_destroy(&cx);
    }
}

TEST(overlap_is_decided)
{
    static const struct {
        const char *a, *b;
        tl_truth shares;
    } cases[] = {
        {"N", "N | 1 | N", TL_FALSE},
        {"1 | 1 | 1000003", "1 | 1 | 7*K + 4", TL_TRUE},
        {"N | 2", "N | 2 | 2*K + 1", TL_FALSE},
        {"M,K | 2*K,1", "M,K | 2*K,1 | K", TL_FALSE},
        {"M,N; slice ::2", "M,N; slice 1::2", TL_FALSE},
        {"M,N; slice :, ::2", "M,N; slice ::-1, 1::2", TL_FALSE},
        {"M,N; slice :, 0", "M,N; slice :, -1", TL_TRUE},
        {"8 | 1 | 16*i", "8 | 1 | 16*j + 8", TL_FALSE},
        {"N; substitute N=4", "N | 1 | 4", TL_FALSE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tl_context cx;
        tl_context_init(&cx);
        CHECK_THAT(overlaps(&cx, cases[i].a, cases[i].b) == cases[i].shares, "%s and %s",
                   cases[i].a, cases[i].b);
        tl_context_destroy(&cx);
    }
}

TEST(predicates_are_false_if_some_binding_fails_them)
{
    static const struct {
        const char *script;
        tl_truth is_dense, is_transposed, fits_uint32;
    } cases[] = {
        {"M,N", TL_TRUE, TL_FALSE, TL_FALSE},
        {"M,N; transpose", TL_FALSE, TL_TRUE, TL_FALSE},
        {"M,N; slice :, :1000000", TL_FALSE, TL_FALSE, TL_FALSE},
        {"given N <= 4096; N,64", TL_TRUE, TL_FALSE, TL_TRUE},
        {"given M*N <= 2**32 - 1; M,N", TL_TRUE, TL_FALSE, TL_TRUE},
        {"given M*N <= 2**32; M,N", TL_TRUE, TL_FALSE, TL_FALSE},
        {"given N <= 4096; N,2**20", TL_TRUE, TL_FALSE, TL_FALSE},
        {"inf,3", TL_TRUE, TL_FALSE, TL_UNKNOWN},
        {"inf,3 | -3,1", TL_FALSE, TL_FALSE, TL_FALSE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tl_context cx;
        tl_layout layout;
        tl_facts facts;
        tl_context_init(&cx);
        REQUIRE(script_run(&cx, cases[i].script, &layout) && tl_layout_facts(&cx, &layout, &facts));
        CHECK_THAT(facts.is_dense == cases[i].is_dense &&
                       facts.is_transposed_no_padding == cases[i].is_transposed &&
                       facts.fits_uint32 == cases[i].fits_uint32,
                   "%s: %d %d %d", cases[i].script, facts.is_dense, facts.is_transposed_no_padding,
                   facts.fits_uint32);
        tl_context_destroy(&cx);
    }
}

TEST(locating_gives_expressions)
{
    tl_context cx;
    tl_layout layout;
    tl_size address, index[TL_MAX_RANK];
    bool found = false;
    char text[64];
    tl_context_init(&cx);
    REQUIRE(script_run(&cx, "given j < N; given i < M; M,N; flip 0", &layout) &&
            tl_size_parse(&cx, "i*N + j", &address));
    CHECK(tl_layout_locate(&cx, &layout, address, index, &found) && found);
    tl_sizes_print((tl_sizes){index, 2}, text, sizeof text);
    CHECK_TEXT(text, "[M - i - 1, j]");
    CHECK(tl_layout_locate(&cx, &layout, tl_int(-1), index, &found) && !found);
    tl_context_destroy(&cx);
}

static void ask(tl_context *cx, const tl_layout *layout, tl_facts *facts,
                tl_truth answers[PREDICATES])
{
    REQUIRE(tl_layout_facts(cx, layout, facts));
    tl_truth all[PREDICATES] = {facts->is_dense,
                                facts->is_column_major,
                                facts->is_linear,
                                facts->is_linear_no_padding,
                                facts->is_transposed_no_padding,
                                facts->fits_uint32,
                                tl_layout_is_gapless(cx, layout),
                                tl_layout_is_injective(cx, layout)};
    memcpy(answers, all, sizeof all);
}

static void bind_at_random(tl_context *cx)
{
    tl_context_init(cx);
    int64_t most = test_random_between(0, 1) ? 6 : 24, unit = test_random_between(0, 2) ? 1 : 12;
    for (size_t k = 0; k < COUNT_OF(symbols); k++)
        tl_bind(cx, symbols[k],
                test_random_between(1, most) * (k + 1 < COUNT_OF(symbols) ? unit : 1));
}

static tl_size bound_value(tl_context *symbolic, tl_size size, tl_context *bound)
{
    tl_size value;
    tl_size_parse(bound, tl_size_text(symbolic, size), &value);
    return value;
}

/* Binds the symbols of the result, which must give what binding them first gave. */
static void check_same_addresses(tl_context *cx, const tl_layout *layout, tl_context *bound,
                                 const tl_layout *first, const char *chain)
{
    bool same = bound_value(cx, layout->offset, bound).constant == first->offset.constant;
    for (int axis = 0; axis < layout->rank; axis++)
        same &=
            bound_value(cx, layout->shape[axis], bound).constant == first->shape[axis].constant &&
            (first->shape[axis].constant == 1 ||
             bound_value(cx, layout->strides[axis], bound).constant ==
                 first->strides[axis].constant);
    CHECK_THAT(same, "%s gave %s, not %s", chain, text_of(layout), text_of(first));
}

static bool assumptions_hold(tl_context *cx, tl_context *bound)
{
    tl_texts assumed = tl_assumptions(cx);
    for (size_t i = 0; i < assumed.count; i++)
        tl_given(bound, assumed.items[i]);
    return tl_ok(bound);
}

/* Whether the chain runs under the binding with no size of 0 on the way. */
static bool runs_with_elements(tl_context *bound, const char *chain, tl_layout *layout)
{
    for (const char *end = chain; end; end = strchr(end + 1, ';')) {
        script prefix = {""};
        script_append(&prefix, "%.*s", (int)(end - chain + 1 + (ptrdiff_t)strcspn(end + 1, ";")),
                      chain);
        if (!script_run(bound, prefix.text, layout) || tl_layout_count(bound, layout).constant == 0)
            return false;
    }
    return true;
}

/* Returns whether the binding was one that the symbolic answers speak of. */
static bool check_binding(tl_context *cx, const char *chain, const tl_layout *layout,
                          const tl_facts *facts, const tl_truth *answers)
{
    tl_context bound;
    tl_layout first, last = *layout;
    bind_at_random(&bound);
    bool applies = runs_with_elements(&bound, chain, &first);
    if (applies) {
        CHECK_THAT(assumptions_hold(cx, &bound), "%s assumes too much: %s", chain, bound.message);
        check_same_addresses(cx, layout, &bound, &first, chain);
        last.offset = first.offset;
        for (int axis = 0; axis < layout->rank; axis++) {
            last.shape[axis] = first.shape[axis];
            last.strides[axis] = bound_value(cx, layout->strides[axis], &bound);
        }
        tl_facts concrete;
        tl_truth truths[PREDICATES];
        ask(&bound, &last, &concrete, truths);
        CHECK_INT(bound_value(cx, facts->span, &bound).constant, concrete.span.constant);
        CHECK_INT(bound_value(cx, facts->extent, &bound).constant, concrete.extent.constant);
        for (int i = 0; i < PREDICATES; i++)
            CHECK_THAT(answers[i] != TL_TRUE || truths[i] == TL_TRUE,
                       "%s: predicate %d fails for %s", chain, i, text_of(&last));
    }
    tl_context_destroy(&bound);
    return applies;
}

static script random_base(void)
{
    static const script bases[] = {{"N"},   {"M,N"},         {"K,M,N"},   {"M,8,N"},
                                   {"N,N"}, {"2*M,N + 1,3"}, {"K,M*N,4"}, {"K,3,M,N"}};
    return bases[test_random_between(0, COUNT_OF(bases) - 1)];
}

TEST(binding_last_equals_binding_first)
{
    int rounds = test_rounds(2000, 30000), undecided = 0, applied = 0;
    for (int round = 0; round < rounds; round++) {
        script chain = random_base();
        chain_extend(&chain, 4);
        tl_context cx;
        tl_layout layout;
        tl_facts facts;
        tl_truth answers[PREDICATES];
        tl_context_init(&cx);
        REQUIRE(script_run(&cx, chain.text, &layout));
        ask(&cx, &layout, &facts, answers);
        collides(&cx, chain.text, &layout);
        bool open = false;
        for (int i = 0; i < PREDICATES; i++)
            open |= answers[i] == TL_UNKNOWN;
        undecided += open;
        for (int i = 0; i < 8; i++)
            applied += check_binding(&cx, chain.text, &layout, &facts, answers);
        tl_context_destroy(&cx);
    }
    CHECK_THAT(undecided * 100 <= rounds, "%d of %d layouts have an open predicate", undecided,
               rounds);
    CHECK(applied > rounds);
}

/* What a random binding makes of the pair: TL_UNKNOWN if it does not suit both. */
static tl_truth overlap_when_bound(const char *first, const char *second)
{
    tl_context bound;
    tl_layout a, b;
    bind_at_random(&bound);
    bool applies = runs_with_elements(&bound, first, &a) && runs_with_elements(&bound, second, &b);
    tl_truth shared = applies ? tl_layout_overlap(&bound, &a, &b) : TL_UNKNOWN;
    tl_context_destroy(&bound);
    return shared;
}

TEST(no_binding_contradicts_an_overlap_verdict)
{
    int rounds = test_rounds(1500, 20000), outcomes[3] = {0};
    for (int round = 0; round < rounds; round++) {
        script first = random_base(), second = first;
        chain_extend(&first, 3);
        chain_extend(&second, 3);
        tl_context cx;
        tl_context_init(&cx);
        tl_truth shared = overlaps(&cx, first.text, second.text);
        bool has_binding = shared == TL_TRUE;
        for (int i = 0; i < 64 && shared != TL_TRUE; i++) {
            tl_truth seen = overlap_when_bound(first.text, second.text);
            CHECK_THAT(shared != TL_FALSE || seen != TL_TRUE, "'%s' and '%s' do overlap",
                       first.text, second.text);
            has_binding |= seen != TL_UNKNOWN;
        }
        outcomes[shared] += has_binding;
        tl_context_destroy(&cx);
    }
    CHECK_THAT(outcomes[TL_UNKNOWN] * 50 <= rounds, "%d of %d pairs are open", outcomes[TL_UNKNOWN],
               rounds);
    CHECK(outcomes[TL_FALSE] > rounds / 100);
}

/* The daemon relies on this to try a request with a small budget first. */
TEST(answers_do_not_depend_on_a_budget_that_sufficed)
{
    for (int round = test_rounds(300, 10000); round > 0; round--) {
        script chain = random_base(), seen[2] = {{""}, {""}};
        chain_extend(&chain, 3);
        bool sufficed = true;
        for (int i = 0; i < 2; i++) {
            tl_context cx;
            tl_layout layout;
            tl_facts facts;
            tl_context_init(&cx);
            cx.work_left = i ? TL_DEFAULT_WORK : test_random_between(0, 3000);
            if (script_run(&cx, chain.text, &layout) && tl_layout_facts(&cx, &layout, &facts))
                script_append(&seen[i], "%s %d %d", text_of(&layout), facts.is_dense,
                              tl_layout_is_injective(&cx, &layout));
            sufficed &= !cx.out_of_work;
            tl_context_destroy(&cx);
        }
        if (sufficed)
            CHECK_TEXT(seen[0].text, seen[1].text);
    }
}
