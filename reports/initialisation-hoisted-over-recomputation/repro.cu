// decompose_reduction: the initialisation is hoisted above a loop that repeats the whole reduction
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
extern "C" __global__ void main_kernel(float* __restrict__ data_ptr, float* __restrict__ data_pack_ptr);
extern "C" __global__ void main_kernel_1(float* __restrict__ kernel_pack_ptr, float* __restrict__ weight_ptr);
extern "C" __global__ void main_kernel_2(float* __restrict__ data_pack_ptr, float* __restrict__ inverse_ptr, float* __restrict__ kernel_pack_ptr);
extern "C" __global__ void main_kernel_3(float* __restrict__ conv2d_winograd_ptr, float* __restrict__ inverse_ptr);
extern "C" __global__ void main_kernel(float* __restrict__ data_ptr, float* __restrict__ data_pack_ptr) {
  for (int nu = 0; nu < 4; ++nu) {
    for (int r_a = 0; r_a < 4; ++r_a) {
      for (int r_b = 0; r_b < 4; ++r_b) {
        int cse_v1 = ((((int)blockIdx.x) * 4) + nu);
        if ((r_a == 0) && (r_b == 0)) {
          data_pack_ptr[((((int)blockIdx.x) * 4) + nu)] = 0x0p+0f/*0.000000e+00*/;
        }
        data_pack_ptr[((((int)blockIdx.x) * 4) + nu)] = (data_pack_ptr[((((int)blockIdx.x) * 4) + nu)] + ((data_ptr[((r_a * 4) + r_b)] * (((r_a == 3) && (((int)blockIdx.x) == 3)) ? 0x1p+0f/*1.000000e+00*/ : (((r_a == 3) && (((int)blockIdx.x) == 2)) ? 0x0p+0f/*0.000000e+00*/ : (((r_a == 3) && (((int)blockIdx.x) == 1)) ? 0x0p+0f/*0.000000e+00*/ : (((r_a == 3) && (((int)blockIdx.x) == 0)) ? 0x0p+0f/*0.000000e+00*/ : (((r_a == 2) && (((int)blockIdx.x) == 3)) ? 0x0p+0f/*0.000000e+00*/ : (((r_a == 2) && (((int)blockIdx.x) == 2)) ? 0x1p+0f/*1.000000e+00*/ : (((r_a == 2) && (((int)blockIdx.x) == 1)) ? 0x1p+0f/*1.000000e+00*/ : (((r_a == 2) && (((int)blockIdx.x) == 0)) ? -0x1p+0f/*-1.000000e+00*/ : (((r_a == 1) && (((int)blockIdx.x) == 3)) ? -0x1p+0f/*-1.000000e+00*/ : (((r_a == 1) && (((int)blockIdx.x) == 2)) ? 0x1p+0f/*1.000000e+00*/ : (((r_a == 1) && (((int)blockIdx.x) == 1)) ? -0x1p+0f/*-1.000000e+00*/ : (((r_a == 1) && (((int)blockIdx.x) == 0)) ? 0x0p+0f/*0.000000e+00*/ : (((r_a == 0) && (((int)blockIdx.x) == 3)) ? 0x0p+0f/*0.000000e+00*/ : (((r_a == 0) && (((int)blockIdx.x) == 2)) ? 0x0p+0f/*0.000000e+00*/ : (((r_a == 0) && (((int)blockIdx.x) == 1)) ? 0x0p+0f/*0.000000e+00*/ : (((r_a == 0) && (((int)blockIdx.x) == 0)) ? 0x1p+0f/*1.000000e+00*/ : 0x0p+0f/*0.000000e+00*/))))))))))))))))) * (((r_b == 3) && (nu == 3)) ? 0x1p+0f/*1.000000e+00*/ : (((r_b == 3) && (nu == 2)) ? 0x0p+0f/*0.000000e+00*/ : (((r_b == 3) && (nu == 1)) ? 0x0p+0f/*0.000000e+00*/ : (((r_b == 3) && (nu == 0)) ? 0x0p+0f/*0.000000e+00*/ : (((r_b == 2) && (nu == 3)) ? 0x0p+0f/*0.000000e+00*/ : (((r_b == 2) && (nu == 2)) ? 0x1p+0f/*1.000000e+00*/ : (((r_b == 2) && (nu == 1)) ? 0x1p+0f/*1.000000e+00*/ : (((r_b == 2) && (nu == 0)) ? -0x1p+0f/*-1.000000e+00*/ : (((r_b == 1) && (nu == 3)) ? -0x1p+0f/*-1.000000e+00*/ : (((r_b == 1) && (nu == 2)) ? 0x1p+0f/*1.000000e+00*/ : (((r_b == 1) && (nu == 1)) ? -0x1p+0f/*-1.000000e+00*/ : (((r_b == 1) && (nu == 0)) ? 0x0p+0f/*0.000000e+00*/ : (((r_b == 0) && (nu == 3)) ? 0x0p+0f/*0.000000e+00*/ : (((r_b == 0) && (nu == 2)) ? 0x0p+0f/*0.000000e+00*/ : (((r_b == 0) && (nu == 1)) ? 0x0p+0f/*0.000000e+00*/ : (((r_b == 0) && (nu == 0)) ? 0x1p+0f/*1.000000e+00*/ : 0x0p+0f/*0.000000e+00*/))))))))))))))))));
      }
    }
  }
}

