/*
 * The canonical form of a size: a polynomial with integer coefficients over atoms.
 *
 * An atom is a symbol, or an operation that no polynomial can express. Equal atoms are one
 * object. Terms are sorted by falling degree and then by their atoms, so equal polynomials look
 * the same, and the first term leads in division.
 */
#ifndef LIB_EXPR_POLYNOMIAL_H
#define LIB_EXPR_POLYNOMIAL_H

#include "lib/expr/arithmetic.h"
#include "lib/expr/range.h"

/* One bit for each symbol of the scope. */
typedef unsigned __int128 symbol_set;

/* What a polynomial or an atom holds, at any depth. */
typedef struct summary {
    symbol_set symbols;
    int nesting;
    int weight; /* the number of atoms and terms when it is written out */
    bool unbounded;
} summary;

typedef enum atom_kind {
    ATOM_SYMBOL,
    ATOM_UNBOUNDED,
    ATOM_FLOORDIV,
    ATOM_MOD,
    ATOM_IDIV,
    ATOM_MIN,
    ATOM_MAX,
} atom_kind;

typedef struct atom {
    summary holds;
    range known; /* what the premises say of this atom alone */
    atom_kind kind;
    int id;           /* a symbol's bit */
    const char *name; /* NULL for an operation */
    tl_size left, right;
    tl_size alone; /* the atom as a polynomial */
    struct atom *next_in_bucket, *older;
    unsigned bucket;
} atom;

typedef struct term {
    int64_t coefficient;
    int degree;
    atom *const *factors; /* sorted, and repeated for a power */
} term;

struct tl_terms {
    summary holds;
    int count;
    term items[];
};

static inline int term_count(tl_size size)
{
    return size.terms ? size.terms->count : 0;
}

/* The constant is the term after the last. */
static inline term term_at(tl_size size, int i)
{
    return size.terms && i < size.terms->count ? size.terms->items[i]
                                               : (term){size.constant, 0, NULL};
}

static inline summary summary_of(tl_size size)
{
    return size.terms ? size.terms->holds : (summary){0};
}

/* The x of `k*x + c`, or NULL for any other form. */
static inline atom *linear_atom(tl_size size)
{
    return term_count(size) == 1 && term_at(size, 0).degree == 1 ? term_at(size, 0).factors[0]
                                                                 : NULL;
}

static inline atom *as_atom(tl_size size)
{
    return size.constant == 0 && term_at(size, 0).coefficient == 1 ? linear_atom(size) : NULL;
}

static inline bool is_zero_remainder(const atom *x)
{
    return x->kind == ATOM_MOD && x->known.high == 0 && size_range(x->right).low >= 0;
}

/* These work on the written form alone, and use no premise. */

/* A total order. Zero means that the forms are the same. */
int poly_compare(tl_size a, tl_size b);

tl_size poly_of_term(tl_context *cx, term t);

/* a + factor * b */
tl_size poly_add_scaled(tl_context *cx, tl_size a, int64_t factor, tl_size b);
tl_size poly_mul(tl_context *cx, tl_size a, tl_size b);

/* Takes multiples of `b` out of `a` for as long as its leading term fits a term of the rest. */
tl_size poly_divide(tl_context *cx, tl_size a, tl_size b, tl_size *rest);

/* Writes the size as `slope * x + rest`, where no term of the rest has the factor x. */
tl_size poly_slope(tl_context *cx, tl_size size, const atom *x, tl_size *rest);

/* The greatest common divisor of the coefficients, without the constant. */
uint64_t poly_content(tl_size size);

/* Divides the terms by their content, and rounds the constant down. This keeps `size >= 0`. */
tl_size poly_tighten(tl_context *cx, tl_size size);

/* The product of the atoms that every term of both sizes has. */
tl_size poly_common_atoms(tl_context *cx, tl_size a, tl_size b);

bool poly_has_atom(tl_size size, const atom *x);

/* Lists the distinct atoms of the terms, the most deeply nested first. Returns how many fit. */
int poly_atoms(tl_size size, atom **atoms, int capacity);

/* The polynomial of an operation on two sizes, with nothing simplified. */
tl_size poly_of_operation(tl_context *cx, atom_kind kind, tl_size left, tl_size right);

/* The operation on integers. Returns false on overflow or a divisor of 0. */
bool operation_apply(atom_kind kind, int64_t left, int64_t right, int64_t *result);

/* Whether the premises show that the division in this atom leaves no remainder. */
bool division_is_exact(const tl_context *cx, const atom *x);

#endif
