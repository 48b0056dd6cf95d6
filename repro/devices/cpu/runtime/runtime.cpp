// What a compiled kernel calls, and what Python calls to run it. One run at a time in a process.
#include <signal.h>

#include "../include/hooks.h"
#include "async_copy.h"
#include "interpreter/statements.h"

#define EXPORT extern "C" __attribute__((visibility("default")))

constexpr size_t kMallocAlignment = 256, kDynamicSlot = 0;
constexpr size_t kSharedBaseAlignment = 1024;  // a block's arrays start at 0, or behind a reserved KiB
constexpr size_t kLeastDynamicAlignment = 16;  // what nvcc declares for any extern __shared__ array
constexpr size_t kLeastLocalAlignment = 16;    // nvcc raises a local array's to suit its accesses
constexpr size_t kMostLocalBytes = 512 << 10;   // for a thread, on every architecture
constexpr int kWindowBits = 22;                // a 32-bit shared address is a slot and an offset

static void* library;
static size_t wide_alignment, static_shared_room, static_shared_bytes, local_bytes;

// ---- The compiler's hooks: -fsanitize=thread emits these calls, and we stand in for its library.

#define HOOK(name, width, alignment, flags) \
  EXPORT void __tsan_##name##width(void* address) { check(address, width, alignment, flags, CALL_SITE); }
#define HOOKS(width)                                                           \
  HOOK(read, width, width, 0) HOOK(write, width, width, kWrite)                \
  HOOK(unaligned_read, width, 1, 0) HOOK(unaligned_write, width, 1, kWrite)    \
  HOOK(volatile_read, width, width, kVolatile) HOOK(volatile_write, width, width, kVolatile | kWrite)
HOOKS(1) HOOKS(2) HOOKS(4) HOOKS(8) HOOKS(16)

static void check_range(const void* address, size_t width, int flags, uint32_t code) {
  if (width) check(address, width, width == 32 ? wide_alignment : 1, flags, code);
}
EXPORT void __tsan_read_range(void* address, size_t width) { check_range(address, width, 0, CALL_SITE); }
EXPORT void __tsan_write_range(void* address, size_t width) { check_range(address, width, kWrite, CALL_SITE); }

// clang copies any struct like this and forgets its alignment, so one of a vector's size counts as a vector.
static void* copy_struct(void* to, const void* from, size_t width, uint32_t code) {
  size_t alignment = width == 32 ? wide_alignment : width <= 16 && !(width & (width - 1)) ? width : 1;
  if (!width) return memmove(to, from, width);
  check(from, width, alignment, 0, code);
  check(to, width, alignment, kWrite, code);
  return memmove(to, from, width);
}
EXPORT void* __wrap_memcpy(void* to, const void* from, size_t n) { return copy_struct(to, from, n, CALL_SITE); }
EXPORT void* __tsan_memcpy(void* to, const void* from, size_t n) { return copy_struct(to, from, n, CALL_SITE); }
EXPORT void* __tsan_memset(void* to, int value, size_t width) { return memset(to, value, width); }
EXPORT void __ubsan_handle_float_cast_overflow(void*, void*) { report->difference = kConversion; }
EXPORT void __ubsan_handle_shift_out_of_bounds(void*, void*, void*) { report->difference = kShift; }
EXPORT void __tsan_init() {}
EXPORT void __tsan_vptr_update(void*, void*) {}

// ---- hooks.h

EXPORT void* repro_local(int slot, size_t bytes, size_t alignment, int holds_floats, const void* initial) {
  Buffer& buffer = buffers[slot];
  if (alignment < kLeastLocalAlignment) alignment = kLeastLocalAlignment;
  if (buffer.declared_at != launch_began && (local_bytes += bytes) > kMostLocalBytes) {
    stop(kLocalLimit, local_bytes);
  }
  if (!buffer.start) place(slot, kLocal, bytes, alignment, holds_floats);
  buffer.declared_at = launch_began;
  if (buffer.bytes != bytes) stop(kTwoSizes, slot);
  char* own = buffer.start + running * buffer.stride;
  if (initial) return memcpy(own, initial, bytes);
  poison(buffer, own);
  return own;
}

// The compiler's hooks do not see a scalar's reads, so any of them may be of this.
EXPORT void repro_unset(void* scalar, size_t bytes, int holds_floats) {
  memset(scalar, poisons[holds_floats], bytes);
  report->read_unwritten = 1;
}

// `offset` is the array's in a block's shared memory, or -1 where only its declared alignment is known.
EXPORT void* repro_shared(int slot, size_t bytes, size_t alignment, int holds_floats, long offset) {
  Buffer& buffer = buffers[slot];
  if (!buffer.start) {
    if (offset >= 0) alignment = kSharedBaseAlignment;
    place(slot, kShared, bytes, alignment, holds_floats, offset >= 0 ? offset % alignment : 0);
    track(buffer);
    poison(buffer, buffer.start);
  }
  if (buffer.bytes != bytes) stop(kTwoSizes, slot);
  if (buffer.declared_at != launch_began) {
    buffer.declared_at = launch_began;
    if ((static_shared_bytes += bytes) > static_shared_room) {
      stop(kSharedLimit, static_shared_bytes + buffers[kDynamicSlot].bytes);
    }
  }
  return buffer.start;
}

