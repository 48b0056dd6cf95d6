"""Running under xdist: one share of a campaign for each worker, and arguments for remote workers."""

import dataclasses
import os
import re
from pathlib import Path
from typing import Any

import pytest

SHARE_ID = "share{}"
_SHARE = re.compile(rf"::.*[\[-]{SHARE_ID.format('[0-9]+')}[\]-]")


def campaign_scheduler(config: pytest.Config, log: Any) -> Any:
    """Return a scheduler that gives each worker one share. xdist's own may give one two, and another none.

    Other tests stay together as --dist asks. It is None for `each`, where every worker runs the one fuzz
    test.
    """
    from xdist import scheduler

    mode = config.getvalue("dist")
    if mode == "each":
        return None
    grouping = {"loadfile": scheduler.LoadFileScheduling, "loadscope": scheduler.LoadScopeScheduling}
    base: Any = grouping.get(mode, scheduler.LoadGroupScheduling)

    class SharesFirst(base):  # type: ignore[misc]
        """Each worker's first unit of work is dealt singly."""

        def _split_scope(self, nodeid: str) -> str:
            return nodeid if _SHARE.search(nodeid) else str(super()._split_scope(nodeid))

        def _assign_work_unit(self, node: Any) -> None:
            if share := next(filter(_SHARE.search, self.workqueue), None):
                self.workqueue.move_to_end(share, last=False)
            super()._assign_work_unit(node)

    return SharesFirst(config, log)


# pytest takes this out of a path as text. To the file system, and so to xdist, such a path does not exist.
_DETOUR = ".on-the-worker/.."


def make_arguments_portable(config: pytest.Config, gateways: list[Any]) -> None:
    """Rewrite the path arguments for workers that have a checkout of their own.

    For such a gateway, xdist raises on each argument that is an existing path, unless the deprecated
    --rsyncdir copies it there. A session that xdist would have started is not changed.
    """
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
    """Return the path relative to the worker's folder if it is under `here`, and else absolute."""
    return f"{_DETOUR}/{path.relative_to(here)}" if path.is_relative_to(here) else f"/{_DETOUR}{path}"
