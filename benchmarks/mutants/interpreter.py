"""An executable that is this interpreter, except that importing tvm applies a mutation."""

import os
import shlex
import sys
from pathlib import Path

from .catalogue import MUTANTS

_HERE = Path(__file__).resolve().parent


def interpreter_for(name: str, folder: Path) -> Path:
    """Write the executable, and a folder beside it, into `folder`. It uses this package where it lies now.

    The mutation travels in PYTHONPATH, so forked and spawned children have it, and `-I`, `-E` or `-S` would
    lose it: the executable refuses those.
    """
    if name not in MUTANTS:
        raise ValueError(f"{name!r} is no mutant: choose from {', '.join(MUTANTS)}")
    site = folder.resolve() / f"{name}.site"
    if os.pathsep in str(site):
        raise ValueError(f"a folder on PYTHONPATH cannot have {os.pathsep!r} in its path")
    site.mkdir(parents=True, exist_ok=True)
    (site / "sitecustomize.py").write_text(
        f"{(_HERE / 'startup.py').read_text()}\n\ninstall({name!r}, {str(_HERE)!r})\n"
    )
    executable = site.with_name(f"python-{name}")
    executable.write_text(
        f"""#!/bin/sh
for option in "$@"; do
    case $option in
        -[cmWX]* | [!-]*) break ;;
        -*[IES]*) echo "$0: $option would leave the mutation out" >&2; exit 2 ;;
    esac
done
export PYTHONPATH={shlex.quote(str(site))}"${{PYTHONPATH:+:$PYTHONPATH}}"
exec {shlex.quote(sys.executable)} "$@"
"""
    )
    executable.chmod(0o755)
    return executable
