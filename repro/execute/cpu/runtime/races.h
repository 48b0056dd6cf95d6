// Two accesses race when nothing orders them, whichever of them happened to come first here.
//
// A write that leaves memory as it was harms nobody. That is known only after the write, while
// the compiler's hook comes before it, so each write is settled later.
#pragma once
#include "buffers.h"

struct Touch {
  uint32_t time, code, block;
  uint16_t thread;
  uint8_t flags, width;
};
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
  untrack(buffer);
  buffer = fine;
}

static inline bool happened_before(const Touch& earlier, Space space) {
  if (earlier.time < block_began) return space == kShared || earlier.time < launch_began;
  if (earlier.flags & kInFlight) return false;
  if (earlier.time < barrier_passed || earlier.thread == running) return true;
  if (earlier.thread / kLanes != running / kLanes) return false;
  const Warp& warp = warps[running / kLanes];
  return earlier.time < warp.all_met || earlier.time < warp.met[running % kLanes][earlier.thread % kLanes];
}

static inline bool conflicts(const Touch& earlier, const Touch& touch, Space space) {
  if (happened_before(earlier, space)) return false;
  int both = earlier.flags & touch.flags;
  // Volatile accesses of one warp run in lockstep, which TVM's cross-thread reductions rely on.
  bool same_warp = earlier.time >= block_began && earlier.thread / kLanes == running / kLanes;
  return !(both & kAtomic) && !(both & kVolatile && same_warp);
}

static void note_race(const Buffer& buffer, size_t cell, const Touch& touch, const Touch& earlier) {
  auto event = [](const Touch& t) { return Event{t.code, t.block, t.thread, t.flags, t.width}; };
  note(buffer.space == kShared ? kSharedRace : kGlobalRace,
       {0, 0, &buffer - buffers, int64_t(cell << buffer.cell_shift), int64_t(buffer.bytes), 0, event(touch),
        event(earlier)});
}

#define FOR_EACH_CELL(i, buffer, offset, width) \
  for (size_t i = (offset) >> (buffer).cell_shift; i << (buffer).cell_shift < (offset) + (width); ++i)

static void settle_write() {
  if (!unsettled.buffer) return;
  Buffer& buffer = *unsettled.buffer;
  unsettled.buffer = nullptr;
  const Touch& touch = unsettled.touch;
  FOR_EACH_CELL(i, buffer, unsettled.offset, touch.width) {
    Cell& cell = buffer.cells[i];
    size_t at = i << buffer.cell_shift;
    if (!memcmp(buffer.start + at, unsettled.before + (at - unsettled.offset), 1 << buffer.cell_shift)) {
      cell.rewrite = touch;
      continue;
    }
    const Touch* history[] = {&cell.write, &cell.rewrite, &cell.reads[0], &cell.reads[1]};
    for (const Touch* earlier : history) {
      if (conflicts(*earlier, touch, buffer.space)) note_race(buffer, i, touch, *earlier);
    }
    cell.write = touch;
    cell.rewrite = {};
  }
}

static inline void record_read(Buffer& buffer, size_t offset, const Touch& touch) {
  // A copy announces its write before its read, so only a read of the same bytes may settle it.
  if (unsettled.buffer == &buffer && offset < unsettled.offset + unsettled.touch.width &&
      unsettled.offset < offset + touch.width) {
    settle_write();
  }
  FOR_EACH_CELL(i, buffer, offset, touch.width) {
    Cell& cell = buffer.cells[i];
    if (conflicts(cell.write, touch, buffer.space) &&
        !(cell.rewrite.time && happened_before(cell.rewrite, buffer.space))) {
      note_race(buffer, i, touch, cell.write);
    }
    cell.reads[!happened_before(cell.reads[0], buffer.space)] = touch;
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
