// Stacks for CUDA threads, and the switch between them.
#pragma once
#include <stddef.h>
#include <sys/mman.h>

constexpr int kMaxThreads = 1024;
constexpr size_t kStackBytes = 1 << 20, kStackGuardBytes = 1 << 16;

#if defined(__x86_64__) && !defined(REPRO_PORTABLE_FIBRES)
// swapcontext makes a system call at every switch, and a barrier switches twice for each thread.
struct Context { void* stack_pointer; };
extern "C" void repro_switch(Context* from, Context* to);
asm(".pushsection .text\n.globl repro_switch\n.hidden repro_switch\n.type repro_switch,@function\n"
    "repro_switch:\n"
    "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
    "  mov %rsp, (%rdi)\n  mov (%rsi), %rsp\n"
    "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n  ret\n.popsection");

inline void begin_context(Context* context, char* stack, size_t bytes, void (*body)()) {
  void** top = reinterpret_cast<void**>(stack + bytes);
  top[-2] = reinterpret_cast<void*>(body);  // leaves the stack aligned as after a call
  context->stack_pointer = top - 8;
}
#else
#include <ucontext.h>
using Context = ucontext_t;
inline void repro_switch(Context* from, Context* to) { swapcontext(from, to); }

inline void begin_context(Context* context, char* stack, size_t bytes, void (*body)()) {
  getcontext(context);
  context->uc_stack.ss_sp = stack;
  context->uc_stack.ss_size = bytes;
  context->uc_link = nullptr;
  makecontext(context, body, 0);
}
#endif

inline char* reserve(size_t bytes, int protection) {
  void* start = mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start == MAP_FAILED ? nullptr : static_cast<char*>(start);
}

// Stacks outlive a run, and a kernel with no barrier needs only one.
class Stacks {
 public:
  char* take() {
    if (free_count_) return free_[--free_count_];
    char* stack = reserve(kStackBytes, PROT_READ | PROT_WRITE);
    if (!stack) return nullptr;
    mprotect(stack, kStackGuardBytes, PROT_NONE);
    return all_[count_++] = stack;
  }
  void give_back(char* stack) { free_[free_count_++] = stack; }
  void give_back_all() {
    for (free_count_ = 0; free_count_ < count_; ++free_count_) free_[free_count_] = all_[free_count_];
  }

 private:
  char *all_[kMaxThreads], *free_[kMaxThreads];
  int count_ = 0, free_count_ = 0;
};
