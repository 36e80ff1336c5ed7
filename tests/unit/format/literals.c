#include "tests/unit/format/literals.h"

#include "tests/support/test.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void *copy_of(const void *bytes, size_t length)
{
    void *copy = malloc(length ? length : 1);
    REQUIRE(copy);
    return memcpy(copy, bytes, length);
}

struct parsed parse_literal(const char *text, tl_dtype dtype)
{
    struct parsed parsed;
    tl_context_init(&parsed.cx);
    parsed.bits = 0;
    size_t length = strlen(text);
    char *exact = copy_of(text, length), *element = copy_of(&parsed.bits, tl_dtype_size(dtype));
    const char *end = tl_literal_parse(&parsed.cx, exact, exact + length, dtype, element);
    CHECK(tl_ok(&parsed.cx) == (end != NULL));
    parsed.length = end ? (size_t)(end - exact) : 0;
    memcpy(&parsed.bits, element, tl_dtype_size(dtype));
    free(exact);
    free(element);
    return parsed;
}

bool check_parses(const char *text, tl_dtype dtype, uint64_t bits)
{
    struct parsed parsed = parse_literal(text, dtype);
    bits &= UINT64_MAX >> (64 - 8 * tl_dtype_size(dtype));
    return CHECK_THAT(parsed.length == strlen(text) && parsed.bits == bits,
                      "%.900s as %s is %#" PRIx64 ", not %#" PRIx64 " %s", text,
                      tl_dtype_name(dtype), parsed.bits, bits, parsed.cx.message);
}

bool check_refused(const char *text, tl_dtype dtype, tl_status status)
{
    struct parsed parsed = parse_literal(text, dtype);
    return CHECK_THAT(parsed.cx.status == status && parsed.bits == 0, "%.900s as %s gives %s", text,
                      tl_dtype_name(dtype), tl_status_name(parsed.cx.status));
}

const char *print_literal(tl_dtype dtype, uint64_t bits)
{
    static char text[TL_LITERAL_SIZE + 1];
    char *exact = copy_of(text, TL_LITERAL_SIZE), *element = copy_of(&bits, tl_dtype_size(dtype));
    size_t length = (size_t)(tl_literal_print(exact, dtype, element) - exact);
    *(char *)mempcpy(text, exact, length) = '\0';
    free(exact);
    free(element);
    return text;
}
