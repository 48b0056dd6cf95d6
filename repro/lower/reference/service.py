"""The handler of RunUnscheduled: find inputs that a function allows, and what it makes of them."""

import contextlib
import dataclasses
from typing import Any

import numpy as np

from repro.isolate.serving import announce
from repro.lower.constants import Unsupported
from repro.lower.functions import function_for, parameters_of
from repro.lower.ir import Node
from repro.lower.reference import llvm
from repro.lower.reference.inputs import float_choices, integer_choices, telling_values
from repro.lower.reference.running import Result, Runner
from repro.lower.reference.statements import Translator
from repro.model.arrays import input_array, pack
from repro.model.cause import Cause
from repro.model.errors import InputError
from repro.model.messages.reference import RightAnswer, RunUnscheduled
from repro.model.soundness import UNDEFINED

Plain = dict[str, Any]
_TIGHT = 1 / 16  # with more slack than this, other inputs may show a lost term better


def right_answer(request: RunUnscheduled) -> RightAnswer:
    workload, sizes = request.workload, request.workload["sizes"]
    buffers = parameters_of(function_for(workload), sizes)
    function = function_for(workload | {"source": workload["unscheduled"] or workload["source"]})
    if _signature(parameters_of(function, sizes)) != _signature(buffers):
        raise InputError("the unscheduled function has other parameters than the scheduled one")
    if unknown := workload["inputs"].keys() - {buffer["name"] for buffer in buffers}:
        raise InputError(f"values are given for {min(unknown)!r}, which is no buffer of the function")
    for buffer in buffers:
        buffer["values"] = workload["inputs"].get(buffer["name"]) or telling_values(
            function, sizes, buffer["dtype"]
        )
    try:
        translated = Translator(
            function, sizes, {at for at, b in enumerate(buffers) if b["role"] == "output"}
        )
        if not request.compiler:
            return _without_compiler(function, buffers, request, translated)
        runner = Runner(translated, buffers, request.compiler)
    except (Unsupported, RecursionError) as reason:
        return _with_cautious_inputs(
            buffers, workload["inputs"], f"the function cannot be run on the host: {reason}"
        )
    answer = _answer(buffers, _Search(runner, translated, buffers, request).best())
    if translated.misplaced:
        detail = (
            f"{translated.misplaced} is local but allocated outside the kernel, so all threads get one copy"
        )
        answer = dataclasses.replace(
            answer, flaw=Cause("workload", "workload", "local buffer outside its kernel in tvmscript", detail)
        )
    return dataclasses.replace(
        answer, scatters=any(use.writes for use in translated.expressions.index_uses.values())
    )


class _Search:
    """Integers are chosen so that every index and divisor is valid; then floats, so that most is defined."""

    def __init__(
        self, runner: Runner, translated: Translator, buffers: list[Plain], request: RunUnscheduled
    ) -> None:
        self._runner, self._buffers, self._seed = runner, buffers, request.seed
        self._floats: dict[int, list[Plain]] = {}
        self._integers: dict[int, list[Plain]] = {}
        for position, buffer in enumerate(buffers):
            if buffer["name"] in request.workload["inputs"]:
                continue
            if "float" in buffer["dtype"]:
                self._floats[position] = float_choices(buffer["values"], max(buffer["shape"], default=1))
                # Such as a variance. What is summed first is most often squared, and may have either sign.
                if position in translated.expressions.under_roots - translated.summed:
                    self._floats[position][0] = self._floats[position][1]
            else:
                use = translated.expressions.index_uses.get(position)
                self._integers[position] = integer_choices(buffer["values"], buffer, use)

    def best(self) -> Result:
        """It leaves the values that gave the result in the buffers."""
        tried = []
        for floats in _rounds(self._floats):
            result, values = self._valid_run(floats)
            tried.append((result, values))
            is_all_defined = result.compared == result.written or not result.met_undefined
            if not result.invalid and is_all_defined and result.looseness <= _TIGHT:
                break
        result, values = max(tried, key=lambda pair: _merit(pair[0]))
        self._take(values)
        return result

    def _valid_run(self, floats: dict[int, Plain]) -> tuple[Result, dict[int, Plain]]:
        """Only the integers that have a say where the function goes wrong move on to their next choice."""
        left = dict(self._integers)
        while True:
            values = floats | {position: row[0] for position, row in left.items()}
            result = self._run(values)
            suspects = [at for at in left if result.invalid and at in result.invalid.sources and left[at][1:]]
            if not suspects:
                return result, values
            left |= {position: left[position][1:] for position in suspects}

    def _take(self, values: dict[int, Plain]) -> None:
        for position, chosen in values.items():
            self._buffers[position]["values"] = chosen

    def _run(self, values: dict[int, Plain]) -> Result:
        announce("reference")
        self._take(values)
        return self._runner.run(
            [
                input_array(self._seed, position, buffer["shape"], buffer["dtype"], **buffer["values"])
                for position, buffer in enumerate(self._buffers)
            ]
        )


