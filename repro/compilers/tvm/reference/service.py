"""The handler of RunUnscheduled: it finds valid inputs for a function, and computes the reference."""

import contextlib
import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from repro.compilers.tvm.ir.constants import Unsupported
from repro.compilers.tvm.ir.layout import layout_of
from repro.compilers.tvm.ir.nodes import Node, buffers_of, is_tirx, kind, walk
from repro.compilers.tvm.ir.uses import Uses
from repro.compilers.tvm.lowering.functions import function_for, parameters_of
from repro.compilers.tvm.messages.reference import RunUnscheduled
from repro.compilers.tvm.reference import floats, llvm
from repro.compilers.tvm.reference.expressions import Site
from repro.compilers.tvm.reference.parameters import Draw, Parameter
from repro.compilers.tvm.reference.running import CompiledFunction
from repro.compilers.tvm.reference.sets import SetChooser
from repro.compilers.tvm.reference.statements import CppTranslator
from repro.compilers.tvm.reference.tirx import as_plain_loops
from repro.compilers.tvm.reference.trials import Trial, Trials
from repro.model.arrays import pack
from repro.model.cause import Cause, Damage
from repro.model.errors import InputError
from repro.model.reference import HostReference
from repro.model.soundness import UNDEFINED

Plain = dict[str, Any]
_BOOLEANS = {"low": 0, "high": 1}
_FILLINGS = (-100, 100)  # for unwritten memory, to see whether an output depends on it


def reference_for(request: RunUnscheduled) -> HostReference:
    """Return the input sets and their reference, and any violation in the unscheduled function itself."""
    workload = request.workload
    function = function_for(workload | {"source": workload["unscheduled"] or workload["source"]})
    answer = _on_the_host(function, request)
    if not is_tirx(function):
        return answer
    has_tiles = any(kind(statement) == "TilePrimitiveCall" for statement, _ in walk(function.body))
    return dataclasses.replace(answer, barriers_by="unknown" if has_tiles else "schedule")


def _on_the_host(function: Node, request: RunUnscheduled) -> HostReference:
    workload, sizes = request.workload, request.workload["sizes"]
    buffers = _buffers(function_for(workload), function, workload)
    inputs = workload["inputs"]
    given = {at: inputs[b["name"]] for at, b in enumerate(buffers) if b["name"] in inputs}
    uses, plain = Uses(function), function
    parameters = parameters_for(function, uses, buffers, sizes, request.seed)
    try:
        if is_tirx(function):
            uses = Uses(plain := as_plain_loops(function))
            parameters = parameters_for(function, uses, buffers, sizes, request.seed)
        outputs = {at for at, buffer in enumerate(buffers) if buffer["role"] == "output"}
        translated = CppTranslator(plain, sizes, outputs)
        if not request.compiler:
            return _without_compiler(function, buffers, parameters, given, request)
        compiled = CompiledFunction(translated, buffers, request.compiler)
        trials = Trials(translated, compiled, parameters, given)
    except (Unsupported, RecursionError) as reason:
        # The use of the integers is unknown, and 1 is most often a valid index, divisor and length.
        cautious = _filled(buffers, parameters, _simple_draw(parameters, {"low": 1, "high": 1}) | given)
        return HostReference([cautious], why_none=f"the function cannot be run on the host: {reason}")
    return _reference_from(trials, buffers, uses)


def _buffers(scheduled: Node, unscheduled: Node, workload: Plain) -> list[Plain]:
    """Return the parameters as plain buffers. One that either function may write is an output."""
    buffers, earlier = (parameters_of(each, workload["sizes"]) for each in (scheduled, unscheduled))
    if [(b["dtype"], b["shape"]) for b in buffers] != [(b["dtype"], b["shape"]) for b in earlier]:
        raise InputError("the unscheduled function has other parameters than the scheduled one")
    if unknown := workload["inputs"].keys() - {buffer["name"] for buffer in buffers}:
        raise InputError(f"values are given for {min(unknown)!r}, which is no buffer of the function")
    return [
        b | {"role": "output"} if a["role"] == "output" else b for a, b in zip(earlier, buffers, strict=True)
    ]


def parameters_for(
    function: Node, uses: Uses, buffers: list[Plain], sizes: Plain, seed: int
) -> list[Parameter]:
    """Return the function's buffers, each with its layout and the use that the function makes of it."""
    found = []
    for at, node in enumerate(buffers_of(function)):
        layout, name, dtype = layout_of(node, sizes), buffers[at]["name"], buffers[at]["dtype"]
        if layout.storage_shape != tuple(buffers[at]["shape"]):  # each element is a vector
            layout = layout.dense(tuple(buffers[at]["shape"]))
        found.append(Parameter(at, name, dtype, layout, uses.of[at], uses.of[at].bound(sizes), seed))
    return found


