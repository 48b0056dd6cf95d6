// Unscheduled tvmscript: all threads of TOPI's GPU scan share its local variables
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
extern "C" __global__ void __launch_bounds__(1024) main_kernel(float* __restrict__ data_buf_ptr, float* __restrict__ output_buf_ptr);
extern "C" __global__ void __launch_bounds__(1024) main_kernel_1(int* __restrict__ buffer_ptr, int* __restrict__ buffer_1_ptr, int* __restrict__ buffer_2_ptr, float* __restrict__ output_buf_ptr, int v);
extern "C" __global__ void main_kernel_2(float* __restrict__ output_buf_ptr);
extern "C" __global__ void __launch_bounds__(1024) main_kernel_3(int* __restrict__ buffer_ptr, int* __restrict__ buffer_1_ptr, int* __restrict__ buffer_2_ptr, float* __restrict__ buffer_3_ptr, float* __restrict__ output_buf_ptr, int v);
extern "C" __global__ void __launch_bounds__(1024) main_kernel(float* __restrict__ data_buf_ptr, float* __restrict__ output_buf_ptr) {
  if (((int)threadIdx.x) < 8) {
    output_buf_ptr[((int)threadIdx.x)] = data_buf_ptr[((int)threadIdx.x)];
  }
}

extern "C" __global__ void __launch_bounds__(1024) main_kernel_1(int* __restrict__ buffer_ptr, int* __restrict__ buffer_1_ptr, int* __restrict__ buffer_2_ptr, float* __restrict__ output_buf_ptr, int v) {
  int cse_v1 = (2 << v);
  int rmod = (7 % ((2 << v) * 1024));
  int rdiv = (7 / ((2 << v) * 1024));
  int cse_v3 = (((((((2 << v) * 1024) >= 0) && (rmod >= 0)) || ((((2 << v) * 1024) < 0) && (rmod <= 0))) ? rdiv : (rdiv - 1)) + 1);
  int rmod_1 = (7 % ((2 << v) * 1024));
  int rdiv_1 = (7 / ((2 << v) * 1024));
  int rmod_2 = (((int)blockIdx.x) % (((((((2 << v) * 1024) >= 0) && (rmod_1 >= 0)) || ((((2 << v) * 1024) < 0) && (rmod_1 <= 0))) ? rdiv_1 : (rdiv_1 - 1)) + 1));
  int rmod_3 = (7 % ((2 << v) * 1024));
  int rdiv_2 = (7 / ((2 << v) * 1024));
  int rmod_4 = (7 % ((2 << v) * 1024));
  int rdiv_3 = (7 / ((2 << v) * 1024));
  int rmod_5 = (7 % ((2 << v) * 1024));
  int rdiv_4 = (7 / ((2 << v) * 1024));
  buffer_ptr[0] = ((2 << v) * (((((((((((((2 << v) * 1024) >= 0) && (rmod_3 >= 0)) || ((((2 << v) * 1024) < 0) && (rmod_3 <= 0))) ? rdiv_2 : (rdiv_2 - 1)) + 1) >= 0) && (rmod_2 >= 0)) || (((((((((2 << v) * 1024) >= 0) && (rmod_4 >= 0)) || ((((2 << v) * 1024) < 0) && (rmod_4 <= 0))) ? rdiv_3 : (rdiv_3 - 1)) + 1) < 0) && (rmod_2 <= 0))) ? rmod_2 : (rmod_2 + (((((((2 << v) * 1024) >= 0) && (rmod_5 >= 0)) || ((((2 << v) * 1024) < 0) && (rmod_5 <= 0))) ? rdiv_4 : (rdiv_4 - 1)) + 1))) * 1024) + ((int)threadIdx.x)));  // <-- the fault is here
  if (buffer_ptr[0] < 8) {
    buffer_1_ptr[0] = (((2 << v) >> 1) + buffer_ptr[0]);
    buffer_2_ptr[0] = min((buffer_ptr[0] + (2 << v)), 8);
    if (buffer_1_ptr[0] < 8) {
      int rmod_6 = (7 % ((2 << v) * 1024));
      int rdiv_5 = (7 / ((2 << v) * 1024));
      int rmod_7 = (((int)blockIdx.x) % (((((((2 << v) * 1024) >= 0) && (rmod_6 >= 0)) || ((((2 << v) * 1024) < 0) && (rmod_6 <= 0))) ? rdiv_5 : (rdiv_5 - 1)) + 1));
      int rmod_8 = (7 % ((2 << v) * 1024));
      int rdiv_6 = (7 / ((2 << v) * 1024));
      int rdiv_7 = (((int)blockIdx.x) / (((((((2 << v) * 1024) >= 0) && (rmod_8 >= 0)) || ((((2 << v) * 1024) < 0) && (rmod_8 <= 0))) ? rdiv_6 : (rdiv_6 - 1)) + 1));
      int rmod_9 = (7 % ((2 << v) * 1024));
      int rdiv_8 = (7 / ((2 << v) * 1024));
      int rmod_10 = (7 % ((2 << v) * 1024));
      int rdiv_9 = (7 / ((2 << v) * 1024));
      int cse_v5 = ((((((((((((2 << v) * 1024) >= 0) && (rmod_9 >= 0)) || ((((2 << v) * 1024) < 0) && (rmod_9 <= 0))) ? rdiv_8 : (rdiv_8 - 1)) + 1) >= 0) && (rmod_7 >= 0)) || (((((((((2 << v) * 1024) >= 0) && (rmod_10 >= 0)) || ((((2 << v) * 1024) < 0) && (rmod_10 <= 0))) ? rdiv_9 : (rdiv_9 - 1)) + 1) < 0) && (rmod_7 <= 0))) ? rdiv_7 : (rdiv_7 - 1)) * 8);
      int rmod_11 = (7 % ((2 << v) * 1024));
      int rdiv_10 = (7 / ((2 << v) * 1024));
      int rmod_12 = (((int)blockIdx.x) % (((((((2 << v) * 1024) >= 0) && (rmod_11 >= 0)) || ((((2 << v) * 1024) < 0) && (rmod_11 <= 0))) ? rdiv_10 : (rdiv_10 - 1)) + 1));
      int rmod_13 = (7 % ((2 << v) * 1024));
      int rdiv_11 = (7 / ((2 << v) * 1024));
      int rdiv_12 = (((int)blockIdx.x) / (((((((2 << v) * 1024) >= 0) && (rmod_13 >= 0)) || ((((2 << v) * 1024) < 0) && (rmod_13 <= 0))) ? rdiv_11 : (rdiv_11 - 1)) + 1));
      int rmod_14 = (7 % ((2 << v) * 1024));
      int rdiv_13 = (7 / ((2 << v) * 1024));
      int rmod_15 = (7 % ((2 << v) * 1024));
      int rdiv_14 = (7 / ((2 << v) * 1024));
      int rmod_16 = (7 % ((2 << v) * 1024));
      int rdiv_15 = (7 / ((2 << v) * 1024));
      int rmod_17 = (((int)blockIdx.x) % (((((((2 << v) * 1024) >= 0) && (rmod_16 >= 0)) || ((((2 << v) * 1024) < 0) && (rmod_16 <= 0))) ? rdiv_15 : (rdiv_15 - 1)) + 1));
      int rmod_18 = (7 % ((2 << v) * 1024));
      int rdiv_16 = (7 / ((2 << v) * 1024));
      int rdiv_17 = (((int)blockIdx.x) / (((((((2 << v) * 1024) >= 0) && (rmod_18 >= 0)) || ((((2 << v) * 1024) < 0) && (rmod_18 <= 0))) ? rdiv_16 : (rdiv_16 - 1)) + 1));
      int rmod_19 = (7 % ((2 << v) * 1024));
      int rdiv_18 = (7 / ((2 << v) * 1024));
      int rmod_20 = (7 % ((2 << v) * 1024));
      int rdiv_19 = (7 / ((2 << v) * 1024));
      int rmod_21 = (7 % ((2 << v) * 1024));
      int rdiv_20 = (7 / ((2 << v) * 1024));
      int rmod_22 = (((int)blockIdx.x) % (((((((2 << v) * 1024) >= 0) && (rmod_21 >= 0)) || ((((2 << v) * 1024) < 0) && (rmod_21 <= 0))) ? rdiv_20 : (rdiv_20 - 1)) + 1));
      int rmod_23 = (7 % ((2 << v) * 1024));
      int rdiv_21 = (7 / ((2 << v) * 1024));
      int rdiv_22 = (((int)blockIdx.x) / (((((((2 << v) * 1024) >= 0) && (rmod_23 >= 0)) || ((((2 << v) * 1024) < 0) && (rmod_23 <= 0))) ? rdiv_21 : (rdiv_21 - 1)) + 1));
      int rmod_24 = (7 % ((2 << v) * 1024));
      int rdiv_23 = (7 / ((2 << v) * 1024));
      int rmod_25 = (7 % ((2 << v) * 1024));
      int rdiv_24 = (7 / ((2 << v) * 1024));
      output_buf_ptr[((((((((((((((2 << v) * 1024) >= 0) && (rmod_24 >= 0)) || ((((2 << v) * 1024) < 0) && (rmod_24 <= 0))) ? rdiv_23 : (rdiv_23 - 1)) + 1) >= 0) && (rmod_22 >= 0)) || (((((((((2 << v) * 1024) >= 0) && (rmod_25 >= 0)) || ((((2 << v) * 1024) < 0) && (rmod_25 <= 0))) ? rdiv_24 : (rdiv_24 - 1)) + 1) < 0) && (rmod_22 <= 0))) ? rdiv_22 : (rdiv_22 - 1)) * 8) + buffer_2_ptr[0]) - 1)] = (output_buf_ptr[((((((((((((((2 << v) * 1024) >= 0) && (rmod_14 >= 0)) || ((((2 << v) * 1024) < 0) && (rmod_14 <= 0))) ? rdiv_13 : (rdiv_13 - 1)) + 1) >= 0) && (rmod_12 >= 0)) || (((((((((2 << v) * 1024) >= 0) && (rmod_15 >= 0)) || ((((2 << v) * 1024) < 0) && (rmod_15 <= 0))) ? rdiv_14 : (rdiv_14 - 1)) + 1) < 0) && (rmod_12 <= 0))) ? rdiv_12 : (rdiv_12 - 1)) * 8) + buffer_2_ptr[0]) - 1)] + output_buf_ptr[((((((((((((((2 << v) * 1024) >= 0) && (rmod_19 >= 0)) || ((((2 << v) * 1024) < 0) && (rmod_19 <= 0))) ? rdiv_18 : (rdiv_18 - 1)) + 1) >= 0) && (rmod_17 >= 0)) || (((((((((2 << v) * 1024) >= 0) && (rmod_20 >= 0)) || ((((2 << v) * 1024) < 0) && (rmod_20 <= 0))) ? rdiv_19 : (rdiv_19 - 1)) + 1) < 0) && (rmod_17 <= 0))) ? rdiv_17 : (rdiv_17 - 1)) * 8) + buffer_1_ptr[0]) - 1)]);
    }
  }
}

