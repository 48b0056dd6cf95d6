"""CUDA as TVM prints it. This needs only the standard library."""

_KERNEL = 'extern "C" __global__'


def in_fixed_order(source: str) -> str:
    """For comparing, not for compiling: TVM prints a module's kernels in an order that varies."""
    prelude, *parts = source.split(_KERNEL)
    ordered = sorted((f"{part.rstrip()}\n" for part in parts), key=lambda part: ("{" in part, part))
    return _KERNEL.join([prelude, *ordered])
