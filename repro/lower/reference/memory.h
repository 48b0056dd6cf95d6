// Buffers whose every access is checked, and the threads of a block that run in lock step.
#pragma once
#include "numbers.h"

constexpr int kMostThreads = 1024;
// A larger local buffer is a whole tensor that no pass has yet cut up, and each element has one owner anyway.
constexpr Whole kMostPrivate = 1 << 16;

// An index that is out of range is noted. Its access goes on, as it would on a GPU, if it stays in the buffer.
INLINE Whole along(Whole index, Whole extent, int site, bool depends_on_data) {
  if ((unsigned long long)index >= (unsigned long long)extent && !doubt) {
    if (depends_on_data) holds(false, site);
    else if (!notes.site) notes.site = site, notes.index = index, notes.extent = extent;
  }
  return index;
}

template <class T> INLINE T from_cell(Real cell) {
  doubt |= cell.error != 0;
  return T(cell.whole);
}
template <> inline Real from_cell<Real>(Real cell) { return cell; }
INLINE Real to_cell(Real real) { return real; }
template <class T> INLINE Real to_cell(T whole) {
  Real cell = exactly(0);
  cell.whole = whole;
  return cell;
}
INLINE Real given(float x) { return exactly(x); }
INLINE Real given(double x) { return exactly(x); }
template <class T> INLINE Real given(T whole) { return to_cell(whole); }

template <class T> struct Input {
  const T* values;
  Whole count;
  METHOD Real load(Whole at, int) const { return 0 <= at && at < count ? given(values[at]) : unknown(); }
};

static int claimed_at;

struct Cells {
  Real* cells;
  Whole count, stride;  // between the threads' copies
  METHOD Real load(Whole at, int thread) const {
    if (at < 0 || at >= count) return unknown();
    Real cell = cells[thread * stride + at];
    if (cell.writer && cell.writer != thread + 1 && !notes.race_site) notes.race_site = claimed_at;
    cell.writer = 0;
    return cell.is_written ? cell : unknown();
  }
  // No barrier can come between the reads and the write of one statement, so no other thread may read this.
  void claim(Whole at, int thread, int site) {
    if (0 <= at && at < count) cells[at].writer = thread + 1, claimed_at = site;
  }
  METHOD void store(Whole at, int thread, Real value) {
    if (doubt) value.error = kInfinity;
    if (0 <= at && at < count) cells[thread * stride + at] = value;
  }
};

template <class T> struct Output : Cells {
  Input<T> initial;
  char* is_read_first;
  METHOD Real load(Whole at, int thread) const {
    Real cell = Cells::load(at, thread);
    if (at < 0 || at >= count || cells[at].is_written) return cell;
    *is_read_first = 1;
    return initial.load(at, 0);
  }
};

struct Allocation : Cells {
  Allocation(Whole elements, int copies) {
    count = greatest(elements, 0ll), stride = copies > 1 && count <= kMostPrivate ? count : 0;
    cells = (Real*)__builtin_calloc(stride ? stride * copies : count + 1, sizeof(Real));
    if (!cells) __builtin_abort();
  }
  ~Allocation() { __builtin_free(cells); }
};

// For a value that decides which statements run, or where one writes.
template <class T> INLINE T steering(T value) {
  notes.lost_control |= doubt;
  return value;
}

struct Threads {
  int count = 0;
  short numbers[kMostThreads];
  void add(int thread) { numbers[count++] = thread; }
  const short* begin() const { return numbers; }
  const short* end() const { return numbers + count; }
};
