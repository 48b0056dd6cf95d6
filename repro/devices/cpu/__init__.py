"""The CPU executor: a Kernel's own CUDA source, built by the host's C++ compiler and checked as it runs."""
