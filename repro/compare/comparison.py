"""A comparison from start to end: run the cases on both builds, dedup the changes, and write the pages."""

import datetime
import itertools
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path

from msgspec.structs import replace

from generators.drawing import draw_forever, hypothesis_home, quick_thread_switches
from generators.families import load_families
from repro.check.recovery import twice
from repro.compare.builds import Builds, describe_build
from repro.compare.dedup import Deduplicator
from repro.compare.differential import Change, Compared, Differential
from repro.compare.pages import Pages
from repro.compare.summary import RESULTS_IN_WORDS, Comparison, Entry
from repro.isolate.threads import cancelling_pool
from repro.model.case import Case
from repro.model.errors import CaseError, HarnessError, InputError
from repro.model.plan import Plan
from repro.model.record import Record

_KEPT_CHANGES = 2000  # per direction; each holds its kernel, and a broken build changes every case
_REASON_LENGTH = 200
_MOST_UNCHECKED = 0.1  # the share of the cases that a green run may leave unchecked


class Comparer:
    """Runs one comparison. No single case can end it, and if it ends early its pages say why."""

    def __init__(
        self,
        builds: Builds,
        plan: Plan,
        stored: Mapping[Path, Record],
        pages: Pages,
        tell: Callable[[str], None],
        damaged: Mapping[Path, str],
    ) -> None:
        self._builds, self._plan, self._stored, self._pages, self._tell = builds, plan, stored, pages, tell
        self._started = time.monotonic()
        self._differential = Differential(builds)
        self._deduplicator = Deduplicator(builds, plan.shrink_seconds, tell)
        self._results: Counter[str] = Counter()
        self._reasons: Counter[str] = Counter()
        self._changes: dict[str, list[Change]] = {"regression": [], "fix": []}
        self._entries: dict[str, list[Entry]] = {"regression": [], "fix": []}
        self._stored_count = self._dropped = 0
        self._damaged = tuple(map(str, damaged))
        self._remarks = [f"a stored case was not compared: {why}" for why in damaged.values()]
        self._remarks += builds.new.caveats()
        self._described = describe_build(builds.old), describe_build(builds.new)
        self._ran_on = {"executor": builds.new.executor} | builds.new.device.facts()
        if self._described[0] == self._described[1]:
            self._remarks.append("the old and the new build are the same interpreter and the same TVM")

    def run(self) -> Comparison:
        try:
            with hypothesis_home(self._builds.new.scratch.path), quick_thread_switches():
                self._compare_all()
            for direction, changes in self._changes.items():
                self._dedup(direction, changes)
        except (KeyboardInterrupt, HarnessError, InputError) as error:
            self._pages.write(replace(self._summary(), error=str(error) or "interrupted"))
            raise
        self._pages.write(summary := self._summary())
        return summary

    def _cases(self) -> Iterator[Case]:
        """Yield the stored TVM cases, without their cells, which do not affect code; then generated ones."""
        stored = (replace(it.case, cell=None) for it in self._stored.values())
        for case in dict.fromkeys(filter(self._builds.new.tvm.accepts, stored)):
            self._stored_count += 1
            yield case
        plan = self._plan
        deadline = time.monotonic() + (plan.seconds or math.inf)
        drawn = draw_forever(load_families(plan.families), plan.seed, "", self._remarks.append)
        for each in itertools.islice(drawn, plan.cases):
            if time.monotonic() >= deadline:
                return
            yield each.draw.case

    def _compare_all(self) -> None:
        jobs, running = self._builds.new.settings.jobs, set[Future[Compared]]()
        with cancelling_pool(jobs) as threads:
            for case in self._cases():
                running.add(threads.submit(self._compare, case))
                if len(running) >= 2 * jobs:  # so that no worker waits while a case is drawn
                    done, running = wait(running, return_when=FIRST_COMPLETED)
                    for future in done:
                        self._count(future.result())
            for future in running:
                self._count(future.result())

    def _compare(self, case: Case) -> Compared:
        if not self._builds.new.tvm.accepts(case):
            return Compared("not_checked", reason="a raw kernel does not depend on TVM")
        try:
            return twice(lambda: self._differential.compare(case))
        except CaseError as error:
            return Compared("not_checked", reason=error.reason)

    def _count(self, compared: Compared) -> None:
        self._results[compared.result] += 1
        if compared.reason:
            self._reasons[compared.reason[:_REASON_LENGTH]] += 1
        if compared.change and len(self._changes[compared.result]) < _KEPT_CHANGES:
            self._changes[compared.result].append(compared.change)
        elif compared.change:
            self._dropped += 1
        results = self._results
        self._tell(
            f"{results.total()} cases, {results['same']} unchanged, {results['regression']} fail only on the "
            f"new build, {results['fix']} only on the old"
        )

    def _dedup(self, direction: str, changes: list[Change]) -> None:
        before = len(self._deduplicator.unsteady)
        for defect in self._deduplicator.defects_among(changes):
            self._entries[direction].append(self._pages.keep(direction, defect, self._stored))
        unsteady = len(self._deduplicator.unsteady) - before
        self._results.update({direction: -unsteady, "unsteady": unsteady})

    def _summary(self) -> Comparison:
        return Comparison(
            cases=self._results.total(),
            regressions=tuple(self._entries["regression"]),
            fixes=tuple(self._entries["fix"]),
            stored=self._stored_count,
            results={key: self._results[key] for key in RESULTS_IN_WORDS},
            unexamined=self._deduplicator.unexamined + self._dropped,
            not_checked_because=dict(self._reasons.most_common(50)),
            seconds=round(time.monotonic() - self._started, 1),
            seed=self._plan.seed,
            date=datetime.date.today().isoformat(),
            old=self._described[0],
            new=self._described[1],
            ran_on=self._ran_on,
            out=str(self._pages.out),
            remarks=tuple(dict.fromkeys(self._remarks)),
            nothing_checked=self._why_not_green(),
            damaged=self._damaged,
        )

    def _why_not_green(self) -> str | None:
        if why := self._differential.why_nothing_ran():
            return f"nothing was checked: {why}"
        unchecked, total = self._results["not_checked"], self._results.total()
        if unchecked > _MOST_UNCHECKED * total:
            commonest = self._reasons.most_common(1)[0][0]
            return f"too little was checked: {unchecked} of {total} cases were skipped ({commonest})"
        if self._results["regression"] and not self._entries["regression"]:
            return f"{self._results['regression']} cases failed only on the new build, and were not confirmed"
        return None
