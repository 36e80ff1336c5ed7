/* Premises: stating them, drawing the simple consequences, and listing those that were assumed. */
#include "lib/expr/scope.h"
#include "lib/expr/text.h"

#include <string.h>

enum { MOST_ATOMS = 16, MOST_OPENED = 2 };

static bool append(tl_context *cx, premise_list *list, premise_kind kind, tl_size slack)
{
    if (list->count == TL_MAX_PREMISES)
        return tl_fail(cx, TL_TOO_COMPLEX,
                       "the symbols are under more conditions than the limit of %d",
                       TL_MAX_PREMISES);
    premise *made = scope_allocate(cx, sizeof *made);
    if (!made)
        return false;
    *made = (premise){slack, kind, NULL};
    *(list->last ? &list->last->next : &list->first) = made;
    list->last = made;
    list->count++;
    return true;
}

static void learn(tl_context *cx, tl_size slack);

/* The slack is x + c or -x + c. */
static void narrow(tl_context *cx, atom *x, tl_size slack)
{
    if (term_at(slack, 0).coefficient > 0)
        x->known.low = wide_max(x->known.low, -(wide)slack.constant);
    else
        x->known.high = wide_min(x->known.high, slack.constant);
    if (!is_zero_remainder(x))
        return;
    cx->scope->has_exact_division = true;
    /* No divisor of a positive number is larger than it. */
    if (always_lt(cx, tl_int(0), x->left))
        learn(cx, size_sub(cx, x->left, x->right));
}

/* A positive product of factors that are never negative has no factor of 0. */
static void learn_of_factors(tl_context *cx, tl_size slack)
{
    term t = term_at(slack, 0);
    if (term_count(slack) != 1 || t.degree < 2 || t.coefficient < 0 || slack.constant >= 0)
        return;
    for (int i = 0; i < t.degree; i++)
        if (atom_range(t.factors[i]).low < 0)
            return;
    for (int i = 0; i < t.degree; i++)
        learn(cx, size_plus(cx, t.factors[i]->alone, -1));
}

/* A lower limit on a minimum or a quotient is one on its operands. */
static void learn_of_operands(tl_context *cx, tl_size slack, const atom *x)
{
    tl_size rest, slope = poly_slope(cx, slack, x, &rest);
    if (slope.terms)
        return;
    if (x->kind == (slope.constant > 0 ? ATOM_MIN : ATOM_MAX)) {
        learn(cx, poly_add_scaled(cx, rest, slope.constant, x->left));
        learn(cx, poly_add_scaled(cx, rest, slope.constant, x->right));
        return;
    }
    if (x->kind != ATOM_FLOORDIV || size_range(x->right).low < 0)
        return;
    tl_size lowest = size_plus(cx, size_sub(cx, x->left, x->right), 1);
    learn(cx, size_plus(cx, x->right, -1));
    learn(cx, poly_add_scaled(cx, poly_mul(cx, rest, x->right), slope.constant,
                              slope.constant > 0 ? x->left : lowest));
}

static void learn(tl_context *cx, tl_size slack)
{
    if (!slack.terms || !work_require(cx, summary_of(slack).weight) || !tl_ok(cx) ||
        size_range(slack).low >= 0)
        return;
    slack = poly_tighten(cx, slack);
    atom *x = linear_atom(slack);
    if (x)
        narrow(cx, x, slack);
    if (x && x->kind == ATOM_SYMBOL)
        return;
    /* A consequence that finds no room is only a proof missed. */
    if (cx->scope->relations.count == TL_MAX_PREMISES ||
        !append(cx, &cx->scope->relations, PREMISE_GIVEN, slack))
        return;
    learn_of_factors(cx, slack);
    /* Opening an operation may double the consequences, so only a few are opened. */
    atom *atoms[MOST_ATOMS];
    int count = poly_atoms(slack, atoms, MOST_ATOMS);
    if (count > 0 && !atoms[0]->name && (count <= MOST_OPENED || atoms[MOST_OPENED]->name))
        learn_of_operands(cx, slack, atoms[0]);
}

/* Shrinks each narrow range to values that work. Returns false if a symbol has none left. */
static bool trim_ranges(tl_context *cx, symbol_set symbols)
{
    sample at;
    for (int id = 0; id < cx->scope->symbol_count && symbols >> id; id++) {
        atom *x = cx->scope->symbols[id];
        if (!(symbols >> id & 1) || !only_narrow_symbol(cx, x->alone))
            continue;
        while (x->known.low <= x->known.high &&
               sample_is_ruled_out(cx, x, (int64_t)x->known.low, &at))
            x->known.low++;
        while (x->known.low < x->known.high &&
               sample_is_ruled_out(cx, x, (int64_t)x->known.high, &at))
            x->known.high--;
        if (x->known.low > x->known.high)
            return false;
    }
    return true;
}

static bool state(tl_context *cx, premise_kind kind, tl_size slack)
{
    if (!append(cx, &cx->scope->stated, kind, slack))
        return false;
    learn(cx, slack);
    cx->scope->samples_sought = 0;
    return trim_ranges(cx, summary_of(slack).symbols) && tl_ok(cx);
}

