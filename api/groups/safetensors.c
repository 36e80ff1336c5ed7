#include "api/groups/safetensors.h"

#include "api/groups/metadata.h"
#include "api/json/write.h"

static const char *const dtype_names[TL_DTYPE_COUNT] = {
    [TL_BOOL] = "BOOL",           [TL_INT8] = "I8",
    [TL_INT16] = "I16",           [TL_INT32] = "I32",
    [TL_INT64] = "I64",           [TL_UINT8] = "U8",
    [TL_UINT16] = "U16",          [TL_UINT32] = "U32",
    [TL_UINT64] = "U64",          [TL_FLOAT8_E4M3FN] = "F8_E4M3",
    [TL_FLOAT8_E5M2] = "F8_E5M2", [TL_FLOAT16] = "F16",
    [TL_BFLOAT16] = "BF16",       [TL_FLOAT32] = "F32",
    [TL_FLOAT64] = "F64",         [TL_COMPLEX64] = "C64",
};

static uint64_t read_prefix(const char *prefix)
{
    uint64_t length;
    memcpy(&length, prefix, sizeof length);
    return length;
}

bool safetensors_has_prefix(const char *bytes, size_t length)
{
    return length > SAFETENSORS_PREFIX_SIZE && read_prefix(bytes) <= SAFETENSORS_LONGEST_HEADER &&
           bytes[SAFETENSORS_PREFIX_SIZE] && strchr("{ \t\r\n", bytes[SAFETENSORS_PREFIX_SIZE]);
}

size_t safetensors_header_size(const char *prefix)
{
    return SAFETENSORS_PREFIX_SIZE + read_prefix(prefix);
}

bool safetensors_parse_dtype(tl_context *cx, const char *name, tl_dtype *dtype)
{
    for (int each = 0; each < TL_DTYPE_COUNT; each++) {
        if (dtype_names[each] && strcmp(name, dtype_names[each]) == 0) {
            *dtype = (tl_dtype)each;
            return true;
        }
    }
    return tl_fail(cx, TL_UNSUPPORTED, "tensord has no type for \"%.32s\"", name);
}

void safetensors_open_header(text *out, const char *metadata)
{
    text_append(out, &(uint64_t){0}, SAFETENSORS_PREFIX_SIZE);
    text_put(out, "{");
    if (metadata && strcmp(metadata, METADATA_NONE) != 0)
        write_raw(out, SAFETENSORS_METADATA_KEY, metadata);
}

bool safetensors_add_tensor(tl_context *cx, text *out, const char *key, tl_dtype dtype,
                            tl_sizes shape, size_t *position)
{
    if (!dtype_names[dtype])
        return tl_fail(cx, TL_UNSUPPORTED, "safetensors has no %s; use complex64, or format=npy",
                       tl_dtype_name(dtype));
    if (strcmp(key, SAFETENSORS_METADATA_KEY) == 0)
        return tl_fail(cx, TL_UNSUPPORTED, "safetensors allows no tensor the key %s", key);
    size_t bytes = tl_dtype_size(dtype);
    for (size_t axis = 0; axis < shape.count; axis++)
        bytes *= (size_t)shape.items[axis].constant;
    write_string(out, NULL, key);
    text_put(out, ":{");
    write_word(out, "dtype", dtype_names[dtype]);
    write_sizes(out, "shape", shape);
    write_open(out, "data_offsets", '[');
    write_integer(out, NULL, (int64_t)*position);
    write_integer(out, NULL, (int64_t)(*position += bytes));
    text_put(out, "]}");
    return true;
}

/* The padding lets a reader map the file and use its elements where they lie. */
bool safetensors_close_header(tl_context *cx, text *out)
{
    text_put(out, "}");
    text_append(out, "        ", -out->length % SAFETENSORS_PREFIX_SIZE);
    if (!text_require_whole(cx, out))
        return false;
    uint64_t length = out->length - SAFETENSORS_PREFIX_SIZE;
    memcpy(out->bytes, &length, sizeof length);
    return length <= SAFETENSORS_LONGEST_HEADER ||
           tl_fail(cx, TL_TOO_LARGE, "safetensors allows a header %d bytes, and this one needs %zu",
                   SAFETENSORS_LONGEST_HEADER, (size_t)length);
}
