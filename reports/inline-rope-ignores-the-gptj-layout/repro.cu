// Attention that applies RoPE itself is wrong for the scaling gptj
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

#if !defined(__CUDA_ARCH__) || (__CUDA_ARCH__ >= 530)
#include <cuda_fp16.h>
__device__ half max(half a, half b)
{
  return __hgt(__half(a), __half(b)) ? a : b;
}
__device__ half min(half a, half b)
{
  return __hlt(__half(a), __half(b)) ? a : b;
}
#endif // __CUDA_ARCH__ >= 530

// Pack two half values.
static inline __device__ __host__ unsigned
__pack_half2(const half x, const half y) {
  unsigned v0 = *((unsigned short *)&x);
  unsigned v1 = *((unsigned short *)&y);
  return (v1 << 16) | v0;
}

#define CUDA_UNSUPPORTED_HALF_MATH_BINARY(HALF_MATH_NAME, FP32_MATH_NAME) \
static inline __device__ __host__ half HALF_MATH_NAME(half x, half y) {   \
  float tmp_x = __half2float(x);                                          \
  float tmp_y = __half2float(y);                                          \
  float result = FP32_MATH_NAME(tmp_x, tmp_y);                            \
  return __float2half(result);                                            \
}

#define CUDA_UNSUPPORTED_HALF_MATH_UNARY(HALF_MATH_NAME, FP32_MATH_NAME) \
static inline __device__ __host__ half HALF_MATH_NAME(half x) {          \
  float tmp_x = __half2float(x);                                         \
  float result = FP32_MATH_NAME(tmp_x);                                  \
  return __float2half(result);                                           \
}

// Some fp16 math functions are not supported in cuda_fp16.h,
// so we define them here to make sure the generated CUDA code
// is valid.
#if defined(__CUDA_ARCH__)
#if (__CUDA_ARCH__ >= 530)
CUDA_UNSUPPORTED_HALF_MATH_BINARY(hpow, powf)
#if ((__CUDACC_VER_MAJOR__ < 12) || ((__CUDACC_VER_MAJOR__ == 12) && (__CUDACC_VER_MINOR__ < 8)))
CUDA_UNSUPPORTED_HALF_MATH_UNARY(htanh, tanhf)
#endif
CUDA_UNSUPPORTED_HALF_MATH_UNARY(htan, tanf)
CUDA_UNSUPPORTED_HALF_MATH_UNARY(hatan, atanf)
CUDA_UNSUPPORTED_HALF_MATH_UNARY(herf, erf)
#else
CUDA_UNSUPPORTED_HALF_MATH_UNARY(hexp, exp)
#endif
#endif

#undef CUDA_UNSUPPORTED_HALF_MATH_BINARY
#undef CUDA_UNSUPPORTED_HALF_MATH_UNARY

template <typename T, typename TVec2>
struct __align__(8) half4_bfloat164 {
  T x, y, z, w;
  __host__ __device__ half4_bfloat164() : x(T(0)), y(T(0)), z(T(0)), w(T(0)) {}
  __host__ __device__ half4_bfloat164(T x, T y, T z, T w) : x(x), y(y), z(z), w(w) {}

};

using half4 = half4_bfloat164<__half, __half2>;
__host__ __device__ half4 make_half4(__half x, __half y, __half z, __half w) {
    return half4(x, y, z, w);
}

#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ < 700)
#define __shfl_sync(mask, var, lane, width) \
        __shfl((var), (lane), (width))

#define __shfl_down_sync(mask, var, offset, width) \
        __shfl_down((var), (offset), (width))

