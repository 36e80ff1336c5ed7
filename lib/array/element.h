/*
 * The conversion of one number: the definition that every kernel matches bit for bit.
 *
 * This compiles as C, CUDA and OpenCL C. It uses integers only, so no rounding mode, flush to
 * zero or missing double type can change a result. A number is taken apart exactly and put
 * together in its new format, and so is rounded once.
 *
 * A NaN keeps its sign and the leading bits of its payload, and becomes quiet. As in ml_dtypes, the
 * payload is dropped on the way into bfloat16, and into or out of the 8-bit formats.
 */
#ifndef LIB_ARRAY_ELEMENT_H
#define LIB_ARRAY_ELEMENT_H

#if defined(__OPENCL_VERSION__)
typedef ulong uint64_t;
#define ELEMENT_FUNCTION static inline
#define ELEMENT_LEADING_ZEROS(x) ((int)clz(x))
#elif defined(__CUDACC__)
#include <stdint.h>
#define ELEMENT_FUNCTION static inline __device__
#define ELEMENT_LEADING_ZEROS(x) __clzll((long long)(x))
#else
#include <stdbool.h>
#include <stdint.h>
#define ELEMENT_FUNCTION static inline __attribute__((always_inline))
#define ELEMENT_LEADING_ZEROS(x) __builtin_clzll(x)
#endif

enum element_kind {
    ELEMENT_BOOL,
    ELEMENT_SIGNED,
    ELEMENT_UNSIGNED,
    ELEMENT_FLOAT,
    ELEMENT_FINITE_FLOAT, /* no infinities, and all ones is the only NaN */
};

/* How a real number, or each part of a complex one, is encoded. */
struct element_format {
    int kind;
    int bits;
    int fraction_bits; /* 0 unless it is a float */
};

/*
 * A finite value is significand * 2^(exponent - 63), where the significand is 0 or has its top
 * bit set. The significand of a NaN is its payload, also at the top.
 */
struct element_value {
    uint64_t significand;
    int exponent;
    bool is_negative, is_infinite, is_nan;
};

/* `count` is from 1 to 64. */
ELEMENT_FUNCTION uint64_t element_ones(int count)
{
    return ~(uint64_t)0 >> (64 - count);
}

ELEMENT_FUNCTION int element_bias(struct element_format format)
{
    return (1 << (format.bits - format.fraction_bits - 2)) - 1;
}

/* The encoding of the greatest finite float. Infinity, where there is one, comes next. */
ELEMENT_FUNCTION uint64_t element_greatest(struct element_format format)
{
    int reserved = format.kind == ELEMENT_FINITE_FLOAT ? 0 : format.fraction_bits;
    return element_ones(format.bits - 1) - ((uint64_t)1 << reserved);
}

ELEMENT_FUNCTION bool element_is_bfloat16(struct element_format format)
{
    return format.bits == 16 && format.fraction_bits == 7;
}

/* The value whole * 2^scale. */
ELEMENT_FUNCTION struct element_value element_finite(bool is_negative, uint64_t whole, int scale)
{
    int zeros = ELEMENT_LEADING_ZEROS(whole | 1);
    struct element_value value = {whole << zeros, scale + 63 - zeros, is_negative, false, false};
    return value;
}

ELEMENT_FUNCTION struct element_value element_read_integer(uint64_t bits,
                                                           struct element_format format)
{
    bool is_negative = format.kind == ELEMENT_SIGNED && bits >> (format.bits - 1) != 0;
    uint64_t magnitude = is_negative ? (0 - bits) & element_ones(format.bits) : bits;
    return element_finite(is_negative, format.kind == ELEMENT_BOOL ? bits != 0 : magnitude, 0);
}

