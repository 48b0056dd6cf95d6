"""Searching the snapshots backwards for the first bad step."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from tvm_ffi import structural_equal

from repro.compilers.tvm.cause.snapshots import Snapshot
from repro.compilers.tvm.cause.verifier import CHECKS, Check, Verifier, Violations
from repro.compilers.tvm.evaluator.machine import Undecided, Violation
from repro.model.cause import ViolationKind

Verify = Callable[[Snapshot], Violations]


def distinct(snapshots: Sequence[Snapshot]) -> list[Snapshot]:
    """Return the snapshots without those whose step changed neither the program nor its thread model."""
    return [*snapshots[:1], *(now for last, now in pairwise(snapshots) if not now.is_same_as(last))]


def first_bad_step(snapshots: Sequence[Snapshot], verify: Verify) -> int:
    """Return the index from which on every snapshot is wrong. The last one must be.

    A violation can change its kind, as an overrun becomes a wrong value once buffers are flat. So it is
    followed through a step after which the earlier kind is gone, or fewer writes are outside their buffers.
    One that outlives a step which adds another kind, and is gone by the end, was repaired and does not count.
    The search bisects: it skips the steps between two snapshots that have the same kind of violation.
    """
    at, stride = len(snapshots) - 1, len(snapshots) // 2
    followed = set(verify(snapshots[at]))
    while at > 0:
        earlier = max(at - stride, 0)
        try:
            found = verify(snapshots[earlier])
        except Undecided:  # as a product is too large before it is tensorized: the culprit may come later
            if at - earlier == 1:
                raise
            found = {}
        if found.keys() & followed:
            at = earlier
        elif at - earlier > 1:
            stride = (at - earlier) // 2
        elif changed := _lessened(found, verify(snapshots[at])):
            at, followed, stride = earlier, followed | changed, max(earlier // 2, 1)
        else:
            break
    return at


def _lessened(before: Violations, after: Violations) -> set[ViolationKind]:
    # A new layout can put some stray writes on other elements, while the rest still fall outside.
    return {
        key for key, it in before.items() if key not in after or after[key].dropped_writes < it.dropped_writes
    }


def misleading_step(
    earlier: Sequence[Snapshot], bad: Snapshot, verifier: Verifier
) -> tuple[Snapshot, Violation] | None:
    """If the input of the pass `bad` broke its precondition, return the step that broke it, and how."""
    is_idle = structural_equal(earlier[-1].function, bad.function) if earlier else False
    checks = (it for it in CHECKS if it.misleads == bad.name and (is_idle or not it.only_if_idle))
    return next(filter(None, (_breaking(check, earlier, verifier) for check in checks)), None)


def _breaking(
    check: Check, earlier: Sequence[Snapshot], verifier: Verifier
) -> tuple[Snapshot, Violation] | None:
    earlier = [each for each in earlier if each.kind != "pass" or not check.is_of_schedule]
    if (last := next(iter(check.find(earlier[-1], verifier)), None)) is None:
        return None

    def same(snapshot: Snapshot) -> list[Violation]:
        return [each for each in check.find(snapshot, verifier) if each.name == last.name]

    culprit = since(earlier, lambda snapshot: bool(same(snapshot)))
    return culprit, same(culprit)[0]


def since(snapshots: Sequence[Snapshot], holds: Callable[[Snapshot], bool]) -> Snapshot:
    """Return the first snapshot from which on the predicate holds up to the last."""
    at = len(snapshots) - 1
    while at and holds(snapshots[at - 1]):
        at -= 1
    return snapshots[at]
