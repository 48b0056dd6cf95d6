// Plain R.cumprod of (4, 16) has a data race on CUDA
//
//   nvcc -arch=sm_90a --use_fast_math -lineinfo repro.cu -o repro && ./repro
//
// Exit status: 1 for the fault, and otherwise 125, since a GPU need not show it.

#include <cuda_fp16.h>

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
extern "C" __global__ void __launch_bounds__(1024) cumprod_kernel(float* __restrict__ data_buf_ptr, float* __restrict__ output_buf_ptr);
extern "C" __global__ void __launch_bounds__(1024) cumprod_kernel_1(int* __restrict__ _ptr, int* __restrict__ _ptr_1, int* __restrict__ _ptr_2, float* __restrict__ output_buf_ptr, int64_t v);
extern "C" __global__ void cumprod_kernel_2(float* __restrict__ output_buf_ptr);
extern "C" __global__ void __launch_bounds__(1024) cumprod_kernel_3(int* __restrict__ _ptr, int* __restrict__ _ptr_1, int* __restrict__ _ptr_2, float* __restrict__ _ptr_3, float* __restrict__ output_buf_ptr, int64_t v);
extern "C" __global__ void __launch_bounds__(1024) cumprod_kernel_4(float* __restrict__ T_multiply_ptr, float* __restrict__ data_buf_ptr, float* __restrict__ output_buf_ptr);
extern "C" __global__ void __launch_bounds__(1024) cumprod_kernel(float* __restrict__ data_buf_ptr, float* __restrict__ output_buf_ptr) {
  if (((int)threadIdx.x) < 16) {
    int cse_v2 = ((((int)blockIdx.x) * 16) + ((int)threadIdx.x));
    output_buf_ptr[((((int)blockIdx.x) * 16) + ((int)threadIdx.x))] = data_buf_ptr[((((int)blockIdx.x) * 16) + ((int)threadIdx.x))];
  }
}

