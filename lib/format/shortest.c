#include "lib/format/shortest.h"

#include "lib/format/charconv.h"
#include "lib/format/decimal.h"

#include <float.h>

struct shortest shortest_of_any(uint64_t bits, tl_dtype dtype)
{
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } value = {bits};
    char text[sizeof "1.2345678901234567e-308"], *end = text + sizeof text;
    end = dtype == TL_FLOAT32 ? charconv_print_float(text, end, value.narrow)
                              : charconv_print_double(text, end, value.wide);
    struct decimal number;
    decimal_scan(text, end, &number);
    int length = dtype == TL_FLOAT32 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    for (int64_t count = number.digit_count; count < length; count++)
        number.integer *= 10;
    return (struct shortest){number.integer, (int)(number.exponent + number.digit_count - 1)};
}
