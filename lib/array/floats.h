/*
 * Types of 8 and 16 bits to and from float, which holds all their values. Each function gives the
 * bits that element_convert gives, in far fewer instructions and without branches.
 *
 * This compiles as C, CUDA and OpenCL C. No result depends on whether subnormals are flushed.
 */
#ifndef LIB_ARRAY_FLOATS_H
#define LIB_ARRAY_FLOATS_H

#ifndef __OPENCL_VERSION__
#include "lib/array/element.h"

#include <math.h>
#endif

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

ELEMENT_FUNCTION float float_of_bits(uint32_t bits)
{
    union float_bits both;
    both.bits = bits;
    return both.number;
}

ELEMENT_FUNCTION uint32_t bits_of_float(float number)
{
    union float_bits both;
    both.number = number;
    return both.bits;
}

ELEMENT_FUNCTION float power_of_two(int exponent)
{
    return float_of_bits((uint32_t)(exponent + FLOAT_BIAS) << FLOAT_FRACTION_BITS);
}

/* What to add to a float's bits to move an exponent field of `format` to float's bias. */
ELEMENT_FUNCTION uint32_t rebias(struct element_format format)
{
    return (uint32_t)(FLOAT_BIAS - element_bias(format)) << FLOAT_FRACTION_BITS;
}

ELEMENT_FUNCTION float float_of_small_float(uint32_t bits, struct element_format format)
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

/* x / 2^shift to the nearest integer, ties to even. */
ELEMENT_FUNCTION uint32_t round_off(uint32_t x, int shift)
{
    return (x + (uint32_t)element_ones(shift - 1) + (x >> shift & 1)) >> shift;
}

ELEMENT_FUNCTION uint32_t small_float_of_float(float number, struct element_format format)
{
    uint32_t bits = bits_of_float(number), magnitude = bits & FLOAT_MAGNITUDE;
    int shift = FLOAT_FRACTION_BITS - format.fraction_bits;
    uint32_t result = round_off(magnitude - rebias(format), shift);
    if (!element_is_bfloat16(format)) {
        /* Adding a number whose last place is the least subnormal rounds to a multiple of that. */
        float pivot = power_of_two(1 - element_bias(format) + shift);
        uint32_t subnormal = bits_of_float(float_of_bits(magnitude) + pivot) - bits_of_float(pivot);
        uint32_t overflow = (uint32_t)element_greatest(format) + (format.kind == ELEMENT_FLOAT);
        result = result < overflow ? result : overflow;
        result =
            float_of_bits(magnitude) < power_of_two(1 - element_bias(format)) ? subnormal : result;
    }
    uint32_t payload_mask = (uint32_t)element_write_nan(element_ones(64), format);
    uint32_t nan = (uint32_t)element_write_nan(0, format) | (magnitude >> shift & payload_mask);
    result = (int32_t)magnitude > FLOAT_INFINITY ? nan : result;
    return result | bits >> 31 << (format.bits - 1);
}

ELEMENT_FUNCTION int32_t small_integer_of_float(float number, float lowest, float highest)
{
    number = isnan(number) ? 0 : number;
    number = number > lowest ? number : lowest;
    return (int32_t)(number < highest ? number : highest);
}

#endif
