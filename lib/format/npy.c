/*
 * A .npy file starts with its magic, two version bytes, and the length of a Python dict that
 * gives `descr`, `fortran_order` and `shape`. The length has 2 bytes in version 1, and 4 after.
 */
#include <tensorlayout/npy.h>

#include "lib/format/npy_descr.h"
#include "lib/format/python.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { VERSION_AT = TL_NPY_MAGIC_SIZE, LENGTH_AT = VERSION_AT + 2, DATA_ALIGNMENT = 64 };
enum { DESCR, FORTRAN_ORDER, SHAPE, KEY_COUNT };

static const char magic[TL_NPY_MAGIC_SIZE] = {'\x93', 'N', 'U', 'M', 'P', 'Y'};
static const char *const keys[KEY_COUNT] = {"descr", "fortran_order", "shape"};

/* For "%.*s". */
#define QUOTED(text) ((text).end - (text).at < 64 ? (int)((text).end - (text).at) : 64), (text).at

bool tl_npy_has_magic(const void *bytes, size_t length)
{
    return length >= sizeof magic && memcmp(bytes, magic, sizeof magic) == 0;
}

static size_t dict_start(int major_version)
{
    return LENGTH_AT + (major_version == 1 ? sizeof(uint16_t) : sizeof(uint32_t));
}

static bool require_length(tl_context *cx, size_t length, size_t needed)
{
    return length >= needed ||
           tl_fail(cx, TL_BAD_REQUEST, "the .npy file ends inside its header, after %zu bytes",
                   length);
}

bool tl_npy_header_size(tl_context *cx, const void *bytes, size_t length, size_t *size)
{
    const unsigned char *file = bytes;
    if (!tl_npy_has_magic(bytes, length))
        return tl_fail(cx, TL_BAD_REQUEST, "a .npy file must start with \\x93NUMPY");
    if (!require_length(cx, length, TL_NPY_PREFIX_SIZE))
        return false;
    int major = file[VERSION_AT], minor = file[VERSION_AT + 1];
    if (major < 1 || major > 3 || minor != 0)
        return tl_fail(cx, TL_BAD_REQUEST, "the .npy version is %d.%d, not 1.0, 2.0 or 3.0", major,
                       minor);
    uint32_t dict_size = 0;
    memcpy(&dict_size, file + LENGTH_AT, dict_start(major) - LENGTH_AT);
    if (dict_size < sizeof "{}" || dict_size > TL_NPY_HEADER_LIMIT)
        return tl_fail(cx, TL_BAD_REQUEST,
                       "the .npy header claims %" PRIu32 " bytes; it must hold a dict, in at "
                       "most %d",
                       dict_size, TL_NPY_HEADER_LIMIT);
    *size = dict_start(major) + dict_size;
    return true;
}

static int find_key(const struct python_value *key)
{
    for (int i = 0; i < KEY_COUNT; i++)
        if (key->kind == PYTHON_STRING && strcmp(key->string, keys[i]) == 0)
            return i;
    return -1;
}

/* As in Python, the last of a repeated key wins. */
static bool read_fields(tl_context *cx, struct python_text text,
                        struct python_value fields[KEY_COUNT])
{
    struct python_value dict, key;
    const char *start = text.at;
    if (!python_parse(&text, &dict))
        return tl_fail(cx, TL_BAD_REQUEST, "not a Python literal at byte %td: \"%.*s\"",
                       text.at - start, QUOTED(text));
    if (dict.kind != PYTHON_DICT)
        return tl_fail(cx, TL_BAD_REQUEST, "%.*s is not a dict", QUOTED(dict.source));
    while (python_next(&dict, &key)) {
        int field = find_key(&key);
        if (field < 0)
            return tl_fail(cx, TL_BAD_REQUEST, "key %.*s is not descr, fortran_order or shape",
                           QUOTED(key.source));
        python_next(&dict, &fields[field]);
    }
    for (int i = 0; i < KEY_COUNT; i++)
        if (!fields[i].source.at)
            return tl_fail(cx, TL_BAD_REQUEST, "%s is missing", keys[i]);
    return true;
}

static bool read_type(tl_context *cx, const struct python_value *descr, const tl_dtype *stated,
                      tl_npy_header *header)
{
    if (descr->kind == PYTHON_LIST || descr->kind == PYTHON_TUPLE)
        return tl_fail(cx, TL_UNSUPPORTED,
                       "descr %.*s means structured records; save each field as its own array",
                       QUOTED(descr->source));
    if (descr->kind != PYTHON_STRING)
        return tl_fail(cx, TL_BAD_REQUEST, "descr is %.*s, not a string", QUOTED(descr->source));
    return npy_descr_read(cx, descr->string, stated, &header->dtype, &header->big_endian);
}

