/*
 * Signs and lengths are unpredictable, so digits are made all at once in a register, stored
 * whole, and partly overwritten. That is what the spare room in TL_LITERAL_SIZE is for.
 */
#include <tensorlayout/literal.h>

#include "lib/format/shortest.h"

#include <stdlib.h>
#include <string.h>

#define INLINE __attribute__((always_inline)) static inline
#define PUT(text, word) ((char *)mempcpy(text, word, sizeof(word) - 1))
#define ZEROS UINT64_C(0x3030303030303030)

enum { E8 = 100000000 };

/* As in Python, numbers from 1e-4 and below 1e16 are written without an exponent. */
enum { LEAST_PLAIN_EXPONENT = -4, GREATEST_PLAIN_EXPONENT = 15 };

typedef uint64_t two_words __attribute__((vector_size(16)));
typedef uint16_t eight_lanes __attribute__((vector_size(16)));

/* The first four of eight digits in the low half of a word, and the last four in the high. */
INLINE uint64_t in_fours(uint64_t value)
{
    return (value << 32) - (uint32_t)value / 10000 * ((UINT64_C(10000) << 32) - 1);
}

/* Eight digits of each value, one to a byte, the first lowest. */
INLINE two_words sixteen_digits(uint64_t early, uint64_t late)
{
    eight_lanes fours = (eight_lanes)(two_words){in_fours(early), in_fours(late)};
    eight_lanes hundreds = fours / 100;
    eight_lanes pairs = hundreds | (eight_lanes)((two_words)(fours - hundreds * 100) << 16);
    eight_lanes tens = pairs / 10;
    return (two_words)(tens | (pairs - tens * 10) << 8);
}

INLINE uint64_t eight_digits(uint64_t value)
{
    return sixteen_digits(value, 0)[0];
}

INLINE char *put_digits(char *text, uint64_t digits)
{
    digits |= ZEROS;
    return mempcpy(text, &digits, sizeof digits);
}

INLINE char *put_sixteen(char *text, two_words digits)
{
    digits |= ZEROS;
    return mempcpy(text, &digits, sizeof digits);
}

INLINE char *print_sign(char *text, bool negative)
{
    *text = '-';
    return text + negative;
}

INLINE char *put_without_leading_zeros(char *text, uint64_t digits)
{
    int zeros = __builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    return put_digits(text, digits >> 8 * zeros) - zeros;
}

/* For a value of at most eight digits. */
INLINE char *print_short(char *text, uint64_t value)
{
    return put_without_leading_zeros(text, eight_digits(value));
}

/* Arrays of small integers are common. Past those, up to sixteen digits take one path. */
INLINE char *print_unsigned(char *text, uint64_t value)
{
    if (value <= UINT16_MAX)
        return print_short(text, value);
    uint64_t high = value / E8;
    if (high >= E8)
        return put_sixteen(print_short(text, high / E8), sixteen_digits(high % E8, value % E8));
    two_words digits = sixteen_digits(high, value % E8);
    text = put_without_leading_zeros(text, shortest_pick(high != 0, digits[0], digits[1]));
    return put_digits(text, digits[1]) - shortest_pick(high != 0, 0, 8);
}

INLINE char *print_signed(char *text, int64_t value)
{
    uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    return print_unsigned(print_sign(text, value < 0), magnitude);
}

/* The number first.rest * 10^exponent. */
struct scientific {
    char first;
    two_words rest; /* sixteen digits */
    int count;      /* of those, up to the last that is not 0 */
    int exponent;
};

INLINE int without_final_zeros(uint64_t digits)
{
    return (70 - __builtin_clzll(digits << 1 | 1)) / 8;
}

INLINE struct scientific to_scientific(struct shortest number, bool is_single)
{
    uint32_t head = (uint32_t)(is_single ? number.digits : number.digits / E8);
    two_words rest = sixteen_digits(head % E8, is_single ? 0 : number.digits % E8);
    uint64_t early = rest[0], late = is_single ? 0 : rest[1];
    return (struct scientific){
        .first = (char)('0' + head / E8),
        .rest = rest,
        .count = late ? 8 + without_final_zeros(late) : without_final_zeros(early),
        .exponent = number.exponent,
    };
}

/* Leaves a gap after `count` digits, from 0 to 7, and so drops the last. */
INLINE uint64_t with_gap(uint64_t digits, int count)
{
    return digits + (digits & UINT64_MAX << 8 * count) * 255;
}

