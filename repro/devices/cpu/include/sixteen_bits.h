// The operators and functions that half and bfloat16 have under the same names.
// T is one of them and T2 its pair. `repro_exact` widens a T, and T's constructor rounds the result.
#pragma once

#define REPRO_ARITHMETIC(T, T2, op, name)                                                \
  REPRO_INLINE T operator op(T a, T b) { return T(repro_exact(a) op repro_exact(b)); }   \
  REPRO_INLINE T2 operator op(T2 a, T2 b) { return {a.x op b.x, a.y op b.y}; }           \
  REPRO_INLINE T& operator op##=(T& a, T b) { return a = a op b; }                       \
  REPRO_INLINE T2& operator op##=(T2& a, T2 b) { return a = a op b; }                    \
  REPRO_INLINE T name(T a, T b) { return a op b; }                                       \
  REPRO_INLINE T2 name##2(T2 a, T2 b) { return a op b; }

#define REPRO_COMPARISON(T, op, name) \
  REPRO_INLINE bool name(T a, T b) { return repro_exact(a) op repro_exact(b); }
#define REPRO_COMPARISONS(T, eq, ne, lt, le, gt, ge)                                 \
  REPRO_COMPARISON(T, ==, eq) REPRO_COMPARISON(T, !=, ne) REPRO_COMPARISON(T, <, lt) \
  REPRO_COMPARISON(T, <=, le) REPRO_COMPARISON(T, >, gt) REPRO_COMPARISON(T, >=, ge)

// A template, so that a kernel's own function of that name is chosen over it. TVM's prelude defines those
// that the CUDA of its day lacked: htanh up to 0.19.
#define REPRO_FUNCTION(T, name, function) \
  template <class = void> REPRO_INLINE T name(T a) { return T(function(repro_exact(a))); }

#define REPRO_SIXTEEN_BITS(T, T2)                                                                            \
  REPRO_ARITHMETIC(T, T2, +, __hadd) REPRO_ARITHMETIC(T, T2, -, __hsub)                                      \
  REPRO_ARITHMETIC(T, T2, *, __hmul) REPRO_ARITHMETIC(T, T2, /, __hdiv)                                      \
  REPRO_COMPARISONS(T, __heq, __hne, __hlt, __hle, __hgt, __hge)                                             \
  REPRO_FUNCTION(T, operator-, -) REPRO_FUNCTION(T, __hneg, -) REPRO_FUNCTION(T, __habs, fabs)               \
  REPRO_FUNCTION(T, hexp, exp) REPRO_FUNCTION(T, hexp2, exp2) REPRO_FUNCTION(T, hexp10, exp10)               \
  REPRO_FUNCTION(T, hlog, log) REPRO_FUNCTION(T, hlog2, log2) REPRO_FUNCTION(T, hlog10, log10)               \
  REPRO_FUNCTION(T, hsqrt, sqrt) REPRO_FUNCTION(T, hrsqrt, rsqrt) REPRO_FUNCTION(T, hrcp, 1 /)               \
  REPRO_FUNCTION(T, hsin, sin) REPRO_FUNCTION(T, hcos, cos) REPRO_FUNCTION(T, htanh, tanh)                   \
  REPRO_FUNCTION(T, hfloor, floor) REPRO_FUNCTION(T, hceil, ceil) REPRO_FUNCTION(T, htrunc, trunc)           \
  REPRO_FUNCTION(T, hrint, rint)                                                                             \
  REPRO_INLINE bool __hisnan(T a) { return isnan(repro_exact(a)); }                                          \
  REPRO_INLINE T __hmax(T a, T b) { return T(max(repro_exact(a), repro_exact(b))); }                         \
  REPRO_INLINE T __hmin(T a, T b) { return T(min(repro_exact(a), repro_exact(b))); }                         \
  REPRO_INLINE T __hfma(T a, T b, T c) { return T(double(repro_exact(a)) * repro_exact(b) + repro_exact(c)); } \
  REPRO_INLINE T2 __hfma2(T2 a, T2 b, T2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }       \
  REPRO_INLINE float __low2float(T2 pair) { return pair.x; }                                                 \
  REPRO_INLINE float __high2float(T2 pair) { return pair.y; }