def _reference_from(trials: Trials, buffers: list[Plain], uses: Uses) -> HostReference:
    first, parameters = trials.first(), trials.parameters
    violation = violation_in(first, trials)
    if first.invalid and first is not trials.overrun:
        site = first.invalid
        why = f"an index leaves axis {site.axis} of {site.text}" if site.kind == "index" else site.text
        why = f"{UNDEFINED}: {why}{_advice(site.suspects, parameters)}"
        return HostReference([_filled(buffers, parameters, first.draw)], why_none=why, is_undefined=True)
    is_fault = violation is not None and violation.rule is not None
    sets = None if first.obstacle or is_fault else SetChooser(trials, first, uses.small_constants)
    chosen = sets.chosen if sets else [("whole numbers", first)]
    if racing := next((pair for pair in chosen if pair[1].result.notes.race_site), None):
        violation = violation or violation_in(racing[1], trials)
        chosen = [racing, *(pair for pair in chosen if pair is not racing)]
    cause, rule = violation or (None, None)
    answer = HostReference([], violation=cause, violation_rule=rule)
    if first.collision:
        where = f"two threads meet at one element of {first.collision.text} on every input that was tried"
        settled = _advice(first.collision.sources | first.collision.steered_by, parameters)
        answer = dataclasses.replace(answer, precondition=where + settled)
    conclusive = [(purpose, trial) for purpose, trial in chosen if not _why_inconclusive(trial)]
    if not any(trial.result.written for _, trial in conclusive) and (lack := _why_inconclusive(first)):
        return dataclasses.replace(answer, sets=[_filled(buffers, parameters, first.draw)], why_none=lack)
    steering = [each.position for each in parameters if each.use.steers or each.use.places_stores]
    return dataclasses.replace(
        answer,
        sets=[
            _expecting(buffers, parameters, trial)
            | {"purpose": purpose, "steers": _steers(trial, conclusive[0][1], steering, trials)}
            for purpose, trial in conclusive
        ],
        notes=tuple(_notes([trial for _, trial in conclusive])),
        unexercised=tuple(dict.fromkeys(_gaps(sets, trials))) if sets else (),
        writes_nothing=not any(trial.result.written for _, trial in conclusive),
    )


def _why_inconclusive(trial: Trial) -> str | None:
    """Return why a kernel's output on this trial's inputs cannot be judged, or None if it can."""
    result = trial.result
    if result.notes.lost_control or (result.written and not result.compared):
        is_undefined = result.notes.met_undefined
        why = "is NaN or overflows" if is_undefined else "rests on rounding or on unwritten memory"
        return f"every output {'rests on a tie' if trial.tied else why}, on each input that was tried"
    if result.looseness >= 1 and not any(each.tight for each in result.outputs.values()):
        return "rounding can move its output by as much as its size"
    return None


def _steers(trial: Trial, first: Trial, steering: list[int], trials: Trials) -> bool:
    """Whether the trial may access other addresses than `first`, by other indices or on other paths."""
    if any(trial.draw[at] is not first.draw[at] for at in steering):
        return True
    reached = np.flatnonzero(trial.result.seen & ~first.result.seen)
    return any(trials.translated.sites[site].kind in ("index", "store") for site in reached)


def _notes(chosen: list[Trial]) -> Iterator[str]:
    best = min(chosen, key=lambda trial: trial.result.written - trial.result.compared)
    if unsure := best.result.written - best.result.compared:
        why = "rest on a tie" if best.tied == unsure else "are undefined or rest on rounding"
        yield f"{unsure:,} of {best.result.written:,} elements {why}: not compared"


def _gaps(sets: SetChooser, trials: Trials) -> Iterator[str]:
    yield from sets.coverage.gaps()
    for each in trials.narrowed:
        yield f"{each.name} was kept below {each.bound}, at which the function leaves a buffer"
    if sets.left_out:
        more = " and more" if sets.left_out[3:] else ""
        yield f"it is too large to be run on {', '.join(sets.left_out[:3])}{more}"


def _advice(positions: Iterable[int], parameters: list[Parameter]) -> str:
    names = ", ".join(parameters[at].name for at in sorted(positions))
    return f". Valid values for {names} would settle it" if names else ""


def _simple_draw(parameters: list[Parameter], for_integers: Plain) -> Draw:
    return {
        p.position: floats.whole_numbers(p)
        if p.is_float
        else _BOOLEANS
        if p.dtype == "bool"
        else for_integers
        for p in parameters
    }