extern "C" __global__ void main_kernel_2(float* __restrict__ output_buf_ptr) {
  output_buf_ptr[7] = 0x0p+0f/*0.000000e+00*/;
}

extern "C" __global__ void __launch_bounds__(1024) main_kernel_3(int* __restrict__ buffer_ptr, int* __restrict__ buffer_1_ptr, int* __restrict__ buffer_2_ptr, float* __restrict__ buffer_3_ptr, float* __restrict__ output_buf_ptr, int v) {
  int cse_v2 = (2 << (2 - v));
  int rmod = (7 % ((2 << (2 - v)) * 1024));
  int rdiv = (7 / ((2 << (2 - v)) * 1024));
  int cse_v4 = (((((((2 << (2 - v)) * 1024) >= 0) && (rmod >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod <= 0))) ? rdiv : (rdiv - 1)) + 1);
  int rmod_1 = (7 % ((2 << (2 - v)) * 1024));
  int rdiv_1 = (7 / ((2 << (2 - v)) * 1024));
  int rmod_2 = (((int)blockIdx.x) % (((((((2 << (2 - v)) * 1024) >= 0) && (rmod_1 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_1 <= 0))) ? rdiv_1 : (rdiv_1 - 1)) + 1));
  int rmod_3 = (7 % ((2 << (2 - v)) * 1024));
  int rdiv_2 = (7 / ((2 << (2 - v)) * 1024));
  int rmod_4 = (7 % ((2 << (2 - v)) * 1024));
  int rdiv_3 = (7 / ((2 << (2 - v)) * 1024));
  int rmod_5 = (7 % ((2 << (2 - v)) * 1024));
  int rdiv_4 = (7 / ((2 << (2 - v)) * 1024));
  buffer_ptr[0] = ((2 << (2 - v)) * (((((((((((((2 << (2 - v)) * 1024) >= 0) && (rmod_3 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_3 <= 0))) ? rdiv_2 : (rdiv_2 - 1)) + 1) >= 0) && (rmod_2 >= 0)) || (((((((((2 << (2 - v)) * 1024) >= 0) && (rmod_4 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_4 <= 0))) ? rdiv_3 : (rdiv_3 - 1)) + 1) < 0) && (rmod_2 <= 0))) ? rmod_2 : (rmod_2 + (((((((2 << (2 - v)) * 1024) >= 0) && (rmod_5 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_5 <= 0))) ? rdiv_4 : (rdiv_4 - 1)) + 1))) * 1024) + ((int)threadIdx.x)));
  if (buffer_ptr[0] < 8) {
    buffer_1_ptr[0] = (((2 << (2 - v)) >> 1) + buffer_ptr[0]);
    buffer_2_ptr[0] = min((buffer_ptr[0] + (2 << (2 - v))), 8);
    if (buffer_1_ptr[0] < 8) {
      int rmod_6 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_5 = (7 / ((2 << (2 - v)) * 1024));
      int rmod_7 = (((int)blockIdx.x) % (((((((2 << (2 - v)) * 1024) >= 0) && (rmod_6 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_6 <= 0))) ? rdiv_5 : (rdiv_5 - 1)) + 1));
      int rmod_8 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_6 = (7 / ((2 << (2 - v)) * 1024));
      int rdiv_7 = (((int)blockIdx.x) / (((((((2 << (2 - v)) * 1024) >= 0) && (rmod_8 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_8 <= 0))) ? rdiv_6 : (rdiv_6 - 1)) + 1));
      int rmod_9 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_8 = (7 / ((2 << (2 - v)) * 1024));
      int rmod_10 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_9 = (7 / ((2 << (2 - v)) * 1024));
      int cse_v6 = ((((((((((((2 << (2 - v)) * 1024) >= 0) && (rmod_9 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_9 <= 0))) ? rdiv_8 : (rdiv_8 - 1)) + 1) >= 0) && (rmod_7 >= 0)) || (((((((((2 << (2 - v)) * 1024) >= 0) && (rmod_10 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_10 <= 0))) ? rdiv_9 : (rdiv_9 - 1)) + 1) < 0) && (rmod_7 <= 0))) ? rdiv_7 : (rdiv_7 - 1)) * 8);
      int rmod_11 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_10 = (7 / ((2 << (2 - v)) * 1024));
      int rmod_12 = (((int)blockIdx.x) % (((((((2 << (2 - v)) * 1024) >= 0) && (rmod_11 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_11 <= 0))) ? rdiv_10 : (rdiv_10 - 1)) + 1));
      int rmod_13 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_11 = (7 / ((2 << (2 - v)) * 1024));
      int rdiv_12 = (((int)blockIdx.x) / (((((((2 << (2 - v)) * 1024) >= 0) && (rmod_13 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_13 <= 0))) ? rdiv_11 : (rdiv_11 - 1)) + 1));
      int rmod_14 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_13 = (7 / ((2 << (2 - v)) * 1024));
      int rmod_15 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_14 = (7 / ((2 << (2 - v)) * 1024));
      buffer_3_ptr[0] = output_buf_ptr[((((((((((((((2 << (2 - v)) * 1024) >= 0) && (rmod_14 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_14 <= 0))) ? rdiv_13 : (rdiv_13 - 1)) + 1) >= 0) && (rmod_12 >= 0)) || (((((((((2 << (2 - v)) * 1024) >= 0) && (rmod_15 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_15 <= 0))) ? rdiv_14 : (rdiv_14 - 1)) + 1) < 0) && (rmod_12 <= 0))) ? rdiv_12 : (rdiv_12 - 1)) * 8) + buffer_1_ptr[0]) - 1)];
      int rmod_16 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_15 = (7 / ((2 << (2 - v)) * 1024));
      int rmod_17 = (((int)blockIdx.x) % (((((((2 << (2 - v)) * 1024) >= 0) && (rmod_16 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_16 <= 0))) ? rdiv_15 : (rdiv_15 - 1)) + 1));
      int rmod_18 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_16 = (7 / ((2 << (2 - v)) * 1024));
      int rdiv_17 = (((int)blockIdx.x) / (((((((2 << (2 - v)) * 1024) >= 0) && (rmod_18 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_18 <= 0))) ? rdiv_16 : (rdiv_16 - 1)) + 1));
      int rmod_19 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_18 = (7 / ((2 << (2 - v)) * 1024));
      int rmod_20 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_19 = (7 / ((2 << (2 - v)) * 1024));
      int rmod_21 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_20 = (7 / ((2 << (2 - v)) * 1024));
      int rmod_22 = (((int)blockIdx.x) % (((((((2 << (2 - v)) * 1024) >= 0) && (rmod_21 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_21 <= 0))) ? rdiv_20 : (rdiv_20 - 1)) + 1));
      int rmod_23 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_21 = (7 / ((2 << (2 - v)) * 1024));
      int rdiv_22 = (((int)blockIdx.x) / (((((((2 << (2 - v)) * 1024) >= 0) && (rmod_23 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_23 <= 0))) ? rdiv_21 : (rdiv_21 - 1)) + 1));
      int rmod_24 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_23 = (7 / ((2 << (2 - v)) * 1024));
      int rmod_25 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_24 = (7 / ((2 << (2 - v)) * 1024));
      output_buf_ptr[((((((((((((((2 << (2 - v)) * 1024) >= 0) && (rmod_24 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_24 <= 0))) ? rdiv_23 : (rdiv_23 - 1)) + 1) >= 0) && (rmod_22 >= 0)) || (((((((((2 << (2 - v)) * 1024) >= 0) && (rmod_25 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_25 <= 0))) ? rdiv_24 : (rdiv_24 - 1)) + 1) < 0) && (rmod_22 <= 0))) ? rdiv_22 : (rdiv_22 - 1)) * 8) + buffer_1_ptr[0]) - 1)] = output_buf_ptr[((((((((((((((2 << (2 - v)) * 1024) >= 0) && (rmod_19 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_19 <= 0))) ? rdiv_18 : (rdiv_18 - 1)) + 1) >= 0) && (rmod_17 >= 0)) || (((((((((2 << (2 - v)) * 1024) >= 0) && (rmod_20 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_20 <= 0))) ? rdiv_19 : (rdiv_19 - 1)) + 1) < 0) && (rmod_17 <= 0))) ? rdiv_17 : (rdiv_17 - 1)) * 8) + buffer_2_ptr[0]) - 1)];
      int rmod_26 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_25 = (7 / ((2 << (2 - v)) * 1024));
      int rmod_27 = (((int)blockIdx.x) % (((((((2 << (2 - v)) * 1024) >= 0) && (rmod_26 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_26 <= 0))) ? rdiv_25 : (rdiv_25 - 1)) + 1));
      int rmod_28 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_26 = (7 / ((2 << (2 - v)) * 1024));
      int rdiv_27 = (((int)blockIdx.x) / (((((((2 << (2 - v)) * 1024) >= 0) && (rmod_28 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_28 <= 0))) ? rdiv_26 : (rdiv_26 - 1)) + 1));
      int rmod_29 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_28 = (7 / ((2 << (2 - v)) * 1024));
      int rmod_30 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_29 = (7 / ((2 << (2 - v)) * 1024));
      int rmod_31 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_30 = (7 / ((2 << (2 - v)) * 1024));
      int rmod_32 = (((int)blockIdx.x) % (((((((2 << (2 - v)) * 1024) >= 0) && (rmod_31 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_31 <= 0))) ? rdiv_30 : (rdiv_30 - 1)) + 1));
      int rmod_33 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_31 = (7 / ((2 << (2 - v)) * 1024));
      int rdiv_32 = (((int)blockIdx.x) / (((((((2 << (2 - v)) * 1024) >= 0) && (rmod_33 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_33 <= 0))) ? rdiv_31 : (rdiv_31 - 1)) + 1));
      int rmod_34 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_33 = (7 / ((2 << (2 - v)) * 1024));
      int rmod_35 = (7 % ((2 << (2 - v)) * 1024));
      int rdiv_34 = (7 / ((2 << (2 - v)) * 1024));
      output_buf_ptr[((((((((((((((2 << (2 - v)) * 1024) >= 0) && (rmod_34 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_34 <= 0))) ? rdiv_33 : (rdiv_33 - 1)) + 1) >= 0) && (rmod_32 >= 0)) || (((((((((2 << (2 - v)) * 1024) >= 0) && (rmod_35 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_35 <= 0))) ? rdiv_34 : (rdiv_34 - 1)) + 1) < 0) && (rmod_32 <= 0))) ? rdiv_32 : (rdiv_32 - 1)) * 8) + buffer_2_ptr[0]) - 1)] = (output_buf_ptr[((((((((((((((2 << (2 - v)) * 1024) >= 0) && (rmod_29 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_29 <= 0))) ? rdiv_28 : (rdiv_28 - 1)) + 1) >= 0) && (rmod_27 >= 0)) || (((((((((2 << (2 - v)) * 1024) >= 0) && (rmod_30 >= 0)) || ((((2 << (2 - v)) * 1024) < 0) && (rmod_30 <= 0))) ? rdiv_29 : (rdiv_29 - 1)) + 1) < 0) && (rmod_27 <= 0))) ? rdiv_27 : (rdiv_27 - 1)) * 8) + buffer_2_ptr[0]) - 1)] + buffer_3_ptr[0]);
    }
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

const double expected_output_buf[] = {
    0, 1, 7, 9, 11, 2, 4, 10
};

}  // namespace host

int main() {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_data_buf = host::input<float>(8, 0, -9, 9, 1);
  auto d_output_buf = host::allocate<float>(8);
  auto d_buffer = host::allocate<int32_t>(1);
  auto d_buffer_1 = host::allocate<int32_t>(1);
  auto d_buffer_2 = host::allocate<int32_t>(1);
  auto d_buffer_ = host::allocate<int32_t>(1);
  auto d_buffer_1_ = host::allocate<int32_t>(1);
  auto d_buffer_2_ = host::allocate<int32_t>(1);
  auto d_buffer_3 = host::allocate<float>(1);
  host::launch(main_kernel, dim3(1, 1, 1), dim3(1024, 1, 1), 0, d_data_buf, d_output_buf);
  host::launch(main_kernel_1, dim3(1, 1, 1), dim3(1024, 1, 1), 0, d_buffer, d_buffer_1, d_buffer_2, d_output_buf, int32_t(0));
  host::launch(main_kernel_1, dim3(1, 1, 1), dim3(1024, 1, 1), 0, d_buffer, d_buffer_1, d_buffer_2, d_output_buf, int32_t(1));
  host::launch(main_kernel_1, dim3(1, 1, 1), dim3(1024, 1, 1), 0, d_buffer, d_buffer_1, d_buffer_2, d_output_buf, int32_t(2));
  host::launch(main_kernel_2, dim3(1, 1, 1), dim3(1, 1, 1), 0, d_output_buf);
  host::launch(main_kernel_3, dim3(1, 1, 1), dim3(1024, 1, 1), 0, d_buffer_, d_buffer_1_, d_buffer_2_, d_buffer_3, d_output_buf, int32_t(0));
  host::launch(main_kernel_3, dim3(1, 1, 1), dim3(1024, 1, 1), 0, d_buffer_, d_buffer_1_, d_buffer_2_, d_buffer_3, d_output_buf, int32_t(1));
  host::launch(main_kernel_3, dim3(1, 1, 1), dim3(1024, 1, 1), 0, d_buffer_, d_buffer_1_, d_buffer_2_, d_buffer_3, d_output_buf, int32_t(2));
  host::check(cudaDeviceSynchronize());
  if (host::differs("output_buf", d_output_buf, host::expected_output_buf, 0, 1)) return 1;
  puts("the output is right");
  puts("not tested: a GPU need not show this fault, and this one did not");
  return 125;
}
