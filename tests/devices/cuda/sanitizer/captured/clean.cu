extern "C" __global__ void copy(float* in, float* out) {
  int t = threadIdx.x, i = blockIdx.x * 64 + t;
  __shared__ float tile[64];
  tile[63 - t] = in[i];
  __syncthreads();
  out[i] = tile[63 - t];
}
