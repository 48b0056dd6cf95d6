// Plain R.nn.attention of (1, 4, 1, 8) by (1, 4, 1, 8) silently gives wrong results on CUDA
//
//   nvcc -arch=sm_90a --use_fast_math -lineinfo repro.cu -o repro && ./repro
//
// Exit status: 1 for the fault, 0 without it, 125 where it cannot be tested.

#include <cuda_fp16.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

// ---- The kernel, as TVM 0.27.0.post1 generates it ----

#ifdef __CUDACC_RTC__
  #include <cuda/std/cstdint>
  using cuda::std::uint8_t;
  using cuda::std::uint16_t;
  using cuda::std::uint32_t;
  using cuda::std::uint64_t;
  using cuda::std::int8_t;
  using cuda::std::int16_t;
  using cuda::std::int32_t;
  using cuda::std::int64_t;

  #include <cuda/std/type_traits>
  namespace std {
    using cuda::std::is_same;
    using cuda::std::is_same_v;
    using cuda::std::is_integral;
    using cuda::std::is_signed;
    using cuda::std::is_unsigned;
    using cuda::std::is_floating_point;
    using cuda::std::enable_if;
    using cuda::std::conditional;
  }

  // NVRTC uses asm/volatile instead of __asm__/__volatile__ (gcc extension).
  #ifndef __asm__
  #define __asm__ asm
  #endif
  #ifndef __volatile__
  #define __volatile__ volatile
  #endif
#else
  #include <cstdint>
  #include <type_traits>
  #include <cuda.h>
#endif

#if (((__CUDACC_VER_MAJOR__ == 11) && (__CUDACC_VER_MINOR__ >= 4)) || \
     (__CUDACC_VER_MAJOR__ > 11))
#define TVM_ENABLE_L2_PREFETCH 1
#else
#define TVM_ENABLE_L2_PREFETCH 0
#endif

#ifdef _WIN32
  using uint = unsigned int;
  using uchar = unsigned char;
  using ushort = unsigned short;
  using int64_t = long long;
  using uint64_t = unsigned long long;
#else
  #define uint unsigned int
  #define uchar unsigned char
  #define ushort unsigned short
#endif
extern "C" __global__ void __launch_bounds__(1024) attention_kernel(float* __restrict__ T_batch_matmul_NT_ptr, float* __restrict__ x0_ptr, float* __restrict__ x1_ptr);
extern "C" __global__ void __launch_bounds__(1024) attention_kernel_1(float* __restrict__ T_batch_matmul_NT_ptr, float* __restrict__ trilu_red_ptr);
extern "C" __global__ void __launch_bounds__(1024) attention_kernel_2(float* __restrict__ T_batch_matmul_NT_ptr, float* __restrict__ trilu_red_ptr, float* __restrict__ trilu_red_ptr_1);
extern "C" __global__ void __launch_bounds__(1024) attention_kernel_3(float* __restrict__ T_batch_matmul_NN_ptr, float* __restrict__ T_batch_matmul_NT_ptr, float* __restrict__ trilu_red_ptr, float* __restrict__ trilu_red_ptr_1, float* __restrict__ x2_ptr);
extern "C" __global__ void __launch_bounds__(1024) attention_kernel_4(float* __restrict__ T_batch_matmul_NN_ptr, float* __restrict__ T_transpose_ptr);
extern "C" __global__ void __launch_bounds__(1024) attention_kernel(float* __restrict__ T_batch_matmul_NT_ptr, float* __restrict__ x0_ptr, float* __restrict__ x1_ptr) {
  if (((int)threadIdx.x) < 16) {
    T_batch_matmul_NT_ptr[((int)threadIdx.x)] = 0x0p+0f/*0.000000e+00*/;
  }
  for (int ax2 = 0; ax2 < 8; ++ax2) {
    if (((int)threadIdx.x) < 16) {
      T_batch_matmul_NT_ptr[((int)threadIdx.x)] = (T_batch_matmul_NT_ptr[((int)threadIdx.x)] + (x0_ptr[(((((int)threadIdx.x) >> 2) * 8) + ax2)] * x1_ptr[(((((int)threadIdx.x) & 3) * 8) + ax2)]));
    }
  }
}

