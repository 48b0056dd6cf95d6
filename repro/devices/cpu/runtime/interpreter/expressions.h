// Reading expressions.
#pragma once
#include <unordered_map>

#include "calls.h"

static std::unordered_map<Text, Expression> variables;  // those in scope

constexpr int kDeepestNesting = 200;  // of brackets and blocks together; a thread's stack must hold it
static int nesting;

static Expression read_expression();

static Word index_of_thread_or_block(const Node& self, char*) { return *as<unsigned*>(self.value); }

static Expression read_call(Text name) {
  Arguments given;
  while (!accept(")")) {
    if (given.count) expect(",");
    require(given.count < 4);
    given.each[given.count++] = value_of(read_expression());
  }
  return called(name, given);
}

static Expression read_primary() {
  if (!token.empty() && is_digit(token[0])) return read_number();
  Text name = read_name();
  if (accept("(")) return read_call(name);
  if (auto found = variables.find(name); found != variables.end()) return found->second;
  if (name == "threadIdx" || name == "blockIdx") {
    expect(".");
    Index& index = name == "threadIdx" ? threadIdx : blockIdx;
    unsigned* axis = accept("x") ? &index.x : accept("y") ? &index.y : (expect("z"), &index.z);
    return {{kUint}, node(index_of_thread_or_block, {}, word(axis))};
  }
  if (name == "true" || name == "nvcuda::wmma::mem_col_major") return constant(kBool, true);
  if (name == "false" || name == "nvcuda::wmma::mem_row_major") return constant(kBool, false);
  require(name == "CUDART_INF_F");
  return constant(kFloat, INFINITY);
}

static Expression read_suffixes(Expression made) {
  while (true) {
    if (accept("[")) {
      made = pointed_to(advanced(made, read_expression()));
      expect("]");
    } else if (token == "." || token == "->") {
      if (advance() == "->") made = pointed_to(made);
      require(token.size() == 1);
      made = lane_of(made, Text("xyzw").find(advance()));
    } else {
      return made;
    }
  }
}

static Expression cast(Type type, const Expression& from) {
  if (type.is_pointer) return require(from.type.is_pointer), Expression{type, value_of(from).node};
  if (type.is_vector()) return require(type.is_like(from.type)), from;
  require(type.is_number());
  // No index reaches the sign bit, and most of TVM's casts are of one.
  if (type.scalar == kInt && from.node->run == index_of_thread_or_block) return {type, from.node};
  return converted(value_of(from), type.scalar, true);
}

static Expression read_unary() {
  require(++nesting < kDeepestNesting);
  Expression made;
  if (accept("(")) {
    bool is_cast = is_at_a_type();
    Type type = is_cast ? read_type() : (made = read_expression()).type;
    expect(")");
    made = is_cast ? cast(type, read_unary()) : read_suffixes(made);
  } else if (accept("-")) {
    made = negated(value_of(read_unary()));
  } else if (accept("!")) {
    made = unary(kBool, RUN { return !self.operand(0, frame); }, converted(value_of(read_unary()), kBool));
  } else if (accept("~")) {
    made = calculated(*operator_named("^"), value_of(read_unary()), constant(kInt, -1));
  } else if (accept("*")) {
    made = pointed_to(read_unary());
  } else if (accept("&")) {
    made = address_of(read_unary());
  } else {
    made = read_suffixes(read_primary());
  }
  --nesting;
  return made;
}

static Expression read_binary(int least_precedence) {
  Expression left = read_unary();
  for (const Operator* how; (how = operator_named(token)) && how->precedence >= least_precedence;) {
    advance();
    left = value_of(left);
    Expression right = value_of(read_binary(how->precedence + 1));
    left = left.type.is_pointer && how->name == "+" ? advanced(left, right) : calculated(*how, left, right);
  }
  return left;
}

static Expression read_expression() {
  Expression condition = read_binary(1);
  if (!accept("?")) return condition;
  require(++nesting < kDeepestNesting);
  condition = converted(value_of(condition), kBool);
  Expression chosen = value_of(read_expression());
  expect(":");
  Expression other = value_of(read_expression());
  --nesting;
  if (!chosen.type.is_number() || !chosen.type.is_like(other.type)) balance(chosen, other);
  return {{chosen.type.scalar}, node(choose, {condition.node, chosen.node, other.node})};
}
