#include "lib/store/write.h"

bool store_write_target(store_txn *txn, const char *name, store_array *target)
{
    if (!store_txn_after(txn, name, target))
        return tl_fail(txn->cx, TL_NOT_FOUND, "there is no array \"%s\" to write into", name);
    if (tl_layout_is_injective(txn->cx, &target->layout) == TL_TRUE)
        return true;
    return store_txn_duplicate(txn, target, target->dtype, TL_ROW_MAJOR) &&
           store_txn_put(txn, name, target);
}

/* Whether writing the region leaves nothing of what the buffer held. */
static bool fills_buffer(const store_array *target, const tl_layout *region)
{
    return (size_t)store_layout_count(region) * tl_dtype_size(target->dtype) ==
           target->buffer->bytes;
}

/* The layout is kept, so that whether a copy was needed never shows. */
static bool move_to_fresh_buffer(store_txn *txn, store_array *target, bool keep_contents)
{
    return store_txn_rehouse(txn, target, target->device, keep_contents);
}

/* A device may fail half way, so it never writes over what has been published. */
static bool is_private(const store_txn *txn, const char *name, const store_buffer *buffer)
{
    return !buffer->published || buffer->being_written ||
           (!buffer->on_device && store_txn_is_sole_holder(txn, name, buffer));
}

static bool make_writable(store_txn *txn, const char *name, store_array *target, bool keep_contents)
{
    if (!is_private(txn, name, target->buffer) && !move_to_fresh_buffer(txn, target, keep_contents))
        return false;
    if (!store_txn_put(txn, name, target))
        return false;
    target->buffer->being_written = target->buffer->published;
    return true;
}

static bool same_strides(const tl_layout *a, const tl_layout *b)
{
    for (int axis = 0; axis < a->rank; axis++)
        if (a->shape[axis].constant > 1 && a->strides[axis].constant != b->strides[axis].constant)
            return false;
    return true;
}

/* Whether the values are nobody's, and lie in their buffer just as they would in the target's. */
static bool can_adopt(const store_array *target, const tl_layout *region, const store_array *values)
{
    return !values->buffer->published && values->dtype == target->dtype &&
           values->device == target->device && values->buffer->bytes == target->buffer->bytes &&
           same_strides(region, &values->layout);
}

static bool overlaps(store_txn *txn, const store_array *a, const store_array *b)
{
    return a->buffer == b->buffer && tl_layout_overlap(txn->cx, &a->layout, &b->layout) != TL_FALSE;
}

bool store_write_region(store_txn *txn, const char *name, const tl_layout *region,
                        const store_array *values)
{
    store_array target, source = *values;
    if (!tl_layout_require_injective(txn->cx, region))
        return tl_fail_in(txn->cx, "cannot write through this view");
    store_txn_after(txn, name, &target);
    /* A write to the host must not fail, so the download comes first. */
    if (source.device && !target.device &&
        !store_txn_duplicate_on(txn, &source, target.dtype, TL_ROW_MAJOR, NULL))
        return false;
    bool whole = fills_buffer(&target, region);
    if (whole && can_adopt(&target, region, &source)) {
        target.buffer = source.buffer;
        return store_txn_put(txn, name, &target);
    }
    /* Staging a whole array onto itself would copy it twice. */
    if (whole && source.buffer == target.buffer && !move_to_fresh_buffer(txn, &target, false))
        return false;

    bool written_earlier = source.buffer->being_written;
    if (!make_writable(txn, name, &target, !whole))
        return false;
    target.layout = *region;
    if ((written_earlier || overlaps(txn, &target, &source)) &&
        !store_txn_duplicate(txn, &source, source.dtype, TL_ROW_MAJOR))
        return false;
    return store_txn_copy(txn, STORE_WRITING, &target, &source);
}

bool store_write_elements(store_txn *txn, const char *name, const int64_t *addresses,
                          const store_array *values)
{
    store_array target;
    store_txn_after(txn, name, &target);
    return make_writable(txn, name, &target, true) &&
           store_steps_scatter(txn->cx, &txn->steps, &target, addresses, values);
}
