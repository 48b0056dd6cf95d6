// The record of a past access, and whether it happens before the running thread's next one.
#pragma once
#include "buffers.h"

struct Touch {
  uint32_t time, code, block;
  uint16_t thread;
  uint8_t flags, width;
};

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
  return !(both & kVolatile && same_warp);
}

// Keeps the first touch that is still unordered, and the latest.
static inline void remember(Touch (&pair)[2], const Touch& touch, Space space) {
  pair[!happened_before(pair[0], space)] = touch;
}

static FaultRecord finding_at(const Buffer& buffer, size_t offset, const Touch& touch, const Touch& earlier) {
  auto event = [](const Touch& t) { return Event{t.code, t.block, t.thread, t.flags, t.width}; };
  return {0, 0, &buffer - buffers, int64_t(offset), int64_t(buffer.bytes), 0, event(touch), event(earlier)};
}

static void note_race(const FaultRecord& race) {
  note(buffers[race.slot].space == kShared ? kSharedRace : kGlobalRace, race);
}

static inline void check_order(const Buffer& buffer, size_t offset, const Touch& touch, const Touch& earlier) {
  if (conflicts(earlier, touch, buffer.space)) note_race(finding_at(buffer, offset, touch, earlier));
}
