/*
 * Symbols, and what is known of them.
 *
 * A symbol stands for an integer >= 0. A context's scope holds its symbolic sizes and its
 * premises: what the caller gave, that every size met so far is at least 1, and what operations
 * had to assume. "Every binding" always means every binding that satisfies the premises.
 */
#ifndef TENSORLAYOUT_SCOPE_H
#define TENSORLAYOUT_SCOPE_H

#include <tensorlayout/size.h>

TL_BEGIN_DECLS

/* What one scope may hold. Past these, calls fail with TL_TOO_COMPLEX. */
enum {
    TL_MAX_SYMBOLS = 128, /* unbound ones */
    TL_MAX_SYMBOL_LENGTH = 128,
    TL_MAX_PREMISES = 512,
    TL_MAX_SCOPE_BYTES = 16 << 20,
};

typedef struct tl_named_size {
    const char *name;
    tl_size value;
} tl_named_size;

typedef struct tl_named_sizes {
    const tl_named_size *items;
    size_t count;
} tl_named_sizes;

/* Lists that the library returns live as long as the scope. They are empty on failure. */
typedef struct tl_texts {
    const char *const *items;
    size_t count;
} tl_texts;

/* From now on, tl_size_parse and tl_given read the symbol as this value. */
bool tl_bind(tl_context *cx, const char *symbol, int64_t value);

/*
 * Takes a comparison as true: "LD >= N", "1 <= N < 4096" or "N % 8 == 0". Fails with TL_BAD_VALUE
 * if it holds under no binding.
 */
bool tl_given(tl_context *cx, const char *comparison);

/* What operations took for granted, such as "N >= 8", in a form that tl_given reads. */
tl_texts tl_assumptions(tl_context *cx);

/*
 * To build two layouts that share symbols but not bindings or substitutions: build one, set its
 * bindings and premises aside, build the other, and take the premises back.
 */
void tl_scope_set_aside(tl_context *cx);
bool tl_scope_take_back(tl_context *cx);

/* Frees every symbolic size, binding and premise. The error and the budget stay. */
void tl_scope_clear(tl_context *cx);

TL_END_DECLS

#endif
