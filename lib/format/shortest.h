/*
 * The decimal with the fewest digits that reads back as a given float, and the nearest such.
 *
 * A float m * 2^e stands for the numbers within 2^e / 2 of it. Scale by the least power of ten
 * that makes this interval at least 1 wide. It is then under 10 wide, so it holds at most one
 * multiple of 10. If it holds one, that is the answer; otherwise the nearest integer is. Floats of
 * everyday size scale exactly in 128 bits. The rest go to to_chars, which is slower.
 */
#ifndef LIB_FORMAT_SHORTEST_H
#define LIB_FORMAT_SHORTEST_H

#include "lib/array/formats.h"
#include "lib/format/decimal.h"

/* The value d.ddd * 10^exponent. Zeros pad the digits to 9 for float32 and to 17 for float64. */
struct shortest {
    uint64_t digits;
    int exponent;
};

/* Fractions have this many bits, which leaves room for one decimal digit above them. */
enum { SHORTEST_POINT = 60 };

/* These take the encoding of a finite float32 or float64 above zero. */
struct shortest shortest_of_any(uint64_t bits, tl_dtype dtype);

/* A branch on any of these choices would be mispredicted half of the time. */
ELEMENT_FUNCTION uint64_t shortest_pick(bool condition, uint64_t then, uint64_t otherwise)
{
    return otherwise ^ ((then ^ otherwise) & (0 - (uint64_t)condition));
}

/* Appends a zero if the digits are below `least`. */
ELEMENT_FUNCTION struct shortest shortest_pad(struct shortest number, uint64_t least)
{
    bool is_short = number.digits < least;
    number.digits = shortest_pick(is_short, 10 * number.digits, number.digits);
    number.exponent -= is_short;
    return number;
}

ELEMENT_FUNCTION struct shortest shortest_of(uint64_t bits, tl_dtype dtype)
{
    struct element_format format = element_format_of(dtype);
    int halvings =
        element_bias(format) + format.fraction_bits - (int)(bits >> format.fraction_bits);
    int scale = (halvings * 1233 >> 12) + 1; /* 1233 / 4096 is log10(2), closely enough */
    if (halvings < 1 || scale >= DECIMAL_POWERS_OF_FIVE)
        return shortest_of_any(bits, dtype);

    uint64_t fraction = bits & element_ones(format.fraction_bits);
    uint64_t significand = fraction | UINT64_C(1) << format.fraction_bits;
    uint64_t radius = decimal_power_of_five(scale) << (SHORTEST_POINT + scale - halvings - 1);
    unsigned __int128 centre = (unsigned __int128)(significand << (65 - SHORTEST_POINT)) * radius;
    uint64_t whole = (uint64_t)(centre >> 64), rest = (uint64_t)centre >> (64 - SHORTEST_POINT);
    uint64_t tens = whole / 10 * 10, past_tens = (whole - tens) << SHORTEST_POINT | rest;
    /* The interval of a power of two is lopsided, which matters unless it is centred on a ten. */
    if (fraction == 0 && past_tens != 0)
        return shortest_of_any(bits, dtype);

    /* The interval's ends are never integers, so whether they belong to it is moot. */
    uint64_t digits = whole + (rest + (whole & 1) > UINT64_C(1) << (SHORTEST_POINT - 1));
    digits = shortest_pick(past_tens < radius, tens, digits);
    digits = shortest_pick(past_tens + radius > UINT64_C(10) << SHORTEST_POINT, tens + 10, digits);
    if (dtype == TL_FLOAT64)
        return shortest_pad((struct shortest){digits, 16 - scale}, UINT64_C(10000000000000000));
    return shortest_pad(shortest_pad((struct shortest){digits, 8 - scale}, 100000000), 100000000);
}

#endif
