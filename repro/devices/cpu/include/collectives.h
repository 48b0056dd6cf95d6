// Barriers, warp functions and atomics.
#pragma once

REPRO_INLINE void __syncthreads() { repro_barrier(0); }
REPRO_INLINE int __syncthreads_count(int vote) { return repro_barrier(vote); }
REPRO_INLINE int __syncthreads_or(int vote) { return repro_barrier(vote) != 0; }
REPRO_INLINE int __syncthreads_and(int vote) { return repro_barrier(!vote) == 0; }

REPRO_INLINE void __syncwarp(unsigned mask = ~0u) { repro_ballot(mask, 0, 1); }
REPRO_INLINE unsigned __activemask() { return repro_active_lanes(); }
REPRO_INLINE unsigned __ballot_sync(unsigned mask, int vote) { return repro_ballot(mask, vote); }
REPRO_INLINE int __any_sync(unsigned mask, int vote) { return repro_ballot(mask, vote) != 0; }
REPRO_INLINE int __all_sync(unsigned mask, int vote) { return repro_ballot(mask, !vote) == 0; }

// Before sm_70, TVM's prelude turns each shuffle into the form with no mask.
#define REPRO_SHUFFLE(name, how)                                                                           \
  template <class T> REPRO_INLINE T name##_sync(unsigned mask, T value, int operand, int width = 32) {     \
    return repro_bits<T>(repro_shuffle(mask, repro_bits<unsigned long long>(value), how, operand, width)); \
  }                                                                                                        \
  template <class T> REPRO_INLINE T name(T value, int operand, int width = 32) {                           \
    return name##_sync(__activemask(), value, operand, width);                                             \
  }
REPRO_SHUFFLE(__shfl, kReproIndexed) REPRO_SHUFFLE(__shfl_up, kReproUp)
REPRO_SHUFFLE(__shfl_down, kReproDown) REPRO_SHUFFLE(__shfl_xor, kReproXor)

#define REPRO_OVER_LANES(name, Result, first, next)                          \
  template <class T> REPRO_INLINE Result name(unsigned mask, T value) {      \
    Result result = first;                                                   \
    unsigned others = __ballot_sync(mask, 1), own = 1u << repro_lane();      \
    for (int lane = 0; lane < 32; ++lane) {                                  \
      if (!(others >> lane & 1)) continue;                                   \
      T theirs = __shfl_sync(mask, value, lane);                             \
      if (1u << lane != own) result = next;                                  \
    }                                                                        \
    return result;                                                           \
  }
REPRO_INLINE int repro_lane() { return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32; }
REPRO_OVER_LANES(__reduce_add_sync, T, value, result + theirs)
REPRO_OVER_LANES(__reduce_min_sync, T, value, min(result, theirs))
REPRO_OVER_LANES(__reduce_max_sync, T, value, max(result, theirs))
REPRO_OVER_LANES(__match_any_sync, unsigned, 1u << repro_lane(), result | unsigned(theirs == value) << lane)

// Fibres switch only where they wait, so any update is atomic. The runtime is told, so that it sees no race.
template <class T> struct ReproSame { typedef T Type; };
#define REPRO_ATOMIC(name, takes_a_guess, updated, ...)                                               \
  template <class T> REPRO_INLINE T name(T* at, __VA_ARGS__ typename ReproSame<T>::Type value) {      \
    repro_begin_atomic(takes_a_guess);                                                                \
    T old = *at;                                                                                      \
    *at = updated;                                                                                    \
    repro_end_atomic();                                                                               \
    return old;                                                                                       \
  }
REPRO_ATOMIC(atomicAdd, 0, old + value) REPRO_ATOMIC(atomicSub, 0, old - value) REPRO_ATOMIC(atomicExch, 0, value)
REPRO_ATOMIC(atomicMin, 1, value < old ? value : old) REPRO_ATOMIC(atomicMax, 1, value > old ? value : old)
REPRO_ATOMIC(atomicAnd, 0, old & value) REPRO_ATOMIC(atomicOr, 0, old | value)
REPRO_ATOMIC(atomicXor, 0, old ^ value) REPRO_ATOMIC(atomicInc, 0, old >= value ? 0 : old + 1)
REPRO_ATOMIC(atomicDec, 0, old == 0 || old > value ? value : old - 1)
REPRO_ATOMIC(atomicCAS, 1, old == expected ? value : old, typename ReproSame<T>::Type expected, )