def _with_values(buffers: list[Plain], parameters: list[Parameter], draw: Draw) -> list[Plain]:
    return [b | {"values": p.values(draw[p.position])} for b, p in zip(buffers, parameters, strict=True)]


def _filled(buffers: list[Plain], parameters: list[Parameter], draw: Draw) -> Plain:
    """Return an InputSet with no expected output. Outputs get values too, since they may be read."""
    filled = _with_values(buffers, parameters, draw)
    in_place = [b | {"in_place": True} if b["role"] == "output" else b for b in filled]
    return {"purpose": "whole numbers", "buffers": in_place}


def _expecting(buffers: list[Plain], parameters: list[Parameter], trial: Trial) -> Plain:
    """Return the buffers and tolerance of an InputSet, with the trial's outputs as its reference."""
    outputs, described = trial.result.outputs, []
    is_exact = all(output.is_exact for output in outputs.values())
    for at, buffer in enumerate(map(dict, buffers)):
        if at not in outputs or outputs[at].is_in_place:
            buffer["values"] = parameters[at].values(trial.draw[at])
        if at in outputs:
            buffer |= {"expected": pack(outputs[at].expected), "in_place": outputs[at].is_in_place}
            buffer |= {} if is_exact else {"slack": pack(outputs[at].slack)}
        described.append(buffer)
    widest = max((output.widest for output in outputs.values()), default=0.0)
    return {"buffers": described, "tolerance": {"absolute": widest}}


def _without_compiler(
    function: Node, buffers: list[Plain], parameters: list[Parameter], given: Draw, request: RunUnscheduled
) -> HostReference:
    if not request.workload["sizes"] and not any(each.use.steers for each in parameters):
        draw = _simple_draw(parameters, {"low": 1, "high": 9}) | given
        filled = _with_values(buffers, parameters, draw)
        with contextlib.suppress(Unsupported):
            return llvm.reference(function, filled, request.seed)
    raise Unsupported("there is no C++ compiler")


class HostViolation(NamedTuple):
    cause: Cause
    rule: str | None = None  # a diagnosis rule, where it is a fault even if no run happens to show it


def violation_in(trial: Trial, trials: Trials) -> HostViolation | None:
    """Return what the function itself does wrong in this trial, before TVM has touched it."""
    translated, notes = trials.translated, trial.result.notes
    sites = translated.sites
    if name := translated.misplaced:
        detail = f"{name} is local but allocated outside the kernel, so all threads get one copy"
        return _violation("local buffer outside its kernel", detail)
    if notes.statement_race_site:
        name = sites[notes.statement_race_site].text
        detail = f"in one of its own statements, a thread reads an element of {name} that another writes"
        return _violation(f"one-statement race on {name}", detail)
    if notes.overrun_site:
        return overrun(sites[notes.overrun_site], notes.overrun_index, notes.overrun_extent)
    if trial is trials.overrun:
        return overrun(sites[notes.invalid_site], notes.invalid_index, notes.invalid_extent)
    if notes.race_site:
        name, who = sites[notes.race_site].text, "threads" if translated.has_threads else "spatial iterations"
        detail = f"two of its own {who} use one element of {name} in no fixed order, and one writes it"
        return _violation(f"race on {name}", detail, "global-race" if translated.has_threads else None)
    return _unwritten_read(trial, trials)


def _unwritten_read(trial: Trial, trials: Trials) -> HostViolation | None:
    """Return a violation if some output changes with the contents of memory that is read unwritten."""
    result, translated = trial.result, trials.translated
    read = [translated.sites[site].text for site in translated.must_be_written if result.seen[site]]
    if not read or result.compared == result.written or trial.obstacle:
        return None
    one, other = (trials.run(trial.draw, filling) for filling in _FILLINGS)
    for at, output in one.result.outputs.items() if one.is_conclusive and other.is_conclusive else ():
        if count := int(output.differs_from(other.result.outputs[at]).sum()):
            name, memory = trials.parameters[at].name, " or ".join(dict.fromkeys(read))
            detail = f"{count:,} elements of {name} come from {memory}, which it reads before writing"
            return _violation("unset-output", detail, "unwritten-memory")
    return None


def overrun(site: Site, index: int, extent: int) -> HostViolation:
    verb = "write" if site.writes else "read"
    axis = f"axis {site.axis} of {site.text}"
    detail = f"the function itself {verb}s at {index} along {axis}, whose extent is {extent}"
    return _violation(f"{verb}-outside", detail)


def _violation(damage: str, detail: str, rule: str | None = None) -> HostViolation:
    return HostViolation(Cause("workload", "workload", str(Damage(damage, "tvmscript")), detail), rule)
