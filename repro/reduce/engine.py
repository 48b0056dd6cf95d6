"""A greedy reducer for any hashable value. It knows a predicate and an order, and nothing of kernels.

A pass is a function from the best value so far to the edits worth trying on it, the most promising first. The
reducer makes each edit, repairs the result, and keeps it if it is strictly smaller and the predicate holds.
After each success it calls the pass again on the new value.

A pass must be deterministic, and must yield a finite number of edits. It must not change the value that it is
given, and neither may an edit, because edits are made on several threads at once. It must give one idea the
same key from one value to the next, and different ideas different keys, because a key that has failed is
skipped by every pass until the next round. An edit must return a value, since an exception ends the search.

A pass need not check that its values are valid, smaller or new: the reducer discards those that are not, and
asks the predicate once for each value. The search ends because every success makes the value smaller.
"""

import contextlib
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Generic

from repro.isolate.threads import cancelling_pool
from repro.model.edit import Edit, Pass, T


@dataclass(frozen=True)
class Problem(Generic[T]):
    holds: Callable[[T], bool]  # expensive: asked once for each value, and only of simpler ones
    order: Callable[[T], Any]  # a sort key: smaller is simpler
    repair: Callable[[T], T | None] = lambda value: value  # cheap: None for a hopeless candidate


class _OutOfTime(Exception):
    pass


class Reducer(Generic[T]):
    """Runs passes on `best`. Edits are accepted in order, so the result does not depend on `jobs`."""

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
        """Reduce until no edit helps, and return True; or until the time is up, and return False.

        A tier of passes runs only when a whole round of each earlier tier has found nothing.
        """
        self._deadline = time.monotonic() + seconds
        with contextlib.suppress(_OutOfTime), cancelling_pool(self._jobs) as threads:
            while any(self._round(passes, threads) for passes in tiers):
                pass
            return True
        return False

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
        """Return the result of the first edit that succeeds, trying later ones ahead of their turn."""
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
            is_decided = any(f.done() and (f.exception() or f.result() is not None) for _, f in queue)
            if len(running) < self._jobs and not is_decided and (edit := next(untried, None)):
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
        """Return `ask(value)`, which is computed only once even if several threads want it."""
        mine: Future[Any] = Future()
        with self._lock:
            answer = answers.setdefault(value, mine)
        if answer is mine:
            try:
                mine.set_result(ask(value))
            except BaseException as error:
                mine.set_exception(error)
        return answer.result()
