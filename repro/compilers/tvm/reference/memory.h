// Buffers whose every access is checked, and the threads of a block that run in lock step.
#pragma once
#include "coverage.h"
#include "races.h"

constexpr int kMostThreads = 1024;
// A larger local buffer is a whole tensor that no pass has compacted yet. Threads share it, each using its own part.
constexpr Whole kMostPrivate = 1 << 16;
constexpr Whole kMostWatched = 1 << 25;  // elements of a buffer that is checked for races
constexpr Whole kMostTurns = 1 << 28;    // iterations of a `while` loop
static int filling;                      // what unwritten memory holds. 0 stands for an unknown value

template <class T> static T* zeros(Whole count) {
  T* memory = (T*)__builtin_calloc(count + 1, sizeof(T));
  if (!memory) __builtin_abort();
  return memory;
}

// Checks an index against its axis, and notes the first overrun. As on a GPU, the access still happens.
INLINE Whole along(Whole index, Whole extent, int site, bool depends_on_data) {
  if ((unsigned long long)index < (unsigned long long)extent) {
    if (depends_on_data) reached(site);
  } else if (!doubt) {
    Whole* note = depends_on_data ? &notes.invalid_site : &notes.overrun_site;
    if (!note[0]) note[0] = site, note[1] = index, note[2] = extent;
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
  METHOD Real load(Whole at, int, int) const { return 0 <= at && at < count ? given(values[at]) : unknown(); }
};

// Detects a thread that reads what another writes in the same statement, which no barrier can separate.
struct Claims {
  short* writers = nullptr;  // by element: the thread that is about to write it, from 1
  int site;
  ~Claims() { __builtin_free(writers); }
  void claim(Whole at, Whole count, int thread, int at_site) {
    if (!writers) writers = zeros<short>(count);
    if (0 <= at && at < count) writers[at] = thread + 1, site = at_site;
  }
  METHOD void check(Whole at, int thread) {
    if (writers && writers[at] && writers[at] != thread + 1 && !notes.statement_race_site)
      notes.statement_race_site = site;
  }
  METHOD void release(Whole at) { if (writers) writers[at] = 0; }
};

// A cell of half a Real's size, for an output that is never read. Mirrored in running.py.
struct Written {
  union { double value; Whole whole; };
  float error;
  int terms;
  METHOD void operator=(Real real) {
    whole = real.whole, terms = 1, error = real.error ? greatest(real.error * 1.000001, 1e-37) : 0;
  }
};

template <class T, class Cell, bool is_watched> struct Output {
  Cell* cells;
  Input<T> initial;
  char* is_read_first;
  Whole count = initial.count;
  History* histories = is_watched && count <= kMostWatched ? zeros<History>(count) : nullptr;
  Claims claims;
  ~Output() { __builtin_free(histories); }

  METHOD Real load(Whole at, int thread, int site) {
    if (at < 0 || at >= count) return unknown();
    claims.check(at, thread);
    if (is_watched && histories && actor.launch) histories[at].read(site);
    if (cells[at].terms) return cells[at];
    *is_read_first = 1;
    return initial.load(at, 0, 0);
  }
  METHOD void store(Whole at, int, Real value, int site) {
    if (doubt) value.error = kInfinity;
    if (at < 0 || at >= count) return;
    if (is_watched && histories && actor.launch) {
      Whole old = cells[at].terms || !*is_read_first ? cells[at].whole : initial.load(at, 0, 0).whole;
      histories[at].write(site, old != value.whole);
    }
    claims.release(at);
    cells[at] = value;
  }
};

template <bool is_watched> struct Allocation {
  Whole count, stride;  // between the threads' copies
  Real* cells;
  Real filler;
  int own_site;
  Claims claims;
  History* histories = is_watched && count <= kMostWatched ? zeros<History>(count) : nullptr;
  Allocation(Whole elements, int copies, bool holds_reals, int site)
      : count(greatest(elements, 0ll)), stride(copies > 1 && count <= kMostPrivate ? count : 0),
        cells(zeros<Real>(stride ? stride * copies : count)),
        filler(!filling ? unknown() : holds_reals ? exactly(filling) : to_cell(filling)), own_site(site) {}
  ~Allocation() { __builtin_free(cells), __builtin_free(histories); }

  // Marks it unwritten, for the next block. A large one is left alone: each block has its own part of it.
  void forget() {
    Whole all = stride ? stride * kMostThreads : count;
    for (Whole at = 0; at < all && all <= kMostPrivate; ++at) cells[at].terms = 0;
  }
  METHOD Real load(Whole at, int thread, int site) {
    if (at < 0 || at >= count) return unknown();
    claims.check(at, thread);
    if (is_watched && histories && actor.launch) histories[at].read(site);
    Real cell = cells[thread * stride + at];
    if (cell.terms) return cell;
    reached(own_site);
    return filler;
  }
  METHOD void store(Whole at, int thread, Real value, int site) {
    if (doubt) value.error = kInfinity;
    if (at < 0 || at >= count) return;
    if (is_watched && histories && actor.launch) histories[at].write(site, cells[at].whole != value.whole);
    claims.release(at);
    cells[thread * stride + at] = value;
  }
};

// Passes on a value that decides control flow or a store's address, and notes if it is in doubt.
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

// Mirrored by `_Run` in running.py. The arrays go by buffer, by site and by sum.
struct Run {
  void **values, **cells;
  char* is_read_first;
  unsigned char* seen;
  Sum* sums;
  Whole filling, is_mirrored;
  Notes notes;
};
