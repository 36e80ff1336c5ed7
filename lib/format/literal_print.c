#include <tensorlayout/literal.h>

#include "lib/array/formats.h"
#include "lib/format/charconv.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* As in Python, numbers from 1e-4 and below 1e16 are written without an exponent. */
enum { LEAST_PLAIN_EXPONENT = -4, GREATEST_PLAIN_EXPONENT = 15 };

#define PUT(text, word) ((char *)mempcpy(text, word, sizeof(word) - 1))

/* Signs are unpredictable, so they take no branch. */
static char *print_sign(char *text, bool negative)
{
    *text = '-';
    return text + negative;
}

static char *print_unsigned(char *text, uint64_t value)
{
    return charconv_print_integer(text, text + sizeof "18446744073709551615", value);
}

static char *print_signed(char *text, int64_t value)
{
    uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    return print_unsigned(print_sign(text, value < 0), magnitude);
}

/* Turns "d.ddd", which has `count` digits, into that number times 10^exponent. */
static char *shift_point_right(char *text, int count, int exponent)
{
    for (int i = 1; i <= exponent; i++)
        text[i] = (char)(i < count ? text[i + 1] : '0');
    text[exponent + 1] = '.';
    return count > exponent + 1 ? text + count + 1 : PUT(text + exponent + 2, "0");
}

static char *shift_point_left(char *text, int count, int exponent)
{
    char first = text[0], rest[DBL_DECIMAL_DIG - 1];
    memcpy(rest, text + 2, sizeof rest);
    PUT(text, "0.000");
    char *digits = text + 1 - exponent;
    digits[0] = first;
    memcpy(digits + 1, rest, sizeof rest);
    return digits + count;
}

/* Rewrites "d.ddde+dd" without its exponent, if that is small. */
static char *prefer_plain(char *text, char *end)
{
    const char *mark = end - strlen("e+00");
    if (*mark != 'e')
        return end;
    int magnitude = (mark[2] - '0') * 10 + (mark[3] - '0');
    int exponent = mark[1] == '-' ? -magnitude : magnitude;
    if (exponent < LEAST_PLAIN_EXPONENT || exponent > GREATEST_PLAIN_EXPONENT)
        return end;
    int count = (int)(mark - text) - (text[1] == '.');
    return exponent < 0 ? shift_point_left(text, count, exponent)
                        : shift_point_right(text, count, exponent);
}

static char *print_non_finite(char *text, double value)
{
    if (isnan(value))
        return PUT(text, "\"NaN\"");
    return value > 0 ? PUT(text, "\"Infinity\"") : PUT(text, "\"-Infinity\"");
}

static char *print_float(char *text, double value, bool is_single)
{
    if (!isfinite(value))
        return print_non_finite(text, value);
    char *limit = text + TL_LITERAL_SIZE;
    text = print_sign(text, signbit(value));
    value = fabs(value);
    /* While the type holds every integer, an integer needs all of its digits. */
    double all_integers = (double)(INT64_C(1) << (is_single ? FLT_MANT_DIG : DBL_MANT_DIG));
    if (value < all_integers && value == (double)(int64_t)value)
        return PUT(print_unsigned(text, (uint64_t)(int64_t)value), ".0");
    return prefer_plain(text, is_single ? charconv_print_float(text, limit, (float)value)
                                        : charconv_print_double(text, limit, value));
}

/* Elements need not be aligned. */
union scalar {
    uint64_t bits;
    int8_t int8;
    int16_t int16;
    int32_t int32;
    int64_t int64;
    float float32;
    double float64;
};

static union scalar load(const void *element, size_t size)
{
    union scalar scalar = {0};
    memcpy(&scalar, element, size);
    return scalar;
}

static char *print_narrow_float(char *text, tl_dtype dtype, union scalar narrow)
{
    union scalar wide = {
        element_convert(narrow.bits, element_format_of(dtype), element_format_of(TL_FLOAT64))};
    return print_float(text, wide.float64, false);
}

char *tl_literal_print(char *text, tl_dtype dtype, const void *element)
{
    switch (dtype) {
    case TL_BOOL:
        return load(element, 1).bits ? PUT(text, "true") : PUT(text, "false");
    case TL_INT8:
        return print_signed(text, load(element, 1).int8);
    case TL_INT16:
        return print_signed(text, load(element, 2).int16);
    case TL_INT32:
        return print_signed(text, load(element, 4).int32);
    case TL_INT64:
        return print_signed(text, load(element, 8).int64);
    case TL_UINT8:
        return print_unsigned(text, load(element, 1).bits);
    case TL_UINT16:
        return print_unsigned(text, load(element, 2).bits);
    case TL_UINT32:
        return print_unsigned(text, load(element, 4).bits);
    case TL_UINT64:
        return print_unsigned(text, load(element, 8).bits);
    case TL_FLOAT8_E4M3FN:
    case TL_FLOAT8_E5M2:
        return print_narrow_float(text, dtype, load(element, 1));
    case TL_FLOAT16:
    case TL_BFLOAT16:
        return print_narrow_float(text, dtype, load(element, 2));
    case TL_FLOAT32:
    case TL_COMPLEX64:
        return print_float(text, load(element, 4).float32, true);
    default:
        return print_float(text, load(element, 8).float64, false);
    }
}
