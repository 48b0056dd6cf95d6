// Tree attention reads past the end of its mask
//
//   nvcc -arch=sm_90a --use_fast_math -lineinfo repro.cu -o repro && ./repro
//
// Exit status: 1 for the fault, 0 without it, 125 where it cannot be tested.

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
extern "C" __global__ void __launch_bounds__(128) main_kernel(half* __restrict__ k_ptr, int* __restrict__ kv_indptr_ptr, float* __restrict__ lse_ptr, int* __restrict__ mask_ptr, int* __restrict__ mn_indptr_ptr, half* __restrict__ output_ptr, half* __restrict__ q_ptr, int* __restrict__ q_indptr_ptr, int* __restrict__ q_rope_position_ptr, half* __restrict__ v_ptr, int batch_size_plus_1, int kv_indptr_elem_offset, int mask_elem_offset, int mn_indptr_elem_offset, int q_indptr_elem_offset, int q_rope_position_elem_offset, float rope_scale, float rope_theta, int rotary_mode, float sm_scale);
extern "C" __global__ void __launch_bounds__(128) main_kernel(half* __restrict__ k_ptr, int* __restrict__ kv_indptr_ptr, float* __restrict__ lse_ptr, int* __restrict__ mask_ptr, int* __restrict__ mn_indptr_ptr, half* __restrict__ output_ptr, half* __restrict__ q_ptr, int* __restrict__ q_indptr_ptr, int* __restrict__ q_rope_position_ptr, half* __restrict__ v_ptr, int batch_size_plus_1, int kv_indptr_elem_offset, int mask_elem_offset, int mn_indptr_elem_offset, int q_indptr_elem_offset, int q_rope_position_elem_offset, float rope_scale, float rope_theta, int rotary_mode, float sm_scale) {
  alignas(64) int tile_id_ptr[1];
  alignas(64) int batch_idx_ptr[1];
  alignas(64) int batch_rows_ptr[1];
  alignas(64) int batch_tiles_ptr[1];
  alignas(64) int kv_chunk_len_ptr[1];
  __shared__ alignas(64) float m_smem_ptr[32];
  __shared__ alignas(64) float d_smem_ptr[32];
  alignas(64) float O_local_ptr[16];
  __shared__ alignas(64) half Q_smem_ptr[2048];
  __shared__ alignas(64) half K_smem_ptr[2048];
  __shared__ alignas(64) half V_smem_ptr[2048];
  alignas(64) float S_local_ptr[8];
  alignas(64) float m_prev_ptr[1];
  alignas(64) float m_new_ptr[1];
  alignas(64) float d_new_ptr[1];
  __shared__ alignas(64) float m_prev_smem_ptr[32];
  tile_id_ptr[0] = ((int)blockIdx.x);
  batch_idx_ptr[0] = 0;
  batch_rows_ptr[0] = (q_indptr_ptr[(q_indptr_elem_offset + 1)] - q_indptr_ptr[q_indptr_elem_offset]);
  batch_tiles_ptr[0] = ((batch_rows_ptr[0] + 31) >> 5);
  #pragma unroll 1
  while (1) {
    if (!((((batch_idx_ptr[0] + 1) < batch_size_plus_1)))) { break; }
    #pragma unroll 1
    while (1) {
      if (!(((batch_tiles_ptr[0] <= tile_id_ptr[0]) && ((batch_idx_ptr[0] + 1) < batch_size_plus_1)))) { break; }
      tile_id_ptr[0] = (tile_id_ptr[0] - batch_tiles_ptr[0]);
      batch_idx_ptr[0] = (batch_idx_ptr[0] + 1);
      if ((batch_idx_ptr[0] + 1) < batch_size_plus_1) {
        int b_idx = batch_idx_ptr[0];
        int cse_v3 = (b_idx + q_indptr_elem_offset);
        batch_rows_ptr[0] = (q_indptr_ptr[((b_idx + q_indptr_elem_offset) + 1)] - q_indptr_ptr[(b_idx + q_indptr_elem_offset)]);
        batch_tiles_ptr[0] = ((batch_rows_ptr[0] + 31) >> 5);
      }
    }
    if (((batch_idx_ptr[0] + 1) < batch_size_plus_1)) {
      int b_idx_1 = batch_idx_ptr[0];
      int LH_start = (tile_id_ptr[0] * 32);
      int cse_v4 = (b_idx_1 + q_indptr_elem_offset);
      int q_indptr_val = q_indptr_ptr[(b_idx_1 + q_indptr_elem_offset)];
      int cse_v5 = (b_idx_1 + kv_indptr_elem_offset);
      kv_chunk_len_ptr[0] = (kv_indptr_ptr[((b_idx_1 + kv_indptr_elem_offset) + 1)] - kv_indptr_ptr[(b_idx_1 + kv_indptr_elem_offset)]);
      __syncthreads();
      int cse_v6 = (((int)threadIdx.y) * 32);
      int cse_v20 = ((((int)threadIdx.y) * 32) + ((int)threadIdx.x));
      int row = ((((int)threadIdx.y) * 32) + ((int)threadIdx.x));
      if (((int)threadIdx.y) < 1) {
        m_smem_ptr[((int)threadIdx.x)] = -0x1.86ap+15f/*-5.000000e+04*/;
        d_smem_ptr[((int)threadIdx.x)] = 0x1p+0f/*1.000000e+00*/;
      }
      for (int li_1 = 0; li_1 < 4; ++li_1) {
        for (int lj_1 = 0; lj_1 < 4; ++lj_1) {
          O_local_ptr[((li_1 * 4) + lj_1)] = 0x0p+0f/*0.000000e+00*/;
        }
      }
      __syncthreads();
      int cse_v7 = (((int)threadIdx.y) * 2);
      int cse_v8 = (((int)threadIdx.x) >> 4);
      int cse_v9 = (((int)threadIdx.x) & 7);
      int cse_v10 = (((int)threadIdx.y) * 128);
      int cse_v11 = (((int)threadIdx.x) * 4);
      int cse_v21 = ((b_idx_1 + q_indptr_elem_offset) + 1);
      int cse_v22 = ((((int)threadIdx.x) & 7) * 8);
      float4 __1;
        float4 __2;
        int4 v_ = make_int4((((((int)threadIdx.x) & 7) * 8))+(2*0), (((((int)threadIdx.x) & 7) * 8))+(2*1), (((((int)threadIdx.x) & 7) * 8))+(2*2), (((((int)threadIdx.x) & 7) * 8))+(2*3));
        __2.x = (float)(v_.x);
        __2.y = (float)(v_.y);
        __2.z = (float)(v_.z);
        __2.w = (float)(v_.w);
        float4 v__1 = make_float4(0x1p+6f/*6.400000e+01*/, 0x1p+6f/*6.400000e+01*/, 0x1p+6f/*6.400000e+01*/, 0x1p+6f/*6.400000e+01*/);
        __1.x = (__2.x/v__1.x);
        __1.y = (__2.y/v__1.y);
        __1.z = (__2.z/v__1.z);
        __1.w = (__2.w/v__1.w);
      float4 cse_v23 = __1;
      for (int li_lj_fused_0 = 0; li_lj_fused_0 < 4; ++li_lj_fused_0) {
        int cse_v42 = (((((li_lj_fused_0 * 8) + (((int)threadIdx.y) * 2)) + (((int)threadIdx.x) >> 4)) + q_indptr_val) + LH_start);
        int cur_L = (((((li_lj_fused_0 * 8) + (((int)threadIdx.y) * 2)) + (((int)threadIdx.x) >> 4)) + q_indptr_val) + LH_start);
        int cur_H_qo = 0;
        int cse_v24 = ((li_lj_fused_0 * 512) + (((int)threadIdx.y) * 128));
        int cse_v36 = (((li_lj_fused_0 * 512) + (((int)threadIdx.y) * 128)) + (((int)threadIdx.x) * 4));
        if ((((((li_lj_fused_0 * 8) + (((int)threadIdx.y) * 2)) + (((int)threadIdx.x) >> 4)) + q_indptr_val) + LH_start) < q_indptr_ptr[((b_idx_1 + q_indptr_elem_offset) + 1)]) {
          half4 condval;
          if (rotary_mode == 1) {
            float4 __3;
              float4 v__2 = make_float4((((float)q_rope_position_ptr[((((((li_lj_fused_0 * 8) + (((int)threadIdx.y) * 2)) + (((int)threadIdx.x) >> 4)) + q_indptr_val) + LH_start) + q_rope_position_elem_offset)]) * rope_scale), (((float)q_rope_position_ptr[((((((li_lj_fused_0 * 8) + (((int)threadIdx.y) * 2)) + (((int)threadIdx.x) >> 4)) + q_indptr_val) + LH_start) + q_rope_position_elem_offset)]) * rope_scale), (((float)q_rope_position_ptr[((((((li_lj_fused_0 * 8) + (((int)threadIdx.y) * 2)) + (((int)threadIdx.x) >> 4)) + q_indptr_val) + LH_start) + q_rope_position_elem_offset)]) * rope_scale), (((float)q_rope_position_ptr[((((((li_lj_fused_0 * 8) + (((int)threadIdx.y) * 2)) + (((int)threadIdx.x) >> 4)) + q_indptr_val) + LH_start) + q_rope_position_elem_offset)]) * rope_scale));
              float4 __4;
              float4 v__3 = make_float4(rope_theta, rope_theta, rope_theta, rope_theta);
              float4 __5;
                float4 __6;
                int4 v__4 = make_int4((((((int)threadIdx.x) & 7) * 8))+(2*0), (((((int)threadIdx.x) & 7) * 8))+(2*1), (((((int)threadIdx.x) & 7) * 8))+(2*2), (((((int)threadIdx.x) & 7) * 8))+(2*3));
                __6.x = (float)(v__4.x);
                __6.y = (float)(v__4.y);
                __6.z = (float)(v__4.z);
                __6.w = (float)(v__4.w);
                float4 v__5 = make_float4(0x1p+6f/*6.400000e+01*/, 0x1p+6f/*6.400000e+01*/, 0x1p+6f/*6.400000e+01*/, 0x1p+6f/*6.400000e+01*/);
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
                half4 v__6 = *(half4*)(q_ptr + (((((li_lj_fused_0 * 512) + (((int)threadIdx.y) * 128)) + (q_indptr_val * 64)) + (LH_start * 64)) + (((int)threadIdx.x) * 4)));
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
                half4 condval_1;
                if ((((int)threadIdx.x) & 15) < 8) {
                  half4 __15;
                    half4 v__7 = *(half4*)(q_ptr + ((((((li_lj_fused_0 * 512) + (((int)threadIdx.y) * 128)) + (q_indptr_val * 64)) + (LH_start * 64)) + (((int)threadIdx.x) * 4)) + 32));
                    half4 v__8 = make_half4(__float2half_rn(-0x1p+0f/*-1.000000e+00*/), __float2half_rn(-0x1p+0f/*-1.000000e+00*/), __float2half_rn(-0x1p+0f/*-1.000000e+00*/), __float2half_rn(-0x1p+0f/*-1.000000e+00*/));
                    __15.x = (v__7.x*v__8.x);
                    __15.y = (v__7.y*v__8.y);
                    __15.z = (v__7.z*v__8.z);
                    __15.w = (v__7.w*v__8.w);
                  condval_1 = __15;
                } else {
                  condval_1 = *(half4*)(q_ptr + ((((((li_lj_fused_0 * 512) + (((int)threadIdx.y) * 128)) + (q_indptr_val * 64)) + (LH_start * 64)) + (((int)threadIdx.x) * 4)) - 32));
                }
                __14.x = (float)(condval_1.x);
                __14.y = (float)(condval_1.y);
                __14.z = (float)(condval_1.z);
                __14.w = (float)(condval_1.w);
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
            condval = __7;
          } else {
            condval = *(half4*)(q_ptr + (((((li_lj_fused_0 * 512) + (((int)threadIdx.y) * 128)) + (q_indptr_val * 64)) + (LH_start * 64)) + (((int)threadIdx.x) * 4)));
          }
          *(half4*)(Q_smem_ptr + (((li_lj_fused_0 * 512) + (((int)threadIdx.y) * 128)) + (((int)threadIdx.x) * 4))) = condval;
        } else {
          *(half4*)(Q_smem_ptr + (((li_lj_fused_0 * 512) + (((int)threadIdx.y) * 128)) + (((int)threadIdx.x) * 4))) = make_half4(__float2half_rn(0x0p+0f/*0.000000e+00*/), __float2half_rn(0x0p+0f/*0.000000e+00*/), __float2half_rn(0x0p+0f/*0.000000e+00*/), __float2half_rn(0x0p+0f/*0.000000e+00*/));
        }
      }
      __syncthreads();
      int cse_v35 = ((((int)threadIdx.x) & 15) * 4);
      int cse_v39 = ((((int)threadIdx.y) * 8) + ((((int)threadIdx.x) >> 4) * 4));
      for (int iterator = 0; iterator < ((kv_chunk_len_ptr[0] + 31) >> 5); ++iterator) {
        int cse_v12 = (iterator * 32);
        int L_kv_start = (iterator * 32);
        int L_kv_base = kv_indptr_ptr[(b_idx_1 + kv_indptr_elem_offset)];
        __syncthreads();
        for (int lz_ly_fused_0 = 0; lz_ly_fused_0 < 4; ++lz_ly_fused_0) {
          int cse_v40 = ((((iterator * 32) + (lz_ly_fused_0 * 8)) + (((int)threadIdx.y) * 2)) + (((int)threadIdx.x) >> 4));
          int cse_v43 = (((((iterator * 32) + (lz_ly_fused_0 * 8)) + (((int)threadIdx.y) * 2)) + (((int)threadIdx.x) >> 4)) + L_kv_base);
          int cur_L_1 = (((((iterator * 32) + (lz_ly_fused_0 * 8)) + (((int)threadIdx.y) * 2)) + (((int)threadIdx.x) >> 4)) + L_kv_base);
          int cse_v13 = (lz_ly_fused_0 * 512);
          int cse_v37 = (((lz_ly_fused_0 * 512) + (((int)threadIdx.y) * 128)) + (((int)threadIdx.x) * 4));
          if (((((iterator * 32) + (lz_ly_fused_0 * 8)) + (((int)threadIdx.y) * 2)) + (((int)threadIdx.x) >> 4)) < kv_chunk_len_ptr[0]) {
            int cse_v44 = (((((iterator * 2048) + (lz_ly_fused_0 * 512)) + (((int)threadIdx.y) * 128)) + (L_kv_base * 64)) + (((int)threadIdx.x) * 4));
            half4 condval_2;
            if (rotary_mode == 1) {
              float4 __16;
                float4 v__9 = make_float4((((float)q_rope_position_ptr[((((((iterator * 32) + (lz_ly_fused_0 * 8)) + (((int)threadIdx.y) * 2)) + (((int)threadIdx.x) >> 4)) + L_kv_base) + q_rope_position_elem_offset)]) * rope_scale), (((float)q_rope_position_ptr[((((((iterator * 32) + (lz_ly_fused_0 * 8)) + (((int)threadIdx.y) * 2)) + (((int)threadIdx.x) >> 4)) + L_kv_base) + q_rope_position_elem_offset)]) * rope_scale), (((float)q_rope_position_ptr[((((((iterator * 32) + (lz_ly_fused_0 * 8)) + (((int)threadIdx.y) * 2)) + (((int)threadIdx.x) >> 4)) + L_kv_base) + q_rope_position_elem_offset)]) * rope_scale), (((float)q_rope_position_ptr[((((((iterator * 32) + (lz_ly_fused_0 * 8)) + (((int)threadIdx.y) * 2)) + (((int)threadIdx.x) >> 4)) + L_kv_base) + q_rope_position_elem_offset)]) * rope_scale));
                float4 __17;
                float4 v__10 = make_float4(rope_theta, rope_theta, rope_theta, rope_theta);
                float4 __18;
                  float4 __19;
                  int4 v__11 = make_int4((((((int)threadIdx.x) & 7) * 8))+(2*0), (((((int)threadIdx.x) & 7) * 8))+(2*1), (((((int)threadIdx.x) & 7) * 8))+(2*2), (((((int)threadIdx.x) & 7) * 8))+(2*3));
                  __19.x = (float)(v__11.x);
                  __19.y = (float)(v__11.y);
                  __19.z = (float)(v__11.z);
                  __19.w = (float)(v__11.w);
                  float4 v__12 = make_float4(0x1p+6f/*6.400000e+01*/, 0x1p+6f/*6.400000e+01*/, 0x1p+6f/*6.400000e+01*/, 0x1p+6f/*6.400000e+01*/);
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
                  half4 v__13 = *(half4*)(k_ptr + (((((iterator * 2048) + (lz_ly_fused_0 * 512)) + (((int)threadIdx.y) * 128)) + (L_kv_base * 64)) + (((int)threadIdx.x) * 4)));
                  __24.x = (float)(v__13.x);
                  __24.y = (float)(v__13.y);
                  __24.z = (float)(v__13.z);
                  __24.w = (float)(v__13.w);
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
                  half4 condval_3;
                  if ((((int)threadIdx.x) & 15) < 8) {
                    half4 __28;
                      half4 v__14 = *(half4*)(k_ptr + ((((((iterator * 2048) + (lz_ly_fused_0 * 512)) + (((int)threadIdx.y) * 128)) + (L_kv_base * 64)) + (((int)threadIdx.x) * 4)) + 32));
                      half4 v__15 = make_half4(__float2half_rn(-0x1p+0f/*-1.000000e+00*/), __float2half_rn(-0x1p+0f/*-1.000000e+00*/), __float2half_rn(-0x1p+0f/*-1.000000e+00*/), __float2half_rn(-0x1p+0f/*-1.000000e+00*/));
                      __28.x = (v__14.x*v__15.x);
                      __28.y = (v__14.y*v__15.y);
                      __28.z = (v__14.z*v__15.z);
                      __28.w = (v__14.w*v__15.w);
                    condval_3 = __28;
                  } else {
                    condval_3 = *(half4*)(k_ptr + ((((((iterator * 2048) + (lz_ly_fused_0 * 512)) + (((int)threadIdx.y) * 128)) + (L_kv_base * 64)) + (((int)threadIdx.x) * 4)) - 32));
                  }
                  __27.x = (float)(condval_3.x);
                  __27.y = (float)(condval_3.y);
                  __27.z = (float)(condval_3.z);
                  __27.w = (float)(condval_3.w);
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
              condval_2 = __20;
            } else {
              condval_2 = *(half4*)(k_ptr + (((((iterator * 2048) + (lz_ly_fused_0 * 512)) + (((int)threadIdx.y) * 128)) + (L_kv_base * 64)) + (((int)threadIdx.x) * 4)));
            }
            *(half4*)(K_smem_ptr + (((lz_ly_fused_0 * 512) + (((int)threadIdx.y) * 128)) + (((int)threadIdx.x) * 4))) = condval_2;
            *(half4*)(V_smem_ptr + (((lz_ly_fused_0 * 512) + (((int)threadIdx.y) * 128)) + (((int)threadIdx.x) * 4))) = *(half4*)(v_ptr + (((((iterator * 2048) + (lz_ly_fused_0 * 512)) + (((int)threadIdx.y) * 128)) + (L_kv_base * 64)) + (((int)threadIdx.x) * 4)));
          } else {
            *(half4*)(K_smem_ptr + (((lz_ly_fused_0 * 512) + (((int)threadIdx.y) * 128)) + (((int)threadIdx.x) * 4))) = make_half4(__float2half_rn(0x0p+0f/*0.000000e+00*/), __float2half_rn(0x0p+0f/*0.000000e+00*/), __float2half_rn(0x0p+0f/*0.000000e+00*/), __float2half_rn(0x0p+0f/*0.000000e+00*/));
            *(half4*)(V_smem_ptr + (((lz_ly_fused_0 * 512) + (((int)threadIdx.y) * 128)) + (((int)threadIdx.x) * 4))) = make_half4(__float2half_rn(0x0p+0f/*0.000000e+00*/), __float2half_rn(0x0p+0f/*0.000000e+00*/), __float2half_rn(0x0p+0f/*0.000000e+00*/), __float2half_rn(0x0p+0f/*0.000000e+00*/));
          }
        }
        __syncthreads();
        for (int li_1_init = 0; li_1_init < 2; ++li_1_init) {
          for (int lj_1_init = 0; lj_1_init < 4; ++lj_1_init) {
            S_local_ptr[((li_1_init * 4) + lj_1_init)] = 0x0p+0f/*0.000000e+00*/;
          }
        }
        int cse_v14 = (((int)threadIdx.x) >> 3);
        for (int lk_0 = 0; lk_0 < 8; ++lk_0) {
          for (int li_1_1 = 0; li_1_1 < 2; ++li_1_1) {
            for (int lj_1_1 = 0; lj_1_1 < 4; ++lj_1_1) {
              for (int lk_1 = 0; lk_1 < 8; ++lk_1) {
                int cse_v15 = (lk_0 * 8);
                int cse_v25 = ((li_1_1 * 4) + lj_1_1);
                S_local_ptr[((li_1_1 * 4) + lj_1_1)] = (S_local_ptr[((li_1_1 * 4) + lj_1_1)] + (((((float)Q_smem_ptr[(((((((int)threadIdx.y) * 512) + ((((int)threadIdx.x) >> 3) * 128)) + (li_1_1 * 64)) + (lk_0 * 8)) + lk_1)]) * ((float)K_smem_ptr[(((((((int)threadIdx.x) & 7) * 256) + (lj_1_1 * 64)) + (lk_0 * 8)) + lk_1)])) * sm_scale) * 0x1.71547652b82fep+0f/*1.442695e+00*/));
              }
            }
          }
        }
        __syncthreads();
        int cse_v16 = (((int)threadIdx.y) * 256);
        for (int li_1_2 = 0; li_1_2 < 2; ++li_1_2) {
          for (int lj_1_2 = 0; lj_1_2 < 4; ++lj_1_2) {
            ((float*)K_smem_ptr)[(((((((int)threadIdx.y) * 256) + ((((int)threadIdx.x) >> 3) * 64)) + (li_1_2 * 32)) + ((((int)threadIdx.x) & 7) * 4)) + lj_1_2)] = S_local_ptr[((li_1_2 * 4) + lj_1_2)];
          }
        }
        __syncthreads();
        int row_1 = ((((int)threadIdx.y) * 32) + ((int)threadIdx.x));
        int cse_v17 = (b_idx_1 + mn_indptr_elem_offset);
        int cse_v18 = (iterator * 64);
        int cse_v19 = (((int)threadIdx.x) * 32);
        int cse_v27 = ((b_idx_1 + mn_indptr_elem_offset) + 1);
        int cse_v29 = ((((int)threadIdx.x) * 2) + (LH_start * 2));
        int cse_v38 = (((((int)threadIdx.y) * 32) + LH_start) + ((int)threadIdx.x));
        if (((int)threadIdx.y) < 1) {
          m_prev_ptr[0] = m_smem_ptr[((int)threadIdx.x)];
          m_new_ptr[0] = m_smem_ptr[((int)threadIdx.x)];
          int row_ = (((((int)threadIdx.y) * 32) + LH_start) + ((int)threadIdx.x));
          for (int j = 0; j < 32; ++j) {
            int cse_v26 = ((iterator * 32) + j);
            int cse_v28 = ((iterator * 64) + (j * 2));
            if ((((iterator * 32) + j) < kv_chunk_len_ptr[0]) && ((((iterator * 32) + j) < ((kv_chunk_len_ptr[0] + mn_indptr_ptr[(b_idx_1 + mn_indptr_elem_offset)]) - mn_indptr_ptr[((b_idx_1 + mn_indptr_elem_offset) + 1)])) || ((mask_ptr[(((((iterator * 64) + (mn_indptr_ptr[((b_idx_1 + mn_indptr_elem_offset) + 1)] * 2)) + (j * 2)) + mask_elem_offset) - (kv_chunk_len_ptr[0] * 2))] <= mask_ptr[((((((mn_indptr_ptr[((b_idx_1 + mn_indptr_elem_offset) + 1)] * 2) + (q_indptr_ptr[(b_idx_1 + q_indptr_elem_offset)] * 2)) + (((int)threadIdx.x) * 2)) + (LH_start * 2)) + mask_elem_offset) - (q_indptr_ptr[((b_idx_1 + q_indptr_elem_offset) + 1)] * 2))]) && (mask_ptr[((((((mn_indptr_ptr[((b_idx_1 + mn_indptr_elem_offset) + 1)] * 2) + (q_indptr_ptr[(b_idx_1 + q_indptr_elem_offset)] * 2)) + (((int)threadIdx.x) * 2)) + (LH_start * 2)) + mask_elem_offset) - (q_indptr_ptr[((b_idx_1 + q_indptr_elem_offset) + 1)] * 2))] < mask_ptr[((((((iterator * 64) + (mn_indptr_ptr[((b_idx_1 + mn_indptr_elem_offset) + 1)] * 2)) + (j * 2)) + mask_elem_offset) + 1) - (kv_chunk_len_ptr[0] * 2))])))) {  // <-- the fault is here
              m_new_ptr[0] = max(m_new_ptr[0], ((float*)K_smem_ptr)[((((int)threadIdx.x) * 32) + j)]);
            }
          }
          d_new_ptr[0] = (d_smem_ptr[((int)threadIdx.x)] * exp2f((m_prev_ptr[0] - m_new_ptr[0])));
        }
        int row_2 = ((((int)threadIdx.y) * 32) + ((int)threadIdx.x));
        for (int j_1 = 0; j_1 < 32; ++j_1) {
          __syncthreads();
          if (((int)threadIdx.y) < 1) {
            int row__1 = (((((int)threadIdx.y) * 32) + LH_start) + ((int)threadIdx.x));
            int cse_v30 = ((iterator * 32) + j_1);
            int cse_v31 = ((iterator * 64) + (j_1 * 2));
            int cse_v32 = ((((int)threadIdx.x) * 32) + j_1);
            if ((((iterator * 32) + j_1) < kv_chunk_len_ptr[0]) && ((((iterator * 32) + j_1) < ((kv_chunk_len_ptr[0] + mn_indptr_ptr[(b_idx_1 + mn_indptr_elem_offset)]) - mn_indptr_ptr[((b_idx_1 + mn_indptr_elem_offset) + 1)])) || ((mask_ptr[(((((iterator * 64) + (mn_indptr_ptr[((b_idx_1 + mn_indptr_elem_offset) + 1)] * 2)) + (j_1 * 2)) + mask_elem_offset) - (kv_chunk_len_ptr[0] * 2))] <= mask_ptr[((((((mn_indptr_ptr[((b_idx_1 + mn_indptr_elem_offset) + 1)] * 2) + (q_indptr_ptr[(b_idx_1 + q_indptr_elem_offset)] * 2)) + (((int)threadIdx.x) * 2)) + (LH_start * 2)) + mask_elem_offset) - (q_indptr_ptr[((b_idx_1 + q_indptr_elem_offset) + 1)] * 2))]) && (mask_ptr[((((((mn_indptr_ptr[((b_idx_1 + mn_indptr_elem_offset) + 1)] * 2) + (q_indptr_ptr[(b_idx_1 + q_indptr_elem_offset)] * 2)) + (((int)threadIdx.x) * 2)) + (LH_start * 2)) + mask_elem_offset) - (q_indptr_ptr[((b_idx_1 + q_indptr_elem_offset) + 1)] * 2))] < mask_ptr[((((((iterator * 64) + (mn_indptr_ptr[((b_idx_1 + mn_indptr_elem_offset) + 1)] * 2)) + (j_1 * 2)) + mask_elem_offset) + 1) - (kv_chunk_len_ptr[0] * 2))])))) {
              ((float*)K_smem_ptr)[((((int)threadIdx.x) * 32) + j_1)] = exp2f((((float*)K_smem_ptr)[((((int)threadIdx.x) * 32) + j_1)] - m_new_ptr[0]));
            } else {
              ((float*)K_smem_ptr)[((((int)threadIdx.x) * 32) + j_1)] = exp2f((-0x1.86ap+15f/*-5.000000e+04*/ - m_new_ptr[0]));
            }
          }
        }
        int row_3 = ((((int)threadIdx.y) * 32) + ((int)threadIdx.x));
        __syncthreads();
        if (((int)threadIdx.y) < 1) {
          for (int j_2 = 0; j_2 < 32; ++j_2) {
            d_new_ptr[0] = (d_new_ptr[0] + ((float*)K_smem_ptr)[((((int)threadIdx.x) * 32) + j_2)]);
          }
          m_smem_ptr[((int)threadIdx.x)] = m_new_ptr[0];
          d_smem_ptr[((int)threadIdx.x)] = d_new_ptr[0];
          m_prev_smem_ptr[((int)threadIdx.x)] = m_prev_ptr[0];
        }
        __syncthreads();
        for (int li_1_init_1 = 0; li_1_init_1 < 4; ++li_1_init_1) {
          for (int lj_1_init_1 = 0; lj_1_init_1 < 4; ++lj_1_init_1) {
            int cse_v33 = ((li_1_init_1 * 4) + lj_1_init_1);
            int cse_v41 = (((((int)threadIdx.y) * 8) + ((((int)threadIdx.x) >> 4) * 4)) + li_1_init_1);
            O_local_ptr[((li_1_init_1 * 4) + lj_1_init_1)] = (O_local_ptr[((li_1_init_1 * 4) + lj_1_init_1)] * exp2f((m_prev_smem_ptr[(((((int)threadIdx.y) * 8) + ((((int)threadIdx.x) >> 4) * 4)) + li_1_init_1)] - m_smem_ptr[(((((int)threadIdx.y) * 8) + ((((int)threadIdx.x) >> 4) * 4)) + li_1_init_1)])));
          }
        }
        for (int lk_0_1 = 0; lk_0_1 < 4; ++lk_0_1) {
          for (int lk_1_1 = 0; lk_1_1 < 8; ++lk_1_1) {
            for (int li_1_3 = 0; li_1_3 < 4; ++li_1_3) {
              for (int lj_1_3 = 0; lj_1_3 < 4; ++lj_1_3) {
                int cse_v34 = ((li_1_3 * 4) + lj_1_3);
                O_local_ptr[((li_1_3 * 4) + lj_1_3)] = (O_local_ptr[((li_1_3 * 4) + lj_1_3)] + (((float*)K_smem_ptr)[(((((((int)threadIdx.y) * 256) + ((((int)threadIdx.x) >> 4) * 128)) + (li_1_3 * 32)) + (lk_0_1 * 8)) + lk_1_1)] * ((float)V_smem_ptr[((((lk_0_1 * 512) + (lk_1_1 * 64)) + ((((int)threadIdx.x) & 15) * 4)) + lj_1_3)])));
              }
            }
          }
        }
      }
      for (int li_1_4 = 0; li_1_4 < 4; ++li_1_4) {
        for (int lj_1_4 = 0; lj_1_4 < 4; ++lj_1_4) {
          int cur_L_2 = (((((((int)threadIdx.y) * 8) + ((((int)threadIdx.x) >> 4) * 4)) + q_indptr_ptr[(b_idx_1 + q_indptr_elem_offset)]) + LH_start) + li_1_4);
          int cur_H_qo_1 = 0;
          if (cur_L_2 < q_indptr_ptr[((b_idx_1 + q_indptr_elem_offset) + 1)]) {
            output_ptr[(((cur_L_2 * 64) + ((((int)threadIdx.x) & 15) * 4)) + lj_1_4)] = ((half)(O_local_ptr[((li_1_4 * 4) + lj_1_4)] / d_smem_ptr[(((((int)threadIdx.y) * 8) + ((((int)threadIdx.x) >> 4) * 4)) + li_1_4)]));
          }
        }
      }
      if (((int)threadIdx.y) < 1) {
        int cur_L_3 = ((((((int)threadIdx.y) * 32) + q_indptr_ptr[(b_idx_1 + q_indptr_elem_offset)]) + LH_start) + ((int)threadIdx.x));
        int cur_H_qo_2 = 0;
        if (cur_L_3 < q_indptr_ptr[((b_idx_1 + q_indptr_elem_offset) + 1)]) {
          lse_ptr[cur_L_3] = (m_smem_ptr[((int)threadIdx.x)] + log2f(d_smem_ptr[((int)threadIdx.x)]));
        }
      }
      tile_id_ptr[0] = (tile_id_ptr[0] + 16);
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

const double given_q_indptr[] = {
    0, 1
};

const double given_kv_indptr[] = {
    0, 1
};

const double given_q_rope_position[] = {
    0
};

const double given_mn_indptr[] = {
    0, 1
};

const double given_mask[] = {
    0, 1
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
    1.578125, 0.796875, -0.28125, 0.515625, -1.390625, 0.640625, 1.21875, -0.40625, -1.6875,
    -0.15625, 1.578125, -0.671875, 1.90625, -0.734375, 0.1875, 1.796875, 1.5625, -1.359375,
    1.328125, -0.90625, 1.484375, -1.90625, 1.8125, 0.671875, 0.390625, 1.8125, -1.484375, -1.875,
    0.859375, -0.328125, -0.65625, 0.5, 0.453125, -0.15625, -1.828125, -1.515625, -1.8125, 1.734375,
    0.859375, -0.65625, 0.140625, 1.28125, -0.59375, 0.40625, 1.390625, 0.984375, -1.515625, 1.125,
    -0.84375, -0.3125, -0.328125, -1.421875, -0.53125, -1.078125, -0.125, 1.375, -1.015625,
    -0.03125, -1.0625, -1.125, 1.421875, 0.515625, 1.796875, 0.0625
};
const double slack_output[] = {
    0.0017411377048119903, 0.0009781982516869903, 0.00047465821262449026, 0.0007035400485619903,
    0.0015580322360619903, 0.0008256103610619903, 0.0013901855563744903, 0.0005967285251244903,
    0.0018479492282494903, 0.00035258790012449026, 0.0017411377048119903, 0.0008561279391869903,
    0.0020615721587091684, 0.0009171630954369903, 0.00038310547824949026, 0.0019547606352716684,
    0.0017258789157494903, 0.0015275146579369903, 0.0014969970798119903, 0.0010850097751244903,
    0.0016495849704369903, 0.0020615721587091684, 0.0019700194243341684, 0.0008561279391869903,
    0.0005814697360619903, 0.0019700194243341684, 0.0016495849704369903, 0.0020310545805841684,
    0.0010392334079369903, 0.0005204345798119903, 0.0008408691501244903, 0.0006882812594994903,
    0.0006425048923119903, 0.00035258790012449026, 0.0019852782133966684, 0.0016801025485619903,
    0.0019700194243341684, 0.0018937255954369903, 0.0010392334079369903, 0.0008408691501244903,
    0.00033732911106199026, 0.0014512207126244903, 0.0007798339938744903, 0.0005967285251244903,
    0.0015580322360619903, 0.0011613037204369903, 0.0016801025485619903, 0.0012986328219994903,
    0.0010239746188744903, 0.0005051757907494903, 0.0005204345798119903, 0.0015885498141869903,
    0.0007187988376244903, 0.0012528564548119903, 0.00032207032199949026, 0.0015427734469994903,
    0.0011918212985619903, 0.00023051757307257503, 0.0012375976657494903, 0.0012986328219994903,
    0.0015885498141869903, 0.0007035400485619903, 0.0019547606352716684, 0.00026103516574949026
};

const double expected_lse[] = {
    0.4751894474029541
};
const double slack_lse[] = {
    0.00020005664555355906
};

}  // namespace host

int main(int argc, char** argv) {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_q = host::input<__half>(64, 0, -128, 128, 1, 64);
  auto d_q_indptr = host::given<int32_t>(host::given_q_indptr);
  auto d_k = host::input<__half>(64, 2, -128, 128, 1, 64);
  auto d_v = host::input<__half>(64, 3, -128, 128, 1, 64);
  auto d_kv_indptr = host::given<int32_t>(host::given_kv_indptr);
  auto d_q_rope_position = host::given<int32_t>(host::given_q_rope_position);
  auto d_mn_indptr = host::given<int32_t>(host::given_mn_indptr);
  auto d_mask = host::given<int32_t>(host::given_mask);
  auto d_output = host::allocate<__half>(64);
  auto d_lse = host::allocate<float>(1);
  host::launch(main_kernel, dim3(16, 1, 1), dim3(32, 4, 1), 0, d_k, d_kv_indptr, d_lse, d_mask, d_mn_indptr, d_output, d_q, d_q_indptr, d_q_rope_position, d_v, int32_t(2), int32_t(0), int32_t(0), int32_t(0), int32_t(0), int32_t(0), float(1), float(10000), int32_t(0), float(0.125));
  host::check(cudaDeviceSynchronize());
  if (host::differs("output", d_output, host::expected_output, 0, 1, host::slack_output)) return 1;
  if (host::differs("lse", d_lse, host::expected_lse, 0, 1, host::slack_lse)) return 1;
  puts("the output is right");
  if (argc > 1) return 0;  // this is the sanitizer's run
  setenv("REPRO_PROGRAM", argv[0], 1);
  int status = system("compute-sanitizer --tool memcheck --report-api-errors no --error-exitcode 1 \"$REPRO_PROGRAM\" --sanitized");
  if (WIFEXITED(status) && WEXITSTATUS(status) <= 1) return WEXITSTATUS(status);
  puts("not tested: a plain run passes, and compute-sanitizer did not run");
  return 125;
}
