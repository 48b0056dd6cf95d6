"""The main script of a host process, in any interpreter.

It makes `repro` importable without putting its folder on sys.path, where our TVM might shadow that
interpreter's own. Spawned workers run it again under another name, and get the same.
"""

import importlib.util
import sys
from pathlib import Path


def _register_package() -> None:
    here = Path(__file__).resolve().parent
    sys.path[:] = [folder for folder in sys.path if Path(folder).resolve() != here]
    spec = importlib.util.spec_from_file_location("repro", here.parent / "__init__.py")
    assert spec is not None and spec.loader is not None
    sys.modules["repro"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["repro"])


if __name__ in ("__main__", "__mp_main__") and "repro" not in sys.modules:
    _register_package()
    # TVM imports PyTorch where it finds it, which takes seconds and initialises CUDA.
    sys.modules["torch"] = None  # type: ignore[assignment]

if __name__ == "__main__":
    from repro.isolate.hosting import main

    main(*map(int, sys.argv[1:]))
