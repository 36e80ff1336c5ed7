#include "lib/layout/view.h"

#include <tensorlayout/array.h>
#include <tensorlayout/search.h>

#include <inttypes.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct tl_storage {
    atomic_size_t holders;
    int64_t first_address;
    alignas(max_align_t) char bytes[];
} tl_storage;

bool tl_array_zeros(tl_context *cx, tl_array *array, tl_dtype dtype, const tl_layout *layout)
{
    array->storage = NULL;
    if (!tl_layout_is_concrete(layout))
        return tl_fail(cx, TL_UNBOUND_SYMBOL, "an array needs a layout of integers");
    tl_size lowest = tl_int(0), highest = tl_int(-1);
    tl_layout_bounds(cx, layout, &lowest, &highest);
    int64_t extent = highest.constant - lowest.constant + 1;
    wide bytes = (wide)extent * tl_dtype_size(dtype) + sizeof(tl_storage);
    if (!tl_ok(cx) || bytes > PTRDIFF_MAX || !(array->storage = calloc(1, (size_t)bytes)))
        return tl_fail(cx, TL_OUT_OF_MEMORY, "no memory for %" PRId64 " elements of %s", extent,
                       tl_dtype_name(dtype));
    atomic_init(&array->storage->holders, 1);
    array->storage->first_address = lowest.constant;
    array->dtype = dtype;
    array->is_read_only = false;
    layout_copy(&array->layout, layout);
    return true;
}

bool tl_array_from(tl_context *cx, tl_array *array, tl_dtype dtype, const tl_layout *layout,
                   const tl_view *data)
{
    if (!tl_array_zeros(cx, array, dtype, layout))
        return false;
    tl_view view;
    tl_array_view(array, &view);
    if (tl_layout_require_injective(cx, layout) && tl_copy(cx, NULL, &view, data))
        return true;
    tl_array_release(array);
    return false;
}

void tl_array_share(tl_array *copy, const tl_array *array)
{
    atomic_fetch_add(&array->storage->holders, 1);
    *copy = *array;
    copy->is_read_only = false;
}

void tl_array_release(tl_array *array)
{
    if (array->storage && atomic_fetch_sub(&array->storage->holders, 1) == 1)
        free(array->storage);
    array->storage = NULL;
}

void tl_array_view(const tl_array *array, tl_view *view)
{
    view->data = array->storage->bytes;
    view->dtype = array->dtype;
    layout_copy(&view->layout, &array->layout);
    /* The offset of an empty layout may be anything, and is never used. */
    if (!layout_is_empty(&array->layout))
        view->layout.offset.constant -= array->storage->first_address;
}

static char *find_element(tl_context *cx, const tl_array *array, tl_sizes index)
{
    tl_size address;
    if (!tl_layout_resolve(cx, &array->layout, index, false, &address))
        return NULL;
    bool is_known = tl_layout_is_concrete(&array->layout);
    for (size_t axis = 0; axis < index.count; axis++)
        is_known &= tl_size_is_constant(index.items[axis]);
    if (!is_known) {
        tl_set_error(cx, TL_UNBOUND_SYMBOL, "an element needs an index and a layout of integers");
        return NULL;
    }
    size_t place = (size_t)(address.constant - array->storage->first_address);
    return array->storage->bytes + place * tl_dtype_size(array->dtype);
}

bool tl_array_extract(tl_context *cx, const tl_array *array, tl_sizes index, void *element)
{
    const char *found = find_element(cx, array, index);
    if (found)
        memcpy(element, found, tl_dtype_size(array->dtype));
    return found != NULL;
}

static bool is_writable_in_place(tl_context *cx, const tl_array *array)
{
    return atomic_load(&array->storage->holders) == 1 &&
           tl_layout_is_injective(cx, &array->layout) == TL_TRUE;
}

static bool become_copy(tl_context *cx, tl_array *array)
{
    tl_view old;
    tl_layout dense;
    tl_array copy;
    tl_array_view(array, &old);
    if (!tl_layout_dense(cx, &dense, tl_layout_shape(&array->layout), TL_ROW_MAJOR, tl_int(0)) ||
        !tl_array_from(cx, &copy, array->dtype, &dense, &old))
        return false;
    tl_array shared = *array;
    *array = copy;
    tl_array_release(&shared);
    return true;
}

bool tl_array_insert(tl_context *cx, tl_array *array, tl_sizes index, const void *element)
{
    if (array->is_read_only)
        return tl_fail(cx, TL_IMMUTABLE, "the array is read-only; write to a shared copy of it");
    char *found = find_element(cx, array, index);
    if (found && !is_writable_in_place(cx, array))
        found = become_copy(cx, array) ? find_element(cx, array, index) : NULL;
    if (found)
        memcpy(found, element, tl_dtype_size(array->dtype));
    return found != NULL;
}
