// bfloat16 and the 8-bit floats, rounded to nearest even. A double holds all their values as normal
// numbers, so flushing a float's subnormals does not touch them.
#pragma once
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "../include/hooks.h"

struct NarrowFormat {
  int fraction_bits, bias;
  unsigned sign, largest;  // the sign's bit, and the code of the largest finite number
  bool has_infinity, saturates;
};
// By ReproFormat. CUDA's 8-bit types turn even an infinity into their largest number.
constexpr NarrowFormat kNarrowFormats[] = {
    {7, 127, 0x8000, 0x7F7F, true, false},
    {3, 7, 0x80, 0x7E, false, true},
    {2, 15, 0x80, 0x7B, true, true},
};

// Poison is all ones in every width and stays so. Any other NaN becomes the positive one, as on a GPU.
static double from_narrow(unsigned code, const NarrowFormat& format) {
  unsigned size = code & (format.sign - 1), one = 1u << format.fraction_bits;
  if (size > format.largest + format.has_infinity) {
    uint64_t bits = code == 2 * format.sign - 1 ? UINT64_MAX : INT64_MAX;
    double nan;
    memcpy(&nan, &bits, sizeof nan);
    return nan;
  }
  int exponent = size < one ? 1 : size >> format.fraction_bits;
  uint64_t unit_bits = uint64_t(1023 + exponent - format.bias - format.fraction_bits) << 52;
  double unit;
  memcpy(&unit, &unit_bits, sizeof unit);
  double value = size > format.largest ? INFINITY : unit * (size - (exponent - 1) * one);
  return code & format.sign ? -value : value;
}

static unsigned to_narrow(double value, const NarrowFormat& format) {
  int64_t bits;
  memcpy(&bits, &value, sizeof bits);
  if (value != value) return (bits >> 29 == -1 ? 2 * format.sign : format.sign) - 1;
  unsigned sign = bits < 0 ? format.sign : 0, overflow = format.largest + !format.saturates;
  int exponent = int(bits >> 52 & 2047) - 1023 + format.bias;
  if (exponent > int(format.largest >> format.fraction_bits)) return sign | overflow;
  if (exponent < 1) exponent = 1;
  // The leading one, and a carry out of the fraction, each add one to the exponent.
  unsigned units = lrint(ldexp(fabs(value), format.fraction_bits + format.bias - exponent));
  unsigned size = ((exponent - 1) << format.fraction_bits) + units;
  return sign | (size > format.largest ? overflow : size);
}

// Between float and bfloat16 a GPU keeps subnormals, which the host's conversion to double would flush.
static float bfloat16_to_float(uint16_t code) {
  uint32_t bits = code == 0xFFFF ? UINT32_MAX : uint32_t(code) << 16;
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static uint16_t float_to_bfloat16(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  if (value != value) return bits == UINT32_MAX ? 0xFFFF : 0x7FFF;
  return (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}
