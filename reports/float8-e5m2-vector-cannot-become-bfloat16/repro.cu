// Plain R.matmul of float8_e5m2 (64, 256) by (256,) does not build on CUDA (CUDA codegen)
//
//   nvcc -arch=sm_90 --use_fast_math -lineinfo repro.cu -o repro
//
// Exit status: 1 for the fault, 0 without it, 125 where it cannot be tested.

#include <cuda_fp16.h>
#include <cuda_bf16.h>
#include <cuda_fp8.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

// ---- The kernel, as TVM 0.27.0.post1 generates it ----

#ifdef __CUDACC_RTC__
  #include <cuda/std/cstdint>
  using cuda::std::uint8_t;
  using cuda::std::uint16_t;
  using cuda::std::uint32_t;
  using cuda::std::uint64_t;
  using cuda::std::int8_t;
  using cuda::std::int16_t;
  using cuda::std::int32_t;
  using cuda::std::int64_t;

  #include <cuda/std/type_traits>
  namespace std {
    using cuda::std::is_same;
    using cuda::std::is_same_v;
    using cuda::std::is_integral;
    using cuda::std::is_signed;
    using cuda::std::is_unsigned;
    using cuda::std::is_floating_point;
    using cuda::std::enable_if;
    using cuda::std::conditional;
  }

  // NVRTC uses asm/volatile instead of __asm__/__volatile__ (gcc extension).
  #ifndef __asm__
  #define __asm__ asm
  #endif
  #ifndef __volatile__
  #define __volatile__ volatile
  #endif
#else
  #include <cstdint>
  #include <type_traits>
  #include <cuda.h>
#endif

#if !defined(__CUDA_ARCH__) || (__CUDA_ARCH__ >= 800)
#include <cuda_bf16.h>
__device__ nv_bfloat16 max(nv_bfloat16 a, nv_bfloat16 b)
{
  return __hgt(a, b) ? a : b;
}
__device__ nv_bfloat16 min(nv_bfloat16 a, nv_bfloat16 b)
{
  return __hlt(a, b) ? a : b;
}
#endif // __CUDA_ARCH__ >= 800
// Pack two bfloat16 values.
static inline __device__ __host__ unsigned
__pack_nv_bfloat162(const nv_bfloat16 x, const nv_bfloat16 y) {
  unsigned v0 = *((unsigned short *)&x);
  unsigned v1 = *((unsigned short *)&y);
  return (v1 << 16) | v0;
}

// Some bfp16 math functions are not supported in cuda_bfp16.h,
// so we define them here to make sure the generated CUDA code
// is valid.
#define CUDA_UNSUPPORTED_HALF_MATH_BINARY(HALF_MATH_NAME, FP32_MATH_NAME) \
static inline __device__ __host__ nv_bfloat16 HALF_MATH_NAME(nv_bfloat16 x, nv_bfloat16 y) {   \
  float tmp_x = __bfloat162float(x);                                      \
  float tmp_y = __bfloat162float(y);                                      \
  float result = FP32_MATH_NAME(tmp_x, tmp_y);                            \
  return __float2bfloat16(result);                                        \
}

#define CUDA_UNSUPPORTED_HALF_MATH_UNARY(HALF_MATH_NAME, FP32_MATH_NAME) \
static inline __device__ __host__ nv_bfloat16 HALF_MATH_NAME(nv_bfloat16 x) {          \
  float tmp_x = __bfloat162float(x);                                     \
  float result = FP32_MATH_NAME(tmp_x);                                  \
  return __float2bfloat16(result);                                       \
}

CUDA_UNSUPPORTED_HALF_MATH_BINARY(hpow, powf)
#if ((__CUDACC_VER_MAJOR__ < 12) || ((__CUDACC_VER_MAJOR__ == 12) && (__CUDACC_VER_MINOR__ < 8)))
CUDA_UNSUPPORTED_HALF_MATH_UNARY(htanh, tanhf)
#endif
CUDA_UNSUPPORTED_HALF_MATH_UNARY(htan, tanf)
CUDA_UNSUPPORTED_HALF_MATH_UNARY(hatan, atanf)
CUDA_UNSUPPORTED_HALF_MATH_UNARY(herf, erf)

