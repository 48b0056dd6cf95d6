"""Each kind of defect gets a short test, which fails for it and passes on a control."""

import pytest

from repro.model.casefile import read_record
from repro.model.cell import FORK
from repro.reduce.nearest import nearest_from_provenance
from repro.report.regression import checks, writer
from repro.report.regression.layout import WIDTH, Code, length_of


@pytest.fixture
def regression_of(harness, regressions):
    def write(name):
        (path,) = regressions.rglob(f"{name}.repro.json")
        record = read_record(path)
        checked = harness.with_cause(harness.check(record.case, cells=[FORK]))
        nearest = nearest_from_provenance(record.provenance)
        arguments = harness.trace(checked, show=True), record.case, name, [checked.verdict.symptom]
        return writer.regression_for(harness, checked, *arguments, nearest and nearest[0])

    return write


@pytest.mark.parametrize(
    ("name", "holds", "control"),
    [
        ("cross-thread-store-loses-guard", "LowerCrossThreadReduction()(mod)", "with the pass left out"),
        ("bias-inlined-into-reduction", "except s_tir.ScheduleError", "without the last step"),
        ("no-barrier-for-equal-indices", "ThreadSync(", "with the barrier written into its input"),
        ("vectorised-loop-of-one-iteration", "VectorizeLoop()(mod)", "on the pass's input"),
        ("dlight-gemv-asserts-on-unit-reduction", "gpu.GEMV()", "with "),
        ("dlight-grouped-convolution", "tvm.compile(", ""),
    ],
)
def test_a_test_is_of_the_culprit(regression_of, name, holds, control):
    found = regression_of(name)
    test = found.test
    assert test.failed and test.control.startswith(control) and not test.needs_gpu
    assert holds in test.text and found.analyser is None
    assert length_of(test.text) <= 65 and max(map(len, test.text.split("\n"))) <= WIDTH


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("reversed-index-is-tiled-wrongly", "iter_affine_map.cc"),
        ("fuse-shifts-a-division", "iter_affine_map.cc"),
        ("descending-vector-divides-as-one", "rewrite_simplify.cc"),
        ("simplified-minimum-overflows", "rewrite_simplify.cc"),
        ("flattening-divides-by-zero", "iter_affine_map.cc"),
    ],
)
def test_the_analyser_is_blamed_by_one_expression(regression_of, name, file):
    found = regression_of(name)
    assert found.analyser.file == f"src/sym/{file}"
    assert found.test.failed and found.test.control and "Schedule" not in found.test.text


def test_with_no_gpu_a_test_that_needs_one_is_not_said_to_fail(regression_of, harness):
    if harness.gpu:
        pytest.skip("this machine has a GPU")
    test = regression_of("dlight-epilogue-reads-other-threads").test
    assert (test.needs_gpu, test.failed, test.control) == (True, False, None)
    assert "tvm.compile(Module" in test.text and "sch.bind" not in test.text


def test_a_check_that_nothing_passes_is_not_offered(regression_of, monkeypatch):
    monkeypatch.setattr(checks, "has_a_barrier_between", lambda *gap: Code("assert False"))
    test = regression_of("no-barrier-for-equal-indices").test
    assert test is None or "assert False" not in test.text
