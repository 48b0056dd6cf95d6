// The check of one load or store: alignment, bounds, then races.
#pragma once
#include <dlfcn.h>

#include "races.h"

static char* library_base;
static bool in_atomic;

#define CALL_SITE uint32_t(static_cast<char*>(__builtin_return_address(0)) - library_base)

// Anything outside the arena must be the thread's own stack or a variable of the kernel's library.
static void check_stray(char* address, size_t width, int flags, uint32_t code) {
  static uintptr_t known_page;
  if (launch_number < 0) return;  // a variable's initialiser, while the library loads
  uintptr_t page = reinterpret_cast<uintptr_t>(address) >> 12;
  Dl_info owner;
  if (page && (page == known_page || dladdr(address, &owner))) {
    known_page = page;
    return;
  }
  note(flags & kWrite ? kWriteOutside : kReadOutside,
       {0, 0, -1, 0, 0, 0, {code, running_block, running, flags, int64_t(width)}, {}});
  exit_thread();
}

static void note_bad_access(Buffer& buffer, int64_t offset, size_t width, bool misaligned, int flags,
                            uint32_t code) {
  FaultRecord finding{0, 0, &buffer - buffers, offset, int64_t(buffer.bytes), int64_t(buffer.alignment),
                  {code, running_block, running, flags, int64_t(width)}, {}};
  if (misaligned && buffer.space != kLocal) {
    note(kMisaligned, finding);
    stop(kFaulted);
  }
  if (misaligned) note(kMisalignedLocal, finding);
  if (offset >= 0 && offset + width <= buffer.bytes) return;
  note(flags & kWrite ? kWriteOutside : kReadOutside, finding);
  if (offset < -int64_t(kMarginBytes) || offset + int64_t(width) > int64_t(buffer.bytes + kMarginBytes)) {
    exit_thread();
  }
}

// Returns whether the access lies inside a buffer.
__attribute__((always_inline)) static inline bool check(const void* pointer, size_t width, size_t alignment,
                                                        int flags, uint32_t code) {
  char* address = static_cast<char*>(const_cast<void*>(pointer));
  if (--work_left < 0) stop(kWorkLimit);
  size_t slot = size_t(address - arena) >> slot_shift;
  if (slot >= slot_count || !buffers[slot].start) {
    if (size_t(address - threads[running].stack) >= kStackBytes) check_stray(address, width, flags, code);
    return false;
  }
  Buffer& buffer = buffers[slot];
  size_t offset = address - (buffer.start + running * buffer.stride);
  bool misaligned = (reinterpret_cast<uintptr_t>(address) | buffer.alignment) & (alignment - 1);
  if (__builtin_expect(misaligned || offset >= buffer.bytes || offset + width > buffer.bytes, 0)) {
    note_bad_access(buffer, offset, width, misaligned, flags, code);
    return false;
  }
  if (flags & kVolatile && buffer.space != kLocal) {
    flags & kWrite ? void(threads[running].polls = 0) : poll();
    if (buffer.space == kShared) wait_as(kInLockstep, code);
  }
  static const char zeros[16] = {};
  if (flags & kWrite) {
    memset(unwritten(address), 0, width);
  } else if (width <= 16 ? memcmp(unwritten(address), zeros, width) : !!memchr(unwritten(address), 1, width)) {
    report->read_unwritten = 1;
  }
  if (buffer.space == kLocal) return true;
  if (buffer.cells) {
    record(buffer, offset, width < kWidestWrite ? width : kWidestWrite, flags | in_atomic * kAtomic, code);
  } else if (flags & kWrite) {
    report->input_written = 1;
  }
  return true;
}