#undef CUDA_UNSUPPORTED_HALF_MATH_BINARY
#undef CUDA_UNSUPPORTED_HALF_MATH_UNARY

#if !defined(__CUDA_ARCH__) || (__CUDA_ARCH__ >= 890)
#include <cuda_fp8.h>
using fp8_e4_t = __nv_fp8_e4m3;
using fp8_e4x2_t = __nv_fp8x2_e4m3;
using fp8_e4x4_t = __nv_fp8x4_e4m3;
struct fp8_e4x8_t {
 fp8_e4_t data[8];
};
struct fp8_e4x16_t {
 fp8_e4_t data[16];
};
using fp8_e5_t = __nv_fp8_e5m2;
using fp8_e5x2_t = __nv_fp8x2_e5m2;
using fp8_e5x4_t = __nv_fp8x4_e5m2;
struct fp8_e5x8_t {
 fp8_e5_t data[8];
};
struct fp8_e5x16_t {
 fp8_e5_t data[16];
};
using fp8_e8_t = __nv_fp8_e8m0;
using fp8_e8x2_t = __nv_fp8x2_e8m0;
using fp8_e8x4_t = __nv_fp8x4_e8m0;
struct fp8_e8x8_t {
 fp8_e8_t data[8];
};
struct fp8_e8x16_t {
 fp8_e8_t data[16];
};
#endif // __CUDA_ARCH__ >= 890

template <typename T, typename TVec2>
struct __align__(8) half4_bfloat164 {
  T x, y, z, w;
  __host__ __device__ half4_bfloat164() : x(T(0)), y(T(0)), z(T(0)), w(T(0)) {}
  __host__ __device__ half4_bfloat164(T x, T y, T z, T w) : x(x), y(y), z(z), w(w) {}

