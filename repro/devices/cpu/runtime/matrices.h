// The wmma calls. Each waits for its whole warp, and then every lane loads or stores its own share.
//
// CUDA leaves the shares unspecified. Here they are as the machine code for sm_75 to sm_90 has them, since
// the widths of its accesses decide which pointers and strides trap.
#pragma once
#include "access.h"
#include "binary16.h"
#include "narrow_floats.h"

// What CUDA's guide asks for. The hardware needs less, so breaking it is worth a note and is no fault.
constexpr size_t kPromisedPointerBytes = 32, kPromisedStrideBytes = 16;
constexpr int kMostElements = 512, kWorkOfAProduct = 1024;

// A matrix is cut into *lines*, its rows or columns. Four lanes share a line, each taking short runs of it.
struct Form {
  ReproElement element;
  int rows, columns, held;  // `held` counts a lane's elements with their repeats
  bool is_factor, lines_are_columns;

  explicit Form(unsigned code)
      : element(ReproElement(code & 7)), rows(code >> 8 & 255), columns(code >> 16 & 255), held(code >> 24),
        is_factor(code & 8), lines_are_columns(code & 16) {}
  int bytes() const { return element >= kReproFloats ? 4 : element >= kReproHalfs ? 2 : 1; }
  int run() const { return bytes() == 1 ? 4 : 2; }
  int share() const { return rows * columns / kLanes; }

  // Calls `visit(index, line, place in the line)` for the first element of each of a lane's runs.
  template <class Visit> void for_each_run(int lane, Visit visit) const {
    int lines = lines_are_columns ? columns : rows, length = lines_are_columns ? rows : columns, index = 0;
    for (int place = lane % 4 * run(); place < length; place += 4 * run()) {
      for (int line = lane / 4; line < lines; line += 8, index += run()) visit(index, line, place);
    }
  }

  // Calls `visit(index, position in the row-major matrix)` for each of a lane's elements.
  template <class Visit> void for_each_element(int lane, Visit visit) const {
    for_each_run(lane, [&](int index, int line, int place) {
      for (int i = 0; i < run(); ++i) {
        visit(index + i, lines_are_columns ? (place + i) * columns + line : line * columns + place + i);
      }
    });
  }
};

struct MatrixCall {
  uint32_t waits_in;  // the block's `block_began`, until the warp's first lane to go on has seen it
  uintptr_t arguments[2];
  char* fragments[4];
};
static MatrixCall matrix_calls[kMaxThreads];

// Returns true to one lane, before any other has gone on, and only if all 32 have come to this call.
static bool meet_warp(const MatrixCall& call, uint32_t code) {
  matrix_calls[running] = call;
  threads[running].orders_memory = true;
  wait_as(kAtCollective, code, ~0u);
  if (!matrix_calls[running].waits_in) return false;
  bool is_whole = true;
  for (int other = running & -kLanes, end = other + kLanes; other < end; ++other) {
    MatrixCall& theirs = matrix_calls[other];
    bool came = theirs.waits_in == block_began && threads[other].state == kReady && threads[other].site == code;
    if (!came || memcmp(theirs.arguments, call.arguments, sizeof call.arguments)) {
      note(came ? kLanesDisagree : kLaneMissing,
           {0, 0, -1, 0, 0, 0, {code, running_block, running, 0, 0}, {code, running_block, other, 0, 0}});
    }
    if (came) theirs.waits_in = 0;
    is_whole &= came;
  }
  return is_whole;
}

// The alignment that the hardware's accesses need. 16 is for ldmatrix, which takes 8 halfs from shared memory.
static size_t access_width(const Form& form, Space space, bool along_lines) {
  if (form.bytes() != 2 && !along_lines) return form.bytes();
  return space == kShared && form.is_factor ? 16 : form.run() * form.bytes();
}