ELEMENT_FUNCTION struct element_value element_read_float(uint64_t bits,
                                                         struct element_format format)
{
    bool is_negative = bits >> (format.bits - 1) != 0;
    uint64_t magnitude = bits & element_ones(format.bits - 1);
    uint64_t fraction = bits & element_ones(format.fraction_bits);
    if (magnitude > element_greatest(format)) {
        uint64_t payload = format.bits > 8 ? fraction << (64 - format.fraction_bits) : 0;
        struct element_value value = {payload, 0, is_negative, fraction == 0, fraction != 0};
        return value;
    }
    int field = (int)(magnitude >> format.fraction_bits);
    int scale = (field ? field : 1) - element_bias(format) - format.fraction_bits;
    uint64_t leading_one = (uint64_t)(field != 0) << format.fraction_bits;
    return element_finite(is_negative, leading_one | fraction, scale);
}

/* x / 2^shift to the nearest integer, ties to even. `shift` is at least 2. */
ELEMENT_FUNCTION uint64_t element_round(uint64_t x, int shift)
{
    if (shift > 64)
        return 0;
    uint64_t halves = x >> (shift - 1);
    uint64_t is_past_half = (x & element_ones(shift - 1)) != 0;
    return (halves >> 1) + (halves & (is_past_half | halves >> 1) & 1);
}

ELEMENT_FUNCTION uint64_t element_write_nan(uint64_t payload, struct element_format format)
{
    uint64_t quiet_nan = (element_greatest(format) + 1) | (uint64_t)1 << (format.fraction_bits - 1);
    bool keeps_payload = format.bits > 8 && !element_is_bfloat16(format);
    return quiet_nan | (keeps_payload ? payload >> (64 - format.fraction_bits) : 0);
}

ELEMENT_FUNCTION uint64_t element_write_magnitude(struct element_value value,
                                                  struct element_format format)
{
    uint64_t overflow = element_greatest(format) + (format.kind == ELEMENT_FLOAT);
    if (value.is_nan)
        return element_write_nan(value.significand, format);
    if (value.is_infinite)
        return overflow;
    if (value.significand == 0)
        return 0;
    /* The leading one, and any carry from rounding, are added into the exponent field. */
    int field = value.exponent + element_bias(format) - 1;
    int shift = 63 - format.fraction_bits - (field < 0 ? field : 0);
    uint64_t magnitude = ((uint64_t)(field < 0 ? 0 : field) << format.fraction_bits) +
                         element_round(value.significand, shift);
    return magnitude < overflow ? magnitude : overflow;
}

ELEMENT_FUNCTION uint64_t element_write_integer(struct element_value value,
                                                struct element_format format)
{
    if (value.is_nan || value.exponent < 0)
        return 0;
    uint64_t limit = format.kind == ELEMENT_SIGNED
                         ? element_ones(format.bits - 1) + value.is_negative
                         : (value.is_negative ? 0 : element_ones(format.bits));
    bool is_huge = value.is_infinite || value.exponent > 63;
    uint64_t whole = is_huge ? limit : value.significand >> (63 - value.exponent);
    uint64_t magnitude = whole < limit ? whole : limit;
    return (value.is_negative ? 0 - magnitude : magnitude) & element_ones(format.bits);
}

/* Takes and returns an encoding in the low bits of a word whose other bits are 0. */
ELEMENT_FUNCTION uint64_t element_convert(uint64_t bits, struct element_format from,
                                          struct element_format to)
{
    if (from.kind == to.kind && from.bits == to.bits && from.fraction_bits == to.fraction_bits)
        return bits;
    if (element_is_bfloat16(from) && to.kind == ELEMENT_FLOAT && to.bits == 32)
        return bits << 16; /* by definition the top half, even of a signalling NaN */

    struct element_value value =
        from.fraction_bits ? element_read_float(bits, from) : element_read_integer(bits, from);
    if (to.kind == ELEMENT_BOOL)
        return value.significand != 0 || value.is_infinite || value.is_nan;
    if (!to.fraction_bits)
        return element_write_integer(value, to);
    return (uint64_t)value.is_negative << (to.bits - 1) | element_write_magnitude(value, to);
}

#endif
