/* Local search for a binding: start somewhere, then move one symbol at a time to mend a goal. */
#include "lib/expr/scope.h"

enum { MOST_REPAIRS = 24, UNBOUNDED_LENGTH = 2, NARROW_RANGE = 64 };
enum { SAMPLE_TYPICAL, SAMPLE_LEAST, SAMPLE_LARGE };

static bool evaluate_atom(const sample *at, const atom *x, int64_t *value)
{
    if (x->name) {
        *value = x->kind == ATOM_SYMBOL ? at->values[x->id] : UNBOUNDED_LENGTH;
        return true;
    }
    int64_t left, right;
    return sample_evaluate(at, x->left, &left) && sample_evaluate(at, x->right, &right) &&
           operation_apply(x->kind, left, right, value);
}

bool sample_evaluate(const sample *at, tl_size size, int64_t *value)
{
    int64_t sum = size.constant;
    for (int i = 0; i < term_count(size); i++) {
        term t = term_at(size, i);
        int64_t product = t.coefficient, factor;
        for (int k = 0; k < t.degree; k++)
            if (!evaluate_atom(at, t.factors[k], &factor) ||
                __builtin_mul_overflow(product, factor, &product))
                return false;
        if (__builtin_add_overflow(sum, product, &sum))
            return false;
    }
    *value = sum;
    return true;
}

typedef struct walk {
    tl_context *cx;
    sample *at;
    uint64_t random;
} walk;

/* A linear congruential generator; only its high bits are any good. */
static uint64_t random_bits(walk *w, int bits)
{
    w->random = w->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return w->random >> 1 >> (63 - bits);
}

static int random_below(walk *w, int limit)
{
    return (int)(random_bits(w, 24) % (uint64_t)limit);
}

static int64_t within_range(const atom *symbol, wide value)
{
    return (int64_t)wide_min(wide_max(value, symbol->known.low),
                             wide_min(symbol->known.high, INT64_MAX));
}

static int64_t starting_value(walk *w, int number, const atom *symbol)
{
    static const int most_bits[] = {2, 4, 3, 12, 2, 6, 20, 3, 34};
    wide least = symbol->known.low;
    if (number == SAMPLE_TYPICAL)
        return within_range(symbol, least + 2 + symbol->id % 8);
    if (number == SAMPLE_LEAST)
        return within_range(symbol, least);
    if (number == SAMPLE_LARGE) /* so that a product of all symbols passes 2^32 */
        return within_range(symbol, least + ((wide)2 << 32 / w->cx->scope->symbol_count));
    int bits = most_bits[number % (int)(sizeof most_bits / sizeof *most_bits)];
    return within_range(symbol, least + random_bits(w, 1 + random_below(w, bits)));
}

static bool holds(walk *w, tl_size goal)
{
    int64_t value;
    return work_take(w->cx, 1 + summary_of(goal).weight / 2) &&
           sample_evaluate(w->at, goal, &value) && value >= 0;
}

static bool holds_with(walk *w, tl_size goal, const atom *symbol, wide value)
{
    w->at->values[symbol->id] = within_range(symbol, value);
    return holds(w, goal);
}

/* Settles on the value nearest to `bad` that works, which is what meets an equality. */
static void bisect(walk *w, tl_size goal, const atom *symbol, int64_t bad, int64_t good)
{
    while (magnitude(good - bad) > 1) {
        int64_t middle = bad + (good - bad) / 2;
        *(holds_with(w, goal, symbol, middle) ? &good : &bad) = middle;
    }
    w->at->values[symbol->id] = good;
}

static bool gallop(walk *w, tl_size goal, const atom *symbol, int64_t from)
{
    for (wide distance = 1; distance <= INT64_MAX; distance += distance < 12 ? 1 : 3 * distance)
        for (int sign = 1; sign >= -1; sign -= 2)
            if (holds_with(w, goal, symbol, from + sign * distance)) {
                bisect(w, goal, symbol, from, w->at->values[symbol->id]);
                return true;
            }
    return false;
}

