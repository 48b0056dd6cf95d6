// Barriers and warp functions, as one thread makes them at one site.
#pragma once
#include "../include/hooks.h"
#include "threads.h"

static int barrier(int vote, uint32_t site) {
  threads[running].offered = vote;
  wait_as(kAtBarrier, site);
  return barrier_votes;
}

static const Exchange* own_exchange() {
  return &warps[running / kLanes].exchange[__builtin_ctz(threads[running].mask)];
}

static unsigned ballot(unsigned mask, int vote, bool orders_memory, uint32_t site) {
  threads[running].offered = vote;
  threads[running].orders_memory = orders_memory;
  wait_as(kAtCollective, site, mask);
  const Exchange* made = own_exchange();
  unsigned votes = 0;
  FOR_EACH_LANE(lane, made->lanes) votes |= unsigned(made->values[lane] != 0) << lane;
  return votes;
}

// A lane that takes no part has no defined value, so it gives poison.
static uint64_t shuffle(unsigned mask, uint64_t value, ReproShuffle how, int operand, int width, uint32_t site) {
  threads[running].offered = value;
  threads[running].orders_memory = false;
  wait_as(kAtCollective, site, mask);
  int lane = running % kLanes, first = lane & -width, source = first + (operand & (width - 1));
  operand &= kLanes - 1;
  if (how == kReproUp) source = lane - operand < first ? lane : lane - operand;
  if (how == kReproDown) source = lane + operand >= first + width ? lane : lane + operand;
  if (how == kReproXor) source = (lane ^ operand) >= first + width ? lane : lane ^ operand;
  const Exchange* made = own_exchange();
  return unsigned(source) < kLanes && made->lanes >> source & 1 ? made->values[source] : ~0ull;
}

static unsigned active_lanes(uint32_t site) {
  wait_as(kInLockstep, site, 0, site <= threads[running].site);
  return threads[running].mask;
}
