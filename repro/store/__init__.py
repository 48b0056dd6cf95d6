"""Case files on disk: writing them safely, and finding duplicates among them. It runs nothing."""

from pathlib import Path

DEFAULT_STORE = Path("suites/regressions")
HEALTHY = Path("suites/healthy")
