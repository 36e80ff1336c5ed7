#include "lib/store/append.h"

/* A truncated array gives back its spare room if it uses under a quarter, and that is worth it. */
enum { SHRINKING_RATIO = 4, LEAST_SHRUNK = 2 << 20 };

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

static size_t size_of(store_range range)
{
    return range.end - range.start;
}

static bool allocate_for(store_txn *txn, store_array *array, store_array *room)
{
    if (!store_txn_allocate(txn, room, STORE_UNSET))
        return false;
    store_array old = *array;
    array->buffer = room->buffer;
    array->first_address = room->first_address;
    return store_txn_copy(txn, STORE_READING, array, &old);
}

/* Stretching copies nothing, and needs no room for two versions. */
static bool give_capacity(store_txn *txn, store_array *array, tl_size capacity, bool is_sole_holder)
{
    store_array room = *array;
    if (!set_length(txn->cx, &room, capacity))
        return false;
    store_range wanted;
    if (is_sole_holder && store_buffer_can_stretch(array->buffer) &&
        store_array_reach(&room, &wanted))
        return store_buffer_stretch(txn->cx, array->buffer, wanted.end);
    return allocate_for(txn, array, &room);
}

static bool grow(store_txn *txn, store_array *array, int64_t length, bool is_sole_holder)
{
    tl_size roomy = tl_size_add(txn->cx, tl_int(length), tl_int(length_of(array) / 2));
    const store_buffer *before = array->buffer;
    if (give_capacity(txn, array, roomy, is_sole_holder))
        return true;
    if (array->buffer != before)
        return false;
    tl_recover(txn->cx);
    return give_capacity(txn, array, tl_int(length), is_sole_holder);
}

/* Slabs that were truncated away may still be part of a version that someone else holds. */
static bool is_past_all_readers(const store_array *region)
{
    store_range taken = region->buffer->reach, wanted;
    return store_array_reach(region, &wanted) &&
           (wanted.start >= taken.end || wanted.end <= taken.start);
}

static void find_new_region(const store_array *array, const store_array *slabs, store_array *region)
{
    int axis = array->traits.unbounded_axis;
    *region = *array;
    region->layout.shape[axis] = slabs->layout.shape[axis];
    region->layout.offset.constant += length_of(array) * array->layout.strides[axis].constant;
}

bool store_append(store_txn *txn, const char *name, const store_array *slabs)
{
    tl_context *cx = txn->cx;
    store_array array, grown, region;
    store_txn_after(txn, name, &array);
    grown = array;
    int axis = array.traits.unbounded_axis;
    if (!set_length(cx, &grown,
                    tl_size_add(cx, array.layout.shape[axis], slabs->layout.shape[axis])) ||
        !tl_layout_require_injective(cx, &grown.layout))
        return false;
    if (store_layout_count(&slabs->layout) == 0)
        return store_txn_put(txn, name, &grown);

    bool is_sole_holder = store_txn_is_sole_holder(txn, name, array.buffer);
    if (is_sole_holder)
        store_array_claim_buffer(&array);
    find_new_region(&array, slabs, &region);
    bool has_room =
        store_array_fits_buffer(&grown) && (is_sole_holder || is_past_all_readers(&region));
    if (!has_room && !grow(txn, &array, length_of(&grown), is_sole_holder))
        return false;
    find_new_region(&array, slabs, &region);
    array.layout = grown.layout;
    return store_txn_put(txn, name, &array) && store_txn_copy(txn, STORE_WRITING, &region, slabs);
}

static bool is_mostly_spare(const store_array *array, store_range *kept)
{
    size_t bytes = array->buffer->bytes;
    store_array_reach(array, kept);
    return bytes >= LEAST_SHRUNK && size_of(*kept) < bytes / SHRINKING_RATIO;
}

bool store_truncate(store_txn *txn, const char *name, int64_t length)
{
    store_array array;
    store_range kept;
    store_txn_after(txn, name, &array);
    array.layout.shape[array.traits.unbounded_axis] = tl_int(length);
    bool moves = is_mostly_spare(&array, &kept) &&
                 store_memory_has_room(array.buffer->memory, size_of(kept) + STORE_PETTY_BYTES);
    return (!moves || give_capacity(txn, &array, tl_int(length), false)) &&
           store_txn_put(txn, name, &array);
}

void store_give_up_spare_room(store_txn *txn, const char *name)
{
    store_array array;
    store_range kept;
    store_txn_after(txn, name, &array);
    if (is_mostly_spare(&array, &kept) && store_buffer_can_stretch(array.buffer) &&
        store_txn_is_sole_holder(txn, name, array.buffer)) {
        store_array_claim_buffer(&array);
        store_buffer_shorten(array.buffer, kept.end);
    }
}
