extern "C" __global__ void copy(float* in, float* out) {
  int t = threadIdx.x, i = blockIdx.x * 64 + t;
  __shared__ alignas(16) float tile[64];
  if (t == 9) *(float4*)(tile + t + blockIdx.y) = *(float4*)in;
  __syncthreads();
  out[i] = tile[t];
}
