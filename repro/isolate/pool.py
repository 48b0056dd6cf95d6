"""A pool of warm workers, each replaced when a call may have left it unfit for the next."""

import threading
from collections.abc import Callable
from typing import Any

import msgspec

from repro.isolate.host import Host
from repro.isolate.messages import Reply, Request
from repro.isolate.worker import START_SECONDS, Worker, WorkerKilled, WorkerLost
from repro.model.errors import HarnessError, InputError

_HANDLE = "repro.isolate.serving:handle"
_ATTEMPTS = 3  # for work whose worker was killed from outside, which is no fault of the work


class Pool:
    """Up to `size` workers of one host and start method. Any thread may call, and waits for a free one.

    A worker is retired when its call raises, when `retire_if` holds for its result, or after `lifetime`
    calls, which bounds any leak. With `warm_up`, all workers are started ahead of need and handle that
    request first.
    """

    def __init__(
        self, host: Host, method: str, size: int, lifetime: int, warm_up: Request[Any] | None = None
    ) -> None:
        self._host, self._method, self._warm_up = host, method, warm_up
        self._size, self._lifetime = size, lifetime
        self._changed = threading.Condition()
        self._idle: list[Worker] = []
        self._count = 0  # idle, busy or starting
        self._starts_ahead = warm_up is not None

    def ask(
        self,
        request: Request[Reply],
        deadline: float,
        *,
        fresh: bool = False,
        retire_if: Callable[[Reply], bool] | None = None,
    ) -> Reply:
        """Return the request's typed reply. Raise WorkerLost if the work crashes or hangs the worker."""

        def typed(result: Any) -> Reply:
            reply: Reply = msgspec.convert(result, request.reply_type())
            return reply

        def must_retire(result: Any) -> bool:
            return retire_if is not None and retire_if(typed(result))

        return typed(self.call(_HANDLE, deadline, fresh=fresh, retire_if=must_retire, **_envelope(request)))

    def call(
        self,
        function: str,
        deadline: float,
        *,
        fresh: bool = False,
        retire_if: Callable[[Any], bool] = lambda result: False,
        **arguments: Any,
    ) -> Any:
        """Call "module:function" with plain data. `fresh` uses a process that runs nothing else."""
        attempts = 0
        while True:
            try:
                if fresh:
                    return self._call_fresh(function, deadline, arguments)
                return self._call_warm(function, deadline, retire_if, arguments)
            except WorkerKilled:
                self.close()  # the idle workers may have been killed too
                attempts += 1
                if attempts == _ATTEMPTS:
                    raise

    def start_ahead(self) -> None:
        """Start warming up the missing workers in the background. Each warm call does this too."""
        with self._changed:
            while self._starts_ahead and self._count < self._size:
                self._count += 1
                threading.Thread(target=self._start_standby, daemon=True).start()

    def close(self) -> None:
        with self._changed:
            idle, self._idle = self._idle, []
        for worker in idle:
            self._give_back(worker, keep=False)

    def _call_fresh(self, function: str, deadline: float, arguments: dict[str, Any]) -> Any:
        worker = self._host.start(self._method)
        try:
            return worker.call(function, deadline, **arguments)
        finally:
            worker.close()

    def _call_warm(
        self, function: str, deadline: float, retire_if: Callable[[Any], bool], arguments: dict[str, Any]
    ) -> Any:
        worker, keep = self._take(), False
        try:
            result = worker.call(function, deadline, **arguments)
            keep = not retire_if(result) and worker.calls < self._lifetime
            return result
        finally:
            self._give_back(worker, keep)

    def _take(self) -> Worker:
        with self._changed:
            while True:
                self.start_ahead()
                if self._idle:
                    return self._idle.pop()  # the one used last, so that standbys stay idle
                if self._count < self._size:
                    self._count += 1
                    break
                self._changed.wait()
        try:
            return self._host.start(self._method)
        except BaseException:
            self._give_back(None, keep=False)
            raise

    def _start_standby(self) -> None:
        worker, keep = None, False
        try:
            worker = self._host.start(self._method)
            assert self._warm_up is not None
            worker.call(_HANDLE, START_SECONDS, **_envelope(self._warm_up))
            keep = True
        except (HarnessError, InputError, WorkerLost, OSError):
            self._starts_ahead = False  # the next caller starts its own, and so sees the cause
        finally:
            self._give_back(worker, keep)

    def _give_back(self, worker: Worker | None, keep: bool) -> None:
        if worker is not None and not keep:
            worker.close()
        with self._changed:
            if worker is not None and keep:
                self._idle.append(worker)
            else:
                self._count -= 1
            self._changed.notify()


def _envelope(request: Request[Any]) -> dict[str, Any]:
    return {"kind": f"{type(request).__module__}:{type(request).__name__}", "fields": request}
