"""Measure how long it takes to find the Cause of a drawn failure, and how often there is none.

python -m benchmarks.cause
"""

import argparse
import statistics
import time
from collections import Counter

from generators.drawing import draw_forever
from generators.families import load_families
from repro.check.harness import Harness
from repro.model.cell import FORK
from repro.model.settings import Settings
from repro.model.step import transformations


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--failures", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    seconds: list[float] = []
    steps: list[int] = []
    answers: Counter[str] = Counter()
    with Harness(Settings(executor="cpu", jobs=1)) as harness:
        for drawn in draw_forever(load_families([]), options.seed, "cause"):
            checked = harness.check(drawn.draw.case, cells=[FORK])
            # An invalid schedule is traced without evaluating anything, and would flatter the figure.
            if checked.verdict.outcome != "fault" or checked.verdict.blame in ("schedule", "environment"):
                continue
            began = time.monotonic()
            verdict = harness.with_cause(checked).verdict
            seconds.append(time.monotonic() - began)
            steps.append(len(transformations(checked.case.steps)))
            answers[verdict.cause.kind if verdict.cause else f"no cause: {verdict.no_cause}"] += 1
            if len(seconds) == options.failures:
                break
        print(harness.describe())
    for answer, count in answers.most_common():
        print(f"{count:>5} {answer}")
    print(f"{len(seconds)} failures, with a median of {statistics.median(steps):g} steps")
    deciles = statistics.quantiles(seconds, n=10)
    print(f"seconds: median {deciles[4]:.2f}, nine in ten {deciles[-1]:.2f}, longest {max(seconds):.2f}")


if __name__ == "__main__":
    main()
