// The functions of CUDA, and of TVM's prelude, that the interpreter knows.
#pragma once
#include "../collectives.h"
#include "memory.h"

struct Arguments {
  Expression each[4];
  int count = 0;

  const Expression& operator[](int number) const { return each[number]; }
  Node* as(int number, Scalar scalar) const { return converted(each[number], scalar).node; }
};

constexpr Type kNothing{kInt, 0};  // the result of a call that is a statement

static Expression make_vector(Type type, const Arguments& lanes) {
  require(type.is_vector() && lanes.count == type.lanes);
  Expression vector = new_variable(type);
  Sequence stores;  // last lane first, as g++ evaluates arguments
  for (int lane = type.lanes; lane--;) stores.add(assignment(lane_of(vector, lane), lanes[lane]));
  Node::Run run = RUN { return run_statements(self.operands[0], frame), word(frame + self.value); };
  return {type, node(run, {stores.first}, vector.node->value), Expression::kInMemory};
}

// TVM's prelude defines them for narrow floats as `a > b ? a : b`, and so keeps no poison.
static Expression extreme(bool is_largest, Expression a, Expression b) {
  if (!is_narrow_float(a.type.scalar)) {
    balance(a, b);
    Node::Run run = (is_largest ? binary<Larger, true> : binary<Smaller, true>)(a.type.scalar);
    return {a.type, node(run, {a.node, b.node})};
  }
  Expression first = new_variable({a.type.scalar}), second = new_variable({a.type.scalar});
  require(a.type.is_like(b.type));
  Expression wins = calculated(*operator_named(is_largest ? ">" : "<"), value_of(first), value_of(second));
  Node* choice = node(choose, {wins.node, value_of(first).node, value_of(second).node});
  Node::Run run = RUN { return self.operand(1, frame), self.operand(0, frame), self.operand(2, frame); };
  return {first.type, node(run, {assignment(first, a), assignment(second, b), choice})};
}

// Each by its names for floats, plain and fast, and for narrow floats.
static Expression mathematical(Text name, const Expression& argument) {
  static constexpr struct { Text plain, fast, narrow; float (*of_float)(float); double (*of_double)(double); } kAll[] = {
      {"expf", "__expf", "hexp", expf, exp},
      {"logf", "__logf", "hlog", logf, log},
      {"sqrtf", "", "hsqrt", sqrtf, sqrt},
      {"rsqrtf", "", "hrsqrt", [](float x) { return 1 / sqrtf(x); }, [](double x) { return 1 / sqrt(x); }},
      {"tanhf", "", "", tanhf, tanh},
      {"erff", "", "", erff, erf},
      {"fabsf", "", "__habs", fabsf, fabs},
      {"floorf", "", "hfloor", floorf, floor},
      {"ceilf", "", "hceil", ceilf, ceil},
  };
  Node::Run of_float = RUN { return word(as<float (*)(float)>(self.value)(self.operand<float>(0, frame))); };
  Node::Run of_double = RUN { return word(as<double (*)(double)>(self.value)(self.operand<double>(0, frame))); };
  for (auto& each : kAll) {
    if (name == each.plain || name == each.fast) {
      return {{kFloat}, node(of_float, {converted(argument, kFloat).node}, word(each.of_float))};
    }
    if (name != each.narrow) continue;
    require(is_narrow_float(argument.type.scalar));
    Expression wide = promoted(argument);
    wide.node = wide.type.scalar == kFloat ? node(of_float, {wide.node}, word(each.of_float))
                                           : node(of_double, {wide.node}, word(each.of_double));
    return converted(wide, argument.type.scalar);
  }
  refuse();
}

static Expression shuffled(ReproShuffle how, const Arguments& given) {
  require(given[1].type.is_number());
  Node::Run run = RUN {
    Word width = self.operand(3, frame), operand = self.operand(2, frame), value = self.operand(1, frame);
    return shuffle(self.operand(0, frame), value, ReproShuffle(self.value), operand, width, self.site);
  };
  Node* made = node(run, {given.as(0, kUint), given[1].node, given.as(2, kInt), given.as(3, kInt)}, how);
  Expression bits{{kUlong}, sited(made)};  // all ones from a lane that takes no part
  Scalar scalar = given[1].type.scalar;
  return scalar >= kFloat ? Expression{{scalar}, made} : host_conversion(bits, scalar);
}

