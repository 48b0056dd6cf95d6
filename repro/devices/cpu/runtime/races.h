// Two accesses race when nothing orders them, whichever of them happened to come first here.
//
// A write that leaves memory as it was is harmless. That is known only after the write, while
// the compiler's hook comes before it, so each write is settled later.
#pragma once
#include "atomics.h"

struct Cell {
  Touch write;     // the last that changed the value
  Touch rewrite;   // the last that stored that value again
  Touch reads[2];  // the first that is still unordered, and the latest
};

constexpr size_t kWidestWrite = 128;
static struct {
  Buffer* buffer;
  size_t offset;
  Touch touch;
  char before[kWidestWrite];
} unsettled;

static size_t cell_count(const Buffer& buffer) { return (buffer.bytes >> buffer.cell_shift) + 1; }

constexpr size_t kMostHistoryBytes = size_t(2) << 30;
static size_t history_bytes;

static void track(Buffer& buffer) {
  size_t bytes = cell_count(buffer) * sizeof(Cell);
  if (history_bytes + bytes > kMostHistoryBytes) stop(kTooLarge);
  buffer.cells = reinterpret_cast<Cell*>(reserve(bytes, PROT_READ | PROT_WRITE));
  if (!buffer.cells) stop(kNoMemory);
  history_bytes += bytes;
}

static void untrack(Buffer& buffer) {
  if (!buffer.cells) return;
  if (buffer.atomics) munmap(buffer.atomics, atomics_bytes(buffer));
  buffer.atomics = nullptr;
  munmap(buffer.cells, cell_count(buffer) * sizeof(Cell));
  history_bytes -= cell_count(buffer) * sizeof(Cell);
  buffer.cells = nullptr;
}

// A cell covers four bytes until something narrower touches the buffer.
static void halve_cells(Buffer& buffer) {
  Buffer fine = buffer;
  --fine.cell_shift;
  track(fine);
  for (size_t i = 0; i < cell_count(fine); ++i) {
    const Cell& cell = buffer.cells[i / 2];
    if (cell.write.time | cell.rewrite.time | cell.reads[0].time) fine.cells[i] = cell;
  }
  buffer.atomics = nullptr;  // they go on in `fine`
  untrack(buffer);
  buffer = fine;
}

#define FOR_EACH_CELL(i, buffer, offset, width) \
  for (size_t i = (offset) >> (buffer).cell_shift; i << (buffer).cell_shift < (offset) + (width); ++i)

static inline void check_read_against_write(const Buffer& buffer, size_t i, const Touch& touch) {
  const Cell& cell = buffer.cells[i];
  if (conflicts(cell.write, touch, buffer.space) &&
      !(cell.rewrite.time && happened_before(cell.rewrite, buffer.space))) {
    note_race(finding_at(buffer, i << buffer.cell_shift, touch, cell.write));
  }
}

static void settle_atomic(Buffer& buffer, size_t i, const Touch& touch, bool changes) {
  Cell& cell = buffer.cells[i];
  size_t at = i << buffer.cell_shift;
  check_read_against_write(buffer, i, touch);
  if (changes) check_order(buffer, at, touch, cell.rewrite);
  for (const Touch& read : cell.reads) {
    bool is_own = read.time >= barrier_passed && read.thread == running;
    if (is_own && atomic_takes_a_guess) racing_read(read.code).is_guess = true;
    if (changes) check_read_against_atomic(buffer, at, touch, read);
  }
  for (size_t half = at; half < at + (1 << buffer.cell_shift); half += 2) {
    Atomics& atomics = atomics_at(buffer, half);
    remember(atomics.any, touch, buffer.space);
    if (changes) remember(atomics.changing, touch, buffer.space);
  }
}

static inline void settle_plain(Buffer& buffer, size_t i, const Touch& touch, bool changes) {
  Cell& cell = buffer.cells[i];
  size_t at = i << buffer.cell_shift;
  if (buffer.atomics) {
    Atomics& atomics = atomics_at(buffer, at);
    for (const Touch& atomic : changes ? atomics.any : atomics.changing) check_order(buffer, at, touch, atomic);
  }
  if (!changes) {
    cell.rewrite = touch;
    return;
  }
  const Touch* history[] = {&cell.write, &cell.rewrite, &cell.reads[0], &cell.reads[1]};
  for (const Touch* earlier : history) check_order(buffer, at, touch, *earlier);
  cell.write = touch;
  cell.rewrite = {};
}

static void settle_write() {
  if (!unsettled.buffer) return;
  Buffer& buffer = *unsettled.buffer;
  unsettled.buffer = nullptr;
  const Touch& touch = unsettled.touch;
  FOR_EACH_CELL(i, buffer, unsettled.offset, touch.width) {
    size_t at = i << buffer.cell_shift;
    bool changes = memcmp(buffer.start + at, unsettled.before + (at - unsettled.offset), 1 << buffer.cell_shift);
    if (changes) work_at_last_change = work_left;
    if (changes && buffer.is_input) note(kInputWrite, finding_at(buffer, at, touch, {}));
    touch.flags & kAtomic ? settle_atomic(buffer, i, touch, changes) : settle_plain(buffer, i, touch, changes);
  }
}

static inline void record_read(Buffer& buffer, size_t offset, const Touch& touch) {
  // A copy announces its write before its read, so only a read of the same bytes may settle it.
  if (unsettled.buffer == &buffer && offset < unsettled.offset + unsettled.touch.width &&
      unsettled.offset < offset + touch.width) {
    settle_write();
  }
  if (touch.flags & kAtomic) return;  // its write follows, and stands for both
  FOR_EACH_CELL(i, buffer, offset, touch.width) {
    check_read_against_write(buffer, i, touch);
    if (buffer.atomics) {
      size_t at = i << buffer.cell_shift;
      for (const Touch& atomic : atomics_at(buffer, at).changing) {
        check_read_against_atomic(buffer, at, touch, atomic);
      }
    }
    remember(buffer.cells[i].reads, touch, buffer.space);
  }
}

static inline void record(Buffer& buffer, size_t offset, size_t width, int flags, uint32_t code) {
  while ((offset | width) & ((1 << buffer.cell_shift) - 1)) {
    settle_write();
    halve_cells(buffer);
  }
  Touch touch{now, code, uint32_t(running_block), uint16_t(running), uint8_t(flags), uint8_t(width)};
  if (!(flags & kWrite)) return record_read(buffer, offset, touch);
  settle_write();
  unsettled.buffer = &buffer;
  unsettled.offset = offset;
  unsettled.touch = touch;
  memcpy(unsettled.before, buffer.start + offset, width);
}

// An asynchronous copy takes effect when its thread has waited for it.
static void land(Buffer& buffer, size_t offset, size_t width) {
  FOR_EACH_CELL(i, buffer, offset, width) {
    Touch* writes[] = {&buffer.cells[i].write, &buffer.cells[i].rewrite};
    for (Touch* write : writes) {
      if (write->thread != running || !(write->flags & kInFlight)) continue;
      write->flags &= ~kInFlight;
      write->time = now;
    }
  }
}
