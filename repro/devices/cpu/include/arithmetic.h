// CUDA's mathematical functions and integer intrinsics, on the host's libm.
#pragma once

#define REPRO_LIBM extern "C" __attribute__((visibility("default")))
#define REPRO_UNARY(name)                                                \
  REPRO_LIBM double name(double); REPRO_LIBM float name##f(float);       \
  inline float name(float x) { return name##f(x); }
#define REPRO_BINARY(name)                                                         \
  REPRO_LIBM double name(double, double); REPRO_LIBM float name##f(float, float);  \
  inline float name(float x, float y) { return name##f(x, y); }
REPRO_UNARY(sqrt) REPRO_UNARY(cbrt) REPRO_UNARY(exp) REPRO_UNARY(exp2) REPRO_UNARY(exp10) REPRO_UNARY(expm1)
REPRO_UNARY(log) REPRO_UNARY(log2) REPRO_UNARY(log10) REPRO_UNARY(log1p) REPRO_UNARY(erf) REPRO_UNARY(erfc)
REPRO_UNARY(sin) REPRO_UNARY(cos) REPRO_UNARY(tan) REPRO_UNARY(asin) REPRO_UNARY(acos) REPRO_UNARY(atan)
REPRO_UNARY(sinh) REPRO_UNARY(cosh) REPRO_UNARY(tanh) REPRO_UNARY(asinh) REPRO_UNARY(acosh) REPRO_UNARY(atanh)
REPRO_UNARY(fabs) REPRO_UNARY(floor) REPRO_UNARY(ceil) REPRO_UNARY(trunc) REPRO_UNARY(round) REPRO_UNARY(rint)
REPRO_UNARY(nearbyint) REPRO_UNARY(lgamma) REPRO_UNARY(tgamma)
REPRO_BINARY(fmod) REPRO_BINARY(atan2) REPRO_BINARY(hypot) REPRO_BINARY(copysign)
REPRO_BINARY(remainder) REPRO_BINARY(nextafter)
REPRO_LIBM double fma(double, double, double);
REPRO_LIBM float fmaf(float, float, float);
REPRO_LIBM float ldexpf(float, int);
inline float fma(float x, float y, float z) { return fmaf(x, y, z); }
REPRO_LIBM double pow(double, double);
REPRO_LIBM float powf(float, float);
inline float pow(float x, int y) { return powf(x, y); }
// Under fast math it is exp2(y * log2(x)), and so NaN for any negative x.
inline float __powf(float x, float y) { return __builtin_isnan(y * log2f(x)) ? __builtin_nanf("") : powf(fabsf(x), y); }
inline float repro_powf(float x, float y) { return repro_is_fast_math() ? __powf(x, y) : powf(x, y); }
#define powf repro_powf
inline float pow(float x, float y) { return powf(x, y); }
inline double pow(double x, int y) { return pow(x, double(y)); }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline float rsqrt(float x) { return 1 / sqrtf(x); }
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline void sincosf(float x, float* sine, float* cosine) { *sine = sinf(x), *cosine = cosf(x); }
#define isnan(x) __builtin_isnan(x)
#define isinf(x) (__builtin_isinf(x) != 0)
#define isfinite(x) __builtin_isfinite(x)

#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __sinf sinf
#define __cosf cosf
#define __sincosf sincosf
#define __tanf tanf
#define __fsqrt_rn sqrtf
#define __frsqrt_rn rsqrtf
#define __fmaf_rn fmaf
inline float __fadd_rn(float x, float y) { return x + y; }
inline float __fsub_rn(float x, float y) { return x - y; }
inline float __fmul_rn(float x, float y) { return x * y; }
inline float __fdiv_rn(float x, float y) { return x / y; }
inline float __fdividef(float x, float y) { return fabsf(y) > 0x1p126f ? x * (1 / y) : x / y; }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __saturatef(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }
#define __float_as_int(x) repro_bits<int, float>(x)
#define __float_as_uint(x) repro_bits<unsigned, float>(x)
#define __int_as_float(x) repro_bits<float, int>(x)
#define __uint_as_float(x) repro_bits<float, unsigned>(x)
#define __double_as_longlong(x) repro_bits<long long, double>(x)
#define __longlong_as_double(x) repro_bits<double, long long>(x)

inline float max(float x, float y) { return repro_extreme(x, y, true); }
inline float min(float x, float y) { return repro_extreme(x, y, false); }
inline double max(double x, double y) { return repro_extreme(x, y, true); }
inline double min(double x, double y) { return repro_extreme(x, y, false); }
inline float fmaxf(float x, float y) { return max(x, y); }
inline float fminf(float x, float y) { return min(x, y); }
#define fmax max
#define fmin min
#define REPRO_MIN_MAX(T, X, Y)                              \
  inline T max(X x, Y y) { return (T)x > (T)y ? x : y; }    \
  inline T min(X x, Y y) { return (T)x < (T)y ? x : y; }
#define REPRO_INTEGER(T)                                                               \
  REPRO_MIN_MAX(T, T, T) REPRO_MIN_MAX(unsigned T, unsigned T, unsigned T)             \
  REPRO_MIN_MAX(unsigned T, T, unsigned T) REPRO_MIN_MAX(unsigned T, unsigned T, T)    \
  inline T abs(T x) { return x < 0 ? -x : x; }
REPRO_INTEGER(int) REPRO_INTEGER(long) REPRO_INTEGER(long long)
inline double max(float x, double y) { return max(double(x), y); }
inline double max(double x, float y) { return max(x, double(y)); }
inline double min(float x, double y) { return min(double(x), y); }
inline double min(double x, float y) { return min(x, double(y)); }
inline float abs(float x) { return fabsf(x); }
inline double abs(double x) { return fabs(x); }

inline int __popc(unsigned x) { return x ? 1 + __popc(x & (x - 1)) : 0; }
inline int __popcll(unsigned long long x) { return __popc(x) + __popc(x >> 32); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return x ? __builtin_ctz(x) + 1 : 0; }
inline unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long long)x * y >> 32; }
#define REPRO_DP4A(Sum, A, AByte, B, BByte)                                    \
  inline Sum __dp4a(A a, B b, Sum sum) {                                       \
    for (int i = 0; i < 32; i += 8) sum += (AByte)(a >> i) * (BByte)(b >> i);  \
    return sum;                                                                \
  }
REPRO_DP4A(int, int, signed char, int, signed char)
REPRO_DP4A(unsigned, unsigned, unsigned char, unsigned, unsigned char)
REPRO_DP4A(int, unsigned, unsigned char, int, signed char)
REPRO_DP4A(int, int, signed char, unsigned, unsigned char)