  __host__ __device__ explicit half4_bfloat164(const __nv_fp8x4_e4m3& fp8x4) {
    if constexpr (std::is_same_v<T, __half>) {
      __nv_fp8x2_e4m3 lo_part, hi_part;
      lo_part.__x = static_cast<__nv_fp8x2_storage_t>(fp8x4.__x & 0xFFFF);
      hi_part.__x = static_cast<__nv_fp8x2_storage_t>((fp8x4.__x >> 16) & 0xFFFF);
      TVec2 lo_half2 = static_cast<TVec2>(lo_part);
      TVec2 hi_half2 = static_cast<TVec2>(hi_part);
      x = reinterpret_cast<T*>(&lo_half2)[0];
      y = reinterpret_cast<T*>(&lo_half2)[1];
      z = reinterpret_cast<T*>(&hi_half2)[0];
      w = reinterpret_cast<T*>(&hi_half2)[1];
    } else {
      __nv_fp8_storage_t elem0_raw = static_cast<__nv_fp8_storage_t>(fp8x4.__x & 0xFF);
      __nv_fp8_storage_t elem1_raw = static_cast<__nv_fp8_storage_t>((fp8x4.__x >> 8) & 0xFF);
      __nv_fp8_storage_t elem2_raw = static_cast<__nv_fp8_storage_t>((fp8x4.__x >> 16) & 0xFF);
      __nv_fp8_storage_t elem3_raw = static_cast<__nv_fp8_storage_t>((fp8x4.__x >> 24) & 0xFF);
      __nv_fp8_e4m3 elem0, elem1, elem2, elem3;
      elem0.__x = elem0_raw;
      elem1.__x = elem1_raw;
      elem2.__x = elem2_raw;
      elem3.__x = elem3_raw;
      x = T(elem0);
      y = T(elem1);
      z = T(elem2);
      w = T(elem3);
    }
  }
  __host__ __device__ explicit operator __nv_fp8x4_e4m3() const {
    __nv_fp8x4_e4m3 result;
    TVec2 lo_half2 = *reinterpret_cast<const TVec2*>(&x);
    TVec2 hi_half2 = *reinterpret_cast<const TVec2*>(&z);
    __nv_fp8x2_e4m3 lo_part(lo_half2), hi_part(hi_half2);
    result.__x =
        (static_cast<uint32_t>(lo_part.__x) | (static_cast<uint32_t>(hi_part.__x) << 16));
    return result;
  }
  __host__ __device__ explicit half4_bfloat164(const __nv_fp8x4_e5m2& fp8x4) {
      __nv_fp8x2_e5m2 lo_part, hi_part;
      lo_part.__x = static_cast<__nv_fp8x2_storage_t>(fp8x4.__x & 0xFFFF);
      hi_part.__x = static_cast<__nv_fp8x2_storage_t>((fp8x4.__x >> 16) & 0xFFFF);
      TVec2 lo_half2 = static_cast<TVec2>(lo_part);  // <-- the fault is here
      TVec2 hi_half2 = static_cast<TVec2>(hi_part);
      x = reinterpret_cast<T*>(&lo_half2)[0];
      y = reinterpret_cast<T*>(&lo_half2)[1];
      z = reinterpret_cast<T*>(&hi_half2)[0];
      w = reinterpret_cast<T*>(&hi_half2)[1];
  }
  __host__ __device__ explicit operator __nv_fp8x4_e5m2() const {
    __nv_fp8x4_e5m2 result;
    TVec2 lo_half2 = *reinterpret_cast<const TVec2*>(&x);
    TVec2 hi_half2 = *reinterpret_cast<const TVec2*>(&z);
    __nv_fp8x2_e5m2 lo_part(lo_half2), hi_part(hi_half2);
    result.__x =
        (static_cast<uint32_t>(lo_part.__x) | (static_cast<uint32_t>(hi_part.__x) << 16));
    return result;
  }
  __host__ __device__ explicit half4_bfloat164(const __nv_fp8x4_e8m0& fp8x4) {
      __nv_fp8x2_e8m0 lo_part, hi_part;
      lo_part.__x = static_cast<__nv_fp8x2_storage_t>(fp8x4.__x & 0xFFFF);
      hi_part.__x = static_cast<__nv_fp8x2_storage_t>((fp8x4.__x >> 16) & 0xFFFF);
      TVec2 lo_half2 = static_cast<TVec2>(lo_part);
      TVec2 hi_half2 = static_cast<TVec2>(hi_part);
      x = reinterpret_cast<T*>(&lo_half2)[0];
      y = reinterpret_cast<T*>(&lo_half2)[1];
      z = reinterpret_cast<T*>(&hi_half2)[0];
      w = reinterpret_cast<T*>(&hi_half2)[1];
  }
  __host__ __device__ explicit operator __nv_fp8x4_e8m0() const {
    __nv_fp8x4_e8m0 result;
    TVec2 lo_half2 = *reinterpret_cast<const TVec2*>(&x);
    TVec2 hi_half2 = *reinterpret_cast<const TVec2*>(&z);
    __nv_fp8x2_e8m0 lo_part(lo_half2), hi_part(hi_half2);
    result.__x =
        (static_cast<uint32_t>(lo_part.__x) | (static_cast<uint32_t>(hi_part.__x) << 16));
    return result;
  }

};

using nv_bfloat164 = half4_bfloat164<nv_bfloat16, nv_bfloat162>;
__host__ __device__ nv_bfloat164 make_nv_bfloat164(nv_bfloat16 x, nv_bfloat16 y, nv_bfloat16 z, nv_bfloat16 w) {
    return nv_bfloat164(x, y, z, w);
}
__host__ __device__ nv_bfloat162 make_nv_bfloat162(nv_bfloat16 x, nv_bfloat16 y) {
    return nv_bfloat162(x, y);
}

