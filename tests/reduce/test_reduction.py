"""With real TVM and the cpu executor."""

import contextlib
import json
import math
from pathlib import Path

import pytest
import typer
from msgspec.structs import replace

from generators import tuner_template
from repro.cli import shrink as command
from repro.compilers.tvm.edits.candidate import Candidate
from repro.compilers.tvm.edits.workload_passes import one_stage
from repro.model import workloads as w
from repro.model.case import Case
from repro.model.casefile import read_record
from repro.model.cell import FORK
from repro.model.errors import InputError
from repro.model.record import Record
from repro.model.step import Step, transformations
from repro.model.verdict import Verdict
from repro.reduce import saving
from repro.reduce.nearest import nearest_from_provenance
from repro.reduce.oracle import Oracle
from repro.reduce.reduction import nearest_passing, reduce_case
from repro.store.files import write_record

CONV = w.Conv2d(1, 2, 4, (4, 4), (1, 1), bias=True)
POOL = w.Pool2d("max", 2, 2, (4, 6), (1, 1))
KNOBS = {
    "style": "tiles",
    "local": True,
    "decompose_reduction": True,
    "tile_n": [-1, 1, 1, 1],
    "tile_f": [-1, 2, 1, 1],
    "tile_y": [-1, 1, 2, 1],
    "tile_x": [-1, 1, 2, 2],
    "tile_rc": [-1, 1],
    "tile_ry": [-1, 1],
    "tile_rx": [-1, 1],
    "fetch_data": {"lanes": 2, "storage_align": (8, 1), "local": False},
    "fetch_weight": {"lanes": 1, "storage_align": None, "local": False},
}
MISALIGNED = Case(CONV, tuner_template.steps(CONV, KNOBS))
LOOPS = (
    Step("get_sblock", {"name": "pool_max"}, ("b",)),
    Step("get_loops", {"block": "b"}, ("n", "c", "h", "w", "*_")),
)


def bind(loop, axis):
    return Step("bind", {"loop": loop, "thread_axis": axis})


def ops(case):
    return sorted(step.op for step in transformations(case.steps))


@pytest.fixture(scope="module")
def misaligned(harness):
    checked = harness.check(MISALIGNED, cells=[FORK])
    if checked.verdict.outcome == "pass":
        pytest.skip("this TVM checks the alignment of vector stores")
    assert checked.verdict.fault == "misaligned_address"
    return checked


@pytest.fixture
def shrink(harness, monkeypatch, tmp_path, capsys):
    """The command, on the module's harness. Gives its exit status, its JSON and its output file."""
    monkeypatch.setattr(command, "open_harness", lambda *options, **named: contextlib.nullcontext(harness))

    def run(record, **options):
        source, output = tmp_path / "in.repro.json", tmp_path / "out.repro.json"
        write_record(source, record)
        try:
            status = command.shrink(source, output, as_json=True, **options) or 0
        except typer.Exit as ended:
            status = ended.exit_code
        return status, json.loads(capsys.readouterr().out), output

    return run


def test_a_tuners_misaligned_store_falls_to_five_steps(shrink, misaligned):
    status, printed, output = shrink(
        Record(MISALIGNED, description="Mine.", provenance={"trial": 7}), seconds=600
    )
    record = read_record(output)
    assert (status, printed["fault"], printed["finished"]) == (0, "misaligned_address", True)
    assert ops(record.case) == ["bind", "cache_read", "compute_at", "storage_align", "vectorize"]
    assert record.case.workload == w.Pool2d("max", 1, 1, (2, 2), (1, 1))
    assert record.signature == printed["signature"]
    assert record.signature.endswith("with storage_align + vectorize")
    assert (record.description, record.provenance["trial"]) == ("Mine.", 7)
    nearest, words = nearest_from_provenance(record.provenance)
    assert words == printed["nearest_passing"] == "passes without vectorize"
    assert ops(nearest) == ops(record.case)[:-1]


def test_a_failure_while_scheduling_has_a_neighbour_that_is_bound_to_threads(harness):
    stored = Path(__file__).parents[2] / "suites/regressions/compute-at-region-has-no-bound.repro.json"
    failing = harness.check(read_record(stored).case, cells=[FORK])
    assert (failing.verdict.stage, "bind" in ops(failing.case)) == ("schedule", False)
    nearest = nearest_passing(harness, failing, math.inf)
    assert harness.check(nearest, cells=[FORK]).verdict.outcome == "pass"


def test_an_interrupt_leaves_the_best_case_so_far(harness, misaligned, tmp_path):
    def interrupt(case):
        if len(ops(case)) < len(ops(MISALIGNED)):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        saving.shrink_to_file(harness, Record(MISALIGNED), misaligned, tmp_path / "out", 600, interrupt)
    saved = read_record(tmp_path / "out")
    assert len(ops(saved.case)) < len(ops(MISALIGNED))
    assert (saved.signature, saved.expect) == (None, {})
    assert harness.check(saved.case, cells=[FORK]).verdict.symptom == misaligned.verdict.symptom


