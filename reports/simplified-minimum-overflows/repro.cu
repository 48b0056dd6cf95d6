// s_tir.StmtSimplify: rewrites integer arithmetic so that it overflows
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
extern "C" __global__ void main_kernel(int* __restrict__ a_ptr, int* __restrict__ b_ptr, int* __restrict__ c_ptr);
extern "C" __global__ void main_kernel(int* __restrict__ a_ptr, int* __restrict__ b_ptr, int* __restrict__ c_ptr) {
  c_ptr[((int)blockIdx.x)] = min(0, (b_ptr[((int)blockIdx.x)] - a_ptr[((int)blockIdx.x)]));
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

template <class T, size_t N> T* given(const double (&numbers)[N]) {
  T *values = new T[N], *device = allocate<T>(N);
  for (size_t i = 0; i < N; ++i) values[i] = T(numbers[i]);
  check(cudaMemcpy(device, values, N * sizeof(T), cudaMemcpyHostToDevice));
  delete[] values;
  return device;
}

const double given_a[] = {
    205788423, 2147483647, -2147483648, 3950044, -206388, -741630196, -1400726850, 1166283579,
    -273064412, 1941457037, -1697, 560567152, 12557, 57847, 111788514, 77519, -47611300, 4339,
    -1268323936, 22554, 2982064, 328, 1801596, -44763, 1568408021, 324961010, -45, -64, 586194348,
    115679703, 116133, -1188019, -4, -8, 43164577, -379383947, -256017, -1136901725, -300314531,
    -810943885, 82527317, -1823510378, -15378, -1832905303, 19, 1827562852, -1098584911, -384904074,
    -4468, -95539, 12782, 11, -48, -520773356, 1230161251, 454650827, -40884, 1329891929,
    1957001437, 1071558362, 28025, -337, -2162607, 1611116, -11209009, -58955, -31634, 210378517,
    -39431, 509622669, 1811059, 364, -590485630, 29815537, 1862619087, 400588875, -2, 9026144,
    1482629534, -366477440, 379941866, -115, -4236, -987868654, -3, -36936, 1182395916, 19453682,
    -3225, 276108, -95, 1507642053, 298673185, -134455171, -1001707, -1829354646, -56151, 905605,
    1548509502, -9598, 46, 49692638, -204, 3987, 165345, -696935786, 1940503784, -301647, -49420,
    -2396, -1379, -437940042, -9, 29, 1166288881, 122, 4, -1940, 211217460, -4366927, -2336, 98,
    2091645, -1062130926, 563261412, 4, -1084, -894453, 25188, 443663942, -6283, 1745464496,
    -845025877, 9077, 494, -26, -9, 1071952556, 286664, -303251827, -20805, -265331911, -246941458,
    824902, 2017436230, 966512389, -9, -249037938, -1703549193, -1003692802, -1563062987, 250,
    -660622826, 71, 11514845, 236591917, 127661, 741442069, -289935108, 9, -893724767, 132,
    1419015389, 816417, -2870052, 820134676, 677473783, -1311874279, 23, 1716084574, -1828, 6039,
    -1542279309, 18645, -1556541818, -1524965800, 30805, 1262582847, 41955, -7112, -42, 0,
    1008433977, -2, 2379, 1613079156, -8191967, 6333322, -809841361, -1277338763, -1547116579,
    -1292363775, -1501016404, 2446359, -1711596940, -627039174, 857575801, -540144455, 1511180,
    -33881, -85127, 74240, 969684352, -2, 7, 1472021125, 5910203, 1070, -31143447, -1295853832,
    -60394, 27691, 729876, 12733, -48602856, 7, 1876438034, 797556829, -709093701, -1292543,
    38200944, -1534267261, 5, -736, -434998, 1366105, 1154509987, -573687850, -551664409,
    -394013614, -8010307, 1719711364, -573973953, 43423719, 1315304522, -1263525738, 1095515256,
    -354562334, 1649339668, -170043153, 2109226704, -24690667, -1282277132, 1396657483, 34, -78,
    -34, 206882, -8082, -1025605494, 696324481, 45, 0, 20220, -8121, -631754053
};

const double given_b[] = {
    -60779569, 2147483647, -2147483648, -1645093285, 50, 13, -204742, -271378, 1732151907, 2270079,
    -11770, -990440, -1459150569, 47126, -19466, -16, 35998006, 271109900, 3, -5171, -43386, -4, 1,
    9184126, 246, -291589641, -1021361903, 4, 384632606, 1790328340, 111, 324936073, -9118, -635,
    -256740823, 730641063, 535, -64438501, 69, 26542, 43, -2074372612, 128005243, -1952396197,
    -1917856237, -2508770, -2120113, -1935147496, 54124, -4, 350304827, -882428213, -25, -117165141,
    2013426137, 440615, 136359, -1467672300, -8773281, 1362976937, -1384899682, 853860722, 858,
    7111, 734841, -154385, 18, 460274921, -1691897367, -541689, -41581, -228851, -68006175,
    1562665743, -1689044562, -1736322658, -333101215, 1558856932, 1078829820, -6593649, -1491541407,
    -445, -3776, 0, -806333, -3502, 513, -118970815, -143, -1776212738, -283, 1913744989, 29607621,
    1, -218, -1684568283, -1390378162, 801389721, -27876, 781072, 476, 567212647, 3189, -105773242,
    34473787, 21124646, -201328, 0, 58, 154382413, -854098965, -1903764364, 1816703578, 29499, 499,
    -1253190434, -31052111, 1680, 150, 1898161711, -1237, 40649, 4320, 380410631, -1442922575,
    -449917854, 1986990535, 249123841, -60377249, -48, 641623267, -212026082, -263, -1709261913,
    707107419, 6336, 38, -746003444, 1391492184, -72659902, 575963118, 1, 1529566, -861985229,
    -3488, -1447030764, -1, -5, 36989690, -2525402, -2715, 56908275, -441947190, -7, -971015686,
    -1318286, -370, 253714708, -10548, -787307629, -57436, 245922215, 1387849882, 38, -4786993,
    -11501, 12693612, -198, -4, 217, -2082717144, -691619717, -7045, -5, -1593854705, -54444609,
    -1156701625, 1211088201, -1830852296, -24, -1292166813, 94562313, -666430663, 13, 1526570240,
    -59457078, -384716, -656996, -69172125, 68052, -2124474400, -1, 2087958, -1363635084, 0,
    2231152, 1030277452, -1501309, -239161811, -3496407, 644847891, -116, -116044038, 1697370681,
    -1973, -15009, -126, -17, -128, 28, -112, -977125244, 695421674, -1, 647625633, 1903788892,
    1166881027, -4351154, -19535737, 1, -857038522, -96228, -1364373, -3, 11740465, -230252, -3438,
    408396, -606, 2048725764, -1203328682, 292, 0, 215, -588150426, -1303595578, -5170996,
    -885851027, -168, -1016579711, 1196748856, -245873457, 0, 1945924713, 1086625617, -322,
    -1072635344, 2160, -316184752, -930212948, 0, -990043, 15913, -895, -94621728, -187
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

const double expected_c[] = {
    -266567992, 0, 0, -1649043329, 0, 0, 0, -1166554957, 0, -1939186958, -10073, -561557592,
    -1459163126, -10721, -111807980, -77535, 0, 0, 0, -27725, -3025450, -332, -1801595, 0,
    -1568407775, -616550651, -1021361858, 0, -201561742, 0, -116022, 0, -9114, -627, -299905400, 0,
    0, 0, 0, 0, -82527274, -250862234, 0, -119490894, -1917856256, -1830071622, 0, -1550243422, 0,
    0, 0, -882428224, 0, 0, 0, -454210212, 0, 0, -1965774718, 0, -1384927707, 0, 0, -1604005, 0,
    -95430, 0, 0, -1691857936, -510164358, -1852640, -229215, 0, 0, 0, -2136911533, -333101213, 0,
    -403799714, 0, -1871483273, -330, 0, 0, -806330, 0, -1182395403, -138424497, 0, -1776488846,
    -188, 0, -269065564, 0, 0, 0, -1390322011, 0, -1548537378, 0, 0, 0, 0, -105777229, 0, 0,
    -1940705112, 0, 0, 0, -854097586, -1465824322, 0, 0, -1166288382, -1253190556, -31052115, 0,
    -211217310, 0, 0, 0, -2087325, 0, -2006183987, -449917858, 0, 0, -60402437, -443663990, 0,
    -1957490578, 0, -1709270990, 0, 0, 0, -1817956000, 0, 0, 0, 0, 0, -862810131, -2017439718, 0, 0,
    0, 0, 0, 0, 0, 0, -78, -982530531, -237910203, -128031, -487727361, 0, -787307638, 0, 0,
    -31165507, -816379, -1916941, -820146177, -664780171, 0, -27, -1716084357, -2082715316,
    -691625756, 0, -18650, -37312887, 0, -1156732430, -51494646, -1830894251, 0, -1292166771, 0,
    -1674864640, 0, 0, -1672536234, 0, -6990318, 0, 0, -577357821, 0, 0, -1366081443, 0, 0, 0, 0,
    -240672991, -3462526, 0, -74356, -1085728390, 0, -1980, -1472036134, -5910329, -1087, 0, 0, 0,
    -977152935, 0, -12734, 0, 0, -709557007, -801907983, 0, 0, -895239466, 0, -1364378, 0, 0,
    -1596357, -1154513425, 0, 0, 0, -1195318375, -1719711072, 0, -43423504, -1903454948, -40069840,
    -1100686252, -531288693, -1649339836, -846536558, -912477848, -221182790, 0, 0, 0, -244,
    -1072635310, -204722, -316176670, 0, -696324481, -990088, 0, -21115, -94613607, 0
};
const double slack_c[] = {
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, INFINITY, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, INFINITY, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, INFINITY, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0
};

}  // namespace host

int main() {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_a = host::given<int32_t>(host::given_a);
  auto d_b = host::given<int32_t>(host::given_b);
  auto d_c = host::allocate<int32_t>(256);
  host::launch(main_kernel, dim3(256, 1, 1), dim3(1, 1, 1), 0, d_a, d_b, d_c);
  host::check(cudaDeviceSynchronize());
  if (host::differs("c", d_c, host::expected_c, 0, 1, host::slack_c)) return 1;
  puts("the output is right");
}
