// A block's threads as fibres: barriers, warp collectives, and the order that they establish.
#pragma once
#include <string.h>

#include "fibre.h"
#include "report.h"

constexpr int kLanes = 32, kMaxWarps = kMaxThreads / kLanes;

struct Index { unsigned x, y, z; };
#pragma GCC visibility push(default)
extern "C" { Index threadIdx, blockIdx, blockDim, gridDim; }
#pragma GCC visibility pop

enum State { kNew, kReady, kAtBarrier, kAtCollective, kInLockstep, kYielded, kExited };
struct Thread {
  Context context;
  char* stack;
  State state;
  Index index;
  uint32_t site, mask;  // where it waits, and for which lanes
  uint64_t offered;
  bool orders_memory;  // of the warp functions, CUDA promises that only for __syncwarp
  uint32_t polls;  // atomics and volatile reads since its last barrier or volatile write
  bool goes_last;  // it asks for the active lanes in a loop's next round, which others have yet to reach
};
struct Exchange {
  uint32_t lanes;
  uint64_t values[kLanes];
};
struct Warp {
  uint32_t all_met;              // when every lane last met
  uint32_t met[kLanes][kLanes];  // when two lanes last met under a partial mask
  Exchange exchange[kLanes];     // by the first lane of the group that made it
};

static Thread threads[kMaxThreads];
static Warp warps[kMaxWarps];
static Stacks stacks;
static Context scheduler;
static int thread_count, running, barrier_votes;
static int64_t running_block;
static void (*entry)(void**);
static void** arguments;

// The clock advances at every synchronisation, so a later synchronisation orders an earlier access.
static uint32_t now, launch_began, block_began, barrier_passed;

static void settle_write();

static void wait_as(State state, uint32_t site, uint32_t mask = 0, bool goes_last = false) {
  settle_write();
  Thread& self = threads[running];
  self.state = state;
  self.site = site;
  self.mask = mask;
  self.goes_last = goes_last;
  repro_switch(&self.context, &scheduler);
}

static void exit_thread() { wait_as(kExited, 0); }

// A thread that keeps polling memory may be waiting for another, so it must yield.
constexpr uint32_t kPollsInATurn = 1024;
static void poll() {
  if (++threads[running].polls % kPollsInATurn == 0) wait_as(kYielded, threads[running].site);
}

static void thread_body() {
  entry(arguments);
  exit_thread();
}

static void resume(int number) {
  Thread& thread = threads[number];
  if (thread.state == kNew) {
    if (!(thread.stack = stacks.take())) stop(kNoMemory);
    size_t stagger = number % 64 * 320;  // or all stack tops would share a few cache sets
    begin_context(&thread.context, thread.stack + kStackGuardBytes,
                  kStackBytes - kStackGuardBytes - stagger, thread_body);
  }
  if ((work_left -= 4) < 0) stop(kWorkLimit);
  running = number;
  threadIdx = thread.index;
  repro_switch(&scheduler, &thread.context);
  if (thread.state == kExited) stacks.give_back(thread.stack);
}

static void note_divergence(int one, int other) {
  auto waiting = [](int number) { return Event{threads[number].site, running_block, number, 0, 0}; };
  note(kDivergence, {0, 0, -1, 0, 0, 0, waiting(one), waiting(other)});
}

#define FOR_EACH_LANE(lane, mask) \
  for (uint32_t rest_ = (mask), lane; rest_ && (lane = __builtin_ctz(rest_), true); rest_ &= rest_ - 1)

static void exchange(int warp_number, uint32_t group, uint32_t alive) {
  Warp& warp = warps[warp_number];
  Exchange& made = warp.exchange[__builtin_ctz(group)];
  made.lanes = group;
  bool orders_memory = true;
  FOR_EACH_LANE(lane, group) {
    Thread& thread = threads[warp_number * kLanes + lane];
    orders_memory &= thread.state == kAtCollective && thread.orders_memory;
    made.values[lane] = thread.offered;
    thread.mask = group;
    thread.state = kReady;
  }
  if (!orders_memory) return;
  ++now;
  if (group == alive) {
    warp.all_met = now;
    return;
  }
  FOR_EACH_LANE(lane, group) FOR_EACH_LANE(other, group) warp.met[lane][other] = now;
}

