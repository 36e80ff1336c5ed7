/* Expressions and comparisons, by recursive descent, with Python's precedence. */
#include "lib/expr/scope.h"
#include "lib/expr/text.h"

#include <string.h>
#include <strings.h>

enum { DEEPEST = 100, FREE_LENGTH = 32, WORK_PER_BYTE = 3 };

/* On an error each rule returns 0, and the loops stop. */
typedef struct parser {
    scanner in;
    int depth;
} parser;

static tl_size parse_sum(parser *p);
static tl_size parse_signed(parser *p);

static inline bool accept(parser *p, const char *token)
{
    return tl_ok(p->in.cx) && scan_accept(&p->in, token);
}

static void expect(parser *p, const char *token, const char *expected)
{
    if (!accept(p, token))
        scan_set_error(&p->in, expected);
}

static tl_size imod(tl_context *cx, tl_size a, tl_size b)
{
    if (size_is(b, -1) || (always_le(cx, tl_int(0), a) && always_le(cx, tl_int(0), b)))
        return tl_size_mod(cx, a, b);
    return size_sub(cx, a, size_mul(cx, b, size_idiv(cx, a, b)));
}

static tl_size ceildiv(tl_context *cx, tl_size a, tl_size b)
{
    if (a.terms && always_le(cx, tl_int(0), b))
        return size_plus(cx, tl_size_floordiv(cx, size_plus(cx, a, -1), b), 1);
    return size_negate(cx, tl_size_floordiv(cx, size_negate(cx, a), b));
}

typedef struct function {
    const char *name;
    tl_size (*combine)(tl_context *cx, tl_size a, tl_size b); /* NULL for the absolute value */
    bool takes_more;
} function;

