/* Cuts an array into chunks, each a run of whole rows where rows are small enough. */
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

/* A chunk at the edge has the full size too. */
static bool pad(store_txn *txn, store_array *part, tl_sizes chunk)
{
    static const tl_size zeros[TL_MAX_RANK];
    store_array whole;
    if (!store_array_dense(txn->cx, &whole, zarr_dtype(part->dtype), chunk, TL_ROW_MAJOR))
        return false;
    if (store_layouts_have_one_shape(&whole.layout, &part->layout))
        return true;
    whole.traits = part->traits;
    if (!store_txn_allocate(txn, &whole, STORE_ZEROED))
        return false;
    store_array corner = whole;
    bool is_planned = tl_layout_subview(txn->cx, &corner.layout, (tl_sizes){zeros, chunk.count},
                                        tl_layout_shape(&part->layout), (tl_sizes){0}) &&
                      store_txn_copy(txn, STORE_READING, &corner, part);
    *part = whole;
    return is_planned;
}

bool zarr_send_chunk(api_request *request, store_array *array, const char *key)
{
    tl_size chunk[TL_MAX_RANK], origin[TL_MAX_RANK], shape[TL_MAX_RANK];
    size_t rank = (size_t)array->layout.rank;
    zarr_chunk_shape(array, chunk);
    if (!locate(key, &array->layout, chunk, origin, shape))
        return zarr_fail_on_key(request);
    reply_start(request, 200, "application/octet-stream");
    return tl_layout_subview(request->cx, &array->layout, (tl_sizes){origin, rank},
                             (tl_sizes){shape, rank}, (tl_sizes){0}) &&
           pad(&request->txn, array, (tl_sizes){chunk, rank}) &&
           output_bytes(request, array, zarr_dtype(array->dtype));
}
