"""A user's template through several nights of edits, on the CPU executor."""

import shutil
from pathlib import Path

import fakes
import pytest
from hypothesis import strategies as st

from generators.drawing import draw_forever, redraw, shrink_drawn
from generators.families import Family
from repro import Buffer, Case, Kernel, Launch, Values
from repro.check.replay import replay
from repro.fuzz.campaign import Campaign
from repro.fuzz.known import template_of
from repro.fuzz.ledger import Ledger
from repro.model.casefile import read_record
from repro.model.plan import Plan
from repro.store.folder import Store

DROPS_THE_LAST = "if (i < N - 1) out[i] = in[i];"
RIGHT = "out[i] = in[i];"


def copying(body, n):
    source = (
        f'extern "C" __global__ void copy(const int* in, int* out) {{ int i = threadIdx.x, N = {n}; {body} }}'
    )
    buffers = Buffer("in", "input", "int32", (n,), Values(1, 9)), Buffer("out", "output", "int32", (n,))
    kernel = Kernel(source, buffers, (Launch("copy", ("in", "out"), block=(n, 1, 1)),))
    return Case(kernel=kernel.expecting([kernel.input_arrays()["in"]]))


@pytest.fixture
def night(harness, tmp_path, monkeypatch):
    def night(body, cases=3):
        family = st.integers(2, 64).map(lambda n: copying(body, n))
        monkeypatch.setattr(fakes, "template", family, raising=False)
        plan = Plan(1, ("fakes:template",), cases=cases)
        with Ledger(plan, tmp_path / "store", tmp_path / "out") as ledger:
            Campaign(harness, plan, ledger.known, ledger.take).run()
        return ledger.summary()

    return night


def statuses(summary):
    return sorted(finding.status for finding in (*summary.findings, *summary.fixed))


def test_a_stored_fault_hides_no_other_and_each_becomes_fixed(night, harness, tmp_path):
    assert statuses(night("out[i] = in[i] * 2;")) == ["new"]
    assert statuses(night("int twice = 2; out[i] = in[i] * twice;")) == ["known"]
    assert statuses(night("out[i] = in[i] * 3;")) == ["new"]  # only a number differs
    shutil.copytree(tmp_path / "store", tmp_path / "older")
    assert statuses(night(RIGHT, cases=1)) == ["fixed", "fixed"]

    fixed = Store(tmp_path / "store").records()
    for path, record in fixed.items():
        assert replay(harness, record, path)[0].result == "pass"
        assert record.frozen == read_record(tmp_path / "older" / path.name).case.kernel
    older = Store(tmp_path / "older")
    list(older.merge_all(fixed, fixed))
    assert list(older.records().values()) == list(fixed.values())
    assert statuses(night("out[i] = in[i] * 2;", cases=1)) == ["new"]


def test_two_faults_of_one_template_with_one_symptom_are_two_defects(night):
    summary = night(f"if (N > 8) out[i] = -in[i]; else {DROPS_THE_LAST}", cases=9)
    shrunk = [read_record(Path(finding.case)).case.kernel.outputs[0].shape for finding in summary.new]
    assert sorted(shrunk) == [(2,), (9,)]


def test_a_hang_explains_no_hang_of_another_kernel(fake_harness, tmp_path, monkeypatch):
    for name in ("one", "another"):
        monkeypatch.setattr(fakes, "hanging", st.just(fakes.case(board="hangs", name=name)), raising=False)
        plan = Plan(1, ("fakes:hanging",), cases=1)
        with Ledger(plan, tmp_path / "store", tmp_path / "out") as ledger:
            Campaign(fake_harness, plan, ledger.known, ledger.take).run()
        assert statuses(ledger.summary()) == ["new"]


def test_a_template_is_its_source_without_numbers_comments_and_layout():
    assert template_of("a[-12] = 1.5f; // x\n/* y */") == template_of("a[ 0x3u ]=2;")
    assert template_of("a = -b;") != template_of("a = b;") != template_of("a = b2;")


def test_only_a_strategy_that_asks_the_same_draws_a_shrunk_example_again():
    def family(sizes, body):
        return Family("mine:cases", lambda batch: sizes.map(lambda n: copying(body, n)))

    drawn = next(draw_forever([family(st.integers(2, 64), DROPS_THE_LAST)], 1, ""))
    shrunk, choices = shrink_drawn(drawn, lambda case: True, lambda: True)
    (n,) = shrunk.case.kernel.outputs[0].shape
    assert redraw(family(st.integers(2, 99), RIGHT), choices).case == copying(RIGHT, n)
    assert redraw(family(st.integers(8, 64), RIGHT), choices) is None
    assert redraw(family(st.integers(2, 64), RIGHT), "damaged") is None
