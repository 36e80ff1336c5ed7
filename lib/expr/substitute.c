#include "lib/expr/substitute.h"

#include "lib/expr/text.h"

#include <string.h>

bool substitution_read(tl_context *cx, tl_named_sizes symbols, substitution *s)
{
    s->replaced = 0;
    for (const tl_named_size *item = symbols.items; item != symbols.items + symbols.count; item++) {
        if (!symbol_check_name(cx, item->name))
            return false;
        if (size_is_unbounded(item->value))
            return tl_fail(cx, TL_BAD_AXIS, "%.200s cannot be \"inf\"; only a size can",
                           item->name);
        if (always_lt(cx, item->value, tl_int(0)))
            return tl_fail(cx, TL_BAD_VALUE, "%.200s cannot be %s; symbols are at least 0",
                           item->name, show_size(item->value).text);
        const atom *x = symbol_find(cx, item->name, strlen(item->name));
        if (x) {
            s->replaced |= (symbol_set)1 << x->id;
            s->values[x->id] = item->value;
        }
    }
    return true;
}

static tl_size substitute_atom(tl_context *cx, const substitution *s, const atom *x)
{
    static tl_size (*const operations[])(tl_context *, tl_size, tl_size) = {
        [ATOM_FLOORDIV] = tl_size_floordiv, [ATOM_MOD] = tl_size_mod, [ATOM_IDIV] = size_idiv,
        [ATOM_MIN] = tl_size_min,           [ATOM_MAX] = tl_size_max,
    };
    if (!(x->holds.symbols & s->replaced))
        return x->alone;
    if (x->name)
        return s->values[x->id];
    tl_size left = substitute(cx, s, x->left);
    return operations[x->kind](cx, left, substitute(cx, s, x->right));
}

/* Terms `from` to `to`, inclusive. Adding by halves copies each term few times. */
static tl_size substitute_terms(tl_context *cx, const substitution *s, tl_size size, int from,
                                int to)
{
    if (from < to) {
        int middle = (from + to) / 2;
        tl_size early = substitute_terms(cx, s, size, from, middle);
        return size_add(cx, early, substitute_terms(cx, s, size, middle + 1, to));
    }
    term t = term_at(size, from);
    tl_size product = tl_int(t.coefficient);
    for (int k = 0; k < t.degree && tl_ok(cx); k++)
        product = size_mul(cx, product, substitute_atom(cx, s, t.factors[k]));
    return product;
}

tl_size substitute(tl_context *cx, const substitution *s, tl_size size)
{
    if (!(summary_of(size).symbols & s->replaced) || !work_require(cx, summary_of(size).weight))
        return size;
    return substitute_terms(cx, s, size, 0, term_count(size));
}

/* The error is the one that the operation would have met, had it come after the substitution. */
static bool refuse_premise(tl_context *cx, const premise *broken)
{
    const atom *x = linear_atom(broken->slack);
    tl_status status = x && x->kind == ATOM_MOD ? TL_SHAPE_MISMATCH : TL_OUT_OF_BOUNDS;
    const char *text = premise_text(cx, broken->slack);
    if (broken->kind == PREMISE_GIVEN)
        return tl_fail(cx, TL_BAD_VALUE, "the new values break %s, which was given", text);
    return tl_fail(cx, status, "the new values break %s, which an earlier step needs", text);
}

bool substitute_premises(tl_context *cx, const substitution *s, premise_list premises,
                         const premise **zero_size)
{
    *zero_size = NULL;
    for (const premise *p = premises.first; p; p = p->next) {
        if (premise_add(cx, p->kind, tl_int(0), substitute(cx, s, p->slack), 0))
            continue;
        if (p->kind != PREMISE_SIZE)
            return refuse_premise(cx, p);
        *zero_size = p;
    }
    for (int id = 0; id < cx->scope->symbol_count; id++)
        if (s->replaced >> id & 1 && !assume_le(cx, tl_int(0), s->values[id]))
            return tl_fail(cx, TL_BAD_VALUE, "%s is negative; symbols are at least 0",
                           show_size(s->values[id]).text);
    return tl_ok(cx);
}
