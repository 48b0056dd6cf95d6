"""Apache TVM as a Compiler.

The modules in this folder, and `edits`, run in the harness's process and never import TVM. The other folders
run in workers, possibly under another interpreter and TVM release (0.25 to 0.27), so they use only the
standard library, NumPy and TVM. `legacy` runs by itself, in a TVM from before 0.25 and on Python 3.8.
"""