// Lets one group of waiting lanes go on. The earliest in the code goes first, so that the lanes
// of a branch catch up with the others, as they do when a GPU reconverges.
static bool release_lanes(int warp, int lanes) {
  Thread* lane_of = threads + warp * kLanes;
  uint32_t alive = 0, collective = 0, lockstep = 0, yielded = 0;
  for (int lane = 0; lane < lanes; ++lane) {
    alive |= uint32_t(lane_of[lane].state != kExited) << lane;
    collective |= uint32_t(lane_of[lane].state == kAtCollective) << lane;
    lockstep |= uint32_t(lane_of[lane].state == kInLockstep) << lane;
    yielded |= uint32_t(lane_of[lane].state == kYielded) << lane;
  }
  uint32_t group = 0;
  uint64_t earliest = UINT64_MAX;
  auto position = [&](int lane) { return uint64_t(lane_of[lane].goes_last) << 32 | lane_of[lane].site; };
  FOR_EACH_LANE(lane, collective) {
    uint32_t wanted = (lane_of[lane].mask | 1u << lane) & alive;
    if (!(wanted & ~collective) && position(lane) < earliest) group = wanted, earliest = position(lane);
  }
  bool in_lockstep = false;
  FOR_EACH_LANE(lane, lockstep) {
    if (position(lane) < earliest) group = 0, earliest = position(lane), in_lockstep = true;
  }
  if (in_lockstep) {
    FOR_EACH_LANE(lane, lockstep) group |= uint32_t(lane_of[lane].site == uint32_t(earliest)) << lane;
  }
  if (!group && collective && !yielded) {  // its mask names lanes that wait at a barrier instead
    int stuck = __builtin_ctz(collective);
    int absent = __builtin_ctz(lane_of[stuck].mask & alive & ~collective);
    note_divergence(warp * kLanes + stuck, warp * kLanes + absent);
    group = collective;
  }
  if (group) exchange(warp, group, alive);
  return group;
}

static void run_warp(int warp, bool backwards) {
  int first = warp * kLanes, lanes = thread_count - first < kLanes ? thread_count - first : kLanes;
  do {
    for (int i = 0; i < lanes; ++i) {
      int number = first + (backwards ? lanes - 1 - i : i);
      if (threads[number].state <= kReady) resume(number);
    }
  } while (release_lanes(warp, lanes));
}

// A thread that has exited counts as arrived, as it does on a GPU.
static bool pass_barrier() {
  int first = -1;
  barrier_votes = 0;
  for (int number = 0; number < thread_count; ++number) {
    Thread& thread = threads[number];
    if (thread.state != kAtBarrier) continue;
    if (first < 0) first = number;
    if (thread.site != threads[first].site) note_divergence(first, number);
    barrier_votes += thread.offered != 0;
    thread.polls = 0;
    thread.state = kReady;
  }
  barrier_passed = ++now;
  return first >= 0;
}

static Index unflatten(int64_t number, Index extent) {
  return {unsigned(number % extent.x), unsigned(number / extent.x % extent.y),
          unsigned(number / extent.x / extent.y)};
}

static bool wake_yielded() {
  bool any = false;
  for (int number = 0; number < thread_count; ++number) {
    if (threads[number].state == kYielded) threads[number].state = kReady, any = true;
  }
  return any;
}

// Blocks run one after another here, so one that waits for a later block would wait for ever.
constexpr int64_t kMostIdleWork = 20'000'000;
static int64_t work_at_last_change;

static void run_block(int64_t block, bool backwards, bool is_last) {
  running_block = block;
  blockIdx = unflatten(block, gridDim);
  block_began = barrier_passed = ++now;
  for (int number = 0; number < thread_count; ++number) threads[number].state = kNew, threads[number].polls = 0;
  work_at_last_change = work_left;
  int warp_count = (thread_count + kLanes - 1) / kLanes;
  while (true) {
    for (int i = 0; i < warp_count; ++i) run_warp(backwards ? warp_count - 1 - i : i, backwards);
    if (!wake_yielded()) {
      if (!pass_barrier()) return;
    } else if (!is_last && work_at_last_change - work_left > kMostIdleWork) {
      stop(kWaitsForBlock);
    }
  }
}