extern "C" __global__ void main_kernel_1(float* __restrict__ kernel_pack_ptr, float* __restrict__ weight_ptr) {
  for (int nu = 0; nu < 4; ++nu) {
    for (int r_kh = 0; r_kh < 3; ++r_kh) {
      for (int r_kw = 0; r_kw < 3; ++r_kw) {
        int cse_v2 = ((((int)blockIdx.x) * 4) + nu);
        if ((r_kh == 0) && (r_kw == 0)) {
          kernel_pack_ptr[((((int)blockIdx.x) * 4) + nu)] = 0x0p+0f/*0.000000e+00*/;
        }
        kernel_pack_ptr[((((int)blockIdx.x) * 4) + nu)] = (kernel_pack_ptr[((((int)blockIdx.x) * 4) + nu)] + ((weight_ptr[((r_kh * 3) + r_kw)] * (((((int)blockIdx.x) == 3) && (r_kh == 2)) ? 0x1p+0f/*1.000000e+00*/ : (((((int)blockIdx.x) == 3) && (r_kh == 1)) ? 0x0p+0f/*0.000000e+00*/ : (((((int)blockIdx.x) == 3) && (r_kh == 0)) ? 0x0p+0f/*0.000000e+00*/ : (((((int)blockIdx.x) == 2) && (r_kh == 2)) ? 0x1p-1f/*5.000000e-01*/ : (((((int)blockIdx.x) == 2) && (r_kh == 1)) ? 0x1p-1f/*5.000000e-01*/ : (((((int)blockIdx.x) == 2) && (r_kh == 0)) ? 0x1p-1f/*5.000000e-01*/ : (((((int)blockIdx.x) == 1) && (r_kh == 2)) ? 0x1p-1f/*5.000000e-01*/ : (((((int)blockIdx.x) == 1) && (r_kh == 1)) ? -0x1p-1f/*-5.000000e-01*/ : (((((int)blockIdx.x) == 1) && (r_kh == 0)) ? 0x1p-1f/*5.000000e-01*/ : (((((int)blockIdx.x) == 0) && (r_kh == 2)) ? 0x0p+0f/*0.000000e+00*/ : (((((int)blockIdx.x) == 0) && (r_kh == 1)) ? 0x0p+0f/*0.000000e+00*/ : (((((int)blockIdx.x) == 0) && (r_kh == 0)) ? 0x1p+0f/*1.000000e+00*/ : 0x0p+0f/*0.000000e+00*/))))))))))))) * (((nu == 3) && (r_kw == 2)) ? 0x1p+0f/*1.000000e+00*/ : (((nu == 3) && (r_kw == 1)) ? 0x0p+0f/*0.000000e+00*/ : (((nu == 3) && (r_kw == 0)) ? 0x0p+0f/*0.000000e+00*/ : (((nu == 2) && (r_kw == 2)) ? 0x1p-1f/*5.000000e-01*/ : (((nu == 2) && (r_kw == 1)) ? 0x1p-1f/*5.000000e-01*/ : (((nu == 2) && (r_kw == 0)) ? 0x1p-1f/*5.000000e-01*/ : (((nu == 1) && (r_kw == 2)) ? 0x1p-1f/*5.000000e-01*/ : (((nu == 1) && (r_kw == 1)) ? -0x1p-1f/*-5.000000e-01*/ : (((nu == 1) && (r_kw == 0)) ? 0x1p-1f/*5.000000e-01*/ : (((nu == 0) && (r_kw == 2)) ? 0x0p+0f/*0.000000e+00*/ : (((nu == 0) && (r_kw == 1)) ? 0x0p+0f/*0.000000e+00*/ : (((nu == 0) && (r_kw == 0)) ? 0x1p+0f/*1.000000e+00*/ : 0x0p+0f/*0.000000e+00*/))))))))))))));
      }
    }
  }
}

