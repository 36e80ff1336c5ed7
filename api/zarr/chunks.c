/* Cuts an array into chunks, each a run of whole rows where rows are small enough. */
#include "api/encoder.h"
#include "api/media.h"
#include "api/output.h"
#include "api/reply.h"
#include "api/zarr/zarr.h"

#include <ctype.h>
#include <inttypes.h>
#include <sys/param.h>

enum { LARGEST_CHUNK = 4 << 20 };

tl_dtype zarr_dtype(tl_dtype stored)
{
    bool is_unknown =
        stored == TL_BFLOAT16 || stored == TL_FLOAT8_E4M3FN || stored == TL_FLOAT8_E5M2;
    return is_unknown ? TL_FLOAT32 : stored;
}

static int64_t count_parts(int64_t size, int64_t part)
{
    return size ? (size - 1) / part + 1 : 0;
}

/* An axis that must be cut is cut evenly, so that the last chunk needs little padding. */
void zarr_chunk_shape(const store_array *array, tl_size shape[TL_MAX_RANK])
{
    int64_t room = LARGEST_CHUNK / (int64_t)tl_dtype_size(zarr_dtype(array->dtype));
    for (int axis = array->layout.rank - 1; axis >= 0; axis--) {
        int64_t size = MAX(array->layout.shape[axis].constant, 1);
        shape[axis] = tl_int(count_parts(size, count_parts(size, room)));
        room /= shape[axis].constant;
    }
}

/* Finds the part of the array that the key names. False if it names none. */
static bool locate(const char *key, const tl_layout *layout, const tl_size *chunk, tl_size *origin,
                   tl_size *shape)
{
    if (*key++ != 'c')
        return false;
    for (int axis = 0; axis < layout->rank; axis++) {
        if (key[0] != '/' || !isdigit((unsigned char)key[1]))
            return false;
        char *end;
        int64_t place = strtoimax(key + 1, &end, 10), size = layout->shape[axis].constant;
        if (place >= count_parts(size, chunk[axis].constant))
            return false;
        origin[axis] = tl_int(place * chunk[axis].constant);
        shape[axis] = tl_int(MIN(chunk[axis].constant, size - origin[axis].constant));
        key = end;
    }
    return !*key;
}

/* Only the first axis that a chunk spans is ever cut short, so its padding comes at the end. */
static bool send_padded(api_request *request, const store_array *part, int64_t count)
{
    tl_dtype dtype = zarr_dtype(part->dtype);
    store_array zeros = {.dtype = dtype, .layout = {.rank = 1}};
    zeros.layout.shape[0] = tl_int(count - store_layout_count(&part->layout));
    return store_txn_allocate(&request->txn, &zeros, STORE_ZEROED) &&
           output_pin(request, part, dtype) && output_pin(request, &zeros, dtype) &&
           encoder_send_pinned(request, (size_t)count * tl_dtype_size(dtype));
}

bool zarr_send_chunk(api_request *request, store_array *array, const char *key)
{
    tl_size chunk[TL_MAX_RANK], origin[TL_MAX_RANK], shape[TL_MAX_RANK];
    size_t rank = (size_t)array->layout.rank;
    zarr_chunk_shape(array, chunk);
    if (!locate(key, &array->layout, chunk, origin, shape))
        return zarr_fail_on_key(request);
    reply_start(request, 200, media_types[FORMAT_RAW]);
    if (!tl_layout_subview(request->cx, &array->layout, (tl_sizes){origin, rank},
                           (tl_sizes){shape, rank}, (tl_sizes){0}))
        return false;
    int64_t count = 1;
    for (size_t axis = 0; axis < rank; axis++)
        count *= chunk[axis].constant;
    return count > store_layout_count(&array->layout)
               ? send_padded(request, array, count)
               : output_bytes(request, array, zarr_dtype(array->dtype));
}