extern "C" __global__ void __launch_bounds__(1024) cumprod_kernel_1(int* __restrict__ _ptr, int* __restrict__ _ptr_1, int* __restrict__ _ptr_2, float* __restrict__ output_buf_ptr, int64_t v) {
  int64_t cse_v1 = ((int64_t)2 << v);
  int64_t rmod = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
  int64_t rdiv = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
  int64_t cse_v4 = (((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod <= (int64_t)0))) ? rdiv : (rdiv - (int64_t)1));
  int64_t rmod_1 = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
  int64_t rdiv_1 = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
  int64_t cse_v5 = ((((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod_1 >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod_1 <= (int64_t)0))) ? rdiv_1 : (rdiv_1 - (int64_t)1)) + (int64_t)1);
  int64_t rmod_2 = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
  int64_t rdiv_2 = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
  int64_t rmod_3 = (((int64_t)blockIdx.x) % ((((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod_2 >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod_2 <= (int64_t)0))) ? rdiv_2 : (rdiv_2 - (int64_t)1)) + (int64_t)1));
  int64_t rmod_4 = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
  int64_t rdiv_3 = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
  int64_t rmod_5 = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
  int64_t rdiv_4 = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
  int64_t rmod_6 = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
  int64_t rdiv_5 = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
  _ptr[0] = ((int)(((int64_t)2 << v) * ((((((((((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod_4 >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod_4 <= (int64_t)0))) ? rdiv_3 : (rdiv_3 - (int64_t)1)) + (int64_t)1) >= (int64_t)0) && (rmod_3 >= (int64_t)0)) || ((((((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod_5 >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod_5 <= (int64_t)0))) ? rdiv_4 : (rdiv_4 - (int64_t)1)) + (int64_t)1) < (int64_t)0) && (rmod_3 <= (int64_t)0))) ? rmod_3 : (rmod_3 + ((((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod_6 >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod_6 <= (int64_t)0))) ? rdiv_5 : (rdiv_5 - (int64_t)1)) + (int64_t)1))) * (int64_t)1024) + ((int64_t)((int)threadIdx.x)))));  // <-- the fault is here
  if (_ptr[0] < 16) {
    _ptr_1[0] = ((int)((((int64_t)2 << v) >> (int64_t)1) + ((int64_t)_ptr[0])));
    _ptr_2[0] = ((int)min((((int64_t)_ptr[0]) + ((int64_t)2 << v)), (int64_t)16));
    if (_ptr_1[0] < 16) {
      int64_t rmod_7 = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
      int64_t rdiv_6 = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
      int64_t rmod_8 = (((int64_t)blockIdx.x) % ((((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod_7 >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod_7 <= (int64_t)0))) ? rdiv_6 : (rdiv_6 - (int64_t)1)) + (int64_t)1));
      int64_t rmod_9 = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
      int64_t rdiv_7 = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
      int64_t rdiv_8 = (((int64_t)blockIdx.x) / ((((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod_9 >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod_9 <= (int64_t)0))) ? rdiv_7 : (rdiv_7 - (int64_t)1)) + (int64_t)1));
      int64_t rmod_10 = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
      int64_t rdiv_9 = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
      int64_t rmod_11 = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
      int64_t rdiv_10 = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
      int64_t cse_v8 = (((((((((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod_10 >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod_10 <= (int64_t)0))) ? rdiv_9 : (rdiv_9 - (int64_t)1)) + (int64_t)1) >= (int64_t)0) && (rmod_8 >= (int64_t)0)) || ((((((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod_11 >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod_11 <= (int64_t)0))) ? rdiv_10 : (rdiv_10 - (int64_t)1)) + (int64_t)1) < (int64_t)0) && (rmod_8 <= (int64_t)0))) ? rdiv_8 : (rdiv_8 - (int64_t)1)) * (int64_t)16);
      int64_t rmod_12 = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
      int64_t rdiv_11 = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
      int64_t rmod_13 = (((int64_t)blockIdx.x) % ((((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod_12 >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod_12 <= (int64_t)0))) ? rdiv_11 : (rdiv_11 - (int64_t)1)) + (int64_t)1));
      int64_t rmod_14 = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
      int64_t rdiv_12 = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
      int64_t rdiv_13 = (((int64_t)blockIdx.x) / ((((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod_14 >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod_14 <= (int64_t)0))) ? rdiv_12 : (rdiv_12 - (int64_t)1)) + (int64_t)1));
      int64_t rmod_15 = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
      int64_t rdiv_14 = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
      int64_t rmod_16 = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
      int64_t rdiv_15 = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
      int64_t rmod_17 = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
      int64_t rdiv_16 = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
      int64_t rmod_18 = (((int64_t)blockIdx.x) % ((((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod_17 >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod_17 <= (int64_t)0))) ? rdiv_16 : (rdiv_16 - (int64_t)1)) + (int64_t)1));
      int64_t rmod_19 = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
      int64_t rdiv_17 = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
      int64_t rdiv_18 = (((int64_t)blockIdx.x) / ((((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod_19 >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod_19 <= (int64_t)0))) ? rdiv_17 : (rdiv_17 - (int64_t)1)) + (int64_t)1));
      int64_t rmod_20 = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
      int64_t rdiv_19 = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
      int64_t rmod_21 = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
      int64_t rdiv_20 = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
      int64_t rmod_22 = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
      int64_t rdiv_21 = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
      int64_t rmod_23 = (((int64_t)blockIdx.x) % ((((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod_22 >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod_22 <= (int64_t)0))) ? rdiv_21 : (rdiv_21 - (int64_t)1)) + (int64_t)1));
      int64_t rmod_24 = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
      int64_t rdiv_22 = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
      int64_t rdiv_23 = (((int64_t)blockIdx.x) / ((((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod_24 >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod_24 <= (int64_t)0))) ? rdiv_22 : (rdiv_22 - (int64_t)1)) + (int64_t)1));
      int64_t rmod_25 = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
      int64_t rdiv_24 = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
      int64_t rmod_26 = ((int64_t)15 % (((int64_t)2 << v) * (int64_t)1024));
      int64_t rdiv_25 = ((int64_t)15 / (((int64_t)2 << v) * (int64_t)1024));
      output_buf_ptr[(((((((((((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod_25 >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod_25 <= (int64_t)0))) ? rdiv_24 : (rdiv_24 - (int64_t)1)) + (int64_t)1) >= (int64_t)0) && (rmod_23 >= (int64_t)0)) || ((((((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod_26 >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod_26 <= (int64_t)0))) ? rdiv_25 : (rdiv_25 - (int64_t)1)) + (int64_t)1) < (int64_t)0) && (rmod_23 <= (int64_t)0))) ? rdiv_23 : (rdiv_23 - (int64_t)1)) * (int64_t)16) + ((int64_t)_ptr_2[0])) - (int64_t)1)] = (output_buf_ptr[(((((((((((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod_15 >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod_15 <= (int64_t)0))) ? rdiv_14 : (rdiv_14 - (int64_t)1)) + (int64_t)1) >= (int64_t)0) && (rmod_13 >= (int64_t)0)) || ((((((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod_16 >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod_16 <= (int64_t)0))) ? rdiv_15 : (rdiv_15 - (int64_t)1)) + (int64_t)1) < (int64_t)0) && (rmod_13 <= (int64_t)0))) ? rdiv_13 : (rdiv_13 - (int64_t)1)) * (int64_t)16) + ((int64_t)_ptr_2[0])) - (int64_t)1)] * output_buf_ptr[(((((((((((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod_20 >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod_20 <= (int64_t)0))) ? rdiv_19 : (rdiv_19 - (int64_t)1)) + (int64_t)1) >= (int64_t)0) && (rmod_18 >= (int64_t)0)) || ((((((((((int64_t)2 << v) * (int64_t)1024) >= (int64_t)0) && (rmod_21 >= (int64_t)0)) || (((((int64_t)2 << v) * (int64_t)1024) < (int64_t)0) && (rmod_21 <= (int64_t)0))) ? rdiv_20 : (rdiv_20 - (int64_t)1)) + (int64_t)1) < (int64_t)0) && (rmod_18 <= (int64_t)0))) ? rdiv_18 : (rdiv_18 - (int64_t)1)) * (int64_t)16) + ((int64_t)_ptr_1[0])) - (int64_t)1)]);
    }
  }
}