static const function *find_function(const char *name, size_t length)
{
    static const function functions[] = {
        {"min", tl_size_min, true}, {"max", tl_size_max, true},  {"idiv", size_idiv, false},
        {"imod", imod, false},      {"ceildiv", ceildiv, false}, {"abs", NULL, false},
        {"iabs", NULL, false},
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (strlen(functions[i].name) == length &&
            strncasecmp(functions[i].name, name, length) == 0)
            return &functions[i];
    return NULL;
}

static tl_size parse_arguments(parser *p, const function *called)
{
    tl_size result = parse_sum(p);
    if (called->combine) {
        expect(p, ",", "a comma and a second argument");
        do
            result = called->combine(p->in.cx, result, parse_sum(p));
        while (called->takes_more && accept(p, ","));
    }
    expect(p, ")", "an operator or \")\"");
    return called->combine ? result : size_abs(p->in.cx, result);
}

static bool is_inf(const char *text)
{
    return symbol_length(text) == strlen("inf") && strncasecmp(text, "inf", strlen("inf")) == 0;
}

static bool is_just_inf(scanner in)
{
    if (!scan_peek(&in) || !is_inf(in.at))
        return false;
    in.at += strlen("inf");
    return !scan_peek(&in);
}

static tl_size parse_name(parser *p)
{
    const char *name = p->in.at;
    size_t length = symbol_length(name);
    p->in.at += length;
    if (accept(p, "(")) {
        const function *called = find_function(name, length);
        if (called)
            return parse_arguments(p, called);
        p->in.at = name;
        scan_set_error(&p->in, "one of the functions min, max, abs, iabs, idiv, imod and ceildiv");
    } else if (is_inf(name)) {
        tl_set_error(p->in.cx, TL_BAD_AXIS, "\"inf\" must be a whole size, not part of \"%.200s\"",
                     p->in.text);
    }
    return symbol_read(p->in.cx, name, length);
}

static tl_size parse_integer(parser *p)
{
    const char *digits = p->in.at;
    int64_t value;
    if (!scan_digits(&p->in, &value))
        tl_set_error(p->in.cx, TL_OVERFLOW, "%.*s does not fit int64",
                     (int)wide_min(p->in.at - digits, 100), digits);
    return tl_int(value);
}

static tl_size parse_primary(parser *p)
{
    char next = scan_peek(&p->in);
    if (is_digit(next))
        return parse_integer(p);
    if (is_name_start(next))
        return parse_name(p);
    expect(p, "(", "an integer, a symbol or \"(\"");
    tl_size inner = parse_sum(p);
    expect(p, ")", "an operator or \")\"");
    return inner;
}

static tl_size power(tl_context *cx, tl_size base, int64_t exponent)
{
    if (exponent == 0)
        return tl_int(1);
    tl_size root = power(cx, base, exponent / 2), square = size_mul(cx, root, root);
    return exponent % 2 ? size_mul(cx, square, base) : square;
}

static tl_size parse_power(parser *p)
{
    tl_size base = parse_primary(p);
    if (!accept(p, "**"))
        return base;
    const char *place = p->in.at;
    tl_size exponent = parse_signed(p);
    if (!exponent.terms && exponent.constant >= 0)
        return power(p->in.cx, base, exponent.constant);
    p->in.at = place;
    scan_set_error(&p->in, "an exponent that is a constant >= 0");
    return tl_int(0);
}

/* The lowest int64 is read whole, because its digits alone do not fit. */
static bool accept_lowest(parser *p)
{
    scanner ahead = p->in;
    if (!scan_accept(&ahead, "-9223372036854775808") || is_digit(*ahead.at) ||
        scan_accept(&ahead, "**"))
        return false;
    p->in = ahead;
    return true;
}

/* Every cycle of the grammar passes through here. */
static tl_size parse_signed(parser *p)
{
    if (p->depth == DEEPEST)
        tl_set_error(p->in.cx, TL_TOO_COMPLEX, "an expression nests deeper than the limit of %d",
                     DEEPEST);
    if (!tl_ok(p->in.cx))
        return tl_int(0);
    if (accept_lowest(p))
        return tl_int(INT64_MIN);
    p->depth++;
    tl_size value = accept(p, "-")   ? size_negate(p->in.cx, parse_signed(p))
                    : accept(p, "+") ? parse_signed(p)
                                     : parse_power(p);
    p->depth--;
    return value;
}

static tl_size parse_product(parser *p)
{
    tl_size product = parse_signed(p);
    for (;;) {
        if (accept(p, "*"))
            product = size_mul(p->in.cx, product, parse_signed(p));
        else if (accept(p, "//"))
            product = tl_size_floordiv(p->in.cx, product, parse_signed(p));
        else if (accept(p, "%"))
            product = tl_size_mod(p->in.cx, product, parse_signed(p));
        else
            break;
    }
    if (scan_peek(&p->in) == '/')
        scan_set_error(&p->in, "a division that says how it rounds (//, ceildiv or idiv)");
    return product;
}

static tl_size parse_sum(parser *p)
{
    tl_size sum = parse_product(p);
    for (;;) {
        if (accept(p, "+"))
            sum = size_add(p->in.cx, sum, parse_product(p));
        else if (accept(p, "-"))
            sum = size_sub(p->in.cx, sum, parse_product(p));
        else
            return sum;
    }
}

static parser start(tl_context *cx, const char *what, const char *text)
{
    size_t length = strlen(text);
    if (length > FREE_LENGTH)
        work_require(cx, WORK_PER_BYTE * (int64_t)length);
    return (parser){{cx, what, text, text}, 0};
}

static bool finish(parser *p)
{
    return (!scan_peek(&p->in) || scan_fail(&p->in, "an operator or the end")) && tl_ok(p->in.cx);
}

bool tl_size_parse(tl_context *cx, const char *text, tl_size *size)
{
    parser p = start(cx, "expression", text);
    if (is_just_inf(p.in)) {
        *size = tl_size_unbounded(cx);
        return tl_ok(cx);
    }
    *size = parse_sum(&p);
    return finish(&p);
}

typedef struct relation {
    const char *token;
    bool at_most, at_least;
    int margin;
} relation;

static const relation *accept_relation(parser *p)
{
    static const relation relations[] = {
        {"<=", true, false, 0}, {">=", false, true, 0}, {"==", true, true, 0},
        {"<", true, false, 1},  {">", false, true, 1},
    };
    for (size_t i = 0; i < sizeof relations / sizeof *relations; i++)
        if (accept(p, relations[i].token))
            return &relations[i];
    return NULL;
}

static bool take_as_given(tl_context *cx, tl_size left, const relation *r, tl_size right)
{
    return (!r->at_most || premise_add(cx, PREMISE_GIVEN, left, right, r->margin)) &&
           (!r->at_least || premise_add(cx, PREMISE_GIVEN, right, left, r->margin));
}

bool tl_given(tl_context *cx, const char *comparison)
{
    parser p = start(cx, "comparison", comparison);
    tl_size left = parse_sum(&p);
    const relation *r = accept_relation(&p);
    if (!r)
        return scan_fail(&p.in, "one of <, <=, ==, >= and >");
    for (; r; r = accept_relation(&p)) {
        tl_size right = parse_sum(&p);
        if (!tl_ok(cx) || !take_as_given(cx, left, r, right))
            return tl_fail(cx, TL_BAD_VALUE, "\"%.200s\" holds under no binding that is left open",
                           comparison);
        left = right;
    }
    return finish(&p);
}
