"""Case files on disk: writing them safely, dedup, marks, and keeping their expectations up to date."""

from pathlib import Path

DEFAULT_STORE = Path("suites/regressions")
HEALTHY = Path("suites/healthy")
