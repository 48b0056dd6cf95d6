// Plain R.add of uint8 (4, 64) by (4, 64) with R.right_shift silently gives wrong results on CUDA (CUDA codegen)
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
extern "C" __global__ void __launch_bounds__(1024) fused_add_right_shift_kernel(uchar* __restrict__ T_right_shift_intermediate_ptr, uchar* __restrict__ x0_ptr, uchar* __restrict__ x1_ptr);
extern "C" __global__ void __launch_bounds__(1024) fused_add_right_shift_kernel(uchar* __restrict__ T_right_shift_intermediate_ptr, uchar* __restrict__ x0_ptr, uchar* __restrict__ x1_ptr) {
  if (((int)threadIdx.x) < 256) {
    T_right_shift_intermediate_ptr[((int)threadIdx.x)] = ((x0_ptr[((int)threadIdx.x)] + x1_ptr[((int)threadIdx.x)]) >> (uchar)1);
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
    25, 92, 1, 1, 107, 121, 86, 57, 121, 38, 81, 89, 43, 68, 44, 87, 99, 13, 125, 41, 11, 31, 97,
    61, 2, 116, 102, 55, 100, 70, 76, 120, 68, 41, 36, 13, 86, 64, 124, 6, 2, 73, 99, 2, 20, 89, 80,
    71, 78, 65, 82, 84, 111, 86, 29, 49, 118, 54, 74, 64, 101, 14, 4, 2, 18, 102, 106, 126, 35, 75,
    67, 126, 72, 60, 62, 101, 48, 6, 76, 56, 37, 29, 2, 2, 51, 30, 59, 32, 122, 72, 109, 16, 101,
    49, 28, 71, 57, 35, 114, 14, 85, 112, 0, 2, 75, 31, 90, 83, 115, 58, 75, 38, 0, 64, 7, 17, 23,
    3, 79, 111, 40, 3, 17, 12, 74, 0, 52, 32, 20, 5, 117, 102, 63, 7, 90, 59, 43, 91, 47, 60, 0, 44,
    51, 93, 117, 12, 49, 7, 111, 105, 19, 73, 32, 102, 50, 21, 127, 19, 27, 88, 24, 21, 58, 120, 52,
    38, 26, 22, 126, 26, 10, 49, 117, 95, 74, 38, 2, 67, 12, 11, 53, 16, 56, 53, 56, 30, 100, 11,
    50, 75, 94, 71, 115, 7, 72, 53, 97, 32, 99, 32, 111, 76, 41, 37, 67, 77, 85, 26, 43, 37, 68, 70,
    79, 91, 92, 14, 9, 35, 90, 29, 101, 28, 88, 31, 53, 99, 95, 120, 113, 42, 92, 95, 111, 120, 87,
    46, 73, 39, 6, 56, 3, 19, 20, 89, 66, 59, 112, 121, 82, 96, 122, 8, 50, 121, 105, 50
};

}  // namespace host

int main() {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_input0 = host::input<uint8_t>(256, 0, 0, 255, 1);
  auto d_input1 = host::input<uint8_t>(256, 1, 0, 255, 1);
  auto d_output0 = host::allocate<uint8_t>(256);
  host::launch(fused_add_right_shift_kernel, dim3(1, 1, 1), dim3(1024, 1, 1), 0, d_output0, d_input0, d_input1);
  host::check(cudaDeviceSynchronize());
  if (host::differs("output0", d_output0, host::expected_output0, 0, 1)) return 1;
  puts("the output is right");
}
