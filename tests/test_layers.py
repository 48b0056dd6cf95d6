"""What import-linter cannot see of the layers."""

import ast
from pathlib import Path

import repro
from repro.devices.registry import KINDS
from repro.model.settings import TARGET_CHOICES

SOURCE = Path(repro.__file__).parent
NAMES = KINDS.keys() - set(TARGET_CHOICES)  # any code may ask what a case's target is


def test_no_code_above_the_devices_tests_a_devices_name():
    comparisons = [
        (path, node)
        for path in SOURCE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Compare | ast.MatchValue) and path.parent.name != "devices"
    ]
    assert comparisons
    assert not [
        f"{path}:{node.lineno}"
        for path, node in comparisons
        if any(isinstance(part, ast.Constant) and part.value in NAMES for part in ast.walk(node))
    ]
