from repro.compilers.tvm.printing import context_arguments
from repro.model.case import Case, Target
from repro.model.step import Step
from repro.model.workloads import TVMScript
from repro.report.listing import listing, schedule_lines

BLOCK = Step("get_sblock", {"name": "pool"}, ("pool",))


def loops(*out):
    return Step("get_loops", {"block": "pool"}, out)


def on(op, loop):
    return Step(op, {"loop": loop})


def test_a_handle_used_once_on_the_next_line_is_written_in_place():
    steps = [BLOCK, loops("*_", "x", "y"), on("vectorize", "x")]
    assert schedule_lines(steps) == ['sch.vectorize(sch.get_loops(sch.get_sblock("pool"))[-2])']


def test_a_look_up_never_moves_past_a_transformation():
    steps = [BLOCK, loops("x", "*_"), Step("compute_inline", {"block": "pool"}), on("unroll", "x")]
    assert schedule_lines(steps)[1:] == [
        "x = sch.get_loops(pool)[0]",
        "sch.compute_inline(pool)",
        "sch.unroll(x)",
    ]


def test_unused_handles_lose_their_names():
    steps = [BLOCK, loops("a", "b", "c", "d", "e"), Step("reorder", {"ordered_loops": ["c", "a"]})]
    assert schedule_lines(steps)[0] == 'a, _, c, *_ = sch.get_loops(sch.get_sblock("pool"))'
    steps[-1] = Step("reorder", {"ordered_loops": ["e", "d"]})
    assert schedule_lines(steps)[0].startswith("*_, d, e = ")


def test_a_handle_cannot_hide_a_name_that_the_script_needs():
    steps = [BLOCK, loops("func", "func_"), Step("reorder", {"ordered_loops": ["func_", "func"]})]
    assert schedule_lines(steps)[1] == "sch.reorder(func_, func__)"


def test_tvmscript_loses_its_comments_and_its_name():
    source = "# coding: rot13\n@T.prim_func(s_tir=True)\ndef np(a: T.Buffer((1,), 'int32')):\n    a[0] = 1\n"
    assert listing(Case(TVMScript(source)))[:2] == [
        "@T.prim_func(s_tir=True)",
        'def main(a: T.Buffer((1,), "int32")):',
    ]


def test_a_quote_in_a_pass_option_stays_text():
    target = Target(pass_config={"tirx.UnrollLoop": {'a": 1, "b': True, "it's": 2}}, disabled_passes=("a.B",))
    assert eval(f"dict({context_arguments(target)})") == target.pass_context()
