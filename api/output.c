#include "api/output.h"

#include "api/digest.h"
#include "api/encoder.h"
#include "api/fields.h"
#include "api/groups/safetensors.h"
#include "api/json/nested.h"
#include "api/json/write.h"
#include "api/media.h"
#include "api/members.h"
#include "api/named.h"
#include "api/picture.h"
#include "api/reply.h"

enum {
    INLINE_BYTES = 48 << 10, /* a reply this small is written out while the array is locked */
    COPIED_BYTES = 4 << 20,  /* one this small is copied whole rather than made in pieces */
};

/*
 * While a reply pins a buffer, a write to it must copy all of it. So a small part of an array is
 * copied out first, if there is room.
 */
static bool commit_with_small_copy(api_request *request, store_array *array, tl_dtype dtype)
{
    bool is_small =
        (size_t)store_layout_count(&array->layout) <= COPIED_BYTES / tl_dtype_size(dtype);
    if (is_small &&
        (!store_array_is_packed(request->cx, array, dtype) || store_array_is_minor_part(array)) &&
        !store_txn_duplicate_on(&request->txn, array, dtype, TL_ROW_MAJOR, NULL))
        tl_recover(request->cx);
    return store_txn_commit(&request->txn);
}

bool output_pin(api_request *request, const store_array *array, tl_dtype dtype)
{
    member *pinned = members_add(request->cx, &request->pinned, NULL, array);
    if (pinned)
        pinned->file_dtype = dtype;
    return pinned != NULL;
}

bool output_bytes(api_request *request, store_array *array, tl_dtype dtype)
{
    if (!commit_with_small_copy(request, array, dtype))
        return false;
    size_t bytes = (size_t)store_layout_count(&array->layout) * tl_dtype_size(dtype);
    if (!store_array_is_packed(request->cx, array, dtype))
        return output_pin(request, array, dtype) && encoder_send_pinned(request, bytes);
    if (bytes <= INLINE_BYTES) {
        text_append(&request->out, store_array_packed(array), bytes);
        return true;
    }
    reply_add_tail(request, (api_bytes){store_array_packed(array), bytes});
    return output_pin(request, array, dtype);
}

static bool check_result_length(api_request *request, size_t length)
{
    size_t limit = request->service->options.max_json, frame = request->out.length;
    return (frame <= limit && length <= limit - frame) ||
           tl_fail(request->cx, TL_TOO_LARGE,
                   "as JSON the result is longer than the %zu bytes of --max-json; ask for "
                   "format=npy or format=raw, or for a slice",
                   limit);
}

static size_t times_leaves(const nested *printer, size_t bytes)
{
    size_t product;
    return __builtin_mul_overflow(printer->leaves, bytes, &product) ? SIZE_MAX : product;
}

static bool print_inline(api_request *request, const store_array *array, nested *printer,
                         size_t most)
{
    char *room = text_room(&request->out, most);
    if (!room)
        return text_require_whole(request->cx, &request->out);
    size_t length =
        (size_t)(nested_print(printer, store_array_packed(array), printer->leaves, room) - room);
    if (!check_result_length(request, length + strlen(request->closing)))
        return false;
    text_advance(&request->out, length);
    return true;
}

/* A dry run is needed only when the bounds cannot tell, or when HEAD must give the length. */
static bool print_in_pieces(api_request *request, const store_array *array, tl_dtype dtype,
                            tl_sizes shape, size_t most)
{
    if (!output_pin(request, array, dtype) || !encoder_print_pinned(request, shape))
        return false;
    if (!request_is_method(request, "HEAD") && check_result_length(request, most))
        return true;
    tl_recover(request->cx);
    if (!store_txn_require_patience(&request->txn))
        return false;
    store_txn_end(&request->txn);
    size_t length = encoder_measure(request->encoder, request->service->options.max_json);
    request->reply.length = (int64_t)length;
    return tl_ok(request->cx) && check_result_length(request, length);
}

