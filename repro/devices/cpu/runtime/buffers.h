// Every buffer lies alone in the middle of a slot of address space, so an address names its buffer
// even when it is far out of bounds.
#pragma once
#include <stdlib.h>

#include "threads.h"

enum Space { kGlobal, kShared, kLocal };
struct Cell;
struct Atomics;
struct Buffer {
  char* start;
  size_t bytes, alignment;
  size_t stride;  // between the copies of a local array; otherwise 0
  Cell* cells;    // the history of accesses; null where races are not looked for
  int cell_shift;
  Space space;
  unsigned char poison;
  uint32_t declared_at;
  Atomics* atomics;  // null until an atomic function touches it
  bool is_input;
};

// Overruns this close to a buffer are carried out, so that the run can go on.
constexpr size_t kMarginBytes = 1 << 20;

static Buffer* buffers;
static size_t slot_count;
static char* arena;
static int slot_shift;
static unsigned char poisons[2];  // for integers, and for floats

// A second arena mirrors the first, with a 1 for each byte that nothing has written yet.
static inline char* unwritten(char* address) { return address + (slot_count << slot_shift); }

static void poison(const Buffer& buffer, char* start) {
  memset(start, buffer.poison, buffer.bytes);
  memset(unwritten(start), 1, buffer.bytes);
}

// 4 GiB a slot, or less where address space is short.
static bool open_arena(size_t slots) {
  slot_count = slots;
  buffers = static_cast<Buffer*>(calloc(slots, sizeof(Buffer)));
  for (slot_shift = 32; buffers && slot_shift >= 23; --slot_shift) {
    if ((arena = reserve(2 * slots << slot_shift, PROT_NONE))) return true;
  }
  return false;
}

static char* middle_of(size_t slot) { return arena + (slot << slot_shift) + (size_t(1) << (slot_shift - 1)); }

// The start is `shift` past an odd multiple of the alignment: the buffer gets what it is promised and no more.
static void place(size_t slot, Space space, size_t bytes, size_t alignment, bool holds_floats, size_t shift = 0) {
  size_t stride = space == kLocal ? (bytes / (2 * alignment) + 1) * 2 * alignment : 0;
  size_t span = alignment + shift + (stride ? stride * kMaxThreads : bytes) + kMarginBytes;
  if (span >> (slot_shift - 1) ||
      mprotect(middle_of(slot) - kMarginBytes, kMarginBytes + span, PROT_READ | PROT_WRITE) ||
      mprotect(unwritten(middle_of(slot)), span, PROT_READ | PROT_WRITE)) {
    stop(kNoMemory);
  }
  buffers[slot] = {middle_of(slot) + alignment + shift, bytes, alignment, stride, nullptr, 2, space,
                   poisons[holds_floats], 0, nullptr, false};
}
