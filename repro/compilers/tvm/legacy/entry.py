"""The script that the old interpreter runs: it answers a `repro.isolate.worker.Worker` until that ends."""

from __future__ import annotations

import importlib
import importlib.util
import json
import os
import resource
import runpy
import sys
from multiprocessing.connection import Connection
from pathlib import Path

_PACKAGE = "repro_legacy"


def main(channel_descriptor: int, parent_pipe: int) -> None:
    here = Path(__file__).resolve().parent
    sys.path[:] = [folder for folder in sys.path if Path(folder).resolve() != here]
    runpy.run_path(str(here.parents[2] / "isolate/parent_death.py"))["die_with"](parent_pipe)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.set_inheritable(channel_descriptor, False)
    spec = importlib.util.spec_from_file_location(_PACKAGE, here / "__init__.py")
    assert spec is not None
    sys.modules[_PACKAGE] = importlib.util.module_from_spec(spec)
    answer = importlib.import_module(f"{_PACKAGE}.service").answer
    channel = Connection(channel_descriptor)
    while True:
        channel.send_bytes(json.dumps(answer(json.loads(channel.recv_bytes()))).encode())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
