// Tree attention overruns its shared tiles at some widths, such as 96 in float32 and 160 or 192 in float16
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
extern "C" __global__ void __launch_bounds__(160) main_kernel(float* __restrict__ k_ptr, int* __restrict__ kv_indptr_ptr, float* __restrict__ lse_ptr, int* __restrict__ mask_ptr, int* __restrict__ mn_indptr_ptr, float* __restrict__ output_ptr, float* __restrict__ q_ptr, int* __restrict__ q_indptr_ptr, int* __restrict__ q_rope_position_ptr, float* __restrict__ v_ptr, int batch_size_plus_1, int kv_indptr_elem_offset, int mask_elem_offset, int mn_indptr_elem_offset, int q_indptr_elem_offset, int q_rope_position_elem_offset, float rope_scale, float rope_theta, int rotary_mode, float sm_scale);
extern "C" __global__ void __launch_bounds__(160) main_kernel(float* __restrict__ k_ptr, int* __restrict__ kv_indptr_ptr, float* __restrict__ lse_ptr, int* __restrict__ mask_ptr, int* __restrict__ mn_indptr_ptr, float* __restrict__ output_ptr, float* __restrict__ q_ptr, int* __restrict__ q_indptr_ptr, int* __restrict__ q_rope_position_ptr, float* __restrict__ v_ptr, int batch_size_plus_1, int kv_indptr_elem_offset, int mask_elem_offset, int mn_indptr_elem_offset, int q_indptr_elem_offset, int q_rope_position_elem_offset, float rope_scale, float rope_theta, int rotary_mode, float sm_scale) {
  alignas(64) int tile_id_ptr[1];
  alignas(64) int batch_idx_ptr[1];
  alignas(64) int batch_rows_ptr[1];
  alignas(64) int batch_tiles_ptr[1];
  alignas(64) int kv_chunk_len_ptr[1];
  __shared__ alignas(64) float m_smem_ptr[16];
  __shared__ alignas(64) float d_smem_ptr[16];
  alignas(64) float O_local_ptr[12];
  __shared__ alignas(64) float Q_smem_ptr[1536];
  __shared__ alignas(64) float K_smem_ptr[1536];
  __shared__ alignas(64) float V_smem_ptr[1536];
  alignas(64) float S_local_ptr[2];
  alignas(64) float m_prev_ptr[1];
  alignas(64) float m_new_ptr[1];
  alignas(64) float d_new_ptr[1];
  __shared__ alignas(64) float m_prev_smem_ptr[16];
  tile_id_ptr[0] = ((int)blockIdx.x);
  batch_idx_ptr[0] = 0;
  batch_rows_ptr[0] = (q_indptr_ptr[(q_indptr_elem_offset + 1)] - q_indptr_ptr[q_indptr_elem_offset]);
  batch_tiles_ptr[0] = ((batch_rows_ptr[0] + 15) >> 4);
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
        batch_tiles_ptr[0] = ((batch_rows_ptr[0] + 15) >> 4);
      }
    }
    if (((batch_idx_ptr[0] + 1) < batch_size_plus_1)) {
      int b_idx_1 = batch_idx_ptr[0];
      int LH_start = (tile_id_ptr[0] * 16);
      int cse_v4 = (b_idx_1 + q_indptr_elem_offset);
      int q_indptr_val = q_indptr_ptr[(b_idx_1 + q_indptr_elem_offset)];
      int cse_v5 = (b_idx_1 + kv_indptr_elem_offset);
      kv_chunk_len_ptr[0] = (kv_indptr_ptr[((b_idx_1 + kv_indptr_elem_offset) + 1)] - kv_indptr_ptr[(b_idx_1 + kv_indptr_elem_offset)]);
      __syncthreads();
      int cse_v6 = (((int)threadIdx.y) * 32);
      int cse_v18 = ((((int)threadIdx.y) * 32) + ((int)threadIdx.x));
      int row = ((((int)threadIdx.y) * 32) + ((int)threadIdx.x));
      int cse_v7 = (((int)threadIdx.y) * 2);
      int cse_v8 = (((int)threadIdx.x) >> 4);
      int cse_v19 = ((((int)threadIdx.y) * 2) + (((int)threadIdx.x) >> 4));
      if (((((int)threadIdx.y) * 2) + (((int)threadIdx.x) >> 4)) < 1) {
        m_smem_ptr[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))] = -0x1.86ap+15f/*-5.000000e+04*/;
        d_smem_ptr[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))] = 0x1p+0f/*1.000000e+00*/;
      }
      int cse_v9 = (((int)threadIdx.x) >> 3);
      int cse_v30 = (((((int)threadIdx.y) * 4) + (((int)threadIdx.x) >> 3)) / 3);
      int cse_v34 = ((((((int)threadIdx.y) * 4) + (((int)threadIdx.x) >> 3)) / 3) * 3);
      for (int li_1 = 0; li_1 < 3; ++li_1) {
        for (int lj_1 = 0; lj_1 < 4; ++lj_1) {
          if (((((((((int)threadIdx.y) * 4) + (((int)threadIdx.x) >> 3)) / 3) * 3) + li_1) < 16) && (((((int)threadIdx.y) * 2) + (((int)threadIdx.x) >> 4)) < 9)) {
            O_local_ptr[((li_1 * 4) + lj_1)] = 0x0p+0f/*0.000000e+00*/;
          }
        }
      }
      __syncthreads();
      int cse_v11 = (((int)threadIdx.y) * 64);
      int cse_v12 = (((int)threadIdx.x) * 2);
      int cse_v20 = ((b_idx_1 + q_indptr_elem_offset) + 1);
      for (int li_lj_fused_0 = 0; li_lj_fused_0 < 6; ++li_lj_fused_0) {
        int2 cur_L = make_int2(((((((li_lj_fused_0 * 8) + (((int)threadIdx.y) * 2)) + (((int)threadIdx.x) >> 4)) / 3) + q_indptr_val) + LH_start), ((((((li_lj_fused_0 * 8) + (((int)threadIdx.y) * 2)) + (((int)threadIdx.x) >> 4)) / 3) + q_indptr_val) + LH_start));
        int cur_H_qo = 0;
        for (int li_lj_fused_3_s = 0; li_lj_fused_3_s < 2; ++li_lj_fused_3_s) {
          int cse_v10 = (li_lj_fused_0 * 256);
          int cse_v35 = ((((li_lj_fused_0 * 256) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + li_lj_fused_3_s);
          int cse_v42 = (((((((li_lj_fused_0 * 256) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + li_lj_fused_3_s) / 96) + q_indptr_val) + LH_start);
          if ((((((((li_lj_fused_0 * 256) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + li_lj_fused_3_s) / 96) + q_indptr_val) + LH_start) < q_indptr_ptr[((b_idx_1 + q_indptr_elem_offset) + 1)]) {
            float condval;
            if (rotary_mode == 1) {
              float freq = ((((float)q_rope_position_ptr[((((((((li_lj_fused_0 * 256) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + li_lj_fused_3_s) / 96) + q_indptr_val) + LH_start) + q_rope_position_elem_offset)]) * rope_scale) / powf(rope_theta, (((float)((((((li_lj_fused_0 * 256) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + li_lj_fused_3_s) % 48) * 2)) / 0x1.8p+6f/*9.600000e+01*/)));
              float condval_1;
              if ((((((li_lj_fused_0 * 256) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + li_lj_fused_3_s) % 96) < 48) {
                condval_1 = (q_ptr[(((((((li_lj_fused_0 * 256) + (q_indptr_val * 96)) + (LH_start * 96)) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + li_lj_fused_3_s) + 48)] * -0x1p+0f/*-1.000000e+00*/);
              } else {
                condval_1 = q_ptr[(((((((li_lj_fused_0 * 256) + (q_indptr_val * 96)) + (LH_start * 96)) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + li_lj_fused_3_s) - 48)];
              }
              condval = ((cosf(freq) * q_ptr[((((((li_lj_fused_0 * 256) + (q_indptr_val * 96)) + (LH_start * 96)) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + li_lj_fused_3_s)]) + (sinf(freq) * condval_1));
            } else {
              condval = q_ptr[((((((li_lj_fused_0 * 256) + (q_indptr_val * 96)) + (LH_start * 96)) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + li_lj_fused_3_s)];
            }
            Q_smem_ptr[((((li_lj_fused_0 * 256) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + li_lj_fused_3_s)] = condval;
          } else {
            Q_smem_ptr[((((li_lj_fused_0 * 256) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + li_lj_fused_3_s)] = 0x0p+0f/*0.000000e+00*/;  // <-- the fault is here
          }
        }
      }
      __syncthreads();
      int cse_v37 = ((((((int)threadIdx.y) * 32) + ((int)threadIdx.x)) % 24) * 4);
      for (int iterator = 0; iterator < ((kv_chunk_len_ptr[0] + 15) >> 4); ++iterator) {
        int cse_v13 = (iterator * 16);
        int L_kv_start = (iterator * 16);
        int L_kv_base = kv_indptr_ptr[(b_idx_1 + kv_indptr_elem_offset)];
        __syncthreads();
        for (int lz_ly_fused_0 = 0; lz_ly_fused_0 < 6; ++lz_ly_fused_0) {
          int2 cur_L_1 = make_int2((((iterator * 16) + ((((lz_ly_fused_0 * 8) + (((int)threadIdx.y) * 2)) + (((int)threadIdx.x) >> 4)) / 3)) + L_kv_base), (((iterator * 16) + ((((lz_ly_fused_0 * 8) + (((int)threadIdx.y) * 2)) + (((int)threadIdx.x) >> 4)) / 3)) + L_kv_base));
          for (int lz_ly_fused_3_s = 0; lz_ly_fused_3_s < 2; ++lz_ly_fused_3_s) {
            int cse_v14 = (lz_ly_fused_0 * 256);
            int cse_v36 = ((((lz_ly_fused_0 * 256) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + lz_ly_fused_3_s);
            int cse_v40 = ((iterator * 16) + (((((lz_ly_fused_0 * 256) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + lz_ly_fused_3_s) / 96));
            if (((iterator * 16) + (((((lz_ly_fused_0 * 256) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + lz_ly_fused_3_s) / 96)) < kv_chunk_len_ptr[0]) {
              int cse_v41 = ((((((iterator * 1536) + (lz_ly_fused_0 * 256)) + (L_kv_base * 96)) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + lz_ly_fused_3_s);
              float condval_2;
              if (rotary_mode == 1) {
                float freq_1 = ((((float)q_rope_position_ptr[((((iterator * 16) + (((((lz_ly_fused_0 * 256) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + lz_ly_fused_3_s) / 96)) + L_kv_base) + q_rope_position_elem_offset)]) * rope_scale) / powf(rope_theta, (((float)((((((lz_ly_fused_0 * 256) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + lz_ly_fused_3_s) % 48) * 2)) / 0x1.8p+6f/*9.600000e+01*/)));
                float condval_3;
                if ((((((lz_ly_fused_0 * 256) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + lz_ly_fused_3_s) % 96) < 48) {
                  condval_3 = (k_ptr[(((((((iterator * 1536) + (lz_ly_fused_0 * 256)) + (L_kv_base * 96)) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + lz_ly_fused_3_s) + 48)] * -0x1p+0f/*-1.000000e+00*/);
                } else {
                  condval_3 = k_ptr[(((((((iterator * 1536) + (lz_ly_fused_0 * 256)) + (L_kv_base * 96)) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + lz_ly_fused_3_s) - 48)];
                }
                condval_2 = ((cosf(freq_1) * k_ptr[((((((iterator * 1536) + (lz_ly_fused_0 * 256)) + (L_kv_base * 96)) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + lz_ly_fused_3_s)]) + (sinf(freq_1) * condval_3));
              } else {
                condval_2 = k_ptr[((((((iterator * 1536) + (lz_ly_fused_0 * 256)) + (L_kv_base * 96)) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + lz_ly_fused_3_s)];
              }
              K_smem_ptr[((((lz_ly_fused_0 * 256) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + lz_ly_fused_3_s)] = condval_2;
              V_smem_ptr[((((lz_ly_fused_0 * 256) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + lz_ly_fused_3_s)] = v_ptr[((((((iterator * 1536) + (lz_ly_fused_0 * 256)) + (L_kv_base * 96)) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + lz_ly_fused_3_s)];
            } else {
              K_smem_ptr[((((lz_ly_fused_0 * 256) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + lz_ly_fused_3_s)] = 0x0p+0f/*0.000000e+00*/;
              V_smem_ptr[((((lz_ly_fused_0 * 256) + (((int)threadIdx.y) * 64)) + (((int)threadIdx.x) * 2)) + lz_ly_fused_3_s)] = 0x0p+0f/*0.000000e+00*/;  // <-- the fault is here
            }
          }
        }
        __syncthreads();
        for (int lj_1_init = 0; lj_1_init < 2; ++lj_1_init) {
          S_local_ptr[lj_1_init] = 0x0p+0f/*0.000000e+00*/;
        }
        for (int lk_0 = 0; lk_0 < 12; ++lk_0) {
          for (int lj_1_1 = 0; lj_1_1 < 2; ++lj_1_1) {
            for (int lk_1 = 0; lk_1 < 8; ++lk_1) {
              int cse_v15 = (lk_0 * 8);
              S_local_ptr[lj_1_1] = (S_local_ptr[lj_1_1] + (((Q_smem_ptr[((((((int)threadIdx.y) * 384) + ((((int)threadIdx.x) >> 3) * 96)) + (lk_0 * 8)) + lk_1)] * K_smem_ptr[(((((((int)threadIdx.x) & 7) * 192) + (lj_1_1 * 96)) + (lk_0 * 8)) + lk_1)]) * sm_scale) * 0x1.71547652b82fep+0f/*1.442695e+00*/));
            }
          }
        }
        __syncthreads();
        int cse_v21 = ((((int)threadIdx.y) * 64) + (((int)threadIdx.x) * 2));
        for (int lj_1_2 = 0; lj_1_2 < 2; ++lj_1_2) {
          K_smem_ptr[(((((int)threadIdx.y) * 64) + (((int)threadIdx.x) * 2)) + lj_1_2)] = S_local_ptr[lj_1_2];
        }
        __syncthreads();
        int row_1 = ((((int)threadIdx.y) * 32) + ((int)threadIdx.x));
        int cse_v16 = (b_idx_1 + mn_indptr_elem_offset);
        int cse_v17 = (iterator * 32);
        int cse_v23 = ((b_idx_1 + mn_indptr_elem_offset) + 1);
        int cse_v25 = ((((int)threadIdx.y) * 512) + (((int)threadIdx.x) * 16));
        int cse_v31 = (((((int)threadIdx.y) * 32) + LH_start) + ((int)threadIdx.x));
        int cse_v32 = (((((int)threadIdx.y) * 64) + (LH_start * 2)) + (((int)threadIdx.x) * 2));
        if (((((int)threadIdx.y) * 2) + (((int)threadIdx.x) >> 4)) < 1) {
          m_prev_ptr[0] = m_smem_ptr[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))];
          m_new_ptr[0] = m_smem_ptr[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))];
          int row_ = (((((int)threadIdx.y) * 32) + LH_start) + ((int)threadIdx.x));
          for (int j = 0; j < 16; ++j) {
            int cse_v22 = ((iterator * 16) + j);
            int cse_v24 = ((iterator * 32) + (j * 2));
            if ((((iterator * 16) + j) < kv_chunk_len_ptr[0]) && ((((iterator * 16) + j) < ((kv_chunk_len_ptr[0] + mn_indptr_ptr[(b_idx_1 + mn_indptr_elem_offset)]) - mn_indptr_ptr[((b_idx_1 + mn_indptr_elem_offset) + 1)])) || ((mask_ptr[(((((iterator * 32) + (mn_indptr_ptr[((b_idx_1 + mn_indptr_elem_offset) + 1)] * 2)) + (j * 2)) + mask_elem_offset) - (kv_chunk_len_ptr[0] * 2))] <= mask_ptr[(((((((((int)threadIdx.y) * 64) + (mn_indptr_ptr[((b_idx_1 + mn_indptr_elem_offset) + 1)] * 2)) + (q_indptr_ptr[(b_idx_1 + q_indptr_elem_offset)] * 2)) + (LH_start * 2)) + (((int)threadIdx.x) * 2)) + mask_elem_offset) - (q_indptr_ptr[((b_idx_1 + q_indptr_elem_offset) + 1)] * 2))]) && (mask_ptr[(((((((((int)threadIdx.y) * 64) + (mn_indptr_ptr[((b_idx_1 + mn_indptr_elem_offset) + 1)] * 2)) + (q_indptr_ptr[(b_idx_1 + q_indptr_elem_offset)] * 2)) + (LH_start * 2)) + (((int)threadIdx.x) * 2)) + mask_elem_offset) - (q_indptr_ptr[((b_idx_1 + q_indptr_elem_offset) + 1)] * 2))] < mask_ptr[((((((iterator * 32) + (mn_indptr_ptr[((b_idx_1 + mn_indptr_elem_offset) + 1)] * 2)) + (j * 2)) + mask_elem_offset) + 1) - (kv_chunk_len_ptr[0] * 2))])))) {
              m_new_ptr[0] = max(m_new_ptr[0], K_smem_ptr[(((((int)threadIdx.y) * 512) + (((int)threadIdx.x) * 16)) + j)]);
            }
          }
          d_new_ptr[0] = (d_smem_ptr[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))] * exp2f((m_prev_ptr[0] - m_new_ptr[0])));
        }
        int row_2 = ((((int)threadIdx.y) * 32) + ((int)threadIdx.x));
        for (int j_1 = 0; j_1 < 16; ++j_1) {
          __syncthreads();
          if (((((int)threadIdx.y) * 2) + (((int)threadIdx.x) >> 4)) < 1) {
            int row__1 = (((((int)threadIdx.y) * 32) + LH_start) + ((int)threadIdx.x));
            int cse_v26 = ((iterator * 16) + j_1);
            int cse_v27 = ((iterator * 32) + (j_1 * 2));
            int cse_v33 = (((((int)threadIdx.y) * 512) + (((int)threadIdx.x) * 16)) + j_1);
            if ((((iterator * 16) + j_1) < kv_chunk_len_ptr[0]) && ((((iterator * 16) + j_1) < ((kv_chunk_len_ptr[0] + mn_indptr_ptr[(b_idx_1 + mn_indptr_elem_offset)]) - mn_indptr_ptr[((b_idx_1 + mn_indptr_elem_offset) + 1)])) || ((mask_ptr[(((((iterator * 32) + (mn_indptr_ptr[((b_idx_1 + mn_indptr_elem_offset) + 1)] * 2)) + (j_1 * 2)) + mask_elem_offset) - (kv_chunk_len_ptr[0] * 2))] <= mask_ptr[(((((((((int)threadIdx.y) * 64) + (mn_indptr_ptr[((b_idx_1 + mn_indptr_elem_offset) + 1)] * 2)) + (q_indptr_ptr[(b_idx_1 + q_indptr_elem_offset)] * 2)) + (LH_start * 2)) + (((int)threadIdx.x) * 2)) + mask_elem_offset) - (q_indptr_ptr[((b_idx_1 + q_indptr_elem_offset) + 1)] * 2))]) && (mask_ptr[(((((((((int)threadIdx.y) * 64) + (mn_indptr_ptr[((b_idx_1 + mn_indptr_elem_offset) + 1)] * 2)) + (q_indptr_ptr[(b_idx_1 + q_indptr_elem_offset)] * 2)) + (LH_start * 2)) + (((int)threadIdx.x) * 2)) + mask_elem_offset) - (q_indptr_ptr[((b_idx_1 + q_indptr_elem_offset) + 1)] * 2))] < mask_ptr[((((((iterator * 32) + (mn_indptr_ptr[((b_idx_1 + mn_indptr_elem_offset) + 1)] * 2)) + (j_1 * 2)) + mask_elem_offset) + 1) - (kv_chunk_len_ptr[0] * 2))])))) {
              K_smem_ptr[(((((int)threadIdx.y) * 512) + (((int)threadIdx.x) * 16)) + j_1)] = exp2f((K_smem_ptr[(((((int)threadIdx.y) * 512) + (((int)threadIdx.x) * 16)) + j_1)] - m_new_ptr[0]));
            } else {
              K_smem_ptr[(((((int)threadIdx.y) * 512) + (((int)threadIdx.x) * 16)) + j_1)] = exp2f((-0x1.86ap+15f/*-5.000000e+04*/ - m_new_ptr[0]));
            }
          }
        }
        int row_3 = ((((int)threadIdx.y) * 32) + ((int)threadIdx.x));
        __syncthreads();
        if (((((int)threadIdx.y) * 2) + (((int)threadIdx.x) >> 4)) < 1) {
          for (int j_2 = 0; j_2 < 16; ++j_2) {
            d_new_ptr[0] = (d_new_ptr[0] + K_smem_ptr[(((((int)threadIdx.y) * 512) + (((int)threadIdx.x) * 16)) + j_2)]);
          }
          m_smem_ptr[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))] = m_new_ptr[0];
          d_smem_ptr[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))] = d_new_ptr[0];
          m_prev_smem_ptr[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))] = m_prev_ptr[0];
        }
        __syncthreads();
        for (int li_1_init = 0; li_1_init < 3; ++li_1_init) {
          for (int lj_1_init_1 = 0; lj_1_init_1 < 4; ++lj_1_init_1) {
            int cse_v38 = (((((((int)threadIdx.y) * 4) + (((int)threadIdx.x) >> 3)) / 3) * 3) + li_1_init);
            if (((((((((int)threadIdx.y) * 4) + (((int)threadIdx.x) >> 3)) / 3) * 3) + li_1_init) < 16) && (((((int)threadIdx.y) * 2) + (((int)threadIdx.x) >> 4)) < 9)) {
              int cse_v28 = ((li_1_init * 4) + lj_1_init_1);
              O_local_ptr[((li_1_init * 4) + lj_1_init_1)] = (O_local_ptr[((li_1_init * 4) + lj_1_init_1)] * exp2f((m_prev_smem_ptr[(((((((int)threadIdx.y) * 4) + (((int)threadIdx.x) >> 3)) / 3) * 3) + li_1_init)] - m_smem_ptr[(((((((int)threadIdx.y) * 4) + (((int)threadIdx.x) >> 3)) / 3) * 3) + li_1_init)])));
            }
          }
        }
        for (int lk_0_1 = 0; lk_0_1 < 2; ++lk_0_1) {
          for (int lk_1_1 = 0; lk_1_1 < 8; ++lk_1_1) {
            for (int li_1_1 = 0; li_1_1 < 3; ++li_1_1) {
              for (int lj_1_3 = 0; lj_1_3 < 4; ++lj_1_3) {
                if (((((((((int)threadIdx.y) * 4) + (((int)threadIdx.x) >> 3)) / 3) * 3) + li_1_1) < 16) && (((((int)threadIdx.y) * 2) + (((int)threadIdx.x) >> 4)) < 9)) {
                  int cse_v29 = ((li_1_1 * 4) + lj_1_3);
                  O_local_ptr[((li_1_1 * 4) + lj_1_3)] = (O_local_ptr[((li_1_1 * 4) + lj_1_3)] + (K_smem_ptr[(((((((((int)threadIdx.y) * 4) + (((int)threadIdx.x) >> 3)) / 3) * 48) + (li_1_1 * 16)) + (lk_0_1 * 8)) + lk_1_1)] * V_smem_ptr[((((lk_0_1 * 768) + (lk_1_1 * 96)) + ((((((int)threadIdx.y) * 32) + ((int)threadIdx.x)) % 24) * 4)) + lj_1_3)]));
                }
              }
            }
          }
        }
      }
      for (int li_1_2 = 0; li_1_2 < 3; ++li_1_2) {
        for (int lj_1_4 = 0; lj_1_4 < 4; ++lj_1_4) {
          int cse_v39 = (((((((int)threadIdx.y) * 4) + (((int)threadIdx.x) >> 3)) / 3) * 3) + li_1_2);
          if (((((((((int)threadIdx.y) * 4) + (((int)threadIdx.x) >> 3)) / 3) * 3) + li_1_2) < 16) && (((((int)threadIdx.y) * 2) + (((int)threadIdx.x) >> 4)) < 9)) {
            int cur_L_2 = (((((((((int)threadIdx.y) * 4) + (((int)threadIdx.x) >> 3)) / 3) * 3) + q_indptr_ptr[(b_idx_1 + q_indptr_elem_offset)]) + LH_start) + li_1_2);
            int cur_H_qo_1 = 0;
            if (cur_L_2 < q_indptr_ptr[((b_idx_1 + q_indptr_elem_offset) + 1)]) {
              output_ptr[(((cur_L_2 * 96) + ((((((int)threadIdx.y) * 32) + ((int)threadIdx.x)) % 24) * 4)) + lj_1_4)] = (O_local_ptr[((li_1_2 * 4) + lj_1_4)] / d_smem_ptr[(((((((int)threadIdx.y) * 4) + (((int)threadIdx.x) >> 3)) / 3) * 3) + li_1_2)]);
            }
          }
        }
      }
      if (((((int)threadIdx.y) * 2) + (((int)threadIdx.x) >> 4)) < 1) {
        int cur_L_3 = ((((((int)threadIdx.y) * 32) + q_indptr_ptr[(b_idx_1 + q_indptr_elem_offset)]) + LH_start) + ((int)threadIdx.x));
        int cur_H_qo_2 = 0;
        if (cur_L_3 < q_indptr_ptr[((b_idx_1 + q_indptr_elem_offset) + 1)]) {
          lse_ptr[cur_L_3] = (m_smem_ptr[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))] + log2f(d_smem_ptr[((((int)threadIdx.y) * 32) + ((int)threadIdx.x))]));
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
    0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0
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
    -0.03125, -1.0625, -1.125, 1.421875, 0.515625, 1.796875, 0.0625, 1.3125, 1.1875, 0.671875,
    -1.640625, -1.78125, -0.4375, -1.34375, 0.390625, -1.640625, -1.59375, -0.265625, -1.90625,
    -1.71875, 1.171875, -1.625, -1.84375, 0.59375, 0.25, -0.1875, 0.40625, -1.625, 0.34375,
    -1.171875, -0.9375, 1.171875, 0.125, -1.765625, -0.3125, -0.40625, 1.203125, 0.515625, -1.375
};
const double slack_output[] = {
    0.00020018812210764736, 0.0002000949898501858, 0.0002000335225602612, 0.00020006146223749965,
    0.0002001657703658566, 0.0002000763633986935, 0.00020014528126921505, 0.00020004842372145504,
    0.00020020116062369198, 0.00020001862139906734, 0.00020018812210764736, 0.00020008008868899196,
    0.0002002272376557812, 0.0002000875392695889, 0.0002000223466893658, 0.0002002141991397366,
    0.00020018625946249813, 0.00020016204507555813, 0.00020015831978525966, 0.00020010802836623043,
    0.00020017694623675197, 0.0002002272376557812, 0.00020021606178488582, 0.00020008008868899196,
    0.0002000465610763058, 0.00020021606178488582, 0.00020017694623675197, 0.00020022351236548275,
    0.00020010244043078274, 0.00020003911049570888, 0.00020007822604384273, 0.00020005959959235042,
    0.00020005401165690273, 0.00020001862139906734, 0.00020021792443003505, 0.00020018067152705044,
    0.00020021606178488582, 0.00020020674855913967, 0.00020010244043078274, 0.00020007822604384273,
    0.0002000167587539181, 0.00020015273184981197, 0.0002000707754632458, 0.00020004842372145504,
    0.0002001657703658566, 0.00020011734159197658, 0.00020018067152705044, 0.00020013410539831966,
    0.0002001005777856335, 0.00020003724785055965, 0.00020003911049570888, 0.00020016949565615505,
    0.00020006332488264889, 0.00020012851746287197, 0.00020001489610876888, 0.00020016390772070736,
    0.00020012106688227504, 0.0002000037202378735, 0.00020012665481772274, 0.00020013410539831966,
    0.00020016949565615505, 0.00020006146223749965, 0.0002002141991397366, 0.00020000744552817196,
    0.00020015645714011043, 0.00020014155597891659, 0.00020008008868899196, 0.00020019557268824428,
    0.00020021233649458736, 0.0002000521490117535, 0.0002001601824304089, 0.0002000465610763058,
    0.00020019557268824428, 0.0002001899847527966, 0.00020003165991511196, 0.0002002272376557812,
    0.00020020488591399044, 0.00020013969333376735, 0.00020019371004309505, 0.00020021978707518429,
    0.0002000707754632458, 0.00020002979726996273, 0.0002000223466893658, 0.00020004842372145504,
    0.00020019371004309505, 0.00020004097314085811, 0.00020013969333376735, 0.0002001117536565289,
    0.00020013969333376735, 0.00020001489610876888, 0.00020021047384943813, 0.00020003724785055965,
    0.00020004842372145504, 0.00020014341862406582, 0.00020006146223749965, 0.00020016390772070736
};

const double expected_lse[] = {
    2.6394357681274414
};
const double slack_lse[] = {
    0.000200314651010558
};

}  // namespace host

int main(int argc, char** argv) {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_q = host::input<float>(96, 0, -128, 128, 1, 64);
  auto d_q_indptr = host::given<int32_t>(host::given_q_indptr);
  auto d_k = host::input<float>(96, 2, -128, 128, 1, 64);
  auto d_v = host::input<float>(96, 3, -128, 128, 1, 64);
  auto d_kv_indptr = host::given<int32_t>(host::given_kv_indptr);
  auto d_q_rope_position = host::given<int32_t>(host::given_q_rope_position);
  auto d_mn_indptr = host::given<int32_t>(host::given_mn_indptr);
  auto d_mask = host::given<int32_t>(host::given_mask);
  auto d_output = host::allocate<float>(96);
  auto d_lse = host::allocate<float>(1);
  host::launch(main_kernel, dim3(16, 1, 1), dim3(32, 5, 1), 0, d_k, d_kv_indptr, d_lse, d_mask, d_mn_indptr, d_output, d_q, d_q_indptr, d_q_rope_position, d_v, int32_t(2), int32_t(0), int32_t(0), int32_t(0), int32_t(0), int32_t(0), float(1), float(10000), int32_t(0), float(0.10206207261596575));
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