static Node* moved_matrix(const Expression& fragment, const Expression& matrix, const Arguments& given, int flags) {
  require(fragment.type.form && !fragment.type.is_pointer && matrix.type.is_like(Type{fragment.type.scalar}.pointer()));
  Node* layout = given.count == 4 ? given.as(3, kBool) : constant(kBool, fragment.type.by_columns).node;
  Node::Run run = RUN {
    move_matrix(self.operand<char*>(0, frame), Form(self.value), self.operand<char*>(1, frame), self.operand(2, frame),
                self.operand(3, frame), self.flags, self.site);
    return 0;
  };
  return sited(node(run, {fragment.node, matrix.node, given.as(2, kUint), layout}, fragment.type.form), flags);
}

static Node* multiplied_matrices(const Arguments& given) {
  Node* operands[4];  // each gives a fragment's address, and holds its form
  for (int i = 0; i < 4; ++i) {
    require(given[i].type.form && !given[i].type.is_pointer);
    operands[i] = node(RUN { return self.operand(0, frame); }, {given[i].node}, given[i].type.form);
  }
  Node::Run run = RUN {
    auto at = [&](int i) { return self.operand<char*>(i, frame); };
    auto form = [&](int i) { return Form(self.operands[i]->value); };
    multiply_matrices({at(0), at(1), at(2), at(3)}, {form(0), form(1), form(2), form(3)}, false, self.site);
    return 0;
  };
  return sited(node(run, {operands[0], operands[1], operands[2], operands[3]}));
}

static Node* filled_fragment(const Expression& fragment, const Arguments& given) {
  require(fragment.type.form && !fragment.type.is_pointer);
  Node::Run run = RUN {
    Form form(self.value);
    Word value = self.operand(1, frame);
    char* element = self.operand<char*>(0, frame);
    for (int i = 0; i < form.held; ++i, element += form.bytes()) {
      check(element, form.bytes(), 1, kWrite, self.site);
      memcpy(element, &value, form.bytes());
    }
    return 0;
  };
  bool is_zero = !given[1].node->run && !given[1].node->value;  // TVM writes a float's, for integers too
  Node* value = converted(given[1], fragment.type.scalar, is_zero).node;
  return sited(node(run, {fragment.node, value}, fragment.type.form));
}

static Expression called(Text name, const Arguments& given) {
  auto is = [&](Text wanted, int count) { return name == wanted && given.count == count; };
  if (starts_with(name, "make_")) return make_vector(type_named(name.substr(5)), given);
  if (is("__float2half_rn", 1)) return converted(given[0], kHalf);
  if (is("__float2bfloat16_rn", 1)) return converted(converted(given[0], kFloat), kBfloat16);
  if (is("max", 2) || is("min", 2)) return extreme(name == "max", given[0], given[1]);
  if (is("__pack_half2", 2) || is("__pack_nv_bfloat162", 2)) {
    Expression pair = make_vector({name == "__pack_half2" ? kHalf : kBfloat16, 2}, given);
    return value_of({{kUint}, pair.node, pair.where});
  }
  if (is("__syncthreads", 0)) return {kNothing, sited(node(RUN { return barrier(0, self.site); }))};
  if (is("__activemask", 0)) return {{kUint}, sited(node(RUN { return active_lanes(self.site); }))};
  if (is("__shfl_sync", 4)) return shuffled(kReproIndexed, given);
  if (is("__shfl_down_sync", 4)) return shuffled(kReproDown, given);
  if (is("nvcuda::wmma::fill_fragment", 2)) return {kNothing, filled_fragment(given[0], given)};
  if (is("nvcuda::wmma::mma_sync", 4)) return {kNothing, multiplied_matrices(given)};
  if (is("nvcuda::wmma::store_matrix_sync", 4)) return {kNothing, moved_matrix(given[1], given[0], given, kWrite)};
  if (name == "nvcuda::wmma::load_matrix_sync" && given.count >= 3) {
    return {kNothing, moved_matrix(given[0], given[1], given, 0)};
  }
  require(given.count == 1);
  return mathematical(name, given[0]);
}
