"""Running a kernel on an NVIDIA GPU. All but `guards` touch CUDA, so only workers import them."""
