// RoPE with YaRN scaling is no rotation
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
extern "C" __global__ void __launch_bounds__(1024) main_kernel(half* __restrict__ k_ptr, int* __restrict__ position_map_ptr, half* __restrict__ q_ptr, half* __restrict__ qkv_ptr, half* __restrict__ v_ptr, int64_t apply_rope, int cse_v1, int position_map_elem_offset, int seq_len);
extern "C" __global__ void __launch_bounds__(1024) main_kernel(half* __restrict__ k_ptr, int* __restrict__ position_map_ptr, half* __restrict__ q_ptr, half* __restrict__ qkv_ptr, half* __restrict__ v_ptr, int64_t apply_rope, int cse_v1, int position_map_elem_offset, int seq_len) {
  int cse_v4 = ((((int)blockIdx.x) * 1024) + ((int)threadIdx.x));
  if (((((int)blockIdx.x) * 1024) + ((int)threadIdx.x)) < cse_v1) {
    int cse_v3 = (((int)threadIdx.x) & 63);
    int cse_v5 = ((((int)blockIdx.x) * 16) + (((int)threadIdx.x) >> 6));
    int cse_v6 = (((((int)blockIdx.x) * 16) + (((int)threadIdx.x) >> 6)) % 3);
    int cse_v7 = (((((int)blockIdx.x) * 16) + (((int)threadIdx.x) >> 6)) / 3);
    int cse_v8 = ((((((int)blockIdx.x) * 16) + (((int)threadIdx.x) >> 6)) / 3) + position_map_elem_offset);
    float cse_v9 = (((float)((((int)threadIdx.x) & 31) * 2)) / 0x1p+6f/*6.400000e+01*/);
    int cse_v10 = ((((((((int)blockIdx.x) * 16) + (((int)threadIdx.x) >> 6)) / 3) * 64) + ((((((int)blockIdx.x) * 16) + (((int)threadIdx.x) >> 6)) % 3) * 64)) + (((int)threadIdx.x) & 63));
    float cse_v11 = (0x1p+0f/*1.000000e+00*/ - max(min(((((float)(((int)threadIdx.x) & 63)) - 0x1.4f1c98c284e0fp+3f/*1.047224e+01*/) / 0x1.815184p+3f/*1.204120e+01*/), 0x1p+0f/*1.000000e+00*/), 0x0p+0f/*0.000000e+00*/));
    float cse_v12 = (0x1p+0f/*1.000000e+00*/ - (0x1p+0f/*1.000000e+00*/ - max(min(((((float)(((int)threadIdx.x) & 63)) - 0x1.4f1c98c284e0fp+3f/*1.047224e+01*/) / 0x1.815184p+3f/*1.204120e+01*/), 0x1p+0f/*1.000000e+00*/), 0x0p+0f/*0.000000e+00*/)));
    if ((((((int)blockIdx.x) * 16) + (((int)threadIdx.x) >> 6)) % 3) < 1) {
      half condval;
      if ((int64_t)0 < apply_rope) {
        float freq = (((float)position_map_ptr[((((((int)blockIdx.x) * 16) + (((int)threadIdx.x) >> 6)) / 3) + position_map_elem_offset)]) * (((0x1p+0f/*1.000000e+00*/ / (0x1p+2f/*4.000000e+00*/ * powf(0x1.388p+13f/*1.000000e+04*/, (((float)((((int)threadIdx.x) & 31) * 2)) / 0x1p+6f/*6.400000e+01*/)))) * (0x1p+0f/*1.000000e+00*/ - (0x1p+0f/*1.000000e+00*/ - max(min(((((float)(((int)threadIdx.x) & 63)) - 0x1.4f1c98c284e0fp+3f/*1.047224e+01*/) / 0x1.815184p+3f/*1.204120e+01*/), 0x1p+0f/*1.000000e+00*/), 0x0p+0f/*0.000000e+00*/)))) + ((0x1p+0f/*1.000000e+00*/ / powf(0x1.388p+13f/*1.000000e+04*/, (((float)((((int)threadIdx.x) & 31) * 2)) / 0x1p+6f/*6.400000e+01*/))) * (0x1p+0f/*1.000000e+00*/ - max(min(((((float)(((int)threadIdx.x) & 63)) - 0x1.4f1c98c284e0fp+3f/*1.047224e+01*/) / 0x1.815184p+3f/*1.204120e+01*/), 0x1p+0f/*1.000000e+00*/), 0x0p+0f/*0.000000e+00*/)))));
        half condval_1;
        if ((((int)threadIdx.x) & 63) < 32) {
          condval_1 = (qkv_ptr[(((((int)blockIdx.x) * 1024) + ((int)threadIdx.x)) + 32)] * __float2half_rn(-0x1p+0f/*-1.000000e+00*/));
        } else {
          condval_1 = qkv_ptr[(((((int)blockIdx.x) * 1024) + ((int)threadIdx.x)) - 32)];
        }
        condval = ((half)((cosf(freq) * ((float)qkv_ptr[((((int)blockIdx.x) * 1024) + ((int)threadIdx.x))])) + (sinf(freq) * ((float)condval_1))));
      } else {
        condval = qkv_ptr[((((int)blockIdx.x) * 1024) + ((int)threadIdx.x))];
      }
      q_ptr[((((((((int)blockIdx.x) * 16) + (((int)threadIdx.x) >> 6)) / 3) * 64) + ((((((int)blockIdx.x) * 16) + (((int)threadIdx.x) >> 6)) % 3) * 64)) + (((int)threadIdx.x) & 63))] = condval;
    } else {
      if ((((((int)blockIdx.x) * 16) + (((int)threadIdx.x) >> 6)) % 3) < 2) {
        half condval_2;
        if ((int64_t)0 < apply_rope) {
          float freq_1 = (((float)position_map_ptr[((((((int)blockIdx.x) * 16) + (((int)threadIdx.x) >> 6)) / 3) + position_map_elem_offset)]) * (((0x1p+0f/*1.000000e+00*/ / (0x1p+2f/*4.000000e+00*/ * powf(0x1.388p+13f/*1.000000e+04*/, (((float)((((int)threadIdx.x) & 31) * 2)) / 0x1p+6f/*6.400000e+01*/)))) * (0x1p+0f/*1.000000e+00*/ - (0x1p+0f/*1.000000e+00*/ - max(min(((((float)(((int)threadIdx.x) & 63)) - 0x1.4f1c98c284e0fp+3f/*1.047224e+01*/) / 0x1.815184p+3f/*1.204120e+01*/), 0x1p+0f/*1.000000e+00*/), 0x0p+0f/*0.000000e+00*/)))) + ((0x1p+0f/*1.000000e+00*/ / powf(0x1.388p+13f/*1.000000e+04*/, (((float)((((int)threadIdx.x) & 31) * 2)) / 0x1p+6f/*6.400000e+01*/))) * (0x1p+0f/*1.000000e+00*/ - max(min(((((float)(((int)threadIdx.x) & 63)) - 0x1.4f1c98c284e0fp+3f/*1.047224e+01*/) / 0x1.815184p+3f/*1.204120e+01*/), 0x1p+0f/*1.000000e+00*/), 0x0p+0f/*0.000000e+00*/)))));
          half condval_3;
          if ((((int)threadIdx.x) & 63) < 32) {
            condval_3 = (qkv_ptr[(((((int)blockIdx.x) * 1024) + ((int)threadIdx.x)) + 32)] * __float2half_rn(-0x1p+0f/*-1.000000e+00*/));
          } else {
            condval_3 = qkv_ptr[(((((int)blockIdx.x) * 1024) + ((int)threadIdx.x)) - 32)];
          }
          condval_2 = ((half)((cosf(freq_1) * ((float)qkv_ptr[((((int)blockIdx.x) * 1024) + ((int)threadIdx.x))])) + (sinf(freq_1) * ((float)condval_3))));
        } else {
          condval_2 = qkv_ptr[((((int)blockIdx.x) * 1024) + ((int)threadIdx.x))];
        }
        k_ptr[(((((((((int)blockIdx.x) * 16) + (((int)threadIdx.x) >> 6)) / 3) * 64) + ((((((int)blockIdx.x) * 16) + (((int)threadIdx.x) >> 6)) % 3) * 64)) + (((int)threadIdx.x) & 63)) - 64)] = condval_2;
      } else {
        v_ptr[(((((((((int)blockIdx.x) * 16) + (((int)threadIdx.x) >> 6)) / 3) * 64) + ((((((int)blockIdx.x) * 16) + (((int)threadIdx.x) >> 6)) % 3) * 64)) + (((int)threadIdx.x) & 63)) - 128)] = qkv_ptr[((((int)blockIdx.x) * 1024) + ((int)threadIdx.x))];
      }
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

// max() would swallow a NaN.
template <class T> T* infinite(size_t count) {
  T *values = new T[count], *device = allocate<T>(count);
  for (size_t i = 0; i < count; ++i) values[i] = T(INFINITY);
  check(cudaMemcpy(device, values, count * sizeof(T), cudaMemcpyHostToDevice));
  delete[] values;
  return device;
}

// Pseudo-random whole numbers (SplitMix64), so that sums are exact in any order.
template <class T> T* input(size_t count, uint64_t stream, int64_t low, int64_t high, uint32_t one_in, double divisor) {
  T *values = new T[count], *device = allocate<T>(count);
  bool skips_zero = low < 0 && 0 < high;
  for (size_t i = 0; i < count; ++i) {
    uint64_t bits = (i + 1 + (stream << 32)) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    bits ^= bits >> 31;
    int64_t value = low + int64_t(bits >> 32) % (high - low + 1 - skips_zero);
    values[i] = T(double(uint32_t(bits) % one_in ? 0 : value + (skips_zero && value >= 0)) / divisor);
  }
  check(cudaMemcpy(device, values, count * sizeof(T), cudaMemcpyHostToDevice));
  delete[] values;
  return device;
}

template <class T, size_t N> T* given(const double (&numbers)[N]) {
  T *values = new T[N], *device = allocate<T>(N);
  for (size_t i = 0; i < N; ++i) values[i] = T(numbers[i]);
  check(cudaMemcpy(device, values, N * sizeof(T), cudaMemcpyHostToDevice));
  delete[] values;
  return device;
}

const double given_position_map[] = {
    9
};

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

const double expected_q[] = {
    1.7958984375, 0.2052001953125, -1.9794921875, -0.61328125, 0.469970703125, 0.492431640625,
    0.517578125, -0.206787109375, 0.70361328125, -0.06597900390625, 2.169921875, 1.1787109375,
    -0.560546875, -0.580078125, -1.740234375, 0.386962890625, -0.642578125, -1.8193359375,
    0.5244140625, -1.3544921875, -1.326171875, 0.302001953125, 1.408203125, 1.35546875, 1.330078125,
    1.7822265625, 0.951171875, 0.84228515625, 0.6884765625, -0.0941162109375, 1.734375, 1.484375,
    1.279296875, -1.173828125, 1.009765625, -0.253173828125, 0.36328125, -1.8330078125, 1,
    -1.0927734375, -0.21923828125, 0.407470703125, -0.88671875, 1.15625, -1.8603515625,
    -0.56591796875, 0.56884765625, -0.1234130859375, 1.33984375, 1.6943359375, -0.314208984375,
    1.4609375, -0.218505859375, -0.70068359375, -0.46240234375, 1.17578125, -0.9189453125,
    -0.6220703125, 1.4541015625, 1.4072265625, -1.2958984375, 0.6875, -0.85888671875, -1.140625
};
const double slack_q[] = {
    0.0028542832005769014, 0.0013004329521209002, 0.0030332207679748535, 0.0016987122362479568,
    0.0015589111717417836, 0.0015809586038812995, 0.0016053193248808384, 0.0013019759207963943,
    0.0017871605232357979, 0.0011644067708402872, 0.0032199767883867025, 0.0022515272721648216,
    0.0016471785493195057, 0.0016664046561345458, 0.0027998636942356825, 0.0014779844786971807,
    0.0017275549471378326, 0.0028766507748514414, 0.0016119705978780985, 0.002422583755105734,
    0.0023946149740368128, 0.001394954277202487, 0.002475342946127057, 0.002424075035378337,
    0.002399019431322813, 0.0028405291959643364, 0.002028989838436246, 0.0019226712174713612,
    0.0017722876509651542, 0.001191910938359797, 0.0027940613217651844, 0.002549919066950679,
    0.002349656308069825, 0.002245980314910412, 0.0020857269410043955, 0.0013471932616084814,
    0.0014547404134646058, 0.0028898033779114485, 0.002076716162264347, 0.00216743815690279,
    0.001314146094955504, 0.0014979542465880513, 0.0019661455880850554, 0.0022293368820101023,
    0.002916697645559907, 0.0016527207335457206, 0.0016555406618863344, 0.0012205042876303196,
    0.0024080381263047457, 0.002754434710368514, 0.0014067849842831492, 0.0025262783747166395,
    0.0013133578468114138, 0.0017844968242570758, 0.001551561406813562, 0.002248387085273862,
    0.0019973479211330414, 0.001707415678538382, 0.0025202438700944185, 0.0024740721564739943,
    0.002366001484915614, 0.0017713378183543682, 0.001938555622473359, 0.00221345666795969
};

const double expected_k[] = {
    -0.0909423828125, -0.350830078125, -0.7060546875, 1.2734375, -0.027496337890625,
    -0.02923583984375, 1.01171875, -0.8134765625, 0.91015625, -0.492919921875, 0.2919921875,
    -0.498291015625, 1.779296875, -1.076171875, 0.37939453125, -0.1041259765625, 1.615234375,
    0.73828125, -0.48486328125, -1.7021484375, 0.1497802734375, -1.6552734375, -1.826171875,
    -1.298828125, -0.97021484375, 0.310791015625, -0.40869140625, 1.080078125, -1.5009765625,
    -0.047149658203125, 1.546875, -0.343505859375, 1.619140625, 0.6630859375, -1.12109375,
    1.11328125, -1.9677734375, 0.2218017578125, 1.71875, 0.66796875, -0.66259765625,
    0.0657958984375, 2.01953125, -2.318359375, 1.0986328125, -1.5927734375, 0.74072265625,
    1.38671875, 0.7373046875, -0.86181640625, 1.7529296875, -0.9521484375, 1.908203125,
    -0.18408203125, -0.39892578125, 0.77734375, 0.669921875, 0.96923828125, 1.9521484375,
    -1.7177734375, 1.5615234375, 0.5, 0.56298828125, -1
};
const double slack_k[] = {
    0.0011887962464243174, 0.0014426319394260645, 0.001789725385606289, 0.0023432779125869274,
    0.0011268524685874581, 0.0011285451473668218, 0.0020882785320281982, 0.0018941928865388036,
    0.0019890437833964825, 0.0015813810750842094, 0.0013850296381860971, 0.0015866876346990466,
    0.0028371571097522974, 0.0021509365178644657, 0.0014705751091241837, 0.0012016749242320657,
    0.0026777186430990696, 0.0018209187546744943, 0.0015734349144622684, 0.0027621828485280275,
    0.0012462962185963988, 0.0027161547914147377, 0.002883538603782654, 0.002368762856349349,
    0.0020475187338888645, 0.0014035791391506791, 0.0014991414500400424, 0.0021544485352933407,
    0.002565928967669606, 0.0011460368987172842, 0.0026104003190994263, 0.0014354003360494971,
    0.0026808970142155886, 0.001747516798786819, 0.0021950022783130407, 0.0021869249176234007,
    0.003021814161911607, 0.0013165997806936502, 0.002777990186586976, 0.0017523880815133452,
    0.0017470632446929812, 0.0011642627650871873, 0.0030723463278263807, 0.0033632786944508553,
    0.002172901527956128, 0.0026558239478617907, 0.0018231747671961784, 0.00245430669747293,
    0.0018199150217697024, 0.0019415610004216433, 0.002812136895954609, 0.0020299905445426702,
    0.0029633897356688976, 0.0012797260424122214, 0.0014895227504894137, 0.0018591360421851277,
    0.0017539976397529244, 0.002046558540314436, 0.003006845247000456, 0.002777467016130686,
    0.0026248362846672535, 0.0015882567968219519, 0.001649920828640461, 0.002076663076877594
};

const double expected_v[] = {
    -1.265625, -1.625, -1.859375, 0.75, 0.6875, -0.390625, -0.578125, 0.1875, -1.765625, 0.6875,
    -1.890625, -1.15625, -1.703125, -1.109375, -0.171875, 0.125, -0.921875, -1.9375, -1.84375,
    -0.15625, 1.875, 1.984375, -1.171875, -1.625, -1.65625, 1.171875, -0.34375, 0.8125, -1.203125,
    -1.6875, 1.953125, -1.546875, 0.53125, 0.21875, 1.453125, -1.140625, 0.203125, -1.375, 1.859375,
    -1.609375, 0.109375, -0.546875, 1.71875, 1.640625, -0.203125, 1.578125, 0.109375, -0.625,
    0.96875, -1.03125, 1.53125, -0.71875, -1.890625, 1.40625, -1.125, -0.953125, -0.234375,
    -0.203125, 0.59375, 0.328125, -1.265625, -0.171875, 1.46875, -1.984375
};

}  // namespace host

int main() {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_qkv = host::input<__half>(192, 0, -128, 128, 1, 64);
  auto d_position_map = host::given<int32_t>(host::given_position_map);
  auto d_q = host::infinite<__half>(64);
  auto d_k = host::infinite<__half>(64);
  auto d_v = host::infinite<__half>(64);
  host::launch(main_kernel, dim3(1, 1, 1), dim3(1024, 1, 1), 0, d_k, d_position_map, d_q, d_qkv, d_v, int64_t(1), int32_t(192), int32_t(0), int32_t(1));
  host::check(cudaDeviceSynchronize());
  if (host::differs("q", d_q, host::expected_q, 0, 1, host::slack_q)) return 1;
  if (host::differs("k", d_k, host::expected_k, 0, 1, host::slack_k)) return 1;
  if (host::differs("v", d_v, host::expected_v, 0, 1, nullptr)) return 1;
  puts("the output is right");
}
