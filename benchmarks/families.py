"""What each family finds for its cost, and how the count of defects grows, from a campaign's journal.

python -m benchmarks.families RUN_FOLDER
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from repro.fuzz.events import Ran
from repro.fuzz.journal import read_journal
from repro.fuzz.tally import Tally

_POINTS = 6  # of the curve


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    entries = list(read_journal(parser.parse_args().run))
    tally, seconds, curve = Tally(), defaultdict[str, float](float), []
    step = max(1, sum(isinstance(event, Ran) for _, event in entries) // _POINTS)
    for at, event in entries:
        tally.take(at, event)
        if isinstance(event, Ran):
            seconds[event.family] += sum(event.seconds.values())
            if tally.totals["cases"] % step == 0:
                curve.append(f"{len(tally.hits)} in {tally.totals['cases']}")
    hit = Counter(family for each in tally.hits.values() for family in each.by_family)
    alone = Counter(
        family for each in tally.hits.values() if len(each.by_family) == 1 for family in each.by_family
    )
    print(
        f"{'family':<20}{'cases':>7}{'seconds a case':>16}{'of the time':>13}{'defects':>9}{'only its':>10}"
    )
    for family in sorted(seconds, key=lambda name: -hit[name]):
        cases, share = tally.by_family[family]["cases"], seconds[family] / sum(seconds.values())
        cost = f"{cases:>7}{seconds[family] / cases:>16.2f}{share:>13.0%}"
        print(f"{family:<20}{cost}{hit[family]:>9}{alone[family]:>10}")
    print(f"defects hit, by cases run: {', '.join(curve)}")


if __name__ == "__main__":
    main()
