#include "api/json/write.h"

#include <stdio.h>
#include <unistr.h>

enum { USUAL_PRINTED_SIZE = 128 };

static void write_literal(text *out, const char *key, tl_dtype dtype, const void *value)
{
    write_key(out, key);
    char *room = text_room(out, TL_LITERAL_SIZE);
    if (room)
        text_advance(out, (size_t)(tl_literal_print(room, dtype, value) - room));
}

void write_integer(text *out, const char *key, int64_t value)
{
    write_literal(out, key, TL_INT64, &value);
}

void write_real(text *out, const char *key, double value)
{
    write_literal(out, key, TL_FLOAT64, &value);
}

static bool needs_escape(char c)
{
    return (unsigned char)c < ' ' || c == '"' || c == '\\';
}

static void append_escaped(text *out, const char *at, const char *end)
{
    while (at < end) {
        const char *plain = at;
        while (at < end && !needs_escape(*at))
            at++;
        text_append(out, plain, (size_t)(at - plain));
        if (at == end)
            return;
        char escape[sizeof "\\u0000"];
        sprintf(escape, *at < ' ' ? "\\u%04x" : "\\%c", (unsigned char)*at);
        text_put(out, escape);
        at++;
    }
}

/* Unlike jansson's writer, this needs no memory beyond the text's, so room can be reserved. */
void write_string(text *out, const char *key, const char *string)
{
    write_open(out, key, '"');
    const char *end = strchr(string, '\0');
    for (const char *bad;
         (bad = (const char *)u8_check((const uint8_t *)string, (size_t)(end - string)));) {
        append_escaped(out, string, bad);
        text_put(out, "?");
        string = bad + 1;
    }
    append_escaped(out, string, end);
    write_close(out, '"');
}

/* Expressions need no escapes. Few are long, so most are printed just once. */
static void write_expression(text *out, const char *key, tl_size size)
{
    write_open(out, key, '"');
    size_t capacity = USUAL_PRINTED_SIZE, length = 0;
    for (char *room; (room = text_room(out, capacity)); capacity = length + 1) {
        length = tl_size_print(size, room, capacity);
        if (length < capacity) {
            text_advance(out, length);
            break;
        }
    }
    write_close(out, '"');
}

void write_size(text *out, const char *key, tl_size size)
{
    if (tl_size_is_constant(size))
        write_integer(out, key, size.constant);
    else
        write_expression(out, key, size);
}

void write_sizes(text *out, const char *key, tl_sizes sizes)
{
    write_open(out, key, '[');
    for (size_t i = 0; i < sizes.count; i++)
        write_size(out, NULL, sizes.items[i]);
    write_close(out, ']');
}

void write_layout_members(text *out, const tl_layout *layout)
{
    write_sizes(out, "shape", tl_layout_shape(layout));
    write_sizes(out, "strides", (tl_sizes){layout->strides, (size_t)layout->rank});
    write_size(out, "offset", layout->offset);
}
