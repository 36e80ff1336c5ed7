#include <tensorlayout/context.h>
#include <tensorlayout/scope.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void tl_context_init(tl_context *cx)
{
    cx->out_of_work = false;
    cx->work_left = TL_DEFAULT_WORK;
    cx->scope = NULL;
    tl_recover(cx);
}

void tl_context_destroy(tl_context *cx)
{
    tl_scope_clear(cx);
    tl_recover(cx);
}

void tl_set_error(tl_context *cx, tl_status status, const char *format, ...)
{
    if (!tl_ok(cx))
        return;
    cx->status = status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cx->message, sizeof cx->message, format, arguments);
    va_end(arguments);
}

void tl_prefix_error(tl_context *cx, const char *format, ...)
{
    char where[TL_MESSAGE_SIZE], cause[TL_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(where, sizeof where, format, arguments);
    va_end(arguments);

    tl_status status = cx->status;
    memcpy(cause, cx->message, sizeof cause);
    tl_recover(cx);
    tl_set_error(cx, status, "%s: %s", where, cause);
}

void tl_recover(tl_context *cx)
{
    cx->status = TL_OK;
    cx->message[0] = '\0';
}

const char *tl_status_name(tl_status status)
{
    static const char *const names[] = {
        [TL_OK] = "ok",
        [TL_BAD_REQUEST] = "bad_request",
        [TL_SHAPE_MISMATCH] = "shape_mismatch",
        [TL_BAD_AXIS] = "bad_axis",
        [TL_BAD_VALUE] = "bad_value",
        [TL_OVERFLOW] = "overflow",
        [TL_OUT_OF_BOUNDS] = "out_of_bounds",
        [TL_NOT_A_VIEW] = "not_a_view",
        [TL_NOT_INJECTIVE] = "not_injective",
        [TL_NOT_COVERED] = "not_covered",
        [TL_UNBOUND_SYMBOL] = "unbound_symbol",
        [TL_TOO_COMPLEX] = "too_complex",
        [TL_UNSUPPORTED] = "unsupported",
        [TL_OUT_OF_MEMORY] = "out_of_memory",
        [TL_TOO_LARGE] = "too_large",
        [TL_FORBIDDEN] = "forbidden",
        [TL_NOT_FOUND] = "not_found",
        [TL_GONE] = "gone",
        [TL_IMMUTABLE] = "immutable",
        [TL_PRECONDITION_FAILED] = "precondition_failed",
        [TL_BUSY] = "busy",
        [TL_DEVICE_FAILED] = "device_failed",
        [TL_STORAGE_FAILED] = "storage_failed",
    };
    return names[status];
}
