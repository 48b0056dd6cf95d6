import pytest

from repro.check.execution import Execution
from repro.check.harness import Harness
from repro.check.judge import judge
from repro.fuzz.known import Known
from repro.model.case import Case
from repro.model.record import Expectation, Record
from repro.model.settings import Settings
from repro.model.soundness import BrokenRule
from repro.model.step import Step
from repro.model.verdict import Observation
from repro.model.workloads import Pool2d

POOL = Pool2d("max", 1, 1, (2, 2), (1, 1))
BROKEN = [BrokenRule("a local buffer belongs to one thread", "this one does not")]
DOUBTED = [BrokenRule("nobody knows", undecided=True)]


@pytest.mark.parametrize(
    ("rule", "unsound", "authors", "tvms"),
    [
        ("wrong-values", [], "compiler", "compiler"),
        ("wrong-values", BROKEN, "schedule", "compiler"),
        ("wrong-values", DOUBTED, "unknown", "compiler"),
        ("unbound-stage", [], "schedule", "compiler"),
        ("oversized-cache", [], "unknown", "unknown"),
        ("ptx-for-newer-arch", [], "environment", "environment"),
    ],
)
def test_what_tvm_scheduled_is_never_the_authors_fault(rule, unsound, authors, tvms):
    execution = Execution(Observation("fault", "launch", rule=rule))
    cases = [Case(POOL, (), scheduled_by_tvm=flag) for flag in (False, True)]
    assert [judge(case, execution, unsound).blame for case in cases] == [authors, tvms]


def test_a_wrong_schedule_of_tvms_own_is_not_taken_for_a_known_fault_with_one_of_its_primitives():
    steps = (
        Step("get_sblock", {"name": "pool_max"}, ("pool",)),
        Step("get_loops", {"block": "pool"}, ("n", "c", "row", "column", "*_")),
        Step("bind", {"loop": "n", "thread_axis": "blockIdx.x"}),
        Step("bind", {"loop": "row", "thread_axis": "threadIdx.x"}),
        Step("cache_write", {"block": "pool", "write_buffer_index": 0, "storage_scope": "local"}, ("out",)),
        Step("reverse_compute_at", {"block": "out", "loop": "c"}),
        Step("annotate", {"block_or_loop": "n", "ann_key": "pragma_auto_unroll_max_step", "ann_val": 4}),
        Step("unroll", {"loop": "column"}),
    )
    with Harness(Settings(executor="cpu", jobs=1)) as harness:
        failing = harness.check(Case(POOL, steps, scheduled_by_tvm=True))
        assert failing.verdict.unsound
        assert (failing.verdict.fault, failing.verdict.blame) == ("data_race", "compiler")

        failing = harness.with_cause(failing)
    expect = {harness.tvm.release: Expectation("open", {"cpu": (failing.verdict.symptom,)})}
    unrolled = Record(Case(POOL, (*steps[:3], steps[-1])), signature="with unroll", expect=expect)
    assert failing.verdict.cause is None and "which rule chose which" in failing.verdict.no_cause
    assert Known({"unrolled.repro.json": unrolled}, harness.tvm.release).attribute(failing) is None
