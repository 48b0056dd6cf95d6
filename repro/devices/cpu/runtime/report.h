// What a run found. session.py declares the same structures.
#pragma once
#include <setjmp.h>
#include <stdint.h>

// Worst first. A GPU traps on a misaligned access wherever it comes, but survives small overruns.
enum Kind {
  kMisaligned, kTrap, kWriteOutside, kReadOutside, kMisalignedLocal, kDivergence, kLaneMissing,
  kLanesDisagree, kSharedRace, kGlobalRace, kInputWrite, kKinds
};
// Why a run ended early.
enum Stop {
  kFinished, kFaulted, kWorkLimit, kUnsupported, kDivisionByZero, kSignal, kNoMemory, kSharedLimit,
  kTwoSizes, kTooLarge, kLocalLimit, kWaitsForBlock, kTooSlow
};
// What the kernel did that a host and a GPU do differently.
enum Difference { kNoDifference, kConversion, kShift };
enum Flags : uint16_t { kWrite = 1, kVolatile = 2, kAtomic = 4, kInFlight = 8 };

struct Event {
  int64_t code;  // offset of the return address in the kernel's library
  int64_t block, thread, flags, width;
};
struct FaultRecord {
  int64_t found, launch, slot, offset, bytes, alignment;
  Event event, other;
};
struct Report {
  int64_t stop, detail, input_written, read_unwritten, difference;
  volatile int64_t blocks_done, is_out_of_time;  // shared with the thread that watches for progress
  FaultRecord findings[kKinds];
  FaultRecord loose_matrix;  // the first that CUDA's guide would not allow, with its stride for `bytes`
};

// After a fault the run goes on for this many accesses, in search of a worse one.
constexpr int64_t kWorkAfterFault = 50'000'000;

static Report* report;
static int64_t work_left, launch_number;
static sigjmp_buf end_of_launch;

[[noreturn]] static void stop(Stop why, int64_t detail = 0) {
  report->stop = why;
  report->detail = detail;
  siglongjmp(end_of_launch, 1);
}

static void note(Kind kind, FaultRecord finding) {
  if (report->findings[kind].found) return;
  finding.found = 1;
  finding.launch = launch_number;
  report->findings[kind] = finding;
  if (work_left > kWorkAfterFault) work_left = kWorkAfterFault;
}
