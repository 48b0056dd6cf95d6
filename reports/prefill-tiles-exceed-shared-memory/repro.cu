// Prefill attention does not compile for wide heads in float32, such as DeepSeek's latent ones of 512 + 64
//
//   nvcc -arch=sm_90 --use_fast_math -lineinfo repro.cu -o repro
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
extern "C" __global__ void __launch_bounds__(128) main_kernel(int* __restrict__ length_info_ptr, float* __restrict__ lse_ptr, float* __restrict__ output_ptr, int* __restrict__ page_indptr_ptr, int* __restrict__ page_values_ptr, float* __restrict__ pages_ptr, float* __restrict__ q_ptr, int* __restrict__ q_indptr_ptr, int batch_size, int causal, int length_info_elem_offset, int page_indptr_elem_offset, int page_values_elem_offset, int64_t pages_elem_offset, int q_indptr_elem_offset, float sm_scale);
extern "C" __global__ void __launch_bounds__(128) main_kernel(int* __restrict__ length_info_ptr, float* __restrict__ lse_ptr, float* __restrict__ output_ptr, int* __restrict__ page_indptr_ptr, int* __restrict__ page_values_ptr, float* __restrict__ pages_ptr, float* __restrict__ q_ptr, int* __restrict__ q_indptr_ptr, int batch_size, int causal, int length_info_elem_offset, int page_indptr_elem_offset, int page_values_elem_offset, int64_t pages_elem_offset, int q_indptr_elem_offset, float sm_scale) {
  alignas(64) int tile_id_ptr[1];
  alignas(64) int batch_idx_ptr[1];
  alignas(64) int batch_rows_ptr[1];
  alignas(64) int batch_tiles_ptr[1];
  alignas(64) int kv_chunk_len_ptr[1];
  __shared__ alignas(64) float m_smem_ptr[4];
  __shared__ alignas(64) float d_smem_ptr[4];
  alignas(64) float2 O_local_ptr[8];
  __shared__ alignas(64) float Q_smem_ptr[2304];
  __shared__ alignas(64) float KV_smem_ptr[18432];
  alignas(64) float S_local_ptr[1];
  __shared__ alignas(64) float S_smem_ptr[128];
  alignas(64) float m_prev_ptr[1];
  alignas(64) float m_new_ptr[1];
  alignas(64) float d_new_ptr[1];
  __shared__ alignas(64) float m_prev_smem_ptr[4];
  tile_id_ptr[0] = ((int)blockIdx.x);
  batch_idx_ptr[0] = 0;
  batch_rows_ptr[0] = (q_indptr_ptr[(q_indptr_elem_offset + 1)] - q_indptr_ptr[q_indptr_elem_offset]);
  batch_tiles_ptr[0] = ((batch_rows_ptr[0] + 3) >> 2);
  #pragma unroll 1
  while (1) {
    if (!(((batch_idx_ptr[0] < batch_size)))) { break; }
    #pragma unroll 1
    while (1) {
      if (!(((batch_tiles_ptr[0] <= tile_id_ptr[0]) && (batch_idx_ptr[0] < batch_size)))) { break; }
      tile_id_ptr[0] = (tile_id_ptr[0] - batch_tiles_ptr[0]);
      batch_idx_ptr[0] = (batch_idx_ptr[0] + 1);
      if (batch_idx_ptr[0] < batch_size) {
        int b_idx = batch_idx_ptr[0];
        int cse_v2 = (b_idx + q_indptr_elem_offset);
        batch_rows_ptr[0] = (q_indptr_ptr[((b_idx + q_indptr_elem_offset) + 1)] - q_indptr_ptr[(b_idx + q_indptr_elem_offset)]);
        batch_tiles_ptr[0] = ((batch_rows_ptr[0] + 3) >> 2);
      }
    }
    if ((batch_idx_ptr[0] < batch_size)) {
      int b_idx_1 = batch_idx_ptr[0];
      int LH_start = (tile_id_ptr[0] * 4);
      int cse_v3 = (b_idx_1 + q_indptr_elem_offset);
      int q_indptr_val = q_indptr_ptr[(b_idx_1 + q_indptr_elem_offset)];
      int cse_v4 = (b_idx_1 + page_indptr_elem_offset);
      int cur_page_indptr_begin = page_indptr_ptr[(b_idx_1 + page_indptr_elem_offset)];
      int cur_page_indptr_end = page_indptr_ptr[((b_idx_1 + page_indptr_elem_offset) + 1)];
      int condval;
      if (cur_page_indptr_begin != cur_page_indptr_end) {
        condval = ((((cur_page_indptr_end * 16) + length_info_ptr[(b_idx_1 + length_info_elem_offset)]) - (cur_page_indptr_begin * 16)) - 16);
      } else {
        condval = 0;
      }
      kv_chunk_len_ptr[0] = condval;
      __syncthreads();
      int cse_v5 = (((int)threadIdx.y) * 32);
      int cse_v15 = ((((int)threadIdx.y) * 32) + ((int)threadIdx.x));
      int row = ((((int)threadIdx.y) * 32) + ((int)threadIdx.x));
      int cse_v16 = ((((int)threadIdx.y) * 8) + (((int)threadIdx.x) >> 2));
      if (((((int)threadIdx.y) * 8) + (((int)threadIdx.x) >> 2)) < 1) {
        m_smem_ptr[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))] = -0x1.86ap+15f/*-5.000000e+04*/;
        d_smem_ptr[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))] = 0x1p+0f/*1.000000e+00*/;
      }
      for (int li_1 = 0; li_1 < 4; ++li_1) {
        int cse_v6 = (li_1 * 2);
        O_local_ptr[(li_1 * 2)] = make_float2(0x0p+0f/*0.000000e+00*/, 0x0p+0f/*0.000000e+00*/);
        O_local_ptr[((li_1 * 2) + 1)] = make_float2(0x0p+0f/*0.000000e+00*/, 0x0p+0f/*0.000000e+00*/);
      }
      __syncthreads();
      int cse_v7 = (((int)threadIdx.y) * 576);
      int cse_v9 = (((int)threadIdx.x) * 2);
      int cse_v18 = ((b_idx_1 + q_indptr_elem_offset) + 1);
      for (int lj_0_0 = 0; lj_0_0 < 9; ++lj_0_0) {
        int cse_v17 = ((q_indptr_val + LH_start) + ((int)threadIdx.y));
        int cur_L = ((q_indptr_val + LH_start) + ((int)threadIdx.y));
        int cur_H_qo = 0;
        int cse_v8 = (lj_0_0 * 64);
        int cse_v23 = (((((int)threadIdx.y) * 576) + (lj_0_0 * 64)) + (((int)threadIdx.x) * 2));
        if (((q_indptr_val + LH_start) + ((int)threadIdx.y)) < q_indptr_ptr[((b_idx_1 + q_indptr_elem_offset) + 1)]) {
          *(float2*)(Q_smem_ptr + (((((int)threadIdx.y) * 576) + (lj_0_0 * 64)) + (((int)threadIdx.x) * 2))) = *(float2*)(q_ptr + (((((q_indptr_val * 576) + (LH_start * 576)) + (((int)threadIdx.y) * 576)) + (lj_0_0 * 64)) + (((int)threadIdx.x) * 2)));
        } else {
          *(float2*)(Q_smem_ptr + (((((int)threadIdx.y) * 576) + (lj_0_0 * 64)) + (((int)threadIdx.x) * 2))) = make_float2(0x0p+0f/*0.000000e+00*/, 0x0p+0f/*0.000000e+00*/);
        }
      }
      __syncthreads();
      int cse_v12 = (((int)threadIdx.y) * 128);
      int cse_v13 = (((int)threadIdx.x) * 4);
      for (int iterator = 0; iterator < ((kv_chunk_len_ptr[0] + 31) >> 5); ++iterator) {
        int cse_v10 = (iterator * 32);
        int L_kv_start = (iterator * 32);
        __syncthreads();
        for (int lz_0 = 0; lz_0 < 8; ++lz_0) {
          for (int ly_0_0 = 0; ly_0_0 < 9; ++ly_0_0) {
            int cse_v24 = (((iterator * 32) + (lz_0 * 4)) + ((int)threadIdx.y));
            int cur_L_1 = (((iterator * 32) + (lz_0 * 4)) + ((int)threadIdx.y));
            int cse_v30 = ((((lz_0 * 2304) + (((int)threadIdx.y) * 576)) + (ly_0_0 * 64)) + (((int)threadIdx.x) * 2));
            if ((((iterator * 32) + (lz_0 * 4)) + ((int)threadIdx.y)) < kv_chunk_len_ptr[0]) {
              int seq_offset = (((iterator * 32) + (lz_0 * 4)) + ((int)threadIdx.y));
              int page_no = page_values_ptr[((((iterator * 2) + (lz_0 >> 2)) + cur_page_indptr_begin) + page_values_elem_offset)];
              int page_offset = (((lz_0 & 3) * 4) + ((int)threadIdx.y));
              longlong2 v_ = make_longlong2((((((((((int64_t)page_no) * (int64_t)9216) + ((((int64_t)lz_0) & (int64_t)3) * (int64_t)2304)) + (((int64_t)((int)threadIdx.y)) * (int64_t)576)) + (((int64_t)ly_0_0) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)2)) + pages_elem_offset))+((int64_t)1*0), (((((((((int64_t)page_no) * (int64_t)9216) + ((((int64_t)lz_0) & (int64_t)3) * (int64_t)2304)) + (((int64_t)((int)threadIdx.y)) * (int64_t)576)) + (((int64_t)ly_0_0) * (int64_t)64)) + (((int64_t)((int)threadIdx.x)) * (int64_t)2)) + pages_elem_offset))+((int64_t)1*1));
              *(float2*)(KV_smem_ptr + ((((lz_0 * 2304) + (((int)threadIdx.y) * 576)) + (ly_0_0 * 64)) + (((int)threadIdx.x) * 2))) = make_float2(pages_ptr[v_.x],pages_ptr[v_.y]);
            } else {
              *(float2*)(KV_smem_ptr + ((((lz_0 * 2304) + (((int)threadIdx.y) * 576)) + (ly_0_0 * 64)) + (((int)threadIdx.x) * 2))) = make_float2(0x0p+0f/*0.000000e+00*/, 0x0p+0f/*0.000000e+00*/);
            }
          }
        }
        __syncthreads();
        S_local_ptr[0] = 0x0p+0f/*0.000000e+00*/;
        for (int lk_0 = 0; lk_0 < 36; ++lk_0) {
          for (int lk_1 = 0; lk_1 < 16; ++lk_1) {
            int cse_v11 = (lk_0 * 16);
            S_local_ptr[0] = (S_local_ptr[0] + (((Q_smem_ptr[(((((int)threadIdx.y) * 576) + (lk_0 * 16)) + lk_1)] * KV_smem_ptr[(((((int)threadIdx.x) * 576) + (lk_0 * 16)) + lk_1)]) * sm_scale) * 0x1.71547652b82fep+0f/*1.442695e+00*/));
          }
        }
        __syncthreads();
        S_smem_ptr[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))] = S_local_ptr[0];
        __syncthreads();
        int row_1 = ((((int)threadIdx.y) * 32) + ((int)threadIdx.x));
        int cse_v20 = ((((int)threadIdx.y) * 1024) + (((int)threadIdx.x) * 32));
        int cse_v25 = (((((int)threadIdx.y) * 32) + LH_start) + ((int)threadIdx.x));
        if (((((int)threadIdx.y) * 8) + (((int)threadIdx.x) >> 2)) < 1) {
          m_prev_ptr[0] = m_smem_ptr[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))];
          m_new_ptr[0] = m_smem_ptr[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))];
          int row_ = (((((int)threadIdx.y) * 32) + LH_start) + ((int)threadIdx.x));
          for (int j = 0; j < 32; ++j) {
            int cse_v19 = ((iterator * 32) + j);
            bool condval_1;
            if (0 < causal) {
              condval_1 = (((iterator * 32) + j) <= ((((((((int)threadIdx.y) * 32) + kv_chunk_len_ptr[0]) + q_indptr_ptr[(b_idx_1 + q_indptr_elem_offset)]) + LH_start) + ((int)threadIdx.x)) - q_indptr_ptr[((b_idx_1 + q_indptr_elem_offset) + 1)]));
            } else {
              condval_1 = (((iterator * 32) + j) < kv_chunk_len_ptr[0]);
            }
            if (condval_1) {
              m_new_ptr[0] = max(m_new_ptr[0], S_smem_ptr[(((((int)threadIdx.y) * 1024) + (((int)threadIdx.x) * 32)) + j)]);
            }
          }
          d_new_ptr[0] = (d_smem_ptr[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))] * exp2f((m_prev_ptr[0] - m_new_ptr[0])));
        }
        int row_2 = ((((int)threadIdx.y) * 32) + ((int)threadIdx.x));
        for (int j_1 = 0; j_1 < 32; ++j_1) {
          __syncthreads();
          if (((((int)threadIdx.y) * 8) + (((int)threadIdx.x) >> 2)) < 1) {
            int row__1 = (((((int)threadIdx.y) * 32) + LH_start) + ((int)threadIdx.x));
            int cse_v21 = ((iterator * 32) + j_1);
            int cse_v26 = (((((int)threadIdx.y) * 1024) + (((int)threadIdx.x) * 32)) + j_1);
            bool condval_2;
            if (0 < causal) {
              condval_2 = (((iterator * 32) + j_1) <= ((((((((int)threadIdx.y) * 32) + kv_chunk_len_ptr[0]) + q_indptr_ptr[(b_idx_1 + q_indptr_elem_offset)]) + LH_start) + ((int)threadIdx.x)) - q_indptr_ptr[((b_idx_1 + q_indptr_elem_offset) + 1)]));
            } else {
              condval_2 = (((iterator * 32) + j_1) < kv_chunk_len_ptr[0]);
            }
            if (condval_2) {
              S_smem_ptr[(((((int)threadIdx.y) * 1024) + (((int)threadIdx.x) * 32)) + j_1)] = exp2f((S_smem_ptr[(((((int)threadIdx.y) * 1024) + (((int)threadIdx.x) * 32)) + j_1)] - m_new_ptr[0]));
            } else {
              S_smem_ptr[(((((int)threadIdx.y) * 1024) + (((int)threadIdx.x) * 32)) + j_1)] = exp2f((-0x1.86ap+15f/*-5.000000e+04*/ - m_new_ptr[0]));
            }
          }
        }
        int row_3 = ((((int)threadIdx.y) * 32) + ((int)threadIdx.x));
        __syncthreads();
        if (((((int)threadIdx.y) * 8) + (((int)threadIdx.x) >> 2)) < 1) {
          for (int j_2 = 0; j_2 < 32; ++j_2) {
            d_new_ptr[0] = (d_new_ptr[0] + S_smem_ptr[(((((int)threadIdx.y) * 1024) + (((int)threadIdx.x) * 32)) + j_2)]);
          }
          m_smem_ptr[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))] = m_new_ptr[0];
          d_smem_ptr[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))] = d_new_ptr[0];
          m_prev_smem_ptr[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))] = m_prev_ptr[0];
        }
        __syncthreads();
        float2 __1;
          float2 v__1 = O_local_ptr[0];
          float2 v__2 = make_float2(exp2f((m_prev_smem_ptr[0] - m_smem_ptr[0])), exp2f((m_prev_smem_ptr[0] - m_smem_ptr[0])));
          __1.x = (v__1.x*v__2.x);
          __1.y = (v__1.y*v__2.y);
        O_local_ptr[0] = __1;
        float2 __2;
          float2 v__3 = O_local_ptr[1];
          float2 v__4 = make_float2(exp2f((m_prev_smem_ptr[0] - m_smem_ptr[0])), exp2f((m_prev_smem_ptr[0] - m_smem_ptr[0])));
          __2.x = (v__3.x*v__4.x);
          __2.y = (v__3.y*v__4.y);
        O_local_ptr[1] = __2;
        float2 __3;
          float2 v__5 = O_local_ptr[2];
          float2 v__6 = make_float2(exp2f((m_prev_smem_ptr[1] - m_smem_ptr[1])), exp2f((m_prev_smem_ptr[1] - m_smem_ptr[1])));
          __3.x = (v__5.x*v__6.x);
          __3.y = (v__5.y*v__6.y);
        O_local_ptr[2] = __3;
        float2 __4;
          float2 v__7 = O_local_ptr[3];
          float2 v__8 = make_float2(exp2f((m_prev_smem_ptr[1] - m_smem_ptr[1])), exp2f((m_prev_smem_ptr[1] - m_smem_ptr[1])));
          __4.x = (v__7.x*v__8.x);
          __4.y = (v__7.y*v__8.y);
        O_local_ptr[3] = __4;
        float2 __5;
          float2 v__9 = O_local_ptr[4];
          float2 v__10 = make_float2(exp2f((m_prev_smem_ptr[2] - m_smem_ptr[2])), exp2f((m_prev_smem_ptr[2] - m_smem_ptr[2])));
          __5.x = (v__9.x*v__10.x);
          __5.y = (v__9.y*v__10.y);
        O_local_ptr[4] = __5;
        float2 __6;
          float2 v__11 = O_local_ptr[5];
          float2 v__12 = make_float2(exp2f((m_prev_smem_ptr[2] - m_smem_ptr[2])), exp2f((m_prev_smem_ptr[2] - m_smem_ptr[2])));
          __6.x = (v__11.x*v__12.x);
          __6.y = (v__11.y*v__12.y);
        O_local_ptr[5] = __6;
        float2 __7;
          float2 v__13 = O_local_ptr[6];
          float2 v__14 = make_float2(exp2f((m_prev_smem_ptr[3] - m_smem_ptr[3])), exp2f((m_prev_smem_ptr[3] - m_smem_ptr[3])));
          __7.x = (v__13.x*v__14.x);
          __7.y = (v__13.y*v__14.y);
        O_local_ptr[6] = __7;
        float2 __8;
          float2 v__15 = O_local_ptr[7];
          float2 v__16 = make_float2(exp2f((m_prev_smem_ptr[3] - m_smem_ptr[3])), exp2f((m_prev_smem_ptr[3] - m_smem_ptr[3])));
          __8.x = (v__15.x*v__16.x);
          __8.y = (v__15.y*v__16.y);
        O_local_ptr[7] = __8;
        for (int lk_0_1 = 0; lk_0_1 < 2; ++lk_0_1) {
          for (int lk_1_1 = 0; lk_1_1 < 16; ++lk_1_1) {
            int cse_v22 = ((lk_0_1 * 16) + lk_1_1);
            int cse_v31 = ((((lk_0_1 * 9216) + (lk_1_1 * 576)) + (((int)threadIdx.y) * 128)) + (((int)threadIdx.x) * 4));
            float2 __9;
              float2 v__17 = O_local_ptr[0];
              float2 __10;
                float2 v__18 = make_float2(S_smem_ptr[((lk_0_1 * 16) + lk_1_1)], S_smem_ptr[((lk_0_1 * 16) + lk_1_1)]);
                float2 v__19 = *(float2*)(KV_smem_ptr + ((((lk_0_1 * 9216) + (lk_1_1 * 576)) + (((int)threadIdx.y) * 128)) + (((int)threadIdx.x) * 4)));
                __10.x = (v__18.x*v__19.x);
                __10.y = (v__18.y*v__19.y);
              __9.x = (v__17.x+__10.x);
              __9.y = (v__17.y+__10.y);
            O_local_ptr[0] = __9;
            int cse_v32 = (((((lk_0_1 * 9216) + (lk_1_1 * 576)) + (((int)threadIdx.y) * 128)) + (((int)threadIdx.x) * 4)) + 2);
            float2 __11;
              float2 v__20 = O_local_ptr[1];
              float2 __12;
                float2 v__21 = make_float2(S_smem_ptr[((lk_0_1 * 16) + lk_1_1)], S_smem_ptr[((lk_0_1 * 16) + lk_1_1)]);
                float2 v__22 = *(float2*)(KV_smem_ptr + (((((lk_0_1 * 9216) + (lk_1_1 * 576)) + (((int)threadIdx.y) * 128)) + (((int)threadIdx.x) * 4)) + 2));
                __12.x = (v__21.x*v__22.x);
                __12.y = (v__21.y*v__22.y);
              __11.x = (v__20.x+__12.x);
              __11.y = (v__20.y+__12.y);
            O_local_ptr[1] = __11;
            int cse_v27 = (((lk_0_1 * 16) + lk_1_1) + 32);
            float2 __13;
              float2 v__23 = O_local_ptr[2];
              float2 __14;
                float2 v__24 = make_float2(S_smem_ptr[(((lk_0_1 * 16) + lk_1_1) + 32)], S_smem_ptr[(((lk_0_1 * 16) + lk_1_1) + 32)]);
                float2 v__25 = *(float2*)(KV_smem_ptr + ((((lk_0_1 * 9216) + (lk_1_1 * 576)) + (((int)threadIdx.y) * 128)) + (((int)threadIdx.x) * 4)));
                __14.x = (v__24.x*v__25.x);
                __14.y = (v__24.y*v__25.y);
              __13.x = (v__23.x+__14.x);
              __13.y = (v__23.y+__14.y);
            O_local_ptr[2] = __13;
            float2 __15;
              float2 v__26 = O_local_ptr[3];
              float2 __16;
                float2 v__27 = make_float2(S_smem_ptr[(((lk_0_1 * 16) + lk_1_1) + 32)], S_smem_ptr[(((lk_0_1 * 16) + lk_1_1) + 32)]);
                float2 v__28 = *(float2*)(KV_smem_ptr + (((((lk_0_1 * 9216) + (lk_1_1 * 576)) + (((int)threadIdx.y) * 128)) + (((int)threadIdx.x) * 4)) + 2));
                __16.x = (v__27.x*v__28.x);
                __16.y = (v__27.y*v__28.y);
              __15.x = (v__26.x+__16.x);
              __15.y = (v__26.y+__16.y);
            O_local_ptr[3] = __15;
            int cse_v28 = (((lk_0_1 * 16) + lk_1_1) + 64);
            float2 __17;
              float2 v__29 = O_local_ptr[4];
              float2 __18;
                float2 v__30 = make_float2(S_smem_ptr[(((lk_0_1 * 16) + lk_1_1) + 64)], S_smem_ptr[(((lk_0_1 * 16) + lk_1_1) + 64)]);
                float2 v__31 = *(float2*)(KV_smem_ptr + ((((lk_0_1 * 9216) + (lk_1_1 * 576)) + (((int)threadIdx.y) * 128)) + (((int)threadIdx.x) * 4)));
                __18.x = (v__30.x*v__31.x);
                __18.y = (v__30.y*v__31.y);
              __17.x = (v__29.x+__18.x);
              __17.y = (v__29.y+__18.y);
            O_local_ptr[4] = __17;
            float2 __19;
              float2 v__32 = O_local_ptr[5];
              float2 __20;
                float2 v__33 = make_float2(S_smem_ptr[(((lk_0_1 * 16) + lk_1_1) + 64)], S_smem_ptr[(((lk_0_1 * 16) + lk_1_1) + 64)]);
                float2 v__34 = *(float2*)(KV_smem_ptr + (((((lk_0_1 * 9216) + (lk_1_1 * 576)) + (((int)threadIdx.y) * 128)) + (((int)threadIdx.x) * 4)) + 2));
                __20.x = (v__33.x*v__34.x);
                __20.y = (v__33.y*v__34.y);
              __19.x = (v__32.x+__20.x);
              __19.y = (v__32.y+__20.y);
            O_local_ptr[5] = __19;
            int cse_v29 = (((lk_0_1 * 16) + lk_1_1) + 96);
            float2 __21;
              float2 v__35 = O_local_ptr[6];
              float2 __22;
                float2 v__36 = make_float2(S_smem_ptr[(((lk_0_1 * 16) + lk_1_1) + 96)], S_smem_ptr[(((lk_0_1 * 16) + lk_1_1) + 96)]);
                float2 v__37 = *(float2*)(KV_smem_ptr + ((((lk_0_1 * 9216) + (lk_1_1 * 576)) + (((int)threadIdx.y) * 128)) + (((int)threadIdx.x) * 4)));
                __22.x = (v__36.x*v__37.x);
                __22.y = (v__36.y*v__37.y);
              __21.x = (v__35.x+__22.x);
              __21.y = (v__35.y+__22.y);
            O_local_ptr[6] = __21;
            float2 __23;
              float2 v__38 = O_local_ptr[7];
              float2 __24;
                float2 v__39 = make_float2(S_smem_ptr[(((lk_0_1 * 16) + lk_1_1) + 96)], S_smem_ptr[(((lk_0_1 * 16) + lk_1_1) + 96)]);
                float2 v__40 = *(float2*)(KV_smem_ptr + (((((lk_0_1 * 9216) + (lk_1_1 * 576)) + (((int)threadIdx.y) * 128)) + (((int)threadIdx.x) * 4)) + 2));
                __24.x = (v__39.x*v__40.x);
                __24.y = (v__39.y*v__40.y);
              __23.x = (v__38.x+__24.x);
              __23.y = (v__38.y+__24.y);
            O_local_ptr[7] = __23;
          }
        }
      }
      for (int li_1_1 = 0; li_1_1 < 4; ++li_1_1) {
        int cur_L_2 = ((q_indptr_ptr[(b_idx_1 + q_indptr_elem_offset)] + LH_start) + li_1_1);
        int cur_H_qo_1 = 0;
        int cse_v14 = (li_1_1 * 2);
        if (cur_L_2 < q_indptr_ptr[((b_idx_1 + q_indptr_elem_offset) + 1)]) {
          float2 __25;
            float2 v__41 = O_local_ptr[(li_1_1 * 2)];
            float2 v__42 = make_float2(d_smem_ptr[li_1_1], d_smem_ptr[li_1_1]);
            __25.x = (v__41.x/v__42.x);
            __25.y = (v__41.y/v__42.y);
          *(float2*)(output_ptr + (((cur_L_2 * 512) + (((int)threadIdx.y) * 128)) + (((int)threadIdx.x) * 4))) = __25;
        }
        int cur_L_3 = ((q_indptr_ptr[(b_idx_1 + q_indptr_elem_offset)] + LH_start) + li_1_1);
        int cur_H_qo_2 = 0;
        if (cur_L_3 < q_indptr_ptr[((b_idx_1 + q_indptr_elem_offset) + 1)]) {
          float2 __26;
            float2 v__43 = O_local_ptr[((li_1_1 * 2) + 1)];
            float2 v__44 = make_float2(d_smem_ptr[li_1_1], d_smem_ptr[li_1_1]);
            __26.x = (v__43.x/v__44.x);
            __26.y = (v__43.y/v__44.y);
          *(float2*)(output_ptr + ((((cur_L_3 * 512) + (((int)threadIdx.y) * 128)) + (((int)threadIdx.x) * 4)) + 2)) = __26;
        }
      }
      if (((((int)threadIdx.y) * 8) + (((int)threadIdx.x) >> 2)) < 1) {
        int cur_L_4 = ((((((int)threadIdx.y) * 32) + q_indptr_ptr[(b_idx_1 + q_indptr_elem_offset)]) + LH_start) + ((int)threadIdx.x));
        int cur_H_qo_3 = 0;
        if (cur_L_4 < q_indptr_ptr[((b_idx_1 + q_indptr_elem_offset) + 1)]) {
          lse_ptr[cur_L_4] = (m_smem_ptr[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))] + log2f(d_smem_ptr[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))]));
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

