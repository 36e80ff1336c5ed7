#include "lib/expr/text.h"

enum { QUOTED_LENGTH = 200, FOUND_LENGTH = 16 };

void text_write_past_end(text_writer *out, const char *bytes, size_t length)
{
    if (out->length < out->capacity)
        memcpy(out->text + out->length, bytes, out->capacity - out->length);
    out->length += length;
}

static inline void fill_digits(char *first, char *end, uint64_t value)
{
    for (; end > first; value /= 10)
        *--end = (char)('0' + value % 10);
}

__attribute__((cold, noinline)) static void write_digits_past_end(text_writer *out, uint64_t value,
                                                                  size_t count)
{
    char digits[sizeof "18446744073709551615"];
    fill_digits(digits, digits + count, value);
    text_write_past_end(out, digits, count);
}

void text_write_unsigned(text_writer *out, uint64_t value)
{
    size_t count = 1, start = out->length;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        count++;
    if (start + count >= out->capacity) {
        write_digits_past_end(out, value, count);
        return;
    }
    out->length += count;
    fill_digits(out->text + start, out->text + out->length, value);
}

size_t text_finish(text_writer *out)
{
    if (out->capacity > 0)
        out->text[out->length < out->capacity ? out->length : out->capacity - 1] = '\0';
    return out->length;
}

bool scan_digits(scanner *in, int64_t *value)
{
    bool fits = true;
    for (*value = 0; is_digit(*in->at); in->at++)
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, *in->at - '0', value)) {
            *value = INT64_MAX;
            fits = false;
        }
    return fits;
}

void scan_set_error(scanner *in, const char *expected)
{
    const char *quote = scan_peek(in) ? "\"" : "";
    tl_set_error(in->cx, TL_BAD_REQUEST,
                 "%s \"%.*s%s\": expected %s at position %td, found %s%.*s%s", in->what,
                 QUOTED_LENGTH, in->text,
                 strnlen(in->text, QUOTED_LENGTH + 1) > QUOTED_LENGTH ? "..." : "", expected,
                 in->at - in->text, quote, FOUND_LENGTH, *in->at ? in->at : "the end", quote);
}
