"""How many small mistakes in the kernels of real models get a fault.

python -m benchmarks.kernel_mutants make mutants.json
python -m benchmarks.kernel_mutants score mutants.json
"""

import argparse
import json
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.kernel_mutants.mutations import KINDS, mutations
from repro import Case, Harness, Step, TVMScript
from repro.model.cell import FORK
from repro.model.verdict import Verdict, is_run_time

Row = dict[str, Any]
_OF_EACH_KIND = 3  # for each kernel
_PLAINLY = (Step("apply_dlight", {"rule": "Fallback"}),)


def make(seed: int) -> list[Row]:
    """Each kernel as it is, and a random sample of its mutants with whether they change the result."""
    from benchmarks.kernel_mutants.kernels import originals
    from benchmarks.kernel_mutants.oracle import changes_the_result

    rows: list[Row] = []
    for original in originals():
        common = {"kernel": original.name, "original": original.source}
        rows.append(common | {"kind": None, "change": "none", "source": original.source, "changes": False})
        found = list({each.source: each for each in mutations(original.source)}.values())
        random.Random(f"{seed} {original.name}").shuffle(found)
        taken: Counter[str] = Counter()
        for each in found:
            if taken[each.kind] < _OF_EACH_KIND:
                if (changes := changes_the_result(original, each.source)) is not None:
                    rows.append(common | vars(each) | {"changes": changes})
                taken[each.kind] += bool(changes)
    return rows


def score(rows: list[Row]) -> None:
    """A mutant is checked as if a schedule had made it of its original."""
    with Harness() as harness, ThreadPoolExecutor(harness.settings.jobs) as threads:

        def check(row: Row) -> Verdict:
            workload = TVMScript(row["source"], unscheduled=row["original"])
            return harness.check(Case(workload, _PLAINLY), cells=[FORK]).verdict

        rows = [row for row in rows if row["changes"] or row["kind"] is None]
        caught, total = Counter[str](), Counter[str]()
        for row, verdict in zip(rows, threads.map(check, rows), strict=True):
            said = f"{row['kernel']}: {row['change']}: {verdict.signature or verdict.reason or 'pass'}"
            if row["kind"] is None:
                if verdict.outcome != "pass":
                    print(f"the original does not pass: {said}", flush=True)
                continue
            total[row["kind"]] += 1
            caught[row["kind"]] += is_run_time(verdict.symptom)
            if not is_run_time(verdict.symptom):
                print(f"survived ({row['kind']}): {said}", flush=True)
        print(harness.describe())
    for kind in KINDS:
        print(f"{kind:<9}{caught[kind]:>4} of {total[kind]}")
    print(f"{caught.total()} of {total.total()} caught: {caught.total() / total.total():.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("make", "score"))
    parser.add_argument("file", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="which mutants `make` samples")
    parser.add_argument("--only", default="", help="`score` only the kernels with this in their names")
    options = parser.parse_args()
    if options.action == "score":
        score([row for row in json.loads(options.file.read_text()) if options.only in row["kernel"]])
        return
    rows = make(options.seed)
    options.file.write_text(json.dumps(rows))
    mutants = [row for row in rows if row["kind"]]
    print(f"{len(mutants)} mutants, of which {sum(row['changes'] for row in mutants)} change the result")


if __name__ == "__main__":
    main()
