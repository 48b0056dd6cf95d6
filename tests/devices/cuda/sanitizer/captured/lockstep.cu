extern "C" __global__ void copy(float* in, float* out) {
  int t = threadIdx.x, i = blockIdx.x * 64 + t;
  __shared__ float tile[64];
  volatile float* lanes = tile;
  lanes[t] = in[i];
  __syncthreads();
  if (t < 2) lanes[t] = lanes[t] + lanes[t + 2];
  if (t < 1) lanes[t] = lanes[t] + lanes[t + 1];
  __syncthreads();
  out[i] = lanes[0];
}
