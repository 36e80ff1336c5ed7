/* Expressions against an evaluator that shares no code with them. */
#include "tests/unit/layout/script.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { BINDINGS = 8, LARGEST = 1 << 24 };

static const char *const symbols[] = {"M", "N", "threadIdx.x"};
static int64_t bindings[BINDINGS][COUNT_OF(symbols)];

/* The value under each binding. It is invalid after a division by 0, or if it grew too large. */
typedef struct values {
    int64_t at[BINDINGS];
    bool invalid[BINDINGS];
} values;

enum { ADD, SUBTRACT, MULTIPLY, MIN, MAX, FLOOR, MODULO, IDIV, IMOD, CEILING, OPERATIONS };

static int64_t apply(int operation, int64_t a, int64_t b)
{
    int64_t floor = b ? (a - (a % b + b) % b) / b : 0;
    int64_t results[] = {
        a + b, a - b,         a * b,         a < b ? a : b, a > b ? a : b,
        floor, a - b * floor, b ? a / b : 0, b ? a % b : 0, floor + (floor * b != a)};
    return results[operation];
}

static values write_leaf(script *s)
{
    values v = {0};
    int64_t symbol = test_random_between(-2, 2), constant = test_random_between(-6, 12);
    if (symbol < 0)
        script_append(s, "%" PRId64, constant);
    else
        script_append(s, "%s", symbols[symbol]);
    for (int i = 0; i < BINDINGS; i++)
        v.at[i] = symbol < 0 ? constant : bindings[i][symbol];
    return v;
}

static values write_expression(script *s, int depth)
{
    static const char *const spellings[][2] = {
        {"(", " + "},  {"(", "-"}, {"(", "*"},     {"min(", ","},  {"max(", ", "},
        {"(", " // "}, {"(", "%"}, {"idiv(", ","}, {"imod(", ","}, {"ceildiv(", ","}};
    if (depth == 0 || test_random_between(0, 5) == 0)
        return write_leaf(s);
    int operation =
        (int)test_random_between(0, test_random_between(0, 1) ? MULTIPLY : OPERATIONS - 1);
    script_append(s, "%s", spellings[operation][0]);
    values a = write_expression(s, depth - 1);
    script_append(s, "%s", spellings[operation][1]);
    values b = write_expression(s, operation >= FLOOR ? depth / 2 : depth - 1);
    script_append(s, ")");
    for (int i = 0; i < BINDINGS; i++) {
        int64_t value = apply(operation, a.at[i], b.at[i]);
        a.invalid[i] |=
            b.invalid[i] || (operation >= FLOOR && b.at[i] == 0) || llabs(value) > LARGEST;
        a.at[i] = a.invalid[i] ? 1 : value;
    }
    return a;
}

static void check_value(const char *text, const char *source, int binding, int64_t expected)
{
    tl_context cx;
    tl_size size = tl_int(0);
    tl_context_init(&cx);
    for (size_t k = 0; k < COUNT_OF(symbols); k++)
        tl_bind(&cx, symbols[k], bindings[binding][k]);
    bool parsed = tl_size_parse(&cx, text, &size);
    CHECK_THAT(parsed && !size.terms && size.constant == expected,
               "%s, as %s, is %" PRId64 " and not %" PRId64 " %s", source, text, size.constant,
               expected, cx.message);
    tl_context_destroy(&cx);
}

static void check_expression(const char *text, const values *expected)
{
    tl_context cx;
    tl_size size, again;
    tl_context_init(&cx);
    bool parsed = tl_size_parse(&cx, text, &size);
    const char *canonical = parsed ? tl_size_text(&cx, size) : text;
    if (parsed &&
        CHECK_THAT(tl_size_parse(&cx, canonical, &again), "%s: %s", canonical, cx.message))
        CHECK_TEXT(tl_size_text(&cx, again), canonical);
    for (int i = 0; i < BINDINGS; i++)
        if (!expected->invalid[i] && CHECK_THAT(parsed, "%s: %s", text, cx.message))
            check_value(canonical, text, i, expected->at[i]);
    tl_context_destroy(&cx);
}

TEST(the_canonical_form_keeps_the_value_and_reads_back)
{
    for (int round = test_rounds(4000, 400000); round > 0; round--) {
        for (int i = 0; i < BINDINGS; i++)
            for (size_t k = 0; k < COUNT_OF(symbols); k++)
                bindings[i][k] = test_random_between(0, i < BINDINGS / 2 ? 3 : 30);
        script s = {""};
        values expected = write_expression(&s, 4);
        check_expression(s.text, &expected);
    }
}

