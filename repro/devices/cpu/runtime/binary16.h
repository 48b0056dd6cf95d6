// IEEE half precision, rounded to nearest even. Not every compiler has _Float16.
#pragma once
#include <math.h>
#include <stdint.h>
#include <string.h>

// A NaN keeps its sign and an all-ones payload, so that poison stays poison.
static float from_half(uint16_t half) {
  uint32_t sign = uint32_t(half & 0x8000) << 16, exponent = half >> 10 & 31, fraction = half & 1023;
  if (!exponent) return (sign ? -0x1p-24f : 0x1p-24f) * fraction;
  uint32_t bits = sign | (exponent + 112) << 23 | fraction << 13;
  if (exponent == 31) bits = sign | (fraction ? 0x7FFFFFFF : 0x7F800000);
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static uint16_t to_half(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  uint16_t sign = bits >> 48 & 0x8000;
  double size = fabs(value);
  if (size != size) return sign | 0x7FFF;
  if (size >= 65520) return sign | 0x7C00;
  if (size < 0x1p-14) return sign | uint16_t(lrint(size * 0x1p24));
  bits = (bits & INT64_MAX) - (uint64_t(1023 - 15) << 52);
  return sign | uint16_t((bits + (uint64_t(1) << 41) - 1 + (bits >> 42 & 1)) >> 42);
}
