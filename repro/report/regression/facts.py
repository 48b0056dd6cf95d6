"""What a report knows about its regression test."""

from repro.model.kernel import Data


class Test(Data, frozen=True):
    """The text of test_regression.py, and what happened when it was run."""

    __test__ = False  # for pytest, which collects by name

    text: str
    name: str
    needs_gpu: bool
    failed: bool  # it was run, and failed for this defect. False only if it needs a GPU and there was none
    output: str  # the first lines of that failure
    control: str | None  # completes "It passes ...", as it was seen to; None if no control passed


class WrongExpression(Data, frozen=True):
    """One expression on which TVM's arithmetic analyser is wrong by itself."""

    code: str  # lines that run as they are, and print what the analyser gives
    gives: str
    should: str
    file: str  # in TVM's repository


class Regression(Data, frozen=True):
    test: Test | None = None
    no_test: str | None = None  # completes "There is no test, because ..."
    analyser: WrongExpression | None = None
