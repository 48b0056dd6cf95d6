// Arithmetic with running error bounds: each value carries how far a GPU's result may lie from it.
// No library header is included: parsing one takes longer than most functions run.
#pragma once

#ifdef __OPTIMIZE__
#define METHOD inline __attribute__((always_inline))
#else
#define METHOD inline
#endif
#define INLINE static METHOD
typedef long long Whole;
constexpr double kInfinity = __builtin_inf();
constexpr int kGrainOfZero = 4096;

// Mirrored by `Notes` in running.py. A site is a number from 1, and 0 stands for none.
struct Notes {
  Whole work, met_undefined, lost_control;  // stores run; a NaN or overflow arose; a branch or address was in doubt
  Whole overrun_site, overrun_index, overrun_extent;  // an index is out of range whatever the inputs
  Whole invalid_site, invalid_index, invalid_extent;  // these inputs break a requirement or a bound
  Whole statement_race_site, race_site, collision_site;
};
static Notes notes;
static bool doubt;  // rounding or an overflow may have decided a choice in the statement that is running

struct Real {
  union { double value; Whole whole; };
  double error;  // infinite if the value is unknown
  double mass;   // the sum of its terms' magnitudes
  int grain;     // every term is a multiple of 2 to this power
  int terms;     // the number of terms summed so far; zero in unwritten memory
};

template <int Precision, int Finest> struct Format {
  static constexpr int precision = Precision, finest = Finest;
};
// Fast math flushes the subnormals of 32-bit floats to zero.
struct float64 : Format<53, -1020> { static constexpr double largest = 1.7e308; };
struct float32 : Format<24, -125> { static constexpr double largest = 0x1.ffffffp127; };
struct bfloat16 : Format<8, -125> { static constexpr double largest = 0x1.ffp127; };
struct float16 : Format<11, -24> { static constexpr double largest = 65520; };
struct float8_e4m3fn : Format<4, -9> { static constexpr double largest = 464; };
struct float8_e5m2 : Format<3, -16> { static constexpr double largest = 61440; };

INLINE double size(double x) { return __builtin_fabs(x); }
INLINE bool is_finite(double x) { return size(x) < kInfinity; }
INLINE bool either_is_nan(Real a, Real b) { return __builtin_isunordered(a.value, b.value); }
template <class T> INLINE T least(T a, T b) { return a < b ? a : b; }
template <class T> INLINE T greatest(T a, T b) { return a > b ? a : b; }
INLINE Whole bits_of(double x) { Whole bits; __builtin_memcpy(&bits, &x, 8); return bits; }
INLINE int exponent_of(double x) { return int(bits_of(x) >> 52 & 2047) - 1023; }

INLINE Real exactly(double x) {
  int grain = x ? exponent_of(x) - 52 + __builtin_ctzll(bits_of(x) | 1ll << 52) : kGrainOfZero;
  return {{x}, 0, size(x), grain, 1};
}
INLINE bool is_power_of_two(double x) { return x > 0 && exactly(x).grain == exponent_of(x); }
INLINE Real unknown() { return {{0}, kInfinity, 0, 0, 1}; }
static Real undefined() { notes.met_undefined = 1; return unknown(); }

template <class F> INLINE double half_ulp(double magnitude) {
  Whole bits = Whole(greatest(exponent_of(magnitude) - F::precision, F::finest - 1) + 1023) << 52;
  double power;
  __builtin_memcpy(&power, &bits, 8);
  return power;
}

// The greater of the sums of the positive and of the negative terms. No partial sum, in any order, is beyond it.
INLINE double reach(double value, double mass) { return (mass + size(value)) / 2; }

// Adds the error of rounding to F, up to `at_most`. There is none if F holds every partial sum exactly.
template <class F> INLINE Real rounded(double value, double error, double mass, int grain, double at_most = kInfinity) {
  if (!(reach(value, mass) + error < F::largest)) return is_finite(error) ? undefined() : unknown();
  bool is_exact = !error && grain >= F::finest && exponent_of(reach(value, mass)) - grain < F::precision;
  return {{value}, is_exact ? 0 : error + least(at_most, half_ulp<F>(reach(value, mass) + error)), mass, grain, 1};
}

