/*
 * element.h against an oracle that shares nothing with it, and every kernel against element.h.
 * The oracle works in long double, which holds each value of each type exactly.
 */
#include "tests/unit/copy/fixtures.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SKIPPED = 77 };

static const struct small_float {
    int bits, fraction_bits, bias;
    unsigned greatest; /* the encoding of the greatest finite value */
} small_floats[TL_DTYPE_COUNT] = {
    [TL_FLOAT8_E4M3FN] = {8, 3, 7, 0x7e},
    [TL_FLOAT8_E5M2] = {8, 2, 15, 0x7b},
    [TL_FLOAT16] = {16, 10, 15, 0x7bff},
    [TL_BFLOAT16] = {16, 7, 127, 0x7f7f},
};

union number {
    uint64_t bits;
    float single;
    double twice;
};

__attribute__((constructor)) static void need_a_wide_long_double(void)
{
    if (LDBL_MANT_DIG < 64)
        exit(SKIPPED);
}

static int bits_in(tl_dtype type)
{
    return 8 * (int)tl_dtype_size(type);
}

/* Goes on past the greatest value as if the exponent had no limit. */
static long double magnitude_of(unsigned code, struct small_float format)
{
    unsigned one = 1u << format.fraction_bits, field = code / one;
    return ldexpl(code % one + (field ? one : 0),
                  (int)(field ? field : 1) - format.bias - format.fraction_bits);
}

static long double value_of_small_float(uint64_t bits, tl_dtype type)
{
    struct small_float format = small_floats[type];
    unsigned sign = 1u << (format.bits - 1), code = (unsigned)bits % sign;
    bool is_infinite = code == format.greatest + 1 && type != TL_FLOAT8_E4M3FN;
    long double value = code <= format.greatest ? magnitude_of(code, format)
                        : is_infinite           ? INFINITY
                                                : NAN;
    return copysignl(value, bits & sign ? -1 : 1);
}

static long double value_of(uint64_t bits, tl_dtype type)
{
    union number number = {bits};
    if (small_floats[type].bits)
        return value_of_small_float(bits, type);
    if (tl_dtype_kind(type) == TL_KIND_FLOAT)
        return type == TL_FLOAT32 ? (long double)number.single : number.twice;
    if (tl_dtype_kind(type) == TL_KIND_SIGNED && bits >> (bits_in(type) - 1))
        return bits - ldexpl(1, bits_in(type));
    return type == TL_BOOL ? bits != 0 : bits;
}

static long double nearest_small_float(long double value, tl_dtype type)
{
    struct small_float format = small_floats[type];
    long double greatest = magnitude_of(format.greatest, format);
    int exponent = (int)fminl(fmaxl(logbl(value), 1 - format.bias), 2 * format.bias);
    long double spacing = ldexpl(1, exponent - format.fraction_bits);
    long double nearest = rintl(value / spacing) * spacing;
    if (fabsl(nearest) > greatest)
        return copysignl(type == TL_FLOAT8_E4M3FN ? greatest : INFINITY, value);
    return nearest;
}

static long double expected_value(long double value, tl_dtype type)
{
    if (small_floats[type].bits)
        return isnan(value) ? value : nearest_small_float(value, type);
    if (tl_dtype_kind(type) == TL_KIND_FLOAT)
        return type == TL_FLOAT32 ? (long double)(float)value : (double)value;
    if (type == TL_BOOL)
        return value != 0;
    bool is_signed = tl_dtype_kind(type) == TL_KIND_SIGNED;
    long double end = ldexpl(1, bits_in(type) - is_signed);
    long double whole = fminl(fmaxl(truncl(value), is_signed ? -end : 0), end - 1);
    return isnan(value) || whole == 0 ? 0 : whole;
}

static void check_against_oracle(const struct array *from, tl_dtype to)
{
    tl_dtype type = from->view.dtype;
    for (size_t at = 0; at < from->size; at += tl_dtype_size(type)) {
        uint64_t bits = 0, result = 0;
        memcpy(&bits, from->begin + at, tl_dtype_size(type));
        convert_element((char *)&result, to, (const char *)&bits, type);
        long double actual = value_of(result, to);
        long double expected = expected_value(value_of(bits, type), to);
        if ((actual == expected || (isnan(actual) && isnan(expected))) &&
            !signbit(actual) == !signbit(expected))
            continue;
        CHECK_THAT(false, "%s 0x%llx as %s is %La, not %La", tl_dtype_name(type),
                   (unsigned long long)bits, tl_dtype_name(to), actual, expected);
        return;
    }
}

static void check_kernels(const struct array *from, tl_dtype to_type)
{
    struct array to = array_new(to_type, 1, &from->view.layout.shape[0].constant, NULL);
    check_copy(&to, from);
    array_free(&to);
}

static void check_all_targets(struct array *from)
{
    for (tl_dtype to = 0; to <= TL_COMPLEX128; to++) {
        if (tl_dtype_kind(to) != TL_KIND_COMPLEX)
            check_against_oracle(from, to);
        check_kernels(from, to);
    }
    array_free(from);
}

