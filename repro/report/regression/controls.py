"""Controls: cases close to the failing one, on which a test must pass to show that it can."""

import contextlib
import itertools
from collections.abc import Iterator

from repro.check.harness import Harness
from repro.compilers.tvm.workarounds import Workarounds
from repro.isolate.worker import WorkerLost
from repro.model.case import Case
from repro.model.checked import Checked
from repro.model.errors import InputError
from repro.reduce.nearest import differences
from repro.reduce.reduction import nearest_passing

Control = tuple[str, Case]  # the words complete "It passes ..."
_SEARCH_SECONDS = 5


def neighbours(harness: Harness, failing: Checked, nearest: Case | None) -> Iterator[Control]:
    """Yield the nearest passing case. It is searched for only if `nearest` is None."""
    if nearest := nearest or nearest_passing(harness, failing, _SEARCH_SECONDS):
        yield ", ".join(differences(failing.case, nearest)) or "with its steps on other loops", nearest


def workarounds(harness: Harness, given: Case, failing: Checked) -> Iterator[Control]:
    """Yield the case under each workaround that applies to it, the likeliest first. None is checked here."""
    for each in itertools.chain.from_iterable(Workarounds(harness.tvm, given, failing).waves([])):
        with contextlib.suppress(InputError, WorkerLost):
            yield f"where {each.sentence}", each.make()
