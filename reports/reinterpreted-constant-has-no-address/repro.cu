// Plain R.nn.max_pool2d of bfloat16 (1, 8, 8, 8) does not build for sm_75 (CUDA codegen)
//
//   nvcc -arch=sm_75 --use_fast_math -lineinfo repro.cu -o repro
//
// Exit status: 1 for the fault, 0 without it, 125 where it cannot be tested.

#include <cuda_fp16.h>
#include <cuda_bf16.h>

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
extern "C" __global__ void __launch_bounds__(1024) max_pool2d_kernel(ushort* __restrict__ pool_max_ptr, ushort* __restrict__ x0_ptr);
extern "C" __global__ void __launch_bounds__(1024) max_pool2d_kernel(ushort* __restrict__ pool_max_ptr, ushort* __restrict__ x0_ptr) {
  if (((int)threadIdx.x) < 128) {
    pool_max_ptr[((int)threadIdx.x)] = ((ushort)(((*(uint *)(&(-0x1.fffffep+127f/*-3.402823e+38*/))) + ((((*(uint *)(&(-0x1.fffffep+127f/*-3.402823e+38*/))) >> (uint)16) & (uint)1) + (uint)32767)) >> (uint)16));  // <-- the fault is here
  }
  for (int ax3 = 0; ax3 < 2; ++ax3) {
    for (int ax4 = 0; ax4 < 2; ++ax4) {
      if (((int)threadIdx.x) < 128) {
        int cse_v1 = (((((((int)threadIdx.x) >> 2) * 16) + (ax3 * 8)) + ((((int)threadIdx.x) & 3) * 2)) + ax4);
            uint v_ = ((uint)pool_max_ptr[((int)threadIdx.x)]) << (uint)16;
            uint v__1 = ((uint)x0_ptr[(((((((int)threadIdx.x) >> 2) * 16) + (ax3 * 8)) + ((((int)threadIdx.x) & 3) * 2)) + ax4)]) << (uint)16;
          float v__2 = max((*(float *)(&(v_))), (*(float *)(&(v__1))));
            uint v__3 = ((uint)pool_max_ptr[((int)threadIdx.x)]) << (uint)16;
            uint v__4 = ((uint)x0_ptr[(((((((int)threadIdx.x) >> 2) * 16) + (ax3 * 8)) + ((((int)threadIdx.x) & 3) * 2)) + ax4)]) << (uint)16;
          float v__5 = max((*(float *)(&(v__3))), (*(float *)(&(v__4))));
        pool_max_ptr[((int)threadIdx.x)] = ((ushort)(((*(uint *)(&(v__2))) + ((((*(uint *)(&(v__5))) >> (uint)16) & (uint)1) + (uint)32767)) >> (uint)16));
      }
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
    6, 7, 7, 9, 8, 7, 5, 6, 4, 7, 7, 1, 9, 4, 9, 6, 8, 9, 9, 1, 8, 8, 6, 8, 9, 7, 6, 6, 5, 6, 7, 9,
    7, 7, 9, 3, 6, 3, 8, 1, 9, 7, 2, 8, 5, 6, 1, 8, 8, 9, 2, 1, 6, 3, 4, 5, 8, 8, 8, 3, 5, 8, 9, 5,
    -1, 6, 7, 4, 3, -1, 8, 7, 9, 9, 6, 8, 2, 8, 7, 5, 6, 5, 6, 7, 6, 3, 6, 9, 7, 8, 7, 9, 8, 6, 8,
    8, 8, 9, 1, 1, 3, 3, 9, 8, 7, 9, 5, 5, 9, 4, 9, 8, 5, 9, 7, 8, 8, 9, -4, -2, 3, 3, -3, -3, 5, 8,
    9, 8
};

}  // namespace host

int main() {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_input0 = host::input<__nv_bfloat16>(512, 0, -9, 9, 1);
  auto d_output0 = host::allocate<__nv_bfloat16>(128);
  host::launch(max_pool2d_kernel, dim3(1, 1, 1), dim3(1024, 1, 1), 0, d_output0, d_input0);
  host::check(cudaDeviceSynchronize());
  if (host::differs("output0", d_output0, host::expected_output0, 0, 1)) return 1;
  puts("the output is right");
}
