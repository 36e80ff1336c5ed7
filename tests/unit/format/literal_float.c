/* Float literals, against the C library and against each format's defining formula. */
#include "tests/support/test.h"
#include "tests/unit/format/literals.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct format {
    tl_dtype dtype;
    int fraction_bits, bias;
    uint64_t greatest, sign;
} formats[] = {
    {TL_FLOAT8_E4M3FN, 3, 7, 0x7e, 0x80},          {TL_FLOAT8_E5M2, 2, 15, 0x7b, 0x80},
    {TL_FLOAT16, 10, 15, 0x7bff, 0x8000},          {TL_BFLOAT16, 7, 127, 0x7f7f, 0x8000},
    {TL_FLOAT32, 23, 127, 0x7f7fffff, 0x80000000},
};

static double value_of(const struct format *format, uint64_t code)
{
    int field = (int)(code >> format->fraction_bits);
    double fraction = ldexp((double)code, -format->fraction_bits) - field;
    return field ? ldexp(1 + fraction, field - format->bias) : ldexp(fraction, 1 - format->bias);
}

static uint64_t bits_of(tl_dtype dtype, double value)
{
    uint64_t bits = 0;
    float single = dtype == TL_FLOAT32 ? (float)value : 0;
    memcpy(&bits, dtype == TL_FLOAT32 ? (void *)&single : &value, tl_dtype_size(dtype));
    return bits;
}

static double read_with_libc(const char *text, tl_dtype dtype)
{
    return dtype == TL_FLOAT32 ? strtof(text, NULL) : strtod(text, NULL);
}

/* `text` starts with a minus, and is tried with and without it. */
static void check_rounds_to(const char *text, const struct format *format, uint64_t code)
{
    if (code > format->greatest) {
        check_refused(text, format->dtype, TL_BAD_VALUE);
        check_refused(text + 1, format->dtype, TL_BAD_VALUE);
    } else {
        check_parses(text, format->dtype, format->sign | code);
        check_parses(text + 1, format->dtype, code);
    }
}

/* The three literals read as the same double, so rounding through it would get one wrong. */
static void check_around_midpoint(const struct format *format, uint64_t code)
{
    char text[160];
    sprintf(text, "-%.130e", (value_of(format, code) + value_of(format, code + 1)) / 2);
    check_rounds_to(text, format, code + code % 2);
    char *digit = strchr(text, 'e') - 1;
    *digit = '1';
    check_rounds_to(text, format, code + 1);
    for (*digit = '0'; *digit == '0' || *digit == '.'; digit--)
        *digit = *digit == '.' ? '.' : '9';
    --*digit;
    check_rounds_to(text, format, code);
}

TEST(a_literal_beside_a_midpoint_is_rounded_once)
{
    for (const struct format *format = formats; format < formats + COUNT_OF(formats); format++) {
        int64_t stride = (int64_t)format->greatest / test_rounds(2000, 200000) + 1;
        for (uint64_t code = 0; code < format->greatest;
             code += (uint64_t)test_random_between(1, stride))
            check_around_midpoint(format, code);
        check_around_midpoint(format, format->greatest);
    }
    check_parses("2049.00000000000000001", TL_FLOAT16, 0x6801);
    check_parses("7.038531e-26", TL_FLOAT32, 0x15ae43fd);
}

/* These have at most 19 digits, so one integer division decides them. */
TEST(a_short_literal_beside_a_midpoint_is_rounded_once)
{
    check_parses("2049", TL_FLOAT16, 0x6800);
    check_parses("2049.000000000000001", TL_FLOAT16, 0x6801);
    check_parses("2050.999999999999999", TL_FLOAT16, 0x6801);
    check_parses("2051.0", TL_FLOAT16, 0x6802);
    check_parses("464.0", TL_FLOAT8_E4M3FN, 0x7e);
    check_refused("464.0000000000000001", TL_FLOAT8_E4M3FN, TL_BAD_VALUE);
    for (int round = 0; round < test_rounds(10000, 1000000); round++) {
        for (tl_dtype dtype = TL_FLOAT32; dtype <= TL_FLOAT64; dtype++) {
            int bits = dtype == TL_FLOAT32 ? 25 : 54;
            uint64_t midpoint = test_random() >> (64 - bits) | UINT64_C(1) << (bits - 1) | 1;
            char text[64];
            sprintf(text, "%.18Le", ldexpl(midpoint, (int)test_random_between(-30, 64) - bits));
            check_parses(text, dtype, bits_of(dtype, read_with_libc(text, dtype)));
        }
    }
}

TEST(underflow_keeps_its_sign_and_overflow_is_refused)
{
    for (const struct format *format = formats; format < formats + COUNT_OF(formats); format++) {
        check_rounds_to("-0", format, 0);
        check_rounds_to("-0e999", format, 0);
        check_rounds_to("-1e-60", format, 0);
        check_rounds_to("-1e-99999999999999999999999", format, 0);
        check_rounds_to("-1e39", format, UINT64_MAX);
        check_rounds_to("-1e99999999999999999999999", format, UINT64_MAX);
    }
    check_parses("-2.4703282292062327e-324", TL_FLOAT64, UINT64_C(1) << 63);
    check_parses("2.4703282292062328e-324", TL_FLOAT64, 1);
    check_parses("1.7976931348623158e308", TL_FLOAT64, UINT64_C(0x7fefffffffffffff));
    check_refused("1.7976931348623159e308", TL_FLOAT64, TL_BAD_VALUE);
}

