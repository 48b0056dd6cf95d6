from generators.builder import Builder
from repro.model.step import check_steps


def test_steps_read_as_a_schedule_and_never_reuse_a_name():
    b = Builder()
    for name in ("A", "B"):
        (x,) = b.loops(b.block(name), "x")
        b.bind(b.split(b.fuse([x], "all"), [-1, 4], "outer", "inner")[1], "threadIdx.x")
    check_steps(b.steps)
    assert [step.python() for step in b.steps[4:]] == [
        'b = sch.get_sblock("B")',
        "*_, x2 = sch.get_loops(b)",
        "x2_outer, x2_inner = sch.split(x2, [None, 4])",
        'sch.bind(x2_inner, "threadIdx.x")',
    ]
