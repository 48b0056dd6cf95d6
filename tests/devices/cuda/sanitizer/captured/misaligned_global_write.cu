extern "C" __global__ void copy(float* in, float* out) {
  int t = threadIdx.x, i = blockIdx.x * 64 + t;
  if (i == 70) *(float4*)(out + i) = *(float4*)in;
}
