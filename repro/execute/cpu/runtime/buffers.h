// Every buffer lies alone in the middle of a slot of address space, so an address names its buffer
// even when it is far out of bounds.
#pragma once
#include <stdlib.h>

#include "threads.h"

enum Space { kGlobal, kShared, kLocal };
struct Cell;
struct Buffer {
  char* start;
  size_t bytes, alignment;
  size_t stride;  // between the copies of a local array; otherwise 0
  Cell* cells;    // the history of accesses; null where races are not looked for
  int cell_shift;
  Space space;
  unsigned char poison;
  uint32_t declared_at;
};

// Overruns this close to a buffer are carried out, so that the run can go on.
constexpr size_t kMarginBytes = 1 << 20;

static Buffer* buffers;
static size_t slot_count;
static char* arena;
static int slot_shift;

// 4 GiB a slot, or less where address space is short.
static bool open_arena(size_t slots) {
  slot_count = slots;
  buffers = static_cast<Buffer*>(calloc(slots, sizeof(Buffer)));
  for (slot_shift = 32; buffers && slot_shift >= 23; --slot_shift) {
    if ((arena = reserve(slots << slot_shift, PROT_NONE))) return true;
  }
  return false;
}

static char* middle_of(size_t slot) { return arena + (slot << slot_shift) + (size_t(1) << (slot_shift - 1)); }

// The start is an odd multiple of the alignment: the buffer gets what it declares and no more.
static void place(size_t slot, Space space, size_t bytes, size_t alignment, unsigned char poison) {
  size_t stride = space == kLocal ? (bytes / (2 * alignment) + 1) * 2 * alignment : 0;
  size_t span = alignment + (stride ? stride * kMaxThreads : bytes) + kMarginBytes;
  if (span >> (slot_shift - 1) ||
      mprotect(middle_of(slot) - kMarginBytes, kMarginBytes + span, PROT_READ | PROT_WRITE)) {
    stop(kNoMemory);
  }
  buffers[slot] = {middle_of(slot) + alignment, bytes, alignment, stride, nullptr, 2, space, poison, 0};
}
