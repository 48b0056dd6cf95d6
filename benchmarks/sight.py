"""What a campaign's first run sees of the store: one warm run each, with no confirming and no second device.

python -m benchmarks.sight
"""

import sys
from concurrent.futures import ThreadPoolExecutor

from repro.check.cross_check import sightings_in
from repro.check.harness import Harness
from repro.model.casefile import SUFFIX
from repro.reduce.nearest import nearest_from_provenance
from repro.store import DEFAULT_STORE
from repro.store.folder import Store


def main() -> int:
    with Harness() as harness:
        bugs, healthy = {}, {}
        for path, record in Store(DEFAULT_STORE).records().items():
            name, listed = path.name.removesuffix(SUFFIX), record.expectation_for(harness.tvm.release)
            if listed and listed[1].status == "open" and sightings_in([listed[1]]):
                bugs[name] = record.case
            elif listed and not listed[1].fails:
                healthy[name] = record.case
            if nearest := nearest_from_provenance(record.provenance):
                healthy[f"the nearest passing case of {name}"] = nearest[0]
        cases = bugs | healthy
        with ThreadPoolExecutor(harness.settings.jobs) as threads:
            verdicts = dict(
                zip(cases, (each.verdict for each in threads.map(harness.check, cases.values())), strict=True)
            )
        print(harness.describe())
    for name, verdict in verdicts.items():
        if name in bugs or verdict.outcome != "pass":
            by = "the cells" if any(cell.failures for cell in verdict.cells) else "compute-sanitizer"
            print(f"{name}: {f'{verdict.rule}, by {by}' if verdict.rule else verdict.reason or 'not seen'}")
    seen, false_alarms = (
        sum(verdicts[name].outcome == "fault" for name in names) for names in (bugs, healthy)
    )
    print(f"flagged: {seen} of {len(bugs)} run-time bugs, {false_alarms} of {len(healthy)} healthy cases")
    return int(false_alarms > 0)


if __name__ == "__main__":
    sys.exit(main())