__host__ __device__ nv_bfloat162 cast_to_nv_bfloat162(const __nv_fp8x2_e4m3& fp8x2) {
    __nv_fp8_e4m3 elem0, elem1;
    elem0.__x = static_cast<__nv_fp8_storage_t>(fp8x2.__x & 0xFF);
    elem1.__x = static_cast<__nv_fp8_storage_t>((fp8x2.__x >> 8) & 0xFF);
    nv_bfloat16 x = nv_bfloat16(elem0);
    nv_bfloat16 y = nv_bfloat16(elem1);
    return nv_bfloat162(x, y);
}
__host__ __device__ nv_bfloat162 cast_to_nv_bfloat162(const __nv_fp8x2_e5m2& fp8x2) {
    __nv_fp8_e5m2 elem0, elem1;
    elem0.__x = static_cast<__nv_fp8_storage_t>(fp8x2.__x & 0xFF);
    elem1.__x = static_cast<__nv_fp8_storage_t>((fp8x2.__x >> 8) & 0xFF);
    nv_bfloat16 x = nv_bfloat16(elem0);
    nv_bfloat16 y = nv_bfloat16(elem1);
    return nv_bfloat162(x, y);
}
__host__ __device__ nv_bfloat162 cast_to_nv_bfloat162(const __nv_fp8x2_e8m0& fp8x2) {
    __nv_fp8_e8m0 elem0, elem1;
    elem0.__x = static_cast<__nv_fp8_storage_t>(fp8x2.__x & 0xFF);
    elem1.__x = static_cast<__nv_fp8_storage_t>((fp8x2.__x >> 8) & 0xFF);
    nv_bfloat16 x = nv_bfloat16(elem0);
    nv_bfloat16 y = nv_bfloat16(elem1);
    return nv_bfloat162(x, y);
}
    
__device__ __nv_fp8x2_e5m2 make___nv_fp8x2_e5m2(__nv_fp8_e5m2 x, __nv_fp8_e5m2 y) {
    __nv_fp8x2_e5m2 result;
    result.__x = (x.__x) | (y.__x << 8);
    return result;
}
__device__ __nv_fp8x4_e5m2 make___nv_fp8x4_e5m2(__nv_fp8_e5m2 a, __nv_fp8_e5m2 b, __nv_fp8_e5m2 c, __nv_fp8_e5m2 d) {
    __nv_fp8x4_e5m2 result;
    result.__x = (a.__x) | (b.__x << 8) | (c.__x << 16) | (d.__x << 24);
    return result;
}
__device__ __nv_fp8x2_e4m3 make___nv_fp8x2_e4m3(__nv_fp8_e4m3 x, __nv_fp8_e4m3 y) {
    __nv_fp8x2_e4m3 result;
    result.__x = (x.__x) | (y.__x << 8);
    return result;
}
__device__ __nv_fp8x4_e4m3 make___nv_fp8x4_e4m3(__nv_fp8_e4m3 a, __nv_fp8_e4m3 b, __nv_fp8_e4m3 c, __nv_fp8_e4m3 d) {
    __nv_fp8x4_e4m3 result;
    result.__x = (a.__x) | (b.__x << 8) | (c.__x << 16) | (d.__x << 24);
    return result;
}
__device__ __nv_fp8x2_e8m0 make___nv_fp8x2_e8m0(__nv_fp8_e8m0 x, __nv_fp8_e8m0 y) {
    __nv_fp8x2_e8m0 result;
    result.__x = (x.__x) | (y.__x << 8);
    return result;
}
__device__ __nv_fp8x4_e8m0 make___nv_fp8x4_e8m0(__nv_fp8_e8m0 a, __nv_fp8_e8m0 b, __nv_fp8_e8m0 c, __nv_fp8_e8m0 d) {
    __nv_fp8x4_e8m0 result;
    result.__x = (a.__x) | (b.__x << 8) | (c.__x << 16) | (d.__x << 24);
    return result;
}

#if (((__CUDACC_VER_MAJOR__ == 11) && (__CUDACC_VER_MINOR__ >= 4)) || \
     (__CUDACC_VER_MAJOR__ > 11))
