"""Letting xdist send the command line to workers that have a checkout of their own.

For a gateway with another machine or folder, xdist raises on each argument that is an existing path, unless
it copies that path there with the deprecated --rsyncdir.
"""

import dataclasses
import os
from pathlib import Path
from typing import Any

import pytest

# pytest takes this out of a path as text. To the file system, and so to xdist, such a path does not exist.
_DETOUR = ".on-the-worker/.."


def make_arguments_portable(config: pytest.Config, gateways: list[Any]) -> None:
    """Changes nothing in a session that xdist would have started."""
    is_elsewhere = any(gateway.chdir or not gateway.popen for gateway in gateways)
    if not is_elsewhere or config.getoption("rsyncdir", None) or config.getini("rsyncdirs"):
        return
    here, words = config.invocation_params.dir, []
    for word in map(os.fspath, config.invocation_params.args):
        path, mark, test = word.partition("::")
        if not os.path.exists(path):
            words.append(word)
        elif word in config.option.file_or_dir:
            words.append(f"{_on_the_worker(here / path, here)}{mark}{test}")
        elif words and words[-1].startswith("-"):  # an option's value
            words[-1] += f"={word}" if words[-1].startswith("--") else word
        else:
            words.append(word)
    config.invocation_params = dataclasses.replace(config.invocation_params, args=tuple(words))


def _on_the_worker(path: Path, here: Path) -> str:
    """The worker's folder stands for this one. A path outside it is the same path there."""
    return f"{_DETOUR}/{path.relative_to(here)}" if path.is_relative_to(here) else f"/{_DETOUR}{path}"