#define __shfl_up_sync(mask, var, offset, width) \
        __shfl_up((var), (offset), (width))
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
extern "C" __global__ void __launch_bounds__(512) main_kernel(half* __restrict__ Q_ptr, int* __restrict__ k_rope_pos_offset_ptr, int* __restrict__ length_info_ptr, float* __restrict__ lse_ptr, half* __restrict__ output_ptr, int* __restrict__ page_table_indptr_ptr, int* __restrict__ page_table_values_ptr, half* __restrict__ pages_ptr, int* __restrict__ q_rope_position_ptr, int B, int k_rope_pos_offset_elem_offset, int length_info_elem_offset, int page_indptr_elem_offset, int page_values_elem_offset, int64_t pages_elem_offset, int q_rope_position_elem_offset, float rope_scale, float rope_theta, int rotary_mode, float sm_scale);
extern "C" __global__ void __launch_bounds__(512) main_kernel(half* __restrict__ Q_ptr, int* __restrict__ k_rope_pos_offset_ptr, int* __restrict__ length_info_ptr, float* __restrict__ lse_ptr, half* __restrict__ output_ptr, int* __restrict__ page_table_indptr_ptr, int* __restrict__ page_table_values_ptr, half* __restrict__ pages_ptr, int* __restrict__ q_rope_position_ptr, int B, int k_rope_pos_offset_elem_offset, int length_info_elem_offset, int page_indptr_elem_offset, int page_values_elem_offset, int64_t pages_elem_offset, int q_rope_position_elem_offset, float rope_scale, float rope_theta, int rotary_mode, float sm_scale) {
  alignas(64) int kv_chunk_len_ptr[1];
  alignas(64) float st_m_ptr[1];
  alignas(64) float st_d_ptr[1];
  alignas(64) float4 O_local_ptr[1];
  alignas(64) half4 Q_local_ptr[1];
  alignas(64) float m_prev_ptr[1];
  __shared__ alignas(64) half K_smem_ptr[4096];
  __shared__ alignas(64) half4 V_smem_ptr[1024];
  alignas(64) float S_local_ptr[2];
  alignas(64) float QK_local_ptr[4];
  alignas(64) float S_reduce_local_ptr[1];
  alignas(64) float red_buf0_ptr[1];
  alignas(64) half4 V_local_ptr[1];
  __shared__ alignas(64) float md_allreduce_ptr[64];
  alignas(64) float d_prev_ptr[1];
  alignas(64) float other_m_ptr[1];
  alignas(64) float other_d_ptr[1];
  alignas(64) float4 other_o_ptr[1];
  alignas(64) float exp_mprev_ptr[1];
  int by = 0;
  int bz = 0;
  int batch_idx = ((int)blockIdx.x);
  int cse_v2 = (((int)blockIdx.x) + page_indptr_elem_offset);
  int cur_page_indptr_begin = page_table_indptr_ptr[(((int)blockIdx.x) + page_indptr_elem_offset)];
  int cur_page_indptr_end = page_table_indptr_ptr[((((int)blockIdx.x) + page_indptr_elem_offset) + 1)];
  int condval;
  if (cur_page_indptr_begin != cur_page_indptr_end) {
    condval = ((((cur_page_indptr_end * 16) + length_info_ptr[(((int)blockIdx.x) + length_info_elem_offset)]) - (cur_page_indptr_begin * 16)) - 16);
  } else {
    condval = 0;
  }
  kv_chunk_len_ptr[0] = condval;
  st_m_ptr[0] = -0x1.86ap+15f/*-5.000000e+04*/;
  st_d_ptr[0] = 0x1p+0f/*1.000000e+00*/;
  O_local_ptr[0] = make_float4(0x0p+0f/*0.000000e+00*/, 0x0p+0f/*0.000000e+00*/, 0x0p+0f/*0.000000e+00*/, 0x0p+0f/*0.000000e+00*/);
  int cse_v3 = (((int)threadIdx.x) * 4);
  int cse_v8 = ((((int)blockIdx.x) * 64) + (((int)threadIdx.x) * 4));
  float4 __1;
    float4 __2;
    int4 __3;
      int4 v_ = make_int4((((int)threadIdx.x) * 4), (((int)threadIdx.x) * 4), (((int)threadIdx.x) * 4), (((int)threadIdx.x) * 4));
      int4 __4;
        int4 __5;
          int4 v__1 = make_int4((0)+(1*0), (0)+(1*1), (0)+(1*2), (0)+(1*3));
          int4 v__2 = make_int4(2, 2, 2, 2);
          __5.x = (v__1.x/v__2.x);
          __5.y = (v__1.y/v__2.y);
          __5.z = (v__1.z/v__2.z);
          __5.w = (v__1.w/v__2.w);
        int4 v__3 = make_int4(2, 2, 2, 2);
        __4.x = (__5.x*v__3.x);
        __4.y = (__5.y*v__3.y);
        __4.z = (__5.z*v__3.z);
        __4.w = (__5.w*v__3.w);
      __3.x = (v_.x+__4.x);
      __3.y = (v_.y+__4.y);
      __3.z = (v_.z+__4.z);
      __3.w = (v_.w+__4.w);
    __2.x = (float)(__3.x);
    __2.y = (float)(__3.y);
    __2.z = (float)(__3.z);
    __2.w = (float)(__3.w);
    float4 v__4 = make_float4(0x1p+6f/*6.400000e+01*/, 0x1p+6f/*6.400000e+01*/, 0x1p+6f/*6.400000e+01*/, 0x1p+6f/*6.400000e+01*/);
    __1.x = (__2.x/v__4.x);
    __1.y = (__2.y/v__4.y);
    __1.z = (__2.z/v__4.z);
    __1.w = (__2.w/v__4.w);
  float4 cse_v13 = __1;
  half4 condval_1;
  if (rotary_mode == 1) {
    float4 __6;
      float4 v__5 = make_float4((((float)q_rope_position_ptr[(((int)blockIdx.x) + q_rope_position_elem_offset)]) * rope_scale), (((float)q_rope_position_ptr[(((int)blockIdx.x) + q_rope_position_elem_offset)]) * rope_scale), (((float)q_rope_position_ptr[(((int)blockIdx.x) + q_rope_position_elem_offset)]) * rope_scale), (((float)q_rope_position_ptr[(((int)blockIdx.x) + q_rope_position_elem_offset)]) * rope_scale));
      float4 __7;
      float4 v__6 = make_float4(rope_theta, rope_theta, rope_theta, rope_theta);
      float4 __8;
        float4 __9;
        int4 __10;
          int4 v__7 = make_int4((((int)threadIdx.x) * 4), (((int)threadIdx.x) * 4), (((int)threadIdx.x) * 4), (((int)threadIdx.x) * 4));
          int4 __11;
            int4 __12;
              int4 v__8 = make_int4((0)+(1*0), (0)+(1*1), (0)+(1*2), (0)+(1*3));
              int4 v__9 = make_int4(2, 2, 2, 2);
              __12.x = (v__8.x/v__9.x);
              __12.y = (v__8.y/v__9.y);
              __12.z = (v__8.z/v__9.z);
              __12.w = (v__8.w/v__9.w);
            int4 v__10 = make_int4(2, 2, 2, 2);
            __11.x = (__12.x*v__10.x);
            __11.y = (__12.y*v__10.y);
            __11.z = (__12.z*v__10.z);
            __11.w = (__12.w*v__10.w);
          __10.x = (v__7.x+__11.x);
          __10.y = (v__7.y+__11.y);
          __10.z = (v__7.z+__11.z);
          __10.w = (v__7.w+__11.w);
        __9.x = (float)(__10.x);
        __9.y = (float)(__10.y);
        __9.z = (float)(__10.z);
        __9.w = (float)(__10.w);
        float4 v__11 = make_float4(0x1p+6f/*6.400000e+01*/, 0x1p+6f/*6.400000e+01*/, 0x1p+6f/*6.400000e+01*/, 0x1p+6f/*6.400000e+01*/);
        __8.x = (__9.x/v__11.x);
        __8.y = (__9.y/v__11.y);
        __8.z = (__9.z/v__11.z);
        __8.w = (__9.w/v__11.w);
      __7.x = powf(v__6.x, __8.x);
      __7.y = powf(v__6.y, __8.y);
      __7.z = powf(v__6.z, __8.z);
      __7.w = powf(v__6.w, __8.w);
      __6.x = (v__5.x/__7.x);
      __6.y = (v__5.y/__7.y);
      __6.z = (v__5.z/__7.z);
      __6.w = (v__5.w/__7.w);
    float4 freq = __6;
    half4 __13;
    float4 __14;
      float4 __15;
        float4 __16;
        __16.x = cosf(freq.x);
        __16.y = cosf(freq.y);
        __16.z = cosf(freq.z);
        __16.w = cosf(freq.w);
        float4 __17;
        half4 v__12 = *(half4*)(Q_ptr + ((((int)blockIdx.x) * 64) + (((int)threadIdx.x) * 4)));
        __17.x = (float)(v__12.x);
        __17.y = (float)(v__12.y);
        __17.z = (float)(v__12.z);
        __17.w = (float)(v__12.w);
        __15.x = (__16.x*__17.x);
        __15.y = (__16.y*__17.y);
        __15.z = (__16.z*__17.z);
        __15.w = (__16.w*__17.w);
      float4 __18;
        float4 __19;
        __19.x = sinf(freq.x);
        __19.y = sinf(freq.y);
        __19.z = sinf(freq.z);
        __19.w = sinf(freq.w);
        float4 __20;
        half4 condval_2;
        if (((int)threadIdx.x) < 8) {
          half4 __21;
            half4 v__13 = *(half4*)(Q_ptr + (((((int)blockIdx.x) * 64) + (((int)threadIdx.x) * 4)) + 32));
            half4 v__14 = make_half4(__float2half_rn(-0x1p+0f/*-1.000000e+00*/), __float2half_rn(-0x1p+0f/*-1.000000e+00*/), __float2half_rn(-0x1p+0f/*-1.000000e+00*/), __float2half_rn(-0x1p+0f/*-1.000000e+00*/));
            __21.x = (v__13.x*v__14.x);
            __21.y = (v__13.y*v__14.y);
            __21.z = (v__13.z*v__14.z);
            __21.w = (v__13.w*v__14.w);
          condval_2 = __21;
        } else {
          condval_2 = *(half4*)(Q_ptr + (((((int)blockIdx.x) * 64) + (((int)threadIdx.x) * 4)) - 32));
        }
        __20.x = (float)(condval_2.x);
        __20.y = (float)(condval_2.y);
        __20.z = (float)(condval_2.z);
        __20.w = (float)(condval_2.w);
        __18.x = (__19.x*__20.x);
        __18.y = (__19.y*__20.y);
        __18.z = (__19.z*__20.z);
        __18.w = (__19.w*__20.w);
      __14.x = (__15.x+__18.x);
      __14.y = (__15.y+__18.y);
      __14.z = (__15.z+__18.z);
      __14.w = (__15.w+__18.w);
    __13.x = (half)(__14.x);
    __13.y = (half)(__14.y);
    __13.z = (half)(__14.z);
    __13.w = (half)(__14.w);
    condval_1 = __13;
  } else {
    condval_1 = *(half4*)(Q_ptr + ((((int)blockIdx.x) * 64) + (((int)threadIdx.x) * 4)));
  }
  Q_local_ptr[0] = condval_1;
  int cse_v4 = (((int)threadIdx.z) * 2);
  for (int iterator = 0; iterator < ((kv_chunk_len_ptr[0] + 63) >> 6); ++iterator) {
    int tile_start_s = (((int)threadIdx.z) * 2);
    int cse_v9 = ((iterator * 64) + (((int)threadIdx.z) * 2));
    int tile_start_g = ((iterator * 64) + (((int)threadIdx.z) * 2));
    int cse_v5 = (((int)threadIdx.z) * 128);
    int cse_v6 = (((int)threadIdx.z) * 32);
    __syncthreads();
    for (int j = 0; j < 2; ++j) {
      int cse_v10 = (((iterator * 64) + (((int)threadIdx.z) * 2)) + j);
      int row_g = (((iterator * 64) + (((int)threadIdx.z) * 2)) + j);
      int cse_v11 = (((((int)threadIdx.z) * 128) + (j * 64)) + (((int)threadIdx.x) * 4));
      int cse_v12 = (((((int)threadIdx.z) * 32) + (j * 16)) + ((int)threadIdx.x));
      if ((((iterator * 64) + (((int)threadIdx.z) * 2)) + j) < kv_chunk_len_ptr[0]) {
        int seq_offset = (((iterator * 64) + (((int)threadIdx.z) * 2)) + j);
        int page_no = page_table_values_ptr[((((iterator * 4) + (((int)threadIdx.z) >> 3)) + cur_page_indptr_begin) + page_values_elem_offset)];
        int page_offset = (((((int)threadIdx.z) & 7) * 2) + j);
        int64_t cse_v14 = (((((((int64_t)page_no) * (int64_t)2048) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)128)) + (((int64_t)j) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset);
        half4 condval_3;
        if (rotary_mode == 1) {
          float4 __22;
            float4 v__15 = make_float4((((float)((((iterator * 64) + (((int)threadIdx.z) * 2)) + k_rope_pos_offset_ptr[(((int)blockIdx.x) + k_rope_pos_offset_elem_offset)]) + j)) * rope_scale), (((float)((((iterator * 64) + (((int)threadIdx.z) * 2)) + k_rope_pos_offset_ptr[(((int)blockIdx.x) + k_rope_pos_offset_elem_offset)]) + j)) * rope_scale), (((float)((((iterator * 64) + (((int)threadIdx.z) * 2)) + k_rope_pos_offset_ptr[(((int)blockIdx.x) + k_rope_pos_offset_elem_offset)]) + j)) * rope_scale), (((float)((((iterator * 64) + (((int)threadIdx.z) * 2)) + k_rope_pos_offset_ptr[(((int)blockIdx.x) + k_rope_pos_offset_elem_offset)]) + j)) * rope_scale));
            float4 __23;
            float4 v__16 = make_float4(rope_theta, rope_theta, rope_theta, rope_theta);
            float4 __24;
              float4 __25;
              int4 __26;
                int4 v__17 = make_int4((((int)threadIdx.x) * 4), (((int)threadIdx.x) * 4), (((int)threadIdx.x) * 4), (((int)threadIdx.x) * 4));
                int4 __27;
                  int4 __28;
                    int4 v__18 = make_int4((0)+(1*0), (0)+(1*1), (0)+(1*2), (0)+(1*3));
                    int4 v__19 = make_int4(2, 2, 2, 2);
                    __28.x = (v__18.x/v__19.x);
                    __28.y = (v__18.y/v__19.y);
                    __28.z = (v__18.z/v__19.z);
                    __28.w = (v__18.w/v__19.w);
                  int4 v__20 = make_int4(2, 2, 2, 2);
                  __27.x = (__28.x*v__20.x);
                  __27.y = (__28.y*v__20.y);
                  __27.z = (__28.z*v__20.z);
                  __27.w = (__28.w*v__20.w);
                __26.x = (v__17.x+__27.x);
                __26.y = (v__17.y+__27.y);
                __26.z = (v__17.z+__27.z);
                __26.w = (v__17.w+__27.w);
              __25.x = (float)(__26.x);
              __25.y = (float)(__26.y);
              __25.z = (float)(__26.z);
              __25.w = (float)(__26.w);
              float4 v__21 = make_float4(0x1p+6f/*6.400000e+01*/, 0x1p+6f/*6.400000e+01*/, 0x1p+6f/*6.400000e+01*/, 0x1p+6f/*6.400000e+01*/);
              __24.x = (__25.x/v__21.x);
              __24.y = (__25.y/v__21.y);
              __24.z = (__25.z/v__21.z);
              __24.w = (__25.w/v__21.w);
            __23.x = powf(v__16.x, __24.x);
            __23.y = powf(v__16.y, __24.y);
            __23.z = powf(v__16.z, __24.z);
            __23.w = powf(v__16.w, __24.w);
            __22.x = (v__15.x/__23.x);
            __22.y = (v__15.y/__23.y);
            __22.z = (v__15.z/__23.z);
            __22.w = (v__15.w/__23.w);
          float4 freq_1 = __22;
          half4 __29;
          float4 __30;
            float4 __31;
              float4 __32;
              __32.x = cosf(freq_1.x);
              __32.y = cosf(freq_1.y);
              __32.z = cosf(freq_1.z);
              __32.w = cosf(freq_1.w);
              float4 __33;
              longlong4 v__22 = make_longlong4(((((((((int64_t)page_no) * (int64_t)2048) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)128)) + (((int64_t)j) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset))+((int64_t)1*0), ((((((((int64_t)page_no) * (int64_t)2048) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)128)) + (((int64_t)j) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset))+((int64_t)1*1), ((((((((int64_t)page_no) * (int64_t)2048) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)128)) + (((int64_t)j) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset))+((int64_t)1*2), ((((((((int64_t)page_no) * (int64_t)2048) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)128)) + (((int64_t)j) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset))+((int64_t)1*3));
              half4 v__23 = make_half4(pages_ptr[v__22.x],pages_ptr[v__22.y],pages_ptr[v__22.z],pages_ptr[v__22.w]);
              __33.x = (float)(v__23.x);
              __33.y = (float)(v__23.y);
              __33.z = (float)(v__23.z);
              __33.w = (float)(v__23.w);
              __31.x = (__32.x*__33.x);
              __31.y = (__32.y*__33.y);
              __31.z = (__32.z*__33.z);
              __31.w = (__32.w*__33.w);
            float4 __34;
              float4 __35;
              __35.x = sinf(freq_1.x);
              __35.y = sinf(freq_1.y);
              __35.z = sinf(freq_1.z);
              __35.w = sinf(freq_1.w);
              float4 __36;
              half4 condval_4;
              if (((int)threadIdx.x) < 8) {
                half4 __37;
                  longlong4 v__24 = make_longlong4((((((((((int64_t)page_no) * (int64_t)2048) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)128)) + (((int64_t)j) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) + (int64_t)32))+((int64_t)1*0), (((((((((int64_t)page_no) * (int64_t)2048) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)128)) + (((int64_t)j) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) + (int64_t)32))+((int64_t)1*1), (((((((((int64_t)page_no) * (int64_t)2048) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)128)) + (((int64_t)j) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) + (int64_t)32))+((int64_t)1*2), (((((((((int64_t)page_no) * (int64_t)2048) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)128)) + (((int64_t)j) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) + (int64_t)32))+((int64_t)1*3));
                  half4 v__25 = make_half4(pages_ptr[v__24.x],pages_ptr[v__24.y],pages_ptr[v__24.z],pages_ptr[v__24.w]);
                  half4 v__26 = make_half4(__float2half_rn(-0x1p+0f/*-1.000000e+00*/), __float2half_rn(-0x1p+0f/*-1.000000e+00*/), __float2half_rn(-0x1p+0f/*-1.000000e+00*/), __float2half_rn(-0x1p+0f/*-1.000000e+00*/));
                  __37.x = (v__25.x*v__26.x);
                  __37.y = (v__25.y*v__26.y);
                  __37.z = (v__25.z*v__26.z);
                  __37.w = (v__25.w*v__26.w);
                condval_4 = __37;
              } else {
                longlong4 v__27 = make_longlong4((((((((((int64_t)page_no) * (int64_t)2048) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)128)) + (((int64_t)j) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) - (int64_t)32))+((int64_t)1*0), (((((((((int64_t)page_no) * (int64_t)2048) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)128)) + (((int64_t)j) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) - (int64_t)32))+((int64_t)1*1), (((((((((int64_t)page_no) * (int64_t)2048) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)128)) + (((int64_t)j) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) - (int64_t)32))+((int64_t)1*2), (((((((((int64_t)page_no) * (int64_t)2048) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)128)) + (((int64_t)j) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) - (int64_t)32))+((int64_t)1*3));
                condval_4 = make_half4(pages_ptr[v__27.x],pages_ptr[v__27.y],pages_ptr[v__27.z],pages_ptr[v__27.w]);
              }
              __36.x = (float)(condval_4.x);
              __36.y = (float)(condval_4.y);
              __36.z = (float)(condval_4.z);
              __36.w = (float)(condval_4.w);
              __34.x = (__35.x*__36.x);
              __34.y = (__35.y*__36.y);
              __34.z = (__35.z*__36.z);
              __34.w = (__35.w*__36.w);
            __30.x = (__31.x+__34.x);
            __30.y = (__31.y+__34.y);
            __30.z = (__31.z+__34.z);
            __30.w = (__31.w+__34.w);
          __29.x = (half)(__30.x);
          __29.y = (half)(__30.y);
          __29.z = (half)(__30.z);
          __29.w = (half)(__30.w);
          condval_3 = __29;
        } else {
          longlong4 v__28 = make_longlong4(((((((((int64_t)page_no) * (int64_t)2048) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)128)) + (((int64_t)j) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset))+((int64_t)1*0), ((((((((int64_t)page_no) * (int64_t)2048) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)128)) + (((int64_t)j) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset))+((int64_t)1*1), ((((((((int64_t)page_no) * (int64_t)2048) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)128)) + (((int64_t)j) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset))+((int64_t)1*2), ((((((((int64_t)page_no) * (int64_t)2048) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)128)) + (((int64_t)j) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset))+((int64_t)1*3));
          condval_3 = make_half4(pages_ptr[v__28.x],pages_ptr[v__28.y],pages_ptr[v__28.z],pages_ptr[v__28.w]);
        }
        *(half4*)(K_smem_ptr + (((((int)threadIdx.z) * 128) + (j * 64)) + (((int)threadIdx.x) * 4))) = condval_3;
        longlong4 v__29 = make_longlong4((((((((((int64_t)page_no) * (int64_t)2048) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)128)) + (((int64_t)j) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) + (int64_t)1024))+((int64_t)1*0), (((((((((int64_t)page_no) * (int64_t)2048) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)128)) + (((int64_t)j) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) + (int64_t)1024))+((int64_t)1*1), (((((((((int64_t)page_no) * (int64_t)2048) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)128)) + (((int64_t)j) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) + (int64_t)1024))+((int64_t)1*2), (((((((((int64_t)page_no) * (int64_t)2048) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)128)) + (((int64_t)j) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) + (int64_t)1024))+((int64_t)1*3));
        V_smem_ptr[(((((int)threadIdx.z) * 32) + (j * 16)) + ((int)threadIdx.x))] = make_half4(pages_ptr[v__29.x],pages_ptr[v__29.y],pages_ptr[v__29.z],pages_ptr[v__29.w]);
      } else {
        *(half4*)(K_smem_ptr + (((((int)threadIdx.z) * 128) + (j * 64)) + (((int)threadIdx.x) * 4))) = make_half4(__float2half_rn(0x0p+0f/*0.000000e+00*/), __float2half_rn(0x0p+0f/*0.000000e+00*/), __float2half_rn(0x0p+0f/*0.000000e+00*/), __float2half_rn(0x0p+0f/*0.000000e+00*/));
        V_smem_ptr[(((((int)threadIdx.z) * 32) + (j * 16)) + ((int)threadIdx.x))] = make_half4(__float2half_rn(0x0p+0f/*0.000000e+00*/), __float2half_rn(0x0p+0f/*0.000000e+00*/), __float2half_rn(0x0p+0f/*0.000000e+00*/), __float2half_rn(0x0p+0f/*0.000000e+00*/));
      }
    }
    __syncthreads();
    m_prev_ptr[0] = st_m_ptr[0];
    for (int j_1 = 0; j_1 < 2; ++j_1) {
      float4 __38;
        float4 __39;
          float4 __40;
            float4 __41;
            half4 v__30 = Q_local_ptr[0];
            __41.x = (float)(v__30.x);
            __41.y = (float)(v__30.y);
            __41.z = (float)(v__30.z);
            __41.w = (float)(v__30.w);
            float4 __42;
            half4 v__31 = *(half4*)(K_smem_ptr + (((((int)threadIdx.z) * 128) + (j_1 * 64)) + (((int)threadIdx.x) * 4)));
            __42.x = (float)(v__31.x);
            __42.y = (float)(v__31.y);
            __42.z = (float)(v__31.z);
            __42.w = (float)(v__31.w);
            __40.x = (__41.x*__42.x);
            __40.y = (__41.y*__42.y);
            __40.z = (__41.z*__42.z);
            __40.w = (__41.w*__42.w);
          float4 v__32 = make_float4(sm_scale, sm_scale, sm_scale, sm_scale);
          __39.x = (__40.x*v__32.x);
          __39.y = (__40.y*v__32.y);
          __39.z = (__40.z*v__32.z);
          __39.w = (__40.w*v__32.w);
        float4 v__33 = make_float4(0x1.71547652b82fep+0f/*1.442695e+00*/, 0x1.71547652b82fep+0f/*1.442695e+00*/, 0x1.71547652b82fep+0f/*1.442695e+00*/, 0x1.71547652b82fep+0f/*1.442695e+00*/);
        __38.x = (__39.x*v__33.x);
        __38.y = (__39.y*v__33.y);
        __38.z = (__39.z*v__33.z);
        __38.w = (__39.w*v__33.w);
      *(float4*)(QK_local_ptr + 0) = __38;
      S_reduce_local_ptr[0] = 0x0p+0f/*0.000000e+00*/;
      S_reduce_local_ptr[0] = (S_reduce_local_ptr[0] + QK_local_ptr[0]);
      S_reduce_local_ptr[0] = (S_reduce_local_ptr[0] + QK_local_ptr[1]);
      S_reduce_local_ptr[0] = (S_reduce_local_ptr[0] + QK_local_ptr[2]);
      S_reduce_local_ptr[0] = (S_reduce_local_ptr[0] + QK_local_ptr[3]);
      alignas(64) float t0_ptr[1];
      alignas(64) uint mask_ptr[1];
      red_buf0_ptr[0] = S_reduce_local_ptr[0];
      mask_ptr[0] = __activemask();
      t0_ptr[0] = __shfl_down_sync(mask_ptr[0], red_buf0_ptr[0], 8, 32);
      red_buf0_ptr[0] = (red_buf0_ptr[0] + t0_ptr[0]);
      t0_ptr[0] = __shfl_down_sync(mask_ptr[0], red_buf0_ptr[0], 4, 32);
      red_buf0_ptr[0] = (red_buf0_ptr[0] + t0_ptr[0]);
      t0_ptr[0] = __shfl_down_sync(mask_ptr[0], red_buf0_ptr[0], 2, 32);
      red_buf0_ptr[0] = (red_buf0_ptr[0] + t0_ptr[0]);
      t0_ptr[0] = __shfl_down_sync(mask_ptr[0], red_buf0_ptr[0], 1, 32);
      red_buf0_ptr[0] = (red_buf0_ptr[0] + t0_ptr[0]);
      red_buf0_ptr[0] = __shfl_sync(mask_ptr[0], red_buf0_ptr[0], (((int)threadIdx.z) * 16), 32);
      S_local_ptr[j_1] = -0x1.86ap+15f/*-5.000000e+04*/;
      if ((((iterator * 64) + (((int)threadIdx.z) * 2)) + j_1) < kv_chunk_len_ptr[0]) {
        S_local_ptr[j_1] = red_buf0_ptr[0];
      }
      st_m_ptr[0] = max(st_m_ptr[0], S_local_ptr[j_1]);
    }
    float o_scale = exp2f((m_prev_ptr[0] - st_m_ptr[0]));
    st_d_ptr[0] = (st_d_ptr[0] * o_scale);
    for (int j_2 = 0; j_2 < 2; ++j_2) {
      S_local_ptr[j_2] = exp2f((S_local_ptr[j_2] - st_m_ptr[0]));
      st_d_ptr[0] = (st_d_ptr[0] + S_local_ptr[j_2]);
    }
    float4 __43;
      float4 v__34 = O_local_ptr[0];
      float4 v__35 = make_float4(o_scale, o_scale, o_scale, o_scale);
      __43.x = (v__34.x*v__35.x);
      __43.y = (v__34.y*v__35.y);
      __43.z = (v__34.z*v__35.z);
      __43.w = (v__34.w*v__35.w);
    O_local_ptr[0] = __43;
    for (int j_3 = 0; j_3 < 2; ++j_3) {
      V_local_ptr[0] = V_smem_ptr[(((((int)threadIdx.z) * 32) + (j_3 * 16)) + ((int)threadIdx.x))];
      float4 __44;
        float4 v__36 = O_local_ptr[0];
        float4 __45;
          float4 __46;
          half4 v__37 = V_local_ptr[0];
          __46.x = (float)(v__37.x);
          __46.y = (float)(v__37.y);
          __46.z = (float)(v__37.z);
          __46.w = (float)(v__37.w);
          float4 v__38 = make_float4(S_local_ptr[j_3], S_local_ptr[j_3], S_local_ptr[j_3], S_local_ptr[j_3]);
          __45.x = (__46.x*v__38.x);
          __45.y = (__46.y*v__38.y);
          __45.z = (__46.z*v__38.z);
          __45.w = (__46.w*v__38.w);
        __44.x = (v__36.x+__45.x);
        __44.y = (v__36.y+__45.y);
        __44.z = (v__36.z+__45.z);
        __44.w = (v__36.w+__45.w);
      O_local_ptr[0] = __44;
    }
  }
  __syncthreads();
  *(float4*)(((float*)K_smem_ptr) + ((((int)threadIdx.z) * 64) + (((int)threadIdx.x) * 4))) = O_local_ptr[0];
  md_allreduce_ptr[(((int)threadIdx.z) * 2)] = st_m_ptr[0];
  md_allreduce_ptr[((((int)threadIdx.z) * 2) + 1)] = st_d_ptr[0];
  __syncthreads();
  st_m_ptr[0] = -0x1.86ap+15f/*-5.000000e+04*/;
  st_d_ptr[0] = 0x1p+0f/*1.000000e+00*/;
  O_local_ptr[0] = make_float4(0x0p+0f/*0.000000e+00*/, 0x0p+0f/*0.000000e+00*/, 0x0p+0f/*0.000000e+00*/, 0x0p+0f/*0.000000e+00*/);
  for (int j_4 = 0; j_4 < 32; ++j_4) {
    m_prev_ptr[0] = st_m_ptr[0];
    d_prev_ptr[0] = st_d_ptr[0];
    int cse_v7 = (j_4 * 2);
    other_m_ptr[0] = md_allreduce_ptr[(j_4 * 2)];
    other_d_ptr[0] = md_allreduce_ptr[((j_4 * 2) + 1)];
    other_o_ptr[0] = *(float4*)(((float*)K_smem_ptr) + ((j_4 * 64) + (((int)threadIdx.x) * 4)));
    st_m_ptr[0] = max(st_m_ptr[0], other_m_ptr[0]);
    st_d_ptr[0] = ((d_prev_ptr[0] * exp2f((m_prev_ptr[0] - st_m_ptr[0]))) + (other_d_ptr[0] * exp2f((other_m_ptr[0] - st_m_ptr[0]))));
    exp_mprev_ptr[0] = exp2f((m_prev_ptr[0] - st_m_ptr[0]));
    other_m_ptr[0] = exp2f((other_m_ptr[0] - st_m_ptr[0]));
    float4 __47;
      float4 __48;
        float4 v__39 = O_local_ptr[0];
        float4 v__40 = make_float4(exp_mprev_ptr[0], exp_mprev_ptr[0], exp_mprev_ptr[0], exp_mprev_ptr[0]);
        __48.x = (v__39.x*v__40.x);
        __48.y = (v__39.y*v__40.y);
        __48.z = (v__39.z*v__40.z);
        __48.w = (v__39.w*v__40.w);
      float4 __49;
        float4 v__41 = other_o_ptr[0];
        float4 v__42 = make_float4(other_m_ptr[0], other_m_ptr[0], other_m_ptr[0], other_m_ptr[0]);
        __49.x = (v__41.x*v__42.x);
        __49.y = (v__41.y*v__42.y);
        __49.z = (v__41.z*v__42.z);
        __49.w = (v__41.w*v__42.w);
      __47.x = (__48.x+__49.x);
      __47.y = (__48.y+__49.y);
      __47.z = (__48.z+__49.z);
      __47.w = (__48.w+__49.w);
    O_local_ptr[0] = __47;
  }
  float4 __50;
    float4 v__43 = O_local_ptr[0];
    float4 v__44 = make_float4(st_d_ptr[0], st_d_ptr[0], st_d_ptr[0], st_d_ptr[0]);
    __50.x = (v__43.x/v__44.x);
    __50.y = (v__43.y/v__44.y);
    __50.z = (v__43.z/v__44.z);
    __50.w = (v__43.w/v__44.w);
  O_local_ptr[0] = __50;
  half4 __51;
  float4 v__45 = O_local_ptr[0];
  __51.x = (half)(v__45.x);
  __51.y = (half)(v__45.y);
  __51.z = (half)(v__45.z);
  __51.w = (half)(v__45.w);
  *(half4*)(output_ptr + ((((int)blockIdx.x) * 64) + (((int)threadIdx.x) * 4))) = __51;
  lse_ptr[((int)blockIdx.x)] = (st_m_ptr[0] + log2f(st_d_ptr[0]));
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

// max() would swallow a NaN.
template <class T> T* infinite(size_t count) {
  T *values = new T[count], *device = allocate<T>(count);
  for (size_t i = 0; i < count; ++i) values[i] = T(INFINITY);
  check(cudaMemcpy(device, values, count * sizeof(T), cudaMemcpyHostToDevice));
  delete[] values;
  return device;
}

// Pseudo-random whole numbers (SplitMix64), so that sums are exact in any order.
template <class T> T* input(size_t count, uint64_t stream, int64_t low, int64_t high, uint32_t one_in, double divisor) {
  T *values = new T[count], *device = allocate<T>(count);
  bool skips_zero = low < 0 && 0 < high;
  for (size_t i = 0; i < count; ++i) {
    uint64_t bits = (i + 1 + (stream << 32)) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    bits ^= bits >> 31;
    int64_t value = low + int64_t(bits >> 32) % (high - low + 1 - skips_zero);
    values[i] = T(double(uint32_t(bits) % one_in ? 0 : value + (skips_zero && value >= 0)) / divisor);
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

const double given_page_table_indptr[] = {
    0, 1
};

const double given_page_table_values[] = {
    0
};

const double given_length_info[] = {
    4
};

const double given_k_rope_pos_offset[] = {
    0
};

const double given_q_rope_position[] = {
    3
};

// The casts are for pointers that the kernel declares with another element type, such as float4.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t shared_bytes, Arguments... arguments) {
  kernel<<<grid, block, shared_bytes>>>((Parameters)arguments...);
  check(cudaGetLastError());
}

template <class T, size_t N>
bool differs(const char* name, T* device, const double (&expected)[N], size_t first, size_t stride, const double* slack) {
  size_t count = first + (N - 1) * stride + 1, wrong = 0;
  T* values = new T[count];
  check(cudaMemcpy(values, device, count * sizeof(T), cudaMemcpyDeviceToHost));
  for (size_t i = 0, at = first; i < N; ++i, at += stride) {
    double got = double(values[at]), want = expected[i];
    if (got == want || (std::isnan(got) && std::isnan(want))) continue;
    if (slack && (std::isinf(slack[i]) || fabs(got - want) <= slack[i])) continue;  // what rounding can do
    if (wrong++ < 5) printf("%s[%zu] is %.9g, expected %.9g\n", name, at, got, want);
  }
  if (wrong) printf("Mismatched elements: %zu / %zu\n", wrong, N);
  delete[] values;
  return wrong;
}

const double expected_output[] = {
    -0.654296875, 1.12890625, -0.98095703125, -0.6865234375, -1.125, 1.822265625, 0.2939453125,
    -1.021484375, 0.36474609375, -0.1041259765625, -0.0675048828125, 1.296875, -0.83740234375,
    -0.06036376953125, 1.494140625, 1.3564453125, 1.162109375, 1.548828125, -1.5048828125,
    1.595703125, -0.7353515625, 1.4384765625, 1.0078125, 1.7958984375, 1.48046875, 0.11328125,
    -0.033172607421875, 1.45703125, 0.8759765625, 1.1201171875, 1.3173828125, -0.98291015625,
    -0.708984375, -0.1956787109375, 0.919921875, 0.2626953125, -0.146484375, -1.33203125,
    -0.46630859375, -1.08984375, 0.385009765625, -1.4296875, 0.7763671875, -0.003108978271484375,
    1.7470703125, 0.375, -0.580078125, -0.9931640625, 1.2578125, -0.91162109375, 1.6376953125,
    0.14990234375, -1.32421875, 0.0704345703125, -1.6923828125, -0.77392578125, -0.344482421875,
    -1.529296875, 1.4697265625, 1.6181640625, 1.484375, 1.5322265625, 0.6494140625, 1.220703125
};
const double slack_output[] = {
    0.012938316911458969, 0.013402007520198822, 0.013257202692329884, 0.012969947420060635,
    0.013398440554738045, 0.014078754931688309, 0.012586423195898533, 0.013297094032168388,
    0.012655499391257763, 0.012401045300066471, 0.012365314178168774, 0.013566207140684128,
    0.013117349706590176, 0.012358317151665688, 0.01375891175121069, 0.013623855076730251,
    0.013434273190796375, 0.013811536133289337, 0.01376890018582344, 0.013858040794730186,
    0.01301746629178524, 0.01370458398014307, 0.013283894397318363, 0.014052841812372208,
    0.013745375908911228, 0.01241001021116972, 0.012331782840192318, 0.013722047209739685,
    0.013154716230928898, 0.013393021188676357, 0.013585959561169147, 0.01325908862054348,
    0.012991657480597496, 0.012490465305745602, 0.013197741471230984, 0.012556008994579315,
    0.0124423922970891, 0.01359997782856226, 0.012754718773066998, 0.013363245874643326,
    0.012675438076257706, 0.013695556670427322, 0.013057606294751167, 0.012302410788834095,
    0.01400532852858305, 0.012665655463933945, 0.012866039760410786, 0.013269291259348392,
    0.013527585193514824, 0.01318943127989769, 0.013899107463657856, 0.0124457823112607,
    0.013592702336609364, 0.012368163093924522, 0.013952509500086308, 0.013054965063929558,
    0.012635720893740654, 0.01379290409386158, 0.013734589330852032, 0.013880028389394283,
    0.01374924648553133, 0.013795477338135242, 0.01293372642248869, 0.013491861522197723
};

const double expected_lse[] = {
    5.105752468109131
};
const double slack_lse[] = {
    0.012299983762204647
};

}  // namespace host

int main() {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_Q = host::input<__half>(64, 0, -128, 128, 1, 64);
  auto d_pages = host::input<__half>(4096, 1, -128, 128, 1, 64);
  auto d_page_table_indptr = host::given<int32_t>(host::given_page_table_indptr);
  auto d_page_table_values = host::given<int32_t>(host::given_page_table_values);
  auto d_length_info = host::given<int32_t>(host::given_length_info);
  auto d_k_rope_pos_offset = host::given<int32_t>(host::given_k_rope_pos_offset);
  auto d_q_rope_position = host::given<int32_t>(host::given_q_rope_position);
  auto d_output = host::infinite<__half>(64);
  auto d_lse = host::infinite<float>(1);
  host::launch(main_kernel, dim3(1, 1, 1), dim3(16, 1, 32), 0, d_Q, d_k_rope_pos_offset, d_length_info, d_lse, d_output, d_page_table_indptr, d_page_table_values, d_pages, d_q_rope_position, int32_t(1), int32_t(0), int32_t(0), int32_t(0), int32_t(0), int64_t(0), int32_t(0), float(1), float(10000), int32_t(1), float(0.125));
  host::check(cudaDeviceSynchronize());
  if (host::differs("output", d_output, host::expected_output, 0, 1, host::slack_output)) return 1;
  if (host::differs("lse", d_lse, host::expected_lse, 0, 1, host::slack_lse)) return 1;
  puts("the output is right");
}
