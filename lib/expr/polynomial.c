/* Sums, products and quotients of polynomials. */
#include "lib/expr/scope.h"

#include <string.h>

/* Atoms are shared, so without this limit a short text could print exponentially long. */
enum { MAX_WEIGHT = 16384 };

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int atom_compare(const atom *a, const atom *b)
{
    if (a == b)
        return 0;
    if (a->kind != b->kind)
        return COMPARE(a->kind, b->kind);
    if (a->name)
        return a->name[0] != b->name[0] ? a->name[0] - b->name[0] : strcmp(a->name, b->name);
    int order = poly_compare(a->left, b->left);
    return order ? order : poly_compare(a->right, b->right);
}

static inline int factors_compare(term a, term b)
{
    if (a.degree != b.degree)
        return b.degree - a.degree;
    for (int i = 0; i < a.degree; i++)
        if (a.factors[i] != b.factors[i])
            return atom_compare(a.factors[i], b.factors[i]);
    return 0;
}

int poly_compare(tl_size a, tl_size b)
{
    for (int i = a.terms == b.terms ? term_count(a) : 0;; i++) {
        term s = term_at(a, i), t = term_at(b, i);
        int order = factors_compare(s, t);
        if (order || s.coefficient != t.coefficient || s.degree == 0)
            return order ? order : COMPARE(s.coefficient, t.coefficient);
    }
}

/* Collects terms, which must arrive in their canonical order. */
typedef struct builder {
    tl_context *cx;
    struct tl_terms *terms;
    int64_t constant;
} builder;

static builder build_start(tl_context *cx, int capacity)
{
    builder out = {cx, NULL, 0};
    if (work_require(cx, 2 + capacity))
        out.terms = scope_allocate(cx, sizeof *out.terms + (size_t)capacity * sizeof(term));
    if (out.terms)
        out.terms->count = 0;
    return out;
}

static summary summarise(const struct tl_terms *terms)
{
    summary holds = {.weight = terms->count};
    for (const term *t = terms->items; t < terms->items + terms->count; t++)
        for (int i = 0; i < t->degree; i++) {
            const summary *part = &t->factors[i]->holds;
            holds.symbols |= part->symbols;
            holds.nesting = part->nesting > holds.nesting ? part->nesting : holds.nesting;
            holds.weight = (int)wide_min(holds.weight + part->weight, MAX_WEIGHT + 1);
            holds.unbounded |= part->unbounded;
        }
    return holds;
}

static inline void build_add(builder *out, wide coefficient, term t)
{
    /* INT64_MIN is left out so that every coefficient can be negated, printed and read back. */
    if (coefficient > INT64_MAX || coefficient < -INT64_MAX)
        tl_set_error(out->cx, TL_OVERFLOW, "a coefficient does not fit int64");
    else if (t.degree == 0)
        out->constant = (int64_t)coefficient;
    else if (out->terms && coefficient != 0)
        out->terms->items[out->terms->count++] = (term){(int64_t)coefficient, t.degree, t.factors};
}

static tl_size build_finish(builder *out)
{
    struct tl_terms *terms = out->terms;
    if (!terms || !tl_ok(out->cx))
        return tl_int(0);
    terms->holds = summarise(terms);
    if (terms->count > TL_MAX_TERMS || terms->holds.weight > MAX_WEIGHT)
        tl_set_error(out->cx, TL_TOO_COMPLEX,
                     "multiplied out, an expression passes the limit of %d terms or of %d parts",
                     TL_MAX_TERMS, MAX_WEIGHT);
    if (!work_require(out->cx, terms->holds.weight / 2) || !tl_ok(out->cx))
        return tl_int(0);
    return (tl_size){out->constant, terms->count ? terms : NULL};
}

tl_size poly_of_term(tl_context *cx, term t)
{
    builder out = build_start(cx, 1);
    build_add(&out, t.coefficient, t);
    return build_finish(&out);
}

