/* The inside of a scope. It is made on first use, so work on integers never sees one. */
#ifndef LIB_EXPR_SCOPE_H
#define LIB_EXPR_SCOPE_H

#include "lib/expr/polynomial.h"
#include "lib/expr/sample.h"
#include "lib/expr/work.h"

#include <tensorlayout/scope.h>

enum { SCOPE_BUCKETS = 32, KEPT_SAMPLES = 6 };

/* A size that is at least 0. */
typedef struct premise {
    tl_size slack;
    premise_kind kind;
    struct premise *next;
} premise;

typedef struct premise_list {
    premise *first, *last;
    int count;
} premise_list;

typedef struct tl_scope {
    struct chunk *chunk;
    size_t bytes;

    atom *buckets[SCOPE_BUCKETS], *newest;
    struct binding *bindings[SCOPE_BUCKETS];
    int symbol_count;

    premise_list stated, set_aside;
    /* What follows from the stated premises, beyond each atom's known range. */
    premise_list relations;
    bool has_exact_division;

    /* Bit i tells whether samples[i] was sought, and found, since the last change. */
    unsigned samples_sought, samples_found;

    /* The rest is not cleared when the scope is made. */
    atom *symbols[TL_MAX_SYMBOLS];
    sample samples[KEPT_SAMPLES];
} tl_scope;

/* These return NULL once an error is recorded. */
tl_scope *scope_get(tl_context *cx);
void *scope_allocate(tl_context *cx, size_t bytes);

/* The symbol's atom, or NULL if no expression has used it. */
atom *symbol_find(tl_context *cx, const char *name, size_t length);

/* The symbol's bound value, or else the symbol. */
tl_size symbol_read(tl_context *cx, const char *name, size_t length);

/* The length of the symbol that starts the text, or 0. */
size_t symbol_length(const char *text);

/* Fails unless the whole text is a symbol's name. */
bool symbol_check_name(tl_context *cx, const char *name);

/* The names of the symbols, sorted. */
tl_texts symbol_names(tl_context *cx, symbol_set symbols);

/* Leaves the scope with no premises, and returns the stated ones. */
premise_list premises_take(tl_context *cx);

/* States premises again, beside those that the scope has. */
void premises_restore(tl_context *cx, premise_list premises);

/* The premise as a comparison, such as "N >= 8". */
const char *premise_text(tl_context *cx, tl_size slack);

#endif
