"""From a known case, under a predicate that only reads the steps, to the exact minimum."""

import pytest

from repro.compilers.tvm.edits import order
from repro.compilers.tvm.edits.candidate import Candidate
from repro.compilers.tvm.edits.handles import with_readable_names
from repro.compilers.tvm.lowering.printed_trace import steps_from_printed
from repro.model import workloads as w
from repro.model.case import Case, Target
from repro.model.complexity import complexity, largest_tensor
from repro.model.step import Step
from repro.reduce.engine import Problem, Reducer

CONV = w.Conv2d(2, 8, 16, (14, 14), (3, 3), (2, 2), (1, 1, 1, 1), dtype="float16", bias=True, relu=True)
TILED = (
    Step("get_sblock", {"name": "conv2d_nchw"}, ("b0",)),
    Step("get_loops", {"block": "b0"}, ("n", "f", "y", "x", "rc", "ry", "rx")),
    Step("split", {"loop": "f", "factors": [2, 2, 4]}, ("f0", "f1", "f2")),
    Step("split", {"loop": "rc", "factors": [None, 4]}, ("rc0", "rc1")),
    Step("reorder", {"ordered_loops": ["f0", "f1", "rc0", "rc1", "f2"]}),
    Step("bind", {"loop": "f0", "thread_axis": "blockIdx.y"}),
    Step("bind", {"loop": "f1", "thread_axis": "vthread.y"}),
    Step("cache_read", {"block": "b0", "read_buffer_index": 0, "storage_scope": "shared.dyn"}, ("b1",)),
    Step("compute_at", {"block": "b1", "loop": "rc0", "preserve_unit_loops": True}),
    Step("storage_align", {"block": "b1", "buffer_index": 0, "axis": -2, "factor": 32, "offset": 8}),
    Step("get_loops", {"block": "b1"}, ("*_", "a0", "a1")),
    Step("fuse", {"loops": ["a0", "a1"]}, ("a",)),
    Step("split", {"loop": "a", "factors": [None, 32, 8]}, ("a2", "a3", "a4")),
    Step("vectorize", {"loop": "a4"}),
    Step("annotate", {"block_or_loop": "f0", "ann_key": "pragma_auto_unroll_max_step", "ann_val": 512}),
)


def minimum(holds, workload=CONV, steps=TILED, **fields):
    start = Case(workload, steps, **fields)
    assert holds(start)
    problem = Problem(lambda candidate: holds(candidate.case), lambda candidate: complexity(candidate.case))
    reducer = Reducer(problem, Candidate(start))
    assert reducer.run(order.for_case(start), 600)
    return with_readable_names(reducer.best.case)


def lines(case):
    return [step.python().replace("sch.", "") for step in case.steps]


def having(case, op):
    return [step.args for step in case.steps if step.op == op]


def test_a_fault_that_needs_nothing_leaves_nothing():
    target = Target("sm_80", "ptx", ("tirx.use_async_copy",))
    assert minimum(lambda case: True, target=target) == Case(w.Conv2d(1, 1, 1, (1, 1), (1, 1)))


def test_a_step_outlives_the_split_and_the_fusion_that_made_its_loop():
    assert lines(minimum(lambda case: having(case, "vectorize"))) == [
        'conv = get_sblock("conv2d_nchw")',
        'shared = cache_read(conv, 0, "shared")',
        "*_, i = get_loops(shared)",
        "vectorize(i)",
    ]


def test_an_attached_stage_and_an_annotation_move_to_the_outermost_loop():
    assert lines(minimum(lambda case: having(case, "compute_at") and having(case, "annotate"))) == [
        'conv = get_sblock("conv2d_nchw")',
        'shared = cache_read(conv, 0, "shared")',
        "i, *_ = get_loops(conv)",
        "compute_at(shared, i)",
        "j, *_ = get_loops(conv)",
        'annotate(j, "pragma_auto_unroll_max_step", 1)',
    ]


def test_factors_fall_to_a_threshold_and_the_outer_one_is_derived():
    def holds(case):
        return any((split["factors"][-1] or 0) >= 5 for split in having(case, "split"))

    assert having(minimum(holds), "split") == [{"loop": "i", "factors": [None, 5]}]


def test_amounts_shrink_but_indices_stay():
    def holds(case):
        return any(align["factor"] > align["offset"] > 2 for align in having(case, "storage_align"))

    (align,) = having(minimum(holds), "storage_align")
    assert (align["axis"], align["factor"], align["offset"]) == (-2, 4, 3)


