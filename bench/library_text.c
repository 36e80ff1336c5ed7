/* Numbers, layouts and headers as text, beside the C library's printing and scanning. */
#include "bench/library.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_LITERALS = 100000, TEXT_SIZE = 4096 };

/* The same numbers, as the C library reads them and in the type being timed. */
static union {
    double real;
    int64_t integer;
} numbers[MOST_LITERALS], elements[MOST_LITERALS];
static char list[MOST_LITERALS * TL_LITERAL_SIZE], printed[sizeof list];

static char *print_with_libc(char *text, tl_dtype dtype, size_t count)
{
    for (size_t i = 0; i < count; i++)
        text += dtype == TL_INT64 ? sprintf(text, "%" PRId64 ",", numbers[i].integer)
                                  : sprintf(text, "%.17g,", numbers[i].real);
    return text;
}

static void parse_with_libc(char *text, tl_dtype dtype, size_t count)
{
    for (size_t i = 0; i < count; i++, text++)
        if (dtype == TL_INT64)
            numbers[i].integer = strtoll(text, &text, 10);
        else
            numbers[i].real = strtod(text, &text);
}

static void parse_all(const char *text, const char *end, tl_dtype dtype)
{
    for (size_t i = 0; text < end && (text = tl_literal_parse(cx, text, end, dtype, &elements[i]));
         i++)
        text++;
}

static void print_all(char *text, tl_dtype dtype, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        text = tl_literal_print(text, dtype, &elements[i]);
        *text++ = ',';
    }
}

/* Integers up to 10^9 in magnitude, and floats from the normal distribution. */
void time_literals(tl_dtype dtype, size_t count)
{
    announce("%zu %s", count, tl_dtype_name(dtype));
    for (size_t i = 0; i < count; i++)
        if (dtype == TL_INT64)
            numbers[i].integer = draw(-1000000000, 1000000000);
        else
            numbers[i].real = sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
    const char *end = print_with_libc(list, dtype, count);
    report(TIMED(dtype == TL_INT64 ? "strtoll" : "strtod", parse_with_libc(list, dtype, count)),
           TIMED("tl_literal_parse", parse_all(list, end, dtype)));
    report(TIMED("sprintf", print_with_libc(printed, dtype, count)),
           TIMED("tl_literal_print", print_all(printed, dtype, count)));
}

static void print_axes(const tl_layout *layout, char *text)
{
    for (int axis = 0; axis < layout->rank; axis++)
        text += sprintf(text, "%" PRId64 ",%" PRId64 ",", layout->shape[axis].constant,
                        layout->strides[axis].constant);
}

void time_headers(int rank)
{
    announce("rank %d", rank);
    char text[TEXT_SIZE];
    tl_layout layout, read;
    tl_description description;
    tl_npy_header header;
    tl_dtype dtype = TL_FLOAT32;
    size_t size = 0;
    draw_layout(&layout, rank, 8);
    tl_layout_describe(cx, &layout, &dtype, &description);
    struct figure printing = TIMED("sprintf of the axes", print_axes(&layout, text));
    struct figure scanning =
        TIMED("strtoll of the axes", parse_with_libc(text, TL_INT64, 2 * (size_t)rank));
    LINE(printing, tl_sizes_print, tl_layout_shape(&layout), text, sizeof text);
    LINE(printing, tl_layout_print, &layout, text, sizeof text);
    LINE(printing, tl_description_print_json, &description, text, sizeof text);
    LINE(printing, tl_layout_print_json, &layout, text, sizeof text);
    LINE(scanning, tl_layout_parse_json, cx, text, &read);
    LINE(printing, tl_npy_write, cx, dtype, tl_layout_shape(&layout), text, &size);
    LINE(scanning, tl_npy_header_size, cx, text, sizeof text, &size);
    LINE(scanning, tl_npy_read, cx, text, size, NULL, &header);
    LINE(scanning, tl_dtype_parse, cx, "float32", &dtype);
}
