"""An OpenCL platform, and the Oclgrind simulator.

`device` is the harness's side. `running` runs in workers, and is the only module that imports pyopencl. The
toolchain is the platform's own compiler.
"""
