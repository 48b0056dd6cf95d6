"""Writing out the inputs that a kernel was run on."""

import re
from pathlib import Path

import numpy as np

from repro.model.arrays import unpack
from repro.model.checked import Checked


def save_inputs(checked: Checked, folder: Path) -> None:
    """Write a numbered folder for each input set, with `NAME.npy` and `NAME.expected.npy` files.

    A type that NumPy lacks, such as bfloat16, is written as float32.
    """
    if (kernel := checked.kernel) is None:
        return
    kernels = [(each.purpose, each.applied_to(kernel)) for each in checked.input_sets] or [("given", kernel)]
    for number, (purpose, filled) in enumerate(kernels, 1):
        arrays = filled.input_arrays()
        arrays |= {
            f"{b.name}.expected": unpack(b.expected, b.shape, b.dtype) for b in filled.outputs if b.expected
        }
        own = folder / f"{number:02}-{re.sub(r'[^A-Za-z0-9_-]+', '-', purpose)}"
        own.mkdir(parents=True, exist_ok=True)
        for name, array in arrays.items():
            np.save(own / f"{name}.npy", array if array.dtype.isbuiltin == 1 else array.astype(np.float32))