/* The digits go where they belong in a fraction, and then those before the point move left. */
INLINE char *print_plain(char *text, struct scientific number)
{
    int is_small = number.exponent < 0;
    int zeros = -number.exponent * is_small, whole = number.exponent + zeros;
    char *rest = text + zeros + 2;
    put_digits(text, 0);
    put_sixteen(rest, number.rest);
    if (whole < 8)
        put_digits(rest - 1, with_gap(number.rest[0], whole));
    else
        put_digits(put_digits(rest - 1, number.rest[0]), with_gap(number.rest[1], whole - 8));
    text[zeros + is_small] = number.first;
    text[whole + 1] = '.';
    return rest + (number.count > whole ? number.count : whole + !is_small);
}

INLINE char *print_with_exponent(char *text, struct scientific number)
{
    text[0] = number.first;
    text[1] = '.';
    put_sixteen(text + 2, number.rest);
    text += number.count ? 2 + number.count : 1;
    /* Without its first digit, 100 + n is n in two digits. */
    int magnitude = abs(number.exponent), is_padded = magnitude < 100;
    char *end = print_short(text + 2 - is_padded, (uint64_t)magnitude + (is_padded ? 100 : 0));
    text[0] = 'e';
    text[1] = number.exponent < 0 ? '-' : '+';
    return end;
}

INLINE char *print_float(char *text, uint64_t bits, tl_dtype dtype)
{
    struct element_format format = element_format_of(dtype);
    uint64_t magnitude = bits & element_ones(format.bits - 1);
    uint64_t infinity = element_greatest(format) + 1;
    if (magnitude > infinity)
        return PUT(text, "\"NaN\"");
    if (magnitude == infinity)
        return bits == magnitude ? PUT(text, "\"Infinity\"") : PUT(text, "\"-Infinity\"");
    text = print_sign(text, bits != magnitude);
    if (magnitude == 0)
        return PUT(text, "0.0");
    struct scientific number = to_scientific(shortest_of(magnitude, dtype), dtype == TL_FLOAT32);
    if (number.exponent < LEAST_PLAIN_EXPONENT || number.exponent > GREATEST_PLAIN_EXPONENT)
        return print_with_exponent(text, number);
    return print_plain(text, number);
}

/* Apart, so that integers do not pay for the registers that floats need. */
__attribute__((noinline)) static char *print_float32(char *text, uint64_t bits)
{
    return print_float(text, bits, TL_FLOAT32);
}

__attribute__((noinline)) static char *print_float64(char *text, uint64_t bits)
{
    return print_float(text, bits, TL_FLOAT64);
}

INLINE char *print_widened(char *text, uint64_t bits, tl_dtype dtype)
{
    struct element_format wide = element_format_of(TL_FLOAT64);
    return print_float64(text, element_convert(bits, element_format_of(dtype), wide));
}

/* Elements need not be aligned. */
INLINE uint64_t load(const void *element, size_t size)
{
    uint64_t bits = 0;
    memcpy(&bits, element, size);
    return bits;
}

char *tl_literal_print(char *text, tl_dtype dtype, const void *element)
{
    switch (dtype) {
    case TL_BOOL:
        return load(element, 1) ? PUT(text, "true") : PUT(text, "false");
    case TL_INT8:
        return print_signed(text, (int8_t)load(element, 1));
    case TL_INT16:
        return print_signed(text, (int16_t)load(element, 2));
    case TL_INT32:
        return print_signed(text, (int32_t)load(element, 4));
    case TL_INT64:
        return print_signed(text, (int64_t)load(element, 8));
    case TL_UINT8:
        return print_unsigned(text, load(element, 1));
    case TL_UINT16:
        return print_unsigned(text, load(element, 2));
    case TL_UINT32:
        return print_unsigned(text, load(element, 4));
    case TL_UINT64:
        return print_unsigned(text, load(element, 8));
    case TL_FLOAT8_E4M3FN:
    case TL_FLOAT8_E5M2:
        return print_widened(text, load(element, 1), dtype);
    case TL_FLOAT16:
    case TL_BFLOAT16:
        return print_widened(text, load(element, 2), dtype);
    case TL_FLOAT32:
    case TL_COMPLEX64:
        return print_float32(text, load(element, 4));
    default:
        return print_float64(text, load(element, 8));
    }
}
