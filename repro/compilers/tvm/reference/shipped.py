"""The handler of FindOwnFault: whether a shipped kernel is wrong as TVM's factory wrote it."""

import dataclasses

import numpy as np

from repro.compilers.tvm.ir.constants import Unsupported
from repro.compilers.tvm.ir.uses import Uses
from repro.compilers.tvm.lowering.functions import function_for
from repro.compilers.tvm.messages.shipped import FindOwnFault
from repro.compilers.tvm.reference.running import CompiledFunction
from repro.compilers.tvm.reference.service import overrun, parameters_for, violation_in
from repro.compilers.tvm.reference.statements import CppTranslator
from repro.compilers.tvm.reference.trials import Trial, Trials
from repro.model.arrays import unpack
from repro.model.cause import Cause, Damage


def own_fault(request: FindOwnFault) -> Cause | None:
    """Run the function on the host, on the inputs that it failed on, and return what it does wrong there.

    Those inputs are valid, so any index that leaves a buffer is the function's fault. The result is None if
    it is right, and also if it cannot be run.
    """
    workload, buffers = request.workload, request.parameters
    function = function_for(workload)
    parameters = parameters_for(function, Uses(function), buffers, workload["sizes"], request.seed)
    outputs = {at for at, buffer in enumerate(buffers) if buffer["role"] == "output"}
    given = {at: buffer.get("values", {"low": -9, "high": 9}) for at, buffer in enumerate(buffers)}
    try:
        translated = CppTranslator(function, workload["sizes"], outputs)
        trials = Trials(
            translated, CompiledFunction(translated, buffers, request.compiler), parameters, given
        )
    except (Unsupported, RecursionError):
        return None
    trial = trials.run({})
    notes = trial.result.notes
    if trial.invalid and trial.invalid.kind == "index":
        violation = overrun(trial.invalid, notes.invalid_index, notes.invalid_extent)
    else:
        violation = violation_in(trial, trials)
    cause = violation.cause if violation else _wrong_output(trial, request)
    return cause and dataclasses.replace(cause, damage=str(Damage(cause.done.name, workload["operator"])))


def _wrong_output(trial: Trial, request: FindOwnFault) -> Cause | None:
    """Compare each output with the kernel's meaning, allowing for the rounding of both."""
    for at, output in trial.result.outputs.items():
        buffer = request.parameters[at]
        name, shape = buffer["name"], buffer["shape"]
        wanted = unpack(buffer["expected"], shape, buffer["dtype"]).astype(float)
        slack = unpack(buffer["slack"], shape, "float32") if buffer.get("slack") else np.zeros(shape)
        if (
            not buffer.get("in_place")
            and (unset := output.expected.size - output.written) > np.isinf(slack).sum()
        ):
            detail = f"the function itself never writes {unset:,} of the {wanted.size:,} elements of {name}"
            return Cause("workload", "workload", "unset-output", detail)
        got = output.expected.astype(float)
        if (wrong := np.abs(got - wanted) > slack + output.slack).any():
            index = tuple(map(int, np.unravel_index(wrong.argmax(), shape)))
            detail = (
                f"the function itself makes {name}{list(index)} {got[index]:.4g}, not {wanted[index]:.4g}"
            )
            return Cause("workload", "workload", "wrong-output", detail)
    return None