extern "C" __global__ void cumprod_kernel_2(float* __restrict__ output_buf_ptr) {
  output_buf_ptr[((((int)blockIdx.x) * 16) + 15)] = 0x1p+0f/*1.000000e+00*/;
}

extern "C" __global__ void __launch_bounds__(1024) cumprod_kernel_3(int* __restrict__ _ptr, int* __restrict__ _ptr_1, int* __restrict__ _ptr_2, float* __restrict__ _ptr_3, float* __restrict__ output_buf_ptr, int64_t v) {
  int64_t cse_v3 = ((int64_t)2 << ((int64_t)3 - v));
  int64_t rmod = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
  int64_t rdiv = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
  int64_t cse_v6 = (((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod <= (int64_t)0))) ? rdiv : (rdiv - (int64_t)1));
  int64_t rmod_1 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
  int64_t rdiv_1 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
  int64_t cse_v7 = ((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_1 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_1 <= (int64_t)0))) ? rdiv_1 : (rdiv_1 - (int64_t)1)) + (int64_t)1);
  int64_t rmod_2 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
  int64_t rdiv_2 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
  int64_t rmod_3 = (((int64_t)blockIdx.x) % ((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_2 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_2 <= (int64_t)0))) ? rdiv_2 : (rdiv_2 - (int64_t)1)) + (int64_t)1));
  int64_t rmod_4 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
  int64_t rdiv_3 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
  int64_t rmod_5 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
  int64_t rdiv_4 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
  int64_t rmod_6 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
  int64_t rdiv_5 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
  _ptr[0] = ((int)(((int64_t)2 << ((int64_t)3 - v)) * ((((((((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_4 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_4 <= (int64_t)0))) ? rdiv_3 : (rdiv_3 - (int64_t)1)) + (int64_t)1) >= (int64_t)0) && (rmod_3 >= (int64_t)0)) || ((((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_5 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_5 <= (int64_t)0))) ? rdiv_4 : (rdiv_4 - (int64_t)1)) + (int64_t)1) < (int64_t)0) && (rmod_3 <= (int64_t)0))) ? rmod_3 : (rmod_3 + ((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_6 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_6 <= (int64_t)0))) ? rdiv_5 : (rdiv_5 - (int64_t)1)) + (int64_t)1))) * (int64_t)1024) + ((int64_t)((int)threadIdx.x)))));
  if (_ptr[0] < 16) {
    _ptr_1[0] = ((int)((((int64_t)2 << ((int64_t)3 - v)) >> (int64_t)1) + ((int64_t)_ptr[0])));
    _ptr_2[0] = ((int)min((((int64_t)_ptr[0]) + ((int64_t)2 << ((int64_t)3 - v))), (int64_t)16));
    if (_ptr_1[0] < 16) {
      int64_t rmod_7 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_6 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rmod_8 = (((int64_t)blockIdx.x) % ((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_7 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_7 <= (int64_t)0))) ? rdiv_6 : (rdiv_6 - (int64_t)1)) + (int64_t)1));
      int64_t rmod_9 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_7 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_8 = (((int64_t)blockIdx.x) / ((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_9 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_9 <= (int64_t)0))) ? rdiv_7 : (rdiv_7 - (int64_t)1)) + (int64_t)1));
      int64_t rmod_10 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_9 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rmod_11 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_10 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t cse_v9 = (((((((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_10 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_10 <= (int64_t)0))) ? rdiv_9 : (rdiv_9 - (int64_t)1)) + (int64_t)1) >= (int64_t)0) && (rmod_8 >= (int64_t)0)) || ((((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_11 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_11 <= (int64_t)0))) ? rdiv_10 : (rdiv_10 - (int64_t)1)) + (int64_t)1) < (int64_t)0) && (rmod_8 <= (int64_t)0))) ? rdiv_8 : (rdiv_8 - (int64_t)1)) * (int64_t)16);
      int64_t rmod_12 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_11 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rmod_13 = (((int64_t)blockIdx.x) % ((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_12 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_12 <= (int64_t)0))) ? rdiv_11 : (rdiv_11 - (int64_t)1)) + (int64_t)1));
      int64_t rmod_14 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_12 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_13 = (((int64_t)blockIdx.x) / ((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_14 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_14 <= (int64_t)0))) ? rdiv_12 : (rdiv_12 - (int64_t)1)) + (int64_t)1));
      int64_t rmod_15 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_14 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rmod_16 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_15 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      _ptr_3[0] = output_buf_ptr[(((((((((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_15 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_15 <= (int64_t)0))) ? rdiv_14 : (rdiv_14 - (int64_t)1)) + (int64_t)1) >= (int64_t)0) && (rmod_13 >= (int64_t)0)) || ((((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_16 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_16 <= (int64_t)0))) ? rdiv_15 : (rdiv_15 - (int64_t)1)) + (int64_t)1) < (int64_t)0) && (rmod_13 <= (int64_t)0))) ? rdiv_13 : (rdiv_13 - (int64_t)1)) * (int64_t)16) + ((int64_t)_ptr_1[0])) - (int64_t)1)];
      int64_t rmod_17 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_16 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rmod_18 = (((int64_t)blockIdx.x) % ((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_17 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_17 <= (int64_t)0))) ? rdiv_16 : (rdiv_16 - (int64_t)1)) + (int64_t)1));
      int64_t rmod_19 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_17 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_18 = (((int64_t)blockIdx.x) / ((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_19 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_19 <= (int64_t)0))) ? rdiv_17 : (rdiv_17 - (int64_t)1)) + (int64_t)1));
      int64_t rmod_20 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_19 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rmod_21 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_20 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rmod_22 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_21 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rmod_23 = (((int64_t)blockIdx.x) % ((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_22 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_22 <= (int64_t)0))) ? rdiv_21 : (rdiv_21 - (int64_t)1)) + (int64_t)1));
      int64_t rmod_24 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_22 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_23 = (((int64_t)blockIdx.x) / ((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_24 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_24 <= (int64_t)0))) ? rdiv_22 : (rdiv_22 - (int64_t)1)) + (int64_t)1));
      int64_t rmod_25 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_24 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rmod_26 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_25 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      output_buf_ptr[(((((((((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_25 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_25 <= (int64_t)0))) ? rdiv_24 : (rdiv_24 - (int64_t)1)) + (int64_t)1) >= (int64_t)0) && (rmod_23 >= (int64_t)0)) || ((((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_26 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_26 <= (int64_t)0))) ? rdiv_25 : (rdiv_25 - (int64_t)1)) + (int64_t)1) < (int64_t)0) && (rmod_23 <= (int64_t)0))) ? rdiv_23 : (rdiv_23 - (int64_t)1)) * (int64_t)16) + ((int64_t)_ptr_1[0])) - (int64_t)1)] = output_buf_ptr[(((((((((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_20 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_20 <= (int64_t)0))) ? rdiv_19 : (rdiv_19 - (int64_t)1)) + (int64_t)1) >= (int64_t)0) && (rmod_18 >= (int64_t)0)) || ((((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_21 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_21 <= (int64_t)0))) ? rdiv_20 : (rdiv_20 - (int64_t)1)) + (int64_t)1) < (int64_t)0) && (rmod_18 <= (int64_t)0))) ? rdiv_18 : (rdiv_18 - (int64_t)1)) * (int64_t)16) + ((int64_t)_ptr_2[0])) - (int64_t)1)];
      int64_t rmod_27 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_26 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rmod_28 = (((int64_t)blockIdx.x) % ((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_27 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_27 <= (int64_t)0))) ? rdiv_26 : (rdiv_26 - (int64_t)1)) + (int64_t)1));
      int64_t rmod_29 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_27 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_28 = (((int64_t)blockIdx.x) / ((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_29 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_29 <= (int64_t)0))) ? rdiv_27 : (rdiv_27 - (int64_t)1)) + (int64_t)1));
      int64_t rmod_30 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_29 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rmod_31 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_30 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rmod_32 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_31 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rmod_33 = (((int64_t)blockIdx.x) % ((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_32 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_32 <= (int64_t)0))) ? rdiv_31 : (rdiv_31 - (int64_t)1)) + (int64_t)1));
      int64_t rmod_34 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_32 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_33 = (((int64_t)blockIdx.x) / ((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_34 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_34 <= (int64_t)0))) ? rdiv_32 : (rdiv_32 - (int64_t)1)) + (int64_t)1));
      int64_t rmod_35 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_34 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rmod_36 = ((int64_t)15 % (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      int64_t rdiv_35 = ((int64_t)15 / (((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024));
      output_buf_ptr[(((((((((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_35 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_35 <= (int64_t)0))) ? rdiv_34 : (rdiv_34 - (int64_t)1)) + (int64_t)1) >= (int64_t)0) && (rmod_33 >= (int64_t)0)) || ((((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_36 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_36 <= (int64_t)0))) ? rdiv_35 : (rdiv_35 - (int64_t)1)) + (int64_t)1) < (int64_t)0) && (rmod_33 <= (int64_t)0))) ? rdiv_33 : (rdiv_33 - (int64_t)1)) * (int64_t)16) + ((int64_t)_ptr_2[0])) - (int64_t)1)] = (output_buf_ptr[(((((((((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_30 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_30 <= (int64_t)0))) ? rdiv_29 : (rdiv_29 - (int64_t)1)) + (int64_t)1) >= (int64_t)0) && (rmod_28 >= (int64_t)0)) || ((((((((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) >= (int64_t)0) && (rmod_31 >= (int64_t)0)) || (((((int64_t)2 << ((int64_t)3 - v)) * (int64_t)1024) < (int64_t)0) && (rmod_31 <= (int64_t)0))) ? rdiv_30 : (rdiv_30 - (int64_t)1)) + (int64_t)1) < (int64_t)0) && (rmod_28 <= (int64_t)0))) ? rdiv_28 : (rdiv_28 - (int64_t)1)) * (int64_t)16) + ((int64_t)_ptr_2[0])) - (int64_t)1)] * _ptr_3[0]);
    }
  }
}

