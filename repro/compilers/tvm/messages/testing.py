"""The messages with which a report's regression test is made and run."""

from dataclasses import dataclass, field
from typing import Literal

from repro.isolate.messages import Request

AnalyserCall = Literal["rewrite_simplify", "canonical_simplify", "simplify", "iter_map_simplify"]


@dataclass(frozen=True)
class RunTest(Request[str | None]):
    """Run the test function in a file's text. The reply is its error, or None if it passes.

    The request changes its process for good, so it needs a fresh one.
    """

    handler = "repro.compilers.tvm.testing:run_test"

    text: str
    on_gpu: bool
    environment: dict[str, str]


@dataclass(frozen=True)
class Counterexample:
    """An expression on which one call of the arithmetic analyser is wrong. Code needs only `tirx`."""

    call: AnalyserCall
    expression: str  # as code
    dtype: str
    ranges: dict[str, tuple[int, int] | None]  # each variable's start and end, or None for any value
    gives: str  # the simplified expression as code, or the error
    raises: bool = False
    at: dict[str, int] = field(default_factory=dict)  # where the two differ
    got: list[int] = field(default_factory=list)  # the lanes of `gives` there
    wanted: list[int] = field(default_factory=list)  # and those of `expression`


@dataclass(frozen=True)
class FindCounterexample(Request[Counterexample | None]):
    """Find the expression by which the analyser made a step turn `before` into `after`, or raise `error`."""

    handler = "repro.compilers.tvm.cause.analyser:find_counterexample"

    before: str
    after: str | None
    error: str
