#include "lib/format/npy_descr.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* C's types have the widths that NumPy gives them on 64-bit Linux. */
static const struct {
    const char *code;    /* kind and bytes; NULL if the format lacks the type */
    const char *letters; /* each a whole spelling */
    const char *names;   /* beside our own, which NumPy shares */
} spellings[TL_DTYPE_COUNT] = {
    [TL_BOOL] = {"b1", "?", "bool_"},
    [TL_INT8] = {"i1", "b", "byte"},
    [TL_INT16] = {"i2", "h", "short"},
    [TL_INT32] = {"i4", "i", "intc"},
    [TL_INT64] = {"i8", "lqnp", "int int_ intp long longlong"},
    [TL_UINT8] = {"u1", "B", "ubyte"},
    [TL_UINT16] = {"u2", "H", "ushort"},
    [TL_UINT32] = {"u4", "I", "uintc"},
    [TL_UINT64] = {"u8", "LQNP", "uint uintp ulong ulonglong"},
    [TL_FLOAT8_E4M3FN] = {NULL, "", ""},
    [TL_FLOAT8_E5M2] = {NULL, "", ""},
    [TL_FLOAT16] = {"f2", "e", "half"},
    [TL_BFLOAT16] = {NULL, "", ""},
    [TL_FLOAT32] = {"f4", "f", "single"},
    [TL_FLOAT64] = {"f8", "d", "double float"},
    [TL_COMPLEX64] = {"c8", "F", "csingle"},
    [TL_COMPLEX128] = {"c16", "D", "cdouble complex"},
};

static const struct {
    const char *cause;
    const char *kinds; /* letters that any width may follow */
    const char *names;
} foreign_types[] = {
    {"strings", "SUTa", "c str str_ unicode bytes bytes_"},
    {"Python objects", "O", "object object_"},
    {"dates or durations", "Mm", "datetime64 timedelta64"},
    {"long doubles", "", "g G f12 f16 c24 c32 longdouble clongdouble float128 complex256"},
    {"opaque records", "V", "void"},
};

/* A spelling without its byte order and its unit of time. */
struct spelling {
    char text[32];
    long width; /* the number after a first letter; 0 for a letter alone, and -1 for a name */
};

static struct spelling split(const char *descr)
{
    struct spelling spelling = {.width = -1};
    descr += *descr && strchr("<>=|", *descr);
    bool has_unit = *descr && strchr("Mmdt", *descr);
    int length = (int)(has_unit ? strcspn(descr, "[") : strlen(descr));
    snprintf(spelling.text, sizeof spelling.text, "%.*s", length, descr);
    const char *digits = spelling.text + 1;
    if (length > 0 && digits[strspn(digits, "0123456789")] == '\0')
        spelling.width = strtol(digits, NULL, 10);
    return spelling;
}

static bool lists(const char *names, const char *name)
{
    while (*names) {
        size_t length = strcspn(names, " ");
        if (length == strlen(name) && memcmp(names, name, length) == 0)
            return true;
        names += length + (names[length] == ' ');
    }
    return false;
}

static bool spells(const struct spelling *spelling, tl_dtype dtype)
{
    const char *text = spelling->text, *code = spellings[dtype].code;
    if (spelling->width < 0)
        return strcmp(text, tl_dtype_name(dtype)) == 0 || lists(spellings[dtype].names, text);
    if (text[1] == '\0')
        return strchr(spellings[dtype].letters, text[0]);
    return code && code[0] == text[0] && (size_t)spelling->width == tl_dtype_size(dtype);
}

/* Whether this is what ml_dtypes writes for a type that NumPy does not know. */
static bool is_anonymous(const struct spelling *spelling)
{
    return lists("V1 V2 f1", spelling->text);
}

static bool read_anonymous(tl_context *cx, const char *descr, long width, const tl_dtype *stated,
                           tl_dtype *dtype)
{
    if (!stated)
        return tl_fail(cx, TL_UNSUPPORTED,
                       "descr '%s' does not say which type it holds: name it with from_dtype, "
                       "such as %s",
                       descr, width == 2 ? "bfloat16" : "float8_e4m3fn or float8_e5m2");
    if (tl_dtype_size(*stated) != (size_t)width)
        return tl_fail(cx, TL_BAD_VALUE, "descr '%s' has %ld-byte elements, so they are not %s",
                       descr, width, tl_dtype_name(*stated));
    *dtype = *stated;
    return true;
}

static const char *foreign_cause(const struct spelling *spelling)
{
    const char *text = spelling->text;
    for (size_t i = 0; i < sizeof foreign_types / sizeof *foreign_types; i++)
        if (lists(foreign_types[i].names, text) ||
            (spelling->width >= 0 && strchr(foreign_types[i].kinds, text[0])))
            return foreign_types[i].cause;
    if (strchr(text, ',') || (text[0] && strchr("(123456789", text[0])))
        return "structured records";
    return NULL;
}

static bool refuse(tl_context *cx, const char *descr, const struct spelling *spelling)
{
    const char *cause = foreign_cause(spelling);
    if (!cause)
        return tl_fail(cx, TL_BAD_REQUEST, "descr '%s' is not a NumPy type", descr);
    return tl_fail(cx, TL_UNSUPPORTED,
                   "descr '%s' means %s; only bools, integers, and real or complex floats of up "
                   "to 64 bits are supported",
                   descr, cause);
}

bool npy_descr_read(tl_context *cx, const char *descr, const tl_dtype *stated, tl_dtype *dtype,
                    bool *big_endian)
{
    struct spelling spelling = split(descr);
    *big_endian = descr[0] == '>';
    if (is_anonymous(&spelling))
        return read_anonymous(cx, descr, spelling.width, stated, dtype);
    for (int i = 0; i < TL_DTYPE_COUNT; i++) {
        *dtype = (tl_dtype)i;
        if (!spells(&spelling, *dtype))
            continue;
        if (stated && *stated != *dtype)
            return tl_fail(cx, TL_BAD_VALUE, "descr '%s' is %s, not the stated %s", descr,
                           tl_dtype_name(*dtype), tl_dtype_name(*stated));
        return true;
    }
    return refuse(cx, descr, &spelling);
}

bool npy_descr_write(tl_context *cx, tl_dtype dtype, char descr[NPY_DESCR_SIZE])
{
    if (!spellings[dtype].code)
        return tl_fail(cx, TL_UNSUPPORTED,
                       ".npy has no %s: convert to dtype float32, which loses nothing, or use the "
                       "raw or safetensors format",
                       tl_dtype_name(dtype));
    snprintf(descr, NPY_DESCR_SIZE, "%c%s", tl_dtype_size(dtype) == 1 ? '|' : '<',
             spellings[dtype].code);
    return true;
}
