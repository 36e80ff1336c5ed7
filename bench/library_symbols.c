/* Expressions. They die with their scope, so each call pays for reading its operands too. */
#include "bench/library.h"

#include <stdio.h>
#include <stdlib.h>

enum { TEXT_SIZE = 1 << 15 };

static char product[TEXT_SIZE];
static tl_size other;

/* Reads `other` as well. */
static tl_size fresh(void)
{
    tl_size size;
    tl_scope_clear(cx);
    tl_size_parse(cx, "A + 2", &other);
    tl_size_parse(cx, product, &size);
    return size;
}

static tl_layout *fresh_layout(void)
{
    static tl_layout layout;
    tl_size shape[] = {fresh(), tl_int(8)};
    tl_layout_dense(cx, &layout, (tl_sizes){shape, 2}, TL_COLUMN_MAJOR, tl_int(0));
    return &layout;
}

static void read_numbers(char *text)
{
    for (; *text; text += *text != '\0')
        answer = strtol(text, &text, 10);
}

/* As LINE, after a step that must come before the arguments are read. */
#define AFTER(baseline, setup, function, ...) \
    report(baseline, TIMED(#function, (setup), function(__VA_ARGS__)))

static void time_arithmetic(struct figure reading)
{
    static char text[TEXT_SIZE];
    tl_size size;
    AFTER(reading, size = fresh(), tl_size_add, cx, size, other);
    AFTER(reading, size = fresh(), tl_size_sub, cx, size, other);
    AFTER(reading, size = fresh(), tl_size_mul, cx, size, other);
    AFTER(reading, size = fresh(), tl_size_min, cx, size, other);
    AFTER(reading, size = fresh(), tl_size_max, cx, size, other);
    AFTER(reading, size = fresh(), tl_size_floordiv, cx, size, other);
    AFTER(reading, size = fresh(), tl_size_mod, cx, size, other);
    LINE(reading, tl_size_print, fresh(), text, sizeof text);
    LINE(reading, tl_size_text, cx, fresh());
}

static void time_scope(struct figure reading)
{
    static const tl_named_size value = {"A", {3, NULL}};
    tl_description description;
    AFTER(reading, fresh(), tl_bind, cx, "N", 3);
    AFTER(reading, fresh(), tl_given, cx, "1 <= A < 4096");
    AFTER(reading, tl_layout_slice(cx, fresh_layout(), "100"), tl_assumptions, cx);
    AFTER(reading, (fresh_layout(), tl_scope_set_aside(cx)), tl_scope_take_back, cx);
    LINE(reading, tl_layout_symbols, cx, fresh_layout());
    LINE(reading, tl_layout_substitute, cx, fresh_layout(), (tl_named_sizes){&value, 1});
    LINE(reading, tl_layout_describe, cx, fresh_layout(), NULL, &description);
}

void time_expressions(int factors)
{
    announce("%d terms", 1 << factors);
    for (int i = 0, length = 0; i < factors; i++)
        length += sprintf(product + length, "%s(%c + %d)", i ? "*" : "", 'A' + i, (int)draw(1, 9));
    struct figure reading = TIMED("reading the operands", fresh());
    report(TIMED("strtol along the text", read_numbers(product)),
           (struct figure){"tl_size_parse", reading.seconds});
    time_arithmetic(reading);
    time_scope(reading);
    tl_scope_clear(cx);
}
