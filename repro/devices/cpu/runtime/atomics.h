// Atomics never race with each other, so they have their own history, which plain accesses are checked against.
#pragma once
#include "order.h"

struct Atomics {  // of two bytes
  Touch any[2], changing[2];
};

static size_t atomics_bytes(const Buffer& buffer) { return (buffer.bytes / 2 + 1) * sizeof(Atomics); }

static Atomics& atomics_at(Buffer& buffer, size_t offset) {
  if (!buffer.atomics) {
    buffer.atomics = reinterpret_cast<Atomics*>(reserve(atomics_bytes(buffer), PROT_READ | PROT_WRITE));
    if (!buffer.atomics) stop(kNoMemory);
  }
  return buffer.atomics[offset / 2];
}

// A plain read races with an atomic, unless it is only a guess that the same thread then puts to
// atomicCAS, atomicMin or atomicMax. That shows later, so such races wait for the end of the launch.
struct RacingRead {
  uint32_t code;
  bool is_guess, races;
  FaultRecord race;
};
constexpr int kMostRacingReads = 256;
static RacingRead racing_reads[kMostRacingReads + 1];  // any further ones share the last
static int racing_read_count;
static bool atomic_takes_a_guess;

static RacingRead& racing_read(uint32_t code) {
  int i = 0;
  while (i < racing_read_count && racing_reads[i].code != code) ++i;
  if (i == racing_read_count && i < kMostRacingReads) racing_reads[racing_read_count++] = {code, false, false, {}};
  return racing_reads[i];
}

static void check_read_against_atomic(const Buffer& buffer, size_t offset, const Touch& touch,
                                      const Touch& earlier) {
  if (!conflicts(earlier, touch, buffer.space)) return;
  RacingRead& read = racing_read(touch.flags & kAtomic ? earlier.code : touch.code);
  if (!read.races) read.races = true, read.race = finding_at(buffer, offset, touch, earlier);
}

static void settle_racing_reads() {
  for (int i = 0; i < racing_read_count; ++i) {
    if (racing_reads[i].races && !racing_reads[i].is_guess) note_race(racing_reads[i].race);
  }
  racing_read_count = 0;
}
