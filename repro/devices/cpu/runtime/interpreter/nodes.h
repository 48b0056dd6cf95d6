// The tree that a kernel is read into. Each node carries the function that runs it.
#pragma once
#include <deque>
#include <type_traits>

#include "types.h"

// Any scalar or pointer. An integer is extended as its type says; a float is its bits.
using Word = uint64_t;

template <class T> static inline T as(Word word) {
  if constexpr (std::is_same_v<T, float>) return __builtin_bit_cast(float, uint32_t(word));
  else if constexpr (std::is_integral_v<T>) return T(word);
  else return __builtin_bit_cast(T, word);
}

template <class T> static inline Word word(T value) {
  if constexpr (std::is_same_v<T, float>) return __builtin_bit_cast(uint32_t, value);
  else if constexpr (std::is_integral_v<T>) return Word(value);
  else return __builtin_bit_cast(Word, value);
}

struct Node {
  using Run = Word (*)(const Node& self, char* frame);  // a thread's variables are in its frame
  Run run;                                              // null for a constant
  const Node* operands[4];
  Word value;  // the constant, or what else `run` needs to know
  uint32_t site;
  int flags;         // of its access
  const Node* next;  // statement

  Word operator()(char* frame) const { return run ? run(*this, frame) : value; }
  template <class T = Word> T operand(int number, char* frame) const { return as<T>((*operands[number])(frame)); }
};
#define RUN [](const Node& self, char* frame) -> Word

static std::deque<Node> nodes;

static Node* node(Node::Run run, std::initializer_list<const Node*> operands = {}, Word value = 0) {
  Node& made = nodes.emplace_back(Node{run, {}, value, 0, 0, nullptr});
  int count = 0;
  for (const Node* operand : operands) made.operands[count++] = operand;
  return &made;
}

// For a node that accesses memory or waits, and so may be named in a fault.
static Node* sited(Node* made, int flags = 0) {
  made->site = new_site();
  made->flags = flags;
  return made;
}

static Word run_statements(const Node* statement, char* frame) {
  for (; statement; statement = statement->next) (*statement)(frame);
  return 0;
}

// Statements, gathered one after another.
struct Sequence {
  Node *first = nullptr, *last = nullptr;
  void add(Node* statement) { (last ? last->next = statement : first = statement), last = statement; }
};

// An expression while it is being read. A vector is never a kValue.
struct Expression {
  enum Where { kValue, kInFrame, kInMemory };
  Type type;
  Node* node;  // gives the value, or else its address; in the frame, its `value` is the offset
  Where where = kValue;
};

constexpr size_t kMostFrameBytes = kStackBytes / 4;
static size_t frame_bytes, largest_frame;

static Expression in_frame(Type type, size_t offset) {
  return {type, node(RUN { return word(frame + self.value); }, {}, offset), Expression::kInFrame};
}

static Expression new_variable(Type type) {
  size_t offset = (frame_bytes + type.alignment() - 1) & -type.alignment();
  frame_bytes = offset + type.bytes();
  if (frame_bytes > largest_frame) require((largest_frame = frame_bytes) <= kMostFrameBytes);
  return in_frame(type, offset);
}

template <class T> static Expression constant(Scalar scalar, T value) { return {{scalar}, node(nullptr, {}, word(value))}; }
