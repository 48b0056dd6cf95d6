// Loads, stores and addresses. Outside the frame each access goes through the runtime's one `check`.
#pragma once
#include "numbers.h"

template <class T> static Word load_variable(const Node& self, char* frame) {
  return word(*reinterpret_cast<T*>(frame + self.value));
}

template <class T> static Word store_variable(const Node& self, char* frame) {
  *reinterpret_cast<T*>(frame + self.value) = self.operand<T>(1, frame);
  return 0;
}

// A misaligned local access is noted, and then carried out.
template <class T> static Word load(const Node& self, char* frame) {
  char* address = self.operand<char*>(0, frame);
  check(address, sizeof(T), sizeof(T), self.flags, self.site);
  T value;
  memcpy(&value, address, sizeof value);
  return word(value);
}

template <class T> static Word store(const Node& self, char* frame) {
  T value = self.operand<T>(1, frame);
  char* address = self.operand<char*>(0, frame);
  check(address, sizeof(T), sizeof(T), self.flags, self.site);
  memcpy(address, &value, sizeof value);
  return 0;
}

// Copies a vector or a narrow float. Like compiled code, it announces the write first.
static Word copy(const Node& self, char* frame) {
  char *from = self.operand<char*>(1, frame), *to = self.operand<char*>(0, frame);
  size_t alignment = self.value < 16 ? self.value : 16;
  check(to, self.value, alignment, kWrite, self.site);
  check(from, self.value, alignment, 0, self.site);
  memmove(to, from, self.value);
  return 0;
}

static Scalar stored_as(const Type& type) { return type.is_pointer ? kUlong : type.scalar; }

// What it holds, unless it is a vector or a fragment.
static Expression value_of(const Expression& from) {
  if (from.where == Expression::kValue || !(from.type.is_number() || from.type.is_pointer)) return from;
  bool is_variable = from.where == Expression::kInFrame;
  Node::Run run = with_host_type(stored_as(from.type), [&](auto type) -> Node::Run {
    return is_variable ? load_variable<decltype(type)> : load<decltype(type)>;
  });
  Node* made = node(run, {from.node}, from.node->value);
  return {from.type, is_variable ? made : sited(made, from.type.is_volatile * kVolatile)};
}

static Node* assignment(const Expression& to, Expression from) {
  require(to.where != Expression::kValue);
  bool is_plain_copy = is_narrow_float(to.type.scalar) && to.type.is_number() && to.type.is_like(from.type) &&
                       to.where == Expression::kInMemory && from.where == Expression::kInMemory &&
                       !to.type.is_volatile && !from.type.is_volatile;
  if (to.type.is_vector() || is_plain_copy) {
    require(to.type.is_like(from.type));
    return sited(node(copy, {to.node, from.node}, to.type.bytes()));
  }
  require(to.type.is_pointer ? to.type.is_like(from.type) : to.type.is_number());
  from = to.type.is_pointer ? value_of(from) : converted(value_of(from), to.type.scalar);
  bool is_variable = to.where == Expression::kInFrame;
  Node::Run run = with_host_type(stored_as(to.type), [&](auto type) -> Node::Run {
    return is_variable ? store_variable<decltype(type)> : store<decltype(type)>;
  });
  Node* made = node(run, {to.node, from.node}, to.node->value);
  return is_variable ? made : sited(made, kWrite | to.type.is_volatile * kVolatile);
}

static Expression pointed_to(const Expression& pointer) {
  require(pointer.type.is_pointer);
  return {pointer.type.pointee(), value_of(pointer).node, Expression::kInMemory};
}

static Expression address_of(const Expression& place) {
  require(place.where != Expression::kValue && !place.type.is_pointer);
  return {place.type.pointer(), place.node};
}

static Expression advanced(const Expression& pointer, const Expression& count) {
  require(pointer.type.is_pointer && count.type.is_integer());
  Node::Run run = RUN {
    Word start = self.operand(0, frame);
    return start + self.operand(1, frame) * self.value;
  };
  return {pointer.type, node(run, {value_of(pointer).node, value_of(count).node}, pointer.type.pointee().bytes())};
}

static Expression lane_of(const Expression& vector, size_t lane) {
  require(vector.type.is_vector() && lane < vector.type.lanes);
  Type type{vector.type.scalar};
  size_t offset = lane * type.bytes();
  if (vector.where == Expression::kInFrame) return in_frame(type, vector.node->value + offset);
  return {type, node(RUN { return self.operand(0, frame) + self.value; }, {vector.node}, offset), vector.where};
}