extern "C" __global__ void __launch_bounds__(1024) attention_kernel_1(float* __restrict__ T_batch_matmul_NT_ptr, float* __restrict__ trilu_red_ptr) {
  if (((int)threadIdx.x) < 4) {
    trilu_red_ptr[((int)threadIdx.x)] = -0x1.fffffep+127f/*-3.402823e+38*/;
  }
  for (int ax1 = 0; ax1 < 4; ++ax1) {
    if (((int)threadIdx.x) < 4) {
      float condval;
      if (ax1 <= ((int)threadIdx.x)) {
        condval = (T_batch_matmul_NT_ptr[((((int)threadIdx.x) * 4) + ax1)] / sqrtf(0x1p+3f/*8.000000e+00*/));
      } else {
        condval = 0x0p+0f/*0.000000e+00*/;
      }
      trilu_red_ptr[((int)threadIdx.x)] = max(trilu_red_ptr[((int)threadIdx.x)], condval);
    }
  }
}

extern "C" __global__ void __launch_bounds__(1024) attention_kernel_2(float* __restrict__ T_batch_matmul_NT_ptr, float* __restrict__ trilu_red_ptr, float* __restrict__ trilu_red_ptr_1) {
  if (((int)threadIdx.x) < 4) {
    trilu_red_ptr[((int)threadIdx.x)] = 0x0p+0f/*0.000000e+00*/;
  }
  for (int ax1 = 0; ax1 < 4; ++ax1) {
    if (((int)threadIdx.x) < 4) {
      float condval;
      if (ax1 <= ((int)threadIdx.x)) {
        condval = expf(((T_batch_matmul_NT_ptr[((((int)threadIdx.x) * 4) + ax1)] / sqrtf(0x1p+3f/*8.000000e+00*/)) - trilu_red_ptr_1[((int)threadIdx.x)]));
      } else {
        condval = 0x0p+0f/*0.000000e+00*/;
      }
      trilu_red_ptr[((int)threadIdx.x)] = (trilu_red_ptr[((int)threadIdx.x)] + condval);
    }
  }
}

extern "C" __global__ void __launch_bounds__(1024) attention_kernel_3(float* __restrict__ T_batch_matmul_NN_ptr, float* __restrict__ T_batch_matmul_NT_ptr, float* __restrict__ trilu_red_ptr, float* __restrict__ trilu_red_ptr_1, float* __restrict__ x2_ptr) {
  if (((int)threadIdx.x) < 32) {
    T_batch_matmul_NN_ptr[((int)threadIdx.x)] = 0x0p+0f/*0.000000e+00*/;
  }
  for (int ax2 = 0; ax2 < 4; ++ax2) {
    if (((int)threadIdx.x) < 32) {
      int cse_v1 = (((int)threadIdx.x) >> 3);
      float condval;
      if (ax2 <= (((int)threadIdx.x) >> 3)) {
        condval = expf(((T_batch_matmul_NT_ptr[(((((int)threadIdx.x) >> 3) * 4) + ax2)] / sqrtf(0x1p+3f/*8.000000e+00*/)) - trilu_red_ptr[(((int)threadIdx.x) >> 3)]));
      } else {
        condval = 0x0p+0f/*0.000000e+00*/;
      }
      T_batch_matmul_NN_ptr[((int)threadIdx.x)] = (T_batch_matmul_NN_ptr[((int)threadIdx.x)] + ((condval / trilu_red_ptr_1[(((int)threadIdx.x) >> 3)]) * x2_ptr[((ax2 * 8) + (((int)threadIdx.x) & 7))]));
    }
  }
}

extern "C" __global__ void __launch_bounds__(1024) attention_kernel_4(float* __restrict__ T_batch_matmul_NN_ptr, float* __restrict__ T_transpose_ptr) {
  if (((int)threadIdx.x) < 32) {
    T_transpose_ptr[((int)threadIdx.x)] = T_batch_matmul_NN_ptr[((int)threadIdx.x)];
  }
}

// ---- The host ----

namespace host {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  printf("%s: %s\n", cudaGetErrorName(status), cudaGetErrorString(status));
  exit(1);
}

// NaN in every float type, so that an element which is never written shows.
template <class T> T* allocate(size_t count) {
  T* device;
  check(cudaMalloc(&device, count * sizeof(T)));
  check(cudaMemset(device, 0xFF, count * sizeof(T)));
  return device;
}

// max() would swallow a NaN.
template <class T> T* infinite(size_t count) {
  T *values = new T[count], *device = allocate<T>(count);
  for (size_t i = 0; i < count; ++i) values[i] = T(INFINITY);
  check(cudaMemcpy(device, values, count * sizeof(T), cudaMemcpyHostToDevice));
  delete[] values;
  return device;
}