def _merit(result: Result) -> tuple[bool, bool, int, float]:
    return (
        not result.invalid,
        result.compared > 0 and result.looseness < 1,
        result.compared,
        -result.looseness,
    )


def _rounds(choices: dict[int, list[Plain]]) -> list[dict[int, Plain]]:
    return [dict(zip(choices, row, strict=True)) for row in zip(*choices.values(), strict=True)] or [{}]


def _signature(buffers: list[Plain]) -> list[tuple[str, list[int]]]:
    return [(buffer["dtype"], buffer["shape"]) for buffer in buffers]


def _answer(buffers: list[Plain], result: Result) -> RightAnswer:
    if result.invalid:
        words = result.invalid.words
        why = f"an index that comes from the data leaves {words}" if words.startswith("axis") else words
        return RightAnswer(
            [{"purpose": "whole numbers", "buffers": buffers}],
            why_none=f"{UNDEFINED}: {why}",
            is_undefined=True,
        )
    for position in result.expected:
        if position in result.read_first:
            buffers[position]["in_place"] = True
        else:
            del buffers[position]["values"]
    if result.written and not result.compared:
        why = "is NaN or overflows" if result.met_undefined else "rests on rounding or on unwritten memory"
        return RightAnswer(
            [{"purpose": "whole numbers", "buffers": buffers}],
            why_none=f"every output {why}, on each input that was tried",
            flaw=result.flaw,
        )
    if result.looseness >= 1:
        return RightAnswer(
            [{"purpose": "whole numbers", "buffers": buffers}],
            why_none="rounding can move its output by as much as its size",
            flaw=result.flaw,
        )
    is_exact = not any(slack.any() for slack in result.slack.values())
    for position, expected in result.expected.items():
        buffers[position]["expected"] = pack(expected)
        if not is_exact:
            buffers[position]["slack"] = pack(result.slack[position].astype(np.float32))
    widest = max(
        (float(slack[np.isfinite(slack)].max(initial=0)) for slack in result.slack.values()), default=0
    )
    unsure = result.written - result.compared
    note = f"{unsure:,} of {result.written:,} elements are undefined or rest on rounding: not compared"
    return RightAnswer(
        [{"purpose": "whole numbers", "buffers": buffers, "tolerance": {"absolute": widest}}],
        flaw=result.flaw,
        notes=(note,) * bool(unsure),
    )


def _without_compiler(
    function: Node, buffers: list[Plain], request: RunUnscheduled, translated: Translator
) -> RightAnswer:
    if not request.workload["sizes"] and not translated.expressions.index_uses:
        with contextlib.suppress(Unsupported):
            return llvm.reference(function, buffers, request.seed)
    raise Unsupported("there is no C++ compiler")


def _with_cautious_inputs(buffers: list[Plain], given: Plain, why: str) -> RightAnswer:
    """What the integers are used for is unknown, and 1 is most often a valid index, divisor and length."""
    for buffer in buffers:
        if "int" in buffer["dtype"] and buffer["name"] not in given:
            buffer["values"] = {"low": 1, "high": 1}
    return RightAnswer([{"purpose": "whole numbers", "buffers": buffers}], why_none=why)
