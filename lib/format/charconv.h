/* The C face of libstdc++'s <charconv>, which is exact, fast and blind to the locale. */
#ifndef LIB_FORMAT_CHARCONV_H
#define LIB_FORMAT_CHARCONV_H

#include <tensorlayout/context.h>

TL_BEGIN_DECLS

/* The printers return the end of what they wrote, with no terminator. The text must fit. */

/* The fewest digits that read back exactly, in the form of printf's %e. */
char *charconv_print_float(char *text, char *end, float value);
char *charconv_print_double(char *text, char *end, double value);

/* Like printf's %.*e. */
char *charconv_print_digits(char *text, char *end, double value, int precision);

/* Fails if the nearest double to a non-zero number is zero or infinite. */
bool charconv_parse_double(const char *text, const char *end, double *value);

TL_END_DECLS

#endif
