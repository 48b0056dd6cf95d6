"""Adding to a folder of healthy cases. Nothing that is there is changed or removed."""

import hashlib
import itertools
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from generators.drawing import draw_forever, hypothesis_home
from generators.families import load_families
from repro.check.harness import Harness
from repro.fuzz.corpus.choosing import choose
from repro.fuzz.corpus.features import BASIC_KINDS, Feature, features_of
from repro.model.case import Case
from repro.model.casefile import SUFFIX, name_of
from repro.model.cell import FORK
from repro.model.errors import CaseError
from repro.model.kernel import Data
from repro.model.record import Expectation, Record
from repro.reduce.nearest import nearest_from_provenance
from repro.reduce.reduction import nearest_passing
from repro.store.dedup import still_fails
from repro.store.files import write_record
from repro.store.folder import Store, file_stem

_LONGEST_KERNEL = 12_000  # characters after the prelude: each case is compiled in every test run
_LOWERINGS = 6  # TVM does not lower every case the same way each time
_NEAREST_SECONDS = 30


class Coverage(Data, frozen=True, omit_defaults=False):
    covered: int
    reached: int  # by any case that lowered, healthy or not
    missing: tuple[str, ...]  # named for the basic kinds only


class Grown(Data, frozen=True, omit_defaults=False):
    cases: int
    added: tuple[str, ...]
    coverage: dict[str, Coverage]  # by kind of feature
    without_nearest: tuple[str, ...]  # the stored defects for which no passing neighbour was found


class Grower:
    """Adds to the corpus only cases that are sound, and have passed on each device of this machine."""

    def __init__(self, harness: Harness, folder: Path, tell: Callable[[str], None]) -> None:
        self._harness, self._folder, self._tell = harness, folder, tell
        self._store = Store(folder)
        self._store.require_writable()
        self._records, self.damaged = self._store.read()
        self._added: list[str] = []

    def grow(self, defects: Mapping[Path, Record], seed: int, draws: int, most: int) -> Grown:
        """Add each defect's nearest passing case, and then drawn cases until the corpus holds `most`."""
        without_nearest = self._add_nearest(defects)
        had = self._features_of(record.case for record in self._records.values())
        with hypothesis_home(self._harness.scratch.path):
            drawn = itertools.islice(draw_forever(load_families([]), seed, ""), draws)
            families = {it.draw.case: it.family.name for it in drawn if not it.draw.wrong_on_purpose}
        candidates = self._features_of(case for case in families if case not in had)
        chosen = choose(candidates, list(had.values()), self._is_healthy)
        for case in itertools.islice(chosen, max(0, most - len(self._records))):
            assert case.workload is not None
            digest = hashlib.blake2b(msgspec.json.encode(case), digest_size=3).hexdigest()
            name = file_stem(f"{families[case]} {case.workload.plain()['operator']} {digest}")
            self._write(name, case, {"family": families[case], "seed": seed})
            had[case] = candidates[case]
        covered = set[Feature]().union(*had.values())
        coverage = _coverage(covered, covered.union(*candidates.values()))
        return Grown(len(self._records), tuple(self._added), coverage, without_nearest)

    def _add_nearest(self, defects: Mapping[Path, Record]) -> tuple[str, ...]:
        release = self._harness.tvm.release
        done = {record.provenance.get("nearest_to") for record in self._records.values()}
        wanted = {
            name_of(path): record
            for path, record in defects.items()
            if not record.case.is_raw and still_fails(record, release) and name_of(path) not in done
        }
        self._tell(f"checking the nearest passing cases of {len(wanted)} defects")
        with ThreadPoolExecutor(self._harness.settings.jobs) as threads:
            found = dict(zip(wanted, threads.map(self._nearest_to, wanted.values()), strict=True))
        for name, case in found.items():
            if case is not None and all(case != record.case for record in self._records.values()):
                self._write(f"near-{name}", case, {"nearest_to": name})
        return tuple(name for name, case in found.items() if case is None)

    def _nearest_to(self, record: Record) -> Case | None:
        if (stored := nearest_from_provenance(record.provenance)) and self._is_healthy(stored[0]):
            return stored[0]
        failing = self._harness.check(record.case, cells=[FORK], audit=True)
        found = nearest_passing(self._harness, failing, _NEAREST_SECONDS) if failing.verdict.symptom else None
        return found if found is not None and self._is_healthy(found) else None

    def _features_of(self, cases: Iterable[Case]) -> dict[Case, frozenset[Feature]]:
        """Return the features of each case that is sound and lowers to a short enough kernel."""
        harness, wanted, counter = self._harness, list(cases), itertools.count(1)

        def features(case: Case) -> frozenset[Feature] | None:
            self._tell(f"lowering case {next(counter)} of {len(wanted)}")
            if not harness.tvm.accepts(case) or (arch := harness.arch_for(case)) is None:
                return None
            lowered = harness.tvm.lower(case, arch, fresh=False)
            if not (kernel := lowered.kernel) or lowered.unsound:
                return None
            is_too_long = len(kernel.source.partition("__global__")[2]) > _LONGEST_KERNEL
            if is_too_long or (listed := harness.tvm.stages(case, arch)) is None:
                return None
            return features_of(replace(case, steps=lowered.steps or case.steps), kernel, listed.stages)

        with ThreadPoolExecutor(harness.settings.jobs) as threads:
            return {case: it for case, it in zip(wanted, threads.map(features, wanted), strict=True) if it}

    def _is_healthy(self, case: Case) -> bool:
        try:
            verdicts = (
                self._harness.check(case, cells=[FORK], audit=True).verdict for _ in range(_LOWERINGS)
            )
            return all(verdict.outcome == "pass" and not verdict.broken_rules for verdict in verdicts)
        except CaseError:
            return False

    def _write(self, name: str, case: Case, provenance: dict[str, Any]) -> None:
        path = self._folder / f"{name}{SUFFIX}"
        if path in self.damaged:
            return
        expect = {self._harness.tvm.release: Expectation("passes")}
        self._records[path] = Record(case, expect=expect, provenance=provenance)
        write_record(path, self._records[path])
        self._added.append(str(path))
        self._tell(f"{len(self._records)} healthy cases")


def _coverage(covered: set[Feature], reached: set[Feature]) -> dict[str, Coverage]:
    def of_kind(kind: str) -> Coverage:
        have, met = ({name for its_kind, name in each if its_kind == kind} for each in (covered, reached))
        return Coverage(len(have), len(met), tuple(sorted(met - have)) if kind in BASIC_KINDS else ())

    return {
        kind: of_kind(kind) for kind in dict.fromkeys([*BASIC_KINDS, *sorted(kind for kind, _ in reached)])
    }
