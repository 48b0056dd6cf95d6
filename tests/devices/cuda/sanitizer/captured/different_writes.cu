extern "C" __global__ void copy(float* in, float* out) {
  int t = threadIdx.x, i = blockIdx.x * 64 + t;
  __shared__ float tile[64];
  if (t % 32 == 0) tile[blockIdx.y] = t + 1;
  __syncthreads();
  out[i] = tile[blockIdx.z];
}
