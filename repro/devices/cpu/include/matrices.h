// nvcuda::wmma, with the sizes of mma.h: fragments of 16-bit floats and 8-bit integers, and their four calls.
#pragma once
#include "bfloat16.h"

#define REPRO_COMMA ,  // see rewriting.py

namespace nvcuda::wmma {
struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;
enum layout_t { mem_row_major, mem_col_major };

template <class T> struct ReproElementOf;
#define REPRO_ELEMENT(T, name) \
  template <> struct ReproElementOf<T> { static constexpr ReproElement value = name; };
REPRO_ELEMENT(__half, kReproHalfs) REPRO_ELEMENT(__nv_bfloat16, kReproBfloats) REPRO_ELEMENT(float, kReproFloats)
REPRO_ELEMENT(signed char, kReproChars) REPRO_ELEMENT(unsigned char, kReproBytes) REPRO_ELEMENT(int, kReproInts)

template <class Use, int m, int n, int k, class T, class Layout = void> struct alignas(8) fragment {
  static constexpr unsigned form = repro_form(ReproElementOf<T>::value, cuda::std::is_same_v<Use, matrix_a>,
                                              cuda::std::is_same_v<Use, matrix_b>, m, n, k);
  enum { num_elements = form >> 24, num_storage_elements = num_elements };
  typedef T element_type;
  T x[num_elements];
};

template <class F> REPRO_INLINE void fill_fragment(F& f, typename F::element_type value) {
  for (int i = 0; i < F::num_elements; ++i) f.x[i] = value;
}

template <class Use, int m, int n, int k, class T, class Layout>
REPRO_INLINE void load_matrix_sync(fragment<Use, m, n, k, T, Layout>& f, const T* from, unsigned ldm,
                                   layout_t layout = layout_t(cuda::std::is_same_v<Layout, col_major>)) {
  repro_move_matrix(&f, f.form, (void*)from, ldm, layout, false);
}

template <class F>
REPRO_INLINE void store_matrix_sync(typename F::element_type* to, const F& f, unsigned ldm, layout_t layout) {
  repro_move_matrix((void*)&f, F::form, to, ldm, layout, true);
}

template <class D, class A, class B, class C>
REPRO_INLINE void mma_sync(D& d, const A& a, const B& b, const C& c, bool saturates = false) {
  repro_multiply_matrices(&d, D::form, &a, A::form, &b, B::form, &c, C::form, saturates);
}
}  // namespace nvcuda::wmma