// Pseudo-random whole numbers (SplitMix64), so that sums are exact in any order.
template <class T> T* input(size_t count, uint64_t stream, int64_t low, int64_t high, uint32_t one_in) {
  T *values = new T[count], *device = allocate<T>(count);
  bool skips_zero = low < 0 && 0 < high;
  for (size_t i = 0; i < count; ++i) {
    uint64_t bits = (i + 1 + (stream << 32)) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    bits ^= bits >> 31;
    int64_t value = low + int64_t(bits >> 32) % (high - low + 1 - skips_zero);
    values[i] = T(double(uint32_t(bits) % one_in ? 0 : value + (skips_zero && value >= 0)));
  }
  check(cudaMemcpy(device, values, count * sizeof(T), cudaMemcpyHostToDevice));
  delete[] values;
  return device;
}

// The casts are for pointers that the kernel declares with another element type, such as float4.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t shared_bytes, Arguments... arguments) {
  kernel<<<grid, block, shared_bytes>>>((Parameters)arguments...);
  check(cudaGetLastError());
}

template <class T, size_t N>
bool differs(const char* name, T* device, const double (&expected)[N], size_t first, size_t stride, const double* slack) {
  size_t count = first + (N - 1) * stride + 1, wrong = 0;
  T* values = new T[count];
  check(cudaMemcpy(values, device, count * sizeof(T), cudaMemcpyDeviceToHost));
  for (size_t i = 0, at = first; i < N; ++i, at += stride) {
    double got = double(values[at]), want = expected[i];
    if (got == want || (std::isnan(got) && std::isnan(want))) continue;
    if (slack && (std::isinf(slack[i]) || fabs(got - want) <= slack[i])) continue;  // what rounding can do
    if (wrong++ < 5) printf("%s[%zu] is %.9g, expected %.9g\n", name, at, got, want);
  }
  if (wrong) printf("Mismatched elements: %zu / %zu\n", wrong, N);
  delete[] values;
  return wrong;
}

const double expected_output0[] = {
    70, -28, 41, -92, 99, -45, -41, -74, -14, -50, 3, -20, -16, -74, -71, -62, -14, -50, 3, -20,
    -16, -74, -71, -62, 34, 45, 116, 43, 10, 13, 96, -8
};
const double slack_output0[] = {
    2.173936128616333, 0.8695744276046753, 1.2733054161071777, 2.857173204421997,
    3.0745668411254883, 1.3975303173065186, 1.2733054161071777, 2.298161029815674,
    0.419807493686676, 1.4993125200271606, 0.08995874971151352, 0.5997250080108643,
    0.479779988527298, 2.218982458114624, 2.129023790359497, 1.8591474294662476,
    0.19352245330810547, 0.6911516189575195, 0.04146909713745117, 0.2764606475830078,
    0.22116851806640625, 1.022904396057129, 0.9814352989196777, 0.8570280075073242,
    0.606194794178009, 0.8023166656494141, 2.0681941509246826, 0.7666581273078918,
    0.17829258739948273, 0.23178036510944366, 1.71160888671875, 0.1426340788602829
};

}  // namespace host

int main() {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_input0 = host::input<float>(32, 0, -120, 120, 1);
  auto d_input1 = host::input<float>(32, 1, -120, 120, 1);
  auto d_input2 = host::input<float>(32, 2, -120, 120, 1);
  auto d_output0 = host::infinite<float>(32);
  auto d_T_batch_matmul_NT = host::infinite<float>(16);
  auto d_trilu_red = host::infinite<float>(4);
  auto d_trilu_red_ = host::infinite<float>(4);
  auto d_T_batch_matmul_NN = host::infinite<float>(32);
  host::launch(attention_kernel, dim3(1, 1, 1), dim3(1024, 1, 1), 0, d_T_batch_matmul_NT, d_input0, d_input1);
  host::launch(attention_kernel_1, dim3(1, 1, 1), dim3(1024, 1, 1), 0, d_T_batch_matmul_NT, d_trilu_red);
  host::launch(attention_kernel_2, dim3(1, 1, 1), dim3(1024, 1, 1), 0, d_T_batch_matmul_NT, d_trilu_red_, d_trilu_red);
  host::launch(attention_kernel_3, dim3(1, 1, 1), dim3(1024, 1, 1), 0, d_T_batch_matmul_NN, d_T_batch_matmul_NT, d_trilu_red, d_trilu_red_, d_input2);
  host::launch(attention_kernel_4, dim3(1, 1, 1), dim3(1024, 1, 1), 0, d_T_batch_matmul_NN, d_output0);
  host::check(cudaDeviceSynchronize());
  if (host::differs("output0", d_output0, host::expected_output0, 0, 1, host::slack_output0)) return 1;
  puts("the output is right");
}
