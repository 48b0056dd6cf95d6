// The types that TVM's code generator prints.
#pragma once
#include "../matrices.h"
#include "tokens.h"

// From kInt on, the later of two is the type that C computes in.
enum Scalar : uint8_t {
  kBool, kChar, kUchar, kShort, kUshort, kHalf, kBfloat16, kInt, kUint, kLong, kUlong, kFloat, kDouble
};
constexpr size_t kScalarBytes[] = {1, 1, 1, 2, 2, 2, 2, 4, 4, 8, 8, 4, 8};

static bool is_narrow_float(Scalar scalar) { return scalar == kHalf || scalar == kBfloat16; }
static bool is_floating(Scalar scalar) { return scalar >= kFloat || is_narrow_float(scalar); }

struct Type {
  Scalar scalar;
  uint8_t lanes = 1;
  bool is_pointer = false, is_volatile = false;  // it is always the elements that are volatile
  unsigned form = 0;                             // of a wmma fragment
  bool by_columns = false;                       // likewise

  bool is_number() const { return lanes == 1 && !is_pointer; }
  bool is_integer() const { return is_number() && !is_floating(scalar); }
  bool is_vector() const { return lanes > 1 && !is_pointer && !form; }
  bool is_like(const Type& other) const {
    return scalar == other.scalar && lanes == other.lanes && is_pointer == other.is_pointer && form == other.form;
  }
  size_t bytes() const {
    size_t packed = lanes * kScalarBytes[scalar];
    return is_pointer ? sizeof(void*) : form ? (packed + 7) / 8 * 8 : packed;
  }
  size_t alignment() const { return form ? 8 : bytes() < 16 ? bytes() : 16; }
  Type pointer(bool is = true) const { return {scalar, lanes, is, is_volatile, form, by_columns}; }
  Type pointee() const { return pointer(false); }
};

// Calls `make` with a value of the host type that holds the scalar. For a narrow float, that is its bits.
template <class Make> static auto with_host_type(Scalar scalar, Make make) {
  switch (scalar) {
    case kChar: return make(int8_t());
    case kBool: case kUchar: return make(uint8_t());
    case kShort: return make(int16_t());
    case kUshort: case kHalf: case kBfloat16: return make(uint16_t());
    case kInt: return make(int32_t());
    case kUint: return make(uint32_t());
    case kLong: return make(int64_t());
    case kUlong: return make(uint64_t());
    case kFloat: return make(float());
    default: return make(double());
  }
}

// The type of that one word, such as `half` or `uint4`. Its `lanes` are 0 if the word names none.
static Type type_named(Text name) {
  static constexpr struct { Text alone, in_vector; Scalar scalar; } kNames[] = {
      {"int", "int", kInt},           {"float", "float", kFloat},       {"half", "half", kHalf},
      {"uint", "uint", kUint},        {"char", "char", kChar},          {"uchar", "uchar", kUchar},
      {"short", "short", kShort},     {"ushort", "ushort", kUshort},    {"bool", "", kBool},
      {"int64_t", "longlong", kLong}, {"uint64_t", "ulonglong", kUlong}, {"double", "double", kDouble},
      {"nv_bfloat16", "nv_bfloat16", kBfloat16},
  };
  if (name.size() < 3) return {kInt, 0};
  char last = name.back();
  Text stem = name.substr(0, name.size() - 1);
  for (auto& each : kNames) {
    if (name == each.alone) return {each.scalar};
    if ((last == '2' || last == '4') && stem == each.in_vector) return {each.scalar, uint8_t(last - '0')};
  }
  return {kInt, 0};
}

constexpr Text kFragment = "nvcuda::wmma::fragment";

static bool is_at_a_type() {
  return type_named(token).lanes || token == "volatile" || token == "signed" || token == "unsigned" ||
         token == kFragment;
}

static Type read_type();

static Type read_fragment() {
  expect("<");
  bool is_a = accept("nvcuda::wmma::matrix_a"), is_b = !is_a && accept("nvcuda::wmma::matrix_b");
  if (!is_a && !is_b) expect("nvcuda::wmma::accumulator");
  int sides[3];
  for (int& side : sides) expect(","), side = read_count();
  require(sides[0] * sides[1] == 256 && sides[0] >= 8 && sides[1] >= 8 && sides[2] == 16);
  expect(",");
  Type type = read_type();
  if (accept(",") && !accept("nvcuda::wmma::row_major")) expect("nvcuda::wmma::col_major"), type.by_columns = true;
  expect(">");
  constexpr Scalar kElements[] = {kChar, kUchar, kHalf, kBfloat16, kFloat, kInt};  // by ReproElement
  int element = 0;
  while (kElements[element] != type.scalar) require(++element <= kReproInts);
  type.form = repro_form(ReproElement(element), is_a, is_b, sides[0], sides[1], sides[2]);
  type.lanes = Form(type.form).held;
  return type;
}

static Type read_type() {
  bool is_volatile = accept("volatile");
  Type type{kChar};
  if (accept("signed")) expect("char");
  else if (accept("unsigned")) expect("char"), type = {kUchar};
  else type = accept(kFragment) ? read_fragment() : type_named(advance());
  require(type.lanes);
  type.is_volatile = is_volatile;
  type.is_pointer = accept("*");
  require(!is_volatile || (type.is_pointer && type.lanes == 1));
  accept("__restrict__");
  return type;
}
