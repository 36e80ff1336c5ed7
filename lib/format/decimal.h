/* A JSON number as written, and exact answers about its value. All take linear time. */
#ifndef LIB_FORMAT_DECIMAL_H
#define LIB_FORMAT_DECIMAL_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Any 19 digits fit uint64. */
enum { DECIMAL_SHORT_DIGITS = 19 };

/* The magnitude is the digits, read as one integer, times 10^exponent. */
struct decimal {
    bool negative;
    const char *digits, *digits_end; /* may hold a point */
    const char *end;
    int64_t digit_count;
    int64_t exponent;
    uint64_t integer; /* the digits, modulo 2^64 */
};

/* Fails if the magnitude has a fraction or is past uint64. */
bool decimal_to_integer(const struct decimal *number, uint64_t *magnitude);

/* The double nearest to the magnitude, which may be zero or infinite. */
double decimal_to_double(const struct decimal *number);

/* The sign of magnitude - value, for a finite value above zero. */
int decimal_compare(const struct decimal *number, double value);

enum { DECIMAL_POWERS_OF_FIVE = 26 };

static inline uint64_t decimal_power_of_five(int exponent)
{
    static const uint64_t powers[DECIMAL_POWERS_OF_FIVE] = {1,
                                                            5,
                                                            25,
                                                            125,
                                                            625,
                                                            3125,
                                                            15625,
                                                            78125,
                                                            390625,
                                                            1953125,
                                                            9765625,
                                                            48828125,
                                                            244140625,
                                                            1220703125,
                                                            6103515625,
                                                            30517578125,
                                                            152587890625,
                                                            762939453125,
                                                            3814697265625,
                                                            19073486328125,
                                                            95367431640625,
                                                            476837158203125,
                                                            2384185791015625,
                                                            11920928955078125,
                                                            59604644775390625,
                                                            298023223876953125};
    return powers[exponent];
}

/* The scanner is inline, because most literals need nothing more. */

static inline bool decimal_is_digit(const char *text, const char *end)
{
    return text < end && (unsigned char)(*text - '0') <= 9;
}

/* Appends eight digits at once, if the text starts with that many. */
static inline bool decimal_take_eight(const char *text, uint64_t *integer)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t lanes;
    memcpy(&lanes, text, sizeof lanes);
    lanes ^= '0' * ones;
    if ((lanes | (lanes + (0x80 - 10) * ones)) & 0x80 * ones)
        return false;
    /* Each step joins neighbouring lanes, of which the lower is the more significant. */
    lanes = (lanes * 10 + (lanes >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    lanes = (lanes * 100 + (lanes >> 16)) & UINT64_C(0x0000ffff0000ffff);
    *integer = *integer * 100000000 + (uint32_t)(lanes * 10000 + (lanes >> 32));
    return true;
}

static inline const char *decimal_take_digits(const char *text, const char *end, uint64_t *integer)
{
    uint64_t value = *integer;
    while (end - text >= 8 && decimal_take_eight(text, &value))
        text += 8;
    for (; decimal_is_digit(text, end); text++)
        value = value * 10 + (uint64_t)(*text - '0');
    *integer = value;
    return text;
}

/* Adds what follows an "e". It stops growing once no text could have the digits to offset it. */
static inline const char *decimal_take_exponent(const char *text, const char *end,
                                                int64_t *exponent)
{
    bool negative = text < end && *text == '-';
    text += negative || (text < end && *text == '+');
    if (!decimal_is_digit(text, end))
        return NULL;
    int64_t value = 0;
    for (; decimal_is_digit(text, end); text++)
        if (value < INT64_MAX / 100)
            value = value * 10 + (*text - '0');
    *exponent += negative ? -value : value;
    return text;
}

/* Fails unless the text starts with a number in JSON's grammar. */
__attribute__((always_inline)) static inline bool decimal_scan(const char *text, const char *end,
                                                               struct decimal *number)
{
    number->negative = text < end && *text == '-';
    number->digits = text + number->negative;
    number->integer = 0;
    number->exponent = 0;
    text = decimal_take_digits(number->digits, end, &number->integer);
    number->digit_count = text - number->digits;
    if (number->digit_count == 0 || (number->digit_count > 1 && *number->digits == '0'))
        return false;
    if (text < end && *text == '.') {
        const char *fraction = text + 1;
        text = decimal_take_digits(fraction, end, &number->integer);
        if (text == fraction)
            return false;
        number->digit_count += text - fraction;
        number->exponent = fraction - text;
    }
    number->digits_end = text;
    if (text < end && (*text == 'e' || *text == 'E'))
        text = decimal_take_exponent(text + 1, end, &number->exponent);
    number->end = text;
    return text != NULL;
}

#endif
