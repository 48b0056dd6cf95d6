// Reading and running whole kernels, in the part of CUDA that TVM's code generator mostly prints.
//
// A compiler takes longer over a small kernel than it then runs. The interpreter starts at once, and calls
// the same checks that compiled code does.
#pragma once
#include <alloca.h>

#include <string>
#include <vector>

#include "expressions.h"

struct Function {
  Text name;
  const Node* body;  // which begins by copying the arguments
  size_t frame_bytes;
};
static std::vector<Function> functions;
static std::vector<Text> declared;  // the variables in scope, oldest first
static std::string slot_lines;      // for each array, as interpreting.py reads them
static int array_count;

static void declare(Text name, const Expression& variable) {
  require(variables.emplace(name, variable).second);
  declared.push_back(name);
}

static void leave_scope(size_t outer_names, size_t outer_bytes) {
  for (; declared.size() > outer_names; declared.pop_back()) variables.erase(declared.back());
  frame_bytes = outer_bytes;
}

static Node* unset_variable(const Expression& variable, Text name) {
  // TVM sets its temporaries in the next lines, so their poison is not worth two more runs.
  bool is_temporary = name[0] == '_' || starts_with(name, "v_") || starts_with(name, "condval");
  Node::Run run = RUN {
    memset(self.operand<char*>(0, frame), poisons[self.operand(1, frame)], self.value);
    report->read_unwritten |= !self.operand(2, frame);
    return 0;
  };
  Node *holds_floats = constant(kBool, is_floating(variable.type.scalar)).node, *known = constant(kBool, is_temporary).node;
  return node(run, {variable.node, holds_floats, known}, variable.type.bytes());
}

// Gives the array's address. Its name and "[" have been read.
static Node* read_array(Type type, Text name, size_t alignment, bool is_shared, bool is_extern) {
  size_t bytes = is_extern ? 0 : read_count() * type.bytes();
  expect("]");
  slot_lines.append(is_extern ? "dynamic " : is_shared ? "shared " : "local ").append(name);
  slot_lines.append(" ").append(std::to_string(alignment)).append("\n");
  if (is_extern) return node(RUN { return word(repro_dynamic_shared()); });
  require(!is_shared || alignment >= 16);  // only NVRTC can tell where any other lies
  Node::Run run = RUN {
    auto fact = [&](int number) { return self.operands[number]->value; };
    return word(fact(3) ? repro_shared(self.value, fact(0), fact(1), fact(2), -1)
                        : repro_local(self.value, fact(0), fact(1), fact(2), nullptr));
  };
  auto fact = [](Word value) { return node(nullptr, {}, value); };
  if (alignment < type.alignment()) alignment = type.alignment();
  return node(run, {fact(bytes), fact(alignment), fact(is_floating(type.scalar)), fact(is_shared)}, ++array_count);
}

static Node* read_declaration() {
  bool is_extern = accept("extern"), is_shared = accept("__shared__");
  size_t alignment = 1;
  if (accept("alignas") || accept("__align__")) expect("("), alignment = read_count(), expect(")");
  Type type = read_type();
  Text name = read_name();
  Node* made;
  if (accept("[")) {
    require(!type.is_pointer && is_shared >= is_extern);
    Expression array = new_variable(type.pointer());
    made = assignment(array, {array.type, read_array(type, name, alignment, is_shared, is_extern)});
    declare(name, value_of(array));
    return made;
  }
  require(!is_shared && !is_extern && !type.form);
  Expression variable = new_variable(type);
  made = accept("=") ? assignment(variable, read_expression()) : unset_variable(variable, name);
  declare(name, variable);
  return made;
}

// A declaration, an assignment or a call.
static Node* read_simple_statement() {
  if (is_at_a_type() || token == "extern" || token == "__shared__" || token == "alignas") return read_declaration();
  if (accept("++")) {
    Expression counter = read_unary();
    require(counter.where == Expression::kInFrame);
    return assignment(counter, calculated(*operator_named("+"), value_of(counter), constant(kInt, 1)));
  }
  Expression left = read_expression();
  if (accept("=")) return assignment(left, read_expression());
  require(!left.type.lanes);
  return left.node;
}

static Node* read_block();

static Node* read_loop() {
  size_t outer_names = declared.size(), outer_bytes = frame_bytes;
  expect("(");
  Node* start = read_simple_statement();
  expect(";");
  Node* condition = converted(value_of(read_expression()), kBool).node;
  expect(";");
  Node* step = read_simple_statement();
  expect(")");
  Node* body = read_block();
  leave_scope(outer_names, outer_bytes);
  Node::Run run = RUN {
    for (self.operand(0, frame); self.operand(1, frame); self.operand(2, frame)) {
      if (--work_left < 0) stop(kWorkLimit);
      run_statements(self.operands[3], frame);
    }
    return 0;
  };
  return node(run, {start, condition, step, body});
}

static Node* read_branch() {
  require(++nesting < kDeepestNesting);
  expect("(");
  Node* condition = converted(value_of(read_expression()), kBool).node;
  expect(")");
  Node *chosen = read_block(), *other = !accept("else") ? nullptr : accept("if") ? read_branch() : read_block();
  --nesting;
  return node(RUN { return run_statements(self.operands[self.operand(0, frame) ? 1 : 2], frame); }, {condition, chosen, other});
}

// Returns its first statement, or null if it has none.
static Node* read_block() {
  require(++nesting < kDeepestNesting);
  size_t outer_names = declared.size(), outer_bytes = frame_bytes;
  Sequence statements;
  for (expect("{"); !accept("}");) {
    if (accept("for")) statements.add(read_loop());
    else if (accept("if")) statements.add(read_branch());
    else statements.add(read_simple_statement()), expect(";");
  }
  leave_scope(outer_names, outer_bytes);
  --nesting;
  return statements.first;
}

static void read_function() {
  for (Text each : {"extern", "\"", "C", "\"", "__global__", "void"}) expect(each);
  if (accept("__launch_bounds__")) expect("("), read_count(), expect(")");
  Text name = read_name();
  Sequence statements;
  largest_frame = 0;
  for (expect("("); !accept(")"); accept(",")) {
    Expression parameter = new_variable(read_type());
    Node::Run run = RUN { return word(memcpy(self.operand<char*>(0, frame), arguments[self.operand(1, frame)], self.value)); };
    statements.add(node(run, {parameter.node, constant(kInt, declared.size()).node}, parameter.type.bytes()));
    declare(read_name(), parameter);
  }
  if (!accept(";")) {
    statements.add(node(RUN { return run_statements(self.operands[0], frame); }, {read_block()}));
    functions.push_back({name, statements.first, largest_frame});
    slot_lines.append("function ").append(name).append(" 0\n");
  }
  leave_scope(0, 0);
}

// The kernels that were read before are forgotten. Returns whether all of `text` can be interpreted.
static bool read_kernels(const char* text) {
  static std::string source;  // which the names point into
  variables.clear(), declared.clear(), functions.clear(), nodes.clear(), slot_lines.clear();
  source = text;
  token = Text(source.c_str(), 0);
  line = 1, sites_in_line = nesting = array_count = frame_bytes = 0;
  if (setjmp(end_of_reading)) return false;
  for (advance(); !token.empty();) read_function();
  return true;
}

static const Function* launched;

static void interpret(void**) {
  run_statements(launched->body, static_cast<char*>(alloca(launched->frame_bytes)));
}
