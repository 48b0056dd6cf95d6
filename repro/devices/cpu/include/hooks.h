// What a compiled kernel may ask of the runtime.
#pragma once

enum ReproShuffle { kReproIndexed, kReproUp, kReproDown, kReproXor };
enum ReproFormat { kReproBfloat16, kReproE4M3, kReproE5M2, kReproE8M0 };
constexpr int kReproConvertsE8M0 = 0;  // the first of a HostProgram's `unsupported`
enum ReproElement { kReproChars, kReproBytes, kReproHalfs, kReproBfloats, kReproFloats, kReproInts };

// A fragment's type as one number. `Form`, in the runtime's matrices.h, takes it apart.
constexpr unsigned repro_form(ReproElement element, bool is_a, bool is_b, int m, int n, int k) {
  int rows = is_b ? k : m, columns = is_a ? k : n;
  bool is_factor = is_a || is_b, lines_are_columns = is_b || (!is_a && m == 8);
  int held = is_factor && element == kReproHalfs ? 16 : rows * columns / 32;  // such a share is repeated
  return element | is_factor << 3 | lines_are_columns << 4 | rows << 8 | columns << 16 | held << 24;
}

#pragma GCC visibility push(default)
extern "C" {
void* repro_local(int slot, __SIZE_TYPE__ bytes, __SIZE_TYPE__ alignment, int holds_floats, const void* initial);
void* repro_shared(int slot, __SIZE_TYPE__ bytes, __SIZE_TYPE__ alignment, int holds_floats, long offset);
void* repro_dynamic_shared();
void repro_unset(void* scalar, __SIZE_TYPE__ bytes, int holds_floats);
int repro_barrier(int vote);
unsigned repro_ballot(unsigned mask, int vote, int orders_memory = 0);
unsigned long long repro_shuffle(unsigned mask, unsigned long long value, ReproShuffle, int operand, int width);
unsigned repro_active_lanes();
void repro_begin_atomic(int takes_a_guess);
void repro_end_atomic();
unsigned repro_shared_address(const void* pointer);
void* repro_shared_pointer(unsigned address);
void repro_copy_async(unsigned target, const void* source, int width, int source_bytes);
void repro_commit_copies();
void repro_wait_for_copies(int groups_left);
void repro_move_matrix(void* fragment, unsigned form, void* matrix, unsigned ldm, int by_columns, int stores);
void repro_multiply_matrices(void* d, unsigned d_form, const void* a, unsigned a_form, const void* b,
                             unsigned b_form, const void* c, unsigned c_form, int saturates);
int repro_is_fast_math();
void repro_trap();
void repro_unsupported(int construct);
float repro_from_half(unsigned short bits);
unsigned short repro_to_half(double value);
double repro_from_narrow(unsigned code, ReproFormat);
unsigned repro_to_narrow(double value, ReproFormat);
float repro_bfloat16_to_float(unsigned short code);
unsigned short repro_float_to_bfloat16(float value);
}
#pragma GCC visibility pop