TEST(every_value_of_8_and_16_bits)
{
    for (tl_dtype type = 0; type <= TL_COMPLEX128; type++) {
        if (bits_in(type) > 16)
            continue;
        int64_t count = INT64_C(1) << bits_in(type);
        struct array from = array_new(type, 1, &count, NULL);
        for (int64_t bits = 0; bits < count; bits++)
            memcpy(element_at(&from.view, bits), &bits, tl_dtype_size(type));
        check_all_targets(&from);
    }
}

/* A few random bits and then zeros, or a neighbour of that: ties, limits and powers of two. */
static uint64_t awkward_integer(int bits)
{
    int length = (int)test_random_between(1, bits), kept = (int)test_random_between(1, length);
    uint64_t leading = test_random() % 4 ? test_random() | UINT64_C(1) << 63 : UINT64_MAX;
    return (leading >> (64 - kept) << (length - kept)) + (uint64_t)test_random_between(-1, 1);
}

static uint64_t awkward_float(tl_dtype type)
{
    int fraction_bits = type == TL_FLOAT32 ? 23 : 52, bias = type == TL_FLOAT32 ? 127 : 1023;
    int64_t fields[] = {0,
                        2 * bias + 1,
                        bias + test_random_between(-27, 17),
                        bias + test_random_between(-1, 65),
                        bias + test_random_between(-152, -125),
                        bias + test_random_between(126, 128),
                        test_random_between(0, 2L * bias)};
    uint64_t field = (uint64_t)fields[test_random() % COUNT_OF(fields)];
    int dropped = (int)test_random_between(0, fraction_bits);
    uint64_t fraction = (test_random() % 4 ? test_random() : UINT64_MAX) >> (64 - fraction_bits);
    return (field << fraction_bits | fraction >> dropped << dropped) +
           (uint64_t)test_random_between(-1, 1) + (test_random() << (bits_in(type) - 1));
}

TEST(awkward_values_of_32_and_64_bits)
{
    static const tl_dtype types[] = {TL_INT32,  TL_UINT32,  TL_INT64,
                                     TL_UINT64, TL_FLOAT32, TL_FLOAT64};
    for (const tl_dtype *type = types; type < types + COUNT_OF(types); type++) {
        int64_t count = test_rounds(30011, 2000003);
        struct array from = array_new(*type, 1, &count, NULL);
        for (int64_t i = 0; i < count; i++) {
            uint64_t bits = tl_dtype_kind(*type) == TL_KIND_FLOAT
                                ? awkward_float(*type)
                                : awkward_integer(bits_in(*type)) * (i % 2 ? 1 : UINT64_MAX);
            memcpy(element_at(&from.view, i), &bits, tl_dtype_size(*type));
        }
        check_all_targets(&from);
    }
}

static int64_t converted(uint64_t bits, tl_dtype from_type, tl_dtype to_type)
{
    int64_t result = 0;
    tl_view from = {.data = &bits, .dtype = from_type};
    tl_pack(NULL, &(tl_piece){&result, to_type, 0, 1}, &from);
    return result;
}

TEST(a_value_just_past_a_tie_is_rounded_once)
{
    CHECK_INT(
        converted((union number){.twice = 1 + 0x1p-8 + 0x1p-50}.bits, TL_FLOAT64, TL_BFLOAT16),
        0x3f81);
    CHECK_INT(converted(UINT64_C(0x4040000000000001), TL_INT64, TL_BFLOAT16), 0x5e81);
    CHECK_INT(converted(UINT64_C(0x8000008000000001), TL_UINT64, TL_FLOAT32), 0x5f000001);
}

TEST(nans_are_those_of_numpy_and_ml_dtypes)
{
    CHECK_INT(converted(0xffc02000, TL_FLOAT32, TL_FLOAT16), 0xfe01);
    CHECK_INT(converted(0xffffffff, TL_FLOAT32, TL_BFLOAT16), 0xffc0);
    CHECK_INT(converted(0x7fffffff, TL_FLOAT32, TL_FLOAT8_E5M2), 0x7e);
    CHECK_INT(converted(0xff, TL_FLOAT8_E4M3FN, TL_FLOAT32), 0xffc00000);
    CHECK_INT(converted(0x7f81, TL_BFLOAT16, TL_FLOAT32), 0x7f810000);
}

TEST(complex_numbers_convert_part_by_part)
{
    double wide[] = {0.1, -1e300};
    float narrow[2];
    tl_pack(NULL, &(tl_piece){narrow, TL_COMPLEX64, 0, 1}, &(tl_view){wide, TL_COMPLEX128, {0}});
    CHECK(narrow[0] == 0.1f && narrow[1] == -INFINITY);
    CHECK_INT(converted(0xfe, TL_INT8, TL_COMPLEX64), 0xc0000000);

    for (tl_dtype type = TL_COMPLEX64; type <= TL_COMPLEX128; type++) {
        struct array from = array_new(type, 1, &(int64_t){5003}, NULL);
        check_kernels(&from, TL_COMPLEX64);
        check_kernels(&from, TL_COMPLEX128);
        array_free(&from);
    }
}
