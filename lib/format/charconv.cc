#include "lib/format/charconv.h"

#include <charconv>

char *charconv_print_float(char *text, char *end, float value)
{
    return std::to_chars(text, end, value, std::chars_format::scientific).ptr;
}

char *charconv_print_double(char *text, char *end, double value)
{
    return std::to_chars(text, end, value, std::chars_format::scientific).ptr;
}

char *charconv_print_digits(char *text, char *end, double value, int precision)
{
    return std::to_chars(text, end, value, std::chars_format::scientific, precision).ptr;
}

bool charconv_parse_double(const char *text, const char *end, double *value)
{
    return std::from_chars(text, end, *value).ec == std::errc();
}
