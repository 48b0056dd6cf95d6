// Conversions and arithmetic, with the results that the compiled prelude gives.
#pragma once
#include "../../include/extremes.h"
#include "nodes.h"

static Expression unary(Scalar result, Node::Run run, const Expression& operand, Word value = 0) {
  Node* made = node(run, {operand.node}, value);
  return {{result}, operand.node->run ? made : node(nullptr, {}, run(*made, nullptr))};
}

// The host's conversion, except that a float saturates.
template <class From, class To> static Word convert(const Node& self, char* frame) {
  From from = self.operand<From>(0, frame);
  if constexpr (std::is_integral_v<From> || !std::is_integral_v<To>) return word(To(from));
  else return word(self.value ? repro_saturate<To>(from) : repro_convert<To>(from));
}

static Expression host_conversion(const Expression& from, Scalar to, bool saturates_fully = false) {
  Node::Run run = with_host_type(to, [&](auto result) -> Node::Run {
    using To = decltype(result);
    if (from.type.scalar == kFloat) return convert<float, To>;
    if (from.type.scalar == kDouble) return convert<double, To>;
    return from.type.scalar == kUlong ? convert<uint64_t, To> : convert<int64_t, To>;
  });
  return unary(to, run, from, saturates_fully);
}

static Expression converted(Expression from, Scalar to, bool is_cast = false) {
  require(from.type.is_number());
  Scalar given = from.type.scalar;
  if (given == to) return from;
  require(is_cast || to == kBool || is_floating(to) || !is_floating(given));
  if (given == kHalf) from = unary(kFloat, RUN { return word(from_half(self.operand(0, frame))); }, from);
  if (given == kBfloat16) from = unary(kFloat, RUN { return word(bfloat16_to_float(self.operand(0, frame))); }, from);
  if (to == kBool) {
    if (!is_floating(given)) return unary(to, RUN { return self.operand(0, frame) != 0; }, from);
    return unary(to, RUN { return self.operand<double>(0, frame) != 0; }, converted(from, kDouble));
  }
  if (to == kHalf) return unary(to, RUN { return to_half(self.operand<double>(0, frame)); }, converted(from, kDouble));
  if (to == kBfloat16) {
    require(given != kLong && given != kUlong);  // a double would round them first
    if (from.type.scalar == kFloat) return unary(to, RUN { return float_to_bfloat16(self.operand<float>(0, frame)); }, from);
    return unary(to, RUN { return to_narrow(self.operand<double>(0, frame), kNarrowFormats[kReproBfloat16]); },
                 converted(from, kDouble));
  }
  bool keeps_its_word = from.type.scalar == to || (!is_floating(given) && (to == kLong || to == kUlong));
  return keeps_its_word ? Expression{{to}, from.node} : host_conversion(from, to, is_narrow_float(given));
}

// In the type that arithmetic on it is done in.
static Expression promoted(const Expression& number) {
  if (number.type.scalar != kBfloat16) {
    return converted(number, number.type.scalar == kHalf ? kFloat : number.type.scalar < kInt ? kInt : number.type.scalar);
  }
  require(number.type.is_number());
  return unary(kDouble, RUN { return word(from_narrow(self.operand(0, frame), kNarrowFormats[kReproBfloat16])); }, number);
}

// The function that runs `Operation` on two operands of that type.
template <class Operation, bool takes_floats> static Node::Run binary(Scalar scalar) {
  return with_host_type(scalar, [](auto type) -> Node::Run {
    using T = decltype(type);
    if constexpr (sizeof(T) < 4 || !(takes_floats || std::is_integral_v<T>)) {
      refuse();
    } else {
      return RUN {
        T left = self.operand<T>(0, frame);
        return word(Operation::of(left, self.operand<T>(1, frame)));
      };
    }
  });
}

template <class T> static T shift_count(T count) {
  if (uint64_t(count) >= 8 * sizeof(T)) report->difference = kShift;
  return count & (8 * sizeof(T) - 1);
}

#define OPERATION(Name, result) \
  struct Name { template <class T> static auto of(T a, T b) { return result; } };
OPERATION(Product, a * b) OPERATION(Quotient, a / b) OPERATION(Remainder, a % b)
OPERATION(Sum, a + b) OPERATION(Excess, a - b)
OPERATION(Left, a << shift_count(b)) OPERATION(Right, a >> shift_count(b))
OPERATION(Less, a < b) OPERATION(AtMost, a <= b) OPERATION(Greater, a > b) OPERATION(AtLeast, a >= b)
OPERATION(Equal, a == b) OPERATION(Unequal, a != b)
OPERATION(BitAnd, a & b) OPERATION(BitXor, a ^ b) OPERATION(BitOr, a | b)
OPERATION(Larger, repro_extreme(a, b, true)) OPERATION(Smaller, repro_extreme(a, b, false))

