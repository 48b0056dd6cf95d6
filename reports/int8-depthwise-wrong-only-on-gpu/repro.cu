// NVRTC: gives a wrong output, in a schedule with decompose_reduction and vthread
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
extern "C" __global__ void __launch_bounds__(2) main_kernel(int* __restrict__ DepthwiseConv2d_ptr, signed char* __restrict__ data_ptr, signed char* __restrict__ weight_ptr);
extern "C" __global__ void __launch_bounds__(2) main_kernel(int* __restrict__ DepthwiseConv2d_ptr, signed char* __restrict__ data_ptr, signed char* __restrict__ weight_ptr) {
  __shared__ alignas(64) signed char PaddedInput_shared_ptr[252];
  __shared__ alignas(64) signed char weight_shared_ptr[120];
  alignas(64) signed char PaddedInput_shared_local_ptr[180];
  alignas(64) signed char weight_shared_local_ptr[120];
  alignas(64) int DepthwiseConv2d_local_ptr[24];
  int cse_v1 = (((int)blockIdx.x) * 2);
  for (int ax1 = 0; ax1 < 4; ++ax1) {
    for (int ax2 = 0; ax2 < 9; ++ax2) {
      for (int ax3 = 0; ax3 < 7; ++ax3) {
        int cse_v2 = (((int)blockIdx.x) * 4);
        int cse_v3 = (ax1 * 63);
        int cse_v4 = (ax2 * 7);
        signed char condval;
        if ((1 <= ((((int)blockIdx.x) * 2) + (ax3 >> 1))) && (((((int)blockIdx.x) * 4) + ax3) < 9)) {
          condval = data_ptr[((((((((int)blockIdx.z) * 252) + (ax1 * 63)) + (ax2 * 7)) + (((int)blockIdx.x) * 4)) + ax3) - 2)];
        } else {
          condval = (signed char)0;
        }
        PaddedInput_shared_ptr[(((ax1 * 63) + (ax2 * 7)) + ax3)] = condval;
      }
    }
  }
  for (int ax0 = 0; ax0 < 4; ++ax0) {
    for (int ax1_1 = 0; ax1_1 < 2; ++ax1_1) {
      for (int ax2_1 = 0; ax2_1 < 3; ++ax2_1) {
        for (int ax3_1 = 0; ax3_1 < 5; ++ax3_1) {
          int cse_v10 = ((((ax0 * 30) + (ax1_1 * 15)) + (ax2_1 * 5)) + ax3_1);
          weight_shared_ptr[((((ax0 * 30) + (ax1_1 * 15)) + (ax2_1 * 5)) + ax3_1)] = weight_ptr[((((ax0 * 30) + (ax1_1 * 15)) + (ax2_1 * 5)) + ax3_1)];
        }
      }
    }
  }
  __syncthreads();
  for (int ax1_2 = 0; ax1_2 < 4; ++ax1_2) {
    for (int ax2_2 = 0; ax2_2 < 3; ++ax2_2) {
      for (int ax3_2 = 0; ax3_2 < 5; ++ax3_2) {
        int cse_v8 = (((ax1_2 * 15) + (ax2_2 * 5)) + ax3_2);
        int cse_v11 = ((((ax1_2 * 63) + (ax2_2 * 7)) + (((int)threadIdx.x) * 2)) + ax3_2);
        PaddedInput_shared_local_ptr[(((ax1_2 * 15) + (ax2_2 * 5)) + ax3_2)] = PaddedInput_shared_ptr[((((ax1_2 * 63) + (ax2_2 * 7)) + (((int)threadIdx.x) * 2)) + ax3_2)];
        PaddedInput_shared_local_ptr[((((ax1_2 * 15) + (ax2_2 * 5)) + ax3_2) + 60)] = PaddedInput_shared_ptr[(((((ax1_2 * 63) + (ax2_2 * 7)) + (((int)threadIdx.x) * 2)) + ax3_2) + 21)];
        PaddedInput_shared_local_ptr[((((ax1_2 * 15) + (ax2_2 * 5)) + ax3_2) + 120)] = PaddedInput_shared_ptr[(((((ax1_2 * 63) + (ax2_2 * 7)) + (((int)threadIdx.x) * 2)) + ax3_2) + 42)];
      }
    }
  }
  for (int ax0_1 = 0; ax0_1 < 4; ++ax0_1) {
    for (int ax1_3 = 0; ax1_3 < 2; ++ax1_3) {
      for (int ax2_3 = 0; ax2_3 < 3; ++ax2_3) {
        for (int ax3_3 = 0; ax3_3 < 5; ++ax3_3) {
          int cse_v12 = ((((ax0_1 * 30) + (ax1_3 * 15)) + (ax2_3 * 5)) + ax3_3);
          weight_shared_local_ptr[((((ax0_1 * 30) + (ax1_3 * 15)) + (ax2_3 * 5)) + ax3_3)] = weight_shared_ptr[((((ax0_1 * 30) + (ax1_3 * 15)) + (ax2_3 * 5)) + ax3_3)];
        }
      }
    }
  }
  for (int c_3 = 0; c_3 < 8; ++c_3) {
    DepthwiseConv2d_local_ptr[c_3] = 0;
    int cse_v5 = (c_3 + 8);
    DepthwiseConv2d_local_ptr[(c_3 + 8)] = 0;
    int cse_v6 = (c_3 + 16);
    DepthwiseConv2d_local_ptr[(c_3 + 16)] = 0;
    for (int di = 0; di < 3; ++di) {
      for (int dj = 0; dj < 5; ++dj) {
        int cse_v7 = (di * 5);
        int cse_v9 = (((c_3 * 15) + (di * 5)) + dj);
        int cse_v13 = ((((c_3 >> 1) * 15) + (di * 5)) + dj);
        DepthwiseConv2d_local_ptr[c_3] = (DepthwiseConv2d_local_ptr[c_3] + (((int)PaddedInput_shared_local_ptr[((((c_3 >> 1) * 15) + (di * 5)) + dj)]) * ((int)weight_shared_local_ptr[(((c_3 * 15) + (di * 5)) + dj)])));
        DepthwiseConv2d_local_ptr[(c_3 + 8)] = (DepthwiseConv2d_local_ptr[(c_3 + 8)] + (((int)PaddedInput_shared_local_ptr[(((((c_3 >> 1) * 15) + (di * 5)) + dj) + 60)]) * ((int)weight_shared_local_ptr[(((c_3 * 15) + (di * 5)) + dj)])));
        DepthwiseConv2d_local_ptr[(c_3 + 16)] = (DepthwiseConv2d_local_ptr[(c_3 + 16)] + (((int)PaddedInput_shared_local_ptr[(((((c_3 >> 1) * 15) + (di * 5)) + dj) + 120)]) * ((int)weight_shared_local_ptr[(((c_3 * 15) + (di * 5)) + dj)])));
      }
    }
  }
  for (int ax1_4 = 0; ax1_4 < 8; ++ax1_4) {
    int cse_v14 = ((((((int)blockIdx.z) * 96) + (ax1_4 * 12)) + (((int)blockIdx.x) * 2)) + ((int)threadIdx.x));
    DepthwiseConv2d_ptr[((((((int)blockIdx.z) * 96) + (ax1_4 * 12)) + (((int)blockIdx.x) * 2)) + ((int)threadIdx.x))] = DepthwiseConv2d_local_ptr[ax1_4];
    DepthwiseConv2d_ptr[(((((((int)blockIdx.z) * 96) + (ax1_4 * 12)) + (((int)blockIdx.x) * 2)) + ((int)threadIdx.x)) + 4)] = DepthwiseConv2d_local_ptr[(ax1_4 + 8)];
    DepthwiseConv2d_ptr[(((((((int)blockIdx.z) * 96) + (ax1_4 * 12)) + (((int)blockIdx.x) * 2)) + ((int)threadIdx.x)) + 8)] = DepthwiseConv2d_local_ptr[(ax1_4 + 16)];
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

const double expected_DepthwiseConv2d[] = {
    -26575, -18396, -14261, -10565, -25287, 15518, -42027, -3004, 5414, -34068, -20942, -2861,
    -25236, 9514, 3631, 6938, -8544, 12661, -20731, -13149, -9465, 2399, 8717, 6836, -9825, 2080,
    -14834, 1811, 14160, 28212, 32, -7016, 7593, 22048, 18758, 23136, 20141, -21777, -25606, -2978,
    18373, 34029, 25794, -7693, 14395, 12916, 36865, 20812, -4448, 6611, -17671, -22848, 8756,
    10987, -2013, -26203, -1175, -14298, -1772, 22637, 11600, -25797, -482, 7496, -15136, -7505,
    3972, 10600, -2906, -3260, -24839, 7062, -11682, -27543, -17467, 20160, 11949, -15133, 16541,
    1951, 10003, 12176, 15772, 2970, 5985, 35452, 39501, 2377, -20696, -10704, -12563, -13091,
    17168, -12604, -31759, -5735, 16384, -21688, 29149, 36332, 1430, 42464, -5623, 6066, 36449,
    -1426, -12222, 15311, -5172, -18219, 45267, 19837, 25517, 34804, 15232, 12034, 7432, -10115,
    13333, 1074, 23312, -18087, -18709, 8186, 9114, -30479, -24205, -11027, -13895, -5478, 37450,
    26480, 33037, 8733, -9059, -11227, 21980, -10925, 2675, -27458, 8510, -2849, 34878, 13177,
    -43972, -11879, -16044, -9465, 4090, 21730, -18197, -2712, -5554, -4189, -10345, 2798, 23571,
    10696, 7988, 9479, 9654, 17570, -12191, 30740, 612, 42858, 22788, 34215, 9725, 8222, -8887,
    -28992, 8958, -10320, -9682, -12229, -3652, -2072, -27713, 16201, 20284, -11907, 11073, 10638,
    3311, 12163, 3301, 18322, 7712, -32561, -3950, -8824, -3158, -2766, 7615, 42279, 28334, 3138,
    18383, -16821, 7743, -7343, -27985, 9551, 3893, -11402, -11362, -15633, 9133, -32111, 8394,
    -2036, 16063, 9258, -1444, 1393, -5818, -19582, 24026, 4539, 494, -8472, -17399, -3836, -25732,
    -13300, 24558, 7766, -7965, -44278, -6322, -24353, 14108, -5601, -5132, 544, 1419, -15623,
    41124, 1755, -27971, 8939, -8077, -16782, -18728, 33681, -476, -10378, 924, 23555, 8148, 14927,
    -4135, -23153, -38358, 325, -2175, -15560, -50755, -16795, 3955, 21554, 1116, 14578, 7644,
    29732, 3675, 3048, -18023, 4777, 24414, 27764, 1216, -48768, -7045, 18776, 6272, 15637, 2365,
    5457, 25273, 44158, -6328, -11160, -18361, 39905, 2716, -20669
};

}  // namespace host

int main() {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_data = host::input<int8_t>(756, 0, -127, 127, 1);
  auto d_weight = host::input<int8_t>(120, 1, -127, 127, 1);
  auto d_DepthwiseConv2d = host::allocate<int32_t>(288);
  host::launch(main_kernel, dim3(2, 1, 3), dim3(2, 1, 1), 0, d_DepthwiseConv2d, d_data, d_weight);
  host::check(cudaDeviceSynchronize());
  if (host::differs("DepthwiseConv2d", d_DepthwiseConv2d, host::expected_DepthwiseConv2d, 0, 1)) return 1;
  puts("the output is right");
  puts("not tested: a GPU need not show this fault, and this one did not");
  return 125;
}
