"""A CUDA code generator that goes wrong, by TVM's own hook for editing the source that it has printed."""

import re
from collections.abc import Callable
from typing import Any

import tvm

_FIRST_KERNEL = 'extern "C" __global__'


def _substitute(pattern: str, replacement: str | Callable[[re.Match[str]], str]) -> None:
    """In the kernels alone: the prelude is fixed text, which no printing function makes."""

    def edit(source: str, target: Any) -> str:
        prelude, start, kernels = str(source).partition(_FIRST_KERNEL)
        return prelude + start + re.sub(pattern, replacement, kernels)

    tvm.register_global_func("tvm_callback_cuda_postproc", edit, override=True)


def shared_loses_alignment() -> None:
    _substitute(r"(?<!extern )__shared__ alignas\(\d+\)", "__shared__")


def three_lanes_built_as_four() -> None:
    _substitute(r"\b(make_[a-z]+)3\(", r"\g<1>4(")


def upper_lanes_swapped() -> None:
    _substitute(r"\b(__\d+)\.z = (.*;\s+)\1\.w = ", r"\1.w = \2\1.z = ")


def constants_lose_digits() -> None:
    def shorten(literal: re.Match[str]) -> str:
        exact = float.fromhex(literal[1])
        printed = f"{exact:.2e}"
        return literal[0] if float(printed) == exact else f"{printed}f"

    _substitute(r"\b(0x[0-9a-f.]+p[-+]\d+)f", shorten)


def int8_is_unsigned() -> None:
    _substitute(r"\bsigned char\b", "unsigned char")


def pair_stored_at_last_lane() -> None:
    _substitute(r"(?m)^(\s*\*\((?:float|int|half)2\*\)\(.*?)\) = ", r"\1 + 1) = ")
