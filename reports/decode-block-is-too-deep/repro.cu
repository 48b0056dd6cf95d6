// Decode attention cannot be launched for narrow heads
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
  __shared__ alignas(64) half V_smem_ptr[4096];
  alignas(64) float S_local_ptr[2];
  alignas(64) float QK_local_ptr[4];
  alignas(64) float S_reduce_local_ptr[1];
  alignas(64) float red_buf0_ptr[1];
  alignas(64) half4 V_local_ptr[1];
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
  int cse_v7 = ((((int)threadIdx.x) & 1) * 8);
  float4 __1;
    float4 __2;
    int4 v_ = make_int4((((((int)threadIdx.x) & 1) * 8))+(2*0), (((((int)threadIdx.x) & 1) * 8))+(2*1), (((((int)threadIdx.x) & 1) * 8))+(2*2), (((((int)threadIdx.x) & 1) * 8))+(2*3));
    __2.x = (float)(v_.x);
    __2.y = (float)(v_.y);
    __2.z = (float)(v_.z);
    __2.w = (float)(v_.w);
    float4 v__1 = make_float4(0x1p+4f/*1.600000e+01*/, 0x1p+4f/*1.600000e+01*/, 0x1p+4f/*1.600000e+01*/, 0x1p+4f/*1.600000e+01*/);
    __1.x = (__2.x/v__1.x);
    __1.y = (__2.y/v__1.y);
    __1.z = (__2.z/v__1.z);
    __1.w = (__2.w/v__1.w);
  float4 cse_v8 = __1;
  int cse_v9 = ((((int)blockIdx.x) * 16) + (((int)threadIdx.x) * 4));
  half4 condval_1;
  if (rotary_mode == 1) {
    float4 __3;
      float4 v__2 = make_float4((((float)q_rope_position_ptr[(((int)blockIdx.x) + q_rope_position_elem_offset)]) * rope_scale), (((float)q_rope_position_ptr[(((int)blockIdx.x) + q_rope_position_elem_offset)]) * rope_scale), (((float)q_rope_position_ptr[(((int)blockIdx.x) + q_rope_position_elem_offset)]) * rope_scale), (((float)q_rope_position_ptr[(((int)blockIdx.x) + q_rope_position_elem_offset)]) * rope_scale));
      float4 __4;
      float4 v__3 = make_float4(rope_theta, rope_theta, rope_theta, rope_theta);
      float4 __5;
        float4 __6;
        int4 v__4 = make_int4((((((int)threadIdx.x) & 1) * 8))+(2*0), (((((int)threadIdx.x) & 1) * 8))+(2*1), (((((int)threadIdx.x) & 1) * 8))+(2*2), (((((int)threadIdx.x) & 1) * 8))+(2*3));
        __6.x = (float)(v__4.x);
        __6.y = (float)(v__4.y);
        __6.z = (float)(v__4.z);
        __6.w = (float)(v__4.w);
        float4 v__5 = make_float4(0x1p+4f/*1.600000e+01*/, 0x1p+4f/*1.600000e+01*/, 0x1p+4f/*1.600000e+01*/, 0x1p+4f/*1.600000e+01*/);
        __5.x = (__6.x/v__5.x);
        __5.y = (__6.y/v__5.y);
        __5.z = (__6.z/v__5.z);
        __5.w = (__6.w/v__5.w);
      __4.x = powf(v__3.x, __5.x);
      __4.y = powf(v__3.y, __5.y);
      __4.z = powf(v__3.z, __5.z);
      __4.w = powf(v__3.w, __5.w);
      __3.x = (v__2.x/__4.x);
      __3.y = (v__2.y/__4.y);
      __3.z = (v__2.z/__4.z);
      __3.w = (v__2.w/__4.w);
    float4 freq = __3;
    half4 __7;
    float4 __8;
      float4 __9;
        float4 __10;
        __10.x = cosf(freq.x);
        __10.y = cosf(freq.y);
        __10.z = cosf(freq.z);
        __10.w = cosf(freq.w);
        float4 __11;
        half4 v__6 = *(half4*)(Q_ptr + ((((int)blockIdx.x) * 16) + (((int)threadIdx.x) * 4)));
        __11.x = (float)(v__6.x);
        __11.y = (float)(v__6.y);
        __11.z = (float)(v__6.z);
        __11.w = (float)(v__6.w);
        __9.x = (__10.x*__11.x);
        __9.y = (__10.y*__11.y);
        __9.z = (__10.z*__11.z);
        __9.w = (__10.w*__11.w);
      float4 __12;
        float4 __13;
        __13.x = sinf(freq.x);
        __13.y = sinf(freq.y);
        __13.z = sinf(freq.z);
        __13.w = sinf(freq.w);
        float4 __14;
        half4 condval_2;
        if (((int)threadIdx.x) < 2) {
          half4 __15;
            half4 v__7 = *(half4*)(Q_ptr + (((((int)blockIdx.x) * 16) + (((int)threadIdx.x) * 4)) + 8));
            half4 v__8 = make_half4(__float2half_rn(-0x1p+0f/*-1.000000e+00*/), __float2half_rn(-0x1p+0f/*-1.000000e+00*/), __float2half_rn(-0x1p+0f/*-1.000000e+00*/), __float2half_rn(-0x1p+0f/*-1.000000e+00*/));
            __15.x = (v__7.x*v__8.x);
            __15.y = (v__7.y*v__8.y);
            __15.z = (v__7.z*v__8.z);
            __15.w = (v__7.w*v__8.w);
          condval_2 = __15;
        } else {
          condval_2 = *(half4*)(Q_ptr + (((((int)blockIdx.x) * 16) + (((int)threadIdx.x) * 4)) - 8));
        }
        __14.x = (float)(condval_2.x);
        __14.y = (float)(condval_2.y);
        __14.z = (float)(condval_2.z);
        __14.w = (float)(condval_2.w);
        __12.x = (__13.x*__14.x);
        __12.y = (__13.y*__14.y);
        __12.z = (__13.z*__14.z);
        __12.w = (__13.w*__14.w);
      __8.x = (__9.x+__12.x);
      __8.y = (__9.y+__12.y);
      __8.z = (__9.z+__12.z);
      __8.w = (__9.w+__12.w);
    __7.x = (half)(__8.x);
    __7.y = (half)(__8.y);
    __7.z = (half)(__8.z);
    __7.w = (half)(__8.w);
    condval_1 = __7;
  } else {
    condval_1 = *(half4*)(Q_ptr + ((((int)blockIdx.x) * 16) + (((int)threadIdx.x) * 4)));
  }
  Q_local_ptr[0] = condval_1;
  int cse_v4 = (((int)threadIdx.z) * 2);
  for (int iterator = 0; iterator < ((kv_chunk_len_ptr[0] + 255) >> 8); ++iterator) {
    int tile_start_s = (((int)threadIdx.z) * 2);
    int cse_v10 = ((iterator * 256) + (((int)threadIdx.z) * 2));
    int tile_start_g = ((iterator * 256) + (((int)threadIdx.z) * 2));
    int cse_v5 = (((int)threadIdx.z) * 32);
    __syncthreads();
    for (int j = 0; j < 2; ++j) {
      int cse_v11 = (((iterator * 256) + (((int)threadIdx.z) * 2)) + j);
      int row_g = (((iterator * 256) + (((int)threadIdx.z) * 2)) + j);
      int cse_v12 = (((((int)threadIdx.z) * 32) + (j * 16)) + (((int)threadIdx.x) * 4));
      if ((((iterator * 256) + (((int)threadIdx.z) * 2)) + j) < kv_chunk_len_ptr[0]) {
        int seq_offset = (((iterator * 256) + (((int)threadIdx.z) * 2)) + j);
        int page_no = page_table_values_ptr[((((iterator * 16) + (((int)threadIdx.z) >> 3)) + cur_page_indptr_begin) + page_values_elem_offset)];
        int page_offset = (((((int)threadIdx.z) & 7) * 2) + j);
        int64_t cse_v13 = (((((((int64_t)page_no) * (int64_t)512) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)32)) + (((int64_t)j) * (int64_t)16)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset);
        half4 condval_3;
        if (rotary_mode == 1) {
          float4 __16;
            float4 v__9 = make_float4((((float)((((iterator * 256) + (((int)threadIdx.z) * 2)) + k_rope_pos_offset_ptr[(((int)blockIdx.x) + k_rope_pos_offset_elem_offset)]) + j)) * rope_scale), (((float)((((iterator * 256) + (((int)threadIdx.z) * 2)) + k_rope_pos_offset_ptr[(((int)blockIdx.x) + k_rope_pos_offset_elem_offset)]) + j)) * rope_scale), (((float)((((iterator * 256) + (((int)threadIdx.z) * 2)) + k_rope_pos_offset_ptr[(((int)blockIdx.x) + k_rope_pos_offset_elem_offset)]) + j)) * rope_scale), (((float)((((iterator * 256) + (((int)threadIdx.z) * 2)) + k_rope_pos_offset_ptr[(((int)blockIdx.x) + k_rope_pos_offset_elem_offset)]) + j)) * rope_scale));
            float4 __17;
            float4 v__10 = make_float4(rope_theta, rope_theta, rope_theta, rope_theta);
            float4 __18;
              float4 __19;
              int4 v__11 = make_int4((((((int)threadIdx.x) & 1) * 8))+(2*0), (((((int)threadIdx.x) & 1) * 8))+(2*1), (((((int)threadIdx.x) & 1) * 8))+(2*2), (((((int)threadIdx.x) & 1) * 8))+(2*3));
              __19.x = (float)(v__11.x);
              __19.y = (float)(v__11.y);
              __19.z = (float)(v__11.z);
              __19.w = (float)(v__11.w);
              float4 v__12 = make_float4(0x1p+4f/*1.600000e+01*/, 0x1p+4f/*1.600000e+01*/, 0x1p+4f/*1.600000e+01*/, 0x1p+4f/*1.600000e+01*/);
              __18.x = (__19.x/v__12.x);
              __18.y = (__19.y/v__12.y);
              __18.z = (__19.z/v__12.z);
              __18.w = (__19.w/v__12.w);
            __17.x = powf(v__10.x, __18.x);
            __17.y = powf(v__10.y, __18.y);
            __17.z = powf(v__10.z, __18.z);
            __17.w = powf(v__10.w, __18.w);
            __16.x = (v__9.x/__17.x);
            __16.y = (v__9.y/__17.y);
            __16.z = (v__9.z/__17.z);
            __16.w = (v__9.w/__17.w);
          float4 freq_1 = __16;
          half4 __20;
          float4 __21;
            float4 __22;
              float4 __23;
              __23.x = cosf(freq_1.x);
              __23.y = cosf(freq_1.y);
              __23.z = cosf(freq_1.z);
              __23.w = cosf(freq_1.w);
              float4 __24;
              longlong4 v__13 = make_longlong4(((((((((int64_t)page_no) * (int64_t)512) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)32)) + (((int64_t)j) * (int64_t)16)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset))+((int64_t)1*0), ((((((((int64_t)page_no) * (int64_t)512) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)32)) + (((int64_t)j) * (int64_t)16)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset))+((int64_t)1*1), ((((((((int64_t)page_no) * (int64_t)512) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)32)) + (((int64_t)j) * (int64_t)16)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset))+((int64_t)1*2), ((((((((int64_t)page_no) * (int64_t)512) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)32)) + (((int64_t)j) * (int64_t)16)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset))+((int64_t)1*3));
              half4 v__14 = make_half4(pages_ptr[v__13.x],pages_ptr[v__13.y],pages_ptr[v__13.z],pages_ptr[v__13.w]);
              __24.x = (float)(v__14.x);
              __24.y = (float)(v__14.y);
              __24.z = (float)(v__14.z);
              __24.w = (float)(v__14.w);
              __22.x = (__23.x*__24.x);
              __22.y = (__23.y*__24.y);
              __22.z = (__23.z*__24.z);
              __22.w = (__23.w*__24.w);
            float4 __25;
              float4 __26;
              __26.x = sinf(freq_1.x);
              __26.y = sinf(freq_1.y);
              __26.z = sinf(freq_1.z);
              __26.w = sinf(freq_1.w);
              float4 __27;
              half4 condval_4;
              if (((int)threadIdx.x) < 2) {
                half4 __28;
                  longlong4 v__15 = make_longlong4((((((((((int64_t)page_no) * (int64_t)512) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)32)) + (((int64_t)j) * (int64_t)16)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) + (int64_t)8))+((int64_t)1*0), (((((((((int64_t)page_no) * (int64_t)512) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)32)) + (((int64_t)j) * (int64_t)16)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) + (int64_t)8))+((int64_t)1*1), (((((((((int64_t)page_no) * (int64_t)512) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)32)) + (((int64_t)j) * (int64_t)16)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) + (int64_t)8))+((int64_t)1*2), (((((((((int64_t)page_no) * (int64_t)512) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)32)) + (((int64_t)j) * (int64_t)16)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) + (int64_t)8))+((int64_t)1*3));
                  half4 v__16 = make_half4(pages_ptr[v__15.x],pages_ptr[v__15.y],pages_ptr[v__15.z],pages_ptr[v__15.w]);
                  half4 v__17 = make_half4(__float2half_rn(-0x1p+0f/*-1.000000e+00*/), __float2half_rn(-0x1p+0f/*-1.000000e+00*/), __float2half_rn(-0x1p+0f/*-1.000000e+00*/), __float2half_rn(-0x1p+0f/*-1.000000e+00*/));
                  __28.x = (v__16.x*v__17.x);
                  __28.y = (v__16.y*v__17.y);
                  __28.z = (v__16.z*v__17.z);
                  __28.w = (v__16.w*v__17.w);
                condval_4 = __28;
              } else {
                longlong4 v__18 = make_longlong4((((((((((int64_t)page_no) * (int64_t)512) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)32)) + (((int64_t)j) * (int64_t)16)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) - (int64_t)8))+((int64_t)1*0), (((((((((int64_t)page_no) * (int64_t)512) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)32)) + (((int64_t)j) * (int64_t)16)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) - (int64_t)8))+((int64_t)1*1), (((((((((int64_t)page_no) * (int64_t)512) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)32)) + (((int64_t)j) * (int64_t)16)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) - (int64_t)8))+((int64_t)1*2), (((((((((int64_t)page_no) * (int64_t)512) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)32)) + (((int64_t)j) * (int64_t)16)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) - (int64_t)8))+((int64_t)1*3));
                condval_4 = make_half4(pages_ptr[v__18.x],pages_ptr[v__18.y],pages_ptr[v__18.z],pages_ptr[v__18.w]);
              }
              __27.x = (float)(condval_4.x);
              __27.y = (float)(condval_4.y);
              __27.z = (float)(condval_4.z);
              __27.w = (float)(condval_4.w);
              __25.x = (__26.x*__27.x);
              __25.y = (__26.y*__27.y);
              __25.z = (__26.z*__27.z);
              __25.w = (__26.w*__27.w);
            __21.x = (__22.x+__25.x);
            __21.y = (__22.y+__25.y);
            __21.z = (__22.z+__25.z);
            __21.w = (__22.w+__25.w);
          __20.x = (half)(__21.x);
          __20.y = (half)(__21.y);
          __20.z = (half)(__21.z);
          __20.w = (half)(__21.w);
          condval_3 = __20;
        } else {
          longlong4 v__19 = make_longlong4(((((((((int64_t)page_no) * (int64_t)512) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)32)) + (((int64_t)j) * (int64_t)16)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset))+((int64_t)1*0), ((((((((int64_t)page_no) * (int64_t)512) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)32)) + (((int64_t)j) * (int64_t)16)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset))+((int64_t)1*1), ((((((((int64_t)page_no) * (int64_t)512) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)32)) + (((int64_t)j) * (int64_t)16)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset))+((int64_t)1*2), ((((((((int64_t)page_no) * (int64_t)512) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)32)) + (((int64_t)j) * (int64_t)16)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset))+((int64_t)1*3));
          condval_3 = make_half4(pages_ptr[v__19.x],pages_ptr[v__19.y],pages_ptr[v__19.z],pages_ptr[v__19.w]);
        }
        *(half4*)(K_smem_ptr + (((((int)threadIdx.z) * 32) + (j * 16)) + (((int)threadIdx.x) * 4))) = condval_3;
        longlong4 v__20 = make_longlong4((((((((((int64_t)page_no) * (int64_t)512) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)32)) + (((int64_t)j) * (int64_t)16)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) + (int64_t)256))+((int64_t)1*0), (((((((((int64_t)page_no) * (int64_t)512) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)32)) + (((int64_t)j) * (int64_t)16)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) + (int64_t)256))+((int64_t)1*1), (((((((((int64_t)page_no) * (int64_t)512) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)32)) + (((int64_t)j) * (int64_t)16)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) + (int64_t)256))+((int64_t)1*2), (((((((((int64_t)page_no) * (int64_t)512) + ((((int64_t)((int)threadIdx.z)) & (int64_t)7) * (int64_t)32)) + (((int64_t)j) * (int64_t)16)) + (((int64_t)((int)threadIdx.x)) * (int64_t)4)) + pages_elem_offset) + (int64_t)256))+((int64_t)1*3));
        *(half4*)(V_smem_ptr + (((((int)threadIdx.z) * 32) + (j * 16)) + (((int)threadIdx.x) * 4))) = make_half4(pages_ptr[v__20.x],pages_ptr[v__20.y],pages_ptr[v__20.z],pages_ptr[v__20.w]);
      } else {
        *(half4*)(K_smem_ptr + (((((int)threadIdx.z) * 32) + (j * 16)) + (((int)threadIdx.x) * 4))) = make_half4(__float2half_rn(0x0p+0f/*0.000000e+00*/), __float2half_rn(0x0p+0f/*0.000000e+00*/), __float2half_rn(0x0p+0f/*0.000000e+00*/), __float2half_rn(0x0p+0f/*0.000000e+00*/));
        *(half4*)(V_smem_ptr + (((((int)threadIdx.z) * 32) + (j * 16)) + (((int)threadIdx.x) * 4))) = make_half4(__float2half_rn(0x0p+0f/*0.000000e+00*/), __float2half_rn(0x0p+0f/*0.000000e+00*/), __float2half_rn(0x0p+0f/*0.000000e+00*/), __float2half_rn(0x0p+0f/*0.000000e+00*/));
      }
    }
    __syncthreads();
    m_prev_ptr[0] = st_m_ptr[0];
    for (int j_1 = 0; j_1 < 2; ++j_1) {
      float4 __29;
        float4 __30;
          float4 __31;
            float4 __32;
            half4 v__21 = Q_local_ptr[0];
            __32.x = (float)(v__21.x);
            __32.y = (float)(v__21.y);
            __32.z = (float)(v__21.z);
            __32.w = (float)(v__21.w);
            float4 __33;
            half4 v__22 = *(half4*)(K_smem_ptr + (((((int)threadIdx.z) * 32) + (j_1 * 16)) + (((int)threadIdx.x) * 4)));
            __33.x = (float)(v__22.x);
            __33.y = (float)(v__22.y);
            __33.z = (float)(v__22.z);
            __33.w = (float)(v__22.w);
            __31.x = (__32.x*__33.x);
            __31.y = (__32.y*__33.y);
            __31.z = (__32.z*__33.z);
            __31.w = (__32.w*__33.w);
          float4 v__23 = make_float4(sm_scale, sm_scale, sm_scale, sm_scale);
          __30.x = (__31.x*v__23.x);
          __30.y = (__31.y*v__23.y);
          __30.z = (__31.z*v__23.z);
          __30.w = (__31.w*v__23.w);
        float4 v__24 = make_float4(0x1.71547652b82fep+0f/*1.442695e+00*/, 0x1.71547652b82fep+0f/*1.442695e+00*/, 0x1.71547652b82fep+0f/*1.442695e+00*/, 0x1.71547652b82fep+0f/*1.442695e+00*/);
        __29.x = (__30.x*v__24.x);
        __29.y = (__30.y*v__24.y);
        __29.z = (__30.z*v__24.z);
        __29.w = (__30.w*v__24.w);
      *(float4*)(QK_local_ptr + 0) = __29;
      S_reduce_local_ptr[0] = 0x0p+0f/*0.000000e+00*/;
      S_reduce_local_ptr[0] = (S_reduce_local_ptr[0] + QK_local_ptr[0]);
      S_reduce_local_ptr[0] = (S_reduce_local_ptr[0] + QK_local_ptr[1]);
      S_reduce_local_ptr[0] = (S_reduce_local_ptr[0] + QK_local_ptr[2]);
      S_reduce_local_ptr[0] = (S_reduce_local_ptr[0] + QK_local_ptr[3]);
      alignas(64) float t0_ptr[1];
      alignas(64) uint mask_ptr[1];
      red_buf0_ptr[0] = S_reduce_local_ptr[0];
      mask_ptr[0] = __activemask();
      t0_ptr[0] = __shfl_down_sync(mask_ptr[0], red_buf0_ptr[0], 2, 32);
      red_buf0_ptr[0] = (red_buf0_ptr[0] + t0_ptr[0]);
      t0_ptr[0] = __shfl_down_sync(mask_ptr[0], red_buf0_ptr[0], 1, 32);
      red_buf0_ptr[0] = (red_buf0_ptr[0] + t0_ptr[0]);
      red_buf0_ptr[0] = __shfl_sync(mask_ptr[0], red_buf0_ptr[0], (((int)threadIdx.z) * 4), 32);
      S_local_ptr[j_1] = -0x1.86ap+15f/*-5.000000e+04*/;
      if ((((iterator * 256) + (((int)threadIdx.z) * 2)) + j_1) < kv_chunk_len_ptr[0]) {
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
    float4 __34;
      float4 v__25 = O_local_ptr[0];
      float4 v__26 = make_float4(o_scale, o_scale, o_scale, o_scale);
      __34.x = (v__25.x*v__26.x);
      __34.y = (v__25.y*v__26.y);
      __34.z = (v__25.z*v__26.z);
      __34.w = (v__25.w*v__26.w);
    O_local_ptr[0] = __34;
    for (int j_3 = 0; j_3 < 2; ++j_3) {
      V_local_ptr[0] = *(half4*)(V_smem_ptr + (((((int)threadIdx.z) * 32) + (j_3 * 16)) + (((int)threadIdx.x) * 4)));
      float4 __35;
        float4 v__27 = O_local_ptr[0];
        float4 __36;
          float4 __37;
          half4 v__28 = V_local_ptr[0];
          __37.x = (float)(v__28.x);
          __37.y = (float)(v__28.y);
          __37.z = (float)(v__28.z);
          __37.w = (float)(v__28.w);
          float4 v__29 = make_float4(S_local_ptr[j_3], S_local_ptr[j_3], S_local_ptr[j_3], S_local_ptr[j_3]);
          __36.x = (__37.x*v__29.x);
          __36.y = (__37.y*v__29.y);
          __36.z = (__37.z*v__29.z);
          __36.w = (__37.w*v__29.w);
        __35.x = (v__27.x+__36.x);
        __35.y = (v__27.y+__36.y);
        __35.z = (v__27.z+__36.z);
        __35.w = (v__27.w+__36.w);
      O_local_ptr[0] = __35;
    }
  }
  __syncthreads();
  *(float4*)(((float*)K_smem_ptr) + ((((int)threadIdx.z) * 16) + (((int)threadIdx.x) * 4))) = O_local_ptr[0];
  ((float*)V_smem_ptr)[(((int)threadIdx.z) * 2)] = st_m_ptr[0];
  ((float*)V_smem_ptr)[((((int)threadIdx.z) * 2) + 1)] = st_d_ptr[0];
  __syncthreads();
  st_m_ptr[0] = -0x1.86ap+15f/*-5.000000e+04*/;
  st_d_ptr[0] = 0x1p+0f/*1.000000e+00*/;
  O_local_ptr[0] = make_float4(0x0p+0f/*0.000000e+00*/, 0x0p+0f/*0.000000e+00*/, 0x0p+0f/*0.000000e+00*/, 0x0p+0f/*0.000000e+00*/);
  for (int j_4 = 0; j_4 < 128; ++j_4) {
    m_prev_ptr[0] = st_m_ptr[0];
    d_prev_ptr[0] = st_d_ptr[0];
    int cse_v6 = (j_4 * 2);
    other_m_ptr[0] = ((float*)V_smem_ptr)[(j_4 * 2)];
    other_d_ptr[0] = ((float*)V_smem_ptr)[((j_4 * 2) + 1)];
    other_o_ptr[0] = *(float4*)(((float*)K_smem_ptr) + ((j_4 * 16) + (((int)threadIdx.x) * 4)));
    st_m_ptr[0] = max(st_m_ptr[0], other_m_ptr[0]);
    st_d_ptr[0] = ((d_prev_ptr[0] * exp2f((m_prev_ptr[0] - st_m_ptr[0]))) + (other_d_ptr[0] * exp2f((other_m_ptr[0] - st_m_ptr[0]))));
    exp_mprev_ptr[0] = exp2f((m_prev_ptr[0] - st_m_ptr[0]));
    other_m_ptr[0] = exp2f((other_m_ptr[0] - st_m_ptr[0]));
    float4 __38;
      float4 __39;
        float4 v__30 = O_local_ptr[0];
        float4 v__31 = make_float4(exp_mprev_ptr[0], exp_mprev_ptr[0], exp_mprev_ptr[0], exp_mprev_ptr[0]);
        __39.x = (v__30.x*v__31.x);
        __39.y = (v__30.y*v__31.y);
        __39.z = (v__30.z*v__31.z);
        __39.w = (v__30.w*v__31.w);
      float4 __40;
        float4 v__32 = other_o_ptr[0];
        float4 v__33 = make_float4(other_m_ptr[0], other_m_ptr[0], other_m_ptr[0], other_m_ptr[0]);
        __40.x = (v__32.x*v__33.x);
        __40.y = (v__32.y*v__33.y);
        __40.z = (v__32.z*v__33.z);
        __40.w = (v__32.w*v__33.w);
      __38.x = (__39.x+__40.x);
      __38.y = (__39.y+__40.y);
      __38.z = (__39.z+__40.z);
      __38.w = (__39.w+__40.w);
    O_local_ptr[0] = __38;
  }
  float4 __41;
    float4 v__34 = O_local_ptr[0];
    float4 v__35 = make_float4(st_d_ptr[0], st_d_ptr[0], st_d_ptr[0], st_d_ptr[0]);
    __41.x = (v__34.x/v__35.x);
    __41.y = (v__34.y/v__35.y);
    __41.z = (v__34.z/v__35.z);
    __41.w = (v__34.w/v__35.w);
  O_local_ptr[0] = __41;
  half4 __42;
  float4 v__36 = O_local_ptr[0];
  __42.x = (half)(v__36.x);
  __42.y = (half)(v__36.y);
  __42.z = (half)(v__36.z);
  __42.w = (half)(v__36.w);
  *(half4*)(output_ptr + ((((int)blockIdx.x) * 16) + (((int)threadIdx.x) * 4))) = __42;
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
    1
};

const double given_k_rope_pos_offset[] = {
    0
};

const double given_q_rope_position[] = {
    0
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
    1.65625, 1.96875, 0.953125, 1.390625, 0.96875, -0.0625, 0.53125, -1.734375, -0.0625, -0.28125,
    -1.9375, -1.953125, 1.875, 1.328125, -1.640625, 0.125
};
const double slack_output[] = {
    0.0018174316501244903, 0.0021226073149591684, 0.0011307861423119903, 0.0015580322360619903,
    0.0011460449313744903, 0.00026103516574949026, 0.0007187988376244903, 0.0018937255954369903,
    0.00026103516574949026, 0.00047465821262449026, 0.0020920897368341684, 0.0021073485258966684,
    0.0020310545805841684, 0.0014969970798119903, 0.0018021728610619903, 0.00032207032199949026
};

const double expected_lse[] = {
    0.830976128578186
};
const double slack_lse[] = {
    0.00020009906438644975
};

}  // namespace host

