"""Compiling CUDA source to a cubin or PTX. None of it needs a GPU or initialises CUDA."""
