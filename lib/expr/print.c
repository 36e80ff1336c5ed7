/* The one spelling of each size. */
#include "lib/expr/arithmetic.h"
#include "lib/expr/text.h"

#include <tensorlayout/layout.h>

#include <string.h>

void text_write_size(text_writer *out, tl_size size)
{
    if (size.constant < 0)
        text_write(out, "-");
    text_write_unsigned(out, magnitude(size.constant));
}

void text_write_sizes(text_writer *out, tl_sizes sizes)
{
    text_write(out, "[");
    for (size_t i = 0; i < sizes.count; i++) {
        text_write(out, i ? ", " : "");
        text_write_size(out, sizes.items[i]);
    }
    text_write(out, "]");
}

size_t tl_sizes_print(tl_sizes sizes, char *text, size_t capacity)
{
    text_writer out = {text, capacity, 0};
    text_write_sizes(&out, sizes);
    return text_finish(&out);
}

static void finish_shown(text_writer *out)
{
    if (text_finish(out) >= out->capacity)
        memcpy(out->text + out->capacity - sizeof "...", "...", sizeof "...");
}

shown show_size(tl_size size)
{
    shown result;
    text_writer out = {result.text, sizeof result.text, 0};
    text_write_size(&out, size);
    finish_shown(&out);
    return result;
}

shown show_sizes(tl_sizes sizes)
{
    shown result;
    text_writer out = {result.text, sizeof result.text, 0};
    text_write_sizes(&out, sizes);
    finish_shown(&out);
    return result;
}
