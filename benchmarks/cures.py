"""How many defects `repro fix` cures, and with which kind of change.

    python -m benchmarks.cures store [NAME]...     the open defects that have a workload, without duplicates
    python -m benchmarks.cures mutants [NAME]...   each mutant of TVM, on three healthy cases that it breaks

A mutant counts as cured only if all of its cases are.
"""

import argparse
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.mutants import MUTANTS, interpreter_for
from repro.check.harness import Harness
from repro.compilers.tvm.workarounds import KEEPING_THE_SCHEDULE
from repro.fix.files import fix_file
from repro.model.casefile import SUFFIX, name_of, read_record
from repro.model.cell import FORK
from repro.model.settings import Settings
from repro.store import DEFAULT_STORE, HEALTHY

_CASES_FOR_A_MUTANT = 3
_UNCURED, _NOT_FAILING = "not cured", "does not fail here"


def cure(path: Path, harness: Harness) -> tuple[str, str]:
    """Run `repro fix` on a case, and return the kind of workaround and a sentence about it."""
    with tempfile.TemporaryDirectory() as folder:
        fixed = fix_file(path, Path(folder, "fixed.py"), harness)
        result = fixed.functions[0]
        if result.outcome == "pass" and result.verified is None:
            return _NOT_FAILING, ""
        if fixed.script is None or result.verified is None:
            return _UNCURED, str(result.reason)
        return result.verified.kind, str(result.workaround)


def _store(names: list[str]) -> Iterator[tuple[str, str, str]]:
    with Harness() as cuda, Harness(Settings(target="opencl")) as opencl:
        paths = {}
        for path in sorted(Path(DEFAULT_STORE).glob(f"*{SUFFIX}")):
            record = read_record(path)
            expected = record.expectation_for(cuda.tvm.release)
            is_open = expected and expected[1].status == "open" and not record.duplicate_of
            if is_open and not record.case.is_raw and (not names or name_of(path) in names):
                paths[path] = cuda if record.case.target.kind == "cuda" else opencl
        with ThreadPoolExecutor(cuda.settings.jobs) as threads:
            for path, found in zip(paths, threads.map(cure, paths, paths.values()), strict=True):
                yield name_of(path), *found


def _mutants(names: list[str]) -> Iterator[tuple[str, str, str]]:
    for name in names or MUTANTS:
        with (
            tempfile.TemporaryDirectory() as folder,
            Harness(Settings(tvm_python=str(interpreter_for(name, Path(folder))))) as harness,
        ):
            kinds = [cure(path, harness) for path in _broken_by_the_mutant(harness)]
        uncured = [why for kind, why in kinds if kind == _UNCURED]
        largest_change = max(
            (kind for kind, _ in kinds),
            key=lambda kind: kind not in KEEPING_THE_SCHEDULE,
            default=_NOT_FAILING,
        )
        said = "; ".join([", ".join(kind for kind, _ in kinds), *uncured[:1]])
        yield name, _UNCURED if uncured else largest_change, said


def _broken_by_the_mutant(harness: Harness) -> list[Path]:
    paths, broken = sorted(Path(HEALTHY).glob(f"*{SUFFIX}")), list[Path]()
    with ThreadPoolExecutor(harness.settings.jobs) as threads:
        checked = threads.map(lambda path: harness.check(read_record(path).case, cells=[FORK]), paths)
        for path, each in zip(paths, checked, strict=True):
            broken += [path] * (each.verdict.outcome == "fault")
            if len(broken) == _CASES_FOR_A_MUTANT:
                threads.shutdown(cancel_futures=True)
                break
    return broken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=("store", "mutants"))
    parser.add_argument("names", nargs="*")
    options, began, kinds = parser.parse_args(), time.monotonic(), Counter[str]()
    for name, kind, said in (_store if options.what == "store" else _mutants)(options.names):
        print(f"{name:<48} {kind:<10} {said}", flush=True)
        kinds[kind] += 1
    cured = kinds.total() - kinds[_UNCURED] - kinds[_NOT_FAILING]
    kept = sum(kinds[kind] for kind in KEEPING_THE_SCHEDULE)
    seconds = time.monotonic() - began
    print(f"{cured} of {kinds.total()} are cured, and {kept} keep their schedule, in {seconds:.0f} s")
    print(", ".join(f"{kind}: {count}" for kind, count in kinds.most_common()))


if __name__ == "__main__":
    main()
