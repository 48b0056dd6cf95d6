"""What a function does wrong by itself, before TVM touches it."""

from dataclasses import dataclass

from repro.compilers.tvm.reference.sites import Site
from repro.compilers.tvm.reference.trials import Trial, Trials
from repro.model.cause import Cause, Damage

_FILLINGS = (-100, 100)


@dataclass(frozen=True)
class HostViolation:
    cause: Cause
    rule: str | None = None  # a diagnosis rule, where it is a fault even if no run happens to show it


def flaw_in(trial: Trial, trials: Trials) -> HostViolation | None:
    translated, notes = trials.translated, trial.result.notes
    sites = translated.sites
    if name := translated.misplaced:
        detail = f"{name} is local but allocated outside the kernel, so all threads get one copy"
        return _flaw("local buffer outside its kernel", detail)
    if notes.statement_race_site:
        name = sites[notes.statement_race_site].text
        detail = f"in one of its own statements, a thread reads an element of {name} that another writes"
        return _flaw(f"one-statement race on {name}", detail)
    if notes.overrun_site:
        return _overrun(sites[notes.overrun_site], notes.overrun_index, notes.overrun_extent)
    if trial is trials.overrun:
        return _overrun(sites[notes.invalid_site], notes.invalid_index, notes.invalid_extent)
    if notes.race_site:
        name, who = sites[notes.race_site].text, "threads" if translated.has_threads else "spatial iterations"
        detail = f"two of its own {who} use one element of {name} in no fixed order, and one writes it"
        return _flaw(f"race on {name}", detail, "global-race" if translated.has_threads else None)
    return _unwritten_read(trial, trials)


def _unwritten_read(trial: Trial, trials: Trials) -> HostViolation | None:
    """Reading it is harmless unless an output then changes with what that memory holds."""
    result, translated = trial.result, trials.translated
    read = [translated.sites[site].text for site in translated.must_be_written if result.seen[site]]
    if not read or result.compared == result.written or trial.obstacle:
        return None
    one, other = (trials.run(trial.draw, filling) for filling in _FILLINGS)
    for at, output in one.result.outputs.items() if one.tells and other.tells else ():
        if count := int(output.differs_from(other.result.outputs[at]).sum()):
            name, memory = trials.parameters[at].name, " or ".join(dict.fromkeys(read))
            detail = f"{count:,} elements of {name} come from {memory}, which it reads before writing"
            return _flaw("unset-output", detail, "unwritten-memory")
    return None


def _overrun(site: Site, index: int, extent: int) -> HostViolation:
    verb = "write" if site.writes else "read"
    axis = f"axis {site.axis} of {site.text}"
    detail = f"the function itself {verb}s at {index} along {axis}, whose extent is {extent}"
    return _flaw(f"{verb}-outside", detail)


def _flaw(damage: str, detail: str, rule: str | None = None) -> HostViolation:
    return HostViolation(Cause("workload", "workload", str(Damage(damage, "tvmscript")), detail), rule)
