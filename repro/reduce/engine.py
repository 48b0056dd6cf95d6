"""A greedy reducer for any hashable value. It knows a predicate and an order, and nothing of kernels."""

import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Generic

from repro.model.edit import Edit, Pass, T


@dataclass(frozen=True)
class Problem(Generic[T]):
    holds: Callable[[T], bool]  # expensive: asked once for each value, and only of simpler ones
    order: Callable[[T], Any]  # a sort key: smaller is simpler
    repair: Callable[[T], T | None] = lambda value: value  # cheap: None for a hopeless candidate


class _OutOfTime(Exception):
    pass


class Reducer(Generic[T]):
    """Extra `jobs` only look ahead: edits are accepted in order, so the result does not depend on them."""

    def __init__(
        self, problem: Problem[T], start: T, jobs: int = 1, on_improved: Callable[[T], None] | None = None
    ) -> None:
        self.best = start
        self._problem, self._jobs, self._on_improved = problem, jobs, on_improved
        self._repaired: dict[T, Future[T | None]] = {}
        self._held: dict[T, Future[bool]] = {}
        self._lock = threading.Lock()
        self._deadline = 0.0

    def run(self, tiers: Sequence[Sequence[Pass[T]]], seconds: float) -> bool:
        """Whether no edit is left that helps. A tier runs only when those before it have nothing to give."""
        self._deadline = time.monotonic() + seconds
        threads = ThreadPoolExecutor(self._jobs)
        try:
            while any(self._round(passes, threads) for passes in tiers):
                pass
        except _OutOfTime:
            return False
        finally:
            threads.shutdown(wait=False, cancel_futures=True)  # a candidate may hang until its own deadline
        return True

    def _round(self, passes: Sequence[Pass[T]], threads: ThreadPoolExecutor) -> bool:
        before = self.best
        tried: set[Hashable] = set()
        for propose in passes:
            while (found := self._first_success(iter(propose(self.best)), tried, threads)) is not None:
                self.best = found
                if self._on_improved is not None:
                    self._on_improved(found)
        return self.best is not before

    def _first_success(
        self, edits: Iterator[Edit[T]], tried: set[Hashable], threads: ThreadPoolExecutor
    ) -> T | None:
        bound = self._problem.order(self.best)
        queue: deque[tuple[Hashable, Future[T | None]]] = deque()
        untried = (edit for edit in edits if edit.key not in tried)
        while True:
            while queue and queue[0][1].done():
                key, future = queue.popleft()
                if (found := future.result()) is not None:
                    for _, stale in queue:
                        stale.cancel()
                    return found
                tried.add(key)
            if (left := self._deadline - time.monotonic()) <= 0:
                raise _OutOfTime
            running = [future for _, future in queue if not future.done()]
            settled = any(f.done() and (f.exception() or f.result() is not None) for _, f in queue)
            if len(running) < self._jobs and not settled and (edit := next(untried, None)):
                queue.append((edit.key, threads.submit(self._attempt, edit, bound)))
            elif not queue:
                return None
            elif not queue[0][1].done():
                wait(running, min(left, threading.TIMEOUT_MAX), FIRST_COMPLETED)

    def _attempt(self, edit: Edit[T], bound: Any) -> T | None:
        candidate = self._once(self._repaired, self._problem.repair, edit.make())
        if candidate is None or not self._problem.order(candidate) < bound:
            return None
        return candidate if self._once(self._held, self._problem.holds, candidate) else None

    def _once(self, answers: dict[T, Future[Any]], ask: Callable[[T], Any], value: T) -> Any:
        mine: Future[Any] = Future()
        with self._lock:
            answer = answers.setdefault(value, mine)
        if answer is mine:
            try:
                mine.set_result(ask(value))
            except BaseException as error:
                mine.set_exception(error)
        return answer.result()
