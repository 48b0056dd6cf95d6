import pytest

from repro.check.harness import Harness
from repro.model.casefile import read_record
from repro.model.settings import Settings
from repro.model.step import transformations
from repro.model.verdict import Verdict
from repro.triage.reading import read_logs
from repro.triage.replay.outcomes import assign_roles, summarise
from repro.triage.replay.rebuilder import Rebuilder
from repro.triage.replay.replayer import replay_trials
from repro.triage.replay.trials import ReplayOptions
from repro.triage.screen import screen

TWO_INPUTS = """\
@I.ir_module
class Module:
    @T.prim_func
    def main(A: T.Buffer((8,), "float32"), C: T.Buffer((3,), "float32"), B: T.Buffer((8,), "float32")):
        for i in range(8):
            with T.block("B"):
                v = T.axis.spatial(8, i)
                B[v] = A[v] + C[v % 3]
"""
# A vector store to a shared array that lies behind one of three floats.
VECTOR_FETCH = """\
b0 = sch.get_block(name="B", func_name="main")
l1, = sch.get_loops(block=b0)
l2, l3, l9 = sch.split(loop=l1, factors=[1, 4, 2], preserve_unit_iters=True)
sch.bind(loop=l2, thread_axis="blockIdx.x")
sch.bind(loop=l9, thread_axis="threadIdx.x")
b10 = sch.cache_read(block=b0, read_buffer_index=1, storage_scope="shared")
sch.compute_at(block=b10, loop=l2, preserve_unit_loops=True, index=-1)
b4 = sch.cache_read(block=b0, read_buffer_index=0, storage_scope="shared")
sch.compute_at(block=b4, loop=l2, preserve_unit_loops=True, index=-1)
l5, l6 = sch.get_loops(block=b4)
l7, l8 = sch.split(loop=l6, factors=[None, 4], preserve_unit_iters=True)
sch.bind(loop=l7, thread_axis="threadIdx.x")
sch.vectorize(loop=l8)
sch.unroll(loop=l3)
"""


@pytest.fixture(scope="module")
def harness():
    class Shared(Harness):
        def __exit__(self, *exception):
            """Starting TVM takes seconds, so the tests share it."""

    shared = Shared(Settings(executor="cpu", jobs=1))
    yield shared
    shared.close()


def test_an_old_offender_faults_only_with_the_old_declarations_and_shrinks(write, read, harness, tmp_path):
    logs = read(write.task_log(".Ov", module=TWO_INPUTS, trace=VECTOR_FETCH), for_replay=True)
    replay_trials(logs, lambda: harness, ReplayOptions(tmp_path / "cases"))
    offender, victim = logs.findings
    assert (offender.replay.verdict.outcome, offender.replay.cause, victim.replay) == (
        "pass",
        "possible",
        None,
    )
    assert "possible cause" in " ".join(screen(logs).split())
    shrunk = read_record(tmp_path / "cases/run-trial-2-shrunk.repro.json").case
    assert "unroll" not in [step.op for step in transformations(shrunk.steps)]
    assert harness.check(shrunk).verdict.fault == "misaligned_address"
    assert [path.name for path in (tmp_path / "input").iterdir()] == ["run.log"]


def test_a_scheduled_module_alone_is_compared_with_its_reference(write, read, harness):
    text = write.task_log("O")
    logs = read(text[text.index("[Task #0") :], for_replay=True)
    replay_trials(logs, lambda: harness, ReplayOptions())
    verdict = logs.findings[0].replay.verdict
    assert (verdict.outcome, verdict.reference) == ("pass", "unscheduled")


def test_a_file_with_no_failure_has_its_records_replayed(write, read, harness):
    logs = read(write.autotvm_record() * 2, for_replay=True)
    replay_trials(logs, lambda: harness, ReplayOptions(limit=1))
    assert logs.successes[0].replay.verdict.outcome == "pass"
    assert "--limit 1 was reached" in logs.successes[1].replay.summary


def test_a_workload_rebuilt_from_its_graph_lowers_like_the_printed_one(write, harness):
    def kernel(path):
        logs = read_logs([str(write.work_directory / path)], for_replay=True)
        return harness.check(Rebuilder(logs).rebuild(logs.findings[0]).cases[0]).kernel

    stored, printed = kernel("database_tuning_record.json"), kernel("logs")
    assert [b.expected for b in stored.outputs] == [b.expected for b in printed.outputs] != [None]
    assert [(each.grid, each.block) for each in stored.launches] == [((2, 1, 1), (32, 1, 1))]


def test_a_trace_that_no_longer_applies_is_no_failed_build(write, read):
    (finding,) = read(write.database_record(failed=True)).findings
    finding.replay = summarise(Verdict("fault", "compiler_error", "schedule", "check failed"), None, "0.27")
    assign_roles([finding])
    assert (finding.fault, finding.role, finding.phase) == ("unknown", "unknown", None)


def test_victims_alone_are_not_replayed_and_the_screen_says_so(write, read):
    logs = read(write.task_log("vv"), for_replay=True)
    replay_trials(logs, pytest.fail, ReplayOptions())
    assert "Nothing was replayed" in screen(logs)


def test_ansor_is_printed_and_starts_no_worker(write, read):
    logs = read(write.ansor_record(4), for_replay=True)
    replay_trials(logs, pytest.fail, ReplayOptions())
    assert "not replayed" in screen(logs)
    assert "1: stage 2: loop 1: bind to threadIdx.x" in screen(logs)


@pytest.mark.parametrize(
    ("executor", "expected"),
    [
        ("gpu", ["offender", "victim", "unknown", "offender", "unknown", "unknown"]),
        ("cpu", ["offender", "victim", "unknown", "offender", "unknown", "unknown"]),
    ],
)
def test_a_databases_failures_get_their_roles_from_their_replays(executor, expected, write, read):
    passes = Verdict("pass", executor=executor)
    faults = Verdict(
        "fault", "misaligned_address", "launch", "misaligned-access", "compiler", executor=executor
    )
    no_build = Verdict("fault", "compiler_error", "lower", "check failed", "compiler", executor=executor)
    replays = [
        (passes, faults),
        (passes, passes),
        (no_build, None),
        (passes, faults),
        *[(passes, passes)] * 2,
    ]
    findings = read("".join(write.database_record(letter == "x") for letter in "xxxx.xx")).findings
    for finding, (verdict, old) in zip(findings, replays, strict=True):
        finding.replay = summarise(verdict, old, "0.27")
    assign_roles(findings)
    assert [finding.role for finding in findings] == expected
    assert (findings[1].after, findings[2].fault) == (findings[0], "compiler_error")
    assert ("that is the cause, and 0.25 fixed it" in findings[0].replay.summary) == (executor == "gpu")
