// half and half2, with the layout of cuda_fp16.h. That header is several times slower to compile
// than a whole kernel, and gives a host compiler none of the mathematical functions.
#pragma once

struct alignas(2) __half {
  unsigned short bits;
  __half() = default;
  REPRO_INLINE __half(double value) : bits(repro_to_half(value)) {}
  REPRO_INLINE operator float() const { return repro_from_half(bits); }
  REPRO_INLINE operator float() const volatile { return repro_from_half(bits); }
  // Copies stay trivial, or a half4 would be copied lane by lane and its alignment never checked.
  // Being a template, this one is chosen only for a volatile target.
  template <class = void> REPRO_INLINE void operator=(__half value) volatile { bits = value.bits; }
};
struct alignas(4) __half2 {
  __half x, y;
  __half2() = default;
  REPRO_INLINE __half2(__half x, __half y) : x(x), y(y) {}
};
typedef __half half;
typedef __half2 half2;

REPRO_INLINE half __ushort_as_half(unsigned short bits) { return repro_bits<half>(bits); }
REPRO_INLINE unsigned short __half_as_ushort(half h) { return h.bits; }
REPRO_INLINE float __half2float(half h) { return repro_from_half(h.bits); }
REPRO_INLINE half repro_half(double value) {
  half h;
  h.bits = repro_to_half(value);
  return h;
}
#define __float2half repro_half
#define __float2half_rn repro_half
#define __double2half repro_half
#define __int2half_rn repro_half
REPRO_ROUNDINGS(__half2int, int, float) REPRO_ROUNDINGS(__half2uint, unsigned, float)
REPRO_ROUNDINGS(__half2short, short, float) REPRO_ROUNDINGS(__half2ushort, unsigned short, float)

#define REPRO_HALF_ARITHMETIC(op, name)                                                                   \
  REPRO_INLINE half operator op(half a, half b) {                                                         \
    return repro_half(repro_from_half(a.bits) op repro_from_half(b.bits));                                \
  }                                                                                                       \
  REPRO_INLINE half2 operator op(half2 a, half2 b) { return {a.x op b.x, a.y op b.y}; }                   \
  REPRO_INLINE half& operator op##=(half& a, half b) { return a = a op b; }                               \
  REPRO_INLINE half2& operator op##=(half2& a, half2 b) { return a = a op b; }                            \
  REPRO_INLINE half name(half a, half b) { return a op b; }                                               \
  REPRO_INLINE half2 name##2(half2 a, half2 b) { return a op b; }
REPRO_HALF_ARITHMETIC(+, __hadd) REPRO_HALF_ARITHMETIC(-, __hsub)
REPRO_HALF_ARITHMETIC(*, __hmul) REPRO_HALF_ARITHMETIC(/, __hdiv)

#define REPRO_HALF_COMPARISON(op, name) \
  REPRO_INLINE bool name(half a, half b) { return repro_from_half(a.bits) op repro_from_half(b.bits); }
REPRO_HALF_COMPARISON(==, __heq) REPRO_HALF_COMPARISON(!=, __hne) REPRO_HALF_COMPARISON(<, __hlt)
REPRO_HALF_COMPARISON(<=, __hle) REPRO_HALF_COMPARISON(>, __hgt) REPRO_HALF_COMPARISON(>=, __hge)

#define REPRO_HALF_FUNCTION(name, function) \
  REPRO_INLINE half name(half a) { return repro_half(function(repro_from_half(a.bits))); }
REPRO_HALF_FUNCTION(operator-, -) REPRO_HALF_FUNCTION(__hneg, -) REPRO_HALF_FUNCTION(__habs, fabsf)
REPRO_HALF_FUNCTION(hexp, expf) REPRO_HALF_FUNCTION(hexp2, exp2f) REPRO_HALF_FUNCTION(hexp10, exp10f)
REPRO_HALF_FUNCTION(hlog, logf) REPRO_HALF_FUNCTION(hlog2, log2f) REPRO_HALF_FUNCTION(hlog10, log10f)
REPRO_HALF_FUNCTION(hsqrt, sqrtf) REPRO_HALF_FUNCTION(hrsqrt, rsqrtf) REPRO_HALF_FUNCTION(hrcp, __frcp_rn)
REPRO_HALF_FUNCTION(hsin, sinf) REPRO_HALF_FUNCTION(hcos, cosf) REPRO_HALF_FUNCTION(htanh, tanhf)
REPRO_HALF_FUNCTION(hfloor, floorf) REPRO_HALF_FUNCTION(hceil, ceilf) REPRO_HALF_FUNCTION(htrunc, truncf)
REPRO_HALF_FUNCTION(hrint, rintf)

REPRO_INLINE half __hmax(half a, half b) { return repro_half(max(__half2float(a), __half2float(b))); }
REPRO_INLINE half __hmin(half a, half b) { return repro_half(min(__half2float(a), __half2float(b))); }
REPRO_INLINE half __hfma(half a, half b, half c) {
  return repro_half(double(__half2float(a)) * __half2float(b) + __half2float(c));
}
REPRO_INLINE half2 __hfma2(half2 a, half2 b, half2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }
REPRO_INLINE half2 make_half2(half x, half y) { return {x, y}; }
REPRO_INLINE half2 __halves2half2(half x, half y) { return {x, y}; }
REPRO_INLINE half2 __half2half2(half h) { return {h, h}; }
REPRO_INLINE half2 __float2half2_rn(float x) { return {x, x}; }
REPRO_INLINE half2 __floats2half2_rn(float x, float y) { return {x, y}; }
REPRO_INLINE half2 __float22half2_rn(float2 v) { return {v.x, v.y}; }
REPRO_INLINE float2 __half22float2(half2 h) { return {__half2float(h.x), __half2float(h.y)}; }
REPRO_INLINE half __low2half(half2 h) { return h.x; }
REPRO_INLINE half __high2half(half2 h) { return h.y; }
REPRO_INLINE float __low2float(half2 h) { return __half2float(h.x); }
REPRO_INLINE float __high2float(half2 h) { return __half2float(h.y); }
