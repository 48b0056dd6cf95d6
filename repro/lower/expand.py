"""Letting TVM choose the schedule: `apply_dlight` and `sample_design_space`."""

from typing import Any

from repro.lower.ir import Node
from repro.lower.plan import Unsupported


def expand(function: Node, step: dict[str, Any], target: Node) -> list[dict[str, Any]]:
    """The primitives that TVM's own rules choose for the unscheduled `function`."""
    raise Unsupported(f"{step['op']} is not available")
