"""A TOPI operator that goes wrong."""

import functools
import inspect
from typing import Any

from tvm import topi


def average_counts_padding() -> None:
    stock = topi.nn.pool2d

    @functools.wraps(stock)
    def pool2d(*positional: Any, **named: Any) -> Any:
        arguments = inspect.signature(stock).bind(*positional, **named).arguments
        return stock(**{**arguments, "count_include_pad": True})

    topi.nn.pool2d = pool2d
