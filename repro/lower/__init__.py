"""From a Case to a Kernel: the only code that imports tvm.

It runs in a worker, possibly under another interpreter and TVM release (0.25 to 0.27). So it uses only
the standard library, NumPy and tvm, and its messages (`repro.model.messages.lowering`) hold plain data.
"""