TEST(spellings)
{
    static const char *const pairs[][2] = {
        {"N*M + 0*K - 1", "M*N - 1"},
        {"(N + 1)**2", "N**2 + 2*N + 1"},
        {"-N**2 + 2**3**2", "-N**2 + 512"},
        {"-(N // 2)", "-(N // 2)"},
        {"(8*N + 4*M + 3) // 4", "M + 2*N"},
        {"(M*N + 2*M) // (M*4)", "(N + 2) // 4"},
        {"(N*N - 1) // (N + 1)", "N - 1"},
        {"ceildiv(N, 8)", "(N + 7) // 8"},
        {"N % 4 // 4", "0"},
        {"(2*N + 1) % 4", "2*(N % 2) + 1"},
        {"max(N, 0, -M) + iabs(-M)", "M + N"},
        {"Max(N, Abs(M))", "max(M, N)"},
        {"min(8, N, 4)", "min(N, 4)"},
        {"idiv(N - 8, 3)", "idiv(N - 8, 3)"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        tl_context cx;
        tl_size size;
        tl_context_init(&cx);
        tl_size_parse(&cx, pairs[i][0], &size);
        CHECK_TEXT(tl_size_text(&cx, size), pairs[i][1]);
        tl_context_destroy(&cx);
    }
}

TEST(bad_text_is_refused_with_its_place)
{
    static const example examples[] = {
        {"N +", "bad_request position 3, found the end"},
        {"2N", "bad_request position 1"},
        {"N / 2", "bad_request //"},
        {"(N", "bad_request \")\""},
        {"min(N)", "bad_request second argument"},
        {"sqrt(N)", "bad_request functions"},
        {"2**N", "bad_request exponent"},
        {"N**-1", "bad_request exponent"},
        {"N // 0", "bad_value divided by 0"},
        {"9223372036854775808", "overflow 9223372036854775808"},
        {"-9223372036854775808**1", "overflow 9223372036854775808"},
        {"(2**62*N)*2", "overflow coefficient"},
        {"N**65", "too_complex degree"},
        {"N**9223372036854775807", "too_complex degree"},
        {"(a+b+c+d+e+f+g+h)**20", "too_complex limit"},
        {"given N; 1", "bad_request one of <"},
        {"given N < 0; 1", "bad_value no binding"},
        {"given N > M; given M > N; 1", "bad_value no binding"},
    };
    check_examples(examples, COUNT_OF(examples));
}

static tl_status status_of_repeated(const char *opening, const char *closing, int times)
{
    script s = {""};
    for (int i = 0; i < times; i++)
        script_append(&s, "%s%d", opening, i + 2);
    for (int i = 0; i < times; i++)
        script_append(&s, "%s", closing);
    tl_context cx;
    tl_size size;
    tl_context_init(&cx);
    tl_size_parse(&cx, s.text, &size);
    tl_status status = cx.status;
    tl_context_destroy(&cx);
    return status;
}

TEST(limits)
{
    CHECK_INT(status_of_repeated("+x", "", TL_MAX_SYMBOLS), TL_OK);
    CHECK_INT(status_of_repeated("+x", "", TL_MAX_SYMBOLS + 1), TL_TOO_COMPLEX);
    CHECK_INT(status_of_repeated("+(", ")", 20), TL_OK);
    CHECK_INT(status_of_repeated("+(", ")", 500), TL_TOO_COMPLEX);
    CHECK_INT(status_of_repeated("+(x", ")//y", TL_MAX_NESTING), TL_OK);
    CHECK_INT(status_of_repeated("+(x", ")//y", TL_MAX_NESTING + 1), TL_TOO_COMPLEX);
}

/* A pass over the whole for each term would take more than the budget. */
TEST(a_long_polynomial_is_divided_and_substituted_on_a_small_budget)
{
    const tl_named_size zero = {"A", tl_int(0)};
    tl_context cx;
    tl_size factor, rest;
    tl_layout layout;
    tl_context_init(&cx);
    tl_size_parse(&cx, "A + 1", &factor);
    tl_size_parse(&cx, "(B+1)*(C+2)*(D+3)*(E+1)*(F+2)*(G+3)*(H+1)*(I+2)*(J+3)", &rest);
    tl_size product = tl_size_mul(&cx, factor, rest);
    const char *expected = tl_size_text(&cx, rest);
    cx.work_left = TL_DEFAULT_WORK / 10;
    CHECK_TEXT(tl_size_text(&cx, tl_size_floordiv(&cx, product, factor)), expected);
    CHECK(tl_layout_default(&cx, &layout, (tl_sizes){&product, 1}, tl_int(0)));
    CHECK(tl_layout_substitute(&cx, &layout, (tl_named_sizes){&zero, 1}));
    CHECK_TEXT(tl_size_text(&cx, layout.shape[0]), expected);
    tl_context_destroy(&cx);
}

TEST(bindings_are_checked)
{
    tl_context cx;
    tl_context_init(&cx);
    CHECK(!tl_bind(&cx, "N", -1) && cx.status == TL_BAD_VALUE);
    tl_recover(&cx);
    CHECK(!tl_bind(&cx, "2N", 1) && cx.status == TL_BAD_REQUEST);
    tl_context_destroy(&cx);
}