EXPORT void* repro_dynamic_shared() { return buffers[kDynamicSlot].start; }

EXPORT int repro_barrier(int vote) { return barrier(vote, CALL_SITE); }
EXPORT unsigned repro_ballot(unsigned mask, int vote, int orders_memory) {
  return ballot(mask, vote, orders_memory, CALL_SITE);
}
EXPORT unsigned long long repro_shuffle(unsigned mask, unsigned long long value, ReproShuffle how, int operand,
                                        int width) {
  return shuffle(mask, value, how, operand, width, CALL_SITE);
}
EXPORT unsigned repro_active_lanes() { return active_lanes(CALL_SITE); }

EXPORT void repro_begin_atomic(int takes_a_guess) {
  settle_write();
  in_atomic = true;
  atomic_takes_a_guess = takes_a_guess;
}
EXPORT void repro_end_atomic() {
  settle_write();
  in_atomic = false;
  poll();
}

EXPORT unsigned repro_shared_address(const void* pointer) {
  size_t slot = size_t(static_cast<const char*>(pointer) - arena) >> slot_shift;
  int64_t offset = static_cast<const char*>(pointer) - middle_of(slot), reach = 1 << (kWindowBits - 1);
  if (offset < -reach || offset >= reach) offset = -reach;  // still out of bounds, and of the same buffer
  return unsigned(slot << kWindowBits) + unsigned(offset + reach);
}

EXPORT void* repro_shared_pointer(unsigned address) {
  return middle_of(address >> kWindowBits) + (address & ((1 << kWindowBits) - 1)) - (1 << (kWindowBits - 1));
}

EXPORT void repro_copy_async(unsigned target, const void* source, int width, int source_bytes) {
  begin_copy(static_cast<char*>(repro_shared_pointer(target)), source, width, source_bytes, CALL_SITE);
}
EXPORT void repro_commit_copies() { ++own_queue().committed; }
EXPORT void repro_wait_for_copies(int groups_left) { wait_for_copies(groups_left); }

EXPORT void repro_move_matrix(void* fragment, unsigned form, void* matrix, unsigned ldm, int by_columns, int stores) {
  move_matrix(static_cast<char*>(fragment), Form(form), static_cast<char*>(matrix), ldm, by_columns,
              stores ? kWrite : 0, CALL_SITE);
}
EXPORT void repro_multiply_matrices(void* d, unsigned d_form, const void* a, unsigned a_form, const void* b,
                                    unsigned b_form, const void* c, unsigned c_form, int saturates) {
  multiply_matrices({(char*)d, (char*)a, (char*)b, (char*)c},
                    {Form(d_form), Form(a_form), Form(b_form), Form(c_form)}, saturates, CALL_SITE);
}

EXPORT void repro_trap() {
  note(kTrap, {0, 0, -1, 0, 0, 0, {CALL_SITE, running_block, running, 0, 0}, {}});
  stop(kFaulted);
}
EXPORT void repro_unsupported(int construct) { stop(kUnsupported, construct); }

EXPORT float repro_from_half(unsigned short bits) { return from_half(bits); }
EXPORT unsigned short repro_to_half(double value) { return to_half(value); }
EXPORT double repro_from_narrow(unsigned code, ReproFormat format) { return from_narrow(code, kNarrowFormats[format]); }
EXPORT unsigned repro_to_narrow(double value, ReproFormat format) { return to_narrow(value, kNarrowFormats[format]); }
EXPORT float repro_bfloat16_to_float(unsigned short code) { return bfloat16_to_float(code); }
EXPORT unsigned short repro_float_to_bfloat16(float value) { return float_to_bfloat16(value); }

// ---- session.py

// Returns a line for each array and function, or null if the source needs the compiler.
EXPORT const char* repro_read(const char* source) { return read_kernels(source) ? slot_lines.c_str() : nullptr; }

static bool is_fast_math;
EXPORT int repro_is_fast_math() { return is_fast_math; }

