// Barriers, warp functions and atomics.
#pragma once

REPRO_INLINE void __syncthreads() { repro_barrier(0); }
REPRO_INLINE int __syncthreads_count(int vote) { return repro_barrier(vote); }
REPRO_INLINE int __syncthreads_or(int vote) { return repro_barrier(vote) != 0; }
REPRO_INLINE int __syncthreads_and(int vote) { return repro_barrier(!vote) == 0; }

REPRO_INLINE void __syncwarp(unsigned mask = ~0u) { repro_ballot(mask, 0); }
REPRO_INLINE unsigned __activemask() { return repro_active_lanes(); }
REPRO_INLINE unsigned __ballot_sync(unsigned mask, int vote) { return repro_ballot(mask, vote); }
REPRO_INLINE int __any_sync(unsigned mask, int vote) { return repro_ballot(mask, vote) != 0; }
REPRO_INLINE int __all_sync(unsigned mask, int vote) { return repro_ballot(mask, !vote) == 0; }

#define REPRO_SHUFFLE(name, how)                                                                        \
  template <class T> REPRO_INLINE T name(unsigned mask, T value, int operand, int width = 32) {         \
    return repro_bits<T>(repro_shuffle(mask, repro_bits<unsigned long long>(value), how, operand, width)); \
  }
REPRO_SHUFFLE(__shfl_sync, kReproIndexed) REPRO_SHUFFLE(__shfl_up_sync, kReproUp)
REPRO_SHUFFLE(__shfl_down_sync, kReproDown) REPRO_SHUFFLE(__shfl_xor_sync, kReproXor)

// Fibres switch only where they wait, so any update is atomic. The runtime needs telling for races.
template <class T> struct ReproSame { typedef T Type; };
#define REPRO_ATOMIC(name, updated, ...)                                                              \
  template <class T> REPRO_INLINE T name(T* at, __VA_ARGS__ typename ReproSame<T>::Type value) {      \
    repro_atomic(1);                                                                                  \
    T old = *at;                                                                                      \
    *at = updated;                                                                                    \
    repro_atomic(0);                                                                                  \
    return old;                                                                                       \
  }
REPRO_ATOMIC(atomicAdd, old + value) REPRO_ATOMIC(atomicSub, old - value) REPRO_ATOMIC(atomicExch, value)
REPRO_ATOMIC(atomicMin, value < old ? value : old) REPRO_ATOMIC(atomicMax, value > old ? value : old)
REPRO_ATOMIC(atomicAnd, old & value) REPRO_ATOMIC(atomicOr, old | value) REPRO_ATOMIC(atomicXor, old ^ value)
REPRO_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
REPRO_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
REPRO_ATOMIC(atomicCAS, old == expected ? value : old, typename ReproSame<T>::Type expected, )