const double given_page_indptr[] = {
    0, 1
};

const double given_page_values[] = {
    1
};

const double given_length_info[] = {
    1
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
    -1.90625, -1.1875, -0.796875, 0.203125, 1.234375, 1.5625, -1.515625, 1.21875, -0.90625,
    0.609375, 1.65625, -0.234375, 0.734375, -0.171875, -0.234375, 1.109375, 1.859375, 1.59375,
    1.765625, -0.046875, -1.984375, 1.921875, 0.625, 1.8125, 1.40625, -0.4375, 0.09375, -0.828125,
    -0.609375, -1.6875, 0.28125, 0.5625, -1.578125, -1.25, -1.546875, 1.078125, -0.78125, -0.6875,
    -0.296875, -1.5, 1.765625, -1.578125, -0.484375, 1.078125, 1.53125, -1.875, -1.421875, 1.0625,
    1.15625, -0.734375, -0.78125, -1.234375, 1.484375, -0.296875, 0.15625, 1.140625, 0.125, 1.53125,
    -0.171875, -1.265625, -1.546875, 1.03125, 0.203125, -0.078125, 1.453125, -1.8125, 1.359375,
    0.75, -0.953125, 0.53125, -0.953125, -0.3125, -1.65625, 1.09375, 0.40625, -0.890625, -1.390625,
    0.21875, -0.8125, -1.40625, 0.453125, 0.328125, -1.96875, 0.953125, 1.65625, -0.96875,
    -0.109375, 0.765625, -1.203125, 1.703125, -0.8125, -2, -1.765625, 0.40625, -0.703125, 0.53125,
    0.671875, 0.609375, -1.796875, -1.421875, -1.140625, -0.484375, -0.515625, -0.671875, 0.03125,
    -1.546875, 0.234375, -1.734375, 0.671875, -1.234375, -0.28125, 1.765625, 1.234375, -0.578125,
    -0.78125, -1.859375, 0.921875, 0.046875, 0.6875, 1.15625, -0.6875, 0.34375, -0.140625,
    -1.515625, -0.453125, 0.34375, 1.421875, 1.546875, 1.890625, -1.71875, -0.453125, -1.234375,
    1.75, 0.171875, -0.109375, -1.3125, 0.453125, -1.6875, 1.578125, -0.15625, -1.65625, 0.515625,
    1.96875, 0.859375, -0.078125, -0.171875, -0.125, -0.171875, 0.859375, -1.359375, -1, 1.734375,
    1.4375, 1.9375, 1.546875, 0.34375, -1.5625, 0.203125, -0.4375, 1.890625, 1.546875, 0.625,
    1.578125, 0.640625, 0.109375, 0.96875, 1.71875, 0.109375, -1.390625, 0.421875, -0.84375,
    -0.578125, -1.109375, -1.453125, -1.71875, 0.1875, 1.25, 1.484375, 0.15625, -1.375, -1.9375,
    1.421875, 1.046875, -1.53125, 1.3125, -1.921875, 0.09375, -0.46875, -1.859375, -0.484375,
    1.234375, 1.21875, 0.609375, 1.28125, 1.8125, 0.203125, -1.546875, 1.765625, 1.921875, 1.859375,
    -1.125, 0.65625, -0.796875, 1.28125, 1.59375, -1.96875, 1.96875, -0.28125, -0.8125, 0.25,
    1.421875, 1.28125, 0.65625, -1.046875, 0.109375, 1.375, -1.921875, -0.78125, -1.734375,
    0.953125, 0.265625, -0.34375, 0.453125, -0.25, -0.0625, 0.984375, 0.328125, 1.796875, -0.40625,
    -1.34375, 1.890625, -0.015625, -0.703125, -0.53125, 0.96875, 1.53125, 0.171875, 1.5625,
    -0.203125, 1.53125, -1.5625, -1.53125, 0.109375, -0.75, 1.390625, 1.265625, 1.46875, -0.8125,
    -0.796875, -0.78125, -0.21875, -1.234375, -0.96875, -0.515625, 0.640625, -1.203125, 0.9375,
    -0.828125, -1.53125, 1.1875, 0.4375, 1.328125, -0.953125, -0.25, 0.515625, 0.0625, 1.21875,
    0.109375, -1.875, -0.15625, -1.265625, -1.46875, -1.859375, 1.046875, 0.828125, -0.4375,
    0.78125, 1.578125, -0.9375, -1.296875, -0.28125, -0.265625, -1.359375, -0.328125, -0.296875,
    1.640625, 1.859375, -0.390625, 1.375, 1.4375, 0.640625, 0.953125, 1.453125, 0.171875, -1.921875,
    -1.90625, 1.234375, 1.828125, 0.84375, 0.5625, -1.78125, 0.484375, 0.0625, 1, 1.8125, -1.234375,
    1.296875, -0.625, 1.4375, 0.625, -0.109375, -1.484375, 0.578125, -0.40625, -0.03125, -1.234375,
    -0.09375, -1.546875, -1.28125, 0.96875, -0.96875, -1.5625, -1.71875, 1.640625, -1.703125,
    1.0625, 0.5, 0.375, -1.328125, -0.1875, 0.953125, -1.28125, 1.65625, 0.3125, 0.203125, 0.59375,
    0.0625, -1.8125, -0.46875, -0.25, -0.578125, 1.46875, 0.03125, -0.203125, 1.328125, -1.734375,
    -1.84375, 1.015625, -0.078125, 1.59375, -1.921875, 1.046875, -1.453125, 0.1875, 0.0625,
    -0.890625, 1.078125, -1.671875, 0.8125, -0.03125, -0.1875, 0.953125, -0.4375, -1.90625,
    0.828125, 1.640625, 0.65625, 1.53125, 1.3125, -1.921875, -0.796875, 1.15625, -1.75, -1.09375,
    -1.375, 1.109375, -1.1875, 0.9375, 0.015625, 0.53125, -0.546875, -0.5, -1.03125, -0.75, 0.40625,
    -1.328125, 1.296875, 0.828125, 0.3125, -1.296875, 1.84375, -0.46875, -0.171875, 1.828125,
    -0.171875, -0.65625, -0.890625, 0.84375, 0.3125, -0.984375, 0.90625, -1.828125, 1.796875,
    -0.671875, 0.71875, -0.828125, 1.953125, -1.796875, -1.953125, -0.734375, -0.734375, -0.546875,
    -1, -0.484375, 0.359375, 0.234375, -1.53125, 1.96875, 1.21875, -1.859375, 0.90625, 0.21875,
    -0.3125, -1.171875, -0.5, -1.234375, -0.78125, 1.59375, -1.75, -1.546875, -0.203125, -0.625,
    -0.734375, 1.875, -0.703125, -0.015625, 0.4375, -1.515625, -0.46875, -1.171875, 1.703125,
    -1.953125, 1.5625, 0.75, -1.609375, -1.125, -1.546875, -1.203125, 0.84375, -1.484375, -0.390625,
    -1.046875, -0.453125, -1.34375, -0.328125, 0.734375, 1.109375, 1.421875, -0.96875, -1.046875,
    0.703125, -0.828125, -0.71875, 0.28125, -0.765625, 0.671875, -1.0625, -0.109375, 1.421875,
    -0.171875, 0.5, 1.828125, 0.90625, -0.234375, -1.953125, 1.8125, 1.859375, 0.296875, 1.75,
    1.9375, 0.859375, -0.28125, -1.203125, 0.53125, -1.5, -1.671875, -0.046875, 0.796875, -0.8125,
    1.609375, 1.875, 1.109375, -1.421875, 1.90625, -1.5625, 1.578125, 0.96875, -1.484375, -1.5,
    0.359375, 1.5625, 0.84375, 0.71875, 0.828125, 1.90625, 1.84375, -1.09375, 1.140625, -1.328125,
    0.671875, -2, 0.0625
};
const double slack_output[] = {
    0.0002002272376557812, 0.00020014155597891659, 0.0002000949898501858, 0.00020002420933451504,
    0.00020014714391436428, 0.00020018625946249813, 0.00020018067152705044, 0.00020014528126921505,
    0.00020010802836623043, 0.00020007263810839504, 0.00020019743533339351, 0.0002000279346248135,
    0.0002000875392695889, 0.00020002048404421657, 0.0002000279346248135, 0.00020013224275317043,
    0.00020022164972033352, 0.0002001899847527966, 0.00020021047384943813, 0.00020000558288302273,
    0.00020023655088152736, 0.00020022910030093044, 0.00020007450075354427, 0.00020021606178488582,
    0.00020016763301100582, 0.0002000521490117535, 0.00020001117081847042, 0.00020009871514048427,
    0.00020007263810839504, 0.00020020116062369198, 0.0002000335225602612, 0.00020006705017294735,
    0.00020018812210764736, 0.0002001490065595135, 0.0002001843968173489, 0.00020012851746287197,
    0.00020009312720503658, 0.0002000819513341412, 0.00020003538520541042, 0.0002001788088819012,
    0.00020021047384943813, 0.00020018812210764736, 0.0002000577369472012, 0.00020012851746287197,
    0.00020018253417219967, 0.00020022351236548275, 0.00020016949565615505, 0.00020012665481772274,
    0.00020013783068861812, 0.0002000875392695889, 0.00020009312720503658, 0.00020014714391436428,
    0.00020017694623675197, 0.00020003538520541042, 0.00020001862139906734, 0.0002001359680434689,
    0.00020001489610876888, 0.00020018253417219967, 0.00020002048404421657, 0.00020015086920466274,
    0.0002001843968173489, 0.00020012292952742428, 0.00020002420933451504, 0.0002000093081733212,
    0.0002001732209464535, 0.00020021606178488582, 0.00020016204507555813, 0.00020008940191473812,
    0.00020011361630167812, 0.00020006332488264889, 0.00020011361630167812, 0.00020003724785055965,
    0.00020019743533339351, 0.0002001303801080212, 0.00020004842372145504, 0.0002001061657210812,
    0.0002001657703658566, 0.00020002607197966427, 0.00020009685249533504, 0.00020016763301100582,
    0.00020005401165690273, 0.00020003911049570888, 0.00020023468823637813, 0.00020011361630167812,
    0.00020019743533339351, 0.00020011547894682735, 0.00020001303346361965, 0.00020009126455988735,
    0.00020014341862406582, 0.0002002030232688412, 0.00020009685249533504, 0.0002002384135266766,
    0.00020021047384943813, 0.00020004842372145504, 0.00020008381397929043, 0.00020006332488264889,
    0.00020008008868899196, 0.00020007263810839504, 0.0002002141991397366, 0.00020016949565615505,
    0.0002001359680434689, 0.0002000577369472012, 0.00020006146223749965, 0.00020008008868899196,
    0.0002000037202378735, 0.0002001843968173489, 0.0002000279346248135, 0.00020020674855913967,
    0.00020008008868899196, 0.00020014714391436428, 0.0002000335225602612, 0.00020021047384943813,
    0.00020014714391436428, 0.00020006891281809658, 0.00020009312720503658, 0.00020022164972033352,
    0.00020010989101137966, 0.00020000558288302273, 0.0002000819513341412, 0.00020013783068861812,
    0.0002000819513341412, 0.00020004097314085811, 0.0002000167587539181, 0.00020018067152705044,
    0.00020005401165690273, 0.00020004097314085811, 0.00020016949565615505, 0.0002001843968173489,
    0.00020022537501063198, 0.00020020488591399044, 0.00020005401165690273, 0.00020014714391436428,
    0.0002002086112042889, 0.00020002048404421657, 0.00020001303346361965, 0.00020015645714011043,
    0.00020005401165690273, 0.00020020116062369198, 0.00020018812210764736, 0.00020001862139906734,
    0.00020019743533339351, 0.00020006146223749965, 0.00020023468823637813, 0.00020010244043078274,
    0.0002000093081733212, 0.00020002048404421657, 0.00020001489610876888, 0.00020002048404421657,
    0.00020010244043078274, 0.00020016204507555813, 0.00020011920423712581, 0.00020020674855913967,
    0.00020017135830130428, 0.00020023096294607967, 0.0002001843968173489, 0.00020004097314085811,
    0.00020018625946249813, 0.00020002420933451504, 0.0002000521490117535, 0.00020022537501063198,
    0.0002001843968173489, 0.00020007450075354427, 0.00020018812210764736, 0.0002000763633986935,
    0.00020001303346361965, 0.00020011547894682735, 0.00020020488591399044, 0.00020001303346361965,
    0.0002001657703658566, 0.00020005028636660427, 0.0002001005777856335, 0.00020006891281809658,
    0.00020013224275317043, 0.0002001732209464535, 0.00020020488591399044, 0.0002000223466893658,
    0.0002001490065595135, 0.00020017694623675197, 0.00020001862139906734, 0.00020016390772070736,
    0.00020023096294607967, 0.00020016949565615505, 0.0002001247921725735, 0.00020018253417219967,
    0.00020015645714011043, 0.00020022910030093044, 0.00020001117081847042, 0.00020005587430205196,
    0.00020022164972033352, 0.0002000577369472012, 0.00020014714391436428, 0.00020014528126921505,
    0.00020007263810839504, 0.00020015273184981197, 0.00020021606178488582, 0.00020002420933451504,
    0.0002001843968173489, 0.00020021047384943813, 0.00020022910030093044, 0.00020022164972033352,
    0.00020013410539831966, 0.00020007822604384273, 0.0002000949898501858, 0.00020015273184981197,
    0.0002001899847527966, 0.00020023468823637813, 0.00020023468823637813, 0.0002000335225602612,
    0.00020009685249533504, 0.00020002979726996273, 0.00020016949565615505, 0.00020015273184981197,
    0.00020007822604384273, 0.0002001247921725735, 0.00020001303346361965, 0.00020016390772070736,
    0.00020022910030093044, 0.00020009312720503658, 0.00020020674855913967, 0.00020011361630167812,
    0.00020003165991511196, 0.00020004097314085811, 0.00020005401165690273, 0.00020002979726996273,
    0.00020000744552817196, 0.00020011734159197658, 0.00020003911049570888, 0.0002002141991397366,
    0.00020004842372145504, 0.0002001601824304089, 0.00020022537501063198, 0.00020000185759272426,
    0.00020008381397929043, 0.00020006332488264889, 0.00020011547894682735, 0.00020018253417219967,
    0.00020002048404421657, 0.00020018625946249813, 0.00020002420933451504, 0.00020018253417219967,
    0.00020018625946249813, 0.00020018253417219967, 0.00020001303346361965, 0.00020008940191473812,
    0.0002001657703658566, 0.00020015086920466274, 0.00020017508359160274, 0.00020009685249533504,
    0.0002000949898501858, 0.00020009312720503658, 0.00020002607197966427, 0.00020014714391436428,
    0.00020011547894682735, 0.00020006146223749965, 0.0002000763633986935, 0.00020014341862406582,
    0.0002001117536565289, 0.00020009871514048427, 0.00020018253417219967, 0.00020014155597891659,
    0.0002000521490117535, 0.00020015831978525966, 0.00020011361630167812, 0.00020002979726996273,
    0.00020006146223749965, 0.00020000744552817196, 0.00020014528126921505, 0.00020001303346361965,
    0.00020022351236548275, 0.00020001862139906734, 0.00020015086920466274, 0.00020017508359160274,
    0.00020022164972033352, 0.0002001247921725735, 0.00020009871514048427, 0.0002000521490117535,
    0.00020009312720503658, 0.00020018812210764736, 0.0002001117536565289, 0.0002001545944949612,
    0.0002000335225602612, 0.00020003165991511196, 0.00020016204507555813, 0.00020003911049570888,
    0.00020003538520541042, 0.00020019557268824428, 0.00020022164972033352, 0.0002000465610763058,
    0.00020016390772070736, 0.00020017135830130428, 0.0002000763633986935, 0.00020011361630167812,
    0.0002001732209464535, 0.00020002048404421657, 0.00020022910030093044, 0.0002002272376557812,
    0.00020014714391436428, 0.00020021792443003505, 0.0002001005777856335, 0.00020006705017294735,
    0.00020021233649458736, 0.0002000577369472012, 0.00020000744552817196, 0.00020011920423712581,
    0.00020021606178488582, 0.00020014714391436428, 0.0002001545944949612, 0.00020007450075354427,
    0.00020017135830130428, 0.00020007450075354427, 0.00020001303346361965, 0.00020017694623675197,
    0.00020006891281809658, 0.00020004842372145504, 0.0002000037202378735, 0.00020014714391436428,
    0.00020001117081847042, 0.0002001843968173489, 0.00020015273184981197, 0.00020011547894682735,
    0.00020011547894682735, 0.00020018625946249813, 0.00020020488591399044, 0.00020019557268824428,
    0.0002002030232688412, 0.00020012665481772274, 0.00020005959959235042, 0.00020004469843115658,
    0.00020015831978525966, 0.0002000223466893658, 0.00020011361630167812, 0.00020015273184981197,
    0.00020019743533339351, 0.00020003724785055965, 0.00020002420933451504, 0.0002000707754632458,
    0.00020000744552817196, 0.00020021606178488582, 0.00020005587430205196, 0.00020002979726996273,
    0.00020006891281809658, 0.00020017508359160274, 0.0002000037202378735, 0.00020002420933451504,
    0.00020015831978525966, 0.00020020674855913967, 0.00020021978707518429, 0.00020012106688227504,
    0.0002000093081733212, 0.0002001899847527966, 0.00020022910030093044, 0.0002001247921725735,
    0.0002001732209464535, 0.0002000223466893658, 0.00020000744552817196, 0.0002001061657210812,
    0.00020012851746287197, 0.00020019929797854275, 0.00020009685249533504, 0.0002000037202378735,
    0.0002000223466893658, 0.00020011361630167812, 0.0002000521490117535, 0.0002002272376557812,
    0.00020009871514048427, 0.00020019557268824428, 0.00020007822604384273, 0.00020018253417219967,
    0.00020015645714011043, 0.00020022910030093044, 0.0002000949898501858, 0.00020013783068861812,
    0.0002002086112042889, 0.0002001303801080212, 0.00020016390772070736, 0.00020013224275317043,
    0.00020014155597891659, 0.0002001117536565289, 0.00020000185759272426, 0.00020006332488264889,
    0.00020006518752779812, 0.00020005959959235042, 0.00020012292952742428, 0.00020008940191473812,
    0.00020004842372145504, 0.00020015831978525966, 0.0002001545944949612, 0.00020009871514048427,
    0.00020003724785055965, 0.0002001545944949612, 0.00020021978707518429, 0.00020005587430205196,
    0.00020002048404421657, 0.00020021792443003505, 0.00020002048404421657, 0.00020007822604384273,
    0.0002001061657210812, 0.0002001005777856335, 0.00020003724785055965, 0.00020011734159197658,
    0.00020010802836623043, 0.00020021792443003505, 0.0002002141991397366, 0.00020008008868899196,
    0.00020008567662443966, 0.00020009871514048427, 0.0002002328255912289, 0.0002002141991397366,
    0.0002002328255912289, 0.0002000875392695889, 0.0002000875392695889, 0.00020006518752779812,
    0.00020011920423712581, 0.0002000577369472012, 0.00020004283578600734, 0.0002000279346248135,
    0.00020018253417219967, 0.00020023468823637813, 0.00020014528126921505, 0.00020022164972033352,
    0.00020010802836623043, 0.00020002607197966427, 0.00020003724785055965, 0.00020013969333376735,
    0.00020005959959235042, 0.00020014714391436428, 0.00020009312720503658, 0.0002001899847527966,
    0.0002002086112042889, 0.0002001843968173489, 0.00020002420933451504, 0.00020007450075354427,
    0.0002000875392695889, 0.00020022351236548275, 0.00020008381397929043, 0.00020000185759272426,
    0.0002000521490117535, 0.00020018067152705044, 0.00020005587430205196, 0.00020013969333376735,
    0.0002002030232688412, 0.0002002328255912289, 0.00020018625946249813, 0.00020008940191473812,
    0.00020019184739794582, 0.00020013410539831966, 0.0002001843968173489, 0.00020014341862406582,
    0.0002001005777856335, 0.00020017694623675197, 0.0002000465610763058, 0.0002001247921725735,
    0.00020005401165690273, 0.0002001601824304089, 0.00020003911049570888, 0.0002000875392695889,
    0.00020013224275317043, 0.00020016949565615505, 0.00020011547894682735, 0.0002001247921725735,
    0.00020008381397929043, 0.00020009871514048427, 0.00020008567662443966, 0.0002000335225602612,
    0.00020009126455988735, 0.00020008008868899196, 0.00020012665481772274, 0.00020001303346361965,
    0.00020016949565615505, 0.00020002048404421657, 0.00020005959959235042, 0.00020021792443003505,
    0.00020010802836623043, 0.0002000279346248135, 0.0002002328255912289, 0.00020021606178488582,
    0.00020022164972033352, 0.00020003538520541042, 0.0002002086112042889, 0.00020023096294607967,
    0.00020010244043078274, 0.0002000335225602612, 0.00020014341862406582, 0.00020006332488264889,
    0.0002001788088819012, 0.00020019929797854275, 0.00020000558288302273, 0.0002000949898501858,
    0.00020009685249533504, 0.00020019184739794582, 0.00020022351236548275, 0.00020013224275317043,
    0.00020016949565615505, 0.0002002272376557812, 0.00020018625946249813, 0.00020018812210764736,
    0.00020011547894682735, 0.00020017694623675197, 0.0002001788088819012, 0.00020004283578600734,
    0.00020018625946249813, 0.0002001005777856335, 0.00020008567662443966, 0.00020009871514048427,
    0.0002002272376557812, 0.00020021978707518429, 0.0002001303801080212, 0.0002001359680434689,
    0.00020015831978525966, 0.00020008008868899196, 0.0002002384135266766, 0.00020000744552817196
};