#define TVM_ENABLE_L2_PREFETCH 1
#else
#define TVM_ENABLE_L2_PREFETCH 0
#endif

#ifdef _WIN32
  using uint = unsigned int;
  using uchar = unsigned char;
  using ushort = unsigned short;
  using int64_t = long long;
  using uint64_t = unsigned long long;
#else
  #define uint unsigned int
  #define uchar unsigned char
  #define ushort unsigned short
#endif
extern "C" __global__ void __launch_bounds__(512) matmul_kernel(nv_bfloat16* __restrict__ matmul_ptr, __nv_fp8_e5m2* __restrict__ x0_ptr, __nv_fp8_e5m2* __restrict__ x1_ptr);
extern "C" __global__ void __launch_bounds__(512) matmul_kernel(nv_bfloat16* __restrict__ matmul_ptr, __nv_fp8_e5m2* __restrict__ x0_ptr, __nv_fp8_e5m2* __restrict__ x1_ptr) {
  __shared__ alignas(64) __nv_fp8_e5m2 x0_shared_ptr[4096];
  alignas(64) nv_bfloat16 matmul_rf_local_ptr[4];
  alignas(64) __nv_fp8x4_e5m2 x1_local_ptr[2];
  alignas(64) nv_bfloat16 matmul_rf_local_ptr_1[1];
  __shared__ alignas(64) nv_bfloat16 red_buf0_ptr[512];
  for (int ax0 = 0; ax0 < 16; ++ax0) {
    for (int64_t ax1_0 = (int64_t)0; ax1_0 < (int64_t)1; ++ax1_0) {
      if (((int)threadIdx.y) < 8) {
        int cse_v1 = (ax0 * 256);
        int cse_v2 = (((int)threadIdx.y) * 32);
        x0_shared_ptr[(((ax0 * 256) + (((int)threadIdx.y) * 32)) + ((int)threadIdx.x))] = x0_ptr[((((((int)blockIdx.x) * 4096) + (ax0 * 256)) + (((int)threadIdx.y) * 32)) + ((int)threadIdx.x))];
      }
    }
  }
  *(nv_bfloat164*)(matmul_rf_local_ptr + 0) = make_nv_bfloat164(__float2bfloat16_rn(0x0p+0f/*0.000000e+00*/), __float2bfloat16_rn(0x0p+0f/*0.000000e+00*/), __float2bfloat16_rn(0x0p+0f/*0.000000e+00*/), __float2bfloat16_rn(0x0p+0f/*0.000000e+00*/));
  int cse_v3 = (((int)threadIdx.x) * 8);
  x1_local_ptr[0] = *(__nv_fp8x4_e5m2*)(x1_ptr + (((int)threadIdx.x) * 8));
  x1_local_ptr[1] = *(__nv_fp8x4_e5m2*)(x1_ptr + ((((int)threadIdx.x) * 8) + 4));
  int cse_v4 = ((((int)threadIdx.y) * 256) + (((int)threadIdx.x) * 8));
  __syncthreads();
  nv_bfloat164 __1;
    nv_bfloat164 v_ = *(nv_bfloat164*)(matmul_rf_local_ptr + 0);
    nv_bfloat164 __2;
      nv_bfloat164 v__1 = (nv_bfloat164)(*(__nv_fp8x4_e5m2*)(x0_shared_ptr + ((((int)threadIdx.y) * 256) + (((int)threadIdx.x) * 8))));
      nv_bfloat164 v__2 = (nv_bfloat164)(x1_local_ptr[0]);
      __2.x = (v__1.x*v__2.x);
      __2.y = (v__1.y*v__2.y);
      __2.z = (v__1.z*v__2.z);
      __2.w = (v__1.w*v__2.w);
    __1.x = (v_.x+__2.x);
    __1.y = (v_.y+__2.y);
    __1.z = (v_.z+__2.z);
    __1.w = (v_.w+__2.w);
  *(nv_bfloat164*)(matmul_rf_local_ptr + 0) = __1;
  nv_bfloat164 __3;
    nv_bfloat164 v__3 = *(nv_bfloat164*)(matmul_rf_local_ptr + 0);
    nv_bfloat164 __4;
      nv_bfloat164 v__4 = (nv_bfloat164)(*(__nv_fp8x4_e5m2*)(x0_shared_ptr + (((((int)threadIdx.y) * 256) + (((int)threadIdx.x) * 8)) + 4)));
      nv_bfloat164 v__5 = (nv_bfloat164)(x1_local_ptr[1]);
      __4.x = (v__4.x*v__5.x);
      __4.y = (v__4.y*v__5.y);
      __4.z = (v__4.z*v__5.z);
      __4.w = (v__4.w*v__5.w);
    __3.x = (v__3.x+__4.x);
    __3.y = (v__3.y+__4.y);
    __3.z = (v__3.z+__4.z);
    __3.w = (v__3.w+__4.w);
  *(nv_bfloat164*)(matmul_rf_local_ptr + 0) = __3;
  matmul_rf_local_ptr_1[0] = __float2bfloat16_rn(0x0p+0f/*0.000000e+00*/);
  matmul_rf_local_ptr_1[0] = (matmul_rf_local_ptr_1[0] + matmul_rf_local_ptr[0]);
  matmul_rf_local_ptr_1[0] = (matmul_rf_local_ptr_1[0] + matmul_rf_local_ptr[1]);
  matmul_rf_local_ptr_1[0] = (matmul_rf_local_ptr_1[0] + matmul_rf_local_ptr[2]);
  matmul_rf_local_ptr_1[0] = (matmul_rf_local_ptr_1[0] + matmul_rf_local_ptr[3]);
  __syncthreads();
  ((volatile nv_bfloat16*)red_buf0_ptr)[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))] = matmul_rf_local_ptr_1[0];
  __syncthreads();
  if (((int)threadIdx.x) < 16) {
    nv_bfloat16 w_16_0 = ((nv_bfloat16)(((volatile nv_bfloat16*)red_buf0_ptr)[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))]) + (nv_bfloat16)(((volatile nv_bfloat16*)red_buf0_ptr)[(((((int)threadIdx.y) * 32) + ((int)threadIdx.x)) + 16)]));
    ((volatile nv_bfloat16*)red_buf0_ptr)[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))] = w_16_0;
    nv_bfloat16 w_8_0 = ((nv_bfloat16)(((volatile nv_bfloat16*)red_buf0_ptr)[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))]) + (nv_bfloat16)(((volatile nv_bfloat16*)red_buf0_ptr)[(((((int)threadIdx.y) * 32) + ((int)threadIdx.x)) + 8)]));
    ((volatile nv_bfloat16*)red_buf0_ptr)[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))] = w_8_0;
    nv_bfloat16 w_4_0 = ((nv_bfloat16)(((volatile nv_bfloat16*)red_buf0_ptr)[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))]) + (nv_bfloat16)(((volatile nv_bfloat16*)red_buf0_ptr)[(((((int)threadIdx.y) * 32) + ((int)threadIdx.x)) + 4)]));
    ((volatile nv_bfloat16*)red_buf0_ptr)[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))] = w_4_0;
    nv_bfloat16 w_2_0 = ((nv_bfloat16)(((volatile nv_bfloat16*)red_buf0_ptr)[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))]) + (nv_bfloat16)(((volatile nv_bfloat16*)red_buf0_ptr)[(((((int)threadIdx.y) * 32) + ((int)threadIdx.x)) + 2)]));
    ((volatile nv_bfloat16*)red_buf0_ptr)[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))] = w_2_0;
    nv_bfloat16 w_1_0 = ((nv_bfloat16)(((volatile nv_bfloat16*)red_buf0_ptr)[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))]) + (nv_bfloat16)(((volatile nv_bfloat16*)red_buf0_ptr)[(((((int)threadIdx.y) * 32) + ((int)threadIdx.x)) + 1)]));
    ((volatile nv_bfloat16*)red_buf0_ptr)[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))] = w_1_0;
  }
  __syncthreads();
  if (((int)threadIdx.x) == 0) {
    matmul_ptr[((((int)blockIdx.x) * 16) + ((int)threadIdx.y))] = (nv_bfloat16)(((volatile nv_bfloat16*)red_buf0_ptr)[(((int)threadIdx.y) * 32)]);
  }
}

