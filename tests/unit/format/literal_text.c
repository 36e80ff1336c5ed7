/* The grammar of literals, and integers. */
#include "tests/support/test.h"
#include "tests/unit/format/literals.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TEST(only_json_numbers_and_five_words_are_literals)
{
    static const char *const texts[] = {"",     "-",
                                        "+1",   ".5",
                                        "-.5",  "1.",
                                        "1.e3", "01",
                                        "-00",  "1e",
                                        "1e+",  "1E-",
                                        "--1",  " 1",
                                        "nan",  "Infinit",
                                        "-NaN", "inf",
                                        "tru",  "True",
                                        "null", "\"1\"",
                                        "[1]",  "0123456789",
                                        "1.-2", "\xb1\xb2\xb3\xb4\xb5\xb6\xb7\xb8"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        for (tl_dtype dtype = TL_BOOL; dtype <= TL_FLOAT64; dtype++)
            check_refused(texts[i], dtype, TL_BAD_REQUEST);
}

TEST(a_literal_ends_at_the_first_byte_that_is_not_its_own)
{
    for (int byte = 1; byte < 256; byte++) {
        for (int length = 1; length <= 17 && !strchr("0123456789.eE", byte); length++) {
            char text[] = "12345678901234567890123456";
            text[length] = (char)byte;
            struct parsed parsed = parse_literal(text, TL_INT64);
            CHECK_INT((int64_t)parsed.length, length);
            CHECK_INT((int64_t)parsed.bits, strtoll(text, NULL, 10));
        }
    }
    CHECK_INT((int64_t)parse_literal("true,", TL_BOOL).length, 4);
    CHECK_INT((int64_t)parse_literal("1.5e3.2", TL_FLOAT32).length, 5);
}

TEST(bool_holds_zero_and_one)
{
    check_parses("true", TL_BOOL, 1);
    check_parses("false", TL_BOOL, 0);
    check_parses("1.0", TL_BOOL, 1);
    check_parses("-0", TL_BOOL, 0);
    check_parses("true", TL_INT16, 1);
    check_parses("true", TL_FLOAT16, 0x3c00);
    check_refused("2", TL_BOOL, TL_BAD_VALUE);
    check_refused("-1", TL_BOOL, TL_BAD_VALUE);
    check_refused("NaN", TL_BOOL, TL_BAD_VALUE);
    CHECK_TEXT(print_literal(TL_BOOL, 1), "true");
    CHECK_TEXT(print_literal(TL_BOOL, 0), "false");
}

TEST(each_integer_type_holds_exactly_its_range)
{
    static const struct {
        tl_dtype dtype;
        const char *below, *least, *greatest, *above;
    } ranges[] = {
        {TL_INT8, "-129", "-128", "127", "128"},
        {TL_INT16, "-32769", "-32768", "32767", "32768"},
        {TL_INT32, "-2147483649", "-2147483648", "2147483647", "2147483648"},
        {TL_INT64, "-9223372036854775809", "-9223372036854775808", "9223372036854775807",
         "9223372036854775808"},
        {TL_UINT8, "-1", "0", "255", "256"},
        {TL_UINT16, "-1", "0", "65535", "65536"},
        {TL_UINT32, "-1", "0", "4294967295", "4294967296"},
        {TL_UINT64, "-1", "0", "18446744073709551615", "18446744073709551616"},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        tl_dtype dtype = ranges[i].dtype;
        const char *ends[] = {ranges[i].least, ranges[i].greatest};
        for (size_t end = 0; end < 2; end++) {
            check_parses(ends[end], dtype, strtoull(ends[end], NULL, 10));
            CHECK_TEXT(print_literal(dtype, strtoull(ends[end], NULL, 10)), ends[end]);
        }
        const char *outside[] = {ranges[i].below, ranges[i].above, "0.5",      "1e-400",
                                 "1e20",          "NaN",           "-Infinity"};
        for (size_t j = 0; j < COUNT_OF(outside); j++)
            check_refused(outside[j], dtype, TL_BAD_VALUE);
    }
}

TEST(an_integer_is_exact_in_any_spelling)
{
    check_parses("1e19", TL_UINT64, UINT64_C(10000000000000000000));
    check_parses("-0", TL_UINT8, 0);
    check_parses("-0.0e99999999999999999999999", TL_UINT8, 0);
    check_refused("1e99999999999999999999999", TL_UINT64, TL_BAD_VALUE);
    for (int round = 0; round < test_rounds(5000, 500000); round++) {
        char digits[24], text[96];
        uint64_t value = (test_random() >> test_random_between(0, 63)) | 1;
        int count = sprintf(digits, "%" PRIu64, value);
        CHECK_TEXT(print_literal(TL_UINT64, value), digits);
        int point = (int)test_random_between(1, count), zeros = (int)test_random_between(1, 25);
        sprintf(text, "%.*s.%s%0*dE%+d", point, digits, digits + point, zeros, 0, count - point);
        check_parses(text, TL_UINT64, value);
        sprintf(text, "%s%0*de-%d", digits, zeros, 0, zeros);
        check_parses(text, TL_UINT64, value);
        sprintf(text, "%s.%0*d", digits, zeros, 1);
        check_refused(text, TL_UINT64, TL_BAD_VALUE);
    }
}

static char *with_zeros(const char *before, const char *after)
{
    char *text;
    REQUIRE(asprintf(&text, "%s%0*d%s", before, 1000000, 0, after) > 0);
    return text;
}

TEST(a_million_digits_are_read_exactly)
{
    static const struct {
        const char *before, *after;
        tl_dtype dtype;
        uint64_t bits;
    } cases[] = {
        {"7", "e-1000000", TL_INT8, 7},
        {"0.", "7e1000001", TL_INT8, 7},
        {"7e", "", TL_INT8, 7},
        {"0.", "2e1000001", TL_FLOAT64, UINT64_C(0x4000000000000000)},
        {"2", "e-1000000", TL_FLOAT32, 0x40000000},
        {"2049.", "", TL_FLOAT16, 0x6800},
        {"2049.", "1", TL_FLOAT16, 0x6801},
        {"9007199254740993.", "", TL_FLOAT64, UINT64_C(0x4340000000000000)},
        {"9007199254740993.", "1", TL_FLOAT64, UINT64_C(0x4340000000000001)},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = with_zeros(cases[i].before, cases[i].after);
        check_parses(text, cases[i].dtype, cases[i].bits);
        free(text);
    }
    char *fraction = with_zeros("7.", "1");
    check_refused(fraction, TL_INT8, TL_BAD_VALUE);
    free(fraction);
}

static void check_message(const char *text, tl_dtype dtype, const char *message)
{
    struct parsed parsed = parse_literal(text, dtype);
    CHECK_TEXT(parsed.cx.message, message);
}

TEST(a_refusal_names_the_value_and_the_rule)
{
    check_message("300,1", TL_UINT8,
                  "300 does not fit uint8, which holds the integers from 0 to 255");
    check_message("1e39", TL_FLOAT32,
                  "1e39 does not fit float32, which holds 3.4028235e+38 at most, in magnitude");
    check_message("null]", TL_INT8,
                  "\"null\" is not a JSON number, true, false, NaN, Infinity or -Infinity");
}
