"""An NVIDIA GPU in this machine.

`device` and `nvrtc_device` are the harness's side, and never load CUDA. In workers, `building` compiles,
`probe` finds the GPU, and `running` and sanitizer/ launch through CuPy. toolchain/ is NVRTC and nvJitLink.
"""
