// What a GPU gives at the ends of a type's range. Compiled kernels and the interpreter share it.
#pragma once

// g++ checks neither the arguments nor the result of a call, as in `*(float4*)p = make_float4(...)`.
// Inlined, they are ordinary loads and stores.
#define REPRO_INLINE inline __attribute__((always_inline))

// A float out of an integer's range saturates, where a host's wraps.
template <class T, class F> REPRO_INLINE constexpr T repro_saturate(F x) {
  constexpr bool is_signed = T(-1) < 0;
  constexpr T top_bit = T(1ull << (8 * sizeof(T) - 1)), least = is_signed ? top_bit : 0, most = ~least;
  if (x != x) return sizeof(T) == 8 || sizeof(F) == 8 ? top_bit : 0;  // as PTX defines `cvt` for NaN
  return x <= F(least) ? least : x >= F(most) ? most : T(x);
}

// Narrow integers are cut from a 32-bit result.
template <class T, class F> REPRO_INLINE constexpr T repro_convert(F x) {
  if constexpr (sizeof(T) >= 4) return repro_saturate<T>(x);
  else if constexpr (T(-1) < 0) return T(repro_saturate<int>(x));
  else return T(repro_saturate<unsigned>(x));
}

// CUDA's min and max drop a NaN, which would hide a read of unwritten memory. Poison is kept.
template <class T> inline bool repro_is_poison(T x) {
  if constexpr (sizeof x == 4) return __builtin_bit_cast(int, x) == -1;
  else return __builtin_bit_cast(long long, x) >> 29 == -1;
}
template <class T> inline T repro_extreme(T x, T y, bool is_largest) {
  if (x != x) return repro_is_poison(x) ? x : y;
  return (is_largest ? y > x : y < x) || (y != y && repro_is_poison(y)) ? y : x;
}
