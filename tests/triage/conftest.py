"""Small logs in each tuner's format, written for these tests."""

import json
from pathlib import Path

import pytest

from repro.triage.reading import read_logs

MISALIGNED = "InternalError: Check failed: (e == cudaSuccess) is false: CUDA: misaligned address"
FUNCTION = """\
# from tvm.script import ir as I
# from tvm.script import tir as T

@I.ir_module
class Module:
    @T.prim_func
    def main(A: T.Buffer((T.int64(8),), "float32"), B: T.Buffer((T.int64(8),), "float32")):
        T.func_attr({{"layout_free_buffers": [1], "tir.noalias": T.bool(True)}})
        # with T.block("root"):
        for i in {loop}:
            with T.block("B"):
                v = T.axis.spatial(T.int64(8), i)
                B[v] = A[v] + T.float32(1)
"""
TRACE = """\
b0 = sch.get_block(name="B", func_name="main")
l1, = sch.get_loops(block=b0)
v2, v3 = sch.sample_perfect_tile(loop=l1, n=2, max_innermost_factor=64, decision=[2, 4])
l4, l5 = sch.split(loop=l1, factors=[v2, v3], preserve_unit_iters=True)
sch.enter_postproc()
sch.bind(loop=l5, thread_axis="threadIdx.x")
"""
KNOBS = {
    "tile_f": [1, 2, 2, 1],
    "tile_y": [-1, 1, 2, 1],
    "tile_x": [1, 1, 4, 1],
    "tile_rc": [2, 2],
    "tile_ry": [3, 1],
    "tile_rx": [1, 3],
    "auto_unroll_max_step": 0,
}


def _raised_in(frame):
    return f'LocalRunner: An exception occurred\nTraceback (most recent call last):\n  File "utils.py", line 1, in {frame}\n{MISALIGNED}\n'  # noqa: E501


class Write:
    """A letter a trial: . ran, O offender, v victim, x worker ended, b build error, t build timeout."""

    knobs = KNOBS
    work_directory = Path(__file__).parent / "fixtures/work-0.27"  # a real run on a machine with no GPU
    errors = {  # noqa: RUF012
        "O": "running:\n" + _raised_in("run_evaluator_common"),
        "v": "running:\n" + _raised_in("alloc_argument_common"),
        "x": "running:\nLocalRunner: An exception occurred\nSubprocess terminated",
        "b": "building:\nLocalBuilder: An exception occurred\nInternalError: Check failed: n == 1",
        "t": "building:\nLocalBuilder: Timeout, killed after 30.0 seconds",
    }

    def task_log(self, trials, task=0, minute=10, module=None, scheduled=None, trace=TRACE):
        module = module or FUNCTION.format(loop="range(T.int64(8))")
        scheduled = scheduled or FUNCTION.format(loop='T.thread_binding(T.int64(8), thread="threadIdx.x")')
        head = "2024-01-01 09:{:02}:00 [INFO] [task_scheduler.cc:121] ".format
        text = f'{head(0)}Initializing Task #{task}: "op_{task}"\n{head(0)}\n{module}{head(0)}Total 1\n'
        for number, letter in enumerate(trials, 1):
            text += f"{head(minute)}[Task #{task}: op_{task}] Trial #{number}: "
            if letter == ".":
                text += "GFLOPs: 1.5000. Time: 2.0000 us. Best GFLOPs: 1.5000\n"
            else:
                text += f"Error in {self.errors[letter]}\n{scheduled}{trace}"
        return text

    def debug_line(self, number, error=None, error_no=4, best="0.00", knobs=KNOBS):
        costs = f"(RuntimeError('RPC call: {error}\\n'),)" if error else "(0.001,)"
        result = (
            f"MeasureResult(costs={costs}, error_no={error_no if error else 0}, all_cost=1.0, timestamp=2.5)"
        )
        config = f"{list(knobs.items())},None,7"
        return f"DEBUG:autotvm:No: {number}\tGFLOPS: 0.00/{best}\tresult: {result}\t{config}\n"

    def autotvm_record(self, error_no=0, task="conv2d_nchw.cuda", arguments=None, knobs=KNOBS):
        tensors = [["TENSOR", [1, 4, 4, 4], "float32"], ["TENSOR", [4, 4, 3, 3], "float32"]]
        arguments = arguments or [*tensors, [1, 1], [1, 1, 1, 1], [1, 1], "float32"]
        config = {"index": 1, "code_hash": None, "entity": [[name, "sp", v] for name, v in knobs.items()]}
        result = [[1e9 if error_no else 0.001], error_no, 1.0, 2.0]
        record = {"input": ["cuda -keys=gpu", task, arguments, {}], "config": config, "result": result}
        return json.dumps(record | {"version": 0.2, "tvm_version": "0.8.0"}) + "\n"

    def ansor_record(self, error_no=0):
        steps = [["SP", 2, 0, 64, [8], 1], ["AN", 2, 1, 6], ["PR", 2, 0, "auto_unroll_max_step$16"]]
        task = ['["add", 64]', "cuda -arch=sm_80", [-1, 16, 64, 49152, 9, 1024, 8, 32], "", 0, []]
        result = [[1e10 if error_no else 0.001], error_no, 1.0, 2]
        return json.dumps({"i": [task, [[], steps]], "r": result, "v": "v0.6"}) + "\n"

    def database_record(self, failed, workload=0, kind="cuda"):
        trace = [[["GetBlock", [], ["B", "main"], ["b0"]]], []]
        record = [trace, [1e10 if failed else 0.001], {"kind": kind}, [["TENSOR", "float32", [8]]]]
        return json.dumps([workload, record], separators=(",", ":")) + "\n"


@pytest.fixture
def write():
    return Write()


@pytest.fixture
def read(tmp_path):
    """Triage of one text, or of a folder of them by name."""

    def read(content, for_replay=False):
        for name, text in (content if isinstance(content, dict) else {"run.log": content}).items():
            path = tmp_path / "input" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode() if isinstance(text, str) else text)
        return read_logs([str(tmp_path / "input")], for_replay=for_replay)

    return read
