"""Applying steps to a workload, and lowering the result to CUDA or OpenCL source with its launches."""