tl_size poly_add_scaled(tl_context *cx, tl_size a, int64_t factor, tl_size b)
{
    wide constant = a.constant + (wide)factor * b.constant;
    bool keeps_terms = !b.terms || (!a.terms && factor == 1);
    if (keeps_terms && constant >= -INT64_MAX && constant <= INT64_MAX)
        return (tl_size){(int64_t)constant, b.terms ? b.terms : a.terms};
    builder out = build_start(cx, term_count(a) + term_count(b));
    for (int i = 0, k = 0; i <= term_count(a);) {
        term s = term_at(a, i), t = term_at(b, k);
        int order = factors_compare(s, t);
        wide sum =
            (order <= 0 ? s.coefficient : 0) + (order >= 0 ? (wide)factor * t.coefficient : 0);
        build_add(&out, sum, order <= 0 ? s : t);
        i += order <= 0;
        k += order >= 0;
    }
    return build_finish(&out);
}

static atom **factors_new(tl_context *cx, int degree)
{
    if (degree > TL_MAX_DEGREE)
        tl_set_error(cx, TL_TOO_COMPLEX, "degree %d is above the limit of %d", degree,
                     TL_MAX_DEGREE);
    return scope_allocate(cx, (size_t)degree * sizeof(atom *));
}

/* The coefficient of the result is left to the caller. */
static term merge_factors(tl_context *cx, term a, term b)
{
    if (a.degree == 0 || b.degree == 0)
        return a.degree ? a : b;
    atom **factors = factors_new(cx, a.degree + b.degree);
    for (int i = 0, k = 0; factors && i + k < a.degree + b.degree;) {
        bool from_a =
            k == b.degree || (i < a.degree && atom_compare(a.factors[i], b.factors[k]) <= 0);
        factors[i + k] = from_a ? a.factors[i] : b.factors[k];
        i += from_a;
        k += !from_a;
    }
    return (term){1, factors ? a.degree + b.degree : 0, factors};
}

/* Multiplying by one term keeps the order of terms. */
static tl_size times_term(tl_context *cx, tl_size size, term by)
{
    builder out = build_start(cx, term_count(size) + 1);
    for (int i = 0; i <= term_count(size); i++) {
        term t = term_at(size, i);
        if (t.coefficient != 0)
            build_add(&out, (wide)t.coefficient * by.coefficient, merge_factors(cx, t, by));
    }
    return build_finish(&out);
}

tl_size poly_mul(tl_context *cx, tl_size a, tl_size b)
{
    if (term_count(a) < term_count(b))
        return poly_mul(cx, b, a);
    tl_size product = b.constant ? poly_add_scaled(cx, tl_int(0), b.constant, a) : tl_int(0);
    for (int i = 0; i < term_count(b) && tl_ok(cx); i++)
        product = poly_add_scaled(cx, product, 1, times_term(cx, a, term_at(b, i)));
    return product;
}

/* The factors of `t` that `other` has too, or else those that it lacks, with coefficient 1. */
static term select_factors(tl_context *cx, term t, term other, bool shared)
{
    atom **factors = factors_new(cx, t.degree);
    int count = 0;
    for (int i = 0, k = 0; factors && i < t.degree; i++) {
        while (k < other.degree && atom_compare(other.factors[k], t.factors[i]) < 0)
            k++;
        bool found = k < other.degree && other.factors[k] == t.factors[i];
        k += found;
        if (found == shared)
            factors[count++] = t.factors[i];
    }
    return (term){1, count, factors};
}

static bool has_factors(term t, term part)
{
    int found = 0;
    for (int i = 0; i < t.degree && found < part.degree; i++)
        found += t.factors[i] == part.factors[found];
    return found == part.degree;
}

static bool fits(term divisor, term t)
{
    return divisor.coefficient != 0 && magnitude(t.coefficient) >= magnitude(divisor.coefficient) &&
           has_factors(t, divisor);
}

/*
 * How often the lead of `b` goes into term `first` of `a`. Later terms of the same degree are taken
 * along if taking a multiple out cannot change them, which saves a pass over `a` for each.
 */
