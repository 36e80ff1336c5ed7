/* The one spelling of each size. It reads the same in Python. */
#include "lib/expr/scope.h"
#include "lib/expr/text.h"

#include <tensorlayout/layout.h>

#include <string.h>

static bool is_infix(const atom *x)
{
    return x->kind == ATOM_FLOORDIV || x->kind == ATOM_MOD;
}

static void write_operand(text_writer *out, tl_size size)
{
    const atom *x = as_atom(size);
    bool bare = size.terms ? x && !is_infix(x) : size.constant >= 0;
    text_write_if(out, !bare, "(");
    text_write_size(out, size);
    text_write_if(out, !bare, ")");
}

static void write_atom(text_writer *out, const atom *x, bool alone)
{
    if (x->name) {
        for (const char *c = x->name; *c; c++) /* names are too short for memcpy to pay */
            text_write_bytes(out, c, 1);
    } else if (is_infix(x)) {
        text_write_if(out, !alone, "(");
        write_operand(out, x->left);
        text_write(out, x->kind == ATOM_MOD ? " % " : " // ");
        write_operand(out, x->right);
        text_write_if(out, !alone, ")");
    } else {
        text_write(out, x->kind == ATOM_MIN ? "min(" : x->kind == ATOM_MAX ? "max(" : "idiv(");
        text_write_size(out, x->left);
        text_write(out, ", ");
        text_write_size(out, x->right);
        text_write(out, ")");
    }
}

static void write_factors(text_writer *out, term t, bool alone)
{
    for (int i = 0, power; i < t.degree; i += power) {
        for (power = 1; i + power < t.degree && t.factors[i + power] == t.factors[i];)
            power++;
        text_write_if(out, i > 0, "*");
        write_atom(out, t.factors[i], alone);
        if (power > 1) {
            text_write(out, "**");
            text_write_unsigned(out, (uint64_t)power);
        }
    }
}

static void write_term(text_writer *out, term t, bool first)
{
    bool negative = t.coefficient < 0, unit = magnitude(t.coefficient) == 1 && t.degree > 0;
    text_write_if(out, first && negative, "-");
    text_write_if(out, !first && negative, " - ");
    text_write_if(out, !first && !negative, " + ");
    if (!unit) {
        text_write_unsigned(out, magnitude(t.coefficient));
        text_write_if(out, t.degree > 0, "*");
    }
    /* A leading minus binds tighter than a division. */
    write_factors(out, t, unit && t.degree == 1 && !(first && negative));
}

void text_write_polynomial(text_writer *out, tl_size size)
{
    int count = term_count(size) + (size.constant != 0);
    for (int i = 0; i < count; i++)
        write_term(out, term_at(size, i), i == 0);
}

static void write_joined(text_writer *out, tl_size left, const char *relation, tl_size right)
{
    text_write_size(out, left);
    if (relation) {
        text_write(out, relation);
        text_write_size(out, right);
    }
}

const char *relation_text(tl_context *cx, tl_size left, const char *relation, tl_size right)
{
    text_writer measure = {NULL, 0, 0};
    write_joined(&measure, left, relation, right);
    text_writer out = {scope_allocate(cx, measure.length + 1), measure.length + 1, 0};
    if (!out.text)
        return NULL;
    write_joined(&out, left, relation, right);
    text_finish(&out);
    return out.text;
}

const char *tl_size_text(tl_context *cx, tl_size size)
{
    return relation_text(cx, size, NULL, size);
}

void text_write_sizes(text_writer *out, tl_sizes sizes)
{
    text_write(out, "[");
    for (size_t i = 0; i < sizes.count; i++) {
        text_write_if(out, i > 0, ", ");
        text_write_size(out, sizes.items[i]);
    }
    text_write(out, "]");
}

size_t tl_size_print(tl_size size, char *text, size_t capacity)
{
    text_writer out = {text, capacity, 0};
    text_write_size(&out, size);
    return text_finish(&out);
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
