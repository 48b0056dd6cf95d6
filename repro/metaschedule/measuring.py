"""What the runner calls in its worker."""

import os
from dataclasses import dataclass
from typing import Any

import msgspec
import tvm
from msgspec.structs import replace
from tvm.s_tir.meta_schedule.runner import EvaluatorConfig
from tvm.s_tir.meta_schedule.runner.local_runner import default_alloc_argument, default_run_evaluator

from repro.execute.compare import compare
from repro.execute.poison import initial_memory
from repro.isolate.serving import announce, leave_note
from repro.lower.ir import describe
from repro.model.kernel import Kernel
from repro.model.messages.execution import ModelRequest
from repro.model.verdict import Evidence, Observation, Stage

# A worker's parent is held to one thread, so that it is safe to fork. A CPU kernel is timed with the user's.
THREAD_VARIABLES = ("TVM_NUM_THREADS", "OMP_NUM_THREADS")


class Measured(msgspec.Struct, frozen=True):
    seen: Observation
    seconds: list[float] = []


@dataclass(frozen=True)
class Measure(ModelRequest[Measured]):
    handler = f"{__name__}:measure"

    artifact: str
    device_type: str
    arguments: list[tuple[str, list[int]]]  # dtype and shape
    evaluator: dict[str, Any]
    alloc_repeat: int
    threads: dict[str, str | None]
    reference: Kernel | None


def measure(asked: Measure) -> Measured:
    for name, value in asked.threads.items():
        os.environ.pop(name, None)
        if value is not None:
            os.environ[name] = value
    stage: Stage = "load"
    try:
        announce(stage)
        module = tvm.runtime.load_module(asked.artifact)
        device = tvm.runtime.device(asked.device_type, 0)
        described = [("TENSOR", *argument) for argument in asked.arguments]
        timed_arguments = default_alloc_argument(device, described, asked.alloc_repeat)
        memory = initial_memory(asked.reference) if asked.reference else {}
        tensors = {name: tvm.runtime.tensor(array, device) for name, array in memory.items()}
        announce(stage := "launch")
        # One plain call first: when a kernel traps under TVM's timer, a destructor aborts the process.
        module(*(tensors.values() or timed_arguments[0]))
        device.sync()
        seen = Observation("pass")
        if asked.reference:
            seen = compare(asked.reference, {name: tensor.numpy() for name, tensor in tensors.items()})
        if seen.outcome == "fault":
            return Measured(_in_numpys_words(seen))
        announce(stage)
        seconds = default_run_evaluator(module, device, EvaluatorConfig(**asked.evaluator), timed_arguments)
        return Measured(seen, seconds)
    except Exception as error:
        seen = Observation("fault", stage, evidence=Evidence(describe(error)))
        leave_note(msgspec.to_builtins(seen))  # freeing the tensors may abort, if the context is lost
        return Measured(seen)


def _in_numpys_words(seen: Observation) -> Observation:
    """Which is how people and `repro triage` know a wrong result in a log."""
    first = seen.evidence.mismatch
    assert first is not None
    message = (
        f"Mismatched elements: {first.differing} / {first.total}; "
        f"{first.buffer}{list(first.index)} is {first.got}, expected {first.expected}"
    )
    return replace(seen, evidence=replace(seen.evidence, message=message))
