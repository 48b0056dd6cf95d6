"""CUDA as TVM prints it. This needs only the standard library."""

_KERNEL = 'extern "C" __global__'


def in_fixed_order(source: str) -> str:
    """Sort a module's kernels, which TVM prints in varying order. The result is for comparing only."""
    prelude, *parts = source.split(_KERNEL)
    ordered = sorted((f"{part.rstrip()}\n" for part in parts), key=lambda part: ("{" in part, part))
    return _KERNEL.join([prelude, *ordered])
