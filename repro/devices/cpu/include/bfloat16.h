// nv_bfloat16 and nv_bfloat162, with the layout of cuda_bf16.h. Like that header, it brings half with it.
#pragma once
#include "half.h"

struct alignas(2) __nv_bfloat16 {
  unsigned short bits;
  __nv_bfloat16() = default;
  REPRO_INLINE __nv_bfloat16(float value) : bits(repro_float_to_bfloat16(value)) {}
  REPRO_INLINE __nv_bfloat16(double value) : bits(repro_to_narrow(value, kReproBfloat16)) {}
  // Where a double would round an integer, the lost bits leave a mark, so that it is rounded only once.
  template <class Integer, class = decltype(Integer() % 2), typename ReproOnlyIf<!__is_class(Integer)>::Holds = 0>
  REPRO_INLINE __nv_bfloat16(Integer value) {
    double wide = value;
    if constexpr (sizeof value == 8) {
      if (fabs(wide) >= 0x1p53 && (value & 4095)) wide = value >> 12 << 12 | 2048;
    }
    bits = repro_to_narrow(wide, kReproBfloat16);
  }
  REPRO_INLINE explicit __nv_bfloat16(__half value) : __nv_bfloat16(float(value)) {}
  REPRO_INLINE operator float() const { return repro_bfloat16_to_float(bits); }
  REPRO_INLINE operator float() const volatile { return repro_bfloat16_to_float(bits); }
  // A template, so that copies stay trivial as half's do.
  template <class = void> REPRO_INLINE void operator=(__nv_bfloat16 value) volatile { bits = value.bits; }
};
struct alignas(4) __nv_bfloat162 {
  __nv_bfloat16 x, y;
  __nv_bfloat162() = default;
  REPRO_INLINE __nv_bfloat162(__nv_bfloat16 x, __nv_bfloat16 y) : x(x), y(y) {}
};
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

REPRO_INLINE double repro_exact(nv_bfloat16 b) { return repro_from_narrow(b.bits, kReproBfloat16); }
REPRO_SIXTEEN_BITS(nv_bfloat16, nv_bfloat162)
// Through float, as half is compared, a subnormal would equal zero.
REPRO_COMPARISONS(nv_bfloat16, operator==, operator!=, operator<, operator<=, operator>, operator>=)

REPRO_INLINE nv_bfloat16 __ushort_as_bfloat16(unsigned short bits) { return repro_bits<nv_bfloat16>(bits); }
REPRO_INLINE unsigned short __bfloat16_as_ushort(nv_bfloat16 b) { return b.bits; }
REPRO_INLINE float __bfloat162float(nv_bfloat16 b) { return b; }
REPRO_INLINE nv_bfloat16 __float2bfloat16(float value) { return value; }
REPRO_INLINE nv_bfloat16 __float2bfloat16_rn(float value) { return value; }
REPRO_INLINE nv_bfloat16 __double2bfloat16(double value) { return value; }
REPRO_INLINE nv_bfloat16 __int2bfloat16_rn(int value) { return value; }
REPRO_ROUNDINGS(__bfloat162int, int, float) REPRO_ROUNDINGS(__bfloat162uint, unsigned, float)
REPRO_ROUNDINGS(__bfloat162short, short, float) REPRO_ROUNDINGS(__bfloat162ushort, unsigned short, float)

REPRO_INLINE nv_bfloat162 make_bfloat162(nv_bfloat16 x, nv_bfloat16 y) { return {x, y}; }
REPRO_INLINE nv_bfloat162 __halves2bfloat162(nv_bfloat16 x, nv_bfloat16 y) { return {x, y}; }
REPRO_INLINE nv_bfloat162 __bfloat162bfloat162(nv_bfloat16 b) { return {b, b}; }
REPRO_INLINE nv_bfloat162 __float2bfloat162_rn(float x) { return {x, x}; }
REPRO_INLINE nv_bfloat162 __floats2bfloat162_rn(float x, float y) { return {x, y}; }
REPRO_INLINE nv_bfloat162 __float22bfloat162_rn(float2 v) { return {v.x, v.y}; }
REPRO_INLINE float2 __bfloat1622float2(nv_bfloat162 b) { return {b.x, b.y}; }
REPRO_INLINE nv_bfloat16 __low2bfloat16(nv_bfloat162 b) { return b.x; }
REPRO_INLINE nv_bfloat16 __high2bfloat16(nv_bfloat162 b) { return b.y; }