// ---- The host ----

namespace host {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  printf("%s: %s\n", cudaGetErrorName(status), cudaGetErrorString(status));
  exit(1);
}

// NaN in every float type, so that an element which is never written shows.
template <class T> T* allocate(size_t count) {
  T* device;
  check(cudaMalloc(&device, count * sizeof(T)));
  check(cudaMemset(device, 0xFF, count * sizeof(T)));
  return device;
}

// Pseudo-random whole numbers (SplitMix64), so that sums are exact in any order.
template <class T> T* input(size_t count, uint64_t stream, int64_t low, int64_t high, uint32_t one_in) {
  T *values = new T[count], *device = allocate<T>(count);
  bool skips_zero = low < 0 && 0 < high;
  for (size_t i = 0; i < count; ++i) {
    uint64_t bits = (i + 1 + (stream << 32)) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    bits ^= bits >> 31;
    int64_t value = low + int64_t(bits >> 32) % (high - low + 1 - skips_zero);
    values[i] = T(double(uint32_t(bits) % one_in ? 0 : value + (skips_zero && value >= 0)));
  }
  check(cudaMemcpy(device, values, count * sizeof(T), cudaMemcpyHostToDevice));
  delete[] values;
  return device;
}

// The casts are for pointers that the kernel declares with another element type, such as float4.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t shared_bytes, Arguments... arguments) {
  kernel<<<grid, block, shared_bytes>>>((Parameters)arguments...);
  check(cudaGetLastError());
}

