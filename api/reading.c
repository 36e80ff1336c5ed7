#include "api/reading.h"

#include "api/fields.h"

bool reading_reshape(reading *self, tl_sizes shape)
{
    tl_context *cx = self->txn->cx;
    for (size_t axis = 0; axis < shape.count; axis++)
        if (!size_require_constant(cx, shape.items[axis]))
            return false;
    if (!self->is_regrouped) {
        if (tl_layout_reshape(cx, &self->array.layout, shape))
            return true;
        if (cx->status != TL_NOT_A_VIEW)
            return false;
        tl_recover(cx);
        tl_layout_dense(cx, &self->regrouped, reading_shape(self), TL_ROW_MAJOR, tl_int(0));
        self->is_regrouped = true;
    }
    return tl_layout_reshape(cx, &self->regrouped, shape);
}

static void trace_copy(const reading *self)
{
    reading_trace *trace = self->trace;
    if (!trace->copies || tl_layout_is_injective(self->txn->cx, &self->array.layout) != TL_TRUE)
        trace->copied = self->array.layout;
    trace->copies = true;
}

bool reading_copy_to(reading *self, tl_dtype dtype, tl_order order, tl_device *device)
{
    if (self->trace)
        trace_copy(self);
    if (!self->is_regrouped)
        return store_txn_duplicate_on(self->txn, &self->array, dtype, order, device);
    if (!store_txn_duplicate_on(self->txn, &self->array, dtype, TL_ROW_MAJOR, device))
        return false;
    self->array.layout = self->regrouped;
    self->is_regrouped = false;
    return order == TL_ROW_MAJOR || store_txn_duplicate(self->txn, &self->array, dtype, order);
}

bool reading_copy(reading *self, tl_dtype dtype, tl_order order)
{
    return reading_copy_to(self, dtype, order, self->array.device);
}

bool reading_settle(reading *self)
{
    return !self->is_regrouped || reading_copy(self, self->array.dtype, TL_ROW_MAJOR);
}
