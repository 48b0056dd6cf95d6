// The merge of two attention results races on S
//
//   nvcc -arch=sm_90a --use_fast_math -lineinfo repro.cu -o repro && ./repro
//
// Exit status: 1 for the fault, and otherwise 125, since a GPU need not show it.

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
extern "C" __global__ void __launch_bounds__(64) main_kernel(float* __restrict__ S_ptr, float* __restrict__ S_other_ptr, half* __restrict__ V_ptr, half* __restrict__ V_other_ptr, int D, int H, int N);
extern "C" __global__ void __launch_bounds__(64) main_kernel(float* __restrict__ S_ptr, float* __restrict__ S_other_ptr, half* __restrict__ V_ptr, half* __restrict__ V_other_ptr, int D, int H, int N) {
  alignas(64) float s_val_ptr[1];
  alignas(64) float s_other_val_ptr[1];
  alignas(64) float s_max_ptr[1];
  alignas(64) float scale_ptr[1];
  alignas(64) float other_scale_ptr[1];
  alignas(64) half v_vec_ptr[4];
  alignas(64) half v_other_vec_ptr[4];
  int cse_v2 = (((int)blockIdx.x) * H);
  s_val_ptr[0] = S_ptr[(((int)blockIdx.x) * H)];  // <-- the fault is here
  s_other_val_ptr[0] = S_other_ptr[(((int)blockIdx.x) * H)];
  s_max_ptr[0] = max(s_val_ptr[0], s_other_val_ptr[0]);
  s_val_ptr[0] = exp2f((s_val_ptr[0] - s_max_ptr[0]));
  s_other_val_ptr[0] = exp2f((s_other_val_ptr[0] - s_max_ptr[0]));
  scale_ptr[0] = (s_val_ptr[0] / (s_val_ptr[0] + s_other_val_ptr[0]));
  other_scale_ptr[0] = (s_other_val_ptr[0] / (s_val_ptr[0] + s_other_val_ptr[0]));
  int cse_v4 = ((((int)threadIdx.x) * 4) + ((((int)blockIdx.x) * H) * D));
  int4 v_ = make_int4((((((int)threadIdx.x) * 4) + ((((int)blockIdx.x) * H) * D)))+(1*0), (((((int)threadIdx.x) * 4) + ((((int)blockIdx.x) * H) * D)))+(1*1), (((((int)threadIdx.x) * 4) + ((((int)blockIdx.x) * H) * D)))+(1*2), (((((int)threadIdx.x) * 4) + ((((int)blockIdx.x) * H) * D)))+(1*3));
  *(half4*)(v_vec_ptr + 0) = make_half4(V_ptr[v_.x],V_ptr[v_.y],V_ptr[v_.z],V_ptr[v_.w]);
  *(half4*)(v_other_vec_ptr + 0) = make_half4(V_other_ptr[v_.x],V_other_ptr[v_.y],V_other_ptr[v_.z],V_other_ptr[v_.w]);
  for (int vec = 0; vec < 4; ++vec) {
    v_vec_ptr[vec] = ((half)((((float)v_vec_ptr[vec]) * scale_ptr[0]) + (((float)v_other_vec_ptr[vec]) * other_scale_ptr[0])));
  }
  *(half4*)(V_ptr + ((((int)threadIdx.x) * 4) + ((((int)blockIdx.x) * H) * D))) = *(half4*)(v_vec_ptr + 0);
  S_ptr[(((int)blockIdx.x) * H)] = (log2f((s_val_ptr[0] + s_other_val_ptr[0])) + s_max_ptr[0]);  // <-- the fault is here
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

const double expected_V[] = {
    -0.18798828125, -0.9951171875, -1.458984375, -0.336181640625, 0.439208984375, -1.708984375,
    1.4345703125, -0.955078125, 1, 0.7158203125, 0.33251953125, 1.654296875, -0.62060546875,
    0.2841796875, -0.353759765625, 0.9501953125, -0.278564453125, -0.34375, -0.426513671875,
    -1.4873046875, -0.1573486328125, 0.0751953125, 1.0390625, 0.43115234375, 0.136474609375,
    0.35400390625, 0.724609375, -0.1815185546875, -0.1646728515625, -0.9111328125, 1.796875,
    0.27197265625, -1.87890625, -0.96728515625, 0.029296875, 0.76318359375, 0.43701171875, 1.109375,
    0.29833984375, 0.6142578125, -0.65283203125, 0.62939453125, -1.904296875, 1.203125,
    -0.048980712890625, -0.62646484375, 0.0191802978515625, 0.384033203125, 0.9384765625,
    0.62939453125, -0.923828125, 0.057220458984375, 0.2264404296875, -0.9873046875, -1.140625,
    1.4697265625, -0.055877685546875, -0.451904296875, 1.314453125, 0.58203125, -0.853515625,
    0.81201171875, -1.025390625, -0.4130859375, 0.8818359375, -0.59765625, 0.11279296875,
    -1.23046875, 0.1251220703125, 0.10614013671875, 1.306640625, 0.50146484375, -0.73583984375,
    -0.80810546875, 1.4423828125, -0.07061767578125, 1.97265625, -0.685546875, 0.73876953125,
    -0.31689453125, 1.5380859375, 0.55078125, 0.2484130859375, -0.74169921875, -0.38232421875,
    -1.705078125, -1.5302734375, -1.4697265625, -0.407470703125, 0.5205078125, -0.80810546875,
    -0.272705078125, -1.119140625, -0.89892578125, 0.90234375, -0.5517578125, -0.07269287109375,
    0.285888671875, -0.437255859375, -0.047027587890625, 1.904296875, 0.52294921875, -0.97265625,
    0.1478271484375, -0.55712890625, 0.338623046875, 0.391845703125, -0.3701171875, 0.7412109375,
    -0.405029296875, -0.23388671875, 1.529296875, 0.16259765625, -0.54443359375, 0.4423828125,
    -1.123046875, 1.2275390625, 0.00824737548828125, -0.328369140625, 1.314453125, 0.40869140625,
    1.36328125, 1.841796875, -0.8388671875, 0.93896484375, -0.1719970703125, 0.5556640625,
    0.260986328125, -1.494140625, -0.26708984375, -1.8037109375, -0.053619384765625, 1.14453125,
    0.07354736328125, -0.5224609375, -0.10345458984375, -0.25537109375, 1.14453125, -1.142578125,
    -0.16552734375, -1.0654296875, -0.47900390625, -0.3935546875, 0.15966796875, -1.2548828125,
    -1.619140625, -0.1949462890625, -0.76611328125, 0.65576171875, 1.03515625, -0.6455078125,
    -0.059295654296875, -0.04205322265625, 1.123046875, 0.376708984375, 1.1728515625, -0.9814453125,
    -0.7939453125, 0.2626953125, -0.61865234375, 0.03936767578125, 0.0802001953125, 0.65625,
    -0.68359375, 0.7158203125, -0.0794677734375, 0.363037109375, -0.68115234375, -0.7080078125,
    -0.387451171875, 0.36083984375, 1.6748046875, -0.9306640625, 1.5087890625, -0.09844970703125,
    -0.88818359375, 0.78173828125, 0.056427001953125, -0.02752685546875, 0.4658203125,
    -0.8583984375, 1.357421875, 0.2052001953125, -0.6416015625, -0.10968017578125, -0.77099609375,
    0.71142578125, 0.87548828125, -1.4384765625, 0.37548828125, 0.1455078125, -0.77197265625,
    0.204345703125, -0.165283203125, -0.201416015625, -0.69873046875, 0.262939453125, -0.67578125,
    0.32080078125, 0.857421875, 0.03924560546875, -0.55224609375, 0.441650390625, -1.2333984375,
    -0.187744140625, -0.2822265625, -0.50244140625, -0.22412109375, -1.1650390625, 1.6826171875,
    1.6630859375, -1.5478515625, -0.3876953125, 0.43359375, -0.385009765625, 1.447265625,
    -1.6650390625, 0.01251220703125, 0.68798828125, 1.2216796875, 0.369140625, 0.2149658203125,
    -0.994140625, 1.4140625, 0.210693359375, 0.153076171875, -0.208251953125, 1.6083984375,
    1.423828125, -0.289306640625, -0.7666015625, 0.187255859375, -0.17041015625, -0.53271484375,
    -0.70703125, 0.53271484375, -0.8125, 0.59765625, -1.12109375, 1.203125, -0.128662109375,
    -0.703125, 1.626953125, -0.7880859375, -1.0419921875, -0.91796875, 0.08154296875, 0.703125,
    -0.50537109375, -0.60498046875, -0.60400390625, 0.0750732421875, 0.49267578125, 0.87109375,
    1.734375, 0.9306640625
};
const double slack_V[] = {
    0.0003835619136225432, 0.00117165083065629, 0.0016245419392362237, 0.000528325792402029,
    0.0006288086879067123, 0.0018685369286686182, 0.00160106155090034, 0.0011328051332384348,
    0.0011765429517254233, 0.0008990116184577346, 0.0005247833905741572, 0.0018154126591980457,
    0.0008061875123530626, 0.0004775117267854512, 0.0005455167847685516, 0.001127747818827629,
    0.000471930718049407, 0.0005355869070626795, 0.0006165686063468456, 0.0016526036197319627,
    0.00035362679045647383, 0.00027342085377313197, 0.0012147192610427737, 0.0006209370330907404,
    0.0003333302738610655, 0.0005458079976961017, 0.0009075244888663292, 0.00037732007331214845,
    0.00036077035474590957, 0.0010898823384195566, 0.0019546151161193848, 0.0004656216478906572,
    0.002034510252997279, 0.0011447540018707514, 0.00022860500030219555, 0.0009454964310862124,
    0.0006267896387726068, 0.001283791265450418, 0.0004913339507766068, 0.0007999652880243957,
    0.0008375591714866459, 0.000814806844573468, 0.0020596988033503294, 0.001375343999825418,
    0.00024783454136922956, 0.0008116425015032291, 0.00021873394143767655, 0.0005751214921474457,
    0.001116546685807407, 0.0008147003827616572, 0.0011022679973393679, 0.00025589100550860167,
    0.0004210970364511013, 0.0011640312150120735, 0.001314017572440207, 0.0016353258397430182,
    0.00025458046002313495, 0.0006412139628082514, 0.0014837572816759348, 0.0007681959541514516,
    0.0010334871476516128, 0.0009931657696142793, 0.0012016055407002568, 0.0006035136175341904,
    0.0010609665187075734, 0.0007835612050257623, 0.0003101410693489015, 0.0014014259213581681,
    0.0003221963415853679, 0.00030364718986675143, 0.001475846511311829, 0.0006895721890032291,
    0.0009187256800942123, 0.0009889821521937847, 0.0016084094531834126, 0.00026898516807705164,
    0.002126062987372279, 0.0008695329306647182, 0.000921618368010968, 0.0005094854277558625,
    0.0017024180851876736, 0.0007378043956123292, 0.00044253887608647346, 0.0009245306137017906,
    0.0005733937141485512, 0.0018647902179509401, 0.0016943615628406405, 0.0016356171108782291,
    0.000598039070609957, 0.0007081408984959126, 0.0009891277877613902, 0.00046641696826554835,
    0.001292741042561829, 0.00107793346978724, 0.0010814281413331628, 0.0007386584766209126,
    0.00027100415900349617, 0.00047913307207636535, 0.0006269744480960071, 0.0002459219831507653,
    0.0020598445553332567, 0.0007105771801434457, 0.0011496461229398847, 0.0003444054163992405,
    0.0007438614265993237, 0.0005306556122377515, 0.0005826542037539184, 0.0005615036352537572,
    0.0009236373589374125, 0.0005956027889624238, 0.0004284254100639373, 0.0016933423466980457,
    0.0003587905375752598, 0.0007314757676795125, 0.0006320317625068128, 0.0012964681955054402,
    0.0013985527912154794, 0.00020805644453503191, 0.0005205801571719348, 0.0014838833594694734,
    0.0005990387289784849, 0.001531678717583418, 0.0019991006702184677, 0.0010192476911470294,
    0.0011169834760949016, 0.0003679727087728679, 0.000742550881113857, 0.0004547593416646123,
    0.0016592235770076513, 0.00046087513328529894, 0.0019616717472672462, 0.00025237665977329016,
    0.0013179100351408124, 0.00027181909536011517, 0.0007104511605575681, 0.00030104571487754583,
    0.0004493631422519684, 0.0013179100351408124, 0.0013156390050426126, 0.0003616832254920155,
    0.001240781624801457, 0.0006677131168544292, 0.0005843428079970181, 0.00035589784965850413,
    0.0014250128297135234, 0.0017808766569942236, 0.00039034700603224337, 0.0009479523287154734,
    0.000840325839817524, 0.0012109921080991626, 0.0008302308269776404, 0.0002579099964350462,
    0.000241069050389342, 0.0012970506213605404, 0.0005679191090166569, 0.0013452633284032345,
    0.0011584305902943015, 0.0009751991019584239, 0.00045656549627892673, 0.0008040425018407404,
    0.00023844800307415426, 0.0002783129457384348, 0.0008410343434661627, 0.0008673683041706681,
    0.0008990116184577346, 0.0002776240580715239, 0.0005544468876905739, 0.0008650776580907404,
    0.0008915180223993957, 0.0005784510285593569, 0.0005524278967641294, 0.0018360003596171737,
    0.0011087422026321292, 0.0016734825912863016, 0.000296153622912243, 0.0010674407240003347,
    0.0009633763111196458, 0.0002551041543483734, 0.0002268772223033011, 0.0006549970130436122,
    0.0010382533073425293, 0.0015259324572980404, 0.00040034408448264003, 0.0008263384224846959,
    0.00030710274586454034, 0.0009531356627121568, 0.000894847558811307, 0.001054909429512918,
    0.0016050995327532291, 0.000566628179512918, 0.0003421147703193128, 0.0009539028978906572,
    0.0003995291772298515, 0.0003613528097048402, 0.0003966364893130958, 0.0008824814576655626,
    0.00045679794857278466, 0.0008601463632658124, 0.0005132126389071345, 0.0010372144170105457,
    0.00023832196893636137, 0.0007395126158371568, 0.0006312645273283124, 0.001404881477355957,
    0.00038337710429914296, 0.00047551229363307357, 0.0006908827344886959, 0.0004188455641269684,
    0.0013377892319113016, 0.001843348378315568, 0.001824342762120068, 0.001711348188109696,
    0.0005785574321635067, 0.0006233536987565458, 0.0005758887273259461, 0.0016130103031173348,
    0.0018260704819113016, 0.0002122204750776291, 0.0008719691541045904, 0.0013935150345787406,
    0.0005604451289400458, 0.0004098762583453208, 0.0011706510558724403, 0.0015809106407687068,
    0.00040573181468062103, 0.0003495299897622317, 0.00040338237886317074, 0.00177107285708189,
    0.0015907144406810403, 0.00048244299250654876, 0.0009486803901381791, 0.0003828142362181097,
    0.00036642971099354327, 0.000720109383109957, 0.0008903922862373292, 0.0007200897671282291,
    0.000993583002127707, 0.0007837459561415017, 0.0012949056690558791, 0.0013745095347985625,
    0.00032563231070525944, 0.0008864998817443848, 0.0017890786984935403, 0.0009698505746200681,
    0.0012175923911854625, 0.0010965217370539904, 0.0002796234912239015, 0.0008866455173119903,
    0.0006933581316843629, 0.000790802703704685, 0.0007898029871284962, 0.00027329480508342385,
    0.000681224511936307, 0.0010504542151466012, 0.0018938712310045958, 0.001108761876821518
};

const double expected_S[] = {
    2.7514960765838623
};
const double slack_S[] = {
    0.00020032800966873765
};

}  // namespace host

int main() {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_V = host::input<__half>(256, 0, -128, 128, 1, 64);
  auto d_S = host::input<float>(1, 1, -128, 128, 1, 64);
  auto d_V_other = host::input<__half>(256, 2, -128, 128, 1, 64);
  auto d_S_other = host::input<float>(1, 3, -128, 128, 1, 64);
  host::launch(main_kernel, dim3(1, 1, 1), dim3(64, 1, 1), 0, d_S, d_S_other, d_V, d_V_other, int32_t(256), int32_t(1), int32_t(1));
  host::check(cudaDeviceSynchronize());
  if (host::differs("V", d_V, host::expected_V, 0, 1, host::slack_V)) return 1;
  if (host::differs("S", d_S, host::expected_S, 0, 1, host::slack_S)) return 1;
  puts("the output is right");
  puts("not tested: a GPU need not show this fault, and this one did not");
  return 125;
}
