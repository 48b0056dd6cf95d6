"""Passes that shrink a TVMScript workload: the extents in its text, and the sizes that it is given.

The text does not say which numbers belong together, so each edit is a guess. The oracle turns down one that
leaves the function reading or writing outside its own buffers.
"""

import ast
import dataclasses
from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from repro.compilers.tvm.edits.argument_passes import smaller
from repro.compilers.tvm.edits.candidate import Candidate
from repro.model import syntax
from repro.model.edit import Edit
from repro.model.script_text import buffer_shapes
from repro.model.workloads import SavedFunction, TVMScript

# Given an old extent and a number in the text: how many times the number holds that extent.
Share = Callable[[int, int], int]


def _near(reach: int) -> Share:
    """A window's input, padding and guards lie within reach of the output's extent, or of twice that."""
    return lambda extent, number: next((k for k in (1, 2) if -1 <= number - k * extent <= reach), 0)


_SHARES: dict[str, Share] = {
    "equal": lambda extent, number: number == extent,
    "window of 3": _near(2),
    "window of 7": _near(6),
    "multiples": lambda extent, number: 0 if number % extent else number // extent,  # as in a reshape
}


def smaller_sizes(candidate: Candidate) -> Iterator[Edit[Candidate]]:
    workload = candidate.case.workload
    if isinstance(workload, TVMScript) and not _has_arrays(workload):
        for name, size in workload.sizes.items():
            for less in smaller(size) if isinstance(size, int) else ():
                yield Edit(
                    (name, less),
                    partial(_with, candidate, replace(workload, sizes=workload.sizes | {name: less})),
                )


def smaller_extents(candidate: Candidate) -> Iterator[Edit[Candidate]]:
    workload = candidate.case.workload
    if not isinstance(workload, TVMScript) or isinstance(workload, SavedFunction) or _has_arrays(workload):
        return
    extents = {
        extent for shape in buffer_shapes(workload.source) for extent in shape if isinstance(extent, int)
    }
    for extent in sorted(extents, reverse=True):
        for less in smaller(extent):
            for name, share in _SHARES.items():
                yield Edit((extent, less, name), partial(_resized, candidate, workload, extent, less, share))


def _has_arrays(workload: TVMScript) -> bool:
    return any(values.data for values in workload.inputs.values())


def _resized(candidate: Candidate, workload: TVMScript, extent: int, less: int, share: Share) -> Candidate:
    def rewrite(source: str) -> str:
        tree = syntax.parse(source)
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and type(node.value) is int and node.value > 1:
                node.value -= share(extent, node.value) * (extent - less)
        return ast.unparse(tree).replace("'", '"')  # the allow-list admits no quotes in strings

    unscheduled = workload.unscheduled and rewrite(workload.unscheduled)
    return _with(candidate, replace(workload, source=rewrite(workload.source), unscheduled=unscheduled))


def _with(candidate: Candidate, workload: TVMScript) -> Candidate:
    return dataclasses.replace(candidate, case=replace(candidate.case, workload=workload))
