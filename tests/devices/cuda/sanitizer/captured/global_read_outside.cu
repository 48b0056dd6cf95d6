extern "C" __global__ void copy(float* in, float* out) {
  int t = threadIdx.x, i = blockIdx.x * 64 + t;
  out[i] = in[i + 1];
}
