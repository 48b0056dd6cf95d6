"""Finding the lowering passes that a fault depends on: the one that raises, and those that it needs."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from msgspec.structs import replace

from repro.check.harness import Harness
from repro.model.case import PASS_OPTIONS, Case
from repro.model.cell import FORK
from repro.model.checked import Checked
from repro.model.errors import InputError
from repro.model.kernel import Data
from repro.model.passes import is_single_pass

_DISABLING = sorted(option for option in PASS_OPTIONS if option.startswith("tirx.disable_"))


class PassBisection(Data, frozen=True, omit_defaults=False):
    raising_pass: str | None
    passes_without: tuple[str, ...]  # each left out alone
    passes_with: tuple[str, ...]  # each a change to PassContext's options, made alone
    passes_tried: int


def bisect_passes(harness: Harness, failing: Checked) -> PassBisection:
    """Leave out each pass in turn. A binary search would fail, as half a pipeline only raises errors."""
    names: list[str] = []
    if _depends_on_passes(failing):
        names = [name for name in dict.fromkeys(_record(harness, failing)[0]) if is_single_pass(name)]
    with ThreadPoolExecutor(harness.settings.jobs) as threads:
        helps = list(threads.map(lambda name: _passes(harness, failing, failing.case, [name]), names))
    without = tuple(name for name, helped in zip(names, helps, strict=True) if helped)
    return PassBisection(
        raising_pass(harness, failing), without, options_that_help(harness, failing), len(names)
    )


def raising_pass(harness: Harness, failing: Checked) -> str | None:
    """Return the pass that raises, or None if the error comes before the passes or in code generation."""
    if failing.verdict.stage != "lower" or failing.verdict.rule in ("unbound-no-kernel", "unbound-stage"):
        return None
    running = _record(harness, failing)[1]
    return running if running and is_single_pass(running) else None


def options_that_help(harness: Harness, failing: Checked) -> tuple[str, ...]:
    """Return each PassContext option that makes the case pass when toggled alone, as `name=value`."""
    if not _depends_on_passes(failing):
        return ()
    case, helping = failing.case, []
    own = set(case.target.pass_options)
    for option in dict.fromkeys([*sorted(own), *_DISABLING]):
        target = replace(case.target, pass_options=tuple(sorted(own ^ {option})))
        if _passes(harness, failing, replace(case, target=target), None):
            helping.append(f"{option}={option not in own}")
    return tuple(helping)


def _depends_on_passes(failing: Checked) -> bool:
    return not failing.case.is_raw and failing.verdict.stage not in ("schedule", "init")


def _record(harness: Harness, failing: Checked) -> tuple[Sequence[str], str | None]:
    """Lower the case, and return the passes that ran and the one that was running when it stopped."""
    arch = failing.verdict.ran_on["arch"]
    lowered = harness.tvm.lower(failing.case, arch, fresh=True, skip_passes=[])
    return lowered.passes, lowered.running_pass


def _passes(harness: Harness, failing: Checked, case: Case, skipped: Sequence[str] | None) -> bool:
    """Whether the case passes, also in a new process. An unchecked kernel does not count."""
    executor = failing.verdict.executor
    try:
        return all(
            run(case, executor=executor, cells=[FORK], skip_passes=skipped).verdict.outcome == "pass"
            for run in (harness.check, harness.confirm)
        )
    except InputError:  # an incomplete pipeline can launch a kernel that it never defines
        return False
