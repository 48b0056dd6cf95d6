// Negative float8 values are decoded wrongly for a GPU that lacks the type. The sign is shifted out of a uint8, but the printed CUDA promotes that to int, so the sign bit becomes part of the exponent
//
//   nvcc -arch=sm_90a --use_fast_math -lineinfo repro.cu -o repro && ./repro
//
// Exit status: 1 for the fault, 0 without it, 125 where it cannot be tested.

#include <cuda_fp16.h>
#include <cuda_fp8.h>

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
extern "C" __global__ void main_kernel(uchar* __restrict__ T_add_ptr, uchar* __restrict__ x_ptr, uchar* __restrict__ y_ptr);
extern "C" __global__ void main_kernel(uchar* __restrict__ T_add_ptr, uchar* __restrict__ x_ptr, uchar* __restrict__ y_ptr) {
      uint v_ = (((((uint)x_ptr[0]) << (uint)20) & (uint)8388607) | (((uint)(((x_ptr[0] << (uchar)1) >> (uchar)4) + (uchar)120)) << (uint)23)) | (((uint)(x_ptr[0] >> (uchar)7)) << (uint)31);
      uint v__1 = (((((uint)y_ptr[0]) << (uint)20) & (uint)8388607) | (((uint)(((y_ptr[0] << (uchar)1) >> (uchar)4) + (uchar)120)) << (uint)23)) | (((uint)(y_ptr[0] >> (uchar)7)) << (uint)31);
    float v__2 = (*(float *)(&(v_))) + (*(float *)(&(v__1)));
      uint v__3 = (((((uint)x_ptr[0]) << (uint)20) & (uint)8388607) | (((uint)(((x_ptr[0] << (uchar)1) >> (uchar)4) + (uchar)120)) << (uint)23)) | (((uint)(x_ptr[0] >> (uchar)7)) << (uint)31);
      uint v__4 = (((((uint)y_ptr[0]) << (uint)20) & (uint)8388607) | (((uint)(((y_ptr[0] << (uchar)1) >> (uchar)4) + (uchar)120)) << (uint)23)) | (((uint)(y_ptr[0] >> (uchar)7)) << (uint)31);
    float v__5 = (*(float *)(&(v__3))) + (*(float *)(&(v__4)));
  uchar condval;
  if (((((*(uint *)(&(v__2))) + ((((*(uint *)(&(v__5))) >> (uint)20) & (uint)1) + (uint)524287)) << (uint)1) >> (uint)24) < (uint)120) {
    condval = (uchar)0;
  } else {
        uint v__6 = (((((uint)x_ptr[0]) << (uint)20) & (uint)8388607) | (((uint)(((x_ptr[0] << (uchar)1) >> (uchar)4) + (uchar)120)) << (uint)23)) | (((uint)(x_ptr[0] >> (uchar)7)) << (uint)31);
        uint v__7 = (((((uint)y_ptr[0]) << (uint)20) & (uint)8388607) | (((uint)(((y_ptr[0] << (uchar)1) >> (uchar)4) + (uchar)120)) << (uint)23)) | (((uint)(y_ptr[0] >> (uchar)7)) << (uint)31);
      float v__8 = (*(float *)(&(v__6))) + (*(float *)(&(v__7)));
        uint v__9 = (((((uint)x_ptr[0]) << (uint)20) & (uint)8388607) | (((uint)(((x_ptr[0] << (uchar)1) >> (uchar)4) + (uchar)120)) << (uint)23)) | (((uint)(x_ptr[0] >> (uchar)7)) << (uint)31);
        uint v__10 = (((((uint)y_ptr[0]) << (uint)20) & (uint)8388607) | (((uint)(((y_ptr[0] << (uchar)1) >> (uchar)4) + (uchar)120)) << (uint)23)) | (((uint)(y_ptr[0] >> (uchar)7)) << (uint)31);
      float v__11 = (*(float *)(&(v__9))) + (*(float *)(&(v__10)));
        uint v__12 = (((((uint)x_ptr[0]) << (uint)20) & (uint)8388607) | (((uint)(((x_ptr[0] << (uchar)1) >> (uchar)4) + (uchar)120)) << (uint)23)) | (((uint)(x_ptr[0] >> (uchar)7)) << (uint)31);
        uint v__13 = (((((uint)y_ptr[0]) << (uint)20) & (uint)8388607) | (((uint)(((y_ptr[0] << (uchar)1) >> (uchar)4) + (uchar)120)) << (uint)23)) | (((uint)(y_ptr[0] >> (uchar)7)) << (uint)31);
      float v__14 = (*(float *)(&(v__12))) + (*(float *)(&(v__13)));
        uint v__15 = (((((uint)x_ptr[0]) << (uint)20) & (uint)8388607) | (((uint)(((x_ptr[0] << (uchar)1) >> (uchar)4) + (uchar)120)) << (uint)23)) | (((uint)(x_ptr[0] >> (uchar)7)) << (uint)31);
        uint v__16 = (((((uint)y_ptr[0]) << (uint)20) & (uint)8388607) | (((uint)(((y_ptr[0] << (uchar)1) >> (uchar)4) + (uchar)120)) << (uint)23)) | (((uint)(y_ptr[0] >> (uchar)7)) << (uint)31);
      float v__17 = (*(float *)(&(v__15))) + (*(float *)(&(v__16)));
        uint v__18 = (((((uint)x_ptr[0]) << (uint)20) & (uint)8388607) | (((uint)(((x_ptr[0] << (uchar)1) >> (uchar)4) + (uchar)120)) << (uint)23)) | (((uint)(x_ptr[0] >> (uchar)7)) << (uint)31);
        uint v__19 = (((((uint)y_ptr[0]) << (uint)20) & (uint)8388607) | (((uint)(((y_ptr[0] << (uchar)1) >> (uchar)4) + (uchar)120)) << (uint)23)) | (((uint)(y_ptr[0] >> (uchar)7)) << (uint)31);
      float v__20 = (*(float *)(&(v__18))) + (*(float *)(&(v__19)));
        uint v__21 = (((((uint)x_ptr[0]) << (uint)20) & (uint)8388607) | (((uint)(((x_ptr[0] << (uchar)1) >> (uchar)4) + (uchar)120)) << (uint)23)) | (((uint)(x_ptr[0] >> (uchar)7)) << (uint)31);
        uint v__22 = (((((uint)y_ptr[0]) << (uint)20) & (uint)8388607) | (((uint)(((y_ptr[0] << (uchar)1) >> (uchar)4) + (uchar)120)) << (uint)23)) | (((uint)(y_ptr[0] >> (uchar)7)) << (uint)31);
      float v__23 = (*(float *)(&(v__21))) + (*(float *)(&(v__22)));
    condval = (((((uchar)(((*(uint *)(&(v__8))) + ((((*(uint *)(&(v__11))) >> (uint)20) & (uint)1) + (uint)524287)) >> (uint)20)) & (uchar)7) | (((uchar)(((((*(uint *)(&(v__14))) + ((((*(uint *)(&(v__17))) >> (uint)20) & (uint)1) + (uint)524287)) << (uint)1) >> (uint)24) - (uint)120)) << (uchar)3)) | (((uchar)(((*(uint *)(&(v__20))) + ((((*(uint *)(&(v__23))) >> (uint)20) & (uint)1) + (uint)524287)) >> (uint)31)) << (uchar)7));
  }
  T_add_ptr[0] = condval;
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

const double expected_T_add[] = {
    -7
};

}  // namespace host

int main() {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_x = host::input<__nv_fp8_e4m3>(1, 0, -9, 9, 1);
  auto d_y = host::input<__nv_fp8_e4m3>(1, 1, -9, 9, 1);
  auto d_T_add = host::allocate<__nv_fp8_e4m3>(1);
  host::launch(main_kernel, dim3(1, 1, 1), dim3(1, 1, 1), 0, d_T_add, d_x, d_y);
  host::check(cudaDeviceSynchronize());
  if (host::differs("T_add", d_T_add, host::expected_T_add, 0, 1)) return 1;
  puts("the output is right");
}
