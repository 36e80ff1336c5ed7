#include "lib/store/array.h"

#include <inttypes.h>

const char *store_role_name(store_role role)
{
    static const char *const names[] = {
        [STORE_INPUT_OUTPUT] = "input_output",
        [STORE_INPUT] = "input",
        [STORE_CONST] = "const",
        [STORE_OUTPUT] = "output",
        [STORE_TEMP] = "temp",
    };
    return names[role];
}

static bool elements_to_bytes(tl_context *cx, int64_t elements, tl_dtype dtype, size_t *bytes)
{
    int64_t product;
    if (__builtin_mul_overflow(elements, tl_dtype_size(dtype), &product))
        return tl_fail(cx, TL_OVERFLOW, "the bytes of %" PRId64 " %s elements overflow int64",
                       elements, tl_dtype_name(dtype));
    *bytes = (size_t)product;
    return true;
}

bool store_array_allocate(tl_context *cx, store_memory *memory, store_array *array,
                          store_contents contents)
{
    tl_size lowest = tl_int(0), highest = tl_int(0);
    bool has_elements = tl_layout_bounds(cx, &array->layout, &lowest, &highest);
    int64_t extent = has_elements ? highest.constant - lowest.constant + 1 : 0;
    size_t packed_bytes, bytes;
    if (!elements_to_bytes(cx, store_layout_count(&array->layout), array->dtype, &packed_bytes) ||
        !elements_to_bytes(cx, extent, array->dtype, &bytes))
        return false;
    if (bytes > packed_bytes)
        contents = STORE_ZEROED;
    array->first_address = has_elements ? lowest.constant : 0;
    array->buffer = array->device ? store_buffer_new_on(cx, memory, array->device, bytes, contents)
                                  : store_buffer_new(cx, memory, bytes, contents);
    return array->buffer != NULL;
}

bool store_array_dense(tl_context *cx, store_array *array, tl_dtype dtype, tl_sizes shape,
                       tl_order order)
{
    array->buffer = NULL;
    array->device = NULL;
    array->dtype = dtype;
    return tl_layout_dense(cx, &array->layout, shape, order, tl_int(0));
}

int64_t store_layout_count(const tl_layout *layout)
{
    int64_t count = 1;
    for (int axis = 0; axis < layout->rank; axis++)
        count *= layout->shape[axis].constant;
    return count;
}

bool store_layouts_have_one_shape(const tl_layout *a, const tl_layout *b)
{
    for (int axis = 0; a->rank == b->rank && axis < a->rank; axis++)
        if (a->shape[axis].constant != b->shape[axis].constant)
            return false;
    return a->rank == b->rank;
}

size_t store_array_bytes(const store_array *array)
{
    size_t bytes;
    bool overflows = __builtin_mul_overflow(store_layout_count(&array->layout),
                                            tl_dtype_size(array->dtype), &bytes);
    return overflows ? SIZE_MAX : bytes;
}

bool store_array_is_minor_part(const store_array *array)
{
    return store_array_bytes(array) < (array->buffer->bytes + 1) / 2;
}

static bool byte_of(const store_array *array, int64_t address, size_t *byte)
{
    int64_t place;
    return !__builtin_sub_overflow(address, array->first_address, &place) && place >= 0 &&
           !__builtin_mul_overflow(place, tl_dtype_size(array->dtype), byte);
}

bool store_array_reach(const store_array *array, store_range *reach)
{
    tl_context cx;
    tl_context_init(&cx);
    tl_size lowest, highest;
    *reach = (store_range){0};
    if (!tl_layout_bounds(&cx, &array->layout, &lowest, &highest))
        return tl_ok(&cx);
    return byte_of(array, lowest.constant, &reach->start) &&
           byte_of(array, highest.constant + 1, &reach->end);
}

bool store_array_fits_buffer(const store_array *array)
{
    store_range reach;
    return store_array_reach(array, &reach) && reach.end <= array->buffer->bytes;
}

void store_array_claim_buffer(const store_array *array)
{
    store_array_reach(array, &array->buffer->reach);
    array->buffer->has_changed = true;
}

void store_array_storage(const store_array *array, store_array *storage)
{
    storage->buffer = array->buffer;
    storage->device = array->device;
    storage->first_address = 0;
    storage->dtype = array->dtype;
    storage->layout.rank = 1;
    storage->layout.offset = tl_int(0);
    storage->layout.shape[0] =
        tl_int((int64_t)(array->buffer->bytes / tl_dtype_size(array->dtype)));
    storage->layout.strides[0] = tl_int(1);
}

void store_array_view(const store_array *array, tl_view *view)
{
    view->data = array->buffer->data;
    view->dtype = array->dtype;
    view->layout = array->layout;
    /* The offset of an empty view may be anything, and is never used. */
    bool is_empty = store_layout_count(&array->layout) == 0;
    view->layout.offset =
        tl_int(is_empty ? 0 : array->layout.offset.constant - array->first_address);
}

void store_array_place(const store_array *array, tl_placed_view *placed)
{
    placed->buffer = array->buffer->on_device;
    store_array_view(array, &placed->view);
}

bool store_array_pack(tl_context *cx, tl_engine *engine, const tl_piece *to,
                      const store_array *from)
{
    tl_placed_view placed;
    store_array_place(from, &placed);
    if (placed.buffer)
        return tl_device_pack(cx, to, &placed);
    tl_pack(engine, to, &placed.view);
    return true;
}

tl_element_list store_array_list(const store_array *array, const int64_t *addresses,
                                 const store_array *values)
{
    return (tl_element_list){values->buffer->data, array->dtype, addresses,
                             (size_t)store_layout_count(&values->layout), array->first_address};
}

bool store_array_is_packed(tl_context *cx, const store_array *array, tl_dtype dtype)
{
    return !array->device && array->dtype == dtype &&
           tl_layout_is_contiguous(cx, &array->layout, TL_ROW_MAJOR) == TL_TRUE;
}

const char *store_array_packed(const store_array *array)
{
    if (store_layout_count(&array->layout) == 0)
        return "";
    int64_t place = array->layout.offset.constant - array->first_address;
    return array->buffer->data + (size_t)place * tl_dtype_size(array->dtype);
}
