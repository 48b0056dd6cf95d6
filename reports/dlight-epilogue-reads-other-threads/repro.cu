// Plain R.nn.conv2d of (1, 24, 7, 7) by (12, 8, 1, 1) with R.add silently gives wrong results on CUDA (dlight.gpu.Reduction)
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
extern "C" __global__ void __launch_bounds__(112) fused_conv2d_add_kernel(float* __restrict__ T_add_intermediate_ptr, float* __restrict__ x0_ptr, float* __restrict__ x1_ptr, float* __restrict__ x2_ptr);
extern "C" __global__ void __launch_bounds__(112) fused_conv2d_add_kernel(float* __restrict__ T_add_intermediate_ptr, float* __restrict__ x0_ptr, float* __restrict__ x1_ptr, float* __restrict__ x2_ptr) {
  alignas(64) float group_conv2d_nchw_intermediate_rf_local_ptr[4];
  alignas(64) float group_conv2d_nchw_intermediate_local_ptr[28];
  __shared__ alignas(64) float red_buf0_ptr[112];
  for (int ax0_1_init = 0; ax0_1_init < 4; ++ax0_1_init) {
    group_conv2d_nchw_intermediate_rf_local_ptr[ax0_1_init] = 0x0p+0f/*0.000000e+00*/;
  }
  int cse_v1 = (((int)blockIdx.x) / 7);
  int cse_v3 = ((((int)blockIdx.x) % 7) * 7);
  for (int ax0_1 = 0; ax0_1 < 4; ++ax0_1) {
    if (((int)threadIdx.y) < 8) {
      group_conv2d_nchw_intermediate_rf_local_ptr[ax0_1] = (group_conv2d_nchw_intermediate_rf_local_ptr[ax0_1] + (x0_ptr[(((((((int)blockIdx.x) / 7) * 392) + (((int)threadIdx.y) * 49)) + ((((int)blockIdx.x) % 7) * 7)) + ((int)threadIdx.x))] * x1_ptr[((((((int)blockIdx.x) / 7) * 32) + (ax0_1 * 8)) + ((int)threadIdx.y))]));
    }
  }
  int cse_v2 = (((int)threadIdx.x) * 4);
  int cse_v4 = ((((int)blockIdx.x) / 7) * 28);
  int cse_v5 = ((((int)blockIdx.x) / 7) * 4);
  int cse_v8 = (min(((((int)blockIdx.x) / 7) * 4), (((((int)blockIdx.x) / 7) * 4) + ((((int)threadIdx.x) * 4) / 7))) * 7);
  for (int ax1_1 = 0; ax1_1 < 4; ++ax1_1) {
    __syncthreads();
    ((volatile float*)red_buf0_ptr)[((((int)threadIdx.x) * 16) + ((int)threadIdx.y))] = group_conv2d_nchw_intermediate_rf_local_ptr[ax1_1];
    __syncthreads();
    if (((int)threadIdx.y) < 8) {
      ((volatile float*)red_buf0_ptr)[((((int)threadIdx.x) * 16) + ((int)threadIdx.y))] = (((volatile float*)red_buf0_ptr)[((((int)threadIdx.x) * 16) + ((int)threadIdx.y))] + ((volatile float*)red_buf0_ptr)[(((((int)threadIdx.x) * 16) + ((int)threadIdx.y)) + 8)]);
    }
    __syncthreads();
    if (((int)threadIdx.y) < 4) {
      ((volatile float*)red_buf0_ptr)[((((int)threadIdx.x) * 16) + ((int)threadIdx.y))] = (((volatile float*)red_buf0_ptr)[((((int)threadIdx.x) * 16) + ((int)threadIdx.y))] + ((volatile float*)red_buf0_ptr)[(((((int)threadIdx.x) * 16) + ((int)threadIdx.y)) + 4)]);
    }
    __syncthreads();
    if (((int)threadIdx.y) < 2) {
      ((volatile float*)red_buf0_ptr)[((((int)threadIdx.x) * 16) + ((int)threadIdx.y))] = (((volatile float*)red_buf0_ptr)[((((int)threadIdx.x) * 16) + ((int)threadIdx.y))] + ((volatile float*)red_buf0_ptr)[(((((int)threadIdx.x) * 16) + ((int)threadIdx.y)) + 2)]);
    }
    __syncthreads();
    if (((int)threadIdx.y) < 1) {
      ((volatile float*)red_buf0_ptr)[((((int)threadIdx.x) * 16) + ((int)threadIdx.y))] = (((volatile float*)red_buf0_ptr)[((((int)threadIdx.x) * 16) + ((int)threadIdx.y))] + ((volatile float*)red_buf0_ptr)[(((((int)threadIdx.x) * 16) + ((int)threadIdx.y)) + 1)]);
    }
    __syncthreads();
    group_conv2d_nchw_intermediate_local_ptr[(((((((int)blockIdx.x) / 7) * 28) + (ax1_1 * 7)) + ((int)threadIdx.x)) - (min(((((int)blockIdx.x) / 7) * 4), (((((int)blockIdx.x) / 7) * 4) + ((((int)threadIdx.x) * 4) / 7))) * 7))] = ((volatile float*)red_buf0_ptr)[(((int)threadIdx.x) * 16)];
  }
  for (int ax0_ax1_ax2_fused_1 = 0; ax0_ax1_ax2_fused_1 < 4; ++ax0_ax1_ax2_fused_1) {
    if (((int)threadIdx.y) == 0) {
      int cse_v6 = ((((int)threadIdx.x) * 4) + ax0_ax1_ax2_fused_1);
      int cse_v7 = (((((int)threadIdx.x) * 4) + ax0_ax1_ax2_fused_1) / 7);
      T_add_intermediate_ptr[(((((((int)blockIdx.x) / 7) * 196) + ((((((int)threadIdx.x) * 4) + ax0_ax1_ax2_fused_1) / 7) * 49)) + ((((int)blockIdx.x) % 7) * 7)) + (((((int)threadIdx.x) * 4) + ax0_ax1_ax2_fused_1) % 7))] = (group_conv2d_nchw_intermediate_local_ptr[(((((((int)blockIdx.x) / 7) * 28) + (((int)threadIdx.x) * 4)) + ax0_ax1_ax2_fused_1) - (min(((((int)blockIdx.x) / 7) * 4), (((((int)blockIdx.x) / 7) * 4) + ((((int)threadIdx.x) * 4) / 7))) * 7))] + x2_ptr[(((((int)blockIdx.x) / 7) * 4) + (((((int)threadIdx.x) * 4) + ax0_ax1_ax2_fused_1) / 7))]);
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
    15, 29, 136, -110, 17, -147, -19, -211, 64, 61, -157, -90, -214, -117, -67, 113, -80, -47, 140,
    -137, 185, 0, 174, -114, 53, 112, 24, 190, -90, 132, 36, -124, -65, -27, -82, 111, -49, 96, -18,
    133, -94, 135, -102, -89, 158, -146, -89, 23, -234, -200, 27, -18, -86, 80, -204, -26, -127,
    -17, 2, 70, -145, -66, -54, 88, -4, 22, -58, -103, -73, -54, 81, 15, -124, -79, -52, -57, 54,
    -23, -55, 104, 5, 21, 43, 99, -124, -52, 132, -50, 70, -206, -69, -127, -116, -44, -138, -54,
    25, 4, 74, -44, 72, 19, -23, -81, -36, -141, 145, 35, -64, -52, -96, -32, 19, 84, -67, 87, 74,
    -123, 75, 7, -7, -9, -76, 50, -28, 107, -76, 146, -67, -151, 23, 20, 20, 81, -82, 76, -114, 86,
    -142, 55, -111, -94, 55, -85, -20, 133, -64, 24, -24, 36, 76, -77, -17, -45, 17, 61, -71, 56,
    -115, 104, -131, 101, -10, 85, 62, -182, 8, -70, 28, -103, 44, -187, -54, -67, 17, 24, -38, 1,
    -24, 101, -184, 88, -20, 82, -215, 36, -131, -105, -137, 24, -35, -32, 121, -49, -65, 143, -84,
    -47, -4, 57, -106, 124, 82, 0, 3, 75, -110, -15, -3, 82, 1, -57, -45, -109, 11, -10, -77, 174,
    -161, -20, -27, 144, 34, 128, -110, 12, -77, -93, -91, -26, 25, 45, 79, 74, -62, 66, -68, -38,
    -31, -100, -80, 47, -111, 119, 13, 47, 36, 172, 39, 278, 47, 52, -36, -70, -82, -203, 72, -120,
    -59, -62, 84, 135, -87, 38, -12, -106, -4, 80, -129, 166, -8, -180, -177, 85, 128, 226, -82,
    -89, -51, -55, -182, -75, -5, -150, 93, 50, 99, 70, 126, 115, 78, 82, -6, -55, 100, 48, 23, -77,
    -50, 19, 21, -52, 36, 86, 110, 46, -34, -49, 178, 9, 39, 110, -9, -25, 6, -59, -20, 3, -2, 39,
    29, -90, -111, -99, -128, -15, 27, -111, -14, -50, 24, -57, 28, -89, 19, -43, 32, -18, -56, -94,
    -193, -82, -78, -150, -11, 5, 207, 50, 125, 131, 84, -21, -34, -241, 6, 92, 56, -143, 21, -65,
    -241, 52, 6, -99, 245, -85, -104, 44, 60, 1, 170, 20, 124, 104, -20, -116, 119, 22, 95, -58,
    104, -124, 224, -122, 43, 18, 9, 19, 149, 97, 157, -11, -211, -1, 67, 25, 81, 47, 0, -10, 192,
    18, 74, -72, 32, 108, 26, 172, 146, -202, -87, -16, -54, -60, 3, 62, 19, -120, 11, -61, 52, -21,
    -106, -88, 52, -89, -191, -96, -45, 173, -8, -20, -38, 13, -77, -277, 45, -49, -76, -54, -60,
    56, -47, -148, -8, -53, -63, 68, 97, -145, 258, -63, 87, 14, -58, 117, 84, 45, 201, 27, 76,
    -203, 128, 70, -52, -10, 183, -73, 179, -55, 179, 63, -51, -74, -55, 13, 10, -7, -160, -59, 21,
    -215, -1, 160, 207, -12, -87, 127, -67, 62, -77, 28, 103, -40, -75, 17, -12, -127, -128, 58,
    104, -71, -7, -117, -120, -62, -3, -41, 2, 58, 38, -81, 83, 50, 127, 106, 139, -53, -72, 137,
    -16, -28, -53, -111, 69, 77, 139, -155, -21, 93, 38, -41, 155, -25, -13, -64, -118, 7, 17, 13,
    23, 34, -44, 49, -87, -72, 109, -82, 107, 7, 33, 11, -80, 64, 169, 19, 11, -38, 2, -128, -14,
    85, 55, 83, 67, -92, 26, 54, -2, -77, -17, 119, 8, -59, 41, 33, -23, -28, -32, -71, -88, 34, 28,
    72, -63, 10, -129, 17
};

}  // namespace host

int main() {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_input0 = host::input<float>(1176, 0, -9, 9, 1);
  auto d_input1 = host::input<float>(96, 1, -9, 9, 1);
  auto d_input2 = host::input<float>(12, 2, -9, 9, 1);
  auto d_output0 = host::allocate<float>(588);
  host::launch(fused_conv2d_add_kernel, dim3(21, 1, 1), dim3(7, 16, 1), 0, d_output0, d_input0, d_input1, d_input2);
  host::check(cudaDeviceSynchronize());
  if (host::differs("output0", d_output0, host::expected_output0, 0, 1)) return 1;
  puts("the output is right");
}
