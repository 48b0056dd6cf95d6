// s_tir.InjectSoftwarePipeline: a pipelined accumulator is always zeroed in its first version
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

#if !defined(__CUDA_ARCH__) || (__CUDA_ARCH__ >= 530)
#include <cuda_fp16.h>
__device__ half max(half a, half b)
{
  return __hgt(__half(a), __half(b)) ? a : b;
}
__device__ half min(half a, half b)
{
  return __hlt(__half(a), __half(b)) ? a : b;
}
#endif // __CUDA_ARCH__ >= 530

// Pack two half values.
static inline __device__ __host__ unsigned
__pack_half2(const half x, const half y) {
  unsigned v0 = *((unsigned short *)&x);
  unsigned v1 = *((unsigned short *)&y);
  return (v1 << 16) | v0;
}

#define CUDA_UNSUPPORTED_HALF_MATH_BINARY(HALF_MATH_NAME, FP32_MATH_NAME) \
static inline __device__ __host__ half HALF_MATH_NAME(half x, half y) {   \
  float tmp_x = __half2float(x);                                          \
  float tmp_y = __half2float(y);                                          \
  float result = FP32_MATH_NAME(tmp_x, tmp_y);                            \
  return __float2half(result);                                            \
}

#define CUDA_UNSUPPORTED_HALF_MATH_UNARY(HALF_MATH_NAME, FP32_MATH_NAME) \
static inline __device__ __host__ half HALF_MATH_NAME(half x) {          \
  float tmp_x = __half2float(x);                                         \
  float result = FP32_MATH_NAME(tmp_x);                                  \
  return __float2half(result);                                           \
}

// Some fp16 math functions are not supported in cuda_fp16.h,
// so we define them here to make sure the generated CUDA code
// is valid.
#if defined(__CUDA_ARCH__)
#if (__CUDA_ARCH__ >= 530)
CUDA_UNSUPPORTED_HALF_MATH_BINARY(hpow, powf)
#if ((__CUDACC_VER_MAJOR__ < 12) || ((__CUDACC_VER_MAJOR__ == 12) && (__CUDACC_VER_MINOR__ < 8)))
CUDA_UNSUPPORTED_HALF_MATH_UNARY(htanh, tanhf)
#endif
CUDA_UNSUPPORTED_HALF_MATH_UNARY(htan, tanf)
CUDA_UNSUPPORTED_HALF_MATH_UNARY(hatan, atanf)
CUDA_UNSUPPORTED_HALF_MATH_UNARY(herf, erf)
#else
CUDA_UNSUPPORTED_HALF_MATH_UNARY(hexp, exp)
#endif
#endif

#undef CUDA_UNSUPPORTED_HALF_MATH_BINARY
#undef CUDA_UNSUPPORTED_HALF_MATH_UNARY

template <typename T, typename TVec2>
struct __align__(8) half4_bfloat164 {
  T x, y, z, w;
  __host__ __device__ half4_bfloat164() : x(T(0)), y(T(0)), z(T(0)), w(T(0)) {}
  __host__ __device__ half4_bfloat164(T x, T y, T z, T w) : x(x), y(y), z(z), w(w) {}

};

using half4 = half4_bfloat164<__half, __half2>;
__host__ __device__ half4 make_half4(__half x, __half y, __half z, __half w) {
    return half4(x, y, z, w);
}

