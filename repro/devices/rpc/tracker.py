"""Finding a server: at the address that was given, behind TVM's proxy, or through TVM's tracker."""

import contextlib
import json
import re
import struct
import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

import msgspec

from repro.devices.rpc.link import Dropped, Link, LinkError
from repro.model.errors import InputError
from repro.model.settings import host_and_port

T = TypeVar("T")
_MAGIC = 0x2F271
_REQUEST, _SUMMARY = 4, 6
_PRIORITY = 1  # a tuner's usual one
_PROXY = re.compile(r"proxy\[(.*)\]")  # a proxy registers once, with the keys of all its servers


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    key: str = ""  # from a tracker it is good for one connection


@dataclass(frozen=True)
class _Summary:
    server_info: list[dict[str, Any]]
    queue_info: dict[str, dict[str, int]]


@dataclass(unsafe_hash=True)
class Address:
    """The HOST:PORT of a server, a proxy or a tracker, and its servers' key. Its methods raise LinkError.

    With a key it is taken for a tracker's, until the other end hangs up on a tracker's greeting.
    """

    where: str
    key: str | None = None
    is_tracker: bool = field(init=False, compare=False)

    def __post_init__(self) -> None:
        if self.key and self.key.split() != [self.key]:  # a server would read the rest as options
            raise InputError(f"an RPC key cannot hold white space, as {self.key[:80]!r} does")
        self.is_tracker = self.key is not None

    def __str__(self) -> str:
        return self.where if self.key is None else f"{self.key} at {self.where}"

    def count_servers(self, seconds: float) -> int:
        """Return the number of servers, at least one. Behind a proxy, a tracker counts only the free ones."""
        with self._tracker(seconds, None) as tracker:
            return 1 if tracker is None else self._count(tracker)

    def next_server(self, seconds: float, stop: threading.Event | None = None) -> Server:
        """Return the server to connect to. With a tracker, wait up to `seconds` until one is free."""
        with self._tracker(seconds, stop) as tracker:
            if tracker is None:
                return Server(*host_and_port(self.where), self.key or "")
            self._count(tracker)  # a request for an unknown key would only wait
            tracker.remedy = (
                f"no server with the key {self.key!r} came free; restart them if nobody uses them"
            )
            return Server(*_ask(tracker, [_REQUEST, self.key, "", _PRIORITY], tuple[str, int, str]))

    @contextlib.contextmanager
    def _tracker(self, seconds: float, stop: threading.Event | None) -> Iterator[Link | None]:
        """Yield a link to the tracker, or None if this is not a tracker's address."""
        if not self.is_tracker:
            yield None
            return
        with contextlib.closing(Link("the RPC tracker", *host_and_port(self.where), seconds, stop)) as link:
            link.remedy = "check that it is a tracker, a proxy, or a server that has no other client"
            try:
                link.send(struct.pack("<i", _MAGIC))
                if link.receive_number() != _MAGIC:
                    raise link.garbled()
            except Dropped:
                self.is_tracker = False
            yield link if self.is_tracker else None

    def _count(self, tracker: Link) -> int:
        summary, key = _ask(tracker, [_SUMMARY], _Summary), str(self.key)
        listed = [str(each.get("key")).removeprefix("server:") for each in summary.server_info]
        proxies = [found[1].split(",") for name in listed if (found := _PROXY.fullmatch(name))]
        counts = Counter(name for name in listed if not _PROXY.fullmatch(name))
        counts.update(name for names in proxies for name in names)
        if key not in counts:
            others = ", ".join(map(repr, sorted(counts))) or "none"
            raise LinkError(
                f"{tracker.peer} has no server with the key {self.key!r} (its keys: {others})",
                "start one on the remote device, with the server's --tracker and --key",
            )
        if any(key in names for names in proxies):
            return max(counts[key], summary.queue_info.get(key, {}).get("free", 0))
        return counts[key]


def _ask(tracker: Link, question: list[object], answer: type[T]) -> T:
    tracker.send_text(json.dumps(question))
    try:
        _, content = msgspec.json.decode(tracker.receive_text(), type=tuple[int, Any])
        return msgspec.convert(content, answer)
    except msgspec.DecodeError:
        raise tracker.garbled() from None
