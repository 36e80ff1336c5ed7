/* The value that sizes, strides and offsets are made of, and its checked arithmetic. */
#ifndef TENSORLAYOUT_SIZE_H
#define TENSORLAYOUT_SIZE_H

#include <tensorlayout/context.h>

TL_BEGIN_DECLS

/* What one expression may hold, once it is multiplied out. */
enum { TL_MAX_TERMS = 1024, TL_MAX_DEGREE = 64, TL_MAX_NESTING = 32 };

/*
 * An integer, plus any symbolic terms. Pass it by value. The integer case never allocates; terms
 * belong to the scope of the context that made them, and mean nothing to another.
 */
typedef struct tl_size {
    int64_t constant;
    const struct tl_terms *terms; /* NULL for a plain integer */
} tl_size;

typedef struct tl_sizes {
    const tl_size *items;
    size_t count;
} tl_sizes;

typedef enum tl_truth { TL_FALSE, TL_TRUE, TL_UNKNOWN } tl_truth;

static inline tl_truth tl_truth_not(tl_truth truth)
{
    return truth == TL_UNKNOWN ? truth : truth == TL_TRUE ? TL_FALSE : TL_TRUE;
}

static inline tl_size tl_int(int64_t value)
{
    tl_size size = {value, NULL};
    return size;
}

static inline bool tl_size_is_constant(tl_size size)
{
    return size.terms == NULL;
}

/* These return 0 when they record an error: TL_OVERFLOW, or TL_TOO_COMPLEX past a limit. */
tl_size tl_size_add(tl_context *cx, tl_size a, tl_size b);
tl_size tl_size_sub(tl_context *cx, tl_size a, tl_size b);
tl_size tl_size_mul(tl_context *cx, tl_size a, tl_size b);
tl_size tl_size_min(tl_context *cx, tl_size a, tl_size b);
tl_size tl_size_max(tl_context *cx, tl_size a, tl_size b);
/* Python's // and %. A divisor of 0 is TL_BAD_VALUE. */
tl_size tl_size_floordiv(tl_context *cx, tl_size a, tl_size b);
tl_size tl_size_mod(tl_context *cx, tl_size a, tl_size b);

/*
 * Reads an expression: integers, symbols, + - * ** // % and brackets as in Python, and idiv, imod,
 * ceildiv, min, max and abs. Symbols that tl_bind gave a value become that value. The text "inf"
 * is the unbounded size.
 */
bool tl_size_parse(tl_context *cx, const char *text, tl_size *size);

/* The canonical spelling, which parses back. Like snprintf, it returns the whole length. */
size_t tl_size_print(tl_size size, char *text, size_t capacity);

/* The same text, which lives as long as the scope. NULL on failure. */
const char *tl_size_text(tl_context *cx, tl_size size);

/* The size of an axis that has no end. It is larger than every other size. */
tl_size tl_size_unbounded(tl_context *cx);

/* Whether the size is unbounded, or was computed from one that is. */
bool tl_size_is_unbounded(tl_size size);

TL_END_DECLS

#endif