// Returns null, or why the library did not load. With no `path`, it runs what `repro_read` last read.
EXPORT const char* repro_open(const char* path, Report* into, size_t slots, int64_t work,
                              size_t alignment_of_32, size_t dynamic_alignment, int float_poison,
                              int integer_poison, int fast_math) {
  report = into;
  is_fast_math = fast_math;
  work_left = work;
  wide_alignment = alignment_of_32;
  now = launch_began = 0;
  launch_number = -1;
  in_atomic = false;
  racing_read_count = 0;
  poisons[0] = integer_poison, poisons[1] = float_poison;
  unsettled.buffer = nullptr;
  for (Warp& warp : warps) warp.all_met = 0, memset(warp.met, 0, sizeof warp.met);
  for (CopyQueue& queue : copy_queues) queue.block_began = 0;
  for (MatrixCall& call : matrix_calls) call.waits_in = 0;
  if (sigsetjmp(end_of_launch, 0)) return nullptr;
  if (!open_arena(slots)) stop(kNoMemory);
  if (dynamic_alignment < kLeastDynamicAlignment) dynamic_alignment = kLeastDynamicAlignment;
  place(kDynamicSlot, kShared, 0, dynamic_alignment, true);
  if (!path) return nullptr;
  if (!(library = dlopen(path, RTLD_NOW | RTLD_LOCAL))) return dlerror();
  Dl_info owner;
  if (!dladdr(dlsym(library, "repro_entry_0"), &owner)) return "it has no entry point";
  library_base = static_cast<char*>(owner.dli_fbase);
  return nullptr;
}

EXPORT void* repro_global(size_t slot, size_t bytes, int tracked, int is_input, size_t misalignment) {
  if (sigsetjmp(end_of_launch, 0)) return nullptr;
  place(slot, kGlobal, bytes, misalignment ? misalignment : kMallocAlignment, false);
  buffers[slot].is_input = is_input;
  if (!is_input) memset(unwritten(buffers[slot].start), 1, bytes);
  if (tracked) track(buffers[slot]);
  return buffers[slot].start;
}

EXPORT int repro_left_unwritten(size_t slot) {
  return memchr(unwritten(buffers[slot].start), 1, buffers[slot].bytes) != nullptr;
}

static void run_grid(size_t dynamic_bytes) {
  untrack(buffers[kDynamicSlot]);
  place(kDynamicSlot, kShared, dynamic_bytes, buffers[kDynamicSlot].alignment, true);
  track(buffers[kDynamicSlot]);
  thread_count = blockDim.x * blockDim.y * blockDim.z;
  for (int number = 0; number < thread_count; ++number) threads[number].index = unflatten(number, blockDim);
  launch_began = ++now;
  int64_t blocks = int64_t(gridDim.x) * gridDim.y * gridDim.z;
  // From both ends inwards: no kernel may count on an order, and overruns live at the edges.
  for (int64_t i = 0; i < blocks; ++i) {
    for (Buffer* buffer = buffers; buffer < buffers + slot_count; ++buffer) {
      if (buffer->space == kShared) poison(*buffer, buffer->start);
    }
    if (report->is_out_of_time) stop(kTooSlow);
    run_block(i % 2 ? blocks - 1 - i / 2 : i / 2, i % 2, i == blocks - 1);
    report->blocks_done = report->blocks_done + 1;
  }
  settle_racing_reads();
}

struct FlushingSubnormals {
#ifdef __x86_64__
  const unsigned outer = __builtin_ia32_stmxcsr();
  FlushingSubnormals() { __builtin_ia32_ldmxcsr(outer | 0x8040 * is_fast_math); }  // in results and operands
  ~FlushingSubnormals() { __builtin_ia32_ldmxcsr(outer); }
#endif
};

static void on_signal(int number) { stop(number == SIGFPE ? kDivisionByZero : kSignal, number); }

EXPORT void repro_launch(int function, void** values, const Index* grid, const Index* block,
                         size_t dynamic_bytes, size_t shared_limit) {
  if (library) {
    entry = reinterpret_cast<void (*)(void**)>(dlsym(library, ("repro_entry_" + std::to_string(function)).c_str()));
  } else {
    entry = interpret, launched = &functions[function];
  }
  arguments = values;
  gridDim = *grid;
  blockDim = *block;
  static_shared_room = shared_limit - dynamic_bytes;
  static_shared_bytes = local_bytes = 0;
  ++launch_number;
  stacks.give_back_all();

  // The worker must outlive whatever the kernel does to the CPU.
  constexpr int kSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL}, kCount = sizeof kSignals / sizeof(int);
  static char signal_stack[1 << 16];
  stack_t own_stack{}, outer_stack;
  own_stack.ss_sp = signal_stack;
  own_stack.ss_size = sizeof signal_stack;
  struct sigaction own{}, outer[kCount];
  own.sa_handler = on_signal;
  own.sa_flags = SA_ONSTACK;
  sigaltstack(&own_stack, &outer_stack);
  for (int i = 0; i < kCount; ++i) sigaction(kSignals[i], &own, &outer[i]);
  FlushingSubnormals as_fast_math_does;
  if (!sigsetjmp(end_of_launch, 1)) run_grid(dynamic_bytes);
  for (int i = 0; i < kCount; ++i) sigaction(kSignals[i], &outer[i], nullptr);
  sigaltstack(&outer_stack, nullptr);
}

EXPORT void repro_close() {
  if (library) dlclose(library);
  for (size_t slot = 0; buffers && slot < slot_count; ++slot) untrack(buffers[slot]);
  if (arena) munmap(arena, 2 * slot_count << slot_shift);
  free(buffers);
  library = arena = nullptr;
  buffers = nullptr;
}