static tl_size next_multiples(tl_context *cx, tl_size a, int first, tl_size b)
{
    term lead = term_at(b, 0);
    bool are_independent = !b.terms || term_at(b, 1).degree < lead.degree;
    int end = first + 1, degree = term_at(a, first).degree;
    while (are_independent && end < term_count(a) && term_at(a, end).degree == degree)
        end++;
    builder out = build_start(cx, end - first);
    for (int i = first; i < end; i++) {
        term t = term_at(a, i);
        if (fits(lead, t))
            build_add(&out, (wide)t.coefficient / lead.coefficient,
                      select_factors(cx, t, lead, false));
    }
    return build_finish(&out);
}

tl_size poly_divide(tl_context *cx, tl_size a, tl_size b, tl_size *rest)
{
    tl_size quotient = tl_int(0);
    /* Taking a multiple out changes only that term and later ones. */
    for (int i = 0; i <= term_count(a) && tl_ok(cx);) {
        if (!fits(term_at(b, 0), term_at(a, i))) {
            i++;
            continue;
        }
        tl_size part = next_multiples(cx, a, i, b);
        quotient = poly_add_scaled(cx, quotient, 1, part);
        a = poly_add_scaled(cx, a, -1, poly_mul(cx, b, part));
    }
    *rest = a;
    return quotient;
}

tl_size poly_slope(tl_context *cx, tl_size size, const atom *x, tl_size *rest)
{
    term factor = term_at(x->alone, 0);
    builder with = build_start(cx, term_count(size)), without = build_start(cx, term_count(size));
    for (int i = 0; i <= term_count(size); i++) {
        term t = term_at(size, i);
        if (has_factors(t, factor))
            build_add(&with, t.coefficient, select_factors(cx, t, factor, false));
        else
            build_add(&without, t.coefficient, t);
    }
    *rest = build_finish(&without);
    return build_finish(&with);
}

uint64_t poly_content(tl_size size)
{
    uint64_t content = 0;
    for (int i = 0; i < term_count(size) && content != 1; i++)
        content = gcd(magnitude(term_at(size, i).coefficient), content);
    return content;
}

tl_size poly_tighten(tl_context *cx, tl_size size)
{
    int64_t content = (int64_t)poly_content(size);
    if (content <= 1)
        return size;
    builder out = build_start(cx, term_count(size));
    for (int i = 0; i <= term_count(size); i++)
        build_add(&out, floor_divide(term_at(size, i).coefficient, content), term_at(size, i));
    return build_finish(&out);
}

static term keep_common(tl_context *cx, term common, tl_size size)
{
    for (int i = 0; i < term_count(size) + (size.constant != 0) && common.degree > 0; i++)
        common = select_factors(cx, common, term_at(size, i), true);
    return common;
}

tl_size poly_common_atoms(tl_context *cx, tl_size a, tl_size b)
{
    term common = keep_common(cx, keep_common(cx, term_at(b, 0), a), b);
    return common.degree ? poly_of_term(cx, common) : tl_int(1);
}

bool poly_has_atom(tl_size size, const atom *x)
{
    for (int i = 0; i < term_count(size); i++)
        if (has_factors(term_at(size, i), term_at(x->alone, 0)))
            return true;
    return false;
}

static int insert_atom(atom **atoms, int count, atom *x)
{
    for (int i = 0; i < count; i++)
        if (atoms[i] == x)
            return count;
    int place = count;
    for (; place > 0 && atoms[place - 1]->holds.nesting < x->holds.nesting; place--)
        atoms[place] = atoms[place - 1];
    atoms[place] = x;
    return count + 1;
}

int poly_atoms(tl_size size, atom **atoms, int capacity)
{
    int count = 0;
    for (int i = 0; i < term_count(size); i++) {
        term t = term_at(size, i);
        for (int k = 0; k < t.degree && count < capacity; k++)
            count = insert_atom(atoms, count, t.factors[k]);
    }
    return count;
}