#include <mma.h>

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
extern "C" __global__ void __launch_bounds__(32) main_kernel(half* __restrict__ T_matmul_NT_ptr, half* __restrict__ data_ptr, half* __restrict__ weight_ptr);
extern "C" __global__ void __launch_bounds__(32) main_kernel(half* __restrict__ T_matmul_NT_ptr, half* __restrict__ data_ptr, half* __restrict__ weight_ptr) {
  nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, half> T_matmul_NT_wmma_accumulator_ptr[2];
  __shared__ alignas(64) half data_shared_ptr[256];
  __shared__ alignas(64) half weight_shared_ptr[256];
  nvcuda::wmma::fragment<nvcuda::wmma::matrix_a, 16, 16, 16, half, nvcuda::wmma::row_major> data_shared_wmma_matrix_a_ptr[1];
  nvcuda::wmma::fragment<nvcuda::wmma::matrix_b, 16, 16, 16, half, nvcuda::wmma::col_major> weight_shared_wmma_matrix_b_ptr[1];
  nvcuda::wmma::fragment<nvcuda::wmma::matrix_a, 16, 16, 16, half, nvcuda::wmma::row_major> data_shared_wmma_matrix_a_ptr_1[1];
  nvcuda::wmma::fragment<nvcuda::wmma::matrix_b, 16, 16, 16, half, nvcuda::wmma::col_major> weight_shared_wmma_matrix_b_ptr_1[1];
  nvcuda::wmma::fill_fragment(T_matmul_NT_wmma_accumulator_ptr[0], 0x0p+0f/*0.000000e+00*/);
  for (int ax0 = 0; ax0 < 16; ++ax0) {
    for (int ax1 = 0; ax1 < 16; ++ax1) {
      int cse_v1 = ((ax0 * 16) + ax1);
      data_shared_ptr[((ax0 * 16) + ax1)] = data_ptr[((ax0 * 16) + ax1)];
    }
  }
  for (int ax0_1 = 0; ax0_1 < 16; ++ax0_1) {
    if (((int)threadIdx.x) < 16) {
      int cse_v2 = ((ax0_1 * 16) + ((int)threadIdx.x));
      weight_shared_ptr[((ax0_1 * 16) + ((int)threadIdx.x))] = weight_ptr[((ax0_1 * 16) + ((int)threadIdx.x))];
    }
  }
  __syncthreads();
  nvcuda::wmma::load_matrix_sync(data_shared_wmma_matrix_a_ptr[0], (&(data_shared_ptr[0])), 16);
  nvcuda::wmma::load_matrix_sync(weight_shared_wmma_matrix_b_ptr[0], (&(weight_shared_ptr[0])), 16);
  nvcuda::wmma::mma_sync(T_matmul_NT_wmma_accumulator_ptr[0], data_shared_wmma_matrix_a_ptr[0], weight_shared_wmma_matrix_b_ptr[0], T_matmul_NT_wmma_accumulator_ptr[0]);
  nvcuda::wmma::fill_fragment(T_matmul_NT_wmma_accumulator_ptr[0], 0x0p+0f/*0.000000e+00*/);
  __syncthreads();
  for (int ax0_2 = 0; ax0_2 < 16; ++ax0_2) {
    for (int ax1_1 = 0; ax1_1 < 16; ++ax1_1) {
      int cse_v3 = ((ax0_2 * 16) + ax1_1);
      data_shared_ptr[((ax0_2 * 16) + ax1_1)] = data_ptr[(((ax0_2 * 16) + ax1_1) + 256)];
    }
  }
  for (int ax0_3 = 0; ax0_3 < 16; ++ax0_3) {
    if (((int)threadIdx.x) < 16) {
      int cse_v4 = ((ax0_3 * 16) + ((int)threadIdx.x));
      weight_shared_ptr[((ax0_3 * 16) + ((int)threadIdx.x))] = weight_ptr[((ax0_3 * 16) + ((int)threadIdx.x))];
    }
  }
  __syncthreads();
  nvcuda::wmma::load_matrix_sync(data_shared_wmma_matrix_a_ptr_1[0], (&(data_shared_ptr[0])), 16);
  nvcuda::wmma::load_matrix_sync(weight_shared_wmma_matrix_b_ptr_1[0], (&(weight_shared_ptr[0])), 16);
  nvcuda::wmma::mma_sync(T_matmul_NT_wmma_accumulator_ptr[1], data_shared_wmma_matrix_a_ptr_1[0], weight_shared_wmma_matrix_b_ptr_1[0], T_matmul_NT_wmma_accumulator_ptr[1]);
  nvcuda::wmma::store_matrix_sync((&(T_matmul_NT_ptr[0])), T_matmul_NT_wmma_accumulator_ptr[0], 16, nvcuda::wmma::mem_row_major);
  nvcuda::wmma::store_matrix_sync((&(T_matmul_NT_ptr[256])), T_matmul_NT_wmma_accumulator_ptr[1], 16, nvcuda::wmma::mem_row_major);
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

const double expected_T_matmul_NT[] = {
    53, 87, 98, -25, 84, 123, 12, -161, -314, 249, 144, -123, -164, -161, 79, -268, -65, 49, -78,
    -186, 42, -47, 74, -32, 95, 128, 228, -78, 101, 42, -191, 211, 10, 162, -143, -210, 139, 17,
    -175, -317, 325, 18, -195, -65, 48, -137, -76, 305, -160, -101, 2, 43, -64, -42, -85, 131, -8,
    142, -40, -31, 135, 85, -105, -27, -74, 380, 155, 6, 100, 39, 253, -87, 141, 52, 126, -8, -230,
    -240, -119, 199, 59, 193, 385, 245, -99, -232, 64, -81, -31, -104, -343, -242, -277, 341, 65,
    -37, 162, 31, 414, -191, 128, -61, -185, -121, -144, 241, -130, 119, 198, 67, -81, -10, 254,
    -111, 68, -233, 268, 402, 130, -44, 181, 96, 4, -37, -123, -179, -70, -98, -160, -43, 46, -46,
    99, 159, -200, -228, 198, 266, 29, 301, 186, -284, -14, 36, 77, -82, 447, 460, -174, -153, 167,
    41, 7, -299, -355, 260, -293, 397, 252, -106, 70, 99, -294, -22, 29, 290, -66, -152, -55, 245,
    272, -120, 160, -558, 22, -287, 86, 342, 282, -12, 29, 134, -30, 44, 121, 237, -76, 22, 241,
    -183, -158, 9, 200, -95, 4, 88, 141, -96, 33, -129, 59, -232, -437, 44, 17, 174, 139, -74, -298,
    -4, -70, 188, -56, -424, -207, -250, -187, 11, 13, 84, 193, -12, -150, 237, 136, 272, -48, 161,
    -313, -197, 119, 10, -226, 148, 387, 57, 312, -32, -177, -32, -283, 257, 242, -199, -16, -193,
    -392, -111, -62, 418, 151, 28, 382, -265, -74, 120, -197, 194, 17, -335, 223, -122, -43, -123,
    -20, 216, 82, 143, 221, -152, 61, 240, 196, 314, 260, -6, -196, 76, -128, 92, 161, 188, 132, 92,
    337, -140, -148, -25, 134, -93, 31, 107, -60, 18, 45, 72, -158, 94, -85, 345, 290, 25, 227,
    -234, 61, -58, 64, 322, -198, 37, 267, 239, -55, -97, 35, 327, -101, 2, 117, -206, 82, 51, 276,
    246, -267, -237, 133, 71, -127, -126, -28, -91, -286, 262, 58, -65, -10, 8, 20, -27, 122, 93,
    133, 116, 114, -214, -140, -206, -294, 185, -66, 112, 182, 205, 105, -425, 236, 175, -250, -94,
    -6, 457, 210, -311, 406, -405, -385, -40, 122, -38, -180, 5, -355, -157, 133, 250, -332, -41,
    457, -86, 17, -32, 6, -50, -142, -171, -403, -393, 444, -17, -87, -240, -127, 37, 61, 164, 224,
    -225, 30, 225, 133, -419, 101, -60, 482, 385, -6, -281, 74, -9, -426, 188, -246, -58, 212, -268,
    -135, 33, 34, -2, 116, 28, -323, -125, -83, 153, -146, -50, 166, -29, 3, -119, 54, -328, 231,
    -129, 262, 343, -110, 109, -70, 70, -170, -6, -110, -79, 134, -360, -132, -42, 306, 200, -46,
    38, -103, 205, 248, -202, -271, -26, -156, 61, 15, -11, -180, 65, -286, -183, -178, -196, 22,
    162, 146, -135, -7, -85, -41, 306, 149, 253, 0, -254, -112, 88, 287, 362, 140, -257, 102, 100,
    -116, 509, 1, -84, 79, -84, 129, 71, 321, 255, 25, 144, -101, -49, 50, 46, -239, 75, 99, 86,
    -15, -243
};

}  // namespace host

int main() {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_data = host::input<__half>(512, 0, -11, 11, 1);
  auto d_weight = host::input<__half>(256, 1, -11, 11, 1);
  auto d_T_matmul_NT = host::allocate<__half>(512);
  host::launch(main_kernel, dim3(1, 1, 1), dim3(32, 1, 1), 0, d_T_matmul_NT, d_data, d_weight);
  host::check(cudaDeviceSynchronize());
  if (host::differs("T_matmul_NT", d_T_matmul_NT, host::expected_T_matmul_NT, 0, 1)) return 1;
  puts("the output is right");
}
