// Records what a run exercises: each store, each side of each branch, and each term of each sum.
#pragma once
#include "numbers.h"

static unsigned char* seen;  // by site: 1 once it was reached or true, 2 once it was false

INLINE void reached(int site) { seen[site] |= 1; }
INLINE bool went(bool condition, int site) {
  seen[site] |= 2 - condition;
  return condition;
}

template <class T> INLINE bool is_less(T a, T b) { return a < b; }
INLINE bool is_less(Real a, Real b) { return a.value < b.value; }
template <class T> INLINE T least(T a, T b, int site) { return went(is_less(a, b), site), least(a, b); }
template <class T> INLINE T greatest(T a, T b, int site) { return went(is_less(b, a), site), greatest(a, b); }

constexpr int kMostTerms = 1 << 18;

// Statistics of one accumulating statement, over all sums that it computes. Mirrored by `_SUM` in running.py.
struct Sum {
  double largest, error;  // of any partial sum
  double excess;          // the factor by which a sum of exact terms exceeds the range in which it is exact
  int length, has_inexact_terms;
  float terms[kMostTerms];  // by position in the sum: the largest magnitude seen there
};

template <class F> INLINE Real accumulate(Real total, Real term, Sum& sum, bool subtracts) {
  Real next = subtracts ? subtract<F>(total, term) : add<F>(total, term);
  next.terms = total.terms + 1;
  if (!is_finite(next.value)) return next;
  if (__builtin_expect(next.error != 0, 0)) {
    if (!is_finite(next.error)) return next;
    sum.error = greatest(sum.error, next.error);
    sum.has_inexact_terms |= term.error != 0;
    sum.excess = greatest(sum.excess, __builtin_ldexp(reach(next.value, next.mass), -next.grain - F::precision));
  }
  if (size(next.value) > sum.largest) sum.largest = size(next.value);
  if (total.terms > sum.length) sum.length = total.terms;
  float& known = sum.terms[least(total.terms, kMostTerms) - 1];
  if (size(term.value) > known) known = size(term.value);
  return next;
}
