"""The controller's side of a campaign under pytest."""

import threading
from collections.abc import Callable
from pathlib import Path

import pytest

from generators.families import load_families
from repro.campaign.events import Found
from repro.campaign.ledger import RUNS, Ledger, latest_run_folder, new_run_folder
from repro.campaign.planning import new_plan, resumed_plan
from repro.campaign.summary import Summary
from repro.testing.messages import Assignment, Goodbye, Hello, Learn, Receipt, Stop, decode_request, encode

_SHORT_CASES = 24
_SHORT_SHRINK_SECONDS = 5.0
_SHORT_FAMILIES = ("tiled", "pooling")  # the others need a campaign's time to examine what they find

Send = Callable[[bytes], None]


class Coordinator:
    def __init__(self, config: pytest.Config, is_campaign: bool) -> None:
        self.error: str | None = None
        self._ledger = _open_ledger(config, is_campaign)
        self._lock = threading.RLock()
        self._listeners: dict[int, Send] = {}
        self._new: dict[int, list[tuple[str, str]]] = {}
        self._left_open = list(self._ledger.tally.open_failures.values())
        self._streams = 0

    def hear(self, sender: int, message: bytes, send: Send) -> None:
        request = decode_request(message)
        with self._lock:
            if isinstance(request, Hello):
                self._assign(sender, send)
            elif isinstance(request, Goodbye):
                self.error = self.error or request.error
                self._listeners.pop(sender, None)
                send(encode(Receipt(self._new.pop(sender, []))))
            else:
                try:
                    stored = self._ledger.take(request)
                except OSError as error:
                    self.error = f"{error.filename}: {error.strerror}"
                    self._tell_all(encode(Stop(self.error)))
                    return
                if isinstance(request, Found) and stored is not None:
                    self._ledger.known.append(request.record)
                    self._tell_all(encode(Learn(request.record)))
                    if stored.is_new:
                        self._new.setdefault(sender, []).append((stored.signature, stored.path))

    def close(self, error: str | None) -> Summary | None:
        self.error = self.error or error
        try:
            return self._ledger.close(self.error)
        except OSError as failure:
            self.error = self.error or f"{failure.filename}: {failure.strerror}"
            return None

    def _assign(self, sender: int, send: Send) -> None:
        self._listeners[sender] = send
        self._streams += 1
        left_open, self._left_open = self._left_open, []
        send(encode(Assignment(self._ledger.remaining(), str(self._streams), self._ledger.known, left_open)))

    def _tell_all(self, message: bytes) -> None:
        for send in self._listeners.values():
            send(message)


def _open_ledger(config: pytest.Config, is_campaign: bool) -> Ledger:
    def folder(option: str) -> Path | None:
        given = config.getoption(option)
        return config.invocation_params.dir / given if given else None

    store, out = folder("fuzz_store"), folder("fuzz_out")
    seed, families, minutes = (config.getoption(f"fuzz_{name}") for name in ("seed", "family", "minutes"))
    if config.getoption("fuzz_resume"):
        out = out or latest_run_folder(config.rootpath / RUNS)
        plan, earlier_store = resumed_plan(out, None, minutes, None)
        return Ledger(plan, store or earlier_store, out, resume=True)
    load_families(families)
    store, out = (
        store or config.rootpath / "suites/regressions",
        out or new_run_folder(config.rootpath / RUNS),
    )
    if is_campaign:
        return Ledger(new_plan(seed, families, None, minutes, None), store, out)
    plan = new_plan(seed, families or _SHORT_FAMILIES, _SHORT_CASES, None, _SHORT_SHRINK_SECONDS)
    return Ledger(plan, out / "cases", out, also_known=store)
