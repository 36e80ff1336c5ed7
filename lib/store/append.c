#include "lib/store/append.h"

static int64_t length_of(const store_array *array)
{
    return array->layout.shape[array->traits.unbounded_axis].constant;
}

static bool set_length(tl_context *cx, store_array *array, tl_size length)
{
    tl_layout *layout = &array->layout;
    layout->shape[array->traits.unbounded_axis] = length;
    return tl_ok(cx) &&
           tl_layout_strided(cx, layout, tl_layout_shape(layout),
                             (tl_sizes){layout->strides, (size_t)layout->rank}, layout->offset);
}

static bool fits_buffer(tl_context *cx, const store_array *array)
{
    tl_size lowest, highest;
    if (!tl_layout_bounds(cx, &array->layout, &lowest, &highest))
        return true;
    size_t capacity = array->buffer->bytes / tl_dtype_size(array->dtype);
    return lowest.constant >= array->first_address &&
           (uint64_t)highest.constant - (uint64_t)array->first_address < capacity;
}

/* Slabs that were truncated away may still be part of a version that someone else holds. */
static bool may_extend_in_place(const store_array *array)
{
    return !store_buffer_is_shared(array->buffer) || length_of(array) >= array->traits.longest;
}

static bool allocate_for(store_txn *txn, store_array *grown, tl_size capacity)
{
    store_array room = *grown;
    if (!set_length(txn->cx, &room, capacity) || !store_txn_allocate(txn, &room, STORE_UNSET))
        return false;
    grown->buffer = room.buffer;
    grown->first_address = room.first_address;
    return true;
}

static bool move_to_larger_buffer(store_txn *txn, const store_array *old, store_array *grown)
{
    tl_size length = tl_int(length_of(grown));
    tl_size roomy = tl_size_add(txn->cx, length, tl_int(length_of(old) / 2));
    bool has_room = allocate_for(txn, grown, roomy);
    tl_recover(txn->cx);
    if (!has_room && !allocate_for(txn, grown, length))
        return false;
    store_array kept = *grown;
    kept.layout = old->layout;
    return store_txn_copy(txn, STORE_READING, &kept, old);
}

bool store_append(store_txn *txn, const char *name, const store_array *slabs)
{
    tl_context *cx = txn->cx;
    store_array old, grown;
    store_txn_after(txn, name, &old);
    grown = old;
    int axis = old.traits.unbounded_axis;
    if (!set_length(cx, &grown,
                    tl_size_add(cx, old.layout.shape[axis], slabs->layout.shape[axis])) ||
        !tl_layout_require_injective(cx, &grown.layout))
        return false;
    if (store_layout_count(&slabs->layout) == 0)
        return store_txn_put(txn, name, &grown);
    if (!(may_extend_in_place(&old) && fits_buffer(cx, &grown)) &&
        !move_to_larger_buffer(txn, &old, &grown))
        return false;
    grown.traits.longest = length_of(&grown);

    store_array region = grown;
    region.layout.shape[axis] = slabs->layout.shape[axis];
    region.layout.offset.constant += length_of(&old) * old.layout.strides[axis].constant;
    return store_txn_put(txn, name, &grown) && store_txn_copy(txn, STORE_WRITING, &region, slabs);
}
