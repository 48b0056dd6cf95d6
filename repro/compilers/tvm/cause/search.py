"""Walking back through a history to the last step that took the program from right to wrong."""

from collections.abc import Callable, Sequence

from repro.compilers.tvm.cause.snapshots import Snapshot
from repro.compilers.tvm.cause.verifier import Findings
from repro.compilers.tvm.evaluator.machine import Undecided
from repro.model.cause import ViolationKind


def distinct(snapshots: Sequence[Snapshot]) -> list[Snapshot]:
    """Without the steps that changed neither the program nor what is demanded of it."""
    pairs = zip([None, *snapshots], snapshots, strict=False)
    return [
        now
        for last, now in pairs
        if last is None or now.threads != last.threads or not now.is_program_of(last)
    ]


def last_turn(snapshots: Sequence[Snapshot], examine: Callable[[Snapshot], Findings]) -> int:
    """The position from which on the program is wrong. The last snapshot must be.

    A violation can change its kind, as an overrun becomes a wrong value once buffers are flat: it is
    followed through a step after which the earlier kind is gone, or fewer writes are outside their buffers.
    Other harm that outlives a step which adds another kind, and is gone by the end, was mended, and is no
    part of this fault. Steps between two snapshots with the same harm are not examined.
    """
    at, stride = len(snapshots) - 1, len(snapshots) // 2
    followed = set(examine(snapshots[at]))
    while at > 0:
        earlier = max(at - stride, 0)
        try:
            found = examine(snapshots[earlier])
        except Undecided:  # as a product is too large before it is tensorized: the culprit may come later
            if at - earlier == 1:
                raise
            found = {}
        if found.keys() & followed:
            at = earlier
        elif at - earlier > 1:
            stride = (at - earlier) // 2
        elif changed := _lessened(found, examine(snapshots[at])):
            at, followed, stride = earlier, followed | changed, max(earlier // 2, 1)
        else:
            break
    return at


def _lessened(before: Findings, after: Findings) -> set[ViolationKind]:
    # A new layout can put some stray writes on other elements, while the rest still fall outside.
    return {
        harm
        for harm, damage in before.items()
        if harm not in after or after[harm].dropped_writes < damage.dropped_writes
    }


def since(snapshots: Sequence[Snapshot], holds: Callable[[Snapshot], bool]) -> Snapshot:
    """The first of the unbroken run at the end for which it holds."""
    at = len(snapshots) - 1
    while at and holds(snapshots[at - 1]):
        at -= 1
    return snapshots[at]
