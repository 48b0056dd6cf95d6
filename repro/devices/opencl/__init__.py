"""An OpenCL platform, and the Oclgrind simulator.

`device` is the harness's side. `running` and `launching` run in workers, and alone import pyopencl. The
toolchain is the platform's own compiler.
"""
