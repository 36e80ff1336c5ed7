/* AVX-512 with byte permutes (VBMI and VBMI2), as in Ice Lake and Zen 4. Earlier processors use
 * AVX2. */
#include "lib/copy/cpu/kernels.h"

#include <immintrin.h>

#define KERNELS avx512_kernels
#define KERNELS_NAME "avx512"
#define VECTOR_SIZE 64
#define WINDOW_SIZE 64
#define VECTOR_HAS_MASKS
#define VECTOR_HAS_FLOAT16

typedef __m512i vector;

ALWAYS_INLINE void vector_zip(vector *pair, vector a, vector b, int64_t cell_size)
{
    pair[0] = cell_size == 1   ? _mm512_unpacklo_epi8(a, b)
              : cell_size == 2 ? _mm512_unpacklo_epi16(a, b)
              : cell_size == 4 ? _mm512_unpacklo_epi32(a, b)
                               : _mm512_unpacklo_epi64(a, b);
    pair[1] = cell_size == 1   ? _mm512_unpackhi_epi8(a, b)
              : cell_size == 2 ? _mm512_unpackhi_epi16(a, b)
              : cell_size == 4 ? _mm512_unpackhi_epi32(a, b)
                               : _mm512_unpackhi_epi64(a, b);
}

ALWAYS_INLINE void separate_even_and_odd_lanes(vector *v)
{
    enum { EVEN = 0x88, ODD = 0xdd };
    vector a = v[0], b = v[1], c = v[2], d = v[3];
    v[0] = _mm512_shuffle_i64x2(a, b, EVEN);
    v[1] = _mm512_shuffle_i64x2(c, d, EVEN);
    v[2] = _mm512_shuffle_i64x2(a, b, ODD);
    v[3] = _mm512_shuffle_i64x2(c, d, ODD);
}

ALWAYS_INLINE void vector_transpose_lanes(vector *v)
{
    separate_even_and_odd_lanes(v);
    separate_even_and_odd_lanes(v);
}

ALWAYS_INLINE void vector_stream(char *to, vector value)
{
    _mm512_stream_si512((void *)to, value);
}

ALWAYS_INLINE void vector_fence(void)
{
    _mm_sfence();
}

ALWAYS_INLINE vector vector_pick(vector value, const char *window, vector picks)
{
    return _mm512_mask_permutexvar_epi8(value, _mm512_movepi8_mask(~picks), picks,
                                        _mm512_loadu_si512(window));
}

ALWAYS_INLINE __mmask64 first_bytes(int64_t count)
{
    return UINT64_MAX >> (VECTOR_SIZE - count);
}

ALWAYS_INLINE vector vector_load_part(const char *from, int64_t size)
{
    return _mm512_maskz_loadu_epi8(first_bytes(size), from);
}

ALWAYS_INLINE void vector_store_part(char *to, vector value, int64_t size)
{
    _mm512_mask_storeu_epi8(to, first_bytes(size), value);
}

ALWAYS_INLINE void vector_store_spread(char *to, uint64_t places, vector packed)
{
    _mm512_mask_storeu_epi8(to, places, _mm512_mask_expand_epi8(packed, places, packed));
}

ALWAYS_INLINE vector vector_load_lane(vector value, int lane, const char *from, int64_t size)
{
    __m128i bytes = _mm_maskz_loadu_epi8((__mmask16)first_bytes(size), from);
    return lane == 0   ? _mm512_castsi128_si512(bytes)
           : lane == 1 ? _mm512_inserti32x4(value, bytes, 1)
           : lane == 2 ? _mm512_inserti32x4(value, bytes, 2)
                       : _mm512_inserti32x4(value, bytes, 3);
}

ALWAYS_INLINE void vector_store_lane(char *to, vector value, int lane, int64_t size)
{
    __m128i bytes = lane == 0   ? _mm512_castsi512_si128(value)
                    : lane == 1 ? _mm512_extracti32x4_epi32(value, 1)
                    : lane == 2 ? _mm512_extracti32x4_epi32(value, 2)
                                : _mm512_extracti32x4_epi32(value, 3);
    _mm_mask_storeu_epi8(to, (__mmask16)first_bytes(size), bytes);
}

ALWAYS_INLINE vector vector_load_halves(const void *from)
{
    return (vector)_mm512_cvtph_ps(_mm256_loadu_si256(from));
}

ALWAYS_INLINE void vector_store_halves(void *to, vector floats)
{
    _mm256_storeu_si256(
        to, _mm512_maskz_cvtps_ph(UINT16_MAX, (__m512)floats, _MM_FROUND_TO_NEAREST_INT));
}

#include "lib/copy/cpu/body/all.h"
