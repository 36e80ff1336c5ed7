#include <tensorlayout/literal.h>

#include "lib/array/formats.h"
#include "lib/format/decimal.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* The common types each get their own copy of these, with the format folded in. */
#define SPECIALISED __attribute__((always_inline)) static inline

enum { MOST_QUOTED = 40 };

SPECIALISED uint64_t greatest_integer(struct element_format format)
{
    if (format.kind == ELEMENT_BOOL)
        return 1;
    return element_ones(format.bits - (format.kind == ELEMENT_SIGNED));
}

/* The magnitude of the least integer. */
SPECIALISED uint64_t least_integer(struct element_format format)
{
    return format.kind == ELEMENT_SIGNED ? greatest_integer(format) + 1 : 0;
}

SPECIALISED bool encode_integer(const struct decimal *number, struct element_format format,
                                uint64_t *bits)
{
    uint64_t magnitude = number->integer;
    bool is_plain = number->exponent == 0 && number->digit_count <= DECIMAL_SHORT_DIGITS;
    if (!is_plain && !decimal_to_integer(number, &magnitude))
        return false;
    /* Signs are unpredictable, so they take no branch. */
    uint64_t sign = 0 - (uint64_t)number->negative;
    *bits = (magnitude ^ sign) - sign;
    return magnitude <= ((least_integer(format) & sign) | (greatest_integer(format) & ~sign));
}

/* Overflow must show, so a format that would saturate is given one more binade. */
SPECIALISED uint64_t round_unbounded(struct element_value value, struct element_format format)
{
    uint64_t rounded = element_write_magnitude(value, format);
    if (format.kind != ELEMENT_FINITE_FLOAT || rounded < element_greatest(format))
        return rounded;
    value.exponent--;
    return element_write_magnitude(value, format) + ((uint64_t)1 << format.fraction_bits);
}

SPECIALISED uint64_t narrow(uint64_t wide, struct element_format format)
{
    return round_unbounded(element_read_float(wide, element_format_of(TL_FLOAT64)), format);
}

/*
 * integer / 10^places, to 63 bits or more. The last is set if there is a remainder, so the
 * quotient rounds to any format as the true value does.
 */
SPECIALISED struct element_value divide(uint64_t integer, int places)
{
    struct element_value top = element_finite(false, integer, 0);
    struct element_value bottom = element_finite(false, decimal_power_of_five(places), places);
    unsigned __int128 dividend = (unsigned __int128)top.significand << 63;
    uint64_t quotient = (uint64_t)(dividend / bottom.significand);
    bool is_inexact = quotient * bottom.significand != (uint64_t)dividend;
    return element_finite(false, quotient | is_inexact, top.exponent - bottom.exponent - 63);
}

static uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/*
 * The nearest double rounds as the literal itself does, unless it lies midway between two values
 * of the format. Then the digits decide, and the double steps off the midpoint toward them.
 */
static uint64_t round_through_double(const struct decimal *number, struct element_format format)
{
    double nearest = decimal_to_double(number);
    uint64_t wide = bits_of(nearest);
    if (format.bits == 64)
        return wide;
    bool is_short = (wide & element_ones(DBL_MANT_DIG - format.fraction_bits - 2)) == 0;
    if (is_short && nearest > 0 && nearest < INFINITY &&
        narrow(wide - 1, format) != narrow(wide + 1, format))
        wide += (uint64_t)decimal_compare(number, nearest);
    return narrow(wide, format);
}

SPECIALISED bool encode_float(const struct decimal *number, struct element_format format,
                              uint64_t *bits)
{
    bool is_everyday = number->digit_count <= DECIMAL_SHORT_DIGITS && number->exponent <= 0 &&
                       -number->exponent < DECIMAL_POWERS_OF_FIVE;
    uint64_t magnitude =
        is_everyday ? round_unbounded(divide(number->integer, (int)-number->exponent), format)
                    : round_through_double(number, format);
    *bits = (uint64_t)number->negative << (format.bits - 1) | magnitude;
    return magnitude <= element_greatest(format);
}

