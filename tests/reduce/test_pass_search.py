import sys

from repro.compare.bisect.releases import bisect_cases
from repro.model.case import Case
from repro.model.record import Record
from repro.model.settings import Settings
from repro.model.step import Step
from repro.model.workloads import Pool2d
from repro.store.files import write_record

BARRIER_UNDER_A_CONDITION = Case(
    Pool2d("avg", 1, 1, (1, 1), (1, 1)),
    (
        Step("get_sblock", {"name": "pool_sum"}, ("pool",)),
        Step("get_loops", {"block": "pool"}, ("*_", "x", "_", "window")),
        Step("bind", {"loop": "x", "thread_axis": "blockIdx.x"}),
        Step("set_scope", {"block": "pool", "buffer_index": 0, "storage_scope": "shared"}),
        Step("get_sblock", {"name": "pool_avg"}, ("average",)),
        Step("reverse_compute_at", {"block": "average", "loop": "x"}),
        Step("split", {"loop": "window", "factors": [None, 2]}),
    ),
)


def test_the_raising_pass_is_named_and_another_error_is_not_a_pass(tmp_path):
    path = tmp_path / "case.repro.json"
    write_record(path, Record(BARRIER_UNDER_A_CONDITION))
    (row,) = bisect_cases([path], [], [sys.executable], Settings(executor="cpu", jobs=1), True, print)
    assert row.releases[0].verdict.fault == "compiler_error"
    assert row.passes.raising_pass.endswith(".ThreadSync")
    assert row.passes.raising_pass in row.passes.passes_without  # one thread needs no barrier
    assert len(row.passes.passes_without) < 5 < row.passes.passes_tried
    assert row.passes.passes_with == ()
