"""Families of tiny raw kernels with one fault, for tests of how campaigns start, end and share a store."""

import numpy as np
from hypothesis import strategies as st

from repro import Buffer, Case, Kernel, Launch


def _case(offset, number):
    """With an odd offset, its store is misaligned."""
    source = f"""extern "C" __global__ void k(int* a) {{
      a[0] = a[1] = a[2] = {number};
      *(int2*)(a + {offset}) = make_int2({number}, {number});
    }}"""
    kernel = Kernel(source, (Buffer("a", "output", "int32", (3,)),), (Launch("k", ("a",)),))
    return Case(kernel=kernel.expecting([np.full(3, number)]))


finite = st.builds(_case, st.integers(0, 1), st.integers(0, 1))  # a campaign ends when it is used up
endless = st.builds(_case, st.integers(0, 1), st.integers(0, 10**6))