static void move_matrix(char* fragment, Form form, char* matrix, unsigned ldm, bool by_columns, int flags,
                        uint32_t code) {
  size_t slot = size_t(matrix - arena) >> slot_shift, bytes = form.bytes(), stride = ldm * bytes;
  bool is_in_a_buffer = slot < slot_count && buffers[slot].start, along_lines = by_columns == form.lines_are_columns;
  if (is_in_a_buffer ? buffers[slot].space == kLocal : size_t(matrix - threads[running].stack) < kStackBytes) {
    note(kTrap, {0, 0, -1, 0, 0, 0, {code, running_block, running, flags, int64_t(bytes)}, {}});
    stop(kFaulted);  // nvcc compiles such a call into a trap
  }
  meet_warp({block_began, {reinterpret_cast<uintptr_t>(matrix), uintptr_t(ldm) << 1 | by_columns}, {}}, code);
  if (is_in_a_buffer) {
    Buffer& buffer = buffers[slot];
    size_t width = access_width(form, buffer.space, along_lines);
    uintptr_t start = reinterpret_cast<uintptr_t>(matrix) | buffer.alignment;
    size_t promised = bytes == 1 ? kPromisedStrideBytes : kPromisedPointerBytes;  // PTX asks less of integers
    if ((start % promised || stride % kPromisedStrideBytes) && !report->loose_matrix.found) {
      report->loose_matrix = {1, launch_number, int64_t(slot), matrix - buffer.start, int64_t(stride), 0,
                              {code, running_block, running, flags, int64_t(width)}, {}};
    }
    if (bytes > 1 && width < 16) stride -= stride % width;  // the machine code counts it in accesses
    if ((start | stride) % width) {
      note_bad_access(buffer, matrix - buffer.start + (start % width ? 0 : stride), width, true, flags, code);
    }
  }

  check(fragment, form.held * bytes, 1, flags ^ kWrite, code);
  auto move = [&](char* held, char* in_memory, size_t width) {
    check(in_memory, width, 1, flags, code);
    flags & kWrite ? memcpy(in_memory, held, width) : memcpy(held, in_memory, width);
  };
  form.for_each_run(running % kLanes, [&](int index, size_t line, size_t place) {
    if (along_lines) return move(fragment + index * bytes, matrix + line * stride + place * bytes, form.run() * bytes);
    for (int i = 0; i < form.run(); ++i) {
      move(fragment + (index + i) * bytes, matrix + (place + i) * stride + line * bytes, bytes);
    }
  });
  for (int copy = form.share(); copy < form.held; copy += form.share()) {
    memcpy(fragment + copy * bytes, fragment, form.share() * bytes);
  }
}

// A double holds every element, and a sum of 16 products of integers, exactly.
static double element_of(const char* fragment, int index, ReproElement element) {
  switch (element) {
    case kReproChars: return reinterpret_cast<const int8_t*>(fragment)[index];
    case kReproBytes: return reinterpret_cast<const uint8_t*>(fragment)[index];
    case kReproHalfs: return from_half(reinterpret_cast<const uint16_t*>(fragment)[index]);
    case kReproBfloats:
      return from_narrow(reinterpret_cast<const uint16_t*>(fragment)[index], kNarrowFormats[kReproBfloat16]);
    case kReproFloats: return reinterpret_cast<const float*>(fragment)[index];
    default: return reinterpret_cast<const int32_t*>(fragment)[index];
  }
}

static void set_element(char* fragment, int index, ReproElement element, double value, bool saturates) {
  if (saturates) {
    double most = element == kReproInts ? INT32_MAX : element == kReproHalfs ? 65504 : __FLT_MAX__;
    value = value != value ? 0 : fmax(fmin(value, most), element == kReproInts ? INT32_MIN : -most);
  }
  if (element == kReproHalfs) reinterpret_cast<uint16_t*>(fragment)[index] = to_half(value);
  if (element == kReproFloats) reinterpret_cast<float*>(fragment)[index] = value;
  if (element == kReproInts) reinterpret_cast<uint32_t*>(fragment)[index] = int64_t(value);
}

// D = A B + C, in that order in `fragments` and `forms`. Each sum is rounded once.
static void multiply_matrices(char* const (&fragments)[4], const Form (&forms)[4], bool saturates, uint32_t code) {
  for (int i = 3; i >= 0; --i) check(fragments[i], forms[i].held * forms[i].bytes(), 1, i ? 0 : kWrite, code);
  if (!meet_warp({block_began, {saturates}, {fragments[0], fragments[1], fragments[2], fragments[3]}}, code)) return;
  work_left -= kWorkOfAProduct;
  static double a[kMostElements], b[kMostElements], sums[kMostElements];
  double* whole[] = {sums, a, b, sums};
  const MatrixCall* lanes = matrix_calls + (running & -kLanes);
  for (int i = 1; i < 4; ++i) {
    for (int lane = 0; lane < kLanes; ++lane) {
      forms[i].for_each_element(lane, [&](int index, int position) {
        whole[i][position] = element_of(lanes[lane].fragments[i], index, forms[i].element);
      });
    }
  }
  int depth = forms[1].columns, columns = forms[0].columns;
  for (int row = 0; row < forms[0].rows; ++row) {
    for (int first = 0; first < columns; first += 8) {  // eight at a time, which the compiler vectorises
      for (int k = 0; k < depth; ++k) {
        double factor = a[row * depth + k];
        for (int j = 0; j < 8; ++j) sums[row * columns + first + j] += factor * b[k * columns + first + j];
      }
    }
  }
  for (int lane = 0; lane < kLanes; ++lane) {
    forms[0].for_each_element(lane, [&](int index, int position) {
      set_element(lanes[lane].fragments[0], index, forms[0].element, sums[position], saturates);
    });
  }
}
