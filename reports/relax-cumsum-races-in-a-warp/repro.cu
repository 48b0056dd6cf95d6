// Plain R.cumsum of (4, 64) has a data race on CUDA
//
//   nvcc -arch=sm_90a --use_fast_math -lineinfo repro.cu -o repro && ./repro
//
// Exit status: 1 for the fault, and otherwise 125, since a GPU need not show it.

#include <cuda_fp16.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include <sys/wait.h>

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
      float4 v__1 = make_float4(shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)1)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)1)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)1)], shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) - (int64_t)1)]);  // <-- the fault is here
      __1.x = (v_.x+v__1.x);
      __1.y = (v_.y+v__1.y);
      __1.z = (v_.z+v__1.z);
      __1.w = (v_.w+v__1.w);
    *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4))) = __1;  // <-- the fault is here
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
    1, 7, 9, 11, 2, 4, 10, 5, 9, 6, 13, 8, 15, 9, 8, 17, 25, 22, 17, 24, 20, 17, 9, 0, -9, -8, -6,
    -8, -3, -6, -2, 4, 8, 0, 7, 1, 8, 2, 3, -5, -14, -23, -18, -13, -18, -15, -23, -24, -15, -9, -8,
    -4, -3, 4, 10, 7, 16, 7, 0, -6, 3, 12, 17, 22, -4, 1, 10, 9, 18, 20, 18, 15, 23, 27, 22, 16, 17,
    14, 15, 12, 13, 21, 16, 11, 17, 23, 15, 18, 17, 24, 19, 27, 33, 31, 39, 38, 29, 38, 43, 39, 45,
    49, 42, 38, 46, 43, 50, 53, 44, 46, 38, 44, 39, 44, 50, 55, 62, 65, 70, 62, 64, 65, 58, 57, 62,
    60, 69, 77, -6, -11, -4, 3, -5, 4, 0, 3, -3, 4, 0, -3, -2, -4, -8, -5, -2, 4, 3, 2, -2, 6, 7, 6,
    -3, -1, 1, 4, 5, -2, -9, -17, -23, -22, -25, -18, -16, -21, -22, -17, -15, -6, -1, -8, -12, -10,
    -6, 2, 3, 5, 1, 7, 3, -3, 5, 6, -2, 3, 6, 5, 3, 4, -4, -1, 8, 11, 6, 5, -2, 0, -1, -9, -1, -4,
    5, 9, 2, 1, 2, 3, -5, -3, -11, -15, -13, -19, -20, -15, -14, -8, -5, -10, -6, -14, -9, -14, -9,
    -16, -10, -2, -4, 4, 1, -3, -7, 1, 2, 8, 13, 17, 20, 16, 14, 12, 16, 15, 19, 26, 18, 13, 18, 12,
    20, 23, 32, 39, 38, 43
};

}  // namespace host

int main(int argc, char** argv) {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_input0 = host::input<float>(256, 0, -9, 9, 1);
  auto d_output0 = host::allocate<float>(256);
  auto d_Tmp = host::allocate<float>(256);
  host::launch(gpu_2d_continuous_cumsum_kernel, dim3(1, 4, 1), dim3(32, 4, 1), 0, d_input0, d_output0, d_Tmp, int64_t(1), int64_t(4), int64_t(64));
  host::launch(gpu_2d_continuous_cumsum_kernel_3, dim3(1, 4, 1), dim3(32, 4, 1), 0, d_output0, d_Tmp, int64_t(1), int64_t(4), int64_t(64));
  host::check(cudaDeviceSynchronize());
  if (host::differs("output0", d_output0, host::expected_output0, 0, 1)) return 1;
  puts("the output is right");
  if (argc > 1) return 0;  // this is the sanitizer's run
  setenv("REPRO_PROGRAM", argv[0], 1);
  int status = system("compute-sanitizer --tool racecheck --error-exitcode 1 \"$REPRO_PROGRAM\" --sanitized");
  if (WIFEXITED(status) && WEXITSTATUS(status) == 1) return WEXITSTATUS(status);
  puts("not tested: a GPU need not show this fault, and this one did not");
  return 125;
}
