extern "C" __global__ void copy(float* in, float* out) {
  int t = threadIdx.x, i = blockIdx.x * 64 + t;
  float own[32];
  for (int j = 0; j < 32; ++j) own[(j + t) % 32] = in[j];
  out[i] = own[t % 32 + (i == 127) * 4096];
}
