"""Running a kernel on an NVIDIA GPU. These modules touch CUDA, so only workers import them."""
