#include "lib/expr/arithmetic.h"

#include <inttypes.h>

static tl_size overflow(tl_context *cx, tl_size a, char operation, tl_size b)
{
    tl_set_error(cx, TL_OVERFLOW, "%" PRId64 " %c %" PRId64 " does not fit int64", a.constant,
                 operation, b.constant);
    return tl_int(0);
}

tl_size tl_size_add(tl_context *cx, tl_size a, tl_size b)
{
    int64_t sum;
    return __builtin_add_overflow(a.constant, b.constant, &sum) ? overflow(cx, a, '+', b)
                                                                : tl_int(sum);
}

tl_size tl_size_sub(tl_context *cx, tl_size a, tl_size b)
{
    int64_t difference;
    return __builtin_sub_overflow(a.constant, b.constant, &difference) ? overflow(cx, a, '-', b)
                                                                       : tl_int(difference);
}

tl_size tl_size_mul(tl_context *cx, tl_size a, tl_size b)
{
    int64_t product;
    return __builtin_mul_overflow(a.constant, b.constant, &product) ? overflow(cx, a, '*', b)
                                                                    : tl_int(product);
}

tl_size tl_size_floordiv(tl_context *cx, tl_size a, tl_size b)
{
    if (b.constant == 0) {
        tl_set_error(cx, TL_BAD_VALUE, "%" PRId64 " is divided by 0", a.constant);
        return tl_int(0);
    }
    if (b.constant == -1)
        return tl_size_mul(cx, a, b);
    bool rounded_up = a.constant % b.constant != 0 && (a.constant < 0) != (b.constant < 0);
    return tl_int(a.constant / b.constant - rounded_up);
}

bool size_divide_exactly(tl_context *cx, tl_size a, tl_size b, tl_size *quotient)
{
    *quotient = tl_size_floordiv(cx, a, b);
    return tl_ok(cx) && always_equal(cx, size_mul(cx, *quotient, b), a);
}
