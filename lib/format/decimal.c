#include "lib/format/decimal.h"

#include "lib/format/charconv.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    /* No double, nor any midpoint between two, has more significant digits. */
    DECISIVE_DIGITS = 768,
    EXPONENT_ROOM = sizeof "e-9223372036854775808",
};

/* A magnitude as 0.digits times 10^scale, with no zero at either end of the digits. */
struct trimmed {
    char digits[DECISIVE_DIGITS + 2];
    int count;
    int64_t scale;
};

/* One final 1 stands for all the digits past the decisive ones, unless they are zeros. */
static void trim(const struct decimal *number, struct trimmed *trimmed)
{
    int count = 0;
    trimmed->scale = number->exponent + number->digit_count;
    for (const char *digit = number->digits; digit < number->digits_end; digit++) {
        if (*digit == '.')
            continue;
        if (count == 0 && *digit == '0')
            trimmed->scale--;
        else if (count < DECISIVE_DIGITS)
            trimmed->digits[count++] = *digit;
        else if (count == DECISIVE_DIGITS && *digit != '0')
            trimmed->digits[count++] = '1';
    }
    while (count > 0 && trimmed->digits[count - 1] == '0')
        count--;
    trimmed->digits[count] = '\0';
    trimmed->count = count;
}

bool decimal_to_integer(const struct decimal *number, uint64_t *magnitude)
{
    struct trimmed trimmed;
    trim(number, &trimmed);
    *magnitude = 0;
    if (trimmed.count == 0)
        return true;
    for (int i = 0; i < trimmed.scale; i++) {
        int digit = i < trimmed.count ? trimmed.digits[i] - '0' : 0;
        if (__builtin_mul_overflow(*magnitude, 10, magnitude) ||
            __builtin_add_overflow(*magnitude, digit, magnitude))
            return false;
    }
    return trimmed.count <= trimmed.scale;
}

/* from_chars misreads an exponent that is huge but offset by as many digits, so trim first. */
__attribute__((cold)) static double extreme_to_double(const struct decimal *number)
{
    struct trimmed trimmed;
    trim(number, &trimmed);
    char text[sizeof "0." + sizeof trimmed.digits + EXPONENT_ROOM];
    int length = snprintf(text, sizeof text, "0.%se%" PRId64, trimmed.digits, trimmed.scale);
    double value;
    if (charconv_parse_double(text, text + length, &value))
        return value;
    return trimmed.scale > 0 ? INFINITY : 0;
}

double decimal_to_double(const struct decimal *number)
{
    double value;
    if (number->digit_count <= DECISIVE_DIGITS &&
        charconv_parse_double(number->digits, number->end, &value))
        return value;
    return extreme_to_double(number);
}

int decimal_compare(const struct decimal *number, double value)
{
    char text[sizeof "0." + DECISIVE_DIGITS + EXPONENT_ROOM];
    const char *end = charconv_print_digits(text, text + sizeof text, value, DECISIVE_DIGITS);
    struct decimal exact = {0};
    decimal_scan(text, end, &exact);

    struct trimmed left, right;
    trim(number, &left);
    trim(&exact, &right);
    if (left.count == 0 || left.scale != right.scale)
        return left.count == 0 || left.scale < right.scale ? -1 : 1;
    int order = strcmp(left.digits, right.digits);
    return (order > 0) - (order < 0);
}