static bool send_json(api_request *request, const char *key, store_array *array, tl_dtype dtype,
                      tl_sizes shape)
{
    nested printer;
    nested_start(&printer, dtype, shape);
    size_t most = times_leaves(&printer, nested_most_leaf_bytes(&printer));
    write_raw(&request->out, key, "");
    if (!check_result_length(request, times_leaves(&printer, nested_least_leaf_bytes(&printer))) ||
        !commit_with_small_copy(request, array, dtype))
        return false;
    if (most <= INLINE_BYTES && store_array_is_packed(request->cx, array, dtype))
        return print_inline(request, array, &printer, most);
    return print_in_pieces(request, array, dtype, shape, most);
}

static bool start_npy(api_request *request, tl_dtype dtype, tl_sizes shape)
{
    char header[TL_NPY_WRITTEN_SIZE];
    size_t size;
    if (!tl_npy_write(request->cx, dtype, shape, header, &size))
        return false;
    reply_start(request, 200, media_types[FORMAT_NPY]);
    text_append(&request->out, header, size);
    return true;
}

static void start_raw(api_request *request, tl_dtype dtype, tl_sizes shape)
{
    char *end = request->header_text;
    for (size_t axis = 0; axis < shape.count; axis++)
        end = tl_literal_print(stpcpy(end, axis ? "," : ""), TL_INT64, &shape.items[axis].constant);
    /* libmicrohttpd refuses an empty value, and HTTP ignores the space. */
    stpcpy(end, shape.count ? "" : " ");
    reply_start(request, 200, media_types[FORMAT_RAW]);
    reply_header(request, "Tensor-Shape", request->header_text);
    reply_header(request, "Tensor-Dtype", tl_dtype_name(dtype));
}

/* The tensor has the array's key within its group, as it would in the group's file. */
static bool start_safetensors(api_request *request, tl_dtype dtype, tl_sizes shape)
{
    const char *key = request->name ? request->name : "array";
    size_t skipped = store_group_length(key);
    reply_start(request, 200, media_types[FORMAT_SAFETENSORS]);
    safetensors_open_header(&request->out, NULL);
    return safetensors_add_tensor(request->cx, &request->out, key + skipped + (skipped > 0), dtype,
                                  shape, &(size_t){0}) &&
           safetensors_close_header(request->cx, &request->out);
}

static bool send_digest(api_request *request, store_array *array, tl_dtype dtype)
{
    size_t bytes = (size_t)store_layout_count(&array->layout) * tl_dtype_size(dtype);
    return (bytes <= INLINE_BYTES || store_txn_require_patience(&request->txn)) &&
           store_txn_commit(&request->txn) && output_pin(request, array, dtype) &&
           digest_write_pinned(request, bytes);
}

bool output_array(api_request *request, reading *view, tl_dtype dtype)
{
    int chosen = (int)media_preferred(request->head.accept);
    tl_sizes shape = reading_shape(view);
    if (!field_choice(request->cx, request->query, "format", FORMAT_NAMES, &chosen) ||
        !tl_dtype_require_convertible(request->cx, view->array.dtype, dtype) ||
        !result_check_size(request, &view->array.layout, dtype))
        return false;
    switch (chosen) {
    case FORMAT_PNG:
        reply_start(request, 200, media_types[FORMAT_PNG]);
        return picture_write(request, &view->array, dtype, shape);
    case FORMAT_RAW:
        start_raw(request, dtype, shape);
        return output_bytes(request, &view->array, dtype);
    case FORMAT_NPY:
        return start_npy(request, dtype, shape) && output_bytes(request, &view->array, dtype);
    case FORMAT_SAFETENSORS:
        return start_safetensors(request, dtype, shape) &&
               output_bytes(request, &view->array, dtype);
    default:
        write_word(reply_json(request, 200, '{'), "dtype", tl_dtype_name(dtype));
        write_sizes(&request->out, "shape", shape);
        return chosen == FORMAT_SHA256 ? send_digest(request, &view->array, dtype)
                                       : send_json(request, "data", &view->array, dtype, shape);
    }
}

bool output_member(api_request *request, const char *key, store_array *array)
{
    reply_json(request, 200, '{');
    return send_json(request, key, array, array->dtype, tl_layout_shape(&array->layout));
}