static bool read_order(tl_context *cx, const struct python_value *fortran_order, tl_order *order)
{
    if (fortran_order->kind != PYTHON_BOOL)
        return tl_fail(cx, TL_BAD_REQUEST, "fortran_order is %.*s, not True or False",
                       QUOTED(fortran_order->source));
    *order = fortran_order->integer ? TL_COLUMN_MAJOR : TL_ROW_MAJOR;
    return true;
}

static bool read_size(tl_context *cx, const struct python_value *item, tl_size *size)
{
    if (item->overflows)
        return tl_fail(cx, TL_OVERFLOW, "shape has %.*s, which does not fit int64",
                       QUOTED(item->source));
    if (item->kind != PYTHON_INTEGER || item->integer < 0)
        return tl_fail(cx, TL_BAD_REQUEST, "shape has %.*s, which is not an integer from 0 up",
                       QUOTED(item->source));
    *size = tl_int(item->integer);
    return true;
}

static bool read_layout(tl_context *cx, struct python_value *shape, tl_npy_header *header)
{
    if (shape->kind != PYTHON_TUPLE)
        return tl_fail(cx, TL_BAD_REQUEST, "shape is %.*s, not a tuple", QUOTED(shape->source));
    tl_size sizes[TL_MAX_RANK];
    size_t rank = 0;
    for (struct python_value item; python_next(shape, &item); rank++) {
        if (rank == TL_MAX_RANK)
            return tl_fail(cx, TL_BAD_VALUE, "shape has more than %d axes", TL_MAX_RANK);
        if (!read_size(cx, &item, &sizes[rank]))
            return false;
    }
    return tl_layout_dense(cx, &header->layout, (tl_sizes){sizes, rank}, header->order, tl_int(0));
}

static bool require_countable_bytes(tl_context *cx, const tl_npy_header *header)
{
    int64_t count = tl_layout_count(cx, &header->layout).constant, bytes;
    return !__builtin_mul_overflow(count, tl_dtype_size(header->dtype), &bytes) ||
           tl_fail(cx, TL_OVERFLOW, "the bytes of %" PRId64 " %s elements do not fit int64", count,
                   tl_dtype_name(header->dtype));
}

bool tl_npy_read(tl_context *cx, const void *bytes, size_t length, const tl_dtype *stated,
                 tl_npy_header *header)
{
    const char *file = bytes;
    size_t size;
    if (!tl_npy_header_size(cx, bytes, length, &size) || !require_length(cx, length, size))
        return false;
    struct python_text dict = {file + dict_start(file[VERSION_AT]), file + size};
    struct python_value fields[KEY_COUNT] = {0};
    if (read_fields(cx, dict, fields) && read_type(cx, &fields[DESCR], stated, header) &&
        read_order(cx, &fields[FORTRAN_ORDER], &header->order) &&
        read_layout(cx, &fields[SHAPE], header) && require_countable_bytes(cx, header))
        return true;
    return tl_fail_in(cx, ".npy header");
}

static char *write_dict(char *text, const char *descr, tl_sizes shape)
{
    text += sprintf(text, "{'descr': '%s', 'fortran_order': False, 'shape': (", descr);
    for (size_t i = 0; i < shape.count; i++)
        text += sprintf(text, "%s%" PRId64, i ? ", " : "", shape.items[i].constant);
    return stpcpy(text, shape.count == 1 ? ",), }" : "), }");
}

bool tl_npy_write(tl_context *cx, tl_dtype dtype, tl_sizes shape, char header[TL_NPY_WRITTEN_SIZE],
                  size_t *size)
{
    char descr[NPY_DESCR_SIZE];
    tl_layout checked;
    if (!npy_descr_write(cx, dtype, descr) ||
        !tl_layout_dense(cx, &checked, shape, TL_ROW_MAJOR, tl_int(0)))
        return false;
    size_t used = (size_t)(write_dict(header + dict_start(1), descr, shape) - header);
    *size = (used / DATA_ALIGNMENT + 1) * DATA_ALIGNMENT;
    memset(header + used, ' ', *size - used);
    header[*size - 1] = '\n';

    uint16_t dict_size = (uint16_t)(*size - dict_start(1));
    memcpy(header, magic, sizeof magic);
    header[VERSION_AT] = 1;
    header[VERSION_AT + 1] = 0;
    memcpy(header + LENGTH_AT, &dict_size, sizeof dict_size);
    return true;
}
