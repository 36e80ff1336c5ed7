/*
 * The conversions of one number that floats.h lacks, written without branches so that loops over
 * them become vector code. Each gives the bits that element_convert gives.
 */
#ifndef LIB_COPY_CPU_BODY_NUMBERS_H
#define LIB_COPY_CPU_BODY_NUMBERS_H

#include "lib/array/floats.h"
#include "lib/copy/cpu/kernels.h"

#include <math.h>

/* float8_e5m2 is the upper half of float16, except that its NaNs carry no payload. */
ALWAYS_INLINE uint16_t half_of_e5m2(uint8_t bits)
{
    const int16_t infinity = 0x7c00, nan = 0x7e00;
    uint16_t half = (uint16_t)(bits << 8);
    int16_t magnitude = (int16_t)(half & INT16_MAX);
    return (uint16_t)((half & ~INT16_MAX) | (magnitude > infinity ? nan : magnitude));
}

ALWAYS_INLINE double clamp_double(double number, double lowest, double highest)
{
    number = isnan(number) ? 0 : number;
    number = number > lowest ? number : lowest;
    return number < highest ? number : highest;
}

/* A float cannot hold the greatest int32, so the last stretch up to it is added. */
ALWAYS_INLINE int32_t int32_of_float(float number)
{
    return small_integer_of_float(number, -0x1p31F, 0x1p31F - 128) + (number >= 0x1p31F ? 127 : 0);
}

/* The same for a double and the 64-bit integers. */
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
