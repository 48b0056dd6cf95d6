// Plain R.cumsum of (65536, 2) cannot be launched on CUDA
//
//   nvcc -arch=sm_90a --use_fast_math -lineinfo repro.cu -o repro && ./repro
//
// Exit status: 1 for the fault, 0 without it, 125 where it cannot be tested.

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
extern "C" __global__ void __launch_bounds__(128) gpu_2d_continuous_cumsum_kernel(float* __restrict__ A_ptr, float* __restrict__ Out_ptr, float* __restrict__ Tmp_ptr, int64_t cse_v11, int64_t m, int64_t n);
extern "C" __global__ void __launch_bounds__(128) gpu_2d_continuous_cumsum_kernel_1(float* __restrict__ Tmp_ptr, int64_t cse_v11, int64_t cse_v23, int64_t cse_v30, int64_t i, int64_t m, int64_t n);
extern "C" __global__ void __launch_bounds__(128) gpu_2d_continuous_cumsum_kernel_2(float* __restrict__ Tmp_ptr, int64_t cse_v11, int64_t cse_v36, int64_t cse_v37, int64_t cse_v40, int64_t cse_v42, int64_t m, int64_t n);
extern "C" __global__ void __launch_bounds__(128) gpu_2d_continuous_cumsum_kernel_3(float* __restrict__ Out_ptr, float* __restrict__ Tmp_ptr, int64_t cse_v11, int64_t m, int64_t n);
extern "C" __global__ void __launch_bounds__(128) gpu_2d_continuous_cumsum_kernel(float* __restrict__ A_ptr, float* __restrict__ Out_ptr, float* __restrict__ Tmp_ptr, int64_t cse_v11, int64_t m, int64_t n) {
  alignas(64) float local_buf_ptr[4];
  __shared__ alignas(64) float shared_buf_ptr[512];
  int64_t cse_v2 = (((int64_t)threadIdx.y) * (int64_t)128);
  int64_t cse_v3 = (((int64_t)threadIdx.x) * (int64_t)4);
  int64_t cse_v21 = (((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4));
  int64_t tx_idx = (((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4));
  int64_t cse_v4 = (((int64_t)blockIdx.y) * n);
  int64_t cse_v27 = ((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4)) + (((int64_t)blockIdx.y) * n));
  for (int64_t i_s = (int64_t)0; i_s < (int64_t)4; ++i_s) {
    float condval;
    if (((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4)) + i_s) < n) {
      condval = A_ptr[(((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4)) + (((int64_t)blockIdx.y) * n)) + i_s)];
    } else {
      condval = 0x0p+0f/*0.000000e+00*/;
    }
    local_buf_ptr[i_s] = condval;
  }
  local_buf_ptr[1] = (local_buf_ptr[1] + local_buf_ptr[0]);
  local_buf_ptr[2] = (local_buf_ptr[2] + local_buf_ptr[1]);
  local_buf_ptr[3] = (local_buf_ptr[3] + local_buf_ptr[2]);
  int64_t cse_v12 = ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4));
  *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4))) = *(float4*)(local_buf_ptr + 0);
  int64_t idx = ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4));
  __syncthreads();
  if ((int64_t)1 <= ((int64_t)threadIdx.x)) {
    float4 __1;
      float4 v_ = *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)));
      float4 v__1 = make_float4(shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)1)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)1)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)1)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)1)]);
      __1.x = (v_.x+v__1.x);
      __1.y = (v_.y+v__1.y);
      __1.z = (v_.z+v__1.z);
      __1.w = (v_.w+v__1.w);
    *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4))) = __1;
  }
  int64_t idx_1 = ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4));
  __syncthreads();
  if ((int64_t)2 <= ((int64_t)threadIdx.x)) {
    float4 __2;
      float4 v__2 = *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)));
      float4 v__3 = make_float4(shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)5)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)5)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)5)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)5)]);
      __2.x = (v__2.x+v__3.x);
      __2.y = (v__2.y+v__3.y);
      __2.z = (v__2.z+v__3.z);
      __2.w = (v__2.w+v__3.w);
    *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4))) = __2;
  }
  int64_t idx_2 = ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4));
  __syncthreads();
  if ((int64_t)4 <= ((int64_t)threadIdx.x)) {
    float4 __3;
      float4 v__4 = *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)));
      float4 v__5 = make_float4(shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)13)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)13)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)13)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)13)]);
      __3.x = (v__4.x+v__5.x);
      __3.y = (v__4.y+v__5.y);
      __3.z = (v__4.z+v__5.z);
      __3.w = (v__4.w+v__5.w);
    *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4))) = __3;
  }
  int64_t idx_3 = ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4));
  __syncthreads();
  if ((int64_t)8 <= ((int64_t)threadIdx.x)) {
    float4 __4;
      float4 v__6 = *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)));
      float4 v__7 = make_float4(shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)29)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)29)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)29)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)29)]);
      __4.x = (v__6.x+v__7.x);
      __4.y = (v__6.y+v__7.y);
      __4.z = (v__6.z+v__7.z);
      __4.w = (v__6.w+v__7.w);
    *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4))) = __4;
  }
  int64_t idx_4 = ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4));
  __syncthreads();
  if ((int64_t)16 <= ((int64_t)threadIdx.x)) {
    float4 __5;
      float4 v__8 = *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)));
      float4 v__9 = make_float4(shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)61)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)61)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)61)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)61)]);
      __5.x = (v__8.x+v__9.x);
      __5.y = (v__8.y+v__9.y);
      __5.z = (v__8.z+v__9.z);
      __5.w = (v__8.w+v__9.w);
    *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4))) = __5;
  }
  __syncthreads();
  if (((int64_t)threadIdx.y) == (int64_t)0) {
    int64_t cse_v13 = ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)128);
    int64_t idx_5 = ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)128);
    float4 __6;
      float4 v__10 = *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)128));
      float4 v__11 = make_float4(shared_buf_ptr[127], shared_buf_ptr[127], shared_buf_ptr[127], shared_buf_ptr[127]);
      __6.x = (v__10.x+v__11.x);
      __6.y = (v__10.y+v__11.y);
      __6.z = (v__10.z+v__11.z);
      __6.w = (v__10.w+v__11.w);
    *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)128)) = __6;
  }
  __syncthreads();
  if (((int64_t)threadIdx.y) == (int64_t)0) {
    int64_t cse_v14 = ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)256);
    int64_t idx_6 = ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)256);
    float4 __7;
      float4 v__12 = *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)256));
      float4 v__13 = make_float4(shared_buf_ptr[255], shared_buf_ptr[255], shared_buf_ptr[255], shared_buf_ptr[255]);
      __7.x = (v__12.x+v__13.x);
      __7.y = (v__12.y+v__13.y);
      __7.z = (v__12.z+v__13.z);
      __7.w = (v__12.w+v__13.w);
    *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)256)) = __7;
  }
  __syncthreads();
  if (((int64_t)threadIdx.y) == (int64_t)0) {
    int64_t cse_v15 = ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)384);
    int64_t idx_7 = ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)384);
    float4 __8;
      float4 v__14 = *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)384));
      float4 v__15 = make_float4(shared_buf_ptr[383], shared_buf_ptr[383], shared_buf_ptr[383], shared_buf_ptr[383]);
      __8.x = (v__14.x+v__15.x);
      __8.y = (v__14.y+v__15.y);
      __8.z = (v__14.z+v__15.z);
      __8.w = (v__14.w+v__15.w);
    *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)384)) = __8;
  }
  longlong4 idx_8 = make_longlong4((((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)))+((int64_t)1*0), (((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)))+((int64_t)1*1), (((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)))+((int64_t)1*2), (((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)))+((int64_t)1*3));
  __syncthreads();
  for (int64_t i_s_1 = (int64_t)0; i_s_1 < (int64_t)4; ++i_s_1) {
    if (((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4)) + i_s_1) < n) {
      Out_ptr[(((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4)) + (((int64_t)blockIdx.y) * n)) + i_s_1)] = shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) + i_s_1)];
    }
  }
  if ((((int64_t)threadIdx.x) == (int64_t)0) && (((int64_t)threadIdx.y) == (int64_t)0)) {
    Tmp_ptr[((((int64_t)blockIdx.y) * n) + ((int64_t)blockIdx.x))] = shared_buf_ptr[511];
  }
}

extern "C" __global__ void __launch_bounds__(128) gpu_2d_continuous_cumsum_kernel_1(float* __restrict__ Tmp_ptr, int64_t cse_v11, int64_t cse_v23, int64_t cse_v30, int64_t i, int64_t m, int64_t n) {
  alignas(64) float local_buf_ptr[4];
  __shared__ alignas(64) float shared_buf_ptr[512];
  int64_t cse_v6 = (((int64_t)threadIdx.y) * (int64_t)128);
  int64_t cse_v7 = (((int64_t)threadIdx.x) * (int64_t)4);
  int64_t cse_v24 = (((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4));
  int64_t tx_idx = (((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4));
  int64_t cse_v8 = (((int64_t)blockIdx.y) * n);
  int64_t cse_v31 = (((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4)) + (((int64_t)blockIdx.y) * n)) + (i * cse_v11));
  for (int64_t i_s = (int64_t)0; i_s < (int64_t)4; ++i_s) {
    float condval;
    if (((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4)) + i_s) <= cse_v23) {
      condval = Tmp_ptr[((((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4)) + (((int64_t)blockIdx.y) * n)) + (i * cse_v11)) + i_s)];
    } else {
      condval = 0x0p+0f/*0.000000e+00*/;
    }
    local_buf_ptr[i_s] = condval;
  }
  local_buf_ptr[1] = (local_buf_ptr[1] + local_buf_ptr[0]);
  local_buf_ptr[2] = (local_buf_ptr[2] + local_buf_ptr[1]);
  local_buf_ptr[3] = (local_buf_ptr[3] + local_buf_ptr[2]);
  int64_t cse_v17 = ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4));
  *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4))) = *(float4*)(local_buf_ptr + 0);
  int64_t idx = ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4));
  __syncthreads();
  if ((int64_t)1 <= ((int64_t)threadIdx.x)) {
    float4 __1;
      float4 v_ = *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)));
      float4 v__1 = make_float4(shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)1)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)1)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)1)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)1)]);
      __1.x = (v_.x+v__1.x);
      __1.y = (v_.y+v__1.y);
      __1.z = (v_.z+v__1.z);
      __1.w = (v_.w+v__1.w);
    *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4))) = __1;
  }
  int64_t idx_1 = ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4));
  __syncthreads();
  if ((int64_t)2 <= ((int64_t)threadIdx.x)) {
    float4 __2;
      float4 v__2 = *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)));
      float4 v__3 = make_float4(shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)5)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)5)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)5)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)5)]);
      __2.x = (v__2.x+v__3.x);
      __2.y = (v__2.y+v__3.y);
      __2.z = (v__2.z+v__3.z);
      __2.w = (v__2.w+v__3.w);
    *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4))) = __2;
  }
  int64_t idx_2 = ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4));
  __syncthreads();
  if ((int64_t)4 <= ((int64_t)threadIdx.x)) {
    float4 __3;
      float4 v__4 = *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)));
      float4 v__5 = make_float4(shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)13)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)13)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)13)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)13)]);
      __3.x = (v__4.x+v__5.x);
      __3.y = (v__4.y+v__5.y);
      __3.z = (v__4.z+v__5.z);
      __3.w = (v__4.w+v__5.w);
    *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4))) = __3;
  }
  int64_t idx_3 = ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4));
  __syncthreads();
  if ((int64_t)8 <= ((int64_t)threadIdx.x)) {
    float4 __4;
      float4 v__6 = *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)));
      float4 v__7 = make_float4(shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)29)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)29)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)29)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)29)]);
      __4.x = (v__6.x+v__7.x);
      __4.y = (v__6.y+v__7.y);
      __4.z = (v__6.z+v__7.z);
      __4.w = (v__6.w+v__7.w);
    *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4))) = __4;
  }
  int64_t idx_4 = ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4));
  __syncthreads();
  if ((int64_t)16 <= ((int64_t)threadIdx.x)) {
    float4 __5;
      float4 v__8 = *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)));
      float4 v__9 = make_float4(shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)61)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)61)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)61)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)61)]);
      __5.x = (v__8.x+v__9.x);
      __5.y = (v__8.y+v__9.y);
      __5.z = (v__8.z+v__9.z);
      __5.w = (v__8.w+v__9.w);
    *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4))) = __5;
  }
  __syncthreads();
  if (((int64_t)threadIdx.y) == (int64_t)0) {
    int64_t cse_v18 = ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)128);
    int64_t idx_5 = ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)128);
    float4 __6;
      float4 v__10 = *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)128));
      float4 v__11 = make_float4(shared_buf_ptr[127], shared_buf_ptr[127], shared_buf_ptr[127], shared_buf_ptr[127]);
      __6.x = (v__10.x+v__11.x);
      __6.y = (v__10.y+v__11.y);
      __6.z = (v__10.z+v__11.z);
      __6.w = (v__10.w+v__11.w);
    *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)128)) = __6;
  }
  __syncthreads();
  if (((int64_t)threadIdx.y) == (int64_t)0) {
    int64_t cse_v19 = ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)256);
    int64_t idx_6 = ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)256);
    float4 __7;
      float4 v__12 = *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)256));
      float4 v__13 = make_float4(shared_buf_ptr[255], shared_buf_ptr[255], shared_buf_ptr[255], shared_buf_ptr[255]);
      __7.x = (v__12.x+v__13.x);
      __7.y = (v__12.y+v__13.y);
      __7.z = (v__12.z+v__13.z);
      __7.w = (v__12.w+v__13.w);
    *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)256)) = __7;
  }
  __syncthreads();
  if (((int64_t)threadIdx.y) == (int64_t)0) {
    int64_t cse_v20 = ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)384);
    int64_t idx_7 = ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)384);
    float4 __8;
      float4 v__14 = *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)384));
      float4 v__15 = make_float4(shared_buf_ptr[383], shared_buf_ptr[383], shared_buf_ptr[383], shared_buf_ptr[383]);
      __8.x = (v__14.x+v__15.x);
      __8.y = (v__14.y+v__15.y);
      __8.z = (v__14.z+v__15.z);
      __8.w = (v__14.w+v__15.w);
    *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)384)) = __8;
  }
  longlong4 idx_8 = make_longlong4((((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)))+((int64_t)1*0), (((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)))+((int64_t)1*1), (((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)))+((int64_t)1*2), (((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)))+((int64_t)1*3));
  __syncthreads();
  for (int64_t i_s_1 = (int64_t)0; i_s_1 < (int64_t)4; ++i_s_1) {
    if (((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4)) + i_s_1) <= cse_v23) {
      Tmp_ptr[((((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4)) + (((int64_t)blockIdx.y) * n)) + (i * cse_v11)) + i_s_1)] = shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) + i_s_1)];
    }
  }
  if ((((int64_t)threadIdx.x) == (int64_t)0) && (((int64_t)threadIdx.y) == (int64_t)0)) {
    Tmp_ptr[(((((int64_t)blockIdx.y) * n) + ((i + (int64_t)1) * cse_v11)) + ((int64_t)blockIdx.x))] = shared_buf_ptr[511];
  }
}

