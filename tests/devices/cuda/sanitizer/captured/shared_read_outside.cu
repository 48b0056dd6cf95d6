extern "C" __global__ void copy(float* in, float* out) {
  int t = threadIdx.x, i = blockIdx.x * 64 + t;
  __shared__ float tile[64];
  tile[t] = in[i];
  __syncthreads();
  out[i] = tile[t + (i == 127) * 4096];
}
