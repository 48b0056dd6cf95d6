// The 8-bit floats and their vectors, with the layout of cuda_fp8.h. They convert, and have no arithmetic.
#pragma once
#include "bfloat16.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;

// TVM's helpers name e8m0 beside every 8-bit float, so it must compile. A run that converts one stops.
template <ReproFormat format> REPRO_INLINE unsigned repro_encode(double value, int lane = 0) {
  if constexpr (format == kReproE8M0) return repro_unsupported(kReproConvertsE8M0), 0;
  else return repro_to_narrow(value, format) << 8 * lane;
}
template <ReproFormat format> REPRO_INLINE float repro_decode(unsigned lanes, int lane = 0) {
  if constexpr (format == kReproE8M0) return repro_unsupported(kReproConvertsE8M0), 0;
  else return repro_from_narrow(lanes >> 8 * lane & 255, format);
}

template <ReproFormat format> struct ReproFloat8 {
  __nv_fp8_storage_t __x;
  ReproFloat8() = default;
  template <class T, class = decltype(+*(T*)nullptr)>
  REPRO_INLINE explicit ReproFloat8(T value) : __x(repro_encode<format>(value)) {}
  REPRO_INLINE explicit operator __half() const { return repro_decode<format>(__x); }
  REPRO_INLINE explicit operator __nv_bfloat16() const { return repro_decode<format>(__x); }
  REPRO_INLINE explicit operator float() const { return repro_decode<format>(__x); }
  REPRO_INLINE explicit operator double() const { return repro_decode<format>(__x); }
  REPRO_INLINE explicit operator bool() const { return repro_decode<format>(__x) != 0; }
  template <class Integer, typename ReproOnlyIf<!__is_class(Integer)>::Holds = 0, class = decltype(Integer() % 2)>
  REPRO_INLINE explicit operator Integer() const { return repro_saturate<Integer>(repro_decode<format>(__x)); }
};

template <ReproFormat format> struct ReproFloat8x2 {
  __nv_fp8x2_storage_t __x;
  ReproFloat8x2() = default;
  template <class Pair, class = decltype(Pair::y)>
  REPRO_INLINE explicit ReproFloat8x2(Pair v) : __x(repro_encode<format>(v.x) | repro_encode<format>(v.y, 1)) {}
  REPRO_INLINE explicit operator __half2() const { return {repro_decode<format>(__x), repro_decode<format>(__x, 1)}; }
  REPRO_INLINE explicit operator float2() const { return {repro_decode<format>(__x), repro_decode<format>(__x, 1)}; }
};

template <ReproFormat format> struct ReproFloat8x4 {
  __nv_fp8x4_storage_t __x;
  ReproFloat8x4() = default;
  template <class Pair> REPRO_INLINE explicit ReproFloat8x4(Pair low, Pair high)
      : __x(ReproFloat8x2<format>(low).__x | unsigned(ReproFloat8x2<format>(high).__x) << 16) {}
  template <class Four, class = decltype(Four::w)> REPRO_INLINE explicit ReproFloat8x4(Four v)
      : __x(repro_encode<format>(v.x) | repro_encode<format>(v.y, 1) | repro_encode<format>(v.z, 2) |
            repro_encode<format>(v.w, 3)) {}
  REPRO_INLINE explicit operator float4() const {
    return {repro_decode<format>(__x), repro_decode<format>(__x, 1), repro_decode<format>(__x, 2),
            repro_decode<format>(__x, 3)};
  }
};

#define REPRO_FLOAT8(name, format)                 \
  typedef ReproFloat8<format> __nv_fp8_##name;     \
  typedef ReproFloat8x2<format> __nv_fp8x2_##name; \
  typedef ReproFloat8x4<format> __nv_fp8x4_##name;
REPRO_FLOAT8(e4m3, kReproE4M3) REPRO_FLOAT8(e5m2, kReproE5M2) REPRO_FLOAT8(e8m0, kReproE8M0)