extern "C" __global__ void __launch_bounds__(128) gpu_2d_continuous_cumsum_kernel_2(float* __restrict__ Tmp_ptr, int64_t cse_v11, int64_t cse_v36, int64_t cse_v37, int64_t cse_v40, int64_t cse_v42, int64_t m, int64_t n) {
  for (int64_t i = (int64_t)0; i < (int64_t)4; ++i) {
    int64_t cse_v25 = (((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (i * (int64_t)32));
    int64_t cse_v28 = ((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (i * (int64_t)32)) + ((int64_t)threadIdx.x));
    int64_t idx = ((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (i * (int64_t)32)) + ((int64_t)threadIdx.x));
    if (((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (i * (int64_t)32)) + ((int64_t)threadIdx.x)) <= cse_v40) {
      int64_t cse_v9 = (((int64_t)blockIdx.y) * n);
      int64_t cse_v41 = ((((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (i * (int64_t)32)) + (((int64_t)blockIdx.y) * n)) + (cse_v37 * cse_v11)) + ((int64_t)threadIdx.x));
      float condval;
      if ((int64_t)0 < ((int64_t)blockIdx.x)) {
        condval = Tmp_ptr[((((((int64_t)blockIdx.y) * n) + (cse_v36 * cse_v11)) + ((int64_t)blockIdx.x)) - (int64_t)1)];
      } else {
        condval = 0x0p+0f/*0.000000e+00*/;
      }
      Tmp_ptr[((((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (i * (int64_t)32)) + (((int64_t)blockIdx.y) * n)) + (cse_v37 * cse_v11)) + ((int64_t)threadIdx.x))] = (Tmp_ptr[((((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (i * (int64_t)32)) + (((int64_t)blockIdx.y) * n)) + (cse_v37 * cse_v11)) + ((int64_t)threadIdx.x))] + condval);
    }
  }
}

extern "C" __global__ void __launch_bounds__(128) gpu_2d_continuous_cumsum_kernel_3(float* __restrict__ Out_ptr, float* __restrict__ Tmp_ptr, int64_t cse_v11, int64_t m, int64_t n) {
  for (int64_t i = (int64_t)0; i < (int64_t)4; ++i) {
    int64_t cse_v26 = (((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (i * (int64_t)32));
    int64_t cse_v29 = ((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (i * (int64_t)32)) + ((int64_t)threadIdx.x));
    int64_t idx = ((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (i * (int64_t)32)) + ((int64_t)threadIdx.x));
    if (((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (i * (int64_t)32)) + ((int64_t)threadIdx.x)) < n) {
      int64_t cse_v10 = (((int64_t)blockIdx.y) * n);
      int64_t cse_v32 = (((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (i * (int64_t)32)) + (((int64_t)blockIdx.y) * n)) + ((int64_t)threadIdx.x));
      float condval;
      if ((int64_t)0 < ((int64_t)blockIdx.x)) {
        condval = Tmp_ptr[(((((int64_t)blockIdx.y) * n) + ((int64_t)blockIdx.x)) - (int64_t)1)];
      } else {
        condval = 0x0p+0f/*0.000000e+00*/;
      }
      Out_ptr[(((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (i * (int64_t)32)) + (((int64_t)blockIdx.y) * n)) + ((int64_t)threadIdx.x))] = (Out_ptr[(((((((int64_t)blockIdx.x) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (i * (int64_t)32)) + (((int64_t)blockIdx.y) * n)) + ((int64_t)threadIdx.x))] + condval);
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

const double expected_output0[] = {
    1, 1, -1, -7, 5, 1, 5, 15, 9, 10, -2, -2, 6, 3, 5, 5, -5, -3, 9, 1, 1, -2, 2, -5, 2, 12, 8, -1,
    -7, 13, -8, 7, 5, -7, 3, 11, 9, -12, 6, -6, -1, 9, 8, -4, -8, 16, -9, 4, -1, 15, -2, -16, -2, 3,
    4, 14, -4, -6, -9, 16, 1, 10, -3, 12, -8, 9, 3, -9, -5, -1, -3, 0, -3, -4, 5, 10, -4, 9, -2, -2,
    -4, 0, -9, 16, -7, 6, -7, -1, -1, 6, 8, -16, -2, 7, 5, 9, -6, -13, -1, 7, 4, -2, -9, 0, 9, 5, 4,
    -12, 7, 2, -3, 16, -1, -2, -1, -2, -2, 2, 9, -6, -4, -10, 4, 11, 7, 0, -9, -6, 1, 2, -9, 10, 3,
    18, 2, 5, 6, -2, 1, -5, -8, -10, -2, -11, 9, -8, -8, -15, 4, 10, 9, 6, 2, 1, -7, -1, -7, 7, 4,
    -10, -3, -5, -2, -5, -6, 6, 4, -4, 3, -6, 2, -5, 1, -2, -9, -10, 6, -2, -9, 4, 3, 7, -4, 1, -4,
    2, -7, -9, -2, -6, 4, -9, -3, -1, 3, 2, -3, -2, 7, -6, 3, 12, 1, -8, -8, -8, 2, -1, -6, 11, 2,
    9, -7, -9, -6, 1, 2, 8, -1, -9, -9, 13, 8, 1, 4, 12, -7, 0, -1, 3, 1, -11, -6, 1, 7, 12, 8, -1,
    5, 7, 1, -13, -7, 2, 9, -8, -4, -4, -7, -1, -3, 16, -9, 0, -5, -1, -1, 13, -8, 5, 9, 7, 5, -10,
    8, 5, 2, 1, -2, 13, 2, 7, 8, -8, 9, 4, -3, 5, -5, 13, -3, 10, 9, -7, -4, 1, 8, 4, 7, -14, 9, 11,
    -9, -2, -4, 6, -5, -3, 8, 1, -6, 0, -5, 7, 5, -3, 2, 12, 8, -14, 4, -13, 7, 0, 8, 6, -5, -9, -7,
    -5, -4, 0, 4, 0, -8, -4, -2, -11, 4, 7, 5, 13, -7, 16, -5, 3, -5, 13, -9, 2, 6, 17, 6, 12, -5,
    3, -5, 9, -4, 12, -3, 0, 8, -12, 6, 8, 7, -5, 1, -13, -2, 1, -9, 11, 4, 10, 6, 9, 9, 8, -4, 11,
    7, 11, -6, -2, -3, -6, -7, -3, 7, -5, -2, 10, -5, -6, -8, 8, -7, 5, -9, 4, -7, 0, 4, 4, 2, 14,
    -8, -6, 8, -11, 9, 5, -3, 3, 8, -8, -2, -16, -4, -10, 7, 4, -8, 13, 8, 4, -5, 1, -5, -5, -3, 9,
    7, 9, -9, 0, -5, -2, 6, 1, 8, -14, -2, 3, -5, 12, -7, 9, 1, 1, 8, -9, -9, 8, 1, 10, 6, -14, 3,
    3, -1, 7, 9, -15, -7, 14, 3, -13, 6, -7, -6, -15, 2, 3, 2, 11, 2, 15, 4, -11, 9, 9, 2, -10, -2,
    -2, -1, -4, -4, 11, -3, -8, 2, 10, -3, 3, 4, -8, -4, -12, 9, -8, 6, 13, -8, 17, -9, -15, 4, 2,
    -3, -12, 9, 1, -9, -17, -1, -3, -7, 5, 8, 1, 1, 8, -6, -14, -8, -8, -2, -16, 2, 1, -1, 8, -8, 4,
    6, -7, 4, -18, -9, -6, -9, -1, -6, 3, 1, 8, -4, 2, -9, -2, 9, -5, 3, 6, 3, 1, -3, 4, 7, 1, -7,
    7, -3, -2, -7, 5, -3, -5, 3, 6, -4, 0, 2, 14, 7, -1, -7, 11, 3, -2, -9, -2, 9, 1, -9, 9, 6, 5,
    -4, 1, 4, -1, 5, 2, -4, 9, 6, -17, -8, -2, -9, -10, -3, 1, -2, 12, 1, 7, 6, 1, -5, 1, -2, -3,
    -4, 4, 2, 8, -5, 8, 4, 5, 4, 4, 6, -5, -4, 10, 6, 0, 8, 1, 7, -8, 2, -15, -7, -3, -9, -4, -6,
    -4, 6, -3, 2, 11, -4, 3, 5, 10, 4, 13, -3, -7, -2, 11, -8, -6, -2, -11, 3, -5, 2, 5, 6, -4, -7,
    -9, 3, -14, -5, 0, -4, 0, 1, 2, -7, -4, -8, -6, 7, -13, -7, 7, -8, 6, -7, 8, -7, -13, -3, 0, -8,
    6, 6, 8, 1, 14, 8, 5, 7, -1, 6, -1, -4, 3, 3, -4, 4, -1, 8, 4, 5, -1, 8, -13, 6, -4, 9, -5, 6,
    12, -8, -10, -3, 11, -3, -5, -7, -2, -2, 11, -7, 0, -4, 1, 1, 15, 5, 6, 4, 0, 9, -2, 5, 5, -4,
    -7, -7, -9, -7, 13, 4, -1, 9, -13, -8, 9, -8, 1, -8, 2, 6, 15, -2, 0, 5, 14, 9, -10, 2, 9, 4, 2,
    -4, 1, -3, -4, 6, -2, -5, 9, 9, -14, 3, 3, -3, -6, 4, 7, 5, 3, -6, -4, -2, -6, 2, 10, 1, -4, 1,
    6, -2, 5, 6, -3, 3, 6, 1, -1, -2, 9, 6, -1, 9, 0, -1, 6, 3, -5, 7, 5, 9, -7, 7, -7, -6, -1, 6,
    -14, 3, -5, 8, -5, -2, 16, -8, 2, -2, 5, -5, -10, -7, -3, 5, 8, -2, -6, 7, 2, -1, -6, -5, -2, 7,
    1, 8, 6, -6, -3, 2, 15, -8, -13, 1, -7, -1, 7, 9, -11, 8, -7, 4, 1, 3, 5, -9, 0, -2, -1, -2, -9,
    1, -15, -4, -1, 6, -4, 1, -3, -1, -3, 6, -3, 9, -1, 5, -2, 7, 16, -7, 8, -2, 12, 2, 2, 7, 12, 5,
    -8, 6, -9, -4, 1, 8, -14, -4, 5, 1, 7, 1, -1, 6, 14, -3, 8, -3, 2, 4, 4, 2, 1, 8, 16, 7, 3, 2,
    7, 5, -1, -1, -1, 8, -5, -1, -4, -9, -12, 8, -3, -6, 10, 2, -2, -5, -6, -5, -6, -5, 9, 4, -1, 2,
    -14, 7, 13, -8, -1, -5, -12, -2, -7, -3, 1, -1, -15, 8, 1, 6, 4, -9, 3, 2, -15, 8, -3, 5, -12,
    1, -1, 4, 6, 2, 7, -9, 2, -4, -3, -7, -1, -7, -6, -9, -4, 6, -5, -1, 11, 1, 1, -7, 0, -5, -1,
    -3, -12, -1, 1, 1, -9, -6, 2, 1, -3, 5, -3, 3, 13, -1, -11, 7, 3, 2, 6, -5, 5, -1, -2, 7, -11,
    4, 13, -4, -5, 1, -14, -4, -9, -5, -4, -7, 17, 9, -3, 2, 15, -2, -2, -9, -8, -3, 1, -2, 1, -6,
    -9, 1, -8, 8, 1, 4, 1, -3, 16, -2, 0, 2, -10, 9, -7, -7, 0, -4, 4, 9, -9, 8, -7, -6, 5, 8, -14,
    8, 15, -3, -6, 4, 13, -9, -14, 6, 18, -7, 7, 6, 10, -8, -5, 3, -13, 9, 13, -8, 4, 5, 4, -9, -14,
    -2, 2, -8, 10, -2, -2, 6, -14, -2, 5, 7, 12, 4, -14, 9, -1, 7, -2, -7, 1, 3, 8, -8, 11, 4, -11,
    2, 2, -1, -5, 2, 8, 1, 7, -9, 8, 4, -10, -4, -14, 8, 11, 7, 2, 9, 3, -2, -12, 6, -1, 4, 8, 5,
    -9, 9, 8, -1, 3, 5, -12, -3, -16, -4, 14, 8, -14, -6, 8, -9, -6, -5, 2, 4, 11, 2, 3, 4, 12, 6,
    -1, -4, -7, -4, 4, -1, -3, 6, -3, 3, -13, -5, -2, -8, 11, -8, 0, -1, 5, -3, -13, 3, -9, 8, -2,
    7, 12, -7, 11, -7, 4, -2, 6, 8, 9, -5, 4, -6, 0, -8, -16, 2, 1, 7, -8, -3, 11, 2, 12, 8, 0, 1,
    4, 2, 11, 2, 5, 6, -7, 6, 1, -5, -11, 4, 7, -4, -10, 4, 2, 4, 7, 3, -13, 3, 5, 8, -14, 7, -8,
    -1, 2, -7, 10, -3, -6, -5, 1, 7, -11, -4, -11, 5, 1, 3, 2, -3, 6, 4, -13, 7, -14, 2, 8, 1, -2,
    2, -5, -2, 13, -7, -6, 6, -4, -7, 2, 6, 0, -5, 0, -6, -3, 2, 0, -6, -1, 6, 3, -5, -3, -8, 17, 2,
    2, -6, 1, 6, -4, 7, -6, 9, 6, -3, -11, 3, -8, -6, -5, -9, 1, 1, 0, 4, 0, 6, -3, 2, -4, 6, 14,
    -3, 8, 8, 3, -9, -13, 4, 7, -3, 9, 9, 5, 7, 7, -5, -10, -2, 9, -7, 16, -5, 7, -8, -3, -4, 11, 3,
    4, 6, -6, 8, -1, -1, 5, -2, -1, -6, 6, 3, -6, 6, -14, -1, 11, -7, -16, 9, 2, -3, -1, 4, 5, 2,
    -13, -7, 9, -6, -10, -3, 11, -9, -4, -9, -1, 4, 12, -3, -12, 7, -1, -5, 10, 5, 7, -8, 1, 6, -14,
    3, 10, 1, 8, 3, -8, -5, 10, -4, -6, -6, 2, 6, -6, -8, -11, -2, -3, 8, -6, 2, 0, -9, -6, 1, -10,
    -5, 3, -5, -1, 6, 4, -7, -6, 9, -10, -1, -10, -4, 2, -9, 12, 3, 2, 7, -10, 1, -10, -9, -2, 8,
    -9, -9, 1, -8, -13, -6, 9, -2, 11, -9, 3, 2, 10, -2, 0, -1, 14, 2, 13, -7, -6, -3, 0, 8, 6, 4,
    7, -3, -18, -3, 3, -4, -6, -3, -15, 2, -5, 5, -10, -9, 5, 8, -5, -9, -15, -7, -3, -1, 16, -6,
    -4, 1, 3, 7, 5, -1, 2, -2, -5, 5, -17, -5, 0, -8, 11, 3, -12, 4, 1, 1, -1, -6, -2, 9, 0, 7, -11,
    -1, 2, -7, 2, -3, -16, 9, 0, 8, 12, -4, 7, -4, -12, 6, -4, -7, 2, 4, -12, -7, -5, -9, 4, 7, 1,
    -9, -8, -9, 13, -7, 4, 9, 4, 6, -9, 2, -7, -6, -10, 3, -12, -6, -1, 3, -5, 9, 6, -5, -2, 3, -14,
    1, 9, -4, -7, -9, 0, 2, -7, 5, -12, -3, 13, 7, -1, -6, 5, -3, 5, -3, 10, -7, -3, 1, -9, -3, -1,
    4, 6, 4, 2, 6, 10, 7, -2, 2, -2, -1, -5, 9, 5, -9, -4, 3, -2, 9, -8, -3, -2, 4, 1, 9, -9, 4, 2,
    -6, -10, -4, -15, 5, 18, 3, -1, 8, 3, 3, -17, 5, -5, 2, 4, 4, -1, -4, -5, -9, -8, -1, -5, -4,
    -11, -7, -9, 7, 7, -5, -12, -3, 2, -5, 8, -2, -11, -9, -14, 1, -2, 9, -6, 8, 13, -1, -15, 9, -2,
    3, 0, 8, 0, 8, -18, -6, -10, 9, -5, -7, -7, -1, 3, 4, -4, -1, 9, 5, 1, -3, 0, -3, -13, 3, -15,
    3, 4, 7, -1, -3, 3, 5, 14, 7, 11, -7, -3, -2, 14, 8, 12, -5, 0, -1, 8, 7, 8, -5, -1, -8, 13, -5,
    4, 9, -1, -5, 14, -6, -8, 4, -1, 7, -10, 5, 5, 9, 4, -8, -16, 3, 13, 6, -11, -1, 6, 7, -10, 1,
    0, -4, 10, 8, -14, 2, 6, -2, 4, 9, 10, 5, 2, 1, -4, -9, 1, 8, 6, 8, 9, -6, 3, 8, -6, -4, 2, -5,
    -15, -2, 10, -5, 6, 6, 12, 6, -14, 6, 1, -5, 4, -1, 11, -9, -9, -4, 0, -8, -1, -1, -2, 5, -5, 4,
    -13, -5, 10, -3, -10, -3, 14, 6, 3, 7, -7, -9, 5, 9, -5, 1, -10, -7, -7, 5, -7, 8, 4, -8, -11,
    -3, -6, 2, -1, -7, 2, -2, 2, 4, 2, 3, -14, 2, 2, -4, 13, -6, 3, 6, 4, 9, 13, -3, 0, 1, -7, -6,
    -8, 6, -10, 3, 12, -4, -11, -2, -7, -6, -12, -1, 3, 5, -1, 2, 5, -6, 1, 2, -18, 8, 0, -5, -3, 6,
    -9, -2, 9, -6, -10, 1, 1, -9, 0, 8, -4, 3, -7, 9, -5, -9, -2, 5, 1, 1, 9, 1, 6, 4, 11, 9, -6,
    -8, 0, -4, -3, 7, -13, 7, -8, 4, 2, -1, 1, -9, -5, -9, 1, -5, 0, 6, -2, -2, 1, 1, -11, 6, -4, 5,
    -10, 3, -3, 6, -5, 1, -4, 3, 2, -4, 1, -6, -1, -6, 5, -9, -8, -3, -3, -9, 2, -8, 4, -4, -7, -6,
    -5, -6, -3, -6, -9, -2, -9, 7, -1, 5, -3, 8, -10, 8, -2, -1, 4, -9, 6, -4, 8, 6, -10, -5, -6,
    -8, -1, 1, -14, -4, -6, -3, 5, 5, 4, -4, -3, -2, 8, -1, -7, 7, -12, -1, -10, 8, 5, 3, -5, -9,
    -3, 8, -4, 3, -10, -5, -17, 6, 9, 7, -8, -6, 6, 9, 4, -6, 11, -8, -9, -1, -2, -5, 14, -3, 4, 4,
    13, 6, 8, -2, 0, -8, -1, 1, 12, 8, -5, 4, 13, -4, -12, -3, 4, -8, 12, 5, 9, -5, 12, 8, 11, -7,
    4, 6, 11, -2, -4, 2, 8, 9, 16, -6, -6, 4, -3, -2, -3, 3, 7, 2, -4, 3, 8, 9, 13, 5, 2, 5, -16,
    -3, 7, 1, -7, -1, 1, -2, 2, -7, 0, -2, -13, -2, -16, -5, -4, -8, -1, 7, -11, 7, -11, -9, -16, 7,
    14, 9, -18, -6, -10, 7, -2, 2, -10, 1, 0, -8, 1, 1, 5, 9, -5, 3, -15, 5, -6, 6, 16, -5, 13, -9,
    -4, 6, -5, 3, 7, 3, -6, 7, -1, 8, -4, 3, -8, -8, -8, 9, -2, 6, 1, 5, 1, 4, 12, 8, -9, 4, 10, -2,
    10, -1, -9, -6, 2, -8, 2, 2, -7, 3, -1, -2, 3, -1, 9, 2, -7, 3, 5, -1, 14, -1, -9, 8, 0, -9, 0,
    -2, -3, -8, 2, -4, 1, -7, -7, -3, 2, -6, 3, 8, -2, 9, -8, 3, -2, 6, -7, 9, -1, 9, 11, -4, 15, 8,
    5, 8, -3, -5, 5, 7, -7, 3, 17, 2, 13, 6, 2, -6, 4, 6, -15, -5, 12, 2, 1, -7, -14, -3, 4, -3, 2,
    2, 11, 2, -6, -5, -11, -9, -4, -5, 8, -1, -15, 4, -6, -1, -18, 5, 1, 2, -5, -8, -2, -9, 2, 3,
    -3, -4, 14, -9, -12, -3, 6, 3, 11, -2, 0, 5, 3, 8, 9, -6, 2, -4, -9, 3, 0, 7, -4, -2, -13, 7,
    10, -2, -9, -7, -2, -8, 10, 3, -9, 7, 0, -5, -5, -6, -12, -4, 5, 7, -15, 3, -10, -2, -4, -9, 12,
    4, -3, 1, -6, 2, 12, -9, -10, 4, -13, -6, 3, 5, -17, 3, 9, -1, 3, 5, -7, 9, 9, -3, 3, -5, 3, -7,
    6, -4, 3, 2, -4, 9, 11, -1, 17, -2, -2, 9, 9, -9, -8, 5, 12, -7, 5, 8, 2, -9, 3, -6, 3, -3, 13,
    2, -7, 6, 0, -5, 0, -7, -11, -9, 4, -5, 9, -8, 13, 1, 3, 3, -7, -7, 3, -5, 2, 8, -17, -7, 0, 7,
    13, -5, 4, 2, -2, 7, -3, -2, 1, -2, -5, -6, -6, -6, -7, -1, 11, -3, -10, 2, 10, -5, 5, -4, -2,
    -6, -6, 6, 13, 9, -11, 5, -6, -3, 9, 7, 11, 2, 11, -8, -2, -4, 0, 9, -7, -3, -3, 2, -17, 4, 1,
    9, 1, 7, -7, 1, 11, -7, 2, -3, 7, -4, 3, 4, -3, -1, 2, 3, 1, -9, 5, -2, 7, 2, 16, 3, 3, -8, -2,
    5, 8, 8, -14, -4, -12, 1, -10, 4, 6, -9, 6, 5, -4, 2, -3, 1, 16, -7, -10, -2, 4, 8, -11, -1, 12,
    1, -2, 2, 1, -4, -9, 7, 4, -1, -3, -8, 11, 2, 5, -3, -1, -6, 7, -9, 6, 1, -3, 6, 10, -3, -7, 3,
    -7, -9, -5, 6, 2, -6, -1, 7, -11, -7, -2, -8, -7, -9, 0, 8, 17, 3, 0, 6, -3, 5, 4, -7, 0, 5, -8,
    -2, -2, -1, 4, -7, -10, -2, -8, 2, -9, 5, -6, 2, 6, -2, 10, -3, -2, 7, 0, 5, -10, 8, -17, 5, 2,
    -4, -15, 9, 3, 4, -7, 5, 0, -5, 2, 2, 0, -1, 16, 8, 12, 3, -15, 3, -4, 8, 6, -9, -11, 2, -4, -6,
    3, 6, 4, 8, -6, 3, 6, 8, -12, -6, -7, 7, 8, -3, -6, -3, -8, 7, -12, -3, 2, 7, -10, 7, 0, 7, -11,
    -2, 6, -8, 2, 9, -9, -5, 4, 9, 2, 9, -10, 4, 2, 4, -1, -9, -5, 9, 6, -5, 6, -4, -2, 6, 6, 1, 12,
    -5, 0, 9, 3, 4, 7, -2, 13, 4, -5, -1, 3, 7, -7, 9, -10, 3, 1, -2, -2, -8, 0, -3, -10, 4, -15,
    -6, -12, 4, 8, 7, -16, -3, 7, -8, -4, 5, 5, -1, 2, -4, 10, 8, -8, -1, 5, -7, 8, 1, 1, -3, -2,
    -7, 4, 5, -8, -2, -14, -6, -11, 2, 11, -5, -2, -8, 1, 2, -1, -4, -2, 6, 10, 2, 15, -6, -3, 9, 5,
    7, -14, 4, -3, 8, 7, 8, 3, 3, -6, 6, -4, 1, -13, -6, -16, 8, -7, -1, 7, 7, 12, 2, 8, 4, -1, 9,
    3, 9, 14, -9, 8, 9, -2, -5, 2, -4, -6, -3, -5, -3, -2, -7, 10, -6, -11, -2, -3, -2, 16, -2, 2,
    1, 1, -4, 15, -1, 15, 9, -2, 4, -11, 5, 1, -1, 2, -7, 2, -5, 2, -2, -16, 3, -10, -2, 10, -5, 7,
    -3, -16, 5, -2, -9, 4, -2, -9, -1, -12, 8, -2, -8, -6, 6, 1, 6, 3, 3, -3, -4, -7, 3, -14, 1, -5,
    -3, 3, 6, 1, 1, -12, -7, 3, -7, -5, 7, 6, 3, 12, 3, 10, 4, -2, 1, 16, -7, -18, 9, 8, 2, -3, -8,
    6, -4, -6, 7, 2, -5, -15, -7, 9, -7, -14, -8, 4, 5, -8, 4, 6, 2, -8, 6, 7, -9, -3, 2, -15, -9,
    -6, -8, 3, -9, -15, 2, -2, -4, -2, 8, 2, -4, 9, -7, -4, -1, 6, 4, 5, 6, 7, 4, 4, -3, 1, -5, 8,
    -7, -6, -1, 5, 9, -1, -4, -2, -6, 4, -6, 0, 7, 1, 7, 12, 8, -6, -2, 12, 5, -14, -7, 9, -5, -11,
    -1, -3, -5, -13, 7, -2, -7, 6, -6, 2, -4, -8, -4, -9, -2, -3, 5, -6, 9, 4, 1, -12, -6, 1, 2, 0,
    6, -7, -8, -7, 8, 2, -4, 4, 2, 12, -5, 7, 1, -7, -4, 15, -6, 13, 8, 4, 8, -3, 4, -1, 2, -2, -9,
    0, 1, 2, 6, 0, -3, 9, 7, -12, 8, -6, -5, -12, 6, -3, 7, -3, 6, -6, 8, 12, -9, 8, 1, 0, 4, -12,
    -7, -15, -7, -10, 6, -7, -9, 3, 7, -11, 8, -14, -3, 4, -2, -4, -2, -3, -1, 7, -9, -3, -9, -3, 2,
    -8, 6, -7, 7, 0, 9, -1, 7, 12, 2, -13, 3, 11, -9, -17, -4, -18, -5, 5, 3, 6, -5, 0, 8, -5, -1,
    5, 7, 0, -7, 1, 4, 14, 9, 3, -1, -3, -8, -16, 8, 3, 6, 13, -8, -2, -2, -3, -7, 17, 5, -11, 5, 2,
    -5, -8, -7, -11, 3, 0, 4, 1, -9, 0, 3, -2, -6, 12, 9, -14, 2, 5, -5, 0, 4, 0, 5, -1, 2, 3, -1,
    2, 4, -5, -4, -8, 3, -6, -3, 13, -2, 9, -8, 8, -5, 7, -8, 1, 1, 3, -5, -1, -6, -13, -1, -15, -8,
    -4, -5, 5, 9, -7, -3, 2, -6, 2, -3, -16, -7, -2, -9, -2, -7, -14, 8, -7, -4, 11, -8, -6, 6, 1,
    -7, -4, -6, -10, -5, -1, -7, 11, 6, 11, -4, 8, 3, -2, 3, -9, 1, -9, -6, -1, 8, 0, -6, -15, 8,
    -3, -9, 1, 7, -4, 4, -1, -3, -14, -1, 7, 2, -7, 2, 0, 4, -1, -6, 4, -1, 7, 5, 3, -9, 2, 9, 17,
    -9, -5, -5, 10, 6, 13, 7, -9, 9, 7, 9, 7, -5, -7, -9, -1, -9, -8, -4, 4, -7, 12, 7, 11, -4, -6,
    -8, 8, -9, 1, 8, 3, -3, 14, 3, 5, 3, -8, 1, 14, 3, -9, -1, 4, -8, 6, 6, 4, -6, 1, -6, 8, -4, 14,
    -3, 0, 6, -13, -5, 1, 7, 9, -7, 9, -1, -12, 9, 4, -7, 11, 7, 4, 8, 6, 9, 1, -7, 13, -1, 5, 5,
    11, 2, 3, -2, 6, -5, -1, -4, 2, -1, -3, 4, 14, 6, 6, 7, 7, 4, -1, -9, -14, -8, 0, 9, 5, 8, 0, 8,
    7, 5, -3, -1, 0, 2, -2, 1, 8, 8, 5, 3, -5, 4, 4, -8, 2, 9, 3, 9, -2, 1, -1, 7, -5, 4, 6, 2, 12,
    1, 8, -8, 4, 6, 8, 2, 8, -1, 3, -7, -3, 2, 8, 2, 1, 1, -3, -5, -11, -1, 8, -7, 12, -9, 7, -6, 0,
    8, 6, 8, 5, 8, -2, 5, 10, 6, 1, -2, 9, -7, 12, 8, -8, 9, 8, -6, 0, -5, 1, 9, 2, 5, -4, 9, -11,
    -3, -14, 3, -13, -4, -3, -9, -1, 8, -17, -9, -5, -6, -10, -6, -10, 8, -10, 3, 11, -5, 3, -3,
    -13, 6, 1, -1, -3, 8, 9, -6, 6, 6, 15, 2, 5, -7, 4, 9, 3, 1, -5, 5, -2, 9, 3, 7, -12, 9, -5, -2,
    2, 5, -12, 3, 0, -5, -12, -7, -5, 7, 13, 4, 10, -9, 2, -9, -14, -5, 7, -1, -8, 6, -2, 4, -1, 2,
    2, 5, 1, 4, 7, 3, -6, -5, -15, 2, -1, -9, 13, -1, -6, -6, -1, -9, 3, 6, -6, 7, 11, -6, 7, 5,
    -13, -5, 3, 3, 0, -6, 6, 1, 5, 2, -5, -5, 7, -1, -3, -3, 7, -9, 12, -1, 5, -1, -3, -4, 10, 7,
    13, 6, 7, 9, 0, -7, -11, 8, 7, 3, -11, -8, -11, -3, 3, 1, 1, -9, -1, 1, 11, 4, 15, 2, 4, -1, -2,
    -8, 0, -9, -10, -9, 2, -8, 8, 3, -4, 7, -4, -2, -4, -4, -17, 6, -2, -6, 4, 6, -5, 5, -5, -4, -5,
    5, -8, 7, -1, 4, 1, 1, -7, 8, 12, 1, 7, 4, 2, 7, -8, -8, 3, 4, -2, -7, -9, -1, 1, -7, -10, 5,
    -2, -7, 9, 8, -2, 4, 3, 3, -1, 6, 13, -4, 10, -3, 2, 9, 17, -9, 6, -3, -6, -7, -11, -9, 1, -2,
    -9, 5, -8, -3, -5, -3, 12, 8, 3, -3, -9, 2, -3, 6, -1, 2, 11, 6, -11, -4, -6, -5, 3, -6, 16, 4,
    -17, -6, 6, 3, 2, 9, -1, 9, -4, 7, 2, -9, 7, 1, 8, 1, 2, 3, 8, 6, -16, 9, 4, 2, 4, -2, -2, -4,
    -6, -8, -7, -7, -2, 9, 3, 5, 11, 9, 14, -5, -3, -6, 10, 2, 0, 4, 7, -4, 2, -9, 2, 7, -5, -2, 7,
    6, -3, 6, 3, -8, 0, 4, 11, 8, 0, -4, -2, 5, 1, 1, 0, 6, -3, 3, 10, 7, 8, -9, -11, 6, -3, -9, -2,
    8, 4, -3, 7, -8, -3, 3, 5, 1, 4, -4, -12, 4, -8, -8, 4, 7, -11, 1, 3, 3, 10, 3, -12, -7, -11,
    -9, 6, 9, -9, -5, 0, -5, -8, -3, 5, -6, 12, 1, 4, 6, 6, -3, -13, 9, 4, -9, -16, 5, 14, 4, -3, 8,
    1, 3, 0, -1, 0, -7, 3, -1, 8, -3, 10, 9, 0, -5, -3, -7, -3, -5, 7, 6, 0, -3, -2, -1, 15, 6, 2,
    -2, -3, 4, 5, -2, 10, -6, 1, 7, 14, -8, -10, 2, -13, -2, 9, 9, 9, 5, -3, -9, -10, 5, -11, 8, 14,
    -3, 2, -8, 3, -2, 4, -8, -3, -7, 7, -8, -10, -8, 4, -3, 1, -5, -2, 1, -12, -2, 2, 2, 16, 1, -13,
    4, 11, -4, 5, -7, 3, 3, 5, 7, 12, 5, 1, -4, -9, 2, 3, -9, -8, -7, 12, 9, -4, -1, 5, 7, 14, -1,
    -2, 2, -1, 7, 2, -7, 7, -3, 0, 2, 6, 4, -8, -1, 2, 3, 10, -1, -5, -9, -6, -1, -3, -6, 8, -2, 1,
    -4, -4, -9, -2, -2, 7, 2, 2, 7, 10, -5, -3, -9, 0, -9, 6, -7, -5, -8, 8, 2, 7, 4, 2, -8, -4, 9,
    16, 4, -7, 2, 16, -8, 5, 2, 0, 5, 12, 5, -12, 3, 11, 5, -17, 2, -2, 9, 2, -5, 2, -4, 6, 1, -6,
    7, 4, -5, 3, 5, -8, -9, -3, -5, 3, -7, 3, 8, -14, 8, -11, 4, 9, -9, -2, 8, 11, -3, -3, -4, 13,
    6, -17, 5, 1, -5, -1, -6, 1, -6, 8, 1, 3, 8, 1, -4, 7, -4, 5, -5, -2, 5, -16, 7, 5, -7, -10, 8,
    1, -8, 9, 3, 17, 5, 5, 3, 1, 6, 7, 4, -6, -7, 12, -6, -11, -9, -12, 2, -4, 9, -2, -7, -11, -9,
    4, 5, -9, -2, 14, 9, 3, 9, 0, -3, -7, 5, 2, 3, 16, 7, -11, -2, 3, 1, 1, 8, 0, 9, 4, -8, -2, -1,
    16, -7, 3, -5, 4, -4, 1, 6, 5, 3, -11, -6, -7, 8, -4, -3, 9, -9, 2, 7, -10, -9, 0, 2, 0, -7, 11,
    -6, -14, -6, 1, 4, 10, 7, 1, 2, -2, -3, 7, -6, 7, -9, 13, 4, -11, 9, -8, -7, 13, 7, 12, -7, -4,
    6, -5, 2, -7, -7, -3, 4, -5, -9, 5, -1, 1, -9, 7, 7, 18, -9, 18, 9, -10, 2, -12, -2, 3, 2, 5, 6,
    4, 9, 0, 6, 2, -5, 3, 8, -10, -5, 9, -2, 7, -2, 1, -2, 2, -9, 3, -5, -15, -6, -2, -7, 6, 7, 9,
    9, -17, -2, 4, 8, 6, -4, 0, -4, 7, 4, -9, -1, 6, 2, 13, -5, -14, -7, -4, 9, 11, 9, -4, -9, -16,
    1, -1, -5, 4, -2, -14, -2, 4, 2, 1, 4, 7, 4, -13, -6, 2, 8, -2, -4, 17, -3, -11, -6, -4, -1, -2,
    -7, 2, 4, 2, -6, 7, -8, 8, -9, 2, 4, -9, -2, 6, -2, 4, -5, 0, 7, 0, -7, 16, -3, -9, -2, 6, -2,
    -3, 4, 0, -2, -6, 7, -2, 4, 0, 9, -9, -9, 7, -3, -9, 4, -2, -3, 1, 6, -9, -4, -10, -2, -1, -1,
    -1, -4, 7, -1, -14, 2, -2, 6, -13, 2, 6, 7, 6, -9, 0, -4, 0, 9, 0, -3, 0, 6, -18, -9, -13, 2,
    -7, -1, -3, 8, -3, -9, 0, 7, -8, 1, -13, 6, -1, 8, 9, 1, -1, 3, -1, 3, 6, 9, -4, 4, 7, -1, 6, 3,
    -5, -5, 4, -7, -14, -6, -3, 6, -6, -9, 4, -3, 7, 6, 2, -3, 11, 8, 7, 4, 10, -2, 15, 1, 0, -5,
    -1, 5, 3, 3, -2, -6, 15, -8, 2, 7, 17, 9, -8, -7, 8, -4, -10, 9, -8, -3, 3, -1, 6, -7, 8, -2,
    -16, -5, 12, 1, -13, 8, 5, -2, 5, -9, 7, -4, -4, -8, -3, -7, 4, -7, 10, -4, 4, 8, 0, -7, -2, 9,
    6, -3, 2, -2, -4, 9, -13, -8, -2, -2, -9, -7, 6, 8, -2, -9, 3, -3, 5, -9, -11, -4, 9, -5, -10,
    3, 14, -5, -2, 6, -12, 8, 7, -5, 6, 4, 8, -5, 6, 8, -4, -2, 3, 4, -8, -9, 1, 5, 10, 8, 3, -1,
    -2, 6, 1, -3, -9, -6, 4, 6, 11, 5, -6, 9, -6, 5, 11, 7, 6, -5, 16, 2, -13, -2, -12, -7, 1, -1,
    -8, 3, 10, -5, -2, 6, 11, 6, 10, -5, -8, -6, 2, 1, 8, -8, -4, -9, 17, -9, 8, 7, -1, 5, -17, 2,
    -11, -1, -14, 1, 2, -9, -1, 3, -6, -5, -1, -5, 13, 4, 5, 1, 10, 7, 2, 8, -13, -8, 0, 9, 0, -9,
    -2, 5, -1, 7, -1, 9, -3, 6, -3, 4, 5, -9, -15, -4, 3, 5, -2, -9, 2, 9, 13, 7, 10, 7, -2, 3, 1,
    9, 2, -6, 6, -9, -4, 1, 15, 1, -9, -1, -6, 8, 9, -7, 3, -8, -10, 4, 8, 4, -6, -6, -10, -5, 13,
    -6, -7, -3, 3, 6, -1, 4, 7, -8, 4, 3, 8, 4, 1, 3, 14, 7, 4, 4, 4, 1, 1, -9, -6, -4, 14, 1, 16,
    -6, -3, -9, 9, 5, -1, -1, -17, 5, 14, -8, 2, -2, 11, -7, -6, -2, 9, -3, 3, -2, -9, 2, -1, -3, 6,
    -2, 2, -3, -4, -7, 13, -4, 4, -6, -3, -4, -2, -2, -5, -8, -1, 6, -7, 1, 11, 5, 9, -8, 1, 2, 5,
    3, -4, 4, -6, 3, -6, 4, -11, 8, 0, -9, -10, -3, 10, -6, -3, -2, 5, -4, -10, 5, -16, -3, 2, -4,
    -10, -6, 0, 9, 3, 3, -3, -7, 3, 2, -16, 3, 0, 6, 0, -6, 4, -4, -14, -5, -8, 5, 1, 2, -1, 9, 1,
    2, 1, -8, 1, 9, 14, 7, 5, -2, 0, -8, -5, 1, -1, -4, 9, -8, -12, 9, -11, 5, -12, -9, -8, 4, -2,
    -1, -1, -2, -9, 3, 8, 4, 2, 3, 5, -4, -16, -3, -12, 9, 6, -4, -13, 9, 2, 8, 12, -9, 0, 6, -1,
    -1, 2, -2, 9, -8, 0, -5, -2, -2, 1, 4, -6, 5, 10, 8, -15, -3, -5, 6, 14, 3, 3, 2, 3, 6, -11, 7,
    0, -4, 10, 6, -2, -7, -4, -5, -2, -5, 4, -1, 2, -3, 0, 1, -6, -5, -9, 5, -3, -5, 5, -8, -9, 1,
    11, -4, 6, -9, 15, 2, 2, 3, 3, 1, -11, -6, 11, 3, 0, -1, -3, -3, 10, -9, 8, -4, 14, 7, -4, -1,
    3, -6, 4, -6, -6, 5, 3, 5, -10, 9, 3, 7, 5, 2, -11, 8, -10, -5, -18, -6, 3, 7, 6, 1, -15, -4,
    -1, -6, -2, 3, -8, -6, 3, -8, 6, -9, 7, -1, -11, -9, 12, -5, 16, 7, 3, -9, 1, -1, -3, 9, 0, -2,
    -7, -9, 10, 9, -9, 9, 1, -2, -1, -1, -1, 2, -11, -3, 16, 2, 4, 5, 5, 2, 9, 3, 3, -9, -13, -4,
    -7, -3, -5, -9, 9, -6, -11, 2, 8, -1, 5, -7, 14, 6, 8, -7, -14, -3, 7, -2, -2, -9, -1, -2, 10,
    5, 14, 5, -7, -1, 2, -1, 3, 9, -3, 6, 2, -5, -6, -1, 2, -5, -2, -4, -5, 8, 4, -7, -10, 4, 10, 3,
    0, -5, -14, -1, 4, -6, -13, 9, -4, 2, -10, 9, 4, 1, 14, -1, -8, -1, 3, -3, -10, 8, 4, 2, 14, 2,
    6, 2, -6, -6, 2, 5, -9, 6, 0, 4, 8, -9, -2, 2, 4, -6, 0, -8, -3, -1, 10, -8, 8, -5, -16, -7, 0,
    -6, -8, -2, 5, 7, -9, 1, 3, 4, 0, 5, 4, 5, -8, 6, 8, 3, -1, -4, 11, -6, 5, 4, -12, 3, -2, -3, 8,
    3, -2, 8, -10, -4, -1, -8, 12, 9, -1, 4, -10, 1, 16, -1, -8, 7, 2, 4, 7, 4, 2, 9, 14, 9, -11,
    -6, 8, -8, 12, 6, 8, 5, 2, 7, -13, -5, -2, 4, 8, -2, -4, 7, -6, 9, 4, -8, -10, -6, 15, 7, 3, 2,
    -8, 2, 6, 3, 4, 3, 0, 6, -17, 4, 16, -1, -3, 2, -1, 4, -5, 8, 2, 7, 1, 5, 3, -4, -8, 8, -7, -7,
    -12, -5, -12, 5, -2, 2, 6, -8, 11, -2, -1, -4, -7, -3, 2, -7, 0, -2, 1, -8, 4, -5, 10, -9, -10,
    -2, -1, -1, 1, 2, -12, -9, 5, 1, 7, 5, 10, -1, 1, 1, -8, -3, -3, -5, -1, 9, -13, -1, 10, 7, -1,
    -9, -8, 2, 11, 8, -3, -2, 3, 4, -2, -8, -1, 6, 1, 7, 11, -5, 9, -4, 3, -6, 0, 2, 8, -4, 11, 1,
    -11, -9, 16, 2, -10, -7, -6, 3, -10, -4, 5, -3, 8, 9, -2, -9, 6, -4, -14, 9, -8, -3, 0, -9, 0,
    2, -10, -8, 4, -8, 11, 2, 3, 5, 12, 7, 4, 3, 0, -9, -3, -7, -4, 3, 16, 9, -10, 7, 8, -4, -7, -2,
    3, -8, 7, -7, 3, -2, 7, -5, 8, 8, -3, 2, -11, 8, 3, 9, 8, 3, 9, 5, 0, 2, 14, -4, 3, 6, -1, -6,
    9, -9, 12, 6, 2, -1, 4, 2, -8, -3, -5, 4, -9, -2, -7, -2, -6, -5, 17, -5, -11, -7, 2, 5, 13, 8,
    -1, 7, 6, -2, -2, 2, 0, 6, -2, -5, 9, 1, 13, -6, 1, 4, -13, -3, 14, -3, 12, 6, 4, 2, 0, 4, -9,
    5, 9, -7, 7, -7, 9, -4, -10, -6, -10, 3, 17, -7, -1, 1, -9, 8, -2, 1, 9, -6, -2, -2, 4, 3, 6,
    -4, 11, -7, -6, 8, 1, 1, -10, -4, 6, -7, -2, -8, 11, -9, 0, 2, -13, 3, 5, -1, 3, 4, 4, -2, 2,
    -8, -3, 2, 1, -3, 4, -9, -10, 7, 7, 6, 4, -3, 9, 8, 3, 1, 10, -5, -2, 2, -1, 5, 2, 7, -5, -6,
    -16, -5, 9, 8, -1, 7, 3, -5, -6, 7, 4, 4, -5, 3, -10, 9, -4, -1, 2, 6, 3, 4, 2, -8, -3, -5, -1,
    -1, 8, -7, 18, -3, 0, -8, -18, -9, -3, -6, -17, 5, -12, -9, 7, -2, -18, -8, 12, -1, -17, -4, -4,
    2, -7, 8, 5, 1, -13, -2, 6, -4, 10, -6, -1, -6, -2, 6, 8, -1, 1, -3, 3, -4, -1, -1, 16, 3, -14,
    -7, 10, 8, 13, -1, -7, 4, 0, -1, 4, 1, 1, 4, 0, -4, -3, -4, 7, 3, 6, -4, -3, 3, 1, -9, -12, 1,
    -8, -2, 12, 9, -11, -7, -14, -9, 5, -1, -4, -6, -2, -1, 9, -3, 4, -5, -9, -8, 2, 9, 14, -4, -13,
    -1, -6, 9, 2, 8, 3, 6, -5, 3, 9, 3, 5, -3, -6, 2, -2, -9, 4, 8, -3, 5, 1, 2, 0, 8, 10, -8, -9,
    -2, 1, 9, -12, -8, -5, -1, -12, 3, 2, 8, -10, 8, -15, -2, -14, -2, -9, 1, -3, 8, -15, 2, -2, -7,
    14, 9, -5, -2, -3, 5, 9, 5, -4, 2, 8, 4, 7, 3, 3, 9, -7, -4, -7, 4, 1, -8, 13, -6, -8, 2, 7, -4,
    2, 7, -4, -9, 6, 9, 2, 9, 8, -9, 5, 2, 1, 4, -2, 9, -4, -4, 0, -1, 7, -1, -4, 8, 5, -1, -6, 4,
    -3, -8, 6, 4, 5, -7, 5, 5, -11, -7, 16, 2, -7, -8, -4, -9, 9, -1, 3, 8, -9, -9, -1, 9, 15, -3,
    1, -1, -3, 8, 15, -3, 2, 8, -4, 2, 1, 8, 0, -7, -2, 8, -2, 5, 3, 8, 7, 5, -14, 3, 8, 3, -11, 8,
    -3, 3, -13, 3, -10, 8, -2, 1, 11, -9, -1, -1, -3, -2, 1, 2, 12, -8, -11, -6, 13, 3, -2, 6, 7,
    -3, -10, -1, -9, 6, -12, -3, 5, 3, -10, 6, 9, 9, 1, -2, -3, 4, 1, -8, 15, 2, 2, 3, 0, 3, -7, 9,
    -7, -2, -7, -1, -4, -2, 14, -3, 12, -5, 9, 3, -1, 9, 2, -4, -10, 5, -14, 7, -8, -8, 5, 7, 3, -4,
    -1, -2, 6, -4, -4, -1, 6, 2, 11, 1, 7, -5, 4, -7, 9, 2, 1, 6, 9, 3, -7, 9, 13, -2, -6, -9, 4, 6,
    5, 5, -7, 2, 5, -3, 6, 6, -8, 8, -3, 2, -4, 8, -2, -5, 13, 9, -2, 7, -2, 7, 9, -6, -1, 4, -7, 5,
    0, 1, -15, -3, -10, 5, -11, -3, -3, 7, 11, 9, 3, -4, 8, 3, -9, -1, -3, -3, -1, -1, -2, -6, -1,
    -7, 13, 3, -13, -2, 1, 8, -12, -5, 3, 4, 0, -4, -5, 3, 16, -4, 2, 1, 12, 6, -1, -8, -3, -1, -13,
    -7, -12, 9, 8, 2, 4, 7, 11, 1, -1, -5, -14, -5, -1, 9, -18, -7, 9, 1, 4, -6, 0, -3, -1, -6, -12,
    -4, -1, 9, -3, -9, -11, 8, 9, 9, -9, -6, 2, -7, -11, -5, 5, -2, 8, 5, -6, -7, 7, 6, 6, -9, -4,
    2, -18, -6, 11, 1, -1, 8, 12, 7, -8, -5, 4, -3, 0, 7, -3, -4, 2, -6, -7, -9, -6, -4, -3, 4, 1,
    8, -12, -3, -3, -7, 2, -8, -3, 3, 8, -3, -8, -8, -1, -3, 14, 3, 4, -8, -4, 6, -12, 9, -1, 8, 0,
    7, 0, -2, 14, 7, 4, 6, 10, 7, 2, -9, -2, 3, 12, 5, 14, 8, -12, -3, 0, -6, 16, 7, 7, 7, -10, -3,
    -9, 9, -9, -2, 0, 3, -10, 9, 6, -2, 9, 8, -2, -9, 10, -3, 6, -4, 11, -3, 9, 7, -4, -8, 0, -9,
    -3, 6, -5, -1, 5, -7, 1, -9, -12, 7, 0, 8, 12, -7, 2, 2, 9, 2, 15, -1, -9, -9, 3, -8, -15, 3, 3,
    4, 8, 3, -11, 9, 1, 6, 13, 1, -2, -2, 0, -1, -9, -9, 17, -5, -9, -6, 0, -8, -7, -1, -1, 9, -11,
    3, 16, 1, 4, 2, -3, 1, 0, -7, 0, -7, -14, -8, 16, -3, -11, -6, -9, 8, -4, 1, -2, 8, 2, -5, -10,
    1, -1, 9, 4, -9, 2, -5, 0, -9, -2, -4, 10, 2, 1, -8, 3, 7, -10, -2, -6, -8, 0, 3, -1, 8, 3, -9,
    -6, 3, -4, -7, -4, -2, -1, 8, -2, -7, -14, -4, 2, 7, 1, 8, -4, 5, 6, 7, 8, -1, -1, 6, 6, 1, -7,
    -3, 6, -9, 3, 4, 9, 5, 10, 7, -9, -7, 5, -2, 6, 2, -17, 2, -8, 8, -4, -7, -2, 9, -11, -3, 0, 4,
    0, 6, -4, 1, 7, 9, 2, 7, -9, -6, 2, 7, 7, -8, -8, 6, 11, -6, -9, 4, 2, 1, -1, 5, 1, -6, -15, -9,
    -10, -8, 6, -2, 11, 8, 9, 8, -13, -9, -15, -2, 12, 8, 2, -4, -3, 9, -3, -8, -9, -1, 10, 8, 4, 8,
    1, 2, -4, -1, 0, 3, -15, 2, 0, 2, -6, -5, 2, 1, -6, 5, -5, 4, -1, -7, -9, 7, -8, 7, -5, 8, -4,
    5, 10, -8, -15, -3, -9, 4, -3, -3, 11, -9, -5, 3, -1, -6, -3, 7, -1, 9, 4, 8, 12, -9, -13, 9, 0,
    -1, -9, -4, 3, 6, 7, 1, 10, 3, 7, 4, 5, -9, -6, 4, 3, -9, -8, -6, 8, 9, 12, -6, 6, 1, 2, -6, 5,
    -8, -4, -3, 2, 2, 1, 4, -12, -7, 3, -7, -1, -2, -5, -3, 4, -2, -2, -9, 5, 3, 7, -1, -10, -7, 1,
    5, 14, -3, -1, 9, 0, 8, -6, -2, 16, -4, 0, 4, -2, 1, -3, 5, 8, -3, -18, -9, -8, 1, 0, 3, -12, 7,
    5, 2, 1, -3, 1, -5, 0, 6, 0, 5, 5, -3, 7, -1, -5, 3, 11, 2, -1, -9, 1, 3, 5, -1, -2, -2, -9, 7,
    -8, -8, 8, -6, -13, -6, -2, -7, 10, -8, -4, 8, 5, -9, 6, -2, 12, 5, 2, 1, -11, 6, 10, 6, -1, -1,
    -1, 2, 13, -5, 3, 8, -5, 1, 9, -5, -6, 7, 0, -7, -14, 2, 10, -6, 12, 4, 8, -8, -14, 4, 6, -4,
    -3, -6, 3, -2, -12, -9, 3, 2, 6, -8, 3, 8, 14, -7, 10, -2, -1, -3, 8, 2, 1, 4, -7, 6, 15, -2, 2,
    -9, 11, 7, 2, 5, -15, 8, 0, -9, -12, 7, 3, 7, 3, 5, 3, 6, 5, 3, 3, 3, 13, 8, 18, 3, -12, -2, -5,
    -3, -10, -7, 7, 6, 2, 8, 5, 1, 1, -7, -2, -1, -16, -2, 0, 7, -9, -7, 2, 3, 6, -4, 5, -8, 6, -6,
    -6, 6, 12, 5, 4, 6, -5, 1, -1, 4, 4, -6, -11, -3, 13, -9, -1, -5, 12, 7, 3, -1, -14, -1, -6, -8,
    -12, 9, 4, 6, -6, -4, -2, 2, 0, -3, -8, -2, -6, -4, -6, 9, -2, 4, -5, -3, 10, -6, -10, -7, -2,
    1, 4, -3, -16, -6, 5, 8, -2, 3, -5, 1, 0, -5, 6, 8, 3, -3, -11, 4, -2, 5, -13, -5, -5, 2, -2,
    -5, 4, -6, -4, -8, -2, -6, -6, -7, 2, -4, -3, -8, -10, 7, 2, 6, 12, 9, 3, 4, 11, -3, -1, -4, 13,
    -4, 0, -2, -5, -4, 2, -4, 0, 8, -14, 4, -4, -6, 1, -9, -2, -9, 11, -4, -2, -3, -3, -7, -13, 6,
    -4, 3, -6, 3, -12, 8, -6, -5, 6, 1, -9, 8, -3, 1, -3, -2, -2, 6, 1, -1, 9, 8, -7, 7, -2, -2, 10,
    -9, 9, -9, -14, -2, -2, 2, -2, -2, -1, -7, 9, 1, -1, -8, 3, 5, -5, -7, 1, 7, -2, 8, 10, -7, 14,
    -8, -14, 8, 12, -7, -3, -4, -10, -9, 4, -3, 8, -7, 3, -4, -2, -3, -7, -9, 1, 8, -13, -4, 4, 8,
    -1, 1, 11, 3, 5, -4, 4, -6, -2, 9, -4, 8, -5, 7, 1, 8, -2, -8, -11, 4, 0, -7, -6, -1, -2, 7, 1,
    8, -5, 6, -6, -6, 16, -8, 3, -1, -5, 3, 1, -9, 0, 7, -2, 7, -2, 9, 11, -6, -3, -6, -3, -4, -5,
    4, -9, -2, 12, 7, 1, 5, -6, 4, 0, -1, 3, -7, 1, -6, 6, -6, 6, 8, -11, -9, -3, 1, -13, -7, 5, -1,
    9, -4, -5, 3, 1, 1, -5, 9, 7, -9, -5, 4, 1, -4, 12, 1, 10, -5, 2, 4, 4, 8, 6, -7, -4, -8, 4, -7,
    17, -4, -12, 4, 12, -7, -10, 5, 3, -7, 1, 5, -14, 6, -7, 1, -2, 4, 2, 3, -4, -4, -10, 9, -6, -6,
    1, 6, 14, 9, 13, -2, -1, -7, -5, -2, 5, -6, -10, 7, 16, -5, 5, 3, 4, -8, 12, -4, -10, -8, 10,
    -4, 1, -7, -13, -7, 1, 5, 10, 6, -9, 5, -2, 2, -2, 4, 0, -7, -10, -8, -4, -9, -10, -4, -4, -6,
    4, -8, 6, 8, 2, 9, -7, -2, -13, -7, -13, -6, -2, 2, -14, -6, -5, 3, 4, 1, 7, -2, -9, -6, -5, 4,
    -4, -7, -11, 5, -1, 7, 13, 5, 3, 9, 14, 3, 0, 4, 11, 9, 2, 3, 15, 2, -3, -8, -2, -6, 18, 1, -16,
    2, 8, 6, 11, 8, -10, 5, -8, 2, 8, -6, -6, 2, 10, 6, 15, -3, -1, 9, -8, -2, 5, 3, 3, 2, -4, -4,
    9, -9, -9, -2, 10, -2, 17, 6, 1, -5, -2, -6, -8, 3, 9, 6, 14, -9, -11, 9, -3, -5, -2, 8, -1, 9,
    -5, 7, -14, -2, 0, -3, 6, -3, -4, 5, -13, -7, 0, 5, 3, 7, -6, 2, 2, -7, 13, 2, -2, -1, -6, 5, 3,
    -4, -3, 5, 13, 4, -16, -3, -7, -3, 1, 6, 10, -1, 3, -2, -5, 7, 1, 7, 2, -9, -14, 6, 10, 9, -2,
    8, 9, 4, 7, -5, -5, -9, 8, 9, 6, 1, -1, -5, 13, -5, 15, 3, 3, 2, 18, -2, 6, -4, 3, 7, 10, 7,
    -10, 7, 2, 9, -6, 7, -18, -8, -5, 8, 2, 1, 8, -5, -4, -4, 0, -9, 13, 6, 10, 6, 12, -9, -1, -8,
    3, -7, -3, -4, -1, 7, -6, -1, 6, -9, -8, -9, 0, -3, -10, -6, -11, 1, 11, 3, 11, -1, 1, 5, -17,
    -1, 3, 2, -7, 3, -1, 3, -5, 3, -10, 3, 4, -1, 6, -5, -18, -4, -6, -7, -6, -4, 12, -1, -14, -8,
    17, -4, 0, -9, 7, -2, 8, 1, 14, 5, 13, 6, 14, -5, -2, -6, -14, -1, 4, 5, -1, 1, -3, -7, -6, -8,
    -3, 8, -8, 6, 9, 5, 6, -3, 1, 8, -10, 8, 7, -9, -8, 3, -3, 2, 0, -1, 11, 4, -8, 1, -11, -4, 6,
    -6, 3, 3, 10, 8, 11, 5, 1, -8, 11, 4, -1, 8, -9, 7, 4, -7, -18, 5, -16, 4, 3, 1, 3, -6, -9, 7,
    0, -6, -5, -4, 5, 5, 0, -3, -7, 1, 7, -2, 3, 2, 5, 6, 12, 8, 14, -5, 2, -4, -12, -5, 1, 5, 2, 6,
    11, -9, -6, -9, 14, 6, -1, -3, 10, -7, -7, 6, -12, 2, 10, 9, 13, -9, 1, -1, -10, -4, 9, -7, 13,
    2, -15, 6, -3, 5, -11, -2, 2, -2, -10, -9, -7, 9, 2, -3, -7, -7, -4, -2, -7, -2, -8, -6, 3, 4,
    16, 9, 9, -1, 3, -5, 12, -5, -5, -5, 8, -5, -5, 1, -4, -2, -9, 1, 4, -7, 0, -6, -12, -6, 11, 4,
    6, -3, -4, 4, -12, -5, -3, 2, 4, 4, 16, 6, 1, -8, 4, 6, -10, -7, 4, -5, 4, -9, 2, -7, 0, -4,
    -10, 3, -17, -1, -12, -9, 5, -1, 12, -8, 6, -9, 2, -5, -17, -3, 11, 6, 14, 5, 1, -8, 2, -3, 10,
    -3, 14, 2, -7, 6, 1, 5, 16, -2, 13, 1, 5, 9, 5, 6, 2, 5, -5, 7, -8, -9, 7, 3, 2, -5, -9, -4, 15,
    1, -3, -3, 1, -3, -5, -1, -8, 7, -11, 6, 3, 9, 9, -5, 0, -7, 0, 6, -6, 3, -3, 4, 3, -4, 11, -8,
    -1, -7, 1, -9, 11, -5, 12, -2, -3, 4, 4, 9, 1, -3, -9, -7, -5, 2, 6, 4, -10, -8, 3, 8, 1, 1, -4,
    -1, -7, -7, -1, -3, 14, 8, 9, 9, -6, 5, 14, 8, -16, 7, -1, -9, -12, 2, 3, -9, -6, 6, 3, 2, -6,
    -1, 5, -6, 1, -1, 5, -4, -3, -3, 8, -8, 11, -1, 9, -3, -2, 7, 10, -7, -1, 5, -16, 9, 13, 1, -13,
    4, -1, 1, -5, -8, -12, -2, -7, -9, -12, 1, 8, 9, -6, -9, 1, 1, 3, 2, 6, -2, 6, -7, -14, 2, -11,
    4, -5, 2, -11, 6, 6, 6, 9, 4, 2, 7, 15, -8, -11, -1, 4, -2, 5, 8, 4, -9, 17, 1, 2, -7, 5, -4,
    -8, -8, 5, -2, -3, 1, 18, 3, -5, -9, 2, -2, -4, 5, 3, 1, -6, -4, -11, -5, 5, 6, -15, 7, 0, 9,
    -5, 4, -5, 8, -3, -4, -9, -3, 5, 9, 4, -1, -1, -3, 4, -6, 7, 9, -7, -1, -18, 8, -6, 4, -13, 3,
    11, -2, -4, -3, 4, -9, 3, -8, 7, -7, -17, 7, 2, 2, 2, 1, -16, -4, -2, -7, -5, 8, 15, -3, -3, -1,
    11, -1, 12, -3, -3, -1, -3, 3, 1, 5, -12, -7, -18, -3, 17, 7, -10, -3, 0, 7, -4, 4, -6, 2, 15,
    2, -8, -9, -1, 5, 5, -5, -8, 6, -4, 4, 0, -2, 6, 9, 5, 7, 8, 6, 4, -5, -2, 6, 1, 2, -9, 5, -6,
    8, 3, 4, -2, 4, 8, -7, -9, -8, 6, -9, 10, 8, 12, -7, -9, -1, -9, -4, 0, 9, 7, 5, -7, -2, 16, 8,
    10, 4, 2, 1, 3, 6, 6, 6, -11, 9, 14, 2, -4, 8, 6, -7, -1, 3, 1, 6, 0, 2, -11, 1, 0, 1, 1, 3, 0,
    4, 4, 1, -4, -3, 0, -9, -5, -8, -14, -6, 1, -9, 17, 2, -2, -6, 4, 2, -4, -2, -9, -2, 12, -9, -6,
    -1, 2, -4, 8, -8, -6, -2, -11, -5, -4, 1, 10, 5, -1, 5, 4, -4, -4, 9, 0, -9, -11, -9, -8, 1, -3,
    2, 13, -3, 8, -3, -2, 1, -10, -8, 5, 3, 5, -1, -7, -3, 1, 4, 6, -6, -4, -9, 0, -4, -2, 6, 2, -9,
    -13, 5, -1, 3, -2, 3, -14, 2, 3, 4, -3, 1, -12, 6, -10, -9, -9, 9, -6, -8, 15, 2, -3, -3, 3, -9,
    10, -1, -5, 6, -3, -6, 8, 4, -3, -1, 3, -4, 14, -9, -10, -6, 2, 3, 12, -8, 2, -5, -5, 2, 12, 2,
    4, -9, -8, 9, -4, -8, -7, 7, -1, 5, -14, 5, 3, -9, -15, 9, -15, 1, 1, -3, -8, -2, 0, -4, 6, -9,
    -2, 9, 3, -5, -2, -8, 14, 2, -2, 6, 8, -8, 12, 9, 1, -3, -8, -5, 3, -1, 1, -4, -5, -5, -10, -6,
    -9, 9, -2, 8, -14, -8, 5, -9, 4, 5, -8, 9, -3, -5, 4, -2, -9, -2, -2, 4, 6, 6, 6, 9, -1, 5, -16,
    4, -9, -8, 17, -2, 8, 1, -1, 7, -1, 8, -14, 8, -5, 1, -1, 8, 17, 6, 14, 8, -6, -3, 2, 8, -11, 7,
    1, 6, -5, -5, 5, -1, -11, 4, -1, -3, 10, -4, 4, -8, 11, -8, -5, -4, -2, 2, 2, -5, -13, 1, 4, 5,
    10, -5, 8, -7, 1, 5, -3, -1, -8, 8, 10, -4, 10, 2, 11, 6, 2, 5, 7, 5, 1, -9, 10, -4, 12, 1, 5,
    3, 5, -5, 11, 6, 10, 7, -7, -7, 9, -5, -12, 1, 2, 4, -3, 8, 11, 5, 17, 6, -10, 9, 6, -7, 4, -4,
    6, -6, 11, -8, -6, -5, -3, -6, 13, -2, -10, -8, -4, 8, 0, 2, -7, 8, 13, 2, 1, 5, 0, 6, -1, 8, 1,
    2, -14, 1, -5, -5, -14, 4, 0, 8, -4, 7, -9, 5, -8, -4, 9, 2, 2, 1, -12, 9, -8, -2, 2, 4, 4, -9,
    -3, -7, 13, 9, 2, -4, -6, 4, -7, 1, 4, 8, 10, -3, -7, 6, 3, -1, 3, -3, 15, -4, 9, 2, 9, -3, -12,
    9, -5, 7, -2, -6, -3, -4, 4, 3, 2, 4, -14, -5, 11, -3, -12, 5, -18, -3, 9, 1, -4, -6, -11, -2,
    -3, -6, -6, -8, 11, -8, 7, -8, -7, 7, -7, 3, -16, -7, 6, -4, -11, 1, -17, -1, -11, -4, -1, -4,
    7, 5, 8, -3, -16, -8, -6, 7, 1, 8, 12, 5, 17, 2, -1, -5, -10, -5, -7, 2, 3, -5, -4, -5, 4, 1,
    -5, -7, -6, 2, 1, 4, 11, 4, -8, -9, -3, 5, 0, 7, -10, 8, 7, -9, 14, 5, -16, 2, 1, -3, -11, 7,
    -10, 6, -8, -8, 12, 2, -15, 3, 11, -4, -11, -7, 6, -3, -1, -8, -10, 9, 7, 5, -2, -2, 1, 6, -9,
    9, -6, 1, 4, 3, 11, -3, 10, -8, 10, 4, -3, 6, -6, 4, 13, 2, -2, -1, 8, 5, -2, 6, 5, -7, 8, -9,
    -14, -1, 11, 7, 4, 3, -10, 3, -2, 5, 8, -5, 7, 7, 4, 3, -2, -6, -6, 8, 1, -6, -5, 2, -4, -6, -5,
    4, -7, 6, 9, 8, -11, 2, 10, 5, -11, -6, -11, 1, 0, -4, -3, -3, -8, 4, 2, -6, 6, 8, 1, 1, 7, 4,
    -8, 2, -3, -2, 7, 8, 9, -5, 2, -2, 4, 5, -3, 5, -1, -4, -7, -7, 6, -8, -11, 1, 10, -7, 5, -1, 4,
    -2, 0, 6, 13, 7, 1, 9, 6, 5, -6, 7, -16, 9, 2, 5, -8, -2, 6, -2, -2, 4, 1, 8, -5, -6, -5, 6, 3,
    9, 3, -7, 13, -7, -1, -2, -3, -8, -12, 8, 3, -1, -6, 8, 0, 4, 0, 7, 2, 3, 3, 4, 0, 2, -2, -5, 3,
    6, 4, 5, -11, -7, 0, 7, 6, 1, -4, -9, -4, -3, -7, 2, -10, -9, 15, 6, -9, 3, -6, 2, 10, 2, -11,
    4, 1, 7, -2, -5, 5, 1, 2, -5, -10, -9, 3, -5, 8, 2, -12, 2, 4, 8, 9, 9, -10, -2, -3, -3, 0, 5,
    -15, -3, 2, -9, -7, 4, 1, 8, 10, -6, -2, 4, -4, 9, -5, 2, -9, 5, 7, 7, 4, 1, -1, -8, 10, -9,
    -15, 6, 18, -7, 14, 1, 10, -8, -13, -4, 6, 2, -13, -9, -2, -4, 8, 1, 7, -1, -12, -8, 4, -4, 5,
    2, 10, 1, 3, -9, -6, 9, 3, -2, 1, -5, 10, -4, -6, -1, -7, -5, -15, 6, 2, -3, -10, 6, -3, -3, -5,
    -3, -1, -8, 3, 3, 5, 4, 4, 5, -10, 1, -7, -4, -5, 9, 9, -2, -4, -2, -13, 7, -1, 4, 1, -3, -4,
    -7, 2, 9, -1, 1, 1, 3, -8, 4, -4, 3, -10, 4, 2, -2, -6, 9, 7, -4, 10, -1, 10, 3, 11, -6, 13, 7,
    6, -4, -2, -3, 4, -3, -8, 1, 13, -9, 6, -6, -2, -4, 9, 9, -14, 8, -12, 1, -12, -9, -14, 9, 10,
    3, -14, -9, -11, 7, 3, 6, 7, -1, 0, -6, 9, 5, -11, -7, 2, 8, -5, -3, -5, 3, -6, -3, -16, 3, -6,
    4, 7, 7, 3, -3, -14, 5, -2, -1, -15, 6, 13, 2, -3, -4, -1, 8, 0, 5, 6, -7, 0, 6, 10, -6, -8, 4,
    6, 8, -6, 3, -10, -8, 16, -9, 11, -1, -10, -6, 0, 5, 15, -5, 16, 6, -6, 8, -10, 5, -17, 5, 0,
    -3, 12, 8, -6, 3, 7, 6, -3, 9, -16, 3, -7, -4, 4, 2, -1, 8, -2, -4, 10, -6, -15, 3, -1, -8, 4,
    -1, 12, -9, -4, 9, 3, 2, -5, -3, -10, -6, -2, -3, 6, -4, -12, 2, -6, 8, -1, 8, 7, -6, -16, -2,
    11, -8, 2, 2, -6, 9, 7, 5, -13, 1, -14, 9, -13, -7, 1, -2, 0, 9, 11, -6, 1, 8, -5, -4, -12, -4,
    6, 1, -5, -5, 5, 2, -5, -6, -8, -8, -16, 4, -2, 7, 1, 5, -1, 8, -11, 5, 3, -8, 5, -8, -11, 5, 3,
    7, 2, -9, -3, -3, 3, -4, 6, -1, 1, -8, 2, -9, 5, 3, 2, -6, 0, -2, 12, -3, 0, 9, -15, 1, 2, -2,
    4, 6, 6, 6, 15, 8, -3, 7, -9, -2, 13, 5, 10, 7, -2, 5, 3, 6, -1, -2, -12, -9, 9, 8, -4, 7, 10,
    5, -1, 6, 12, 4, -2, -7, 6, 2, 2, -5, 3, -3, -7, 4, -16, -1, 2, -5, -3, 2, -4, 1, 0, -5, -18,
    -3, -8, 1, 5, 6, 0, 6, 3, 7, -12, -7, 10, -6, -6, 9, -2, 4, -14, -7, -4, -6, -3, -9, -5, 2, -2,
    2, -2, 6, -10, 5, 6, -9, -7, -7, -6, 5, -6, -2, -8, 1, -11, 4, -1, -9, 2, 4, -11, -7, -4, 2, -2,
    -6, -7, -6, -11, 5, 3, -9, -5, 9, -5, 3, -4, -5, 12, 7, 5, 4, 1, -4, 15, 1, 1, 7, 11, 5, -9, -1,
    5, -2, 13, -1, 5, 5, 5, -6, -1, -6, 7, -5, 2, -7, -5, 5, 1, -9, -4, -4, 1, -6, 8, 8, -6, -6, 6,
    -5, -18, -5, -12, 5, -13, -6, -6, 5, -8, 2, 5, 4, -13, -8, -1, -6, -10, 2, -7, 8, -2, -5, -1, 5,
    -9, 7, 10, 8, 15, -4, -3, 3, -9, 2, 3, 9, 1, -6, -12, 1, 8, -8, 9, 8, 0, -1, -7, -2, 5, 4, -2,
    7, -12, 6, 7, 4, 12, 7, -10, -4, -4, 9, 0, -8, 2, 3, -2, -2, 9, 8, -5, -4, 5, 2, -8, -6, 10, 1,
    1, -5, 1, -5, 1, -1, -13, 3, -3, -3, 8, 2, 2, 9, -10, -9, -6, -5, -7, -5, 1, 1, -5, -5, 5, 4,
    -12, -5, -10, -8, 3, 4, -1, 9, -12, 2, 4, -7, 0, 7, -6, 6, 11, 9, 0, 1, 3, -4, -4, 8, 9, -2, 2,
    9, -14, 7, 14, -2, -16, -3, 11, 2, -4, 8, 14, -1, 13, 3, 6, -8, 5, 1, -8, 7, 1, 2, -3, -3, 8,
    -2, -1, -2, 5, 9, -4, 5, -17, 9, -7, -3, -2, -8, -1, -6, 0, -6, -13, 5, 7, 9, -9, 3, -2, -5, -2,
    2, 2, -5, -15, -9, 7, 4, -6, 9, 4, -8, -8, 2, -2, -9, 2, 1, -6, -4, 4, -5, 9, 7, 17, 6, 2, 5,
    -3, 8, 13, -5, -9, 2, -17, 7, -2, -9, -1, 9, 7, 8, -8, 4, -16, -9, -2, 8, -2, 6, 4, -9, 4, -3,
    0, 7, 7, -9, 4, 1, -9, 2, -1, -2, -1, -8, 13, -3, 10, -2, 3, 1, -1, 2, 1, 1, 5, -6, 6, 8, 16, 6,
    -9, -9, -12, -3, -6, 9, -3, 3, -11, 1, 1, 7, 6, -5, 0, 8, -14, -2, -8, 8, -6, -7, 14, -9, -3,
    -1, 8, 7, -1, 4, -5, -9, -1, -4, -11, 4, 3, -8, -2, 3, 10, -9, -8, 8, 13, 7, -16, 8, 16, -5, 7,
    3, -4, 9, 10, 5, -10, -4, 0, 8, 2, -4, 15, -1, -2, -9, 10, -1, -3, -8, 3, -1, 0, 9, 5, 1, 10,
    -5, 8, -2, 0, 5, -14, 5, 4, 8, 11, -1, -10, -9, 8, 6, -17, -6, 4, 3, 4, 2, 5, -1, -15, 2, -2,
    -9, -8, 4, 14, 1, -5, -4, 1, -6, -2, -1, 12, 1, 6, 2, -14, -6, -11, 9, 7, 1, -1, 3, -2, 2, 2, 2,
    -13, 9, -15, -4, 8, 7, -6, 7, -14, 3, 14, 2, -13, -5, 6, -2, 0, -8, 12, 5, -2, 7, 9, -6, -1, -3,
    -4, 7, 2, -2, 6, 3, 2, 8, -11, 6, -4, -1, -2, -9, -1, -6, -2, 4, -7, -8, -4, -2, 0, 2, 3, 2, 4,
    1, 14, 3, 2, -6, 2, -9, -10, -2, 8, -9, -11, -2, -4, -1, -2, 1, -10, -2, 0, -2, -13, 6, 12, -5,
    8, -8, -4, 8, -2, 9, 2, 4, 4, -2, -1, 7, 8, 1, -15, -2, 14, -1, -3, -4, 7, -2, 14, -4, 1, -6,
    11, -8, -1, -5, -1, -1, -12, -5, 16, -4, 2, -5, -8, 7, 0, 5, 9, -7, 7, 7, 7, -2, -3, 5, -12, 1,
    -2, -4, -3, -7, -2, -8, 8, -2, -4, 7, 3, -4, 2, 8, -2, 4, 5, -7, -11, 4, 15, -4, -5, 2, -3, -8,
    -1, -8, 3, -7, -16, -8, 1, 9, -14, 4, -1, -7, -3, 9, -5, -8, 0, -7, 12, 1, -14, -8, -14, 1, 8,
    -1, -6, -9, 2, -4, 13, 7, -1, 3, -8, 7, 3, -2, 2, 5, -1, -7, 5, -1, -15, 6, 2, -4, -7, -8, -3,
    9, 14, -6, -8, 9, 1, -7, 0, 1, 11, 3, 13, 8, 4, -4, -13, -8, 15, 6, -7, 1, 0, -3, -4, 2, -10, 2,
    -3, 5, -5, 3, 2, 9, -9, -1, 15, 4, -1, 6, 0, -2, -4, -4, -3, 2, 4, -4, -8, 4, -15, -6, 5, 7, -1,
    9, 12, 2, 10, 3, 9, 9, -1, -6, -4, 7, 0, 9, 11, -6, -7, -3, 7, 9, 0, -9, -4, 7, 1, 8, 1, -5, 10,
    5, 0, -7, -5, -7, -4, -8, -1, -9, -5, 9, 2, 9, 10, -6, -4, 7, -6, -5, -12, -4, -8, -5, 13, 1,
    13, -1, 10, 3, 6, -2, 10, 2, 5, 1, 7, 6, -7, -4, 17, -1, 2, -5, -4, 7, 8, -5, -7, 1, 10, -6,
    -13, 8, 3, -1, -2, 3, -3, 5, -11, -7, 4, 9, 5, -7, -4, 7, 6, -8, 12, 4, 0, 1, 4, -6, -12, 3, 0,
    -4, -16, 9, -12, -8, -5, -6, -4, 4, 5, -5, -4, 4, 9, 6, 2, 3, 5, 9, 4, -5, 9, -1, -13, -9, -9,
    -4, 2, -1, 4, -5, -12, -7, 2, -6, 1, -4, 5, 7, -9, -4, 18, 8, -3, 8, -5, 1, 1, -7, -3, 1, 4, -6,
    -8, -7, -3, 3, 1, 6, 0, 2, -7, -4, 10, -4, 13, -8, -11, 4, -17, -6, -15, -4, -8, -2, -3, 6, -6,
    3, -2, 5, -3, -7, -8, -4, 2, -4, -2, -5, 11, 1, 2, 3, -10, 2, -5, 9, 0, 3, 0, -4, 13, -5, -9,
    -2, -5, 4, 16, -3, 8, 4, 3, -3, 11, 8, 16, -9, -1, -7, -13, 5, -1, 3, 12, 5, -7, -1, 10, 4, 10,
    -9, 2, 9, -9, -3, -14, 8, 2, 5, 5, -4, 0, -2, 0, 4, 1, -9, -3, 6, -9, 5, 0, 2, 4, 8, -4, -7, 5,
    -2, -7, 9, 1, 2, 12, -2, -5, 4, 3, -7, 10, 4, 0, -8, -4, -9, 5, 2, 0, -7, 8, -8, 8, 6, 1, -8,
    11, 6, -7, 2, -5, 9, 0, -3, 1, -2, -9, 1, -8, 6, 4, -7, 6, 9, -3, -9, 11, -6, -12, -3, 9, -7, 3,
    -2, -13, 1, -1, -5, -4, -9, 5, -8, 14, 7, -16, -3, -3, 5, -11, -3, 5, -6, -1, -5, 0, -9, -1, -5,
    7, 7, 3, 4, 1, 9, 5, -8, -16, 4, 14, -4, 3, 2, -12, 7, -2, 2, 0, -3, 2, 6, -10, -5, -15, 5, 8,
    -8, 13, 9, 10, 8, 3, 7, -12, 3, 6, 3, -5, 3, -1, 6, -11, -2, 11, 7, -1, -9, -14, 7, 15, 9, 4, 1,
    -16, 1, -7, -6, -6, -1, 1, -9, -7, -4, -9, 8, -11, 5, -1, -3, 2, 1, -6, 9, 0, -2, 8, -5, 7, 7,
    2, 4, 5, 4, -8, -1, -3, -1, -1, -5, -5, 1, 0, 3, 5, -3, -1, -1, 2, 8, -13, -4, 18, 2, 7, -2, 3,
    -3, -4, 7, -8, 9, -6, -5, 13, -3, -4, -7, -3, -5, 12, -1, -2, -1, -2, -8, 3, -9, -6, -3, -3, 3,
    -12, -5, 3, 3, 14, 1, -12, -1, 6, -1, -3, 4, -5, -7, -6, 1, 0, 2, 6, 2, -2, -3, -2, -5, 7, -4,
    0, 8, 4, -3, 13, 5, 10, -7, 11, 2, -12, 5, 13, -1, 0, 5, -7, 7, -2, 3, 4, -3, -10, 1, -12, -6,
    -2, -4, -14, 6, -10, -9, -13, 7, 3, 3, -8, -9, -1, 2, 3, 4, -2, 6, 10, 6, 14, 4, -14, 9, 8, -4,
    7, -3, 2, 3, -2, -3, -8, 8, -7, 9, 9, -9, -7, 2, 2, 4, 13, -6, 7, -8, 3, -7, -13, 2, -3, 7, 0,
    -2, 1, 1, 4, -8, 12, 2, 13, 1, 9, -8, -14, 4, -2, 4, 2, 1, 14, 2, 7, 1, -11, -1, 8, -9, -5, 2,
    8, -2, 2, -4, -2, 3, 1, 6, -6, -2, -2, -2, 3, 9, 6, 6, 8, 2, -7, -2, 6, 3, -4, -9, -8, 3, -9, 1,
    6, -1, -14, -7, 13, 7, 13, -7, 3, -3, 13, -3, -4, -8, 0, -7, -9, 5, 13, 9, 11, -6, -7, -3, -6,
    -9, 11, 6, -4, 9, -6, 9, -7, -3, 5, 7, -5, 9, -1, 2, -8, 1, 14, 3, 3, 7, -6, -7, 8, 3, 7, -3, 3,
    -5, 1, 9, -2, 5, 5, -1, 16, -2, -1, -1, -2, -5, 6, -2, -3, -9, 7, -6, 1, 8, -4, -7, -12, -9, 9,
    4, -8, -6, -7, 5, -11, -6, -9, -8, 11, -9, -11, 3, 1, 3, 0, -4, 1, 4, 15, 8, 9, 4, -1, 2, -3,
    -9, -5, 7, -8, 2, -11, 3, 4, 3, 8, 6, 0, -1, 4, 6, -15, -6, 9, -1, 2, 1, -3, 4, 8, -6, 15, 4,
    -6, 5, 4, 9, 9, 5, -8, -5, -11, 3, 8, -5, 4, -2, 10, 4, -3, -6, -3, -9, -4, 7, -1, -4, -5, -6,
    -2, -2, 15, 4, -2, 5, 3, -4, 14, 2, 12, 5, 3, 5, -10, 6, 6, -7, 4, -1, 7, 3, 5, 6, -6, 9, -4, 6,
    -12, 1, -1, 9, 13, 6, 13, 4, 15, -6, 16, -8, -5, -3, 6, -5, -3, -1, 15, 5, -6, -5, 11, -4, -4,
    8, 9, 6, -2, 6, -4, 4, 12, 8, -4, -9, 3, 9, 0, 6, -15, 9, -7, 1, -3, -8, -12, 9, 0, -6, 0, 1,
    -3, -9, 5, -8, -2, -6, 3, -3, -6, 9, 6, 8, 17, 6, 3, 2, 8, -6, 0, 4, -12, 1, -8, -5, -1, 3, 9,
    5, -6, 4, 16, -5, -14, 9, 7, 3, 3, 7, 7, -5, -10, 2, 14, -4, 1, 7, -4, -8, -3, -1, 2, 9, -2, -7,
    -5, 4, -5, 3, 10, 6, -2, 2, -10, -3, 4, 8, -7, 7, -2, -6, -1, 7, -2, -7, 14, 5, 6, 3, 18, -1, 4,
    -5, 1, 1, 3, -1, -3, -4, -2, 3, 0, 4, -4, -9, 9, -8, -3, -1, -17, 9, 0, -2, 5, 6, 17, 8, 0, 7,
    -5, 1, -4, -3, 7, -5, -18, -1, -16, -2, 16, 1, 2, -3, -5, 5, -5, 9, 4, 4, -9, -3, -10, -8, -12,
    -1, -6, -4, 9, 4, -9, -4, 15, -4, 2, 4, -1, 8, 14, 7, -12, 7, 7, -8, -6, -7, 12, 9, -3, 1, -1,
    -1, 8, -6, -6, 9, -2, -5, 11, -2, 6, -5, 11, 9, 1, -5, 6, 7, 9, 5, -12, -1, -7, 7, -5, 4, -10,
    4, 3, 1, 3, -7, -7, 5, -4, -2, 6, 3, 4, 4, 2, -5, -3, 1, -4, -5, 12, 3, 1, 2, -11, -2, -1, -5,
    -10, -1, 1, 6, -3, -5, 8, 5, 2, -9, 10, 2, 16, -4, -7, 1, -17, 1, 3, -2, -8, -8, 1, -8, 6, -1,
    0, -9, 2, -8, 6, 6, -9, -1, 8, -1, 14, 4, 7, -7, -1, 1, 0, -8, -3, -6, -2, -3, 5, 1, 5, 7, -13,
    -7, -14, -5, 5, -1, 4, 6, 11, 7, -7, -7, 5, -2, -3, 2, 4, -1, 2, 9, -12, 8, 17, -7, -5, -3, -6,
    9, 14, -2, 3, -1, -10, 4, -14, 5, -8, 4, 6, 4, 9, -6, -7, -5, 8, 6, -9, 3, -15, 3, -1, 6, -8, 1,
    -12, 4, 4, -3, -8, -4, 0, -2, 5, -2, -8, -7, 7, 3, 9, -5, 0, -6, -12, 9, -10, 4, -5, -9, 1, -8,
    -1, 3, 4, -1, 4, -2, -12, -4, -1, -1, 2, -1, 3, -7, -15, -9, -16, -1, -14, 8, 10, 5, 7, -5, -3,
    5, 1, 5, -3, -8, -13, -8, 4, -5, -2, -4, 5, -7, -4, 2, 4, -5, 1, 5, -1, -3, 0, -8, 10, 2, 6, 3,
    0, -5, -12, -4, -8, -2, 5, -1, 3, 6, 11, -9, -5, 8, 16, -7, 6, 3, -1, 8, -4, 5, -14, -3, 2, -2,
    -17, -3, -9, 8, 12, -7, -18, -4, -5, 8, -2, -2, -7, 1, -6, -7, 5, -6, 3, -9, 6, -7, 6, 6, -13,
    -6, -6, 3, -3, 9, 6, 4, 18, -4, -1, 9, -3, 9, -14, 7, -1, -9, -4, -6, 10, 8, -3, -3, -9, 3, 2,
    5, 2, -4, -11, 1, 3, -2, -6, -4, 3, -2, 0, 2, 6, 7, 7, 1, 0, -8, -11, 1, -1, 5, -4, 3, 17, 5, 3,
    -9, -12, -8, -13, -9, -11, 9, 12, -3, 3, -5, -2, 5, 3, 2, -1, 9, -11, 5, 3, -9, 3, 1, 12, -1,
    -15, 2, 17, -7, -4, -5, 10, -8, -4, -4, 2, -7, 0, -9, -2, 1, 6, 4, -6, -9, 13, 3, -9, -6, 4, 4,
    8, 7, 14, 9, -1, 5, -2, -5, -2, -8, 15, -9, -1, -3, -7, 7, 6, -5, -4, 3, 4, -8, -1, -9, 6, 4,
    -1, 9, 11, 3, 2, 9, 6, -1, 4, 3, -11, -8, -12, 2, -1, -7, -1, -7, 1, 9, 4, -4, -5, -9, -4, -8,
    11, 7, -5, 8, 5, -6, -8, -7, -3, 8, 11, -3, -2, -3, -11, 6, 0, 7, 6, -5, -1, 7, 0, -1, 3, -4,
    -1, 7, 9, 9, -11, -9, -7, -6, -15, 9, -4, -4, -2, -2, -15, 4, 14, 5, 8, -8, -5, -8, 4, 1, 15,
    -1, 0, 1, -7, -8, -3, -5, 2, 1, -5, 7, -1, -1, 4, -5, 1, -3, -1, 8, 15, 5, -10, 5, 1, 9, 0, 2,
    1, -8, 13, -8, 6, -2, 6, 8, -2, -2, 6, -9, 10, 4, -1, 2, 14, 6, -4, -3, -4, -4, -8, -3, -17, -1,
    9, 9, -15, 4, -14, -9, 4, -5, -10, 8, -7, -2, 6, -8, 1, 7, 6, -3, -1, 5, -14, -8, 1, -2, 0, -8,
    -1, 8, -6, 6, -3, 6, 3, 1, 9, 1, 1, -1, -9, 9, 15, 2, 11, 6, -4, 7, -2, -7, 0, -5, 7, 3, 9, -9,
    -17, 5, 2, 7, 1, 7, -15, 2, 3, -1, -6, -8, -12, 5, -12, 2, 8, -6, -7, 4, -6, -3, -14, -1, 2, -9,
    -5, -7, -15, 6, -15, 9, -10, 2, 5, -5, 5, 1, 9, -5, -3, -9, 6, -9, -4, 1, -17, 2, -2, 8, 5, 5,
    -12, -1, 3, -4, -5, -7, -1, 1, 15, -5, -1, -5, -8, -8, 17, -2, -8, 1, 3, -5, 10, -8, -9, 1, -8,
    5, -6, -2, -1, -5, 5, -4, 0, 9, -1, -1, -10, 2, 14, 4, 5, -4, 6, -4, -1, -6, -11, -9, 0, -1, 6,
    9, 8, -9, 0, 4, -1, 7, 0, -5, -13, -9, -3, 7, 5, -9, 1, 5, 13, 6, -1, 3, -11, -2, 3, 2, -1, 7,
    2, -6, -3, 3, 10, -2, -15, -7, -3, -8, 9, 8, -9, -8, -9, -4, 5, 2, -2, 9, 0, -9, -2, 9, 4, 7,
    14, 8, 4, -9, -13, 7, -3, -5, 8, -6, 2, -4, -14, 5, -15, 8, 13, 6, -4, -8, 4, 6, 6, -2, 1, -7,
    7, 2, 10, 5, -1, -4, -6, 1, 5, -9, 8, -4, -10, -2, 1, 1, -13, -3, 12, -1, -8, -3, 1, 8, -7, 6,
    -18, -9, 5, 2, 4, -4, -6, -4, -6, -2, 13, 6, 4, -4, 6, 7, -3, 8, 3, 8, 0, -3, -16, -6, -6, -6,
    12, -9, 1, 5, 0, -5, -7, 1, 0, -5, -8, -9, 4, -2, 10, -2, -5, 9, 8, -3, -4, -4, -3, 6, 0, -7,
    -5, 1, -12, 4, 5, -6, 8, -2, -12, -9, -3, 1, 8, -3, -15, 5, 5, -2, -14, -8, -13, -8, 3, -6, -13,
    9, 6, 3, 6, 7, 1, -6, 4, -8, 8, 1, 1, -5, 2, -3, 5, 2, -13, -4, -2, -3, -6, 5, -2, -1, 2, -5,
    14, 4, -5, -9, 10, 5, -3, -1, 4, 2, 10, -5, 12, -3, 4, 6, -2, -8, 9, 5, 8, -2, -12, 2, -1, -9,
    6, 4, 0, -8, -1, -5, -3, -6, -1, -8, -7, 8, 15, -9, 12, 2, 4, -2, 3, -1, 9, 7, 7, -5, 1, -6, 15,
    8, -14, 7, 2, -9, -13, 3, -7, 5, -3, 3, -7, 5, -6, 4, -4, 6, 7, -4, -4, -1, -11, 8, 13, 3, -8,
    7, 5, 2, 10, 8, 1, -7, -1, 7, -1, 3, 10, 5, -4, 1, -1, -8, 6, 1, 7, 6, 14, 3, -3, -3, -9, 1, 7,
    1, -10, 2, 10, 1, -2, 1, -16, -3, 9, 4, -14, -5, 11, 4, 7, -1, -9, 1, -4, 1, 14, -1, 13, -2, 6,
    -6, -16, -1, 0, -1, -2, 6, 4, 5, -7, -7, -2, 1, 4, 3, -2, 4, 2, 1, 0, -3, 5, 3, -3, -4, 2, -4,
    8, 9, 1, -4, 10, -9, 6, -5, -1, 2, -7, 8, 11, -5, 0, -2, -14, 4, -11, 2, -7, -3, 6, -8, -8, 6,
    -12, -7, 2, -7, 14, -7, -2, -6, -14, 6, -6, -9, -2, 1, 15, -5, -2, -1, -11, 4, 11, 9, -3, 4, -4,
    7, 0, -9, -4, -7, -2, 6, -6, -1, -5, 1, -7, -6, 11, -1, 10, 7, -1, 6, 1, 6, 0, 4, 15, 9, 0, -8,
    -1, 7, -9, 1, -4, -6, 7, 5, 7, 8, 0, -3, -1, -8, -6, -8, 14, -9, 3, 2, 9, 8, -5, 4, -3, 8, -14,
    -3, 10, -6, -2, 9, -7, -4, 5, 3, 6, -9, 10, -3, 6, -3, -10, 8, -5, 7, 2, -6, 13, 1, 3, -3, 0, 7,
    6, 7, 0, -3, 4, -7, 3, -5, 6, -4, 0, -2, 0, -5, -13, -8, 7, 1, 0, -2, 7, -6, -5, 3, -3, 2, 10,
    -7, 11, -2, 2, 5, -5, 3, 15, -6, -14, 9, 0, -3, -9, 2, -11, 6, -7, -7, 0, -3, -3, -4, 10, -6, 1,
    -6, -5, 1, 2, -1, 4, 2, -8, -6, 1, 6, 12, 3, 5, 3, -14, 4, -2, 8, -4, -2, -1, -5, 0, -6, -9, -6,
    -10, -4, -7, -3, -1, 9, -1, -7, -3, -6, 8, -4, 0, -9, -12, -5, -4, 4, -6, -6, -17, 2, 5, 4, -3,
    -2, 6, -8, -8, 2, 11, 6, -13, -9, -3, -7, -1, -4, -3, 7, -16, 1, -3, 2, 3, 2, 4, 5, -9, -5, -13,
    -9, -10, 4, -11, -2, 0, -5, 6, 4, -15, -4, 5, 3, -9, 9, 5, 4, -7, -8, -4, 1, 0, 1, -1, -6, 12,
    -2, 0, -4, -15, 9, -4, 2, 14, -8, 12, -8, 6, 4, -2, -3, -12, -4, 7, -5, -18, 6, 9, -7, -11, -8,
    17, 2, -10, -4, -3, -9, -1, -5, 13, -8, -5, -2, -2, -4, -1, -4, -9, -3, -8, 6, -13, 7, -5, 7, 0,
    9, -14, -9, -11, 1, -15, -2, 9, 8, -9, -5, -1, -7, 13, 8, 4, -6, 15, -8, -17, -4, -3, -8, -15,
    -2, 0, -5, -8, -9, -6, -6, 6, 2, 5, -6, -8, 9, -15, 7, 10, 4, 2, 4, -11, 1, -4, 4, 4, -7, -11,
    -1, -8, 4, 1, -4, -12, 2, 10, -1, 2, -9, -5, -4, -8, 6, -5, -9, -10, 8, 5, -5, -5, -7, -6, 2,
    -12, -7, 11, 9, 3, 2, -2, 1, 1, 1, 4, -2, 0, 1, -4, 6, 1, 1, 3, -9, 3, 3, -8, -9, -5, -5, 5, 6,
    3, 2, 8, -6, -8, 1, 7, -8, 1, 6, -7, -8, 1, 7, -18, -1, 7, 6, 4, 6, -6, 1, 3, -5, 9, 9, 13, -6,
    -6, -3, 1, -2, -1, -3, 6, -5, -6, -1, 6, -7, 0, -2, 10, -7, 16, 4, 13, 6, 3, -5, 0, 2, -2, -3,
    -1, -5, 13, 8, -16, -9, -16, -8, -10, -4, 3, -6, -10, -1, 12, 3, 6, -2, -16, 5, 6, -6, 4, 6, 8,
    -4, -11, 2, -2, -5, 1, -1, 4, 6, 11, 9, -12, 3, -1, 5, 0, 3, 10, 4, 4, 3, 0, -9, 1, 8, -15, -3,
    -2, 9, -10, -7, -2, 3, -3, -6, 3, 1, -12, 5, 3, -5, 3, -5, 9, 3, 4, 2, 3, -5, 1, 7, -1, -9, -11,
    8, -9, 6, 7, -4, -13, -8, 13, -3, 6, 5, 1, 8, -1, -1, -3, 3, 15, -1, -6, 7, 4, -9, -4, -7, -13,
    2, 0, 6, 6, 7, 10, -1, -10, 4, -11, 5, -5, -7, 13, 8, 5, -9, -5, -1, 0, -3, 7, -8, -8, 4, -4, 3,
    3, -7, 18, -2, 11, 1, -2, 3, -5, 8, -17, 9, -3, 4, 7, 1, -11, -1, -3, 4, -8, -1, 13, 7, -18, 1,
    -5, 7, -1, -8, -4, 6, -7, 3, -7, 2, 13, -5, 4, 2, 8, 9, 10, 7, 15, 6, 10, -8, -15, -9, -4, -2,
    -9, 1, 10, -8, -1, 7, 8, -5, -10, -7, -12, -6, 16, 7, -4, -8, 1, -6, 13, -5, -1, -2, -2, -8, -4,
    -2, -6, 6, 6, 5, -8, -9, 4, -6, 9, 3, -8, 9, -13, 9, -6, -6, -9, 7, 12, 6, -8, 1, 3, 1, 0, -7,
    -6, -6, -2, -3, 1, 7, 4, -1, 15, -7, -3, 4, 5, -2, 7, 3, -1, -4, 0, 1, 6, -5, 3, 9, -17, 4, -6,
    -2, -1, -9, -12, 9, 12, -3, 3, -4, 9, 3, 5, 1, -9, -9, 11, 5, -16, 2, -1, 1, -12, -3, -4, 9, 4,
    -8, -15, -1, 1, 4, 8, -7, 14, -4, -3, 9, 0, -3, 0, 2, 3, -5, -13, 7, -3, 4, 17, 8, 10, 4, 7, -9,
    -5, 6, -5, -1, 8, -4, 15, 8, -7, -6, -1, -8, -1, 2, 5, 7, 0, 3, 0, -3, 2, -4, 4, -3, 2, -8, -10,
    -1, 2, -5, -10, -6, 0, 7, 1, -2, -7, -2, -3, -7, 6, 6, -3, 6, 0, 7, -4, 7, 1, -8, 6, -8, -13, 9,
    -1, 6, 7, 2, 13, 7, 7, 1, -13, -8, -11, -9, 1, -1, -5, 8, -11, 2, -10, -7, 6, -8, 7, -3, 0, -2,
    4, -4, -8, 1, 8, -7, -7, 8, -2, 1, -12, 1, -16, 9, 7, 7, -9, 1, 8, -7, 3, -4, 4, -2, -9, 7, 6,
    -4, -2, -1, -5, 8, -14, 4, 0, 2, -9, -3, 11, 1, 0, 7, 5, -1, -12, 6, 9, 4, 0, -5, -10, -1, 1,
    -6, -1, 1, -14, -1, 0, 2, -1, -3, -12, -4, 1, -2, 15, 3, -4, -7, 6, -8, 2, -6, -6, -2, 9, 9,
    -10, -6, 8, -5, -17, 1, -4, 1, -1, 1, -8, 7, -2, 6, -2, 5, 1, 3, 13, -9, 0, 9, 1, 8, 9, 3, 17,
    4, -4, -8, 7, 2, 6, 7, -17, 6, 7, 2, -11, 3, -13, -2, 1, -2, 6, 1, 1, 2, 7, 3, 6, 6, -5, -5, 6,
    -9, 9, -8, -5, 1, 6, -1, 6, 8, -3, 8, -1, -1, -1, 4, 7, -5, 1, -6, -12, -3, -5, 8, -12, -4, -5,
    -7, 2, -7, -12, -2, -14, 4, -13, 3, -15, 5, 10, -6, 9, 8, -11, 2, 10, 8, 1, -3, 0, -6, 16, 3, 9,
    -7, 0, -2, -4, 7, -9, -9, 6, 1, -13, -8, -2, 6, 2, 5, 1, -5, 5, 2, -14, -9, -6, 6, 10, 4, 0, 6,
    17, -1, 6, 9, -17, -4, 7, -2, 1, 1, 2, -2, 10, -9, 2, -1, 11, -8, -8, -3, 6, -8, 2, -5, -14, 3,
    -3, -5, 8, -8, -4, 7, -12, -9, 12, 1, 9, -2, 0, 9, 0, -2, 14, -5, -3, 2, -2, -9, -8, 4, 9, 8, 5,
    1, -5, -1, 9, -1, 0, 4, -2, 8, 0, -1, 8, 4, 2, -8, -8, 6, 13, -4, 2, 6, -8, 6, 11, 3, 2, 5, -2,
    7, -13, -5, 11, 4, -9, 3, -4, -9, 2, -5, 5, 2, -13, -2, 17, 6, -10, 5, 4, -3, 15, 7, 2, -1, -2,
    -7, 12, -1, -4, -3, 12, 3, -8, 3, -1, 6, 0, 7, -5, 7, 6, -8, -14, 2, 3, -9, -16, -3, -5, 1, 6,
    3, 0, 2, 4, 2, 0, 4, 18, -4, -4, 9, -2, 7, 4, 8, 5, 9, 16, 1, -8, 2, -8, -4, 2, -7, 14, 5, -4,
    4, 8, -4, 1, 3, -3, 3, 1, -5, 2, -6, -6, 7, -8, 3, 1, 4, -7, 5, -1, -9, -12, 6, -8, -4, 3, -4,
    -11, 7, 3, -9, 5, 9, 0, -2, -10, 1, 13, 5, -6, 9, 1, -7, -6, 7, 2, -9, -11, 1, -3, -1, 7, -3,
    -5, 2, -8, -5, 0, -4, -10, -5, -3, 1, 6, -8, -4, 1, -6, -2, -10, 2, 5, 8, 0, 9, 6, -4, 5, -7,
    -2, -4, -7, 9, 3, 1, 8, 5, -2, -7, -2, 8, -5, 4, -9, -6, -10, -1, 5, 7, -8, -4, 1, -3, 18, -6,
    0, 2, -5, 6, -15, -3, -10, 3, -3, -5, -15, -1, -7, 4, 0, -7, -14, 7, 0, 3, -10, -6, -10, -9, 3,
    5, -6, 6, 12, 6, 18, -3, 3, -7, 11, -9, 5, 8, -3, 1, 14, -8, 1, 6, 1, 4, 2, 2, 8, 4, -8, 6, 14,
    3, -5, -4, -12, -2, 7, 8, -4, 5, -3, 7, -17, 9, 3, 2, -6, -3, -7, -8, 11, -4, 10, -3, 3, 1, -16,
    8, -16, -1, -9, 5, 11, 6, 7, 6, -12, -9, 1, 3, -5, 4, 6, -1, -5, 4, 3, 4, 0, -5, 1, -6, 14, 2,
    -10, -2, 2, -4, 3, 2, 4, -8, 7, -2, 14, 3, 7, -9, 11, -7, 3, 7, -7, -3, 11, -1, 0, -8, -1, -7,
    0, -7, 0, 4, -1, -2, -1, -3, -5, -2, 10, -8, 0, -2, 3, -9, -6, -2, 0, -5, 0, 1, -9, -5, 13, -6,
    -18, 6, 7, 3, -9, -5, -1, -3, -1, 3, -5, 3, 7, -2, -5, -1, 8, -1, -4, -3, 6, 1, 5, -7, 0, 1, 12,
    -5, -4, 8, -16, 1, -4, -8, -6, 2, 3, 5, -11, 8, -5, 6, -13, 8, -5, 3, -16, 3, 1, -7, 9, 2, 0,
    -1, -10, -3, -1, 5, -9, 2, 5, 2, 15, -5, -8, 2, 6, 6, -5, -2, 1, -9, -2, 5, 12, 8, 1, -6, -5,
    -2, -11, 6, -12, -7, -1, -4, -6, 8, -8, -1, -14, -5, -3, 7, -13, 1, 5, -2, 1, -9, -1, -2, -2,
    -5, -14, 6, -6, 3, -16, -7, -2, -9, -12, -5, 11, 6, -14, -7, -5, 9, -3, -3, 13, 7, -11, 9, 2, 1,
    -4, 8, 9, -3, -4, -6, 1, 7, 7, 7, 10, 9, 4, 7, 13, 1, -17, 1, -1, 3, 2, -4, -12, 4, -7, 5, -4,
    4, 11, 9, -2, 9, -6, 4, 0, 4, -5, 4, -16, 7, 0, -8, 2, -3, -5, 1, 1, 3, -12, 7, 10, 4, 13, -6,
    1, 4, -9, -1, 4, -5, 8, -7, -14, -6, -4, 2, -7, 4, 1, -8, 11, -6, 6, 9, 5, -5, 13, 8, 1, 1, 8,
    -4, -4, -8, 2, -8, -5, 4, 1, -4, 0, -2, 0, -4, -4, -2, 8, 5, 6, 9, 14, 1, 0, 2, 4, -3, 1, -2,
    -14, -8, -11, 5, 3, 6, 10, -9, 8, 2, -10, 5, -5, -4, 0, -5, -1, 6, -7, 8, 4, 3, 4, -7, 11, -7,
    6, -8, -3, -1, -13, 4, -16, -3, -11, -5, -3, -4, -3, -7, -15, -1, 5, -8, 6, -1, 4, -5, -4, 4, 0,
    2, -3, -6, 17, -6, -10, -2, 7, 9, 6, -8, 12, -2, -17, 9, -2, 9, 4, 9, 10, 2, 9, 5, -14, -2, 0,
    -9, -5, 9, 9, -4, -4, 7, 16, -9, -12, -3, 2, 2, -3, 2, -1, 3, 3, 6, -2, -2, 2, -1, 8, -5, 10, 3,
    -4, 6, -3, 5, -17, 1, -15, -8, 0, -5, 9, 9, 12, 8, 8, 9, -12, -8, -5, 4, 1, 7, -13, 6, -9, -1,
    16, 7, -10, 6, -2, 2, 2, 7, 0, -1, -9, -8, 1, 7, -2, -2, 0, -8, 18, -9, 15, -6, 12, -6, -1, -7,
    0, 8, 5, 8, 11, -4, 1, -7, 4, 6, 2, -5, -5, -2, 6, 1, 8, -2, -7, 2, -1, -6, 5, -4, 2, 7, 8, -3,
    1, 6, -8, -8, -6, -2, 8, 8, 17, -8, 4, -8, 9, 8, -11, 5, -12, -8, -3, 4, -12, 3, -10, 1, 9, -9,
    -7, -7, 1, 6, -2, -3, -13, 9, 10, -4, 1, 9, -1, -4, 10, -8, -2, -1, -2, -5, 5, 7, 10, -8, -6,
    -3, 13, 7, 13, 9, -7, -6, -3, 2, 0, -2, -3, 5, -12, -2, -12, -4, 5, 5, 3, 7, -8, 9, -2, -5, -1,
    -6, 5, 2, 4, 2, -10, 5, 4, -2, -8, -5, 4, 6, -4, -2, -4, -2, 6, 1, 1, 6, 2, -3, 14, -5, -3, -8,
    4, 6, -6, 3, 7, -2, -1, -6, 18, 6, 5, 7, 6, -1, -14, 5, -11, -2, -1, 9, 14, 4, 2, 6, -9, 7, -1,
    -1, -2, -6, 1, 6, 3, -4, -15, -3, -1, -2, 1, 2, 4, -7, -3, -7, 0, -4, 7, -9, 3, -7, -10, 8, 14,
    3, -3, 3, 17, -9, -5, 3, 4, 9, -2, 2, 15, 2, 7, -3, 3, -8, -16, -2, -4, -4, 7, -1, 3, 3, -9, 3,
    2, -7, -4, 3, -1, 3, -18, -9, 0, -7, 3, 4, 1, 4, -9, -7, -12, 5, -2, -4, 4, 5, 3, -8, -7, -7,
    -4, -1, -5, -7, 12, -6, -5, -6, 0, 2, -10, 3, 6, -7, 1, 3, 10, -3, 12, 3, 11, 9, 17, 2, 5, -1,
    -2, -6, 12, 1, -9, 3, 9, -2, -3, -3, -7, 3, 1, 3, 0, -8, 13, 9, 9, -9, 8, 7, -1, 1, 11, 8, 5, 1,
    7, 7, 2, -3, -8, -9, 10, -6, 1, 5, -7, 7, -14, 4, 6, 5, -6, -4, -11, 5, -6, 7, -4, 1, 12, -9,
    -1, 6, 2, -4, 2, -2, 5, -6, 5, 3, 8, -4, -11, 8, -14, -5, 10, 6, 3, -2, 0, 3, -3, -7, -4, -1, 0,
    6, 9, 8, -6, -5, 0, -7, -4, -5, -4, 4, -2, 7, 8, -7, -7, 6, -11, -2, 1, 9, 16, -9, 3, -5, -10,
    9, -3, 6, 8, -9, -6, -5, -8, -8, 4, -1, 2, -5, 10, -6, -8, -1, -15, -8, -14, 1, 2, 7, -1, -7,
    -3, -1, 0, 6, -4, 9, 5, 1, 2, -4, 3, 2, 12, 7, 4, -9, -9, -9, 0, -4, -6, 5, -6, 8, -5, 6, -4, 5,
    -1, -3, 1, -4, -10, -9, 9, -1, -12, 1, 1, 1, -3, 5, -5, 8, 2, 2, 15, -9, -8, -2, 0, 3, -4, -3,
    10, -7, 9, -7, 5, -8, -8, 4, 9, -8, 12, -7, -4, 1, 5, 2, 2, -3, 1, 8, 7, 1, 2, -9, -4, -1, 6,
    -9, -1, 4, 1, -2, -11, -3, -1, -9, 1, -4, 0, -3, 6, 2, -9, -6, -10, 7, -4, -5, 14, 3, 10, -8,
    14, -5, -3, 2, -6, 1, -1, 4, -2, 4, 1, 2, 9, -4, 10, 8, -6, -5, -11, 7, -6, 5, 2, -7, -7, 8, 9,
    4, 5, 1, -9, -8, -10, 4, 4, -5, -6, -2, -5, 8, 8, -8, -2, -6, -9, -8, -3, -2, 1, -5, -5, 6, 9,
    1, 4, 7, 0, 9, 4, -4, 12, 5, 5, -5, 5, 2, 1, -3, 4, 1, 18, -4, -10, -9, 0, -4, 0, -8, 0, -8, 8,
    -1, 10, -9, 12, 5, 2, 2, 13, -1, -2, 3, 0, 5, 1, -3, 5, 9, 0, -9, 9, 8, 14, -7, -3, 2, 1, 4, 2,
    6, 11, 5, 7, -3, 3, -6, 1, 6, -11, 4, -12, 7, 5, 8, -4, -6, -7, -1, -14, 8, -4, 2, 1, -7, 0, -3,
    -14, 4, -9, -1, -8, -2, -2, 6, 18, -3, -6, 1, 1, -7, -14, 4, 3, -5, 9, 9, 0, 7, 15, -4, -6, 6,
    15, -7, 13, -3, 4, 4, -7, -7, -4, 3, 0, 6, 0, -9, -10, 5, 9, -2, 2, 1, 2, -1, -2, -4, 3, -6, 1,
    1, -5, -8, 4, 6, -9, 3, 4, 4, 9, -1, -5, -7, -10, 4, -5, -3, 1, 1, 1, 5, 8, -7, -4, -6, 0, 7, 0,
    8, -6, -2, -6, -1, 5, 7, -4, 2, 9, -2, 0, 5, -7, -4, -8, -7, -7, -2, 10, 9, -9, 5, -1, 7, -6,
    -9, 7, 2, 2, 2, -10, -3, -1, 6, -7, 3, 1, -8, 1, 4, -11, 5, -3, -9, 3, 1, -2, 3, -16, 2, 5, -2,
    -3, 4, 8, -9, -3, 8, 13, 6, 0, -5, -7, 8, -1, 2, -6, -8, -14, -3, -10, 4, -9, -9, -1, -7, -15,
    9, 7, -3, 7, 6, 0, 7, 2, 4, -3, 7, 11, 8, 6, -2, -6, 8, 3, 6, -1, -3, -9, -4, 11, 9, 3, 4, 1,
    -2, -3, -2, 13, -4, 2, -4, 0, 9, 3, 8, -2, 1, -12, 3, -9, -4, -5, 2, -13, -9, -4, 7, 2, 2, 6, 9,
    -5, 1, 2, -1, 2, -6, -9, -5, -13, 3, 3, -1, 6, -2, 3, -6, 1, -2, -4, 7, 0, 3, 8, -4, -5, -6, 10,
    -7, -12, 1, 2, -7, 4, 8, 3, 8, 11, 4, -8, 2, 1, -2, 4, 3, -11, 6, -3, 7, 15, -3, -15, -6, -3, 5,
    -18, -3, 0, -4, -15, -7, 4, -4, -3, -7, -10, -6, 3, -9, -17, 8, -12, 6, 3, 4, -9, 3, 15, -5, -3,
    3, -10, -2, 1, 3, 0, 3, 2, 1, 0, -8, 8, 1, 12, 5, -5, -5, -7, 9, 6, -8, 7, 4, -10, -5, 3, 5, 1,
    4, -6, 3, 0, 7, 0, 2, -14, 8, -3, 8, 4, 3, 8, -5, 0, 3, 0, -1, 0, -9, 6, 3, -4, 1, 4, 4, -9, -6,
    -16, 1, 3, -7, 12, -5, 3, -7, -14, -9, 8, 6, -1, 1, 4, -6, 15, -2, -7, 8, 12, -1, 17, -9, 5, 6,
    -14, 9, -2, -6, 3, 2, -12, 1, -5, -3, 2, -3, -7, -8, -6, 5, 12, -2, -3, 8, -15, 9, -2, 3, 7, -9,
    0, -1, 4, -1, 6, 5, -15, -1, 1, 7, 9, 7, -7, 5, 5, 5, -4, -5, 13, -3, -8, -4, 11, 2, -5, 7, -9,
    6, 6, -8, -5, 3, -1, 3, 9, -6, 1, 1, 1, -5, 10, 7, -1, 1, 1, -9, 6, -9, -15, -3, 4, -8, -3, -3,
    -1, -7, 4, 9, -6, -6, 5, -5, 8, 8, -16, 1, 0, -3, -10, -2, -15, -6, 15, 6, -9, -1, -5, 5, 0, -7,
    -2, -5, 10, 5, 3, -7, 15, -2, 8, 6, 13, -1, -11, 8, -5, 5, -11, -3, -6, -6, 16, 9, 6, -8, -3,
    -5, 3, 1, 15, 9, -8, -3, 2, -7, 12, 7, -3, -7, -10, -2, -13, 4, 4, -1, -14, -5, 3, -7, 0, -3,
    13, 1, 0, 7, 13, -2, 7, 8, -9, -1, 4, -9, -9, -9, 0, 5, 16, -4, -11, 2, 6, 2, 12, -7, -1, -6, 7,
    -8, -4, 9, 10, 2, 4, 4, -1, -5, -13, 4, 10, -9, 8, 3, -1, -6, 7, 8, 5, 2, 14, 9, -11, 1, 9, -7,
    9, -5, 0, -7, 13, 2, 0, 7, 13, 4, 10, -5, 6, -9, 14, 9, -6, -7, 6, -1, -14, 1, 6, -8, 4, 1, -3,
    -3, -10, -3, 8, -7, -8, -8, -6, 7, -12, 7, -1, 8, 3, -8, -7, 1, 9, -8, -10, 6, 2, -5, 14, 7, 5,
    7, 4, 3, 9, -8, 7, -4, 10, 1, 11, -3, -6, -8, -9, -6, 10, 4, -9, -5, 16, -6, -11, 8, 1, -7, -7,
    -9, 11, -4, 11, 5, -11, 3, 6, 6, 16, -7, -5, -6, -2, 4, 3, 9, -7, 2, 1, -8, -4, -7, 7, -4, 11,
    9, 0, 8, -1, 3, -9, 9, 4, 1, 3, 8, -3, -6, -10, -2, -11, 5, 0, -4, -8, 7, 7, -6, -3, 9, 10, -6,
    9, 1, 3, -3, -12, -6, -5, 9, 8, 2, -10, 7, 8, -4, -2, 4, 15, 1, 7, -9, -2, -7, -11, 7, 17, 1,
    -7, -8, -4, -6, 12, -4, 13, -1, 13, 8, 11, 9, -8, -6, -8, 8, -9, 4, -11, -2, -11, 7, -14, 7,
    -15, -4, -9, 6, 0, -8, 0, 5, 1, 2, 5, 4, -15, -5, 0, -8, 4, 8, 5, -9, -15, 6, 8, 9, -3, -7, 0,
    -4, 18, -8, 3, 3, -11, 6, 3, -2, -5, 7, 3, 9, -4, -7, 8, 6, 10, 2, 14, -9, -6, 3, 4, 2, 11, -6,
    -6, -7, 11, -2, 3, -6, 5, -1, -2, 9, 1, -9, -3, -2, -1, -4, -15, 8, 2, 1, -7, 5, 3, 3, 1, 1, 4,
    7, 5, 9, 10, -2, 6, -9, 4, 6, -12, -8, -8, 9, 11, -2, 13, 4, -2, -1, -15, -1, 7, -4, 4, -5, -4,
    7, -9, 1, -11, -2, -10, -9, -11, -3, 10, -9, 0, 4, -9, 9, 1, -9, 12, 1, 4, -5, 0, -8, -7, -6, 8,
    8, -9, -9, 9, 3, -7, -6, -10, -2, 3, 9, -13, -7, 6, 3, 0, 3, -12, 8, 10, -7, 13, -2, 13, -3, -5,
    -1, -3, 1, 2, 3, -3, 3, -1, -9, -18, 9, -7, -3, 15, 9, 13, 4, 5, -4, -9, 7, 3, -1, -11, -7, 9,
    1, 3, 4, -7, 6, 13, -6, 10, 8, -9, 2, -1, -6, 10, 4, -2, -6, -5, -7, 9, 8, 9, 3, 7, -3, 5, -2,
    -6, 5, 1, -2, 2, -2, 3, 3, -16, -4, -6, 1, 12, -4, 2, 5, 9, -4, -10, -1, 5, 7, -10, 3, 0, 4, 0,
    4, 14, -4, -6, 5, -6, 3, 1, -9, 9, -6, 2, 1, 1, -6, 4, -5, 2, 6, -1, 7, 0, -6, 1, -8, 1, 1, 9,
    -5, -4, 3, 9, 9, -7, -5, 0, -2, -4, -2, 1, 4, -4, 8, 13, 5, -2, -6, -7, -7, 5, 8, -11, 4, -4, 4,
    0, -1, 10, 5, -4, -6, 9, -6, 12, 9, -9, 4, 3, -8, -3, -8, 7, 6, 4, -8, -2, 7, 3, -6, -13, 2, -2,
    -7, -11, -5, 11, -1, 11, 4, -7, 7, -11, -5, 7, 5, -12, -2, 2, 9, -11, -5, 6, 8, -2, 3, -4, 8, 9,
    -3, -1, 6, 12, 8, 3, 8, 2, -1, 13, -2, -4, 8, 3, -8, -11, -9, 0, 4, 3, -2, 4, 2, -16, -6, 12,
    -4, 16, -6, -10, 7, 2, -6, 17, -6, 13, -1, -2, 6, 13, -3, -2, -1, -2, 3, -11, -9, -12, 6, -7,
    -2, 2, 9, -9, -4, -6, 9, -5, 2, 8, 1, 0, -6, 3, -7, 5, 2, -4, -1, 0, 4, 3, -5, 0, 3, 8, 2, 15,
    9, -10, 7, -18, 6, -5, -2, 0, 9, 7, 8, -6, 6, 0, -2, 12, -5, -9, -8, -11, 2, 10, 2, 15, -9, 12,
    6, -6, -9, -5, -3, 10, 1, -1, -8, -16, -8, -13, 7, 8, -7, 12, 5, -13, -8, -14, 1, -3, -6, 8, 7,
    8, 3, 4, -8, 2, 6, -11, -1, 13, 9, -2, -6, 1, 5, 10, -6, -13, -3, -1, -3, -12, -6, -13, 8, -1,
    8, -2, -9, 13, 6, 14, -7, 15, 4, -5, -1, -16, 7, -8, -8, -12, -2, -9, -4, 15, 3, 1, -3, 8, 8,
    -10, 9, 6, 4, 11, -9, 14, 5, -12, 1, -1, -2, 7, -7, 4, -8, -7, -7, 10, 9, -11, -2, -9, -8, 2,
    -8, 11, -4, -6, 4, 5, -6, 5, -2, 2, -4, 0, 2, 8, -3, -2, -9, 2, -2, 6, -1, 4, -7, -4, 7, 2, -3,
    2, 6, -3, -5, -6, -4, -1, -6, 2, 8, 10, -5, -5, -1, 3, 1, -4, -3, 3, -1, 14, 5, 1, -2, 0, -5, 8,
    3, -10, -6, 6, -4, 0, 7, -16, -2, 6, 7, -6, -2, -10, -7, 6, -1, 10, -7, 6, -5, -11, -6, 6, 1, 6,
    -5, 9, 5, 10, 2, 0, 5, -6, -5, -18, -5, 9, -7, -2, -9, 6, -3, -8, -7, 1, 3, 6, -6, -4, -1, -14,
    4, 17, -7, -11, -2, -15, -1, 10, -4, -11, -8, 0, 1, 12, -5, 3, -2, 0, -5, 4, -3, -1, 3, 8, 6,
    -5, 3, 7, -4, 8, -1, -1, -7, 11, 7, -3, -6, 13, 8, 7, -1, 8, -7, 1, 1, 1, -1, -10, 2, 14, -9,
    -4, 9, -6, 1, -1, 6, 12, -9, -3, -9, -4, -1, 7, -6, -13, 6, -10, 3, 2, 9, 11, -7, -9, 4, -14,
    -9, 3, -7, -3, 1, 9, 6, 14, 6, -10, -6, 9, -1, 6, 6, 0, 8, -8, -8, 2, 1, 8, 4, -1, 5, -3, -3,
    11, 9, 12, 7, 11, 1, 0, -8, 5, 7, -5, 5, 5, 5, -11, -5, 2, -8, -14, 7, 7, 8, 0, 4, 7, 3, 6, 9,
    -6, -7, 0, 6, 16, -9, 8, 9, 2, 1, -4, 5, 4, -1, -1, 5, -4, -4, -5, 6, -4, 2, -10, 4, -6, 3, 12,
    7, -1, 2, 6, 2, 4, -2, 0, 8, 3, 5, 4, 3, -16, -8, -3, -6, -5, 3, -2, 4, -11, 9, -1, -4, 5, -9,
    5, 1, -9, 8, 5, 8, -6, -6, 3, 6, -9, -9, 4, 3, 5, -7, 4, -3, 11, -5, 12, -2, 13, 7, 1, 3, 15,
    -3, -11, -4, 3, -7, -2, -3, 14, 2, 12, -5, 10, -5, -12, 7, -4, 1, 4, -6, -8, 1, -15, -4, -1, -6,
    -1, -8, 5, -4, 13, -9, 11, -6, 0, -3, 4, -8, -10, -2, -9, -6, -12, 4, 13, -2, -12, -9, -1, 6, 9,
    -5, 14, 6, -4, -5, -6, 8, -10, 4, 12, 2, 5, -6, 0, -6, -11, -5, 0, 4, 4, 9, 2, 1, -9, -3, -12,
    -5, -4, -3, -5, -6, 10, 1, -1, 5, -5, 1, 6, -6, -11, 2, -7, -7, -1, -3, 5, 5, -3, -2, 11, -5,
    -7, -2, 4, 9, -7, -4, -4, -5, -6, 5, -8, 5, -2, -4, 2, 2, 0, 3, 2, 8, -3, -9, 10, -8, 3, -6, 11,
    1, -2, -7, -4, 5, 4, 1, 0, 8, -2, 2, 12, 7, -12, -2, -3, 2, 3, -7, 8, -3, 11, -7, -13, 9, 10,
    -1, 11, -6, 0, 4, 18, -6, 0, -5, 9, 9, 4, -4, -6, -4, 3, 1, -6, 4, -8, 7, -3, -3, -12, -8, -13,
    7, -8, -9, 2, -6, 8, -9, -11, -3, 9, -2, 14, 9, 6, -8, 1, -5, -7, -5, 0, 4, 16, -5, -9, -6, 11,
    -8, 0, -9, 5, -1, 5, -9, 6, -1, 0, -4, 2, -3, 1, 2, 0, -5, -11, 7, 9, 5, 2, -8, -13, -5, 5, -5,
    -1, -6, -10, -8, -5, -7, -12, 4, -8, 1, 6, -9, 8, 5, 17, -7, -14, -3, -13, 5, -5, 9, -14, 7, 1,
    7, 15, -7, 9, 3, 16, -6, 0, 5, -13, -5, -7, -9, 9, 3, 7, 7, -2, 4, -1, 6, 4, 7, 14, -3, 2, -5,
    -1, 4, 17, 8, 16, -9, 8, -9, 7, -8, 8, -6, 10, 1, 4, 9, 9, -2, 1, 5, 16, -8, 2, 1, -11, -3, -12,
    7, 11, 3, -6, 2, -3, -9, -6, -5, -6, -6, -1, 7, 8, 1, -2, 1, 3, -4, 6, -1, -7, -3, -6, 4, -5, 2,
    -8, 4, -10, -1, -5, 4, -2, -4, 3, -7, 7, 4, -1, 8, 8, 6, 13, 6, 10, -2, 1, -1, -6, 3, -2, 6, 11,
    6, 0, 1, -11, 6, 1, -8, -8, 4, -3, 8, 1, -9, 7, 7, 5, -1, 4, -4, -14, -1, -1, -8, 6, -6, 1, -4,
    -9, -7, 5, -1, 1, -9, -14, -5, 14, 8, 3, -4, 0, 8, 0, 4, 2, -4, -2, -1, 6, 8, -8, 9, -4, 1, -13,
    2, -10, 9, 6, -6, -12, -9, -1, 5, 11, 9, 14, -4, -7, -9, -9, -5, 4, -9, -15, -7, 3, -6, -8, 3,
    11, 8, 10, 1, -7, 9, 3, 6, 12, 5, -15, 6, -13, 8, 14, -9, -2, -7, -3, 9, -1, -7, -12, 2, 15, -9,
    -6, -4, -5, -7, -10, -4, -1, 2, 10, -7, -1, -2, 10, -8, 4, 8, -4, 1, 1, 4, -2, -5, 1, 2, 14, -4,
    6, -4, 11, -5, 16, 3, 0, -5, -11, 8, -11, 3, 6, -2, 2, 7, 2, 3, 12, 8, -9, -8, -14, -2, 10, -5,
    4, 5, 9, 4, 7, -6, 5, 2, -3, 5, -13, -1, 0, -9, 10, -4, 6, -4, -10, -7, 1, 5, -5, 5, 2, -2, 6,
    7, -5, -8, -7, -2, 2, 1, 6, 1, -2, -3, -7, 3, 6, 6, 10, 5, -2, -6, 4, 7, 3, 1, -7, -5, -6, -4,
    8, -2, -11, 2, 15, -6, -13, 8, 3, 8, -10, 5, 0, 6, 13, 3, 6, 8, -6, -7, 10, -6, -8, -1, 8, 4,
    -11, -2, 3, -6, -8, -2, -6, -3, 4, 8, 3, -4, 4, 6, 6, 7, -2, 9, -6, 4, -13, -4, -1, 9, 2, 2, -2,
    -1, 15, -1, -1, -4, -3, 3, 0, -4, 3, 2, 5, 1, 7, 4, -5, -7, 9, 3, 2, 2, 1, 9, 10, 3, 13, -1, 4,
    3, 2, -1, 1, 7, -15, 1, -8, -4, -12, 6, 2, 7, -2, -5, 8, 9, 0, -8, 8, -2, 0, 2, -13, 3, -7, -7,
    -16, -6, -12, -3, 1, 1, -6, -1, -6, 4, 1, 5, 5, 5, 0, -9, -5, -5, 2, -4, 7, 1, -5, -4, 3, 6, 15,
    -7, -2, 2, -15, 3, -4, 3, 8, 3, -4, 4, 18, 4, -6, -6, -5, -9, 4, -7, 13, 9, 0, 1, 1, -2, 0, 3,
    8, 8, 4, 2, -5, -5, 3, 2, -2, 3, -4, 7, 0, -7, -8, 2, -4, 7, 11, -7, 5, 5, 12, -4, 0, 6, 6, -9,
    -12, -5, -1, 5, 17, -2, 11, 9, 1, 3, 4, 6, 5, -7, -11, 5, -1, 3, -4, -9, 4, 3, 15, 3, -3, 1, 5,
    3, 6, -5, 0, -7, -8, -7, -5, 3, 4, 4, -8, 7, 4, -6, 6, 8, 18, -5, 5, -9, 12, 8, 12, 3, 11, -8,
    2, -9, -7, -6, 10, 9, 3, 3, 15, -8, 7, 6, 0, 2, -5, 9, -4, 3, 13, 3, -2, 7, -8, -9, 7, -5, 6, 6,
    18, 3, 0, 7, 1, -6, -10, -2, 4, 2, 8, 9, 6, 3, -2, -3, 8, 7, 8, -7, -13, -2, -1, -7, -4, 5, 2,
    6, 6, 8, 0, 6, 7, 5, -1, 7, 11, 4, -7, -5, 5, -8, -2, 2, -7, 8, 0, 2, -16, -1, -8, 8, -14, 2, 5,
    -3, 0, -9, 2, 4, -6, -2, -10, 8, -12, 7, 13, -3, -6, 4, -3, -2, 7, 7, -13, 3, -16, -6, 0, 4, 5,
    -4, -3, -7, 5, 4, 5, 3, -12, -4, -6, -1, -6, 1, -2, 6, -7, -3, -3, 3, -8, -1, -18, 5, 8, 9, -11,
    -6, 17, 6, -11, 5, -1, -6, 11, -3, 8, 6, 4, 9, -11, 7, 10, 3, 1, 9, -12, 3, 18, 2, -5, 5, -3,
    -7, -1, 2, 12, -9, -3, -4, -4, 8, -2, 7, 15, 7, 3, -9, 15, 1, 5, 3, -11, 8, -18, -1, -1, -8, -1,
    -2, -2, 9, 2, 7, 13, 3, -5, 1, -6, 1, 1, 8, -10, -6, 0, 9, 2, -6, 0, -1, 5, 2, -7, -3, -5, 9,
    -18, -5, 9, -3, 3, -4, 0, 9, -11, 7, 4, -2, -9, 3, -4, -2, 14, -6, -8, -6, -14, 8, 15, 7, -9,
    -9, 9, 5, -8, 4, 11, 5, 0, -1, -12, -1, -4, -7, -15, 9, 5, -9, 10, 3, -2, -2, 5, 6, -10, 2, 11,
    -4, -3, -5, -2, 7, -11, -8, -4, 3, -7, -2, 2, -5, 9, -3, -5, -8, 0, 9, 0, -2, 12, -4, 5, -7, 8,
    2, -2, 7, -4, -2, 17, 4, -3, -2, 0, -4, -13, 5, -3, 8, -3, -8, 8, -4, -4, 9, -3, -1, 8, 3, -1,
    3, -3, -3, -9, -9, -7, 6, 14, 2, -6, -2, -3, 6, -2, 6, -10, -4, -3, 6, 1, -6, -1, -1, -5, -5,
    15, -3, -7, -6, -9, 2, -1, -3, 3, -3, 1, -4, 10, 3, -3, 3, -18, -9, 10, -8, -7, 6, -3, 7, -14,
    -2, -4, 8, -7, -7, 10, -5, 3, -4, 5, -8, 8, 5, -2, 9, 1, -9, 0, 1, -7, -6, -5, -3, 6, 2, -10, 9,
    -8, 3, 0, 5, 0, 1, 2, 6, 8, 7, 11, -1, 3, -7, -4, 1, 0, -9, 9, 3, -6, -4, -5, -7, 9, 2, 0, 1,
    -5, -5, -14, -8, -10, -8, 1, 9, -5, 7, 0, -3, -10, -3, 13, -9, 7, 3, 4, -2, -2, 7, -4, -4, -12,
    -2, 9, 7, 4, -6, -13, -7, -8, -7, 3, -5, -2, -1, -6, 9, -8, 3, -10, -2, 7, -5, 9, -3, -1, 9, -8,
    4, 9, -7, -2, 8, 2, 8, -9, 5, -11, 1, -1, 2, 3, -8, -2, -2, -12, -3, 0, 1, -2, -3, 8, -2, 1, -9,
    13, -4, 16, -5, 0, 6, -13, 8, 5, 3, 16, -9, -5, 7, 9, -3, -3, -7, 16, -8, 4, 7, -1, 5, -12, -7,
    2, -1, 10, -7, -5, -5, -11, 7, -13, 2, -13, -2, 2, -2, 0, 4, 8, 8, 13, 6, -13, -6, -7, -2, 2,
    -8, -6, 8, 0, -5, 1, -7, -1, 6, 16, 9, 15, -6, -8, 1, -5, -3, -5, 4, 9, 7, -15, -1, -2, 3, -2,
    -1, -2, 5, 12, 2, 7, -3, 2, -7, -12, 6, 10, -2, -1, -2, -2, -1, 9, -2, -2, 4, 2, 2, 3, -8, -6,
    7, 6, 1, 7, 5, -3, 5, -10, -3, 4, 7, 15, -6, -15, 2, 0, -6, 6, -1, 2, -6, 17, 5, 0, -4, 0, -5,
    -12, -3, -13, -1, -9, 5, 0, 4, -9, -5, -6, 7, 9, -6, -2, 7, 2, 8, -9, -2, -5, 9, 17, -3, 8, -5,
    -17, 9, 14, -1, -16, -3, -3, 2, 2, 5, 14, 3, -7, 5, 1, 2, -12, 2, -10, -9, 4, 4, -8, -7, -15,
    -5, 3, 4, -12, -1, 7, -2, -4, -9, -7, -9, 0, 5, 3, -9, -9, 2, -5, -8, -1, -5, 2, 4, 7, 7, 17, 1,
    -3, -5, -14, -5, 11, -1, 9, -3, -15, -5, 8, 5, -2, -8, 1, -8, -5, 8, 13, -5, 11, 9, -15, -4, -2,
    -6, -8, 4, -2, 9, -5, -1, 1, 6, 4, -7, -9, -1, -10, -9, 2, -2, -5, 6, -9, -6, 2, -4, 11, -1, 6,
    8, 3, 3, 0, -2, 1, -8, 2, -1, 4, -9, -2, 8, 0, 9, -10, 3, 11, -8, -8, -1, -5, 1, -4, 3, 3, 2,
    -15, -5, 11, 5, -11, -3, 1, -7, -13, -4, 13, -5, 1, -7, -5, -6, 7, 5, -5, -8, 1, 1, 7, 8, -2,
    -8, 7, 6, 0, 7, 3, 3, -5, -3, 14, 3, -16, -9, -5, -6, 12, -7, 3, 3, 13, -4, -13, -2, 10, 8, 1,
    -7, 0, -5, 12, -4, 0, 9, -11, 1, 4, -7, -5, -3, -6, -8, -2, -6, -7, 7, -11, -1, 3, -1, -6, 5,
    -5, 7, -13, 3, 0, 5, 2, -4, -8, 6, 6, -7, -6, 2, 16, -9, -2, 9, -6, 2, -1, -6, 5, 1, -5, 6, 6,
    -3, -11, 2, -11, 1, 3, 9, -5, -8, 16, 4, -1, 8, 2, 3, 3, -1, -6, -4, -13, 4, -1, 5, 17, 7, -4,
    -1, -16, -3, -18, -7, 7, -9, 0, 5, 12, -9, 16, 8, -4, -2, -12, 2, 8, 3, 3, -7, -15, -6, -11, -2,
    -9, -8, -5, -1, -10, 2, -6, -7, -16, 4, 5, -9, -6, -6, -10, 9, -18, 9, 8, 8, 0, -9, -12, 2, 3,
    -6, 0, 8, 4, -2, -14, 3, 1, 5, -15, -3, 12, 6, 9, 5, -12, 9, -4, 2, -4, 6, -10, -3, -6, -4, 1,
    9, 15, -7, -5, -7, -8, -7, -3, -1, 5, 9, 8, 2, 2, 4, 1, -3, 9, 1, -5, 2, -11, -4, 8, 1, 9, 8,
    -14, -6, 5, 1, -11, 3, 7, 8, -8, 3, -11, -1, -8, 3, 6, -2, 5, 8, 0, 7, 1, -2, -2, -1, -6, 1, 0,
    -2, 13, 3, -3, -7, 1, 3, -13, -5, -11, -5, 13, -6, -7, 3, -8, 4, 2, -8, 8, -9, 13, -6, -11, -9,
    -10, 6, 12, -4, -2, 1, -5, 4, -6, -6, 1, 5, -9, -9, -15, -4, 9, -6, 8, -6, 5, -2, -3, 3, 4, 7,
    1, -5, 6, 7, -5, 5, -2, 5, -7, -9, -14, -8, 0, -1, -4, 9, 4, -7, 8, -1, 11, -4, -9, 4, -7, 4,
    -16, 6, 4, -3, 8, 4, -1, -3, 11, 7, 7, 3, 1, -1, 8, 6, -4, -5, 1, -1, 5, 5, -6, -1, -4, 8, 5,
    -3, -4, -9, 8, 7, -13, 6, 3, -6, -5, -8, 15, -2, -6, 3, -1, 4, -14, 9, -5, 2, 10, 6, -5, -7,
    -13, 9, 5, 9, 5, 9, -5, -6, 0, 3, -1, 4, 9, 2, 1, -9, -7, -8, -15, 7, 3, -8, -13, 5, 12, -6, 8,
    -4, 0, 6, 0, 1, -4, -4, -7, -2, -2, 6, 3, 1, 15, -4, 8, -9, 0, -5, -2, 1, -5, 2, 2, -3, -15, -8,
    0, -9, -11, 1, -4, 6, -11, -9, 12, -7, 7, 1, 11, -2, 1, 6, 2, 6, -10, 2, 16, 6, 4, -5, 14, -1,
    7, 1, 9, 7, -10, -9, -5, 3, -7, -1, -7, -8, 2, -8, -9, -6, -11, -7, 1, -6, 2, 9, 17, -2, 9, 3,
    3, 3, 3, -7, -2, -5, 10, -9, -3, -1, -1, -5, -1, 1, -5, -9, 1, 3, -9, 6, -3, -6, 0, 5, -7, -7,
    -6, -8, 6, -4, 8, 1, 0, 2, -5, -4, -5, 9, 3, -5, -9, 9, 8, -3, 16, 2, -11, 1, 1, -8, 11, 1, 13,
    -1, 6, 3, 6, -2, -5, 7, 3, 5, -3, 7, -4, -5, 11, -6, -11, 4, 8, -3, -3, -9, 1, -5, -7, -2, 5, 1,
    -7, -1, 7, -1, 1, 2, -8, 5, -8, 4, -1, 2, 11, -5, -6, 9, 8, 6, -3, -2, -4, 1, -6, 2, 3, 4, -11,
    3, -2, 5, 15, -8, -7, 9, -1, -1, -12, -3, -8, -3, -14, -2, -7, 2, 6, 4, 1, -1, -11, -7, 11, 4,
    -7, -9, -10, 1, -7, -1, -4, -3, 10, -6, 5, -3, -8, 5, -1, -2, 4, 4, 1, 1, 7, 9, 4, -6, -1, 3, 6,
    8, 13, -8, 0, 3, 10, 1, -2, -1, 4, -5, 10, -9, -11, -2, -11, 8, 13, -1, 4, 8, 1, 3, 16, -4, -10,
    -8, -6, -4, 6, 3, -4, -7, 10, 1, 9, 8, -6, -8, 9, 9, 0, 4, 11, 6, -5, 1, 5, -6, 10, 7, 4, 4, 2,
    -4, -1, 7, 6, -3, 1, 3, 14, 6, 7, -7, 1, -1, 14, 8, -2, -1, 4, 5, -2, -2, 3, 7, -6, 5, -12, -3,
    3, 1, -10, -8, -9, -7, 8, 2, -17, 9, 9, -2, -2, 4, 6, 2, -16, 1, 9, 2, 10, 5, -1, -5, 3, -2,
    -15, 5, -3, -4, 9, 7, 6, -8, 10, 5, 11, -9, 2, 7, 10, -5, -1, 5, -4, 2, -15, 8, -10, -9, -2, -2,
    -1, -8, -3, 9, 7, -3, 9, 2, -4, 1, -5, 2, 0, -8, -13, 5, 3, 8, 3, -7, -10, 1, -1, 5, -2, -2, -4,
    -3, -17, 9, -3, -2, -15, -5, 1, -6, 11, -4, 2, -8, -1, 1, -11, 1, 11, -2, 2, -8, -1, 2, 11, 1,
    5, 7, 2, 1, -9, -6, 1, 3, 7, -5, 0, 9, -5, 4, -3, -4, 0, -4, 18, -7, 4, -1, 10, 2, 9, 4, 11, -2,
    10, 5, 7, -5, -9, 5, 2, -5, 4, 6, -6, 8, 3, 9, 8, -3, -11, 6, 7, 6, 4, 4, 9, -6, 1, 9, -6, -5,
    0, 2, 11, -5, -7, 5, 9, -1, 0, -8, -12, -6, 9, -6, 2, -6, -3, -1, 6, 9, 6, 6, -6, 3, 8, -1, -4,
    -7, -7, -4, -3, 6, -15, 9, 12, -3, 8, 8, 6, -3, -2, 3, 0, -8, -13, 9, -13, 6
};

}  // namespace host

int main() {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_input0 = host::input<float>(131072, 0, -9, 9, 1);
  auto d_output0 = host::allocate<float>(131072);
  auto d_Tmp = host::allocate<float>(131072);
  host::launch(gpu_2d_continuous_cumsum_kernel, dim3(1, 65536, 1), dim3(32, 4, 1), 0, d_input0, d_output0, d_Tmp, int64_t(1), int64_t(65536), int64_t(2));
  host::launch(gpu_2d_continuous_cumsum_kernel_3, dim3(1, 65536, 1), dim3(32, 4, 1), 0, d_output0, d_Tmp, int64_t(1), int64_t(65536), int64_t(2));
  host::check(cudaDeviceSynchronize());
  if (host::differs("output0", d_output0, host::expected_output0, 0, 7)) return 1;
  puts("the output is right");
}
