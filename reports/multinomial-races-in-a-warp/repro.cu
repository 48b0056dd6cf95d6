// The running sum of `gpu_multinomial_from_uniform` races on shared memory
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
extern "C" __global__ void __launch_bounds__(128) main_kernel(float* __restrict__ prob_ptr, int64_t* __restrict__ row_indices_ptr, int64_t* __restrict__ token_ids_ptr, float* __restrict__ uniform_samples_ptr, int64_t batch_size, int64_t vocab_size);
extern "C" __global__ void __launch_bounds__(128) main_kernel(float* __restrict__ prob_ptr, int64_t* __restrict__ row_indices_ptr, int64_t* __restrict__ token_ids_ptr, float* __restrict__ uniform_samples_ptr, int64_t batch_size, int64_t vocab_size) {
  alignas(64) float aggregate_ptr[1];
  alignas(64) int step_iter_ptr[1];
  alignas(64) int64_t sample_id_local_ptr[1];
  alignas(64) float prob_gt_threshold_ptr[4];
  alignas(64) bool valid_ptr[4];
  alignas(64) float local_sum_ptr[1];
  __shared__ alignas(64) float shared_buf_ptr[512];
  alignas(64) float step_aggregate_ptr[1];
  alignas(64) bool greater_than_u_ptr[4];
  alignas(64) bool mask_ptr[4];
  alignas(64) int64_t indices_ptr[4];
  __shared__ alignas(64) bool shared_buf_ptr_1[128];
  alignas(64) int64_t local_sum_ptr_1[1];
  __shared__ alignas(64) int64_t shared_buf_ptr_2[128];
  int64_t row_idx = row_indices_ptr[((int64_t)blockIdx.x)];
  float u = uniform_samples_ptr[((int64_t)blockIdx.x)];
  aggregate_ptr[0] = 0x0p+0f/*0.000000e+00*/;
  step_iter_ptr[0] = 0;
  float cse_v1 = (u - 0x1.0c6f7a0b5ed8dp-20f/*1.000000e-06*/);
  #pragma unroll 1
  while (1) {
    if (!(((((step_iter_ptr[0] == 0) || (aggregate_ptr[0] < (u - 0x1.0c6f7a0b5ed8dp-20f/*1.000000e-06*/))) && (((int64_t)step_iter_ptr[0]) < ((vocab_size + (int64_t)511) >> (int64_t)9)))))) { break; }
    int64_t cse_v2 = (((int64_t)threadIdx.y) * (int64_t)128);
    int64_t cse_v3 = (((int64_t)threadIdx.x) * (int64_t)4);
    int64_t idx = (((((int64_t)step_iter_ptr[0]) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4));
    int64_t cse_v4 = (row_idx * vocab_size);
    float condval;
    if (idx < vocab_size) {
      condval = prob_ptr[((row_idx * vocab_size) + idx)];
    } else {
      condval = 0x0p+0f/*0.000000e+00*/;
    }
    float prob_local = condval;
    float condval_1;
    if (0x0p+0f/*0.000000e+00*/ < prob_local) {
      condval_1 = prob_local;
    } else {
      condval_1 = 0x0p+0f/*0.000000e+00*/;
    }
    prob_gt_threshold_ptr[(int64_t)0] = condval_1;
    valid_ptr[(int64_t)0] = ((0x0p+0f/*0.000000e+00*/ < prob_local) && (idx < vocab_size));
    int64_t idx_1 = ((((((int64_t)step_iter_ptr[0]) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4)) + (int64_t)1);
    float condval_2;
    if (idx_1 < vocab_size) {
      condval_2 = prob_ptr[((row_idx * vocab_size) + idx_1)];
    } else {
      condval_2 = 0x0p+0f/*0.000000e+00*/;
    }
    float prob_local_1 = condval_2;
    float condval_3;
    if (0x0p+0f/*0.000000e+00*/ < prob_local_1) {
      condval_3 = prob_local_1;
    } else {
      condval_3 = 0x0p+0f/*0.000000e+00*/;
    }
    prob_gt_threshold_ptr[(int64_t)1] = condval_3;
    valid_ptr[(int64_t)1] = ((0x0p+0f/*0.000000e+00*/ < prob_local_1) && (idx_1 < vocab_size));
    int64_t idx_2 = ((((((int64_t)step_iter_ptr[0]) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4)) + (int64_t)2);
    float condval_4;
    if (idx_2 < vocab_size) {
      condval_4 = prob_ptr[((row_idx * vocab_size) + idx_2)];
    } else {
      condval_4 = 0x0p+0f/*0.000000e+00*/;
    }
    float prob_local_2 = condval_4;
    float condval_5;
    if (0x0p+0f/*0.000000e+00*/ < prob_local_2) {
      condval_5 = prob_local_2;
    } else {
      condval_5 = 0x0p+0f/*0.000000e+00*/;
    }
    prob_gt_threshold_ptr[(int64_t)2] = condval_5;
    valid_ptr[(int64_t)2] = ((0x0p+0f/*0.000000e+00*/ < prob_local_2) && (idx_2 < vocab_size));
    int64_t idx_3 = ((((((int64_t)step_iter_ptr[0]) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4)) + (int64_t)3);
    float condval_6;
    if (idx_3 < vocab_size) {
      condval_6 = prob_ptr[((row_idx * vocab_size) + idx_3)];
    } else {
      condval_6 = 0x0p+0f/*0.000000e+00*/;
    }
    float prob_local_3 = condval_6;
    float condval_7;
    if (0x0p+0f/*0.000000e+00*/ < prob_local_3) {
      condval_7 = prob_local_3;
    } else {
      condval_7 = 0x0p+0f/*0.000000e+00*/;
    }
    prob_gt_threshold_ptr[(int64_t)3] = condval_7;
    valid_ptr[(int64_t)3] = ((0x0p+0f/*0.000000e+00*/ < prob_local_3) && (idx_3 < vocab_size));
    int64_t cse_v9 = ((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x));
    int64_t idx_4 = ((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x));
    local_sum_ptr[0] = 0x0p+0f/*0.000000e+00*/;
    local_sum_ptr[0] = (local_sum_ptr[0] + prob_gt_threshold_ptr[0]);
    local_sum_ptr[0] = (local_sum_ptr[0] + prob_gt_threshold_ptr[1]);
    local_sum_ptr[0] = (local_sum_ptr[0] + prob_gt_threshold_ptr[2]);
    local_sum_ptr[0] = (local_sum_ptr[0] + prob_gt_threshold_ptr[3]);
    shared_buf_ptr[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] = local_sum_ptr[0];
    int64_t cse_v5 = (((int64_t)threadIdx.x) & (int64_t)1);
    int64_t cse_v14 = (((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) + (int64_t)1);
    __syncthreads();
    if ((((int64_t)threadIdx.x) % (int64_t)2) == (int64_t)0) {
      shared_buf_ptr[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] = (shared_buf_ptr[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] + shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) + (int64_t)1)]);
    }
    int64_t cse_v6 = (((int64_t)threadIdx.x) & (int64_t)3);
    int64_t cse_v15 = (((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) + (int64_t)2);
    __syncthreads();
    if ((((int64_t)threadIdx.x) % (int64_t)4) == (int64_t)0) {
      shared_buf_ptr[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] = (shared_buf_ptr[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] + shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) + (int64_t)2)]);
    }
    int64_t cse_v7 = (((int64_t)threadIdx.x) & (int64_t)7);
    int64_t cse_v16 = (((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) + (int64_t)4);
    __syncthreads();
    if ((((int64_t)threadIdx.x) % (int64_t)8) == (int64_t)0) {
      shared_buf_ptr[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] = (shared_buf_ptr[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] + shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) + (int64_t)4)]);
    }
    int64_t cse_v8 = (((int64_t)threadIdx.x) & (int64_t)15);
    int64_t cse_v17 = (((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) + (int64_t)8);
    __syncthreads();
    if ((((int64_t)threadIdx.x) % (int64_t)16) == (int64_t)0) {
      shared_buf_ptr[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] = (shared_buf_ptr[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] + shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) + (int64_t)8)]);
    }
    int64_t cse_v18 = (((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) + (int64_t)16);
    __syncthreads();
    if (((int64_t)threadIdx.x) == (int64_t)0) {
      shared_buf_ptr[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] = (shared_buf_ptr[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] + shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) + (int64_t)16)]);
    }
    int64_t cse_v19 = (((((int64_t)threadIdx.y) & (int64_t)1) * (int64_t)32) + ((int64_t)threadIdx.x));
    int64_t cse_v20 = (((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) + (int64_t)32);
    __syncthreads();
    if ((((((int64_t)threadIdx.y) & (int64_t)1) * (int64_t)32) + ((int64_t)threadIdx.x)) == (int64_t)0) {
      shared_buf_ptr[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] = (shared_buf_ptr[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] + shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) + (int64_t)32)]);
    }
    int64_t cse_v21 = (((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) + (int64_t)64);
    __syncthreads();
    if (((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) == (int64_t)0) {
      shared_buf_ptr[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] = (shared_buf_ptr[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] + shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) + (int64_t)64)]);
    }
    __syncthreads();
    step_aggregate_ptr[0] = shared_buf_ptr[0];
    __syncthreads();
    if (((u - 0x1.0c6f7a0b5ed8dp-20f/*1.000000e-06*/) <= (aggregate_ptr[0] + step_aggregate_ptr[0]))) {
      prob_gt_threshold_ptr[1] = (prob_gt_threshold_ptr[1] + prob_gt_threshold_ptr[0]);
      prob_gt_threshold_ptr[2] = (prob_gt_threshold_ptr[2] + prob_gt_threshold_ptr[1]);
      prob_gt_threshold_ptr[3] = (prob_gt_threshold_ptr[3] + prob_gt_threshold_ptr[2]);
      int64_t cse_v10 = ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4));
      *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4))) = *(float4*)(prob_gt_threshold_ptr + 0);
      int64_t idx_5 = ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4));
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
      int64_t idx_6 = ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4));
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
      int64_t idx_7 = ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4));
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
      int64_t idx_8 = ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4));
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
      int64_t idx_9 = ((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4));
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
        int64_t cse_v11 = ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)128);
        int64_t idx_10 = ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)128);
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
        int64_t cse_v12 = ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)256);
        int64_t idx_11 = ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)256);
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
        int64_t cse_v13 = ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)384);
        int64_t idx_12 = ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)384);
        float4 __8;
          float4 v__14 = *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)384));
          float4 v__15 = make_float4(shared_buf_ptr[383], shared_buf_ptr[383], shared_buf_ptr[383], shared_buf_ptr[383]);
          __8.x = (v__14.x+v__15.x);
          __8.y = (v__14.y+v__15.y);
          __8.z = (v__14.z+v__15.z);
          __8.w = (v__14.w+v__15.w);
        *(float4*)(shared_buf_ptr + ((((int64_t)threadIdx.x) * (int64_t)4) + (int64_t)384)) = __8;
      }
      __syncthreads();
      greater_than_u_ptr[0] = ((u - 0x1.0c6f7a0b5ed8dp-20f/*1.000000e-06*/) <= (shared_buf_ptr[((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4))] + aggregate_ptr[0]));
      greater_than_u_ptr[1] = ((u - 0x1.0c6f7a0b5ed8dp-20f/*1.000000e-06*/) <= (shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) + (int64_t)1)] + aggregate_ptr[0]));
      greater_than_u_ptr[2] = ((u - 0x1.0c6f7a0b5ed8dp-20f/*1.000000e-06*/) <= (shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) + (int64_t)2)] + aggregate_ptr[0]));
      greater_than_u_ptr[3] = ((u - 0x1.0c6f7a0b5ed8dp-20f/*1.000000e-06*/) <= (shared_buf_ptr[(((((int64_t)threadIdx.y) * (int64_t)128) + (((int64_t)threadIdx.x) * (int64_t)4)) + (int64_t)3)] + aggregate_ptr[0]));
      int64_t tx_idx = ((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x));
      shared_buf_ptr_1[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] = greater_than_u_ptr[3];
      __syncthreads();
      bool condval_8;
      if ((int64_t)0 < ((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))) {
        condval_8 = (((signed char)greater_than_u_ptr[0]) != ((signed char)shared_buf_ptr_1[(((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) - (int64_t)1)]));
      } else {
        condval_8 = greater_than_u_ptr[0];
      }
      mask_ptr[0] = condval_8;
      mask_ptr[1] = (((signed char)greater_than_u_ptr[1]) != ((signed char)greater_than_u_ptr[0]));
      mask_ptr[2] = (((signed char)greater_than_u_ptr[2]) != ((signed char)greater_than_u_ptr[1]));
      mask_ptr[3] = (((signed char)greater_than_u_ptr[3]) != ((signed char)greater_than_u_ptr[2]));
      mask_ptr[(int64_t)0] = (mask_ptr[(int64_t)0] && valid_ptr[(int64_t)0]);
      indices_ptr[(int64_t)0] = (((((int64_t)step_iter_ptr[0]) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4));
      mask_ptr[(int64_t)1] = (mask_ptr[(int64_t)1] && valid_ptr[(int64_t)1]);
      indices_ptr[(int64_t)1] = ((((((int64_t)step_iter_ptr[0]) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4)) + (int64_t)1);
      mask_ptr[(int64_t)2] = (mask_ptr[(int64_t)2] && valid_ptr[(int64_t)2]);
      indices_ptr[(int64_t)2] = ((((((int64_t)step_iter_ptr[0]) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4)) + (int64_t)2);
      mask_ptr[(int64_t)3] = (mask_ptr[(int64_t)3] && valid_ptr[(int64_t)3]);
      indices_ptr[(int64_t)3] = ((((((int64_t)step_iter_ptr[0]) * (int64_t)512) + (((int64_t)threadIdx.y) * (int64_t)128)) + (((int64_t)threadIdx.x) * (int64_t)4)) + (int64_t)3);
      int64_t idx_13 = ((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x));
      local_sum_ptr_1[0] = (vocab_size - (int64_t)1);
      if (mask_ptr[0]) {
        local_sum_ptr_1[0] = min(local_sum_ptr_1[0], indices_ptr[0]);
      }
      if (mask_ptr[1]) {
        local_sum_ptr_1[0] = min(local_sum_ptr_1[0], indices_ptr[1]);
      }
      if (mask_ptr[2]) {
        local_sum_ptr_1[0] = min(local_sum_ptr_1[0], indices_ptr[2]);
      }
      if (mask_ptr[3]) {
        local_sum_ptr_1[0] = min(local_sum_ptr_1[0], indices_ptr[3]);
      }
      shared_buf_ptr_2[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] = local_sum_ptr_1[0];
      __syncthreads();
      if ((((int64_t)threadIdx.x) % (int64_t)2) == (int64_t)0) {
        shared_buf_ptr_2[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] = min(shared_buf_ptr_2[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))], shared_buf_ptr_2[(((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) + (int64_t)1)]);
      }
      __syncthreads();
      if ((((int64_t)threadIdx.x) % (int64_t)4) == (int64_t)0) {
        shared_buf_ptr_2[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] = min(shared_buf_ptr_2[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))], shared_buf_ptr_2[(((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) + (int64_t)2)]);
      }
      __syncthreads();
      if ((((int64_t)threadIdx.x) % (int64_t)8) == (int64_t)0) {
        shared_buf_ptr_2[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] = min(shared_buf_ptr_2[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))], shared_buf_ptr_2[(((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) + (int64_t)4)]);
      }
      __syncthreads();
      if ((((int64_t)threadIdx.x) % (int64_t)16) == (int64_t)0) {
        shared_buf_ptr_2[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] = min(shared_buf_ptr_2[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))], shared_buf_ptr_2[(((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) + (int64_t)8)]);
      }
      __syncthreads();
      if (((int64_t)threadIdx.x) == (int64_t)0) {
        shared_buf_ptr_2[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] = min(shared_buf_ptr_2[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))], shared_buf_ptr_2[(((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) + (int64_t)16)]);
      }
      __syncthreads();
      if ((((((int64_t)threadIdx.y) & (int64_t)1) * (int64_t)32) + ((int64_t)threadIdx.x)) == (int64_t)0) {
        shared_buf_ptr_2[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] = min(shared_buf_ptr_2[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))], shared_buf_ptr_2[(((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) + (int64_t)32)]);
      }
      __syncthreads();
      if (((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) == (int64_t)0) {
        shared_buf_ptr_2[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))] = min(shared_buf_ptr_2[((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x))], shared_buf_ptr_2[(((((int64_t)threadIdx.y) * (int64_t)32) + ((int64_t)threadIdx.x)) + (int64_t)64)]);
      }
      __syncthreads();
      sample_id_local_ptr[0] = shared_buf_ptr_2[0];
    }
    aggregate_ptr[0] = (aggregate_ptr[0] + step_aggregate_ptr[0]);
    step_iter_ptr[0] = (step_iter_ptr[0] + 1);
  }
  if ((((int64_t)threadIdx.x) == (int64_t)0) && (((int64_t)threadIdx.y) == (int64_t)0)) {
    token_ids_ptr[((int64_t)blockIdx.x)] = sample_id_local_ptr[0];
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

const double given_prob[] = {
    0.484375, 0.515625
};

const double given_uniform_samples[] = {
    0.20703125
};

const double given_row_indices[] = {
    0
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

const double expected_token_ids[] = {
    0
};

}  // namespace host

int main(int argc, char** argv) {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_prob = host::given<float>(host::given_prob);
  auto d_uniform_samples = host::given<float>(host::given_uniform_samples);
  auto d_row_indices = host::given<int64_t>(host::given_row_indices);
  auto d_token_ids = host::allocate<int64_t>(1);
  host::launch(main_kernel, dim3(1, 1, 1), dim3(32, 4, 1), 0, d_prob, d_row_indices, d_token_ids, d_uniform_samples, int64_t(1), int64_t(2));
  host::check(cudaDeviceSynchronize());
  if (host::differs("token_ids", d_token_ids, host::expected_token_ids, 0, 1)) return 1;
  puts("the output is right");
  if (argc > 1) return 0;  // this is the sanitizer's run
  setenv("REPRO_PROGRAM", argv[0], 1);
  int status = system("compute-sanitizer --tool racecheck --error-exitcode 1 \"$REPRO_PROGRAM\" --sanitized");
  if (WIFEXITED(status) && WEXITSTATUS(status) == 1) return WEXITSTATUS(status);
  puts("not tested: a GPU need not show this fault, and this one did not");
  return 125;
}
