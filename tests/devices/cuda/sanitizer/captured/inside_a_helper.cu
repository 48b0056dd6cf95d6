__device__ void store(float* to, int i, float value) {
  to[i] = value;
}
extern "C" __global__ void copy(float* in, float* out) {
  int t = threadIdx.x, i = blockIdx.x * 64 + t;
  store(out, i + 1, in[i]);
}
