#include "lib/format/python.h"

#include <string.h>

enum { MOST_DEPTH = 64, DEL = 0x7f };

static int peek(const struct python_text *text)
{
    return text->at < text->end ? (unsigned char)*text->at : '\0';
}

/* The sets are so short that a call to strchr would cost more than the search. */
static bool is_one_of(int character, const char *set)
{
    while (*set && *set != character)
        set++;
    return *set != '\0';
}

static bool take_one_of(struct python_text *text, const char *set)
{
    bool found = is_one_of(peek(text), set);
    text->at += found;
    return found;
}

static bool take(struct python_text *text, const char *word)
{
    struct python_text ahead = *text;
    for (; *word; word++, ahead.at++)
        if (peek(&ahead) != *word)
            return false;
    *text = ahead;
    return true;
}

static bool take_comment(struct python_text *text)
{
    if (!take(text, "#"))
        return false;
    while (peek(text) != '\0' && !is_one_of(peek(text), "\r\n"))
        text->at++;
    return true;
}

static bool take_line_joint(struct python_text *text)
{
    return take(text, "\\\n") || take(text, "\\\r\n");
}

static void skip_space(struct python_text *text)
{
    while (take_one_of(text, " \t\f\r\n") || take_comment(text) || take_line_joint(text))
        continue;
}

static bool take_token(struct python_text *text, const char *token)
{
    skip_space(text);
    return take(text, token);
}

/* Returns the digit's value, or -1 if there is none. */
static int take_digit(struct python_text *text, int base)
{
    int character = peek(text), letter = (character | 0x20) - 'a';
    int digit = character >= '0' && character <= '9' ? character - '0' : -1;
    if (letter >= 0 && letter < 6)
        digit = 10 + letter;
    if (digit < 0 || digit >= base)
        return -1;
    text->at++;
    return digit;
}

static int take_base(struct python_text *text)
{
    if (take(text, "0x") || take(text, "0X"))
        return 16;
    if (take(text, "0o") || take(text, "0O"))
        return 8;
    return take(text, "0b") || take(text, "0B") ? 2 : 10;
}

static bool read_magnitude(struct python_text *text, struct python_value *value)
{
    int base = take_base(text);
    bool only_zeros = base == 10 && peek(text) == '0';
    if (base != 10)
        take(text, "_");
    for (bool is_due = true; is_due;) {
        int digit = take_digit(text, only_zeros ? 1 : base);
        if (digit < 0)
            return false;
        value->overflows |= __builtin_mul_overflow(value->integer, base, &value->integer);
        value->overflows |= __builtin_add_overflow(value->integer, digit, &value->integer);
        struct python_text ahead = *text;
        is_due = take(text, "_") || take_digit(&ahead, base) >= 0;
    }
    return true;
}

static bool read_integer(struct python_text *text, struct python_value *value)
{
    value->kind = PYTHON_INTEGER;
    bool negative = peek(text) == '-';
    take_one_of(text, "+-");
    skip_space(text);
    if (!read_magnitude(text, value))
        return false;
    if (negative && !value->overflows)
        value->integer = -value->integer;
    take(text, "L"); /* Python 2 wrote it after a long */
    return true;
}

/* Returns the character that `least` to `most` digits stand for, or -1. */
static int take_code(struct python_text *text, int base, int least, int most)
{
    int code = 0, count = 0;
    for (int digit; count < most && (digit = take_digit(text, base)) >= 0; count++)
        code = code < DEL ? code * base + digit : DEL;
    return count < least ? -1 : code;
}

/* Reads what follows a backslash. */
static int take_escape(struct python_text *text)
{
    if (take(text, "x"))
        return take_code(text, 16, 2, 2);
    if (take(text, "u"))
        return take_code(text, 16, 4, 4);
    if (take(text, "U"))
        return take_code(text, 16, 8, 8);
    if (is_one_of(peek(text), "01234567"))
        return take_code(text, 8, 1, 3);
    int character = peek(text);
    if (take_one_of(text, "\\'\""))
        return character;
    return take_one_of(text, "abfnrtv") ? DEL : '\\';
}

static int take_character(struct python_text *text, bool raw)
{
    int character = (unsigned char)*text->at++;
    if (character != '\\')
        return character;
    if (!raw)
        return take_escape(text);
    take_one_of(text, "\\'\"\n");
    return character;
}

