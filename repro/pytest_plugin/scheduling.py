"""Dealing a campaign's shares to xdist's workers, one each."""

import re
from typing import Any

import pytest

SHARE_ID = "share{}"
_SHARE = re.compile(rf"::.*[\[-]{SHARE_ID.format('[0-9]+')}[\]-]")


def campaign_scheduler(config: pytest.Config, log: Any) -> Any:
    """Any of xdist's own may give a worker two shares, and leave another idle.

    Other tests stay together as --dist asks. None for `each`, where every worker runs the one fuzz test.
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