struct Operator {
  enum Kind { kArithmetic, kShift, kComparison, kLogical };
  Text name;
  int precedence;
  Kind kind;
  Node::Run (*run_for)(Scalar);
};
constexpr Operator kOperators[] = {
    {"+", 9, Operator::kArithmetic, binary<Sum, true>},
    {"*", 10, Operator::kArithmetic, binary<Product, true>},
    {"-", 9, Operator::kArithmetic, binary<Excess, true>},
    {"/", 10, Operator::kArithmetic, binary<Quotient, true>},
    {"%", 10, Operator::kArithmetic, binary<Remainder, false>},
    {"<<", 8, Operator::kShift, binary<Left, false>},
    {">>", 8, Operator::kShift, binary<Right, false>},
    {"<", 7, Operator::kComparison, binary<Less, true>},
    {"<=", 7, Operator::kComparison, binary<AtMost, true>},
    {">", 7, Operator::kComparison, binary<Greater, true>},
    {">=", 7, Operator::kComparison, binary<AtLeast, true>},
    {"==", 6, Operator::kComparison, binary<Equal, true>},
    {"!=", 6, Operator::kComparison, binary<Unequal, true>},
    {"&", 5, Operator::kArithmetic, binary<BitAnd, false>},
    {"^", 4, Operator::kArithmetic, binary<BitXor, false>},
    {"|", 3, Operator::kArithmetic, binary<BitOr, false>},
    {"&&", 2, Operator::kLogical, [](Scalar) -> Node::Run { return RUN { return self.operand(0, frame) && self.operand(1, frame); }; }},
    {"||", 1, Operator::kLogical, [](Scalar) -> Node::Run { return RUN { return self.operand(0, frame) || self.operand(1, frame); }; }},
};

static const Operator* operator_named(Text name) {
  for (const Operator& each : kOperators) {
    if (each.name == name) return &each;
  }
  return nullptr;
}

static Word choose(const Node& self, char* frame) { return self.operand(self.operand(0, frame) ? 1 : 2, frame); }

// C's usual conversions. A narrow float meets only its own kind.
static void balance(Expression& left, Expression& right) {
  bool is_narrow = is_narrow_float(left.type.scalar) || is_narrow_float(right.type.scalar);
  require(!is_narrow || left.type.is_like(right.type));
  left = promoted(left), right = promoted(right);
  Scalar common = left.type.scalar > right.type.scalar ? left.type.scalar : right.type.scalar;
  left = converted(left, common), right = converted(right, common);
}

static Expression calculated(const Operator& how, Expression left, Expression right) {
  Scalar given = left.type.scalar;
  if (how.kind == Operator::kLogical) {
    left = converted(left, kBool), right = converted(right, kBool);
  } else if (how.kind == Operator::kShift) {
    left = promoted(left), right = converted(right, left.type.scalar);
  } else {
    balance(left, right);
  }
  Expression result{{how.kind == Operator::kComparison ? kBool : left.type.scalar},
                    node(how.run_for(left.type.scalar), {left.node, right.node})};
  return how.kind == Operator::kArithmetic && is_narrow_float(given) ? converted(result, given) : result;
}

template <class T> static Word negate(const Node& self, char* frame) { return word(T(-self.operand<T>(0, frame))); }

static Expression negated(const Expression& number) {
  Expression wide = promoted(number);
  Node::Run run = with_host_type(wide.type.scalar, [](auto type) -> Node::Run { return negate<decltype(type)>; });
  Expression result = unary(wide.type.scalar, run, wide);
  return is_narrow_float(number.type.scalar) ? converted(result, number.type.scalar) : result;
}

static Expression read_number() {
  Text text = advance();
  bool is_hexadecimal = text.size() > 1 && (text[1] | 32) == 'x';
  const char* text_end = text.data() + text.size();
  char* end;
  if (text.find_first_of(is_hexadecimal ? "pP" : ".eE") != Text::npos) {
    bool is_float = text.back() == 'f';
    Expression number = is_float ? constant(kFloat, strtof(text.data(), &end)) : constant(kDouble, strtod(text.data(), &end));
    require(end + is_float == text_end);
    return number;
  }
  uint64_t value = strtoull(text.data(), &end, 0);
  Text suffix(end, text_end - end);
  bool is_unsigned = suffix.find_first_of("uU") != Text::npos, is_long = suffix.find_first_of("lL") != Text::npos;
  require(suffix.find_first_not_of("uUlL") == Text::npos && (is_unsigned || value <= INT64_MAX));
  if (is_long || value > (is_unsigned || text[0] == '0' ? UINT32_MAX : INT32_MAX)) {
    return constant(is_unsigned ? kUlong : kLong, value);
  }
  return constant(is_unsigned || value > INT32_MAX ? kUint : kInt, value);
}