int main() {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_Q = host::input<__half>(16, 0, -128, 128, 1, 64);
  auto d_pages = host::input<__half>(1024, 1, -128, 128, 1, 64);
  auto d_page_table_indptr = host::given<int32_t>(host::given_page_table_indptr);
  auto d_page_table_values = host::given<int32_t>(host::given_page_table_values);
  auto d_length_info = host::given<int32_t>(host::given_length_info);
  auto d_k_rope_pos_offset = host::given<int32_t>(host::given_k_rope_pos_offset);
  auto d_q_rope_position = host::given<int32_t>(host::given_q_rope_position);
  auto d_output = host::allocate<__half>(16);
  auto d_lse = host::allocate<float>(1);
  host::launch(main_kernel, dim3(1, 1, 1), dim3(4, 1, 128), 0, d_Q, d_k_rope_pos_offset, d_length_info, d_lse, d_output, d_page_table_indptr, d_page_table_values, d_pages, d_q_rope_position, int32_t(1), int32_t(0), int32_t(0), int32_t(0), int32_t(0), int64_t(0), int32_t(0), float(1), float(10000), int32_t(0), float(0.25));
  host::check(cudaDeviceSynchronize());
  if (host::differs("output", d_output, host::expected_output, 0, 1, host::slack_output)) return 1;
  if (host::differs("lse", d_lse, host::expected_lse, 0, 1, host::slack_lse)) return 1;
  puts("the output is right");
}