extern "C" __global__ void __launch_bounds__(1024) cumprod_kernel_4(float* __restrict__ T_multiply_ptr, float* __restrict__ data_buf_ptr, float* __restrict__ output_buf_ptr) {
  if (((int)threadIdx.x) < 64) {
    T_multiply_ptr[((int)threadIdx.x)] = (data_buf_ptr[((int)threadIdx.x)] * output_buf_ptr[((int)threadIdx.x)]);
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

template <class T, size_t N> T* given(const double (&numbers)[N]) {
  T *values = new T[N], *device = allocate<T>(N);
  for (size_t i = 0; i < N; ++i) values[i] = T(numbers[i]);
  check(cudaMemcpy(device, values, N * sizeof(T), cudaMemcpyHostToDevice));
  delete[] values;
  return device;
}

const double given_input0[] = {
    2, 1, 1, 1, -1, 1, 1, -1, 1, -1, 1, -1, 1, -1, -1, 2, 1, -1, -1, 1, -1, -1, -1, -1, -1, 2, 1,
    -1, 1, -1, 1, 1, 1, -1, 1, -1, 1, -1, 2, -1, -1, -1, 1, 1, -1, 1, -1, -1, 2, 1, 2, 1, 2, 1, 1,
    -1, 2, -1, 2, -1, 2, 2, 1, 1
};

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
    2, 2, 2, 2, -2, -2, -2, 2, 2, -2, -2, 2, 2, -2, 2, 4, 1, -1, 1, 1, -1, 1, -1, 1, -1, -2, -2, 2,
    2, -2, -2, -2, 1, -1, -1, 1, 1, -1, -2, 2, -2, 2, 2, 2, -2, -2, 2, -2, 2, 2, 4, 4, 8, 8, 8, -8,
    -16, 16, 32, -32, -64, -128, -128, -128
};

}  // namespace host

