// From floating point to integers as a GPU does it: values out of range saturate, where a host's wrap.
#pragma once
#include "extremes.h"

// `(int)x` becomes `(int)(ReproTo<int>)x`, which needs no knowledge of x's type or of where x ends.
struct __half;
struct __nv_bfloat16;
template <bool> struct ReproOnlyIf {};
template <> struct ReproOnlyIf<true> { typedef int Holds; };
template <class T> struct ReproTo {
  T value;
  REPRO_INLINE constexpr ReproTo(float x) : value(repro_convert<T>(x)) {}
  REPRO_INLINE constexpr ReproTo(double x) : value(repro_convert<T>(x)) {}
  template <class F, typename ReproOnlyIf<!__is_class(F)>::Holds = 0>
  REPRO_INLINE constexpr ReproTo(F x) : value((T)x) {}
  template <class F, typename ReproOnlyIf<__is_class(F)>::Holds = 0>
  REPRO_INLINE constexpr ReproTo(F const& x) : value() {
    constexpr bool is_half = cuda::std::is_same_v<const volatile F, const volatile __half>;
    constexpr bool is_bfloat16 = cuda::std::is_same_v<const volatile F, const volatile __nv_bfloat16>;
    if constexpr (is_half || is_bfloat16) value = repro_saturate<T>(float(x));
    else value = (T) const_cast<F&>(x);
  }
  REPRO_INLINE constexpr operator T() const { return value; }
};

#define REPRO_ROUNDINGS(name, T, F)                                        \
  inline T name##_rn(F x) { return repro_saturate<T>(rint(x)); }           \
  inline T name##_rz(F x) { return repro_saturate<T>(x); }                 \
  inline T name##_ru(F x) { return repro_saturate<T>(ceil(x)); }           \
  inline T name##_rd(F x) { return repro_saturate<T>(floor(x)); }
#define REPRO_INTEGERS_FROM(F)                                                                  \
  REPRO_ROUNDINGS(__##F##2int, int, F) REPRO_ROUNDINGS(__##F##2uint, unsigned, F)               \
  REPRO_ROUNDINGS(__##F##2ll, long long, F) REPRO_ROUNDINGS(__##F##2ull, unsigned long long, F) \
  inline F __int2##F##_rn(int x) { return x; }                                                  \
  inline F __uint2##F##_rn(unsigned x) { return x; }                                            \
  inline F __ll2##F##_rn(long long x) { return x; }                                             \
  inline F __ull2##F##_rn(unsigned long long x) { return x; }
REPRO_INTEGERS_FROM(float) REPRO_INTEGERS_FROM(double)
inline float __double2float_rn(double x) { return x; }
inline long lrintf(float x) { return __float2ll_rn(x); }
inline long long llrintf(float x) { return __float2ll_rn(x); }
inline long lroundf(float x) { return __float2ll_rz(roundf(x)); }
inline long long llroundf(float x) { return __float2ll_rz(roundf(x)); }
