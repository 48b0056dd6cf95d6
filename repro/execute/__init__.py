"""Running a Kernel, on the GPU or the CPU, and comparing what it wrote with the right answer."""
