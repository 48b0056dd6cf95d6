extern "C" __global__ void copy(float* in, float* out) {
  int t = threadIdx.x, i = blockIdx.x * 64 + t;
  __shared__ float tile[64];
  if (t == 0) tile[blockIdx.y] = in[i];
  if (t == 1) out[i] = tile[blockIdx.z];
}