static bool is_looser(const premise *p, const premise *other)
{
    return p->kind == other->kind && p->slack.constant >= other->slack.constant &&
           poly_compare((tl_size){0, p->slack.terms}, (tl_size){0, other->slack.terms}) == 0;
}

/* N >= 8 takes the place of N >= 4. */
static void drop_looser(premise_list *list)
{
    for (premise **link = &list->first; *link != list->last; link = &(*link)->next)
        if (is_looser(*link, list->last)) {
            *link = (*link)->next;
            list->count--;
            return;
        }
}

/* Some contradictions show only once the premise is stated. It is then withdrawn. */
static bool state_if_possible(tl_context *cx, premise_kind kind, tl_size slack)
{
    premise_list before = cx->scope->stated;
    if (work_require(cx, before.count) && state(cx, kind, slack)) {
        drop_looser(&cx->scope->stated);
        return true;
    }
    if (tl_ok(cx)) {
        premises_take(cx);
        premises_restore(cx, before);
    }
    return false;
}

bool premise_add(tl_context *cx, premise_kind kind, tl_size a, tl_size b, int margin)
{
    if (prove_le(cx, a, b, margin))
        return true;
    /* A proof that the budget cut short must not pass for a refusal. */
    if (!work_require(cx, 1) || prove_le(cx, b, a, 1 - margin) || size_is_unbounded(a) ||
        size_is_unbounded(b))
        return false;
    return state_if_possible(cx, kind,
                             poly_tighten(cx, size_plus(cx, size_sub(cx, b, a), -margin)));
}

premise_list premises_take(tl_context *cx)
{
    tl_scope *scope = cx->scope;
    premise_list stated = scope->stated;
    scope->stated = scope->relations = (premise_list){0};
    scope->has_exact_division = false;
    scope->samples_sought = 0;
    for (atom *x = scope->newest; x; x = x->older)
        if (x->kind != ATOM_UNBOUNDED)
            x->known = (range){x->name ? 0 : -RANGE_OPEN, RANGE_OPEN};
    return stated;
}

void premises_restore(tl_context *cx, premise_list premises)
{
    for (const premise *p = premises.first; premises.count-- > 0; p = p->next)
        state(cx, p->kind, p->slack);
}

void tl_scope_set_aside(tl_context *cx)
{
    if (!cx->scope)
        return;
    premises_restore(cx, cx->scope->set_aside);
    cx->scope->set_aside = premises_take(cx);
    memset(cx->scope->bindings, 0, sizeof cx->scope->bindings);
}

bool tl_scope_take_back(tl_context *cx)
{
    if (!cx->scope)
        return tl_ok(cx);
    const premise *p = cx->scope->set_aside.first;
    cx->scope->set_aside = (premise_list){0};
    for (; p; p = p->next)
        if (!premise_add(cx, p->kind, tl_int(0), p->slack, 0))
            return tl_fail(cx, TL_BAD_VALUE, "no binding suits both layouts: one needs %s",
                           premise_text(cx, p->slack));
    return tl_ok(cx);
}

/* Says N >= 2 for min(N, 2) >= 2, and N >= 8 for N // 4 >= 2. */
static tl_size unwrap(tl_context *cx, tl_size slack)
{
    const atom *x = as_atom((tl_size){0, slack.terms});
    if (!x || x->name || x->right.terms)
        return slack;
    tl_size least = tl_int(-slack.constant);
    if (x->kind == ATOM_FLOORDIV && x->right.constant > 0 && !product_overflows(least, x->right))
        least = size_mul(cx, least, x->right);
    else if (x->kind != ATOM_MIN || x->right.constant < least.constant)
        return slack;
    return unwrap(cx, size_sub(cx, x->left, least));
}

const char *premise_text(tl_context *cx, tl_size slack)
{
    slack = unwrap(cx, slack);
    tl_size larger = tl_int(0);
    for (int i = 0; i < term_count(slack); i++)
        if (term_at(slack, i).coefficient > 0)
            larger = size_add(cx, larger, poly_of_term(cx, term_at(slack, i)));
    if (!larger.terms)
        larger = tl_int(slack.constant);
    tl_size smaller = size_sub(cx, larger, slack);
    bool is_zero = size_is(larger, 0) && size_range(smaller).low >= 0;
    const char *text = larger.terms ? relation_text(cx, larger, " >= ", smaller)
                                    : relation_text(cx, smaller, is_zero ? " == " : " <= ", larger);
    return text ? text : "";
}

tl_texts tl_assumptions(tl_context *cx)
{
    const premise_list *stated = cx->scope ? &cx->scope->stated : NULL;
    const char **texts = stated ? scope_allocate(cx, (size_t)stated->count * sizeof *texts) : NULL;
    size_t count = 0;
    for (const premise *p = texts ? stated->first : NULL; p; p = p->next)
        if (p->kind == PREMISE_ASSUMED)
            texts[count++] = premise_text(cx, p->slack);
    return (tl_texts){texts, tl_ok(cx) ? count : 0};
}
