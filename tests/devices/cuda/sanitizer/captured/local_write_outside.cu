extern "C" __global__ void copy(float* in, float* out) {
  int t = threadIdx.x, i = blockIdx.x * 64 + t;
  float own[32];
  own[t % 32 + (i == 127) * 4096] = in[i];
  out[i] = own[(t + blockIdx.y) % 32];
}
