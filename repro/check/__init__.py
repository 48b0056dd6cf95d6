"""The harness: it takes a Case through lowering, compiling and the matrix to a Verdict.

This code runs in the CLI or pytest process, which never imports tvm and never touches CUDA.
"""
