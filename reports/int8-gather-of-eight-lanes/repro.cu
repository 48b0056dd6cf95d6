// CUDA codegen: a strided load of eight int8 does not compile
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

#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ >= 610)
#include <sm_61_intrinsics.h>

#if defined(__CUDACC_RTC__)
#define __SM_61_INTRINSICS_DECL__ __device__
#else /* !__CUDACC_RTC__ */
#define __SM_61_INTRINSICS_DECL__ static __device__ __inline__
#endif /* __CUDACC_RTC__ */

#ifndef __CUDA_ARCH__
#define __DEF_IF_HOST { }
#else  /* !__CUDA_ARCH__ */
#define __DEF_IF_HOST ;
#endif /* __CUDA_ARCH__ */

__SM_61_INTRINSICS_DECL__ int __dp4a(unsigned int srcA, int srcB, int c) __DEF_IF_HOST
__SM_61_INTRINSICS_DECL__ int __dp4a(int srcA, unsigned int srcB, int c) __DEF_IF_HOST

#undef __DEF_IF_HOST

#if !defined(__CUDACC_RTC__) && defined(__CUDA_ARCH__)
__SM_61_INTRINSICS_DECL__ int __dp4a(unsigned int srcA, int srcB, int c) {
    int ret;
    asm volatile ("dp4a.u32.s32 %0, %1, %2, %3;" : "=r"(ret) : "r"(srcA), "r"(srcB), "r"(c));
    return ret;
}

__SM_61_INTRINSICS_DECL__ int __dp4a(int srcA, unsigned int srcB, int c) {
    int ret;
    asm volatile ("dp4a.s32.u32 %0, %1, %2, %3;" : "=r"(ret) : "r"(srcA), "r"(srcB), "r"(c));
    return ret;
}
#endif /* !__CUDACC_RTC__ && defined(__CUDA_ARCH__) */

#undef __SM_61_INTRINSICS_DECL__

#endif // __CUDA_ARCH__ >= 610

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
extern "C" __global__ void main_kernel(signed char* __restrict__ kernel_transform_ptr, signed char* __restrict__ weight_ptr);
extern "C" __global__ void main_kernel_1(int* __restrict__ compute_ptr, signed char* __restrict__ data_ptr, signed char* __restrict__ kernel_transform_ptr);
extern "C" __global__ void main_kernel(signed char* __restrict__ kernel_transform_ptr, signed char* __restrict__ weight_ptr) {
    longlong4 __1;
      int v_ = (int)blockIdx.x;
      ((int2*)(&(__1.x)))->x = (v_)+(2*0);
      ((int2*)(&(__1.x)))->y = (v_)+(2*1);
      ((int2*)(&(__1.y)))->x = (v_)+(2*2);
      ((int2*)(&(__1.y)))->y = (v_)+(2*3);
      ((int2*)(&(__1.z)))->x = (v_)+(2*4);
      ((int2*)(&(__1.z)))->y = (v_)+(2*5);
      ((int2*)(&(__1.w)))->x = (v_)+(2*6);
      ((int2*)(&(__1.w)))->y = (v_)+(2*7);
    longlong4 __2;
      int v__1 = 1 - ((int)blockIdx.x);
      ((int2*)(&(__2.x)))->x = (v__1)+(2*0);
      ((int2*)(&(__2.x)))->y = (v__1)+(2*1);
      ((int2*)(&(__2.y)))->x = (v__1)+(2*2);
      ((int2*)(&(__2.y)))->y = (v__1)+(2*3);
      ((int2*)(&(__2.z)))->x = (v__1)+(2*4);
      ((int2*)(&(__2.z)))->y = (v__1)+(2*5);
      ((int2*)(&(__2.w)))->x = (v__1)+(2*6);
      ((int2*)(&(__2.w)))->y = (v__1)+(2*7);
    int2 v__2 = ((0x000000ff << 0) & (weight_ptr[((int2*)(&(__2.x)))->x] << 0))|((0x000000ff << 8) & (weight_ptr[((int2*)(&(__2.x)))->y] << 8))|((0x000000ff << 16) & (weight_ptr[((int2*)(&(__2.y)))->x] << 16))|((0x000000ff << 24) & (weight_ptr[((int2*)(&(__2.y)))->y] << 24))|((0x000000ff << 32) & (weight_ptr[((int2*)(&(__2.z)))->x] << 32))|((0x000000ff << 40) & (weight_ptr[((int2*)(&(__2.z)))->y] << 40))|((0x000000ff << 48) & (weight_ptr[((int2*)(&(__2.w)))->x] << 48))|((0x000000ff << 56) & (weight_ptr[((int2*)(&(__2.w)))->y] << 56));  // <-- the fault is here
    kernel_transform_ptr[((int2*)(&(__1.x)))->x] = (reinterpret_cast<const signed char*>(&(v__2.x))[0]);
    kernel_transform_ptr[((int2*)(&(__1.x)))->y] = (reinterpret_cast<const signed char*>(&(v__2.x))[1]);
    kernel_transform_ptr[((int2*)(&(__1.y)))->x] = (reinterpret_cast<const signed char*>(&(v__2.x))[2]);
    kernel_transform_ptr[((int2*)(&(__1.y)))->y] = (reinterpret_cast<const signed char*>(&(v__2.x))[3]);
    kernel_transform_ptr[((int2*)(&(__1.z)))->x] = (reinterpret_cast<const signed char*>(&(v__2.y))[0]);
    kernel_transform_ptr[((int2*)(&(__1.z)))->y] = (reinterpret_cast<const signed char*>(&(v__2.y))[1]);
    kernel_transform_ptr[((int2*)(&(__1.w)))->x] = (reinterpret_cast<const signed char*>(&(v__2.y))[2]);
    kernel_transform_ptr[((int2*)(&(__1.w)))->y] = (reinterpret_cast<const signed char*>(&(v__2.y))[3]);
}

extern "C" __global__ void main_kernel_1(int* __restrict__ compute_ptr, signed char* __restrict__ data_ptr, signed char* __restrict__ kernel_transform_ptr) {
  for (int w = 0; w < 2; ++w) {
    for (int dc = 0; dc < 8; ++dc) {
      for (int dw = 0; dw < 2; ++dw) {
        if ((dc == 0) && (dw == 0)) {
          compute_ptr[w] = 0;
        }
        int cse_v1 = (w + dw);
        signed char condval;
        if ((1 <= (w + dw)) && ((w + dw) < 2)) {
          condval = data_ptr[(((dc + w) + dw) - 1)];
        } else {
          condval = (signed char)0;
        }
        compute_ptr[w] = (compute_ptr[w] + (((int)condval) * ((int)kernel_transform_ptr[((dc * 2) + dw)])));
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

const double expected_compute[] = {
    -12662, -14367
};

}  // namespace host

int main() {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_data = host::input<int8_t>(8, 0, -127, 127, 1);
  auto d_weight = host::input<int8_t>(16, 1, -127, 127, 1);
  auto d_compute = host::allocate<int32_t>(2);
  auto d_kernel_transform = host::allocate<int8_t>(16);
  host::launch(main_kernel, dim3(2, 1, 1), dim3(1, 1, 1), 0, d_kernel_transform, d_weight);
  host::launch(main_kernel_1, dim3(1, 1, 1), dim3(1, 1, 1), 0, d_compute, d_data, d_kernel_transform);
  host::check(cudaDeviceSynchronize());
  if (host::differs("compute", d_compute, host::expected_compute, 0, 1)) return 1;
  puts("the output is right");
}