// An infinity that the function itself names, such as a mask, is exact. One that arithmetic makes is not.
static Real with_infinity(double value, double errors) {
  return !is_finite(errors) ? unknown() : value == value ? exactly(value) : undefined();
}

template <class F> INLINE Real convert(Real a) {
  if (!is_finite(a.value)) return F::precision > float8_e4m3fn::precision ? a : undefined();  // 8 bits saturate
  return rounded<F>(a.value, a.error, size(a.value), exactly(a.value).grain);
}

// TVM prints some constants with seven digits. Its lowest bfloat16 is past that type's range, and loses every `max`.
template <class F> INLINE Real constant(double x) {
  if (is_finite(x) && size(x) >= F::largest) return {{x}, size(x) / 4, size(x), 0, 1};
  Real held = convert<F>(exactly(x));
  if (held.error && F::precision < 53) held.error += 1e-6 * size(x);
  return held;
}

template <class F> INLINE Real add(Real a, Real b) {
  double error = a.error + b.error;
  if (!is_finite(a.value) || !is_finite(b.value)) return with_infinity(a.value + b.value, error);
  double smaller = least(a.mass + a.error, b.mass + b.error);  // rounding loses at most the smaller operand
  return rounded<F>(a.value + b.value, error, a.mass + b.mass, least(a.grain, b.grain), smaller);
}

template <class F> INLINE Real subtract(Real a, Real b) {
  b.value = -b.value;
  return add<F>(a, b);
}

template <class F> INLINE Real multiply(Real a, Real b) {
  double value = a.value * b.value;
  if (!is_finite(a.value) || !is_finite(b.value))
    return size(a.value) > a.error && size(b.value) > b.error ? with_infinity(value, 0) : undefined();
  double error = size(a.value) * b.error + size(b.value) * a.error + a.error * b.error;
  return rounded<F>(value, error, size(value), value ? a.grain + b.grain : kGrainOfZero);
}

// `extra` is what an approximate instruction adds to the rounding of its result.
template <class F> INLINE Real approximate(double value, double error, double extra) {
  if (!is_finite(value)) return undefined();
  return rounded<F>(value, error + extra + 4 * half_ulp<F>(size(value)), size(value), 0);
}

template <class F> INLINE Real divide(Real a, Real b) {
  if (!is_finite(a.error + b.error)) return unknown();
  if (size(b.value) <= b.error) return undefined();
  double value = a.value / b.value;
  if (!is_finite(a.value) || !is_finite(b.value)) return with_infinity(value, 0);
  if (!b.error && is_power_of_two(size(b.value))) return multiply<F>(a, exactly(1 / b.value));
  if (!a.value && !a.error) return a;
  double flushed = F::precision < 53 && size(b.value) > 0x1p125 ? size(value) : 0;  // by a fast division
  return approximate<F>(value, (a.error + size(value) * b.error) / (size(b.value) - b.error), flushed);
}

INLINE bool may_swap(Real a, Real b) {
  double errors = a.error + b.error;
  return errors && !(size(a.value - b.value) > 2 * errors);
}

INLINE Real extreme(Real a, Real b, bool takes_a) {
  if (either_is_nan(a, b)) return undefined();
  Real taken = takes_a ? a : b;
  if (may_swap(a, b)) taken.error = greatest(a.error, b.error);
  taken.mass = size(taken.value), taken.terms = 1;
  return taken;
}
INLINE Real least(Real a, Real b) { return extreme(a, b, a.value < b.value); }
INLINE Real greatest(Real a, Real b) { return extreme(a, b, a.value > b.value); }
INLINE Real absolute(Real a) { a.value = a.mass = size(a.value); return a; }

INLINE bool equals(Real a, Real b) {
  doubt |= may_swap(a, b);
  return a.value == b.value;
}

// -1, 0 or 1. TVM rewrites `not a < b` as `b <= a`, so a NaN may go either way.
INLINE int order(Real a, Real b) {
  doubt |= may_swap(a, b) || either_is_nan(a, b);
  return (a.value > b.value) - (a.value < b.value);
}

INLINE double certain(Real a) {
  doubt |= !is_finite(a.error);
  return a.value;
}

// For floor and its like, which are flat between their jumps.
template <class Function> INLINE Real stepped(Function f, Real a) {
  return f(a.value - 2 * a.error) == f(a.value + 2 * a.error) ? exactly(f(a.value)) : unknown();
}

