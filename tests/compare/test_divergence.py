import os

import pytest

from repro.compare.builds import baseline_environment
from repro.compare.divergence import first_divergence, is_evidence_across_releases
from repro.compilers.tvm.messages.lowering import Stage
from repro.model.cause import Cause
from repro.model.cuda_source import in_fixed_order


def stages(words):
    """`a:1 b c:2` is the pass a leaving program 1, b changing nothing, and c leaving program 2."""
    return [
        Stage("pass", name, None, text or None)
        for name, _, text in (it.partition(":") for it in words.split())
    ]


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("w:0 a:1 b:2", "w:0 a:1 b:2", None),
        ("w:0 a:1 b:2", "w:9 a:8 b:7", "w"),
        ("w:0 a:1 b:2 c:3", "w:0 a:1 b:8 c:9", "b"),
        ("w:0 a:1 b:2 c:3", "w:0 a:7 b:2 c:9", "c"),  # a's difference washes out
        ("w:0 a:1 b c:3", "w:0 a:1 b:8 c:9", "b"),  # it does something in one build only
        ("w:0 a:1 c:3", "w:0 a:1 b:8 c:9", "b"),  # one build lacks it
        ("w:0 a:1 x y c:3", "w:0 a:1 x y b:8 c:9", "b"),
        ("w:0 a:1 b:raises", "w:0 a:1 b c:9", "b"),
        ("", "w:0", None),
    ],
)
def test_the_first_divergent_step_follows_the_last_common_program(one, other, expected):
    for pair in ((one, other), (other, one)):
        found = first_divergence(*map(stages, pair))
        assert (found and found.name) == expected


@pytest.mark.parametrize(
    ("kind", "traced", "is_evidence"),
    [("pass", "a", True), ("pass", "b", False), ("pass", None, True), ("workload", None, False)],
)
def test_across_releases_a_divergence_never_overrules_tracing(kind, traced, is_evidence):
    cause = traced and Cause("pass", traced, "wrong-elements")
    assert is_evidence_across_releases(Stage(kind, "a", None, "1"), cause) is is_evidence


def test_the_order_of_kernels_is_no_difference_but_the_order_of_statements_is():
    def source(*bodies):
        return "prelude\n" + "\n\n".join(f'extern "C" __global__ void {body}' for body in bodies)

    assert in_fixed_order(source("a() { x; y; }", "b() {}")) == in_fixed_order(
        source("b() {}", "a() { x; y; }")
    )
    assert in_fixed_order(source("a() {\nx;\ny;\n}")) != in_fixed_order(source("a() {\ny;\nx;\n}"))


@pytest.mark.parametrize("is_installed", [True, False])
def test_the_old_build_gets_pythonpath_only_where_our_own_tvm_lies_on_it(tmp_path, monkeypatch, is_installed):
    checkout, site, more, installed = (
        str(tmp_path / name) for name in ("checkout", "site", "more", "installed")
    )
    for folder in ("checkout", "site", *["installed"] * is_installed):
        (tmp_path / folder / "tvm").mkdir(parents=True)
        (tmp_path / folder / "tvm/__init__.py").touch()
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([checkout, site, more]))
    monkeypatch.setattr("sys.path", ["", checkout, site, more, installed])
    assert baseline_environment([])["PYTHONPATH"] == ("" if is_installed else os.pathsep.join([site, more]))
