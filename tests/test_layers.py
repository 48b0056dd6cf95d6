"""What import-linter cannot see of the layers."""

import ast
from pathlib import Path

import repro
from repro.devices.registry import KINDS
from repro.model.settings import TARGET_CHOICES

SOURCE = Path(repro.__file__).parent
TESTS = Path(__file__).parent
NAMES = KINDS.keys() - set(TARGET_CHOICES)  # any code may ask what a case's target is


def test_no_code_above_the_devices_tests_a_devices_name():
    comparisons = [
        (path, node)
        for path in SOURCE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Compare | ast.MatchValue) and "devices" not in path.parts
    ]
    assert comparisons
    assert not [
        f"{path}:{node.lineno}"
        for path, node in comparisons
        if any(isinstance(part, ast.Constant) and part.value in NAMES for part in ast.walk(node))
    ]


def test_only_its_own_folder_and_the_metaschedule_adapter_import_tvm():
    def imports_tvm(node):
        names = (
            [node.module or ""] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
        )
        return any(name.partition(".")[0] in ("tvm", "tvm_ffi") for name in names)

    importing = {
        path.relative_to(SOURCE).parts[0]
        for path in SOURCE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Import | ast.ImportFrom) and imports_tvm(node)
    }
    assert importing == {"compilers", "metaschedule"}


def test_the_tests_mirror_the_packages():
    packages = {path.parent.name for path in SOURCE.glob("*/__init__.py")}
    folders = {path.parts[0] for path in (each.relative_to(TESTS) for each in TESTS.glob("*/**/test_*.py"))}
    assert folders == packages | {"generators"}