int main() {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_input0 = host::given<float>(host::given_input0);
  auto d_output0 = host::allocate<float>(64);
  auto d_output_buf = host::allocate<float>(64);
  auto d__ = host::allocate<int32_t>(1);
  auto d___ = host::allocate<int32_t>(1);
  auto d____ = host::allocate<int32_t>(1);
  auto d_____ = host::allocate<int32_t>(1);
  auto d______ = host::allocate<int32_t>(1);
  auto d_______ = host::allocate<int32_t>(1);
  auto d________ = host::allocate<float>(1);
  host::launch(cumprod_kernel, dim3(4, 1, 1), dim3(1024, 1, 1), 0, d_input0, d_output_buf);
  host::launch(cumprod_kernel_1, dim3(4, 1, 1), dim3(1024, 1, 1), 0, d__, d___, d____, d_output_buf, int64_t(0));
  host::launch(cumprod_kernel_1, dim3(4, 1, 1), dim3(1024, 1, 1), 0, d__, d___, d____, d_output_buf, int64_t(1));
  host::launch(cumprod_kernel_1, dim3(4, 1, 1), dim3(1024, 1, 1), 0, d__, d___, d____, d_output_buf, int64_t(2));
  host::launch(cumprod_kernel_1, dim3(4, 1, 1), dim3(1024, 1, 1), 0, d__, d___, d____, d_output_buf, int64_t(3));
  host::launch(cumprod_kernel_2, dim3(4, 1, 1), dim3(1, 1, 1), 0, d_output_buf);
  host::launch(cumprod_kernel_3, dim3(4, 1, 1), dim3(1024, 1, 1), 0, d_____, d______, d_______, d________, d_output_buf, int64_t(0));
  host::launch(cumprod_kernel_3, dim3(4, 1, 1), dim3(1024, 1, 1), 0, d_____, d______, d_______, d________, d_output_buf, int64_t(1));
  host::launch(cumprod_kernel_3, dim3(4, 1, 1), dim3(1024, 1, 1), 0, d_____, d______, d_______, d________, d_output_buf, int64_t(2));
  host::launch(cumprod_kernel_3, dim3(4, 1, 1), dim3(1024, 1, 1), 0, d_____, d______, d_______, d________, d_output_buf, int64_t(3));
  host::launch(cumprod_kernel_4, dim3(1, 1, 1), dim3(1024, 1, 1), 0, d_output0, d_input0, d_output_buf);
  host::check(cudaDeviceSynchronize());
  if (host::differs("output0", d_output0, host::expected_output0, 0, 1)) return 1;
  puts("the output is right");
  puts("not tested: a GPU need not show this fault, and this one did not");
  return 125;
}