/* Galloping would step over the few values that make a remainder 0. */
static bool reach_multiple(walk *w, tl_size goal, const atom *symbol, int64_t from)
{
    const atom *x = linear_atom(goal);
    int64_t remainder, divisor;
    if (!x || x->kind != ATOM_MOD || !evaluate_atom(w->at, x, &remainder) ||
        !sample_evaluate(w->at, x->right, &divisor))
        return false;
    return holds_with(w, goal, symbol, (wide)from + divisor - remainder) ||
           holds_with(w, goal, symbol,
                      (wide)from *
                          (magnitude(divisor) / gcd(magnitude(remainder), magnitude(divisor))));
}

static const atom *random_symbol(walk *w, symbol_set symbols)
{
    const atom *chosen = NULL;
    for (int id = 0, seen = 0; id < w->cx->scope->symbol_count; id++)
        if (symbols >> id & 1 && random_below(w, ++seen) == 0)
            chosen = w->cx->scope->symbols[id];
    return chosen;
}

static bool repair(walk *w, tl_size goal)
{
    const atom *symbol = random_symbol(w, summary_of(goal).symbols);
    if (!symbol)
        return false;
    int64_t from = w->at->values[symbol->id];
    if (!reach_multiple(w, goal, symbol, from) && !gallop(w, goal, symbol, from))
        w->at->values[symbol->id] = within_range(symbol, symbol->known.low + random_bits(w, 3));
    return w->cx->work_left > 0;
}

static const tl_size *unmet_goal(walk *w, tl_sizes aims)
{
    for (const premise *p = w->cx->scope->stated.first; p; p = p->next)
        if (!holds(w, p->slack))
            return &p->slack;
    for (size_t i = 0; i < aims.count; i++)
        if (!holds(w, aims.items[i]))
            return &aims.items[i];
    return NULL;
}

bool sample_find(tl_context *cx, int number, tl_sizes aims, sample *found)
{
    walk w = {cx, found, (uint64_t)number * UINT64_C(0x9e3779b97f4a7c15)};
    if (!work_take(cx, 1 + cx->scope->symbol_count))
        return false;
    for (int id = 0; id < cx->scope->symbol_count; id++)
        found->values[id] = starting_value(&w, number, cx->scope->symbols[id]);
    int repairs = MOST_REPAIRS + 2 * cx->scope->relations.count;
    for (const tl_size *goal; (goal = unmet_goal(&w, aims));)
        if (repairs-- == 0 || !repair(&w, *goal))
            return false;
    return true;
}

const atom *only_narrow_symbol(const tl_context *cx, tl_size size)
{
    symbol_set symbols = summary_of(size).symbols;
    if (!symbols || symbols & (symbols - 1) || size_is_unbounded(size))
        return NULL;
    int id = (uint64_t)symbols ? __builtin_ctzll((uint64_t)symbols)
                               : 64 + __builtin_ctzll((uint64_t)(symbols >> 64));
    const atom *x = cx->scope->symbols[id];
    return x->known.high - x->known.low < NARROW_RANGE && x->known.high <= INT64_MAX ? x : NULL;
}

bool sample_is_ruled_out(tl_context *cx, const atom *symbol, int64_t value, sample *at)
{
    at->values[symbol->id] = value;
    for (const premise *p = cx->scope->stated.first;
         p && work_take(cx, 1 + summary_of(p->slack).weight / 2); p = p->next)
        if (summary_of(p->slack).symbols == symbol->holds.symbols &&
            sample_evaluate(at, p->slack, &value) && value < 0)
            return true;
    return false;
}

const sample *sample_kept(tl_context *cx, int number)
{
    tl_scope *scope = cx->scope;
    unsigned bit = 1U << number;
    if (!(scope->samples_sought & bit)) {
        bool found = sample_find(cx, number, (tl_sizes){NULL, 0}, &scope->samples[number]);
        scope->samples_found = found ? scope->samples_found | bit : scope->samples_found & ~bit;
        scope->samples_sought |= bit;
    }
    return scope->samples_found & bit ? &scope->samples[number] : NULL;
}
