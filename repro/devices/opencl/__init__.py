"""Building and running OpenCL kernels through pyopencl, on a platform or in Oclgrind."""
