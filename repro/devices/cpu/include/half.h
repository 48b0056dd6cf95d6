// half and half2, with the layout of cuda_fp16.h. That header is several times slower to compile
// than a whole kernel, and gives a host compiler none of the mathematical functions.
#pragma once
#include "sixteen_bits.h"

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

REPRO_INLINE float repro_exact(half h) { return repro_from_half(h.bits); }
REPRO_SIXTEEN_BITS(half, half2)

REPRO_INLINE half2 make_half2(half x, half y) { return {x, y}; }
REPRO_INLINE half2 __halves2half2(half x, half y) { return {x, y}; }
REPRO_INLINE half2 __half2half2(half h) { return {h, h}; }
REPRO_INLINE half2 __float2half2_rn(float x) { return {x, x}; }
REPRO_INLINE half2 __floats2half2_rn(float x, float y) { return {x, y}; }
REPRO_INLINE half2 __float22half2_rn(float2 v) { return {v.x, v.y}; }
REPRO_INLINE float2 __half22float2(half2 h) { return {__half2float(h.x), __half2float(h.y)}; }
REPRO_INLINE half __low2half(half2 h) { return h.x; }
REPRO_INLINE half __high2half(half2 h) { return h.y; }
