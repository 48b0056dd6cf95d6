"""A case under reduction, with what TVM said about its loops."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from repro.model.case import Case
from repro.model.kernel import Data
from repro.model.step import Step


class Loop(Data, frozen=True):
    extent: int | None = None  # None where it is not a constant
    place: tuple[int, int] | None = None  # its index among the results of get_loops, and their number
    around: tuple[str, ...] = ()  # the loops that enclosed it when a stage was attached, innermost first


@dataclass(frozen=True)
class Candidate:
    case: Case
    # By handle. Only hints: a candidate carries those of the case that it was made from, or none.
    loops: Mapping[str, Loop] = field(default_factory=dict, compare=False)
    exact_splits: frozenset[str] = frozenset()  # by first result: their factors follow a shrinking loop

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.case.steps

    def loop(self, handle: str) -> Loop:
        return self.loops.get(handle, Loop())

    @cached_property
    def definitions(self) -> dict[str, Step]:
        return {handle: step for step in self.steps for handle in step.defines}

    def stage_of(self, handle: str) -> str:
        """The block that a loop was first looked up in; for a block, itself."""
        step = self.definitions[handle]
        if (
            step.op in ("get_loops", "split", "fuse", "loop_partition", "merge", "add_unit_loop")
            and step.uses
        ):
            return self.stage_of(step.uses[0])
        return handle

    def indices(self, *ops: str) -> list[int]:
        """Of the steps with one of these primitives, or else of all but the look-ups."""
        return [i for i, step in enumerate(self.steps) if (step.op in ops if ops else not step.is_lookup)]


def identity(step: Step) -> tuple[str, ...]:
    """Tells a step from the others while those around it come and go."""
    return step.op, *(step.defines or step.uses)[:1], str(step.args.get("ann_key", ""))