const double expected_lse[] = {
    2.855128526687622
};
const double slack_lse[] = {
    0.00020034036424476653
};

}  // namespace host

int main() {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_q = host::input<float>(576, 0, -128, 128, 1, 64);
  auto d_q_indptr = host::given<int32_t>(host::given_q_indptr);
  auto d_pages = host::input<float>(18432, 2, -128, 128, 1, 64);
  auto d_page_indptr = host::given<int32_t>(host::given_page_indptr);
  auto d_page_values = host::given<int32_t>(host::given_page_values);
  auto d_length_info = host::given<int32_t>(host::given_length_info);
  auto d_output = host::allocate<float>(512);
  auto d_lse = host::allocate<float>(1);
  host::launch(main_kernel, dim3(16, 1, 1), dim3(32, 4, 1), 0, d_length_info, d_lse, d_output, d_page_indptr, d_page_values, d_pages, d_q, d_q_indptr, int32_t(1), int32_t(0), int32_t(0), int32_t(0), int32_t(0), int64_t(0), int32_t(0), float(0.041666666666666664));
  host::check(cudaDeviceSynchronize());
  if (host::differs("output", d_output, host::expected_output, 0, 1, host::slack_output)) return 1;
  if (host::differs("lse", d_lse, host::expected_lse, 0, 1, host::slack_lse)) return 1;
  puts("the output is right");
}
