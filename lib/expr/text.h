/* Writing text into a buffer of fixed size, and pointing at a place in the caller's text. */
#ifndef LIB_EXPR_TEXT_H
#define LIB_EXPR_TEXT_H

#include "lib/expr/arithmetic.h"

#include <string.h>

/* Counts everything written to it, and keeps what fits. */
typedef struct text_writer {
    char *text;
    size_t capacity, length;
} text_writer;

void text_write_past_end(text_writer *out, const char *bytes, size_t length);

static inline void text_write_bytes(text_writer *out, const char *bytes, size_t length)
{
    if (out->length + length >= out->capacity) {
        text_write_past_end(out, bytes, length);
        return;
    }
    memcpy(out->text + out->length, bytes, length);
    out->length += length;
}

static inline void text_write(text_writer *out, const char *text)
{
    text_write_bytes(out, text, strlen(text));
}

static inline void text_write_if(text_writer *out, bool wanted, const char *text)
{
    if (wanted)
        text_write(out, text);
}

void text_write_unsigned(text_writer *out, uint64_t value);
void text_write_polynomial(text_writer *out, tl_size size);
void text_write_sizes(text_writer *out, tl_sizes sizes);

static inline void text_write_size(text_writer *out, tl_size size)
{
    if (size.terms) {
        text_write_polynomial(out, size);
        return;
    }
    text_write_if(out, size.constant < 0, "-");
    text_write_unsigned(out, magnitude(size.constant));
}

/* "left relation right", in the scope's memory. */
const char *relation_text(tl_context *cx, tl_size left, const char *relation, tl_size right);

/* Ends the text, and returns the length that all of it needs. */
size_t text_finish(text_writer *out);

/* A value as an error message shows it: pass `.text` straight to tl_fail. */
typedef struct shown {
    char text[256];
} shown;

shown show_size(tl_size size) __attribute__((cold));
shown show_sizes(tl_sizes sizes) __attribute__((cold));

/* A place in text that is being parsed. */
typedef struct scanner {
    tl_context *cx;
    const char *what; /* the kind of text, for messages */
    const char *text, *at;
} scanner;

/* Skips white space, and returns the next character without taking it. */
static inline char scan_peek(scanner *in)
{
    while (*in->at == ' ' || (*in->at >= '\t' && *in->at <= '\r'))
        in->at++;
    return *in->at;
}

/* Takes `token` if it comes next. */
static inline bool scan_accept(scanner *in, const char *token)
{
    if (scan_peek(in) != token[0] || strncmp(in->at, token, strlen(token)) != 0)
        return false;
    in->at += strlen(token);
    return true;
}

/* Takes a run of digits. Returns false, with INT64_MAX, if their value is larger than that. */
bool scan_digits(scanner *in, int64_t *value);

/* Records TL_BAD_REQUEST, with the position and what should have stood there. */
void scan_set_error(scanner *in, const char *expected) __attribute__((cold));
#define scan_fail(in, expected) (scan_set_error(in, expected), false)

/* Unlike <ctype.h>, these ignore the locale of the program that uses the library. */
static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_name_start(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

#endif
