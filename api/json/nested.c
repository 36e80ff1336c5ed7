#include "api/json/nested.h"

#include <string.h>

void nested_start(nested *self, tl_dtype dtype, tl_sizes shape)
{
    *self = (nested){.dtype = dtype, .leaves = 1};
    for (; (size_t)self->rank < shape.count && shape.items[self->rank].constant > 0; self->rank++) {
        self->shape[self->rank] = shape.items[self->rank].constant;
        self->leaves *= self->shape[self->rank];
    }
    self->is_empty = (size_t)self->rank < shape.count;
}

size_t nested_least_leaf_bytes(const nested *self)
{
    static const size_t shortest[] = {
        [TL_KIND_BOOL] = sizeof "true",         [TL_KIND_SIGNED] = sizeof "0",
        [TL_KIND_UNSIGNED] = sizeof "0",        [TL_KIND_FLOAT] = sizeof "0.0",
        [TL_KIND_COMPLEX] = sizeof "[0.0,0.0]",
    };
    return self->is_empty ? sizeof "[]" : shortest[tl_dtype_kind(self->dtype)];
}

size_t nested_most_leaf_bytes(const nested *self)
{
    bool is_complex = tl_dtype_kind(self->dtype) == TL_KIND_COMPLEX;
    size_t leaf = is_complex ? 2 * (size_t)TL_LITERAL_SIZE + strlen("[,]") : TL_LITERAL_SIZE;
    return leaf + 2 * (size_t)self->rank + strlen(",");
}

static char *print_complex(char *out, tl_dtype dtype, const char *element)
{
    tl_dtype part = dtype == TL_COMPLEX64 ? TL_FLOAT32 : TL_FLOAT64;
    *out++ = '[';
    out = tl_literal_print(out, part, element);
    *out++ = ',';
    out = tl_literal_print(out, part, element + tl_dtype_size(part));
    *out++ = ']';
    return out;
}

static char *repeat(char *out, char bracket, int count)
{
    for (int i = 0; i < count; i++)
        *out++ = bracket;
    return out;
}

/* Moves to the next index: closes the lists that end here, and opens their successors. */
static char *print_separator(nested *self, char *out)
{
    int axis = self->rank - 1;
    if (axis >= 0 && self->index[axis] + 1 < self->shape[axis]) {
        self->index[axis]++;
        *out = ',';
        return out + 1;
    }
    for (; axis >= 0 && ++self->index[axis] == self->shape[axis]; axis--)
        self->index[axis] = 0;
    int ended = self->rank - 1 - axis;
    out = repeat(out, ']', ended);
    if (axis < 0)
        return out;
    *out++ = ',';
    return repeat(out, '[', ended);
}

char *nested_print(nested *self, const char *packed, int64_t count, char *out)
{
    size_t size = tl_dtype_size(self->dtype);
    bool is_complex = tl_dtype_kind(self->dtype) == TL_KIND_COMPLEX;
    if (self->printed == 0)
        out = repeat(out, '[', self->rank);
    for (int64_t i = 0; i < count; i++, packed += size) {
        if (self->is_empty)
            out = mempcpy(out, "[]", 2);
        else if (is_complex)
            out = print_complex(out, self->dtype, packed);
        else
            out = tl_literal_print(out, self->dtype, packed);
        out = print_separator(self, out);
    }
    self->printed += count;
    return out;
}
