"""Which passing candidate is chosen, with a made-up clock and made-up verdicts."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from repro.check.check_module import Surveyed
from repro.check.functions import Subject
from repro.compilers.tvm.workarounds import Workarounds
from repro.fix import search as searching
from repro.model.case import Case
from repro.model.checked import Checked
from repro.model.record import Record
from repro.model.soundness import BrokenRule
from repro.model.verdict import Verdict
from repro.model.workloads import TVMScript

SOURCE = "@T.prim_func(s_tir=True)\ndef main(a: T.Buffer((1,), 'int32')):\n    a[0] = 1\n"
WRONG = Verdict("fault", "wrong_result", "compare", "wrong-values", "compiler")
RACE = Verdict("fault", "data_race", "launch", "shared-race", "compiler")


def name_of(case):
    return "+".join([*(step.args["rule"] for step in case.steps), *getattr(case, "after", ())])


@pytest.fixture
def search(monkeypatch):
    """`verdicts` and `times` are by candidate; "" is the failing kernel. No `times` means no GPU."""

    def run(verdicts, times=None, sizes=(1,)):
        def check(harness, case):
            given = verdicts.get(name_of(case), WRONG)
            return Checked(case, given(case.workload.sizes["n"]) if callable(given) else given)

        monkeypatch.setattr(searching, "warm_check", check)
        monkeypatch.setattr(
            searching, "seconds_of", lambda _, checked: (times or {}).get(name_of(checked.case))
        )
        monkeypatch.setattr(Workarounds, "_completed", lambda self, case, steps, style: case)
        device = SimpleNamespace(traits=SimpleNamespace(is_hardware=times is not None))
        harness = SimpleNamespace(
            tvm=None, device_for=lambda case: device, runs_on_hardware=times is not None
        )
        cases = [Case(TVMScript(SOURCE, {"n": size})) for size in sizes]
        rows = [Surveyed(Subject("main", Record(case)), Checked(case, WRONG)) for case in cases]
        with ThreadPoolExecutor(2) as threads:
            best = searching.search(harness, threads, rows).best
        return best and name_of(best.case)

    return run


PASSING = dict.fromkeys(("without_unrolling", "without_vectors", "Reduction"), Verdict("pass"))


def test_with_no_gpu_the_smallest_change_is_taken(search):
    assert search(PASSING) == "without_unrolling"


@pytest.mark.parametrize(
    ("microseconds", "chosen"),
    [
        ((100, 100, 50, 10), "without_vectors"),  # it costs nothing, so no other schedule is tried
        ((100, 102, 100, 10), "without_unrolling"),  # a larger change must be clearly faster
        ((100, 400, 300, 120), "Reduction"),
        ((100, 400, 300, 900), "without_vectors"),
    ],
)
def test_the_clock_chooses(search, microseconds, chosen):
    times = {name: each * 1e-6 for name, each in zip(("", *PASSING), microseconds, strict=True)}
    assert search(PASSING, times) == chosen


def test_a_workaround_passes_at_every_size(search):
    verdicts = PASSING | {"without_unrolling": lambda size: Verdict("pass") if size < 33 else WRONG}
    assert search(verdicts, sizes=(1, 33)) == "without_vectors"


@pytest.mark.parametrize(
    "verdict", [Verdict("not_checked"), replace(Verdict("pass"), broken_rules=(BrokenRule("a rule"),))]
)
def test_what_is_unchecked_or_unsound_is_no_workaround(search, verdict):
    assert search({"without_vectors": verdict}) is None


def test_a_second_defect_behind_the_first_gets_a_second_change(search):
    verdicts = {"without_vectors": RACE, "without_vectors+guard_blocks": Verdict("pass")}
    assert search(verdicts) == "without_vectors+guard_blocks"


def test_a_helpful_rewrite_is_also_tried_on_other_schedules(search):
    verdicts = {"compute_in_float32": RACE, "GEMV+compute_in_float32": Verdict("pass")}
    assert search(verdicts) == "GEMV+compute_in_float32"