static void append(struct python_value *value, int character)
{
    size_t length = strlen(value->string);
    if (length + 1 < sizeof value->string)
        value->string[length] = (char)(character >= ' ' && character < DEL ? character : DEL);
}

struct quoting {
    const char *quote;
    bool raw, bytes;
};

/* Takes a string's prefix and opening quote, if it is at one. */
static bool take_opening(struct python_text *text, struct quoting *quoting)
{
    static const char *const quotes[] = {"'''", "\"\"\"", "'", "\""};
    struct python_text ahead = *text;
    skip_space(&ahead);
    *quoting = (struct quoting){0};
    if (!take_one_of(&ahead, "uU")) {
        quoting->bytes = take_one_of(&ahead, "bB");
        quoting->raw = take_one_of(&ahead, "rR");
        quoting->bytes = quoting->bytes || take_one_of(&ahead, "bB");
    }
    for (size_t i = 0; i < sizeof quotes / sizeof *quotes; i++) {
        if (take(&ahead, quotes[i])) {
            quoting->quote = quotes[i];
            *text = ahead;
            return true;
        }
    }
    return false;
}

static bool read_quoted(struct python_text *text, struct quoting quoting,
                        struct python_value *value)
{
    bool one_line = strlen(quoting.quote) == 1;
    while (!take(text, quoting.quote)) {
        if (peek(text) == '\0' || (one_line && is_one_of(peek(text), "\r\n")))
            return false;
        if (!quoting.raw && take_line_joint(text))
            continue;
        int character = take_character(text, quoting.raw);
        if (character < 0)
            return false;
        append(value, character);
    }
    return true;
}

/* Strings that stand side by side are one. */
static bool read_strings(struct python_text *text, struct quoting first, struct python_value *value)
{
    value->kind = first.bytes ? PYTHON_BYTES : PYTHON_STRING;
    struct quoting quoting = first;
    do {
        if (quoting.bytes != first.bytes || !read_quoted(text, quoting, value))
            return false;
    } while (take_opening(text, &quoting));
    return true;
}

static bool read_value(struct python_text *text, int depth, struct python_value *value);

static bool read_item(struct python_text *text, int depth, bool is_pair, struct python_value *item)
{
    return read_value(text, depth, item) &&
           (!is_pair || (take_token(text, ":") && read_value(text, depth, item)));
}

static bool read_container(struct python_text *text, int depth, enum python_kind kind,
                           const char *closer, struct python_value *value)
{
    value->kind = kind;
    value->items = *text;
    for (bool is_first = true; !take_token(text, closer); is_first = false) {
        struct python_value item;
        if (depth == MOST_DEPTH || !read_item(text, depth + 1, kind == PYTHON_DICT, &item))
            return false;
        if (take_token(text, ","))
            continue;
        if (is_first && kind == PYTHON_TUPLE)
            *value = item; /* with no comma, brackets only group */
        return take(text, closer);
    }
    return true;
}

static bool read_constant(struct python_text *text, struct python_value *value)
{
    if (take(text, "None"))
        return true;
    value->kind = PYTHON_BOOL;
    value->integer = take(text, "True");
    return value->integer || take(text, "False");
}

static bool read_by_kind(struct python_text *text, int depth, struct python_value *value)
{
    struct quoting quoting;
    if (take(text, "("))
        return read_container(text, depth, PYTHON_TUPLE, ")", value);
    if (take(text, "["))
        return read_container(text, depth, PYTHON_LIST, "]", value);
    if (take(text, "{"))
        return read_container(text, depth, PYTHON_DICT, "}", value);
    if (take_opening(text, &quoting))
        return read_strings(text, quoting, value);
    if (is_one_of(peek(text), "+-0123456789"))
        return read_integer(text, value);
    return read_constant(text, value);
}

static bool read_value(struct python_text *text, int depth, struct python_value *value)
{
    skip_space(text);
    const char *start = text->at;
    *value = (struct python_value){.kind = PYTHON_NONE};
    bool is_read = read_by_kind(text, depth, value);
    value->source = (struct python_text){start, text->at};
    return is_read;
}

bool python_parse(struct python_text *text, struct python_value *value)
{
    if (!read_value(text, 0, value))
        return false;
    skip_space(text);
    return text->at == text->end;
}

bool python_next(struct python_value *container, struct python_value *item)
{
    /* The container has been read once, so only its closing bracket fails to be a value. */
    if (!read_value(&container->items, 0, item))
        return false;
    skip_space(&container->items);
    take_one_of(&container->items, ",:");
    return true;
}
