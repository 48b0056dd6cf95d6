extern "C" __global__ void copy(float* in, float* out) {
  int t = threadIdx.x, i = blockIdx.x * 64 + t;
  __shared__ float tile[64];
  if (t % 16 == 0) tile[blockIdx.y] = in[0];
  if (t % 16 == 0) out[i] = tile[blockIdx.z];
}
