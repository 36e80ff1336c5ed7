/*
 * Conversions of one number to and from float and double, written without branches so that loops
 * over them become vector code. Each gives the bits that element_convert gives.
 */
#ifndef LIB_COPY_CPU_BODY_NUMBERS_H
#define LIB_COPY_CPU_BODY_NUMBERS_H

#include "lib/array/formats.h"
#include "lib/copy/cpu/kernels.h"

#include <math.h>
#include <sys/param.h>

enum {
    FLOAT_FRACTION_BITS = 23,
    FLOAT_BIAS = 127,
    FLOAT_MAGNITUDE = 0x7fffffff,
    FLOAT_INFINITY = 0x7f800000,
    FLOAT_QUIET = 0x00400000,
};

union float_bits {
    float number;
    uint32_t bits;
};

ALWAYS_INLINE float float_of_bits(uint32_t bits)
{
    return (union float_bits){.bits = bits}.number;
}

ALWAYS_INLINE uint32_t bits_of_float(float number)
{
    return (union float_bits){.number = number}.bits;
}

ALWAYS_INLINE float power_of_two(int exponent)
{
    return float_of_bits((uint32_t)(exponent + FLOAT_BIAS) << FLOAT_FRACTION_BITS);
}

/* What to add to a float's bits to move an exponent field of `format` to float's bias. */
ALWAYS_INLINE uint32_t rebias(struct element_format format)
{
    return (uint32_t)(FLOAT_BIAS - element_bias(format)) << FLOAT_FRACTION_BITS;
}

ALWAYS_INLINE float float_of_small_float(uint32_t bits, struct element_format format)
{
    if (element_is_bfloat16(format))
        return float_of_bits(bits << 16);
    int32_t magnitude = (int32_t)(bits & element_ones(format.bits - 1));
    int32_t overflow = (int32_t)element_greatest(format) + 1;
    uint32_t shifted = (uint32_t)magnitude << (FLOAT_FRACTION_BITS - format.fraction_bits);
    float least = power_of_two(1 - element_bias(format) - format.fraction_bits);

    uint32_t result = shifted + rebias(format);
    result = magnitude >> format.fraction_bits ? result : bits_of_float((float)magnitude * least);
    result = magnitude >= overflow ? FLOAT_INFINITY : result;
    uint32_t nan = FLOAT_INFINITY | FLOAT_QUIET | (format.bits > 8 ? shifted : 0);
    result = magnitude >= overflow + (format.kind == ELEMENT_FLOAT) ? nan : result;
    return float_of_bits(result | bits >> (format.bits - 1) << 31);
}

/* float8_e5m2 is the upper half of float16, except that its NaNs carry no payload. */
ALWAYS_INLINE uint16_t half_of_e5m2(uint8_t bits)
{
    const int16_t infinity = 0x7c00, nan = 0x7e00;
    uint16_t half = (uint16_t)(bits << 8);
    int16_t magnitude = (int16_t)(half & INT16_MAX);
    return (uint16_t)((half & ~INT16_MAX) | (magnitude > infinity ? nan : magnitude));
}

/* x / 2^shift to the nearest integer, ties to even. */
ALWAYS_INLINE uint32_t round_off(uint32_t x, int shift)
{
    return (x + (uint32_t)element_ones(shift - 1) + (x >> shift & 1)) >> shift;
}

ALWAYS_INLINE uint32_t small_float_of_float(float number, struct element_format format)
{
    uint32_t bits = bits_of_float(number), magnitude = bits & FLOAT_MAGNITUDE;
    int shift = FLOAT_FRACTION_BITS - format.fraction_bits;
    uint32_t result = round_off(magnitude - rebias(format), shift);
    if (!element_is_bfloat16(format)) {
        /* Adding a number whose last place is the least subnormal rounds to a multiple of that. */
        float pivot = power_of_two(1 - element_bias(format) + shift);
        uint32_t subnormal = bits_of_float(fabsf(number) + pivot) - bits_of_float(pivot);
        uint32_t overflow = (uint32_t)element_greatest(format) + (format.kind == ELEMENT_FLOAT);
        result = MIN(result, overflow);
        result = fabsf(number) < power_of_two(1 - element_bias(format)) ? subnormal : result;
    }
    uint32_t payload_mask = (uint32_t)element_write_nan(UINT64_MAX, format);
    uint32_t nan = (uint32_t)element_write_nan(0, format) | (magnitude >> shift & payload_mask);
    result = (int32_t)magnitude > FLOAT_INFINITY ? nan : result;
    return result | bits >> 31 << (format.bits - 1);
}

ALWAYS_INLINE int32_t small_integer_of_float(float number, float lowest, float highest)
{
    number = isnan(number) ? 0 : number;
    number = number > lowest ? number : lowest;
    return (int32_t)(number < highest ? number : highest);
}

ALWAYS_INLINE double clamp_double(double number, double lowest, double highest)
{
    number = isnan(number) ? 0 : number;
    number = number > lowest ? number : lowest;
    return number < highest ? number : highest;
}

/* A double cannot hold the greatest 64-bit integers, so the last stretch up to them is added. */
ALWAYS_INLINE int64_t int64_of_double(double number)
{
    return (int64_t)clamp_double(number, -0x1p63, 0x1p63 - 1024) + (number >= 0x1p63 ? 1023 : 0);
}

ALWAYS_INLINE uint64_t uint64_of_double(double number)
{
    return (uint64_t)clamp_double(number, 0, 0x1p64 - 2048) + (number >= 0x1p64 ? 2047 : 0);
}

/*
 * Rounding to odd cuts a number short and sets its last bit if anything was lost. Rounding that
 * result again, to at least two bits fewer, equals rounding the original once.
 */
ALWAYS_INLINE float odd_float_of_double(double number)
{
    float nearest = (float)number;
    uint32_t went_up = fabs((double)nearest) > fabs(number);
    uint32_t went_down = fabs((double)nearest) < fabs(number);
    return float_of_bits((bits_of_float(nearest) - went_up) | went_up | went_down);
}

/* Rounds to odd at 2^11 if a double would not hold the integer. */
ALWAYS_INLINE uint64_t odd_integer(uint64_t bits, bool is_signed)
{
    const uint64_t lost = 0x7ff, exact = UINT64_C(1) << 53;
    bool is_exact = is_signed ? bits + exact < 2 * exact : bits < exact;
    return is_exact ? bits : (bits | ((bits & lost) + lost)) & ~lost;
}

#endif
