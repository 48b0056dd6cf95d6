// Plain R.matmul of (10, 256) by (256,) writes past its output on CUDA (s_tir.LowerCrossThreadReduction)
//
//   nvcc -arch=sm_90a --use_fast_math -lineinfo repro.cu -o repro && ./repro
//
// Exit status: 1 for the fault, 0 without it, 125 where it cannot be tested.

#include <cuda_fp16.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include <sys/wait.h>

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

#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ < 700)
#define __shfl_sync(mask, var, lane, width) \
        __shfl((var), (lane), (width))

#define __shfl_down_sync(mask, var, offset, width) \
        __shfl_down((var), (offset), (width))

#define __shfl_up_sync(mask, var, offset, width) \
        __shfl_up((var), (offset), (width))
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
extern "C" __global__ void __launch_bounds__(512) matmul_kernel(float* __restrict__ matmul_ptr, float* __restrict__ x0_ptr, float* __restrict__ x1_ptr);
extern "C" __global__ void __launch_bounds__(512) matmul_kernel(float* __restrict__ matmul_ptr, float* __restrict__ x0_ptr, float* __restrict__ x1_ptr) {
  __shared__ alignas(64) float x0_shared_ptr[2560];
  alignas(64) float matmul_rf_local_ptr[4];
  alignas(64) float x1_local_ptr[8];
  alignas(64) float matmul_rf_local_ptr_1[1];
  alignas(64) float in_thread_matmul_ptr[1];
  alignas(64) float red_buf0_ptr[1];
  for (int ax0 = 0; ax0 < 10; ++ax0) {
    for (int64_t ax1_0 = (int64_t)0; ax1_0 < (int64_t)1; ++ax1_0) {
      if (((int)threadIdx.y) < 8) {
        int cse_v3 = (((ax0 * 256) + (((int)threadIdx.y) * 32)) + ((int)threadIdx.x));
        x0_shared_ptr[(((ax0 * 256) + (((int)threadIdx.y) * 32)) + ((int)threadIdx.x))] = x0_ptr[(((ax0 * 256) + (((int)threadIdx.y) * 32)) + ((int)threadIdx.x))];
      }
    }
  }
  if (((int)threadIdx.y) < 10) {
    *(float4*)(matmul_rf_local_ptr + 0) = make_float4(0x0p+0f/*0.000000e+00*/, 0x0p+0f/*0.000000e+00*/, 0x0p+0f/*0.000000e+00*/, 0x0p+0f/*0.000000e+00*/);
  }
  int cse_v1 = (((int)threadIdx.x) * 8);
  x1_local_ptr[0] = x1_ptr[(((int)threadIdx.x) * 8)];
  x1_local_ptr[1] = x1_ptr[((((int)threadIdx.x) * 8) + 1)];
  x1_local_ptr[2] = x1_ptr[((((int)threadIdx.x) * 8) + 2)];
  x1_local_ptr[3] = x1_ptr[((((int)threadIdx.x) * 8) + 3)];
  x1_local_ptr[4] = x1_ptr[((((int)threadIdx.x) * 8) + 4)];
  x1_local_ptr[5] = x1_ptr[((((int)threadIdx.x) * 8) + 5)];
  x1_local_ptr[6] = x1_ptr[((((int)threadIdx.x) * 8) + 6)];
  x1_local_ptr[7] = x1_ptr[((((int)threadIdx.x) * 8) + 7)];
  int cse_v2 = ((((int)threadIdx.y) * 256) + (((int)threadIdx.x) * 8));
  __syncthreads();
  if (((int)threadIdx.y) < 10) {
    float4 __1;
      float4 v_ = *(float4*)(matmul_rf_local_ptr + 0);
      float4 __2;
        float4 v__1 = *(float4*)(x0_shared_ptr + ((((int)threadIdx.y) * 256) + (((int)threadIdx.x) * 8)));
        float4 v__2 = *(float4*)(x1_local_ptr + 0);
        __2.x = (v__1.x*v__2.x);
        __2.y = (v__1.y*v__2.y);
        __2.z = (v__1.z*v__2.z);
        __2.w = (v__1.w*v__2.w);
      __1.x = (v_.x+__2.x);
      __1.y = (v_.y+__2.y);
      __1.z = (v_.z+__2.z);
      __1.w = (v_.w+__2.w);
    *(float4*)(matmul_rf_local_ptr + 0) = __1;
  }
  if (((int)threadIdx.y) < 10) {
    float4 __3;
      float4 v__3 = *(float4*)(matmul_rf_local_ptr + 0);
      float4 __4;
        float4 v__4 = *(float4*)(x0_shared_ptr + (((((int)threadIdx.y) * 256) + (((int)threadIdx.x) * 8)) + 4));
        float4 v__5 = *(float4*)(x1_local_ptr + 4);
        __4.x = (v__4.x*v__5.x);
        __4.y = (v__4.y*v__5.y);
        __4.z = (v__4.z*v__5.z);
        __4.w = (v__4.w*v__5.w);
      __3.x = (v__3.x+__4.x);
      __3.y = (v__3.y+__4.y);
      __3.z = (v__3.z+__4.z);
      __3.w = (v__3.w+__4.w);
    *(float4*)(matmul_rf_local_ptr + 0) = __3;
  }
  if (((int)threadIdx.y) < 10) {
    matmul_rf_local_ptr_1[0] = 0x0p+0f/*0.000000e+00*/;
  }
  if (((int)threadIdx.y) < 10) {
    matmul_rf_local_ptr_1[0] = (matmul_rf_local_ptr_1[0] + matmul_rf_local_ptr[0]);
  }
  if (((int)threadIdx.y) < 10) {
    matmul_rf_local_ptr_1[0] = (matmul_rf_local_ptr_1[0] + matmul_rf_local_ptr[1]);
  }
  if (((int)threadIdx.y) < 10) {
    matmul_rf_local_ptr_1[0] = (matmul_rf_local_ptr_1[0] + matmul_rf_local_ptr[2]);
  }
  if (((int)threadIdx.y) < 10) {
    matmul_rf_local_ptr_1[0] = (matmul_rf_local_ptr_1[0] + matmul_rf_local_ptr[3]);
  }
  in_thread_matmul_ptr[0] = 0x0p+0f/*0.000000e+00*/;
  if (((int)threadIdx.y) < 10) {
    in_thread_matmul_ptr[0] = (in_thread_matmul_ptr[0] + matmul_rf_local_ptr_1[0]);
  }
  alignas(64) float t0_ptr[1];
  alignas(64) uint mask_ptr[1];
  red_buf0_ptr[0] = in_thread_matmul_ptr[0];
  mask_ptr[0] = __activemask();
  t0_ptr[0] = __shfl_down_sync(mask_ptr[0], red_buf0_ptr[0], 16, 32);
  red_buf0_ptr[0] = (red_buf0_ptr[0] + t0_ptr[0]);
  t0_ptr[0] = __shfl_down_sync(mask_ptr[0], red_buf0_ptr[0], 8, 32);
  red_buf0_ptr[0] = (red_buf0_ptr[0] + t0_ptr[0]);
  t0_ptr[0] = __shfl_down_sync(mask_ptr[0], red_buf0_ptr[0], 4, 32);
  red_buf0_ptr[0] = (red_buf0_ptr[0] + t0_ptr[0]);
  t0_ptr[0] = __shfl_down_sync(mask_ptr[0], red_buf0_ptr[0], 2, 32);
  red_buf0_ptr[0] = (red_buf0_ptr[0] + t0_ptr[0]);
  t0_ptr[0] = __shfl_down_sync(mask_ptr[0], red_buf0_ptr[0], 1, 32);
  red_buf0_ptr[0] = (red_buf0_ptr[0] + t0_ptr[0]);
  red_buf0_ptr[0] = __shfl_sync(mask_ptr[0], red_buf0_ptr[0], (((int)threadIdx.y) * 32), 32);
  if (((int)threadIdx.x) == 0) {
    matmul_ptr[((int)threadIdx.y)] = red_buf0_ptr[0];  // <-- the fault is here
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
bool differs(const char* name, T* device, const double (&expected)[N], size_t first, size_t stride) {
  size_t count = first + (N - 1) * stride + 1, wrong = 0;
  T* values = new T[count];
  check(cudaMemcpy(values, device, count * sizeof(T), cudaMemcpyDeviceToHost));
  for (size_t i = 0, at = first; i < N; ++i, at += stride) {
    double got = double(values[at]), want = expected[i];
    if (got == want || (std::isnan(got) && std::isnan(want))) continue;
    if (std::isfinite(want) && fabs(got - want) <= 0.0 + 0.0 * fabs(want)) continue;
    if (wrong++ < 5) printf("%s[%zu] is %.9g, expected %.9g\n", name, at, got, want);
  }
  if (wrong) printf("Mismatched elements: %zu / %zu\n", wrong, N);
  delete[] values;
  return wrong;
}

const double expected_output0[] = {
    -530, -308, -388, 433, -353, -344, 410, 146, -78, 145
};

}  // namespace host

int main(int argc, char** argv) {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_input0 = host::input<float>(2560, 0, -9, 9, 1);
  auto d_input1 = host::input<float>(256, 1, -9, 9, 1);
  auto d_output0 = host::allocate<float>(10);
  host::launch(matmul_kernel, dim3(1, 1, 1), dim3(32, 16, 1), 0, d_output0, d_input0, d_input1);
  host::check(cudaDeviceSynchronize());
  if (host::differs("output0", d_output0, host::expected_output0, 0, 1)) return 1;
  puts("the output is right");
  if (argc > 1) return 0;  // this is the sanitizer's run
  setenv("REPRO_PROGRAM", argv[0], 1);
  int status = system("compute-sanitizer --tool memcheck --report-api-errors no --error-exitcode 1 \"$REPRO_PROGRAM\" --sanitized");
  if (WIFEXITED(status) && WEXITSTATUS(status) <= 1) return WEXITSTATUS(status);
  puts("not tested: a plain run passes, and compute-sanitizer did not run");
  return 125;
}
