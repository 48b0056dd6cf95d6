"""A set of hosts and pools that are made on first use, and closed together."""

import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from repro.isolate.host import Host
from repro.isolate.messages import Reply, Request
from repro.isolate.pool import Pool
from repro.isolate.worker import START_SECONDS, WorkerLost
from repro.model.errors import HarnessError

T = TypeVar("T")


class Fleet:
    """Makes each key's host, pool or value once, however many threads ask, and none after `close`.

    Its processes keep their temporary files in `folder`.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.closed = threading.Event()
        self._lock = threading.Lock()
        self._made: dict[Hashable, Any] = {}
        self._making: dict[Hashable, threading.Lock] = {}
        self._closing: list[Host | Pool] = []

    def host(
        self,
        key: Hashable,
        preload: Sequence[str],
        environment: Mapping[str, str],
        setup: str | None = None,
        python: str | None = None,
    ) -> Host:
        environment = {**environment, "TMPDIR": str(self.folder)}
        return self.once(("host", key), lambda: Host(preload, setup, python, environment))

    def pool(
        self,
        key: Hashable,
        host: Host,
        start: str,
        size: int,
        lifetime: int,
        warm_up: Request[Any] | None = None,
    ) -> Pool:
        return self.once(("pool", key), lambda: Pool(host, start, size, lifetime, warm_up))

    def fact(self, pool: Pool, request: Request[Reply]) -> Reply:
        """Return the reply to a request whose answer never changes. It is asked once, in a new process."""

        def ask() -> Reply:
            try:
                return pool.ask(request, START_SECONDS, fresh=True)
            except WorkerLost as lost:
                raise HarnessError(f"{request.handler} ended with {lost.cause}: {lost.log}") from None

        return self.once(request, ask)

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """Return the value for `key`, calling `make` only the first time."""
        with self._lock:
            making = self._making.setdefault(key, threading.Lock())
        with making:
            if key not in self._made:
                made = make()
                with self._lock:
                    if self.closed.is_set():
                        raise HarnessError("the harness is shutting down")
                    if isinstance(made, Host | Pool):
                        self._closing.append(made)
                    self._made[key] = made
            result: T = self._made[key]
            return result

    def close(self) -> None:
        with self._lock:
            self.closed.set()
            closing, self._closing = self._closing, []
        for part in sorted(closing, key=lambda part: isinstance(part, Pool)):
            part.close()
