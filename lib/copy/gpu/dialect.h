/* What differs between the languages that the kernels compile as: OpenCL C, CUDA and plain C. */
#ifndef LIB_COPY_GPU_DIALECT_H
#define LIB_COPY_GPU_DIALECT_H

#if defined(__OPENCL_VERSION__)
typedef uchar uint8_t;
typedef ushort uint16_t;
typedef uint uint32_t;
typedef int int32_t;
typedef long int64_t;
#define GPU_FUNCTION static inline __attribute__((always_inline))
#define GPU_KERNEL(blocks) __kernel __attribute__((reqd_work_group_size(GPU_THREADS, 1, 1)))
#define GPU_ARGUMENT const
#define GPU_GLOBAL __global
#define GPU_LOCAL __local
#define GPU_SHARED __local
#define GPU_BLOCK ((uint32_t)get_group_id(0))
#define GPU_THREAD ((uint32_t)get_local_id(0))
#define GPU_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define GPU_HIGH_PRODUCT(a, b) mul_hi(a, b)
#define GPU_UNROLL
#define GPU_KEEP_LOOP

#elif defined(__CUDACC__)
#include <stdint.h>
#define GPU_FUNCTION static __device__ __forceinline__
/* So many blocks share a multiprocessor, which rations their registers. */
#define GPU_KERNEL(blocks) extern "C" __global__ __launch_bounds__(GPU_THREADS, blocks)
#define GPU_ARGUMENT const __grid_constant__ /* indexed where it lies, never copied */
#define GPU_GLOBAL
#define GPU_LOCAL
#define GPU_SHARED __shared__
#define GPU_BLOCK blockIdx.x
#define GPU_THREAD threadIdx.x
#define GPU_BARRIER() __syncthreads()
#define GPU_HIGH_PRODUCT(a, b) __umulhi(a, b)
#define GPU_UNROLL _Pragma("unroll")
#define GPU_KEEP_LOOP _Pragma("unroll 1")

#else
#include <stdint.h>
#define GPU_FUNCTION static inline
#define GPU_GLOBAL
#define GPU_LOCAL
#define GPU_HIGH_PRODUCT(a, b) ((uint32_t)((uint64_t)(a) * (b) >> 32))
#define GPU_UNROLL
#define GPU_KEEP_LOOP
#endif

#endif
