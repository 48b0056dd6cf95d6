"""The CPU executor, which runs a kernel's CUDA source on the host and checks every access.

`device` is the harness's side. In workers, `build` and `running` do the work, through the C++ in runtime/.
The toolchain is the host's C++ compiler (`compiler`), after `rewriting`, with the headers in include/.
"""
