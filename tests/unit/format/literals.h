/* Literals to and from exactly sized heap blocks, so that a sanitizer sees any stray byte. */
#ifndef TESTS_UNIT_FORMAT_LITERALS_H
#define TESTS_UNIT_FORMAT_LITERALS_H

#include <tensorlayout/literal.h>

struct parsed {
    tl_context cx;
    size_t length;
    uint64_t bits;
};

struct parsed parse_literal(const char *text, tl_dtype dtype);
bool check_parses(const char *text, tl_dtype dtype, uint64_t bits);
bool check_refused(const char *text, tl_dtype dtype, tl_status status);

/* The text lasts until the next call. */
const char *print_literal(tl_dtype dtype, uint64_t bits);

#endif
