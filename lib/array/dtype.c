#include <tensorlayout/dtype.h>

#include <strings.h>

static const struct {
    const char *name;
    size_t size;
    tl_kind kind;
    const char *aliases[2]; /* MLIR's and safetensors' spellings */
} types[TL_DTYPE_COUNT] = {
    [TL_BOOL] = {"bool", 1, TL_KIND_BOOL, {"i1"}},
    [TL_INT8] = {"int8", 1, TL_KIND_SIGNED, {"si8"}},
    [TL_INT16] = {"int16", 2, TL_KIND_SIGNED, {"si16", "i16"}},
    [TL_INT32] = {"int32", 4, TL_KIND_SIGNED, {"si32", "i32"}},
    [TL_INT64] = {"int64", 8, TL_KIND_SIGNED, {"si64", "i64"}},
    [TL_UINT8] = {"uint8", 1, TL_KIND_UNSIGNED, {"ui8"}},
    [TL_UINT16] = {"uint16", 2, TL_KIND_UNSIGNED, {"ui16", "u16"}},
    [TL_UINT32] = {"uint32", 4, TL_KIND_UNSIGNED, {"ui32", "u32"}},
    [TL_UINT64] = {"uint64", 8, TL_KIND_UNSIGNED, {"ui64", "u64"}},
    [TL_FLOAT8_E4M3FN] = {"float8_e4m3fn", 1, TL_KIND_FLOAT, {"f8E4M3FN", "F8_E4M3"}},
    [TL_FLOAT8_E5M2] = {"float8_e5m2", 1, TL_KIND_FLOAT, {"f8E5M2", "F8_E5M2"}},
    [TL_FLOAT16] = {"float16", 2, TL_KIND_FLOAT, {"f16"}},
    [TL_BFLOAT16] = {"bfloat16", 2, TL_KIND_FLOAT, {"bf16"}},
    [TL_FLOAT32] = {"float32", 4, TL_KIND_FLOAT, {"f32"}},
    [TL_FLOAT64] = {"float64", 8, TL_KIND_FLOAT, {"f64"}},
    [TL_COMPLEX64] = {"complex64", 8, TL_KIND_COMPLEX, {"complex<f32>", "C64"}},
    [TL_COMPLEX128] = {"complex128", 16, TL_KIND_COMPLEX, {"complex<f64>", "C128"}},
};

const char *tl_dtype_name(tl_dtype dtype)
{
    return types[dtype].name;
}

size_t tl_dtype_size(tl_dtype dtype)
{
    return types[dtype].size;
}

tl_kind tl_dtype_kind(tl_dtype dtype)
{
    return types[dtype].kind;
}

static bool spells(const char *name, const char *spelling)
{
    return spelling && strcasecmp(name, spelling) == 0;
}

bool tl_dtype_parse(tl_context *cx, const char *name, tl_dtype *dtype)
{
    for (int i = 0; i < TL_DTYPE_COUNT; i++) {
        if (spells(name, types[i].name) || spells(name, types[i].aliases[0]) ||
            spells(name, types[i].aliases[1])) {
            *dtype = (tl_dtype)i;
            return true;
        }
    }
    if (spells(name, "i8") || spells(name, "u8")) {
        const char *stem = spells(name, "i8") ? "int" : "uint";
        return tl_fail(cx, TL_BAD_REQUEST,
                       "\"%s\" is ambiguous: 8 bits in MLIR, 8 bytes in NumPy; write %s8 or %s64",
                       name, stem, stem);
    }
    return tl_fail(cx, TL_BAD_REQUEST,
                   "\"%.64s\" is not an element type: use bool, int8 to int64, uint8 to uint64, "
                   "float16, bfloat16, float32, float64, float8_e4m3fn, float8_e5m2, complex64 or "
                   "complex128",
                   name);
}

bool tl_dtype_require_convertible(tl_context *cx, tl_dtype from, tl_dtype to)
{
    if (types[from].kind == TL_KIND_COMPLEX && types[to].kind != TL_KIND_COMPLEX)
        return tl_fail(cx, TL_UNSUPPORTED, "%s converts only to a complex type, not to %s",
                       types[from].name, types[to].name);
    return true;
}
