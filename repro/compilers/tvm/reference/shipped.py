"""The handler of FindOwnFault: whether a shipped kernel is wrong as TVM's factory wrote it."""

import dataclasses
import itertools

import numpy as np

from repro.compilers.tvm.ir.constants import Unsupported
from repro.compilers.tvm.ir.uses import Uses
from repro.compilers.tvm.lowering.functions import function_for
from repro.compilers.tvm.messages.lowering import Plain
from repro.compilers.tvm.messages.shipped import FindOwnFault
from repro.compilers.tvm.reference.parameters import Parameter
from repro.compilers.tvm.reference.running import CompiledFunction, Output
from repro.compilers.tvm.reference.service import overrun, parameters_for, violation_in
from repro.compilers.tvm.reference.statements import CppTranslator
from repro.compilers.tvm.reference.trials import Trial, Trials
from repro.model.arrays import Array, unpack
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
    cause = _gravest(trials.run({}), trials, request)
    return cause and dataclasses.replace(cause, damage=str(Damage(cause.done.name, workload["operator"])))


def _gravest(trial: Trial, trials: Trials, request: FindOwnFault) -> Cause | None:
    """Return the fault that explains the others. An overrun names its buffer, to tell two apart."""
    notes = trial.result.notes
    site, *index = notes.overrun_site, notes.overrun_index, notes.overrun_extent
    if not site and trial.invalid and trial.invalid.kind == "index":
        site, *index = notes.invalid_site, notes.invalid_index, notes.invalid_extent
    if site:
        access = trials.translated.sites[site]
        damage = f"{'write' if access.writes else 'read'} outside {access.text}"
        return Cause("workload", "workload", damage, overrun(access, *index).cause.detail)
    outputs = [
        (request.parameters[at], output, trials.parameters[at]) for at, output in trial.result.outputs.items()
    ]
    unset = (_unset(buffer, output, parameter) for buffer, output, parameter in outputs)
    violation = violation_in(trial, trials)
    wrong = (_wrong(buffer, output) for buffer, output, _ in outputs)  # which a race would explain
    return next(filter(None, itertools.chain(unset, [violation and violation.cause], wrong)), None)


def _meaning(buffer: Plain) -> tuple[Array, Array]:
    """Return an output's reference, and how far off each element may be."""
    shape = buffer["shape"]
    slack = unpack(buffer["slack"], shape, "float32") if buffer.get("slack") else np.zeros(shape)
    return unpack(buffer["expected"], shape, buffer["dtype"]).astype(float), slack


def _unset(buffer: Plain, output: Output, parameter: Parameter) -> Cause | None:
    wanted, slack = _meaning(buffer)
    before = parameter.elements(buffer["values"]).astype(float) if buffer.get("in_place") else np.inf
    if (due := int((np.abs(wanted - before) > slack).sum())) <= output.written:
        return None
    detail = (
        f"the function itself writes {output.written:,} elements of {buffer['name']}, and {due:,} are due"
    )
    return Cause("workload", "workload", "unset-output", detail)


def _wrong(buffer: Plain, output: Output) -> Cause | None:
    (wanted, slack), got = _meaning(buffer), output.expected.astype(float)
    if not (wrong := np.abs(got - wanted) > slack + output.slack).any():
        return None
    index = tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))
    detail = (
        f"the function itself makes {buffer['name']}{list(index)} {got[index]:.4g}, not {wanted[index]:.4g}"
    )
    return Cause("workload", "workload", "wrong-output", detail)
