"""From an Ansor or AutoTVM record to CUDA, in the TVM (0.8 to 0.19) that wrote it.

That interpreter may be Python 3.8, so this package needs only the standard library and tvm, imports itself
relatively, and never imports the rest of `repro`. `repro.compilers.tvm.old_tvm` is the other end.
"""
