// CUDA codegen: a broadcast of eight float32 does not compile, when MetaSchedule tunes it
//
//   nvcc -arch=sm_90 --use_fast_math -lineinfo repro.cu -o repro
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
__forceinline__ __device__ void tvm_builtin_ptx_cp_async_wait_group_async_wait_group_0() {
  asm volatile("cp.async.wait_group 0;" :  :  : "memory");
}
__forceinline__ __device__ void tvm_builtin_ptx_cp_async_wait_group_async_wait_group_1() {
  asm volatile("cp.async.wait_group 1;" :  :  : "memory");
}
__forceinline__ __device__ void tvm_builtin_ptx_cp_async_commit_group_async_commit_group() {
  asm volatile("cp.async.commit_group;" :  : );
}
extern "C" __global__ void __launch_bounds__(64) main_kernel(half* __restrict__ conv2d_nchw_ptr, half* __restrict__ data_ptr, half* __restrict__ weight_ptr);
extern "C" __global__ void __launch_bounds__(64) main_kernel(half* __restrict__ conv2d_nchw_ptr, half* __restrict__ data_ptr, half* __restrict__ weight_ptr) {
  alignas(64) half conv2d_nchw_local_ptr[2];
  __shared__ alignas(64) half pad_temp_shared_ptr[588];
  __shared__ alignas(64) half weight_shared_ptr[96];
  conv2d_nchw_local_ptr[0] = __float2half_rn(0x0p+0f/*0.000000e+00*/);
  conv2d_nchw_local_ptr[1] = __float2half_rn(0x0p+0f/*0.000000e+00*/);
  int cse_v1 = (((int)threadIdx.x) * 2);
  int2 __1;
    int2 v_ = make_int2(((((int)threadIdx.x) * 2))+(1*0), ((((int)threadIdx.x) * 2))+(1*1));
    int2 v__1 = make_int2(7, 7);
    __1.x = (v_.x%v__1.x);
    __1.y = (v_.y%v__1.y);
  int2 cse_v2 = __1;
  int2 __2;
    int2 v__2 = make_int2((((((int)threadIdx.x) * 2) + 128))+(1*0), (((((int)threadIdx.x) * 2) + 128))+(1*1));
    int2 v__3 = make_int2(7, 7);
    __2.x = (v__2.x%v__3.x);
    __2.y = (v__2.y%v__3.y);
  int2 cse_v3 = __2;
  int cse_v4 = (((int)threadIdx.x) * 16);
  longlong4 __3;
    longlong4 __4;
      ((int2*)(&(__4.x)))->x = (0)+(1*0);
      ((int2*)(&(__4.x)))->y = (0)+(1*1);
      ((int2*)(&(__4.y)))->x = (0)+(1*2);
      ((int2*)(&(__4.y)))->y = (0)+(1*3);
      ((int2*)(&(__4.z)))->x = (0)+(1*4);
      ((int2*)(&(__4.z)))->y = (0)+(1*5);
      ((int2*)(&(__4.w)))->x = (0)+(1*6);
      ((int2*)(&(__4.w)))->y = (0)+(1*7);
    longlong4 v__4 = make_longlong4(4, 4, 4, 4, 4, 4, 4, 4);  // <-- the fault is here
    ((int2*)(&(__3.x)))->x = (((int2*)(&(__4.x)))->x%((int2*)(&(v__4.x)))->x);
    ((int2*)(&(__3.x)))->y = (((int2*)(&(__4.x)))->y%((int2*)(&(v__4.x)))->y);
    ((int2*)(&(__3.y)))->x = (((int2*)(&(__4.y)))->x%((int2*)(&(v__4.y)))->x);
    ((int2*)(&(__3.y)))->y = (((int2*)(&(__4.y)))->y%((int2*)(&(v__4.y)))->y);
    ((int2*)(&(__3.z)))->x = (((int2*)(&(__4.z)))->x%((int2*)(&(v__4.z)))->x);
    ((int2*)(&(__3.z)))->y = (((int2*)(&(__4.z)))->y%((int2*)(&(v__4.z)))->y);
    ((int2*)(&(__3.w)))->x = (((int2*)(&(__4.w)))->x%((int2*)(&(v__4.w)))->x);
    ((int2*)(&(__3.w)))->y = (((int2*)(&(__4.w)))->y%((int2*)(&(v__4.w)))->y);
  longlong4 cse_v5 = __3;
  int cse_v6 = (((int)threadIdx.x) * 8);
  int2 __5;
    int2 __6;
      int2 v__5 = make_int2(((((int)threadIdx.x) * 2))+(1*0), ((((int)threadIdx.x) * 2))+(1*1));
      int2 v__6 = make_int2(49, 49);
      __6.x = (v__5.x/v__6.x);
      __6.y = (v__5.y/v__6.y);
    int2 v__7 = make_int2(64, 64);
    __5.x = (__6.x*v__7.x);
    __5.y = (__6.y*v__7.y);
  int2 cse_v8 = __5;
  int cse_v9 = ((((int)threadIdx.x) * 2) + 128);
  int2 __7;
    int2 __8;
      int2 v__8 = make_int2((((((int)threadIdx.x) * 2) + 128))+(1*0), (((((int)threadIdx.x) * 2) + 128))+(1*1));
      int2 v__9 = make_int2(49, 49);
      __8.x = (v__8.x/v__9.x);
      __8.y = (v__8.y/v__9.y);
    int2 v__10 = make_int2(64, 64);
    __7.x = (__8.x*v__10.x);
    __7.y = (__8.y*v__10.y);
  int2 cse_v10 = __7;
  int2 __9;
    int2 __10;
      int2 __11;
        int2 v__11 = make_int2(((((int)threadIdx.x) * 2))+(1*0), ((((int)threadIdx.x) * 2))+(1*1));
        int2 v__12 = make_int2(7, 7);
        __11.x = (v__11.x/v__12.x);
        __11.y = (v__11.y/v__12.y);
      int2 v__13 = make_int2(7, 7);
      __10.x = (__11.x%v__13.x);
      __10.y = (__11.y%v__13.y);
    int2 v__14 = make_int2(8, 8);
    __9.x = (__10.x*v__14.x);
    __9.y = (__10.y*v__14.y);
  int2 cse_v12 = __9;
  int2 __12;
    int2 __13;
      int2 __14;
        int2 v__15 = make_int2((((((int)threadIdx.x) * 2) + 128))+(1*0), (((((int)threadIdx.x) * 2) + 128))+(1*1));
        int2 v__16 = make_int2(7, 7);
        __14.x = (v__15.x/v__16.x);
        __14.y = (v__15.y/v__16.y);
      int2 v__17 = make_int2(7, 7);
      __13.x = (__14.x%v__17.x);
      __13.y = (__14.y%v__17.y);
    int2 v__18 = make_int2(8, 8);
    __12.x = (__13.x*v__18.x);
    __12.y = (__13.y*v__18.y);
  int2 cse_v13 = __12;
  longlong4 __15;
    longlong4 v__19 = make_longlong4((((int)threadIdx.x) * 16), (((int)threadIdx.x) * 16), (((int)threadIdx.x) * 16), (((int)threadIdx.x) * 16), (((int)threadIdx.x) * 16), (((int)threadIdx.x) * 16), (((int)threadIdx.x) * 16), (((int)threadIdx.x) * 16));
    longlong4 __16;
      longlong4 __17;
        longlong4 __18;
          ((int2*)(&(__18.x)))->x = (0)+(1*0);
          ((int2*)(&(__18.x)))->y = (0)+(1*1);
          ((int2*)(&(__18.y)))->x = (0)+(1*2);
          ((int2*)(&(__18.y)))->y = (0)+(1*3);
          ((int2*)(&(__18.z)))->x = (0)+(1*4);
          ((int2*)(&(__18.z)))->y = (0)+(1*5);
          ((int2*)(&(__18.w)))->x = (0)+(1*6);
          ((int2*)(&(__18.w)))->y = (0)+(1*7);
        longlong4 v__20 = make_longlong4(4, 4, 4, 4, 4, 4, 4, 4);
        ((int2*)(&(__17.x)))->x = (((int2*)(&(__18.x)))->x/((int2*)(&(v__20.x)))->x);
        ((int2*)(&(__17.x)))->y = (((int2*)(&(__18.x)))->y/((int2*)(&(v__20.x)))->y);
        ((int2*)(&(__17.y)))->x = (((int2*)(&(__18.y)))->x/((int2*)(&(v__20.y)))->x);
        ((int2*)(&(__17.y)))->y = (((int2*)(&(__18.y)))->y/((int2*)(&(v__20.y)))->y);
        ((int2*)(&(__17.z)))->x = (((int2*)(&(__18.z)))->x/((int2*)(&(v__20.z)))->x);
        ((int2*)(&(__17.z)))->y = (((int2*)(&(__18.z)))->y/((int2*)(&(v__20.z)))->y);
        ((int2*)(&(__17.w)))->x = (((int2*)(&(__18.w)))->x/((int2*)(&(v__20.w)))->x);
        ((int2*)(&(__17.w)))->y = (((int2*)(&(__18.w)))->y/((int2*)(&(v__20.w)))->y);
      longlong4 v__21 = make_longlong4(8, 8, 8, 8, 8, 8, 8, 8);
      ((int2*)(&(__16.x)))->x = (((int2*)(&(__17.x)))->x*((int2*)(&(v__21.x)))->x);
      ((int2*)(&(__16.x)))->y = (((int2*)(&(__17.x)))->y*((int2*)(&(v__21.x)))->y);
      ((int2*)(&(__16.y)))->x = (((int2*)(&(__17.y)))->x*((int2*)(&(v__21.y)))->x);
      ((int2*)(&(__16.y)))->y = (((int2*)(&(__17.y)))->y*((int2*)(&(v__21.y)))->y);
      ((int2*)(&(__16.z)))->x = (((int2*)(&(__17.z)))->x*((int2*)(&(v__21.z)))->x);
      ((int2*)(&(__16.z)))->y = (((int2*)(&(__17.z)))->y*((int2*)(&(v__21.z)))->y);
      ((int2*)(&(__16.w)))->x = (((int2*)(&(__17.w)))->x*((int2*)(&(v__21.w)))->x);
      ((int2*)(&(__16.w)))->y = (((int2*)(&(__17.w)))->y*((int2*)(&(v__21.w)))->y);
    ((int2*)(&(__15.x)))->x = (((int2*)(&(v__19.x)))->x+((int2*)(&(__16.x)))->x);
    ((int2*)(&(__15.x)))->y = (((int2*)(&(v__19.x)))->y+((int2*)(&(__16.x)))->y);
    ((int2*)(&(__15.y)))->x = (((int2*)(&(v__19.y)))->x+((int2*)(&(__16.y)))->x);
    ((int2*)(&(__15.y)))->y = (((int2*)(&(v__19.y)))->y+((int2*)(&(__16.y)))->y);
    ((int2*)(&(__15.z)))->x = (((int2*)(&(v__19.z)))->x+((int2*)(&(__16.z)))->x);
    ((int2*)(&(__15.z)))->y = (((int2*)(&(v__19.z)))->y+((int2*)(&(__16.z)))->y);
    ((int2*)(&(__15.w)))->x = (((int2*)(&(v__19.w)))->x+((int2*)(&(__16.w)))->x);
    ((int2*)(&(__15.w)))->y = (((int2*)(&(v__19.w)))->y+((int2*)(&(__16.w)))->y);
  longlong4 cse_v14 = __15;
  int2 __19;
    int2 __20;
      int2 __21;
        int2 v__22 = make_int2(0, 0);
        int2 __22;
          int2 __23;
            int2 v__23 = make_int2(((((int)threadIdx.x) * 2))+(1*0), ((((int)threadIdx.x) * 2))+(1*1));
            int2 v__24 = make_int2(49, 49);
            __23.x = (v__23.x/v__24.x);
            __23.y = (v__23.y/v__24.y);
          int2 v__25 = make_int2(64, 64);
          __22.x = (__23.x*v__25.x);
          __22.y = (__23.y*v__25.y);
        __21.x = (v__22.x+__22.x);
        __21.y = (v__22.y+__22.y);
      int2 __24;
        int2 __25;
          int2 __26;
            int2 v__26 = make_int2(((((int)threadIdx.x) * 2))+(1*0), ((((int)threadIdx.x) * 2))+(1*1));
            int2 v__27 = make_int2(7, 7);
            __26.x = (v__26.x/v__27.x);
            __26.y = (v__26.y/v__27.y);
          int2 v__28 = make_int2(7, 7);
          __25.x = (__26.x%v__28.x);
          __25.y = (__26.y%v__28.y);
        int2 v__29 = make_int2(8, 8);
        __24.x = (__25.x*v__29.x);
        __24.y = (__25.y*v__29.y);
      __20.x = (__21.x+__24.x);
      __20.y = (__21.y+__24.y);
    int2 __27;
      int2 v__30 = make_int2(((((int)threadIdx.x) * 2))+(1*0), ((((int)threadIdx.x) * 2))+(1*1));
      int2 v__31 = make_int2(7, 7);
      __27.x = (v__30.x%v__31.x);
      __27.y = (v__30.y%v__31.y);
    __19.x = (__20.x+__27.x);
    __19.y = (__20.y+__27.y);
  *(half2*)(pad_temp_shared_ptr + (((int)threadIdx.x) * 2)) = make_half2(data_ptr[__19.x],data_ptr[__19.y]);
  if (((int)threadIdx.x) < 34) {
    int2 __28;
      int2 __29;
        int2 __30;
          int2 v__32 = make_int2(0, 0);
          int2 __31;
            int2 __32;
              int2 v__33 = make_int2((((((int)threadIdx.x) * 2) + 128))+(1*0), (((((int)threadIdx.x) * 2) + 128))+(1*1));
              int2 v__34 = make_int2(49, 49);
              __32.x = (v__33.x/v__34.x);
              __32.y = (v__33.y/v__34.y);
            int2 v__35 = make_int2(64, 64);
            __31.x = (__32.x*v__35.x);
            __31.y = (__32.y*v__35.y);
          __30.x = (v__32.x+__31.x);
          __30.y = (v__32.y+__31.y);
        int2 __33;
          int2 __34;
            int2 __35;
              int2 v__36 = make_int2((((((int)threadIdx.x) * 2) + 128))+(1*0), (((((int)threadIdx.x) * 2) + 128))+(1*1));
              int2 v__37 = make_int2(7, 7);
              __35.x = (v__36.x/v__37.x);
              __35.y = (v__36.y/v__37.y);
            int2 v__38 = make_int2(7, 7);
            __34.x = (__35.x%v__38.x);
            __34.y = (__35.y%v__38.y);
          int2 v__39 = make_int2(8, 8);
          __33.x = (__34.x*v__39.x);
          __33.y = (__34.y*v__39.y);
        __29.x = (__30.x+__33.x);
        __29.y = (__30.y+__33.y);
      int2 __36;
        int2 v__40 = make_int2((((((int)threadIdx.x) * 2) + 128))+(1*0), (((((int)threadIdx.x) * 2) + 128))+(1*1));
        int2 v__41 = make_int2(7, 7);
        __36.x = (v__40.x%v__41.x);
        __36.y = (v__40.y%v__41.y);
      __28.x = (__29.x+__36.x);
      __28.y = (__29.y+__36.y);
    *(half2*)(pad_temp_shared_ptr + ((((int)threadIdx.x) * 2) + 128)) = make_half2(data_ptr[__28.x],data_ptr[__28.y]);
  }
  if (((int)threadIdx.x) < 4) {
    longlong4 __37;
      longlong4 __38;
        longlong4 __39;
          longlong4 v__42 = make_longlong4((((int)threadIdx.x) * 16), (((int)threadIdx.x) * 16), (((int)threadIdx.x) * 16), (((int)threadIdx.x) * 16), (((int)threadIdx.x) * 16), (((int)threadIdx.x) * 16), (((int)threadIdx.x) * 16), (((int)threadIdx.x) * 16));
          longlong4 __40;
            longlong4 __41;
              longlong4 __42;
                ((int2*)(&(__42.x)))->x = (0)+(1*0);
                ((int2*)(&(__42.x)))->y = (0)+(1*1);
                ((int2*)(&(__42.y)))->x = (0)+(1*2);
                ((int2*)(&(__42.y)))->y = (0)+(1*3);
                ((int2*)(&(__42.z)))->x = (0)+(1*4);
                ((int2*)(&(__42.z)))->y = (0)+(1*5);
                ((int2*)(&(__42.w)))->x = (0)+(1*6);
                ((int2*)(&(__42.w)))->y = (0)+(1*7);
              longlong4 v__43 = make_longlong4(4, 4, 4, 4, 4, 4, 4, 4);
              ((int2*)(&(__41.x)))->x = (((int2*)(&(__42.x)))->x/((int2*)(&(v__43.x)))->x);
              ((int2*)(&(__41.x)))->y = (((int2*)(&(__42.x)))->y/((int2*)(&(v__43.x)))->y);
              ((int2*)(&(__41.y)))->x = (((int2*)(&(__42.y)))->x/((int2*)(&(v__43.y)))->x);
              ((int2*)(&(__41.y)))->y = (((int2*)(&(__42.y)))->y/((int2*)(&(v__43.y)))->y);
              ((int2*)(&(__41.z)))->x = (((int2*)(&(__42.z)))->x/((int2*)(&(v__43.z)))->x);
              ((int2*)(&(__41.z)))->y = (((int2*)(&(__42.z)))->y/((int2*)(&(v__43.z)))->y);
              ((int2*)(&(__41.w)))->x = (((int2*)(&(__42.w)))->x/((int2*)(&(v__43.w)))->x);
              ((int2*)(&(__41.w)))->y = (((int2*)(&(__42.w)))->y/((int2*)(&(v__43.w)))->y);
            longlong4 v__44 = make_longlong4(8, 8, 8, 8, 8, 8, 8, 8);
            ((int2*)(&(__40.x)))->x = (((int2*)(&(__41.x)))->x*((int2*)(&(v__44.x)))->x);
            ((int2*)(&(__40.x)))->y = (((int2*)(&(__41.x)))->y*((int2*)(&(v__44.x)))->y);
            ((int2*)(&(__40.y)))->x = (((int2*)(&(__41.y)))->x*((int2*)(&(v__44.y)))->x);
            ((int2*)(&(__40.y)))->y = (((int2*)(&(__41.y)))->y*((int2*)(&(v__44.y)))->y);
            ((int2*)(&(__40.z)))->x = (((int2*)(&(__41.z)))->x*((int2*)(&(v__44.z)))->x);
            ((int2*)(&(__40.z)))->y = (((int2*)(&(__41.z)))->y*((int2*)(&(v__44.z)))->y);
            ((int2*)(&(__40.w)))->x = (((int2*)(&(__41.w)))->x*((int2*)(&(v__44.w)))->x);
            ((int2*)(&(__40.w)))->y = (((int2*)(&(__41.w)))->y*((int2*)(&(v__44.w)))->y);
          ((int2*)(&(__39.x)))->x = (((int2*)(&(v__42.x)))->x+((int2*)(&(__40.x)))->x);
          ((int2*)(&(__39.x)))->y = (((int2*)(&(v__42.x)))->y+((int2*)(&(__40.x)))->y);
          ((int2*)(&(__39.y)))->x = (((int2*)(&(v__42.y)))->x+((int2*)(&(__40.y)))->x);
          ((int2*)(&(__39.y)))->y = (((int2*)(&(v__42.y)))->y+((int2*)(&(__40.y)))->y);
          ((int2*)(&(__39.z)))->x = (((int2*)(&(v__42.z)))->x+((int2*)(&(__40.z)))->x);
          ((int2*)(&(__39.z)))->y = (((int2*)(&(v__42.z)))->y+((int2*)(&(__40.z)))->y);
          ((int2*)(&(__39.w)))->x = (((int2*)(&(v__42.w)))->x+((int2*)(&(__40.w)))->x);
          ((int2*)(&(__39.w)))->y = (((int2*)(&(v__42.w)))->y+((int2*)(&(__40.w)))->y);
        longlong4 v__45 = make_longlong4(0, 0, 0, 0, 0, 0, 0, 0);
        ((int2*)(&(__38.x)))->x = (((int2*)(&(__39.x)))->x+((int2*)(&(v__45.x)))->x);
        ((int2*)(&(__38.x)))->y = (((int2*)(&(__39.x)))->y+((int2*)(&(v__45.x)))->y);
        ((int2*)(&(__38.y)))->x = (((int2*)(&(__39.y)))->x+((int2*)(&(v__45.y)))->x);
        ((int2*)(&(__38.y)))->y = (((int2*)(&(__39.y)))->y+((int2*)(&(v__45.y)))->y);
        ((int2*)(&(__38.z)))->x = (((int2*)(&(__39.z)))->x+((int2*)(&(v__45.z)))->x);
        ((int2*)(&(__38.z)))->y = (((int2*)(&(__39.z)))->y+((int2*)(&(v__45.z)))->y);
        ((int2*)(&(__38.w)))->x = (((int2*)(&(__39.w)))->x+((int2*)(&(v__45.w)))->x);
        ((int2*)(&(__38.w)))->y = (((int2*)(&(__39.w)))->y+((int2*)(&(v__45.w)))->y);
      longlong4 __43;
        longlong4 __44;
          ((int2*)(&(__44.x)))->x = (0)+(1*0);
          ((int2*)(&(__44.x)))->y = (0)+(1*1);
          ((int2*)(&(__44.y)))->x = (0)+(1*2);
          ((int2*)(&(__44.y)))->y = (0)+(1*3);
          ((int2*)(&(__44.z)))->x = (0)+(1*4);
          ((int2*)(&(__44.z)))->y = (0)+(1*5);
          ((int2*)(&(__44.w)))->x = (0)+(1*6);
          ((int2*)(&(__44.w)))->y = (0)+(1*7);
        longlong4 v__46 = make_longlong4(4, 4, 4, 4, 4, 4, 4, 4);
        ((int2*)(&(__43.x)))->x = (((int2*)(&(__44.x)))->x%((int2*)(&(v__46.x)))->x);
        ((int2*)(&(__43.x)))->y = (((int2*)(&(__44.x)))->y%((int2*)(&(v__46.x)))->y);
        ((int2*)(&(__43.y)))->x = (((int2*)(&(__44.y)))->x%((int2*)(&(v__46.y)))->x);
        ((int2*)(&(__43.y)))->y = (((int2*)(&(__44.y)))->y%((int2*)(&(v__46.y)))->y);
        ((int2*)(&(__43.z)))->x = (((int2*)(&(__44.z)))->x%((int2*)(&(v__46.z)))->x);
        ((int2*)(&(__43.z)))->y = (((int2*)(&(__44.z)))->y%((int2*)(&(v__46.z)))->y);
        ((int2*)(&(__43.w)))->x = (((int2*)(&(__44.w)))->x%((int2*)(&(v__46.w)))->x);
        ((int2*)(&(__43.w)))->y = (((int2*)(&(__44.w)))->y%((int2*)(&(v__46.w)))->y);
      ((int2*)(&(__37.x)))->x = (((int2*)(&(__38.x)))->x+((int2*)(&(__43.x)))->x);
      ((int2*)(&(__37.x)))->y = (((int2*)(&(__38.x)))->y+((int2*)(&(__43.x)))->y);
      ((int2*)(&(__37.y)))->x = (((int2*)(&(__38.y)))->x+((int2*)(&(__43.y)))->x);
      ((int2*)(&(__37.y)))->y = (((int2*)(&(__38.y)))->y+((int2*)(&(__43.y)))->y);
      ((int2*)(&(__37.z)))->x = (((int2*)(&(__38.z)))->x+((int2*)(&(__43.z)))->x);
      ((int2*)(&(__37.z)))->y = (((int2*)(&(__38.z)))->y+((int2*)(&(__43.z)))->y);
      ((int2*)(&(__37.w)))->x = (((int2*)(&(__38.w)))->x+((int2*)(&(__43.w)))->x);
      ((int2*)(&(__37.w)))->y = (((int2*)(&(__38.w)))->y+((int2*)(&(__43.w)))->y);
    *(uint4*)(weight_shared_ptr + (((int)threadIdx.x) * 8)) = make_uint4(weight_ptr[((int2*)(&(__37.x)))->x],weight_ptr[((int2*)(&(__37.x)))->y],weight_ptr[((int2*)(&(__37.y)))->x],weight_ptr[((int2*)(&(__37.y)))->y],weight_ptr[((int2*)(&(__37.z)))->x],weight_ptr[((int2*)(&(__37.z)))->y],weight_ptr[((int2*)(&(__37.w)))->x],weight_ptr[((int2*)(&(__37.w)))->y]);
  }
  tvm_builtin_ptx_cp_async_commit_group_async_commit_group();
  int2 __45;
    int2 __46;
      int2 __47;
        int2 v__47 = make_int2(256, 256);
        int2 __48;
          int2 __49;
            int2 v__48 = make_int2(((((int)threadIdx.x) * 2))+(1*0), ((((int)threadIdx.x) * 2))+(1*1));
            int2 v__49 = make_int2(49, 49);
            __49.x = (v__48.x/v__49.x);
            __49.y = (v__48.y/v__49.y);
          int2 v__50 = make_int2(64, 64);
          __48.x = (__49.x*v__50.x);
          __48.y = (__49.y*v__50.y);
        __47.x = (v__47.x+__48.x);
        __47.y = (v__47.y+__48.y);
      int2 __50;
        int2 __51;
          int2 __52;
            int2 v__51 = make_int2(((((int)threadIdx.x) * 2))+(1*0), ((((int)threadIdx.x) * 2))+(1*1));
            int2 v__52 = make_int2(7, 7);
            __52.x = (v__51.x/v__52.x);
            __52.y = (v__51.y/v__52.y);
          int2 v__53 = make_int2(7, 7);
          __51.x = (__52.x%v__53.x);
          __51.y = (__52.y%v__53.y);
        int2 v__54 = make_int2(8, 8);
        __50.x = (__51.x*v__54.x);
        __50.y = (__51.y*v__54.y);
      __46.x = (__47.x+__50.x);
      __46.y = (__47.y+__50.y);
    int2 __53;
      int2 v__55 = make_int2(((((int)threadIdx.x) * 2))+(1*0), ((((int)threadIdx.x) * 2))+(1*1));
      int2 v__56 = make_int2(7, 7);
      __53.x = (v__55.x%v__56.x);
      __53.y = (v__55.y%v__56.y);
    __45.x = (__46.x+__53.x);
    __45.y = (__46.y+__53.y);
  *(half2*)(pad_temp_shared_ptr + ((((int)threadIdx.x) * 2) + 196)) = make_half2(data_ptr[__45.x],data_ptr[__45.y]);
  if (((int)threadIdx.x) < 34) {
    int2 __54;
      int2 __55;
        int2 __56;
          int2 v__57 = make_int2(256, 256);
          int2 __57;
            int2 __58;
              int2 v__58 = make_int2((((((int)threadIdx.x) * 2) + 128))+(1*0), (((((int)threadIdx.x) * 2) + 128))+(1*1));
              int2 v__59 = make_int2(49, 49);
              __58.x = (v__58.x/v__59.x);
              __58.y = (v__58.y/v__59.y);
            int2 v__60 = make_int2(64, 64);
            __57.x = (__58.x*v__60.x);
            __57.y = (__58.y*v__60.y);
          __56.x = (v__57.x+__57.x);
          __56.y = (v__57.y+__57.y);
        int2 __59;
          int2 __60;
            int2 __61;
              int2 v__61 = make_int2((((((int)threadIdx.x) * 2) + 128))+(1*0), (((((int)threadIdx.x) * 2) + 128))+(1*1));
              int2 v__62 = make_int2(7, 7);
              __61.x = (v__61.x/v__62.x);
              __61.y = (v__61.y/v__62.y);
            int2 v__63 = make_int2(7, 7);
            __60.x = (__61.x%v__63.x);
            __60.y = (__61.y%v__63.y);
          int2 v__64 = make_int2(8, 8);
          __59.x = (__60.x*v__64.x);
          __59.y = (__60.y*v__64.y);
        __55.x = (__56.x+__59.x);
        __55.y = (__56.y+__59.y);
      int2 __62;
        int2 v__65 = make_int2((((((int)threadIdx.x) * 2) + 128))+(1*0), (((((int)threadIdx.x) * 2) + 128))+(1*1));
        int2 v__66 = make_int2(7, 7);
        __62.x = (v__65.x%v__66.x);
        __62.y = (v__65.y%v__66.y);
      __54.x = (__55.x+__62.x);
      __54.y = (__55.y+__62.y);
    *(half2*)(pad_temp_shared_ptr + ((((int)threadIdx.x) * 2) + 324)) = make_half2(data_ptr[__54.x],data_ptr[__54.y]);
  }
  if (((int)threadIdx.x) < 4) {
    longlong4 __63;
      longlong4 __64;
        longlong4 __65;
          longlong4 v__67 = make_longlong4((((int)threadIdx.x) * 16), (((int)threadIdx.x) * 16), (((int)threadIdx.x) * 16), (((int)threadIdx.x) * 16), (((int)threadIdx.x) * 16), (((int)threadIdx.x) * 16), (((int)threadIdx.x) * 16), (((int)threadIdx.x) * 16));
          longlong4 __66;
            longlong4 __67;
              longlong4 __68;
                ((int2*)(&(__68.x)))->x = (0)+(1*0);
                ((int2*)(&(__68.x)))->y = (0)+(1*1);
                ((int2*)(&(__68.y)))->x = (0)+(1*2);
                ((int2*)(&(__68.y)))->y = (0)+(1*3);
                ((int2*)(&(__68.z)))->x = (0)+(1*4);
                ((int2*)(&(__68.z)))->y = (0)+(1*5);
                ((int2*)(&(__68.w)))->x = (0)+(1*6);
                ((int2*)(&(__68.w)))->y = (0)+(1*7);
              longlong4 v__68 = make_longlong4(4, 4, 4, 4, 4, 4, 4, 4);
              ((int2*)(&(__67.x)))->x = (((int2*)(&(__68.x)))->x/((int2*)(&(v__68.x)))->x);
              ((int2*)(&(__67.x)))->y = (((int2*)(&(__68.x)))->y/((int2*)(&(v__68.x)))->y);
              ((int2*)(&(__67.y)))->x = (((int2*)(&(__68.y)))->x/((int2*)(&(v__68.y)))->x);
              ((int2*)(&(__67.y)))->y = (((int2*)(&(__68.y)))->y/((int2*)(&(v__68.y)))->y);
              ((int2*)(&(__67.z)))->x = (((int2*)(&(__68.z)))->x/((int2*)(&(v__68.z)))->x);
              ((int2*)(&(__67.z)))->y = (((int2*)(&(__68.z)))->y/((int2*)(&(v__68.z)))->y);
              ((int2*)(&(__67.w)))->x = (((int2*)(&(__68.w)))->x/((int2*)(&(v__68.w)))->x);
              ((int2*)(&(__67.w)))->y = (((int2*)(&(__68.w)))->y/((int2*)(&(v__68.w)))->y);
            longlong4 v__69 = make_longlong4(8, 8, 8, 8, 8, 8, 8, 8);
            ((int2*)(&(__66.x)))->x = (((int2*)(&(__67.x)))->x*((int2*)(&(v__69.x)))->x);
            ((int2*)(&(__66.x)))->y = (((int2*)(&(__67.x)))->y*((int2*)(&(v__69.x)))->y);
            ((int2*)(&(__66.y)))->x = (((int2*)(&(__67.y)))->x*((int2*)(&(v__69.y)))->x);
            ((int2*)(&(__66.y)))->y = (((int2*)(&(__67.y)))->y*((int2*)(&(v__69.y)))->y);
            ((int2*)(&(__66.z)))->x = (((int2*)(&(__67.z)))->x*((int2*)(&(v__69.z)))->x);
            ((int2*)(&(__66.z)))->y = (((int2*)(&(__67.z)))->y*((int2*)(&(v__69.z)))->y);
            ((int2*)(&(__66.w)))->x = (((int2*)(&(__67.w)))->x*((int2*)(&(v__69.w)))->x);
            ((int2*)(&(__66.w)))->y = (((int2*)(&(__67.w)))->y*((int2*)(&(v__69.w)))->y);
          ((int2*)(&(__65.x)))->x = (((int2*)(&(v__67.x)))->x+((int2*)(&(__66.x)))->x);
          ((int2*)(&(__65.x)))->y = (((int2*)(&(v__67.x)))->y+((int2*)(&(__66.x)))->y);
          ((int2*)(&(__65.y)))->x = (((int2*)(&(v__67.y)))->x+((int2*)(&(__66.y)))->x);
          ((int2*)(&(__65.y)))->y = (((int2*)(&(v__67.y)))->y+((int2*)(&(__66.y)))->y);
          ((int2*)(&(__65.z)))->x = (((int2*)(&(v__67.z)))->x+((int2*)(&(__66.z)))->x);
          ((int2*)(&(__65.z)))->y = (((int2*)(&(v__67.z)))->y+((int2*)(&(__66.z)))->y);
          ((int2*)(&(__65.w)))->x = (((int2*)(&(v__67.w)))->x+((int2*)(&(__66.w)))->x);
          ((int2*)(&(__65.w)))->y = (((int2*)(&(v__67.w)))->y+((int2*)(&(__66.w)))->y);
        longlong4 v__70 = make_longlong4(4, 4, 4, 4, 4, 4, 4, 4);
        ((int2*)(&(__64.x)))->x = (((int2*)(&(__65.x)))->x+((int2*)(&(v__70.x)))->x);
        ((int2*)(&(__64.x)))->y = (((int2*)(&(__65.x)))->y+((int2*)(&(v__70.x)))->y);
        ((int2*)(&(__64.y)))->x = (((int2*)(&(__65.y)))->x+((int2*)(&(v__70.y)))->x);
        ((int2*)(&(__64.y)))->y = (((int2*)(&(__65.y)))->y+((int2*)(&(v__70.y)))->y);
        ((int2*)(&(__64.z)))->x = (((int2*)(&(__65.z)))->x+((int2*)(&(v__70.z)))->x);
        ((int2*)(&(__64.z)))->y = (((int2*)(&(__65.z)))->y+((int2*)(&(v__70.z)))->y);
        ((int2*)(&(__64.w)))->x = (((int2*)(&(__65.w)))->x+((int2*)(&(v__70.w)))->x);
        ((int2*)(&(__64.w)))->y = (((int2*)(&(__65.w)))->y+((int2*)(&(v__70.w)))->y);
      longlong4 __69;
        longlong4 __70;
          ((int2*)(&(__70.x)))->x = (0)+(1*0);
          ((int2*)(&(__70.x)))->y = (0)+(1*1);
          ((int2*)(&(__70.y)))->x = (0)+(1*2);
          ((int2*)(&(__70.y)))->y = (0)+(1*3);
          ((int2*)(&(__70.z)))->x = (0)+(1*4);
          ((int2*)(&(__70.z)))->y = (0)+(1*5);
          ((int2*)(&(__70.w)))->x = (0)+(1*6);
          ((int2*)(&(__70.w)))->y = (0)+(1*7);
        longlong4 v__71 = make_longlong4(4, 4, 4, 4, 4, 4, 4, 4);
        ((int2*)(&(__69.x)))->x = (((int2*)(&(__70.x)))->x%((int2*)(&(v__71.x)))->x);
        ((int2*)(&(__69.x)))->y = (((int2*)(&(__70.x)))->y%((int2*)(&(v__71.x)))->y);
        ((int2*)(&(__69.y)))->x = (((int2*)(&(__70.y)))->x%((int2*)(&(v__71.y)))->x);
        ((int2*)(&(__69.y)))->y = (((int2*)(&(__70.y)))->y%((int2*)(&(v__71.y)))->y);
        ((int2*)(&(__69.z)))->x = (((int2*)(&(__70.z)))->x%((int2*)(&(v__71.z)))->x);
        ((int2*)(&(__69.z)))->y = (((int2*)(&(__70.z)))->y%((int2*)(&(v__71.z)))->y);
        ((int2*)(&(__69.w)))->x = (((int2*)(&(__70.w)))->x%((int2*)(&(v__71.w)))->x);
        ((int2*)(&(__69.w)))->y = (((int2*)(&(__70.w)))->y%((int2*)(&(v__71.w)))->y);
      ((int2*)(&(__63.x)))->x = (((int2*)(&(__64.x)))->x+((int2*)(&(__69.x)))->x);
      ((int2*)(&(__63.x)))->y = (((int2*)(&(__64.x)))->y+((int2*)(&(__69.x)))->y);
      ((int2*)(&(__63.y)))->x = (((int2*)(&(__64.y)))->x+((int2*)(&(__69.y)))->x);
      ((int2*)(&(__63.y)))->y = (((int2*)(&(__64.y)))->y+((int2*)(&(__69.y)))->y);
      ((int2*)(&(__63.z)))->x = (((int2*)(&(__64.z)))->x+((int2*)(&(__69.z)))->x);
      ((int2*)(&(__63.z)))->y = (((int2*)(&(__64.z)))->y+((int2*)(&(__69.z)))->y);
      ((int2*)(&(__63.w)))->x = (((int2*)(&(__64.w)))->x+((int2*)(&(__69.w)))->x);
      ((int2*)(&(__63.w)))->y = (((int2*)(&(__64.w)))->y+((int2*)(&(__69.w)))->y);
    *(uint4*)(weight_shared_ptr + ((((int)threadIdx.x) * 8) + 32)) = make_uint4(weight_ptr[((int2*)(&(__63.x)))->x],weight_ptr[((int2*)(&(__63.x)))->y],weight_ptr[((int2*)(&(__63.y)))->x],weight_ptr[((int2*)(&(__63.y)))->y],weight_ptr[((int2*)(&(__63.z)))->x],weight_ptr[((int2*)(&(__63.z)))->y],weight_ptr[((int2*)(&(__63.w)))->x],weight_ptr[((int2*)(&(__63.w)))->y]);
  }
  tvm_builtin_ptx_cp_async_commit_group_async_commit_group();
  int cse_v7 = (((int)threadIdx.x) & 3);
  int cse_v11 = ((((int)threadIdx.x) >> 3) * 4);
  int cse_v23 = ((((((int)threadIdx.x) & 7) >> 2) * 28) + ((((int)threadIdx.x) & 3) * 2));
  tvm_builtin_ptx_cp_async_wait_group_async_wait_group_1();
  __syncthreads();
  conv2d_nchw_local_ptr[0] = (conv2d_nchw_local_ptr[0] + (pad_temp_shared_ptr[((((((int)threadIdx.x) & 7) >> 2) * 28) + ((((int)threadIdx.x) & 3) * 2))] * weight_shared_ptr[((((int)threadIdx.x) >> 3) * 4)]));
  conv2d_nchw_local_ptr[1] = (conv2d_nchw_local_ptr[1] + (pad_temp_shared_ptr[(((((((int)threadIdx.x) & 7) >> 2) * 28) + ((((int)threadIdx.x) & 3) * 2)) + 14)] * weight_shared_ptr[((((int)threadIdx.x) >> 3) * 4)]));
  int cse_v15 = (((((int)threadIdx.x) >> 3) * 4) + 1);
  conv2d_nchw_local_ptr[0] = (conv2d_nchw_local_ptr[0] + (pad_temp_shared_ptr[(((((((int)threadIdx.x) & 7) >> 2) * 28) + ((((int)threadIdx.x) & 3) * 2)) + 49)] * weight_shared_ptr[(((((int)threadIdx.x) >> 3) * 4) + 1)]));
  conv2d_nchw_local_ptr[1] = (conv2d_nchw_local_ptr[1] + (pad_temp_shared_ptr[(((((((int)threadIdx.x) & 7) >> 2) * 28) + ((((int)threadIdx.x) & 3) * 2)) + 63)] * weight_shared_ptr[(((((int)threadIdx.x) >> 3) * 4) + 1)]));
  int cse_v16 = (((((int)threadIdx.x) >> 3) * 4) + 2);
  conv2d_nchw_local_ptr[0] = (conv2d_nchw_local_ptr[0] + (pad_temp_shared_ptr[(((((((int)threadIdx.x) & 7) >> 2) * 28) + ((((int)threadIdx.x) & 3) * 2)) + 98)] * weight_shared_ptr[(((((int)threadIdx.x) >> 3) * 4) + 2)]));
  conv2d_nchw_local_ptr[1] = (conv2d_nchw_local_ptr[1] + (pad_temp_shared_ptr[(((((((int)threadIdx.x) & 7) >> 2) * 28) + ((((int)threadIdx.x) & 3) * 2)) + 112)] * weight_shared_ptr[(((((int)threadIdx.x) >> 3) * 4) + 2)]));
  int cse_v17 = (((((int)threadIdx.x) >> 3) * 4) + 3);
  conv2d_nchw_local_ptr[0] = (conv2d_nchw_local_ptr[0] + (pad_temp_shared_ptr[(((((((int)threadIdx.x) & 7) >> 2) * 28) + ((((int)threadIdx.x) & 3) * 2)) + 147)] * weight_shared_ptr[(((((int)threadIdx.x) >> 3) * 4) + 3)]));
  conv2d_nchw_local_ptr[1] = (conv2d_nchw_local_ptr[1] + (pad_temp_shared_ptr[(((((((int)threadIdx.x) & 7) >> 2) * 28) + ((((int)threadIdx.x) & 3) * 2)) + 161)] * weight_shared_ptr[(((((int)threadIdx.x) >> 3) * 4) + 3)]));
  tvm_builtin_ptx_cp_async_wait_group_async_wait_group_0();
  __syncthreads();
  int cse_v18 = (((((int)threadIdx.x) >> 3) * 4) + 32);
  conv2d_nchw_local_ptr[0] = (conv2d_nchw_local_ptr[0] + (pad_temp_shared_ptr[(((((((int)threadIdx.x) & 7) >> 2) * 28) + ((((int)threadIdx.x) & 3) * 2)) + 196)] * weight_shared_ptr[(((((int)threadIdx.x) >> 3) * 4) + 32)]));
  conv2d_nchw_local_ptr[1] = (conv2d_nchw_local_ptr[1] + (pad_temp_shared_ptr[(((((((int)threadIdx.x) & 7) >> 2) * 28) + ((((int)threadIdx.x) & 3) * 2)) + 210)] * weight_shared_ptr[(((((int)threadIdx.x) >> 3) * 4) + 32)]));
  int cse_v19 = (((((int)threadIdx.x) >> 3) * 4) + 33);
  conv2d_nchw_local_ptr[0] = (conv2d_nchw_local_ptr[0] + (pad_temp_shared_ptr[(((((((int)threadIdx.x) & 7) >> 2) * 28) + ((((int)threadIdx.x) & 3) * 2)) + 245)] * weight_shared_ptr[(((((int)threadIdx.x) >> 3) * 4) + 33)]));
  conv2d_nchw_local_ptr[1] = (conv2d_nchw_local_ptr[1] + (pad_temp_shared_ptr[(((((((int)threadIdx.x) & 7) >> 2) * 28) + ((((int)threadIdx.x) & 3) * 2)) + 259)] * weight_shared_ptr[(((((int)threadIdx.x) >> 3) * 4) + 33)]));
  int cse_v20 = (((((int)threadIdx.x) >> 3) * 4) + 34);
  conv2d_nchw_local_ptr[0] = (conv2d_nchw_local_ptr[0] + (pad_temp_shared_ptr[(((((((int)threadIdx.x) & 7) >> 2) * 28) + ((((int)threadIdx.x) & 3) * 2)) + 294)] * weight_shared_ptr[(((((int)threadIdx.x) >> 3) * 4) + 34)]));
  conv2d_nchw_local_ptr[1] = (conv2d_nchw_local_ptr[1] + (pad_temp_shared_ptr[(((((((int)threadIdx.x) & 7) >> 2) * 28) + ((((int)threadIdx.x) & 3) * 2)) + 308)] * weight_shared_ptr[(((((int)threadIdx.x) >> 3) * 4) + 34)]));
  int cse_v21 = (((((int)threadIdx.x) >> 3) * 4) + 35);
  conv2d_nchw_local_ptr[0] = (conv2d_nchw_local_ptr[0] + (pad_temp_shared_ptr[(((((((int)threadIdx.x) & 7) >> 2) * 28) + ((((int)threadIdx.x) & 3) * 2)) + 343)] * weight_shared_ptr[(((((int)threadIdx.x) >> 3) * 4) + 35)]));
  conv2d_nchw_local_ptr[1] = (conv2d_nchw_local_ptr[1] + (pad_temp_shared_ptr[(((((((int)threadIdx.x) & 7) >> 2) * 28) + ((((int)threadIdx.x) & 3) * 2)) + 357)] * weight_shared_ptr[(((((int)threadIdx.x) >> 3) * 4) + 35)]));
  int cse_v22 = (((((int)threadIdx.x) >> 2) * 8) + (((int)threadIdx.x) & 3));
  conv2d_nchw_ptr[(((((int)threadIdx.x) >> 2) * 8) + (((int)threadIdx.x) & 3))] = conv2d_nchw_local_ptr[0];
  conv2d_nchw_ptr[((((((int)threadIdx.x) >> 2) * 8) + (((int)threadIdx.x) & 3)) + 4)] = conv2d_nchw_local_ptr[1];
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

const double expected_conv2d_nchw[] = {
    208, 21, 202, 194, 217, -104, -72, 36, -167, -200, -92, -112, 102, 96, 272, 87, 127, 73, -63,
    -236, 129, 550, -16, -321, 430, -583, -167, -796, -90, 336, -122, 156, 28, -327, -164, -56, -7,
    19, -43, 98, 25, 15, 174, 92, -1, 29, -154, 191, 94, 335, 107, 161, -44, -228, 84, -56, -130,
    49, -348, -15, 78, 73, -68, -271, -423, 108, 68, -414, -465, 430, 39, -343, 71, 358, 310, -143,
    -236, -336, 42, -6, 5, 92, 254, 248, -279, -246, 145, -27, -461, 210, -118, 73, 208, -202, 52,
    52, -324, -96, -52, -92, -488, 335, 184, -144, -149, 335, 153, -155, 82, -480, -117, 270, 219,
    50, -58, -139, -89, -72, -67, -250, 34, 82, -95, 43, 21, 183, -258, -130
};

}  // namespace host

int main() {
  if (cudaFree(nullptr) != cudaSuccess) {
    puts("not tested: this needs a GPU");
    return 125;
  }
  auto d_data = host::input<__half>(512, 0, -16, 16, 1);
  auto d_weight = host::input<__half>(64, 1, -16, 16, 1);
  auto d_conv2d_nchw = host::allocate<__half>(128);
  host::launch(main_kernel, dim3(1, 1, 1), dim3(64, 1, 1), 0, d_conv2d_nchw, d_data, d_weight);
  host::check(cudaDeviceSynchronize());
  if (host::differs("conv2d_nchw", d_conv2d_nchw, host::expected_conv2d_nchw, 0, 1)) return 1;
  puts("the output is right");
}