template <class T, size_t N>
bool differs(const char* name, T* device, const double (&expected)[N], size_t first, size_t stride) {
  size_t count = first + (N - 1) * stride + 1, wrong = 0;
  T* values = new T[count];
  check(cudaMemcpy(values, device, count * sizeof(T), cudaMemcpyDeviceToHost));
  for (size_t i = 0, at = first; i < N; ++i, at += stride) {
    double got = double(values[at]), want = expected[i];
    if (got == want || (std::isnan(got) && std::isnan(want))) continue;
    if (std::isfinite(want) && fabs(got - want) <= 0.0 + 0.0 * fabs(want)) continue;
    if (wrong++ < 5) printf("%s[%zu] is %.9g, expected %.9g\n", name, at, got, want);
  }
  if (wrong) printf("Mismatched elements: %zu / %zu\n", wrong, N);
  delete[] values;
  return wrong;
}

const double expected_output0[] = {
    -14, -2, 6, -8, 12, -14, 12, -10, 6, 2, 10, -18, -12, 14, 10, 14, 18, 18, -8, 4, 14, -6, 26, 8,
    16, -6, -10, 10, 30, -14, 0, 10, -2, -8, -18, 0, 32, -44, -4, 26, -20, -4, -10, -10, 2, 38, 18,
    28, 12, -22, -30, 8, 2, 12, 6, -2, -4, -18, 0, 0, 14, 6, 36, 14
};

}  // namespace host

int main() {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_input0 = host::input<__nv_fp8_e5m2>(16384, 0, -1, 1, 1);
  auto d_input1 = host::input<__nv_fp8_e5m2>(256, 1, -1, 1, 1);
  auto d_output0 = host::allocate<__nv_bfloat16>(64);
  host::launch(matmul_kernel, dim3(4, 1, 1), dim3(32, 16, 1), 0, d_output0, d_input0, d_input1);
  host::check(cudaDeviceSynchronize());
  if (host::differs("output0", d_output0, host::expected_output0, 0, 1)) return 1;
  puts("the output is right");
}