extern "C" __global__ void main_kernel_2(float* __restrict__ data_pack_ptr, float* __restrict__ inverse_ptr, float* __restrict__ kernel_pack_ptr) {
  alignas(64) float bgemm_local_ptr[16];
  for (int ax0_init = 0; ax0_init < 4; ++ax0_init) {
    for (int ax1_init = 0; ax1_init < 4; ++ax1_init) {
      bgemm_local_ptr[((ax0_init * 4) + ax1_init)] = 0x0p+0f/*0.000000e+00*/;
    }
  }
  for (int vw = 0; vw < 2; ++vw) {
    for (int ax0 = 0; ax0 < 4; ++ax0) {
      for (int ax1 = 0; ax1 < 4; ++ax1) {
        int cse_v3 = ((ax0 * 4) + ax1);
        bgemm_local_ptr[((ax0 * 4) + ax1)] = (bgemm_local_ptr[((ax0 * 4) + ax1)] + (data_pack_ptr[((ax0 * 4) + ax1)] * kernel_pack_ptr[((ax0 * 4) + ax1)]));
      }
    }
    for (int r_a = 0; r_a < 4; ++r_a) {
      for (int r_b = 0; r_b < 4; ++r_b) {
        int cse_v4 = ((((int)blockIdx.x) * 2) + vw);
        if ((r_a == 0) && (r_b == 0)) {
          inverse_ptr[((((int)blockIdx.x) * 2) + vw)] = 0x0p+0f/*0.000000e+00*/;
        }
        inverse_ptr[((((int)blockIdx.x) * 2) + vw)] = (inverse_ptr[((((int)blockIdx.x) * 2) + vw)] + ((bgemm_local_ptr[((r_a * 4) + r_b)] * (((r_a == 3) && (((int)blockIdx.x) == 1)) ? 0x1p+0f/*1.000000e+00*/ : (((r_a == 3) && (((int)blockIdx.x) == 0)) ? 0x0p+0f/*0.000000e+00*/ : (((r_a == 2) && (((int)blockIdx.x) == 1)) ? 0x1p+0f/*1.000000e+00*/ : (((r_a == 2) && (((int)blockIdx.x) == 0)) ? 0x1p+0f/*1.000000e+00*/ : (((r_a == 1) && (((int)blockIdx.x) == 1)) ? -0x1p+0f/*-1.000000e+00*/ : (((r_a == 1) && (((int)blockIdx.x) == 0)) ? 0x1p+0f/*1.000000e+00*/ : (((r_a == 0) && (((int)blockIdx.x) == 1)) ? 0x0p+0f/*0.000000e+00*/ : (((r_a == 0) && (((int)blockIdx.x) == 0)) ? 0x1p+0f/*1.000000e+00*/ : 0x0p+0f/*0.000000e+00*/))))))))) * (((r_b == 3) && (vw == 1)) ? 0x1p+0f/*1.000000e+00*/ : (((r_b == 3) && (vw == 0)) ? 0x0p+0f/*0.000000e+00*/ : (((r_b == 2) && (vw == 1)) ? 0x1p+0f/*1.000000e+00*/ : (((r_b == 2) && (vw == 0)) ? 0x1p+0f/*1.000000e+00*/ : (((r_b == 1) && (vw == 1)) ? -0x1p+0f/*-1.000000e+00*/ : (((r_b == 1) && (vw == 0)) ? 0x1p+0f/*1.000000e+00*/ : (((r_b == 0) && (vw == 1)) ? 0x0p+0f/*0.000000e+00*/ : (((r_b == 0) && (vw == 0)) ? 0x1p+0f/*1.000000e+00*/ : 0x0p+0f/*0.000000e+00*/))))))))));
      }
    }
  }
}

extern "C" __global__ void main_kernel_3(float* __restrict__ conv2d_winograd_ptr, float* __restrict__ inverse_ptr) {
  for (int h = 0; h < 2; ++h) {
    for (int w = 0; w < 2; ++w) {
      int cse_v5 = ((h * 2) + w);
      conv2d_winograd_ptr[((h * 2) + w)] = inverse_ptr[((h * 2) + w)];
    }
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

const double expected_conv2d_winograd[] = {
    -9515, -27406, -36779, -16452
};

}  // namespace host

int main() {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_data = host::input<float>(16, 0, -127, 127, 1);
  auto d_weight = host::input<float>(9, 1, -127, 127, 1);
  auto d_conv2d_winograd = host::allocate<float>(4);
  auto d_data_pack = host::allocate<float>(16);
  auto d_kernel_pack = host::allocate<float>(16);
  auto d_inverse = host::allocate<float>(4);
  host::launch(main_kernel, dim3(4, 1, 1), dim3(1, 1, 1), 0, d_data, d_data_pack);
  host::launch(main_kernel_1, dim3(4, 1, 1), dim3(1, 1, 1), 0, d_kernel_pack, d_weight);
  host::launch(main_kernel_2, dim3(2, 1, 1), dim3(1, 1, 1), 0, d_data_pack, d_inverse, d_kernel_pack);
  host::launch(main_kernel_3, dim3(1, 1, 1), dim3(1, 1, 1), 0, d_conv2d_winograd, d_inverse);
  host::check(cudaDeviceSynchronize());
  if (host::differs("conv2d_winograd", d_conv2d_winograd, host::expected_conv2d_winograd, 0, 1)) return 1;
  puts("the output is right");
}
