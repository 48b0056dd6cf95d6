"""The reference for any TIR function: valid inputs, and each output with a bound on its rounding error.

The function is translated to C++ that shares nothing with TVM's compiler, and checks every access.
"""
