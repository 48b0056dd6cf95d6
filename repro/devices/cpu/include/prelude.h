// What NVRTC gives every kernel, for a host compiler. No C++ library header is included:
// parsing one takes longer than compiling and running a small kernel.
#include <math_constants.h>
#include <vector_types.h>  // NVIDIA's own sizes and alignments

#include "extremes.h"
#include "hooks.h"

#define REPRO_UNCHECKED __attribute__((no_sanitize("thread")))
#define REPRO_ENTRY extern "C" __attribute__((visibility("default")))
#define REPRO_LARGER(a, b) ((a) > (b) ? (a) : (b))
#undef __device__
#define __device__ __attribute__((always_inline))
#undef __forceinline__
#define __forceinline__ inline
#undef __global__
#define __global__
#undef __host__
#define __host__
#undef __constant__
#define __constant__
#undef __noinline__
#define __noinline__
#undef __launch_bounds__
#define __launch_bounds__(...)
#undef __grid_constant__
#define __grid_constant__
#undef __shared__  // one that was not rewritten must not compile into an ordinary variable
#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0

#pragma GCC visibility push(default)
extern "C" const uint3 threadIdx, blockIdx, blockDim, gridDim;
#pragma GCC visibility pop
constexpr int warpSize = 32;

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
namespace cuda::std {
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long long uint64_t;
template <class A, class B> constexpr bool is_same_v = false;
template <class A> constexpr bool is_same_v<A, A> = true;
template <class A, class B> struct is_same { static constexpr bool value = is_same_v<A, B>; };
// TVM's prelude names these and never uses them.
template <class> struct is_integral;
template <class> struct is_signed;
template <class> struct is_unsigned;
template <class> struct is_floating_point;
template <bool, class = void> struct enable_if;
template <bool, class, class> struct conditional;
}  // namespace cuda::std
using cuda::std::int8_t, cuda::std::int16_t, cuda::std::int32_t, cuda::std::int64_t;
using cuda::std::uint8_t, cuda::std::uint16_t, cuda::std::uint32_t, cuda::std::uint64_t;
#define INFINITY __builtin_inff()

#define REPRO_MAKERS(name, T)                                                 \
  REPRO_INLINE name##1 make_##name##1(T x) { return {x}; }                    \
  REPRO_INLINE name##2 make_##name##2(T x, T y) { return {x, y}; }            \
  REPRO_INLINE name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }    \
  REPRO_INLINE name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
REPRO_MAKERS(char, signed char) REPRO_MAKERS(uchar, unsigned char)
REPRO_MAKERS(short, short) REPRO_MAKERS(ushort, unsigned short)
REPRO_MAKERS(int, int) REPRO_MAKERS(uint, unsigned)
REPRO_MAKERS(long, long) REPRO_MAKERS(ulong, unsigned long)
REPRO_MAKERS(longlong, long long) REPRO_MAKERS(ulonglong, unsigned long long)
REPRO_MAKERS(float, float) REPRO_MAKERS(double, double)

template <class To, class From> REPRO_INLINE To repro_bits(From from) {
  union Both { From from; To to; unsigned long long zero; REPRO_INLINE Both() : zero(0) {} } both;
  both.from = from;
  return both.to;
}

template <class T> REPRO_INLINE void repro_declared(T& scalar, int holds_floats) {
  if constexpr (__is_trivially_constructible(T)) repro_unset((void*)&scalar, sizeof scalar, holds_floats);
}

template <class T> REPRO_INLINE T __ldg(const T* pointer) { return *pointer; }
REPRO_INLINE size_t __cvta_generic_to_shared(const void* pointer) { return repro_shared_address(pointer); }

REPRO_INLINE void* repro_memcpy(void* to, const void* from, size_t bytes) {
  for (size_t i = 0; i < bytes; ++i) ((char*)to)[i] = ((const char*)from)[i];
  return to;
}
REPRO_INLINE void* repro_memset(void* to, int value, size_t bytes) {
  for (size_t i = 0; i < bytes; ++i) ((char*)to)[i] = value;
  return to;
}
inline int repro_printf(const char*, ...) { return 0; }
#define memcpy repro_memcpy
#define memset repro_memset
#define printf repro_printf
#define __trap repro_trap
#define assert(condition) ((condition) ? (void)0 : repro_trap())
#define __builtin_assume(condition) ((void)0)

#include "arithmetic.h"
#include "conversions.h"
#include "collectives.h"