template <class T> INLINE T to_integer(Real a) {
  Real cut = stepped([](double x) { return __builtin_trunc(x); }, a);
  bool fits = size(cut.value) < 0x1p62 && double(T(Whole(cut.value))) == cut.value;
  notes.met_undefined |= !fits;
  doubt |= cut.error || !fits;
  return fits ? T(Whole(cut.value)) : T(0);
}

// The error of a fast-math function is `relative` to its result, and has an `absolute` part.
// `is_exact` says that a GPU has none for this very argument.
template <class F, class Function> INLINE Real smooth(
    Function f, Real a, double relative, double absolute, bool is_exact = false) {
  if (!is_finite(a.error)) return a;
  double value = f(a.value), moved = 0;
  if (!is_finite(a.value))  // the limit is exact, unless it is one such as atan's
    return !is_finite(value) || value == __builtin_rint(value) ? with_infinity(value, 0) : unknown();
  if (is_exact && !a.error) return exactly(value);
  if (a.error) {
    double below = f(a.value - a.error), above = f(a.value + a.error);
    if (!is_finite(below) || !is_finite(above)) return undefined();
    moved = greatest(size(below - value), size(above - value));
  }
  double scale = F::precision > 24 ? 0x1p-27 : 1;  // doubles have no fast math
  return approximate<F>(value, moved, scale * (relative * size(value) + absolute));
}

// For sine and cosine, which are not monotonic: their slope is at most 1, so the argument's error carries over.
template <class F, class Function> INLINE Real periodic(Function f, Real a, double absolute) {
  Real centre = a;
  if (is_finite(a.error)) centre.error = 0;
  Real found = smooth<F>(f, centre, 0, absolute);
  found.error += a.error;
  return found;
}

template <class F> INLINE Real power(Real a, Real b) {
  if (!is_finite(a.error + b.error)) return unknown();
  if (a.value <= 2 * a.error) return undefined();  // fast math takes the logarithm
  double value = __builtin_pow(a.value, b.value), logarithm = size(__builtin_log(a.value));
  double moved = __builtin_expm1(size(b.value) * a.error / (a.value - a.error) + (logarithm + 1) * b.error);
  double fast = F::precision > 24 ? 0 : 0x1p-21 * (1 + size(b.value) * (1 + logarithm));
  return approximate<F>(value, value * moved, value * fast);
}

// With a whole exponent a negative base is fine, although fast math takes its logarithm.
template <class F> INLINE Real whole_power(Real a, Real b) {
  Real found = power<F>(absolute(a), b);
  if (a.value < 0 && __builtin_fmod(b.value, 2)) found.value = -found.value;
  return found;
}

// ---- Integers. An operation with no result marks the inputs as invalid.

INLINE bool holds(bool condition, int site) {
  if (!condition && !doubt && !notes.invalid_site) notes.invalid_site = site;
  return condition;
}
// TVM assumes that signed integers of 32 and 64 bits do not overflow. All others wrap.
#define CHECKED(name, operation) \
  template <class T> INLINE T name(T a, T b) { doubt |= __builtin_##operation##_overflow(a, b, &a); return a; }
CHECKED(plus, add) CHECKED(minus, sub) CHECKED(times, mul)

template <class T> INLINE T quotient(T a, T b, int site) {
  if (!holds(b, site)) return 0;
  if (T(-1) > 0 || b != T(-1)) return T(a / b);
  doubt |= sizeof(T) >= 4 && a && T(-a) == a;
  return T(-a);
}
template <class T> INLINE T rest(T a, T b, int site) { return a - quotient(a, b, site) * b; }
template <class T> INLINE T floor_quotient(T a, T b, int site) {
  return quotient(a, b, site) - (rest(a, b, site) && (a < 0) != (b < 0));
}
template <class T> INLINE T floor_rest(T a, T b, int site) { return a - floor_quotient(a, b, site) * b; }
template <class T> INLINE T shift_left(T a, T b, int site) {
  return holds((unsigned long long)b < 8 * sizeof(T), site) ? T((unsigned long long)a << b) : 0;
}
template <class T> INLINE T shift_right(T a, T b, int site) {
  return holds((unsigned long long)b < 8 * sizeof(T), site) ? T(a >> b) : 0;
}
