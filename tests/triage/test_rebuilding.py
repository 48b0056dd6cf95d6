import base64
import json

import pytest

from repro.model.errors import InputError
from repro.model.workloads import Conv2d, DepthwiseConv2d, TVMScript, WinogradConv2d
from repro.triage.reading import read_logs
from repro.triage.replay.graph import load_workload
from repro.triage.replay.graph_script import function_script
from repro.triage.replay.json_trace import steps_from_json
from repro.triage.replay.printed_script import modernised
from repro.triage.replay.rebuilder import Rebuilder

NHWC = {
    "tile_n": 2,
    "tile_c": 2,
    "num_thread_n": 4,
    "num_thread_c": 8,
    "vthread_n": 1,
    "vthread_c": 2,
    "step": 3,
}
SPLIT = [1, 1, 2, 2]
DEPTHWISE = {"tile_f": SPLIT, "tile_y": SPLIT, "tile_x": SPLIT}
WINOGRAD = {"tile_b": [36, 1, 1, 1], "tile_y": SPLIT, "tile_x": [3, 1, 2, 1], "tile_rc": [4, 2]}


@pytest.fixture
def rebuild(read):
    def rebuild(content):
        logs = read(content, for_replay=True)
        return Rebuilder(logs).rebuild(logs.findings[0])

    return rebuild


def tensor(*shape):
    return ["TENSOR", list(shape), "float32"]


def test_a_task_log_gives_workload_and_trace_then_the_scheduled_module(write, rebuild):
    rebuilt = rebuild(write.task_log("O"))
    traced, printed = rebuilt.cases
    assert rebuilt.is_old
    assert [step.python() for step in traced.steps][2:] == [
        "l4, l5 = sch.split(l1, [2, 4])",
        'sch.bind(l5, "threadIdx.x")',
    ]
    assert "thread_binding" not in traced.workload.source
    assert "thread_binding" in printed.workload.source
    assert printed.steps == ()


def test_a_database_and_its_log_give_the_same_steps(write):
    def first_case(path):
        logs = read_logs([str(write.work_directory / path)], for_replay=True)
        rebuilt = Rebuilder(logs).rebuild(logs.findings[0])
        assert not rebuilt.is_old
        return rebuilt.cases[0]

    assert first_case("database_tuning_record.json").steps == first_case("logs").steps


def test_the_dialect_of_0_9():
    old = """\
@tvm.script.ir_module
class Module:
    @T.prim_func
    def main(A: T.Buffer[8, "float32"]) -> None:
        T.func_attr({"global_symbol": "main", "tir.noalias": True})
        B = T.alloc_buffer([8], dtype="float32")
        with T.block("B"):
            v: T.float32 = T.exp(A[0], dtype="float32")
"""
    assert TVMScript(modernised(old)).source.split("\n") == [
        "@I.ir_module",
        "class Module:",
        "",
        "    @T.prim_func(s_tir=True)",
        "    def main(A: T.Buffer((8,), 'float32')) -> None:",
        "        T.func_attr({'tirx.noalias': True})",
        "        B = T.sblock_alloc_buffer([8], dtype='float32')",
        "        with T.sblock('B'):",
        "            v: T.let[T.float32] = T.exp(A[0])",
        "",
    ]


def old_graph(name="A", value=10):
    """The layout up to 0.20, in which every field is text: A[0] = 1.5."""
    fields = [
        ("", {}),
        ("IRModule", {"functions": 2}),
        ("Map", [0, 3]),
        ("tir.PrimFunc", {"params": 4, "buffer_map": 6, "body": 9}),
        ("Array", [5]),
        ("tir.Var", {"name": 8, "dtype": "handle"}),
        ("Map", [5, 7]),
        ("tir.Buffer", {"name": 8, "dtype": "float32", "shape": 11}),
        ("runtime.String", name),
        ("tir.BufferStore", {"buffer": 7, "indices": 11, "value": value}),
        ("FloatImm", {"dtype": "float32", "value": 1.5}),
        ("Array", [12]),
        ("IntImm", {"dtype": "int64", "value": 4}),
        ("tir.Add", {"a": 13, "b": 13, "dtype": "float32"}),
    ]
    keys = {list: "data", str: "repr_str", dict: "attrs"}
    nodes = [
        {"type_key": kind, keys[type(f)]: {k: str(v) for k, v in f.items()} if isinstance(f, dict) else f}
        for kind, f in fields
    ]
    graph = json.dumps({"root": 1, "nodes": nodes, "attrs": {"tvm_version": "0.12.0"}})
    return load_workload(base64.b64encode(bytes(8) + graph.encode()))


def test_an_old_graph_is_printed_with_harmless_names():
    module, version = old_graph(name="a): print(1")
    assert version == "0.12.0"
    assert function_script(module).split("\n")[1::2] == [
        'def main(a___print_1: T.Buffer((T.int64(4),), "float32")):',
        "    a___print_1[T.int64(4)] = T.float32(1.5)",
    ]