def test_a_finished_search_takes_off_a_campaigns_mark_that_it_was_cut_short(harness, misaligned, tmp_path):
    record = Record(MISALIGNED, provenance={"seed": 1, "shrinking_cut_short": True})
    assert saving.shrink_to_file(harness, record, misaligned, tmp_path / "out", 600, print).finished
    assert read_record(tmp_path / "out").provenance.keys() & record.provenance.keys() == {"seed"}


def test_a_case_that_passes_is_not_written(shrink):
    status, printed, output = shrink(Record(Case(POOL, (*LOOPS, bind("n", "blockIdx.x")))))
    assert (status, printed["outcome"], printed["case"], output.exists()) == (1, "pass", None, False)


@pytest.mark.parametrize(
    ("output", "seconds"), [("a.repro.json", 0), ("a.repro.json", math.nan), ("a.py", 1)]
)
def test_bad_options_are_refused_before_anything_starts(output, seconds):
    with pytest.raises(InputError):
        command.shrink(Path("absent.repro.json"), Path(output), seconds=seconds)


def test_out_of_time_the_case_is_returned_unfinished(harness, misaligned):
    reduction = reduce_case(harness, misaligned, 0)
    assert (reduction.finished, ops(reduction.best.case)) == (False, ops(MISALIGNED))


def test_a_raw_kernel_stays_as_it_is(harness, misaligned):
    failing = harness.check(Case(kernel=misaligned.kernel), cells=[FORK])
    reduction = reduce_case(harness, failing, 600)
    assert (reduction.best.case, reduction.finished, reduction.runs) == (failing.case, True, 0)


def test_unbound_work_is_not_bound_by_repair(harness):
    case = Case(POOL, (*LOOPS, Step("unroll", {"loop": "w"})))
    reduction = reduce_case(harness, harness.check(case), 600)
    assert reduction.best.case == Case(w.Pool2d("max", 1, 1, (1, 1), (1, 1)))
    assert (reduction.best.verdict.fault, reduction.best.verdict.blame) == (
        "missing_thread_binding",
        "schedule",
    )


def test_steps_are_not_edited_where_the_blame_rests_on_tvm_having_chosen_them(harness):
    failing = harness.check(Case(POOL, (*LOOPS, Step("unroll", {"loop": "w"})), scheduled_by_tvm=True))
    assert failing.verdict.blame == "compiler"
    assert reduce_case(harness, failing, 600).best.case == failing.case


def test_a_candidate_may_not_break_a_further_rule(harness):
    twice = Case(replace(POOL, size=(1, 1)), (*LOOPS, bind("n", "threadIdx.x"), bind("c", "threadIdx.x")))
    verdict = harness.check(twice, cells=[FORK]).verdict
    assert verdict.symptom and verdict.unsound
    assert Oracle(harness, verdict).fails_alike(twice)
    sound_start = Oracle(harness, replace(verdict, broken_rules=()))
    assert sound_start.fails_alike(twice) is None
    assert sound_start.fit(Candidate(twice)) is None


def test_repair_fits_factors_drops_what_is_refused_and_binds_what_is_left(harness, misaligned):
    steps = (
        *LOOPS,
        Step("split", {"loop": "w", "factors": [2, 4]}, ("outer", "inner")),
        Step("fuse", {"loops": ["n", "h"]}, ("apart",)),
        Step("unroll", {"loop": "apart"}),
    )
    fitted = Oracle(harness, misaligned.verdict).fit(
        Candidate(Case(POOL, steps), exact_splits=frozenset({"outer"}))
    )
    assert [step.python() for step in transformations(fitted.steps)] == [
        "outer, inner = sch.split(w, [None, 2])",
        'sch.bind(n, "blockIdx.x")',
    ]
    assert (fitted.loop("outer").extent, fitted.exact_splits) == (3, {"outer"})


def test_winograd_falls_to_the_one_stage_that_matters(harness):
    steps = (
        Step("get_sblock", {"name": "bgemm"}, ("product",)),
        Step("get_loops", {"block": "product"}, ("eps", "nu", "co", "p", "ci")),
        Step("bind", {"loop": "eps", "thread_axis": "blockIdx.x"}),
        Step("unroll", {"loop": "ci"}),
    )
    oracle = Oracle(harness, Verdict("fault", "wrong_result", "compare"))
    start = oracle.fit(Candidate(Case(w.WinogradConv2d(1, 3, 2, (4, 4)), steps)))
    assert len(ops(start.case)) == 11
    alone = oracle.fit(next(one_stage(start)).make())
    assert alone.case.workload == w.Pool2d("max", 4, 4, (2, 3), (1, 3))
    assert [alone.loop(step.uses[0]).extent for step in transformations(alone.steps)] == [4, 3]
