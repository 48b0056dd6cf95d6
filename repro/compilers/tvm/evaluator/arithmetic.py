"""The arithmetic that the translated code calls. Floats are doubles, and UNSET propagates."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from repro.compilers.tvm.evaluator.machine import UNSET
from repro.model.tir_operators import truncdiv, truncmod  # noqa: F401 (the translated code calls them)


def least(a: Any, b: Any) -> Any:
    return a if a < b or a != a else b


def greatest(a: Any, b: Any) -> Any:
    return a if a > b or a != a else b


def divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def wrap(value: Any, lowest: int, count: int) -> Any:
    """Return the value wrapped into an integer type that has `count` values from `lowest` on."""
    return (int(value) - lowest) % count + lowest if math.isfinite(value) else UNSET


def _of_numpy(name: str) -> Callable[..., float]:
    """Return NumPy's function on doubles. Like a GPU it gives infinity or NaN where `math` would raise."""
    return lambda *operands: float(getattr(np, name)(*map(float, operands)))


_SAME_NAME = (
    "exp exp2 log log2 log10 log1p sqrt sin cos tan sinh cosh tanh floor ceil trunc rint fabs fmod hypot"
    " copysign isnan isinf isfinite"
)
_INVERTED = ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: _of_numpy(name) for name in _SAME_NAME.split()},
    **{f"a{name}": _of_numpy(f"arc{name}") for name in _INVERTED},
    **dict.fromkeys(("round", "nearbyint"), _of_numpy("rint")),
    "pow": _of_numpy("power"),
    "erf": math.erf,
    "fma": lambda a, b, c: a * b + c,
    "rsqrt": lambda x: divide(1, FUNCTIONS["sqrt"](x)),
    "sigmoid": lambda x: 1 / (1 + FUNCTIONS["exp"](-x)),
}