def test_a_block_keeps_the_annotations_that_a_trace_takes_off(write):
    encoded = json.loads((write.work_directory / "database_workload.json").read_text())[1]
    graph = json.loads(base64.b64decode(encoded)[8:])
    nodes = graph["nodes"]
    nodes += [{"type": "ffi.String", "data": text} for text in ("schedule_rule", "meta_schedule.pool_max")]
    block = next(node for node in nodes if node["type"] == "s_tir.SBlock")
    nodes[block["data"]["annotations"]]["data"] = [len(nodes) - 2, len(nodes) - 1]
    module, _ = load_workload(base64.b64encode(bytes(8) + json.dumps(graph).encode()))
    assert (
        """T.sblock_attr({"schedule_rule": 'meta_schedule.pool_max'})"""
        in TVMScript(function_script(module)).source
    )


def test_a_graph_with_a_cycle_is_refused():
    with pytest.raises(InputError, match="not one TIR function"):
        function_script(old_graph(value=13)[0])


def test_an_old_json_trace_lacks_later_arguments():
    instructions = [
        ["GetBlock", [], ["B", "main"], ["b0"]],
        ["SampleCategorical", [], [[1, 4], [0.5, 0.5]], ["v1"]],
        ["GetLoops", ["b0"], [], ["l2"]],
        ["Split", ["l2", "None", "v1"], [], ["l3", "l4"]],
        ["CacheRead", ["b0"], [0, "shared"], ["b5"]],
        ["ComputeAt", ["b5", "l3"], [1], []],
        ["Annotate", ["b0", '"SSR"'], ["structure"], []],
    ]
    assert [step.python() for step in steps_from_json([instructions, [[1, 1]]])][2:] == [
        "l3, l4 = sch.split(l2, [None, 4])",
        'b5 = sch.cache_read(b0, 0, "shared")',
        "sch.compute_at(b5, l3, preserve_unit_loops=True)",
        'sch.annotate(b0, "structure", "SSR")',
    ]


def test_hostile_logs_are_refused_and_have_no_effect(write, rebuild, tmp_path):
    touch = f'open("{tmp_path / "touched"}", "w")'
    hostile = f"@T.prim_func\ndef main():\n    {touch}\n"
    with pytest.raises(InputError, match="allow-list"):
        rebuild(write.task_log("O", module=hostile, scheduled=hostile))
    (printed,) = rebuild(write.task_log("O", trace=f"sch.bind(loop={touch})\n")).cases
    assert printed.steps == ()
    with pytest.raises(InputError, match="allow-list"):
        steps_from_json([[["UnsafeHideBufferAccess", [], [], []]], []])
    assert not (tmp_path / "touched").exists()


def batch_and_channels(workload):
    shape = workload.output_shape
    return shape[0], shape[-1 if getattr(workload, "layout", "") == "NHWC" else 1]


@pytest.mark.parametrize(
    ("task", "arguments", "knobs", "workload"),
    [
        (
            "conv2d_nhwc.gpu",
            [tensor(8, 5, 6, 3), tensor(1, 3, 3, 32), 2, "SAME", [1, 1], "float32"],
            NHWC,
            Conv2d(8, 3, 32, (5, 6), (1, 3), (2, 2), (0, 1, 0, 1), layout="NHWC"),
        ),
        (
            "topi_nn_depthwise_conv2d_nchw",
            [tensor(1, 2, 4, 4), tensor(2, 2, 3, 3), [1, 1], [1, 0], "float32"],
            DEPTHWISE,
            DepthwiseConv2d(1, 2, (4, 4), (3, 3), padding=(1, 0, 1, 0), multiplier=2),
        ),
        (
            "conv2d_nchw_winograd.cuda",
            [tensor(1, 8, 8, 12), tensor(4, 8, 3, 3), [1, 1], [1, 1, 1, 1], [1, 1], "float32"],
            WINOGRAD,
            WinogradConv2d(1, 8, 4, (8, 12), (1, 1, 1, 1), 4),
        ),
    ],
)
def test_a_record_and_its_bare_knobs_choose_the_template(task, arguments, knobs, workload, write, rebuild):
    recorded = rebuild(write.autotvm_record(4, task, arguments, knobs))
    pasted = rebuild(write.debug_line(1, "CUDA: misaligned address", knobs=knobs))
    assert (recorded.cases[0].workload, recorded.assumed) == (workload, ())
    guessed = pasted.cases[0].workload
    assert batch_and_channels(guessed) == batch_and_channels(workload)
    assert type(guessed) is type(workload)
    assert pasted.assumed


def test_tiles_imply_the_shapes(write, rebuild):
    rebuilt = rebuild(write.debug_line(1, "CUDA: misaligned address"))
    assert rebuilt.cases[0].workload == Conv2d(1, 4, 4, (2, 4), (3, 3), padding=(1, 1, 1, 1))
    assert "one outer tile where the factor is -1" in rebuilt.assumed


def test_what_cannot_be_replayed_says_why(write, rebuild):
    for text, reason in [
        (write.ansor_record(4), "Ansor"),
        (write.autotvm_record(4, "dense_small_batch.gpu"), "four CUDA templates"),
        (write.database_record(True, kind="llvm"), "other than CUDA"),
        (write.database_record(True), "database_workload.json"),
    ]:
        with pytest.raises(InputError, match=reason):
            rebuild(text)