static void describe_range(tl_dtype dtype, char *text, size_t capacity)
{
    struct element_format format = element_format_of(dtype);
    if (format.kind == ELEMENT_BOOL) {
        snprintf(text, capacity, "true, false, 0 and 1");
    } else if (!format.fraction_bits) {
        snprintf(text, capacity, "the integers from %" PRId64 " to %" PRIu64,
                 (int64_t)(0 - least_integer(format)), greatest_integer(format));
    } else {
        uint64_t greatest = element_greatest(format);
        int length = (int)(tl_literal_print(text, dtype, &greatest) - text);
        snprintf(text + length, capacity - (size_t)length, " at most, in magnitude");
    }
}

__attribute__((cold)) static const char *refuse_value(tl_context *cx, const char *text,
                                                      const char *end, tl_dtype dtype)
{
    char range[4 * TL_LITERAL_SIZE];
    describe_range(dtype, range, sizeof range);
    bool is_cut = end - text > MOST_QUOTED;
    tl_set_error(cx, TL_BAD_VALUE, "%.*s%s does not fit %s, which holds %s",
                 is_cut ? MOST_QUOTED : (int)(end - text), text, is_cut ? "..." : "",
                 tl_dtype_name(dtype), range);
    return NULL;
}

static const char *refuse_text(tl_context *cx, const char *text, const char *end)
{
    int length = 0;
    while (length < MOST_QUOTED && length < end - text && !(length && strchr(",]}", text[length])))
        length++;
    tl_set_error(cx, TL_BAD_REQUEST,
                 "\"%.*s\" is not a JSON number, true, false, NaN, Infinity or -Infinity", length,
                 length ? text : "");
    return NULL;
}

static bool holds_word(struct element_format format, double value)
{
    return isfinite(value) || format.kind == ELEMENT_FLOAT ||
           (format.kind == ELEMENT_FINITE_FLOAT && isnan(value));
}

SPECIALISED const char *parse_word(tl_context *cx, const char *text, const char *end,
                                   tl_dtype dtype, void *element)
{
    static const struct {
        const char *text;
        double value;
    } words[] = {
        {"true", 1}, {"false", 0}, {"NaN", NAN}, {"Infinity", INFINITY}, {"-Infinity", -INFINITY}};
    struct element_format format = element_format_of(dtype);
#pragma GCC unroll 5
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        size_t length = strlen(words[i].text);
        if ((size_t)(end - text) < length || memcmp(text, words[i].text, length) != 0)
            continue;
        if (!holds_word(format, words[i].value))
            return refuse_value(cx, text, text + length, dtype);
        uint64_t wide = bits_of(words[i].value);
        uint64_t bits = element_convert(wide, element_format_of(TL_FLOAT64), format);
        memcpy(element, &bits, (size_t)format.bits / 8);
        return text + length;
    }
    return refuse_text(cx, text, end);
}

SPECIALISED const char *parse_as(tl_context *cx, const char *text, const char *end, tl_dtype dtype,
                                 void *element)
{
    struct element_format format = element_format_of(dtype);
    struct decimal number;
    uint64_t bits;
    if (!decimal_scan(text, end, &number))
        return parse_word(cx, text, end, dtype, element);
    if (!(format.fraction_bits ? encode_float(&number, format, &bits)
                               : encode_integer(&number, format, &bits)))
        return refuse_value(cx, text, number.end, dtype);
    memcpy(element, &bits, (size_t)format.bits / 8);
    return number.end;
}

const char *tl_literal_parse(tl_context *cx, const char *text, const char *end, tl_dtype dtype,
                             void *element)
{
    switch (dtype) {
    case TL_BOOL:
        return parse_as(cx, text, end, TL_BOOL, element);
    case TL_UINT8:
        return parse_as(cx, text, end, TL_UINT8, element);
    case TL_INT32:
        return parse_as(cx, text, end, TL_INT32, element);
    case TL_INT64:
        return parse_as(cx, text, end, TL_INT64, element);
    case TL_FLOAT32:
        return parse_as(cx, text, end, TL_FLOAT32, element);
    case TL_FLOAT64:
        return parse_as(cx, text, end, TL_FLOAT64, element);
    default:
        return parse_as(cx, text, end, dtype, element);
    }
}
