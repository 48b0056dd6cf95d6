"""The stored cases and examples that come with kernel-repro, in a wheel as in a checkout."""

import os
from pathlib import Path

from repro.store.files import make_folder, write_file

_PACKAGE = Path(__file__).parents[1]
# pyproject.toml packs the two folders there. In a checkout they lie beside the package.
SHIPPED = _PACKAGE / "_shipped" if (_PACKAGE / "_shipped").is_dir() else _PACKAGE.parent
_PATTERNS = ("suites/*.py", "suites/*/*.repro.json", "examples/*.py", "examples/*.yml")


def copy_shipped(project: Path) -> tuple[list[Path], list[Path]]:
    """Copy the shipped files into `project`. Return those added, and those that it had, which stay."""
    make_folder(project)
    added, kept = [], []
    for source in sorted(path for pattern in _PATTERNS for path in SHIPPED.glob(pattern)):
        copy = project / source.relative_to(SHIPPED)
        if os.path.lexists(copy):
            kept.append(copy)
        else:
            write_file(copy, source.read_text(encoding="utf-8"), is_ours=lambda path: False)
            added.append(copy)
    return added, kept
