"""A kernel's buffers as NumPy code."""

import math
import textwrap

from repro.model.arrays import Array, unpack
from repro.model.kernel import Buffer, Kernel
from repro.report.listing import WIDTH

_LITERAL_ELEMENTS = 64  # an input that is given in full is packed if it has more


def literal(array: Array) -> str:
    """Return code that spells the array out, wrapped for the inside of a list."""

    def number(value: float) -> str:
        if not math.isfinite(value):
            return str(value).replace("inf", "np.inf").replace("nan", "np.nan")
        return str(int(value)) if value == int(value) and abs(value) < 2**64 else f"{value:.{digits}g}"

    digits = 17 if array.dtype == "float64" else 9
    values = ", ".join(map(number, array.ravel().tolist()))
    code = f'np.array([{values}], "{array.dtype}").reshape({", ".join(map(str, array.shape)) or "()"})'
    return f"\n{' ' * 8}".join(textwrap.wrap(code, WIDTH, break_long_words=False, break_on_hyphens=False))


def literal_input(buffer: Buffer) -> str:
    """Return code for an input whose every element is given."""
    assert buffer.values.data is not None
    if math.prod(buffer.shape) <= _LITERAL_ELEMENTS:
        return literal(unpack(buffer.values.data, buffer.shape, buffer.dtype))
    return f"{unpacked(buffer.values.data, buffer.dtype)}.reshape({buffer.shape})"


def exact_input(buffer: Buffer, stream: int) -> str:
    """Return code for the very input that the harness gave, from this random stream."""
    values = buffer.values
    if values.data:
        return literal_input(buffer)
    whole = f"whole_numbers({stream}, {buffer.shape}, {values.low}, {values.high}, {values.one_in})"
    return _as_input(whole, buffer)


def random_input(buffer: Buffer, shape: str) -> str:
    """Return code for an input of the harness's kind: its sums are exact, and no zero hides a lost term."""
    low, high, one_in = buffer.values.low, buffer.values.high, buffer.values.one_in
    if low < 0 < high <= 127 and low >= -128:
        values = f"rng.choice(np.r_[{low}:0, 1:{high + 1}], {shape})"
    else:
        values = f"rng.integers({low}, {high + 1}, {shape})"
    return _as_input(f"({values} * (rng.random({shape}) < 1 / {one_in}))" if one_in > 1 else values, buffer)


def poisoned(unwritten: str, buffer: Buffer, shape: str) -> str:
    """Return code for an output array whose unwritten elements will stand out."""
    return f'np.full({shape}, {unwritten if "float" in buffer.dtype else 91}, "{buffer.dtype}")'


def unpacked(text: str, dtype: str) -> str:
    return f'unpack({text!r}, "{dtype}")'


def tolerance_of(kernel: Kernel) -> str:
    """Return the kernel's tolerance as arguments of NumPy's `assert_allclose`."""
    return f"rtol={kernel.tolerance.relative:.3g}, atol={kernel.tolerance.absolute:.3g}"


def _as_input(whole: str, buffer: Buffer) -> str:
    scaled = f"({whole} / {buffer.values.divisor})" if buffer.values.divisor > 1 else whole
    return (
        f'{scaled}.astype("{buffer.dtype}")'
        if buffer.shape
        else f'np.array({scaled}).astype("{buffer.dtype}")'
    )
