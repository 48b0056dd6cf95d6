// Just enough of CUDA's runtime for g++ to run a repro.cu whose kernel has one thread.
#include <cmath>
#include <cstdlib>
#include <cstring>
#define __global__
#define __launch_bounds__(threads)
enum cudaError_t { cudaSuccess };
enum { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
struct dim3 { dim3(int, int, int) {} };
inline const char* cudaGetErrorName(cudaError_t) { return ""; }
inline const char* cudaGetErrorString(cudaError_t) { return ""; }
inline cudaError_t cudaFree(void*) { return cudaSuccess; }
inline cudaError_t cudaGetLastError() { return cudaSuccess; }
inline cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
template <class T> cudaError_t cudaMalloc(T** at, size_t bytes) { *at = (T*)malloc(bytes); return cudaSuccess; }
inline cudaError_t cudaMemset(void* at, int byte, size_t bytes) { memset(at, byte, bytes); return cudaSuccess; }
inline cudaError_t cudaMemcpy(void* to, void* from, size_t bytes, int) { memcpy(to, from, bytes); return cudaSuccess; }
