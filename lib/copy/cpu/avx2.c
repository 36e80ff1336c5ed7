/* AVX2 with F16C, as in Haswell and Zen. */
#include "lib/copy/cpu/kernels.h"

#include <immintrin.h>

#define KERNELS avx2_kernels
#define KERNELS_NAME "avx2"
#define VECTOR_SIZE 32
#define WINDOW_SIZE 16
#define VECTOR_HAS_FLOAT16

typedef __m256i vector;

ALWAYS_INLINE void vector_zip(vector *pair, vector a, vector b, int64_t cell_size)
{
    pair[0] = cell_size == 1   ? _mm256_unpacklo_epi8(a, b)
              : cell_size == 2 ? _mm256_unpacklo_epi16(a, b)
              : cell_size == 4 ? _mm256_unpacklo_epi32(a, b)
                               : _mm256_unpacklo_epi64(a, b);
    pair[1] = cell_size == 1   ? _mm256_unpackhi_epi8(a, b)
              : cell_size == 2 ? _mm256_unpackhi_epi16(a, b)
              : cell_size == 4 ? _mm256_unpackhi_epi32(a, b)
                               : _mm256_unpackhi_epi64(a, b);
}

ALWAYS_INLINE void vector_transpose_lanes(vector *v)
{
    enum { LOW = 0x20, HIGH = 0x31 };
    vector a = v[0], b = v[1];
    v[0] = _mm256_permute2x128_si256(a, b, LOW);
    v[1] = _mm256_permute2x128_si256(a, b, HIGH);
}

ALWAYS_INLINE vector vector_insert_lane(vector value, int lane, const char *from)
{
    __m128i bytes = _mm_loadu_si128((const void *)from);
    return lane == 0 ? _mm256_castsi128_si256(bytes) : _mm256_inserti128_si256(value, bytes, 1);
}

ALWAYS_INLINE void vector_extract_lane(char *to, vector value, int lane)
{
    _mm_storeu_si128((void *)to, lane == 0 ? _mm256_castsi256_si128(value)
                                           : _mm256_extracti128_si256(value, 1));
}

ALWAYS_INLINE void vector_stream(char *to, vector value)
{
    _mm256_stream_si256((void *)to, value);
}

ALWAYS_INLINE void vector_fence(void)
{
    _mm_sfence();
}

ALWAYS_INLINE vector vector_pick(vector value, const char *window, vector picks)
{
    vector twice = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)window));
    return value | _mm256_shuffle_epi8(twice, picks);
}

ALWAYS_INLINE vector vector_load_halves(const void *from)
{
    return (vector)_mm256_cvtph_ps(_mm_loadu_si128(from));
}

ALWAYS_INLINE void vector_store_halves(void *to, vector floats)
{
    _mm_storeu_si128(to, _mm256_cvtps_ph((__m256)floats, _MM_FROUND_TO_NEAREST_INT));
}

#include "lib/copy/cpu/body/all.h"
