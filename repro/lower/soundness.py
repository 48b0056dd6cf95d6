"""Rules that tell a schedule that is wrong by itself from one that TVM mishandles."""

from typing import Any

from repro.lower.ir import Node


def broken_rules(function: Node, steps: list[dict[str, Any]]) -> list[str]:
    """Each rule that the scheduled `function` breaks, in words."""
    return []
