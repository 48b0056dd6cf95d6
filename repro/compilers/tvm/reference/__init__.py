"""The right answer for any TIR function: valid inputs, and each output with how far rounding may move it.

The function is translated to C++ that shares nothing with TVM's compiler, and checks every access.
"""