def test_a_pipeline_loses_the_entry_of_a_stage_that_goes():
    reads = [
        Step("cache_read", {"block": "b0", "read_buffer_index": i, "storage_scope": "shared"}, (f"c{i}",))
        for i in (0, 1)
    ]
    annotations = [
        Step("annotate", {"block_or_loop": "rc", "ann_key": f"software_pipeline_{key}", "ann_val": value})
        for key, value in (("stage", [0, 0, 1]), ("order", [0, 2, 1]))
    ]

    def holds(case):
        lists = [args["ann_val"] for args in having(case, "annotate")]
        statements = len(having(case, "cache_read")) + 1
        return [len(each) for each in lists] == [statements] * 2 and set(lists[0]) == {0, 1}

    smallest = minimum(holds, steps=(*TILED[:2], *reads, *annotations))
    assert [args["ann_val"] for args in having(smallest, "annotate")] == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("start", "holds", "smallest"),
    [
        (CONV, lambda op: op.dtype == "float16", w.Conv2d(1, 1, 1, (1, 1), (1, 1), dtype="float16")),
        (CONV, lambda op: op.output_shape[3] >= 5, w.Conv2d(1, 1, 1, (1, 5), (1, 1))),
        (CONV, lambda op: op.padding[2] > 0, w.Conv2d(1, 1, 1, (1, 1), (1, 1), padding=(0, 0, 1, 0))),
        (
            w.Conv2d(1, 12, 18, (4, 4), (1, 1), groups=6, layout="NHWC"),
            lambda op: getattr(op, "groups", 1) > 1,
            w.Conv2d(1, 2, 2, (1, 1), (1, 1), groups=2),
        ),
        (w.TransposedConv2d(2, 3, 4, (3, 3), (2, 2), (2, 2)), bool, w.Conv2d(1, 1, 1, (1, 1), (1, 1))),
        (w.WinogradConv2d(1, 4, 4, (8, 8), tile=4), bool, w.Conv2d(1, 1, 1, (1, 1), (1, 1))),
        (w.Conv3d(2, 2, 2, (3, 4, 5), (2, 2, 2), layout="NDHWC"), bool, w.Conv2d(1, 1, 1, (1, 1), (1, 1))),
        (w.BatchMatmul(2, 3, 4, 5), lambda op: op.terms > 2, w.Conv2d(1, 3, 1, (1, 1), (1, 1))),
        (
            w.Conv1d(2, 4, 4, (9,), (3,), (2,), (1, 1), dtype="bfloat16", accumulator="float32"),
            lambda op: len(op.size) == 1 and op.window[0] > 1,
            w.Conv1d(1, 1, 1, (2,), (2,)),
        ),
        (
            w.Softmax(3, 8, 33, "float16", axis=1, dynamic_batch=True),
            lambda op: isinstance(op, w.Softmax) and op.dynamic_batch and op.columns > 2,
            w.Softmax(1, 1, 3, dynamic_batch=True),
        ),
        (w.GlobalPool2d("avg", 2, 4, (6, 6)), bool, w.Pool2d("max", 1, 1, (1, 1), (1, 1))),
        (
            w.AdaptivePool2d("avg", 2, 4, (11, 9), (4, 3)),
            lambda op: op.kind == "avg" and op.size[0] % getattr(op, "output_size", (1,))[0] > 0,
            w.AdaptivePool2d("avg", 1, 1, (1, 1), (2, 1)),
        ),
    ],
)
def test_workloads_keep_only_what_the_fault_needs(start, holds, smallest):
    assert minimum(lambda case: holds(case.workload), start, ()).workload == smallest


def test_a_block_keeps_its_steps_when_the_operator_renames_it():
    steps = (
        Step("get_sblock", {"name": "group_conv2d_nhwc"}, ("b",)),
        Step("cache_write", {"block": "b", "write_buffer_index": 0, "storage_scope": "local"}),
    )
    start = w.Conv2d(1, 4, 4, (2, 2), (1, 1), groups=2, layout="NHWC")
    smallest = minimum(lambda case: having(case, "cache_write"), start, steps)
    assert having(smallest, "get_sblock") == [{"name": "conv2d_nchw"}]
    assert largest_tensor(smallest) == 1


def test_a_printed_trace_gets_readable_names():
    trace = [
        'b0 = sch.get_sblock(name="pad_temp", func_name="main")',
        "l1, l2, l3, l4 = sch.get_loops(block=b0)",
        "l5, l6 = sch.split(loop=l4, factors=[None, 4], preserve_unit_iters=True)",
        "sch.vectorize(loop=l6)",
        "sch.reorder(l6)",
    ]
    steps = tuple(
        Step(s["op"], s.get("args", {}), tuple(s.get("out", ()))) for s in steps_from_printed(trace)
    )
    assert lines(with_readable_names(Case(CONV, steps))) == [
        'pad = get_sblock("pad_temp")',
        "_, _, _, i = get_loops(pad)",
        "_, i_inner = split(i, [None, 4])",
        "vectorize(i_inner)",
        "reorder(i_inner)",
    ]
