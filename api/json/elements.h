/* Reads nested JSON lists of literals straight into memory. */
#ifndef API_JSON_ELEMENTS_H
#define API_JSON_ELEMENTS_H

#include "api/json/cursor.h"

/* A list of literals, with the shape that its first items promise. */
typedef struct elements {
    cursor text;
    int rank;
    tl_size shape[TL_MAX_RANK + 1]; /* complex pairs nest one deeper than their array */
    int64_t count;
    bool has_pairs; /* each literal is [re, im], and the shape leaves that axis out */
} elements;

/* Finds the shape. It looks at brackets only, so the literals may yet be bad. */
bool elements_survey(tl_context *cx, cursor text, elements *self);

static inline tl_sizes elements_shape(const elements *self)
{
    return (tl_sizes){self->shape, (size_t)self->rank};
}

/* Reads the last axis as [re, im] pairs, if it has two items. Returns whether it has. */
bool elements_pair_up(elements *self);

/* bool, int64 or float64: the first that suits how every literal is spelled. */
tl_dtype elements_infer_dtype(const elements *self);

/* Fills `out` with the elements, packed in row-major order. */
bool elements_read(tl_context *cx, const elements *self, tl_dtype dtype, char *out);

#endif