TEST(nan_and_the_infinities_are_words)
{
    for (tl_dtype dtype = TL_FLOAT8_E4M3FN; dtype <= TL_FLOAT64; dtype++) {
        CHECK_TEXT(print_literal(dtype, parse_literal("NaN", dtype).bits), "\"NaN\"");
        if (dtype == TL_FLOAT8_E4M3FN)
            continue;
        CHECK_TEXT(print_literal(dtype, parse_literal("Infinity", dtype).bits), "\"Infinity\"");
        CHECK_TEXT(print_literal(dtype, parse_literal("-Infinity", dtype).bits), "\"-Infinity\"");
    }
    check_parses("NaN", TL_FLOAT32, 0x7fc00000);
    check_parses("-Infinity", TL_FLOAT16, 0xfc00);
    check_refused("Infinity", TL_FLOAT8_E4M3FN, TL_BAD_VALUE);
}

static void make_random_literal(char *text)
{
    text += sprintf(text, "%s%d.", test_random() >> 63 ? "-" : "", (int)test_random_between(0, 99));
    for (int64_t count = test_random_between(1, 24); count > 0; count--)
        *text++ = (char)test_random_between('0', '9');
    int64_t reach = test_random() >> 62 ? 45 : 330;
    sprintf(text, "e%d", (int)test_random_between(-reach, reach));
}

TEST(random_literals_read_as_the_c_library_reads_them)
{
    for (int round = 0; round < test_rounds(30000, 3000000); round++) {
        char text[64];
        make_random_literal(text);
        for (tl_dtype dtype = TL_FLOAT32; dtype <= TL_FLOAT64; dtype++) {
            double expected = read_with_libc(text, dtype);
            if (isinf(expected))
                check_refused(text, dtype, TL_BAD_VALUE);
            else
                check_parses(text, dtype, bits_of(dtype, expected));
        }
    }
}

TEST(floats_print_as_python_prints_them)
{
    static const char *const texts[] = {"0.0",
                                        "-0.0",
                                        "1.0",
                                        "0.1",
                                        "-12.5",
                                        "100.0",
                                        "0.0001",
                                        "0.00012345",
                                        "1e-05",
                                        "-1.5e-05",
                                        "1e+16",
                                        "1.5e+16",
                                        "1e+22",
                                        "16777216.0",
                                        "1e-45",
                                        "123456.79",
                                        "1000000000000000.0",
                                        "30000000000.0"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        for (tl_dtype dtype = TL_FLOAT32; dtype <= TL_FLOAT64; dtype++)
            CHECK_TEXT(print_literal(dtype, bits_of(dtype, read_with_libc(texts[i], dtype))),
                       texts[i]);
    CHECK_TEXT(print_literal(TL_FLOAT64, 1), "5e-324");
    CHECK_TEXT(print_literal(TL_FLOAT64, UINT64_C(0x8010000000000000)), "-2.2250738585072014e-308");
    CHECK_TEXT(print_literal(TL_FLOAT16, 0x2e66), "0.0999755859375");
}

static int significant_digits(const char *text)
{
    const char *first = text + strspn(text, "-0."), *last = text + strcspn(text, "e");
    while (last > first && strchr("0.", last[-1]))
        last--;
    return (int)(last - first) - (memchr(first, '.', (size_t)(last - first)) != NULL);
}

static void check_shortest(tl_dtype dtype, double value)
{
    const char *text = print_literal(dtype, bits_of(dtype, value));
    CHECK_THAT(strpbrk(text, ".e") && read_with_libc(text, dtype) == value, "%s is not %a", text,
               value);
    char shorter[40];
    int digits = significant_digits(text);
    snprintf(shorter, sizeof shorter, "%.*e", digits - 2, value);
    CHECK_THAT(digits == 1 || read_with_libc(shorter, dtype) != value, "%s beats %s", shorter,
               text);
    char nearest[40];
    snprintf(nearest, sizeof nearest, "%.*e", digits - 1, value);
    CHECK_THAT(read_with_libc(nearest, dtype) != value ||
                   strtold(nearest, NULL) == strtold(text, NULL),
               "%s is nearer than %s", nearest, text);
}

TEST(floats_print_with_the_fewest_digits_that_read_back)
{
    for (int round = 0; round < test_rounds(20000, 2000000); round++) {
        double whole = (double)((int64_t)test_random() >> test_random_between(0, 62) | 1);
        check_shortest(TL_FLOAT32, (float)ldexp(whole, (int)test_random_between(-149, 60)));
        check_shortest(TL_FLOAT64, ldexp(whole, (int)test_random_between(-80, 10)));
        check_shortest(TL_FLOAT64, ldexp(whole, (int)test_random_between(-1074, 950)));
    }
}

TEST(floats_at_the_ends_of_each_binade_read_back)
{
    for (int exponent = -148; exponent < 128; exponent++) {
        float power = ldexpf(1, exponent);
        check_shortest(TL_FLOAT32, power);
        check_shortest(TL_FLOAT32, nextafterf(power, 0));
    }
    for (int exponent = -1073; exponent < 1024; exponent++) {
        check_shortest(TL_FLOAT64, ldexp(1, exponent));
        check_shortest(TL_FLOAT64, nextafter(ldexp(1, exponent), 0));
    }
}

TEST(every_narrow_float_prints_its_exact_value)
{
    for (const struct format *format = formats; format->dtype != TL_FLOAT32; format++) {
        for (uint64_t code = 0; code <= format->greatest; code++) {
            const char *text = print_literal(format->dtype, format->sign | code);
            CHECK_THAT(strtod(text, NULL) == -value_of(format, code), "%s is wrong", text);
            check_rounds_to(text, format, code);
        }
    }
}
