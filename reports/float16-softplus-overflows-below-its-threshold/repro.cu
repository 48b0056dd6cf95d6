// Plain R.nn.softplus of float16 (64,) silently gives wrong results on CUDA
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
extern "C" __global__ void __launch_bounds__(1024) softplus_kernel(half* __restrict__ compute_ptr, half* __restrict__ x0_ptr);
extern "C" __global__ void __launch_bounds__(1024) softplus_kernel(half* __restrict__ compute_ptr, half* __restrict__ x0_ptr) {
  if (((int)threadIdx.x) < 64) {
    half condval;
    if (__float2half_rn(0x1.4p+4f/*2.000000e+01*/) < x0_ptr[((int)threadIdx.x)]) {
      condval = x0_ptr[((int)threadIdx.x)];
    } else {
      condval = hlog((__float2half_rn(0x1p+0f/*1.000000e+00*/) + hexp(x0_ptr[((int)threadIdx.x)])));
    }
    compute_ptr[((int)threadIdx.x)] = condval;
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

const double expected_output0[] = {
    34, 0, 65, 65, 0, 53, 39, 8.344650268554688e-07, 0, 85, 70, 0.00033545494079589844, 0, 46, 0, 0,
    0, 0, 0.00033545494079589844, 52, 0, 0, 0, 0, 109, 58, 0, 14, 116, 67, 7,
    4.5418739318847656e-05, 31, 5.960464477539063e-08, 0.0001233816146850586, 0, 58, 0, 118, 44, 0,
    31, 116, 0, 0, 60, 0, 15, 96, 57, 52, 7, 0, 28, 0, 115, 0, 97, 0, 0, 0, 84, 0, 80
};
const double slack_output0[] = {
    0, 0.007851885631680489, 0, 0, 0.007851885631680489, 0, 0, 0.007851919159293175,
    0.007851885631680489, 0, 0, 0.007860499434173107, 0.007851885631680489, 0, 0.007851885631680489,
    0.007851885631680489, 0.007851885631680489, 0.007851885631680489, 0.007860499434173107, 0,
    0.007851885631680489, 0.007851885631680489, 0.007851885631680489, 0.007851901464164257, 0, 0,
    0.007851885631680489, 0.17220932245254517, 0, 0, 0.09093822538852692, 0.007853244431316853, 0,
    0.007851905189454556, 0.007855301722884178, 0.007851885631680489, 0, 0.007851885631680489, 0, 0,
    0.007851885631680489, 0, 0, 0.007851885631680489, 0.007851885631680489, 0, 0.007851885631680489,
    0.1839485615491867, 0, 0, 0, 0.09093822538852692, 0.007851885631680489, 0, 0.007851885631680489,
    0, 0.007851885631680489, 0, 0.007851885631680489, 0.007851885631680489, 0.007851885631680489, 0,
    0.007851885631680489, 0
};

}  // namespace host

int main() {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_input0 = host::input<__half>(64, 0, -120, 120, 1);
  auto d_output0 = host::allocate<__half>(64);
  host::launch(softplus_kernel, dim3(1, 1, 1), dim3(1024, 1, 1), 0, d_output0, d_input0);
  host::check(cudaDeviceSynchronize());
  if (host::differs("output0", d_output0, host::expected_output0, 0, 1, host::slack_output0)) return 1;
  puts("the output is right");
}
