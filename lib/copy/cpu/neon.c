/* NEON, which every 64-bit Arm processor has. It adds table look-ups and float16. */
#ifdef __aarch64__

#include "lib/copy/cpu/vector16.h"

#include <arm_neon.h>

#define KERNELS neon_kernels
#define KERNELS_NAME "neon"
#define WINDOW_SIZE 16
#define VECTOR_HAS_FLOAT16

ALWAYS_INLINE vector vector_pick(vector value, const char *window, vector picks)
{
    return vqtbx1q_u8(value, vld1q_u8((const uint8_t *)window), picks);
}

ALWAYS_INLINE vector vector_load_halves(const void *from)
{
    return (vector)vcvt_f32_f16(vreinterpret_f16_u8(vld1_u8(from)));
}

ALWAYS_INLINE void vector_store_halves(void *to, vector floats)
{
    vst1_u8(to, vreinterpret_u8_f16(vcvt_f16_f32((float32x4_t)floats)));
}

#include "lib/copy/cpu/body/all.h"

#endif
