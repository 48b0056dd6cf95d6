"""`repro.compile`: `tvm.compile` with every kernel checked, and a workaround for each that fails."""

import contextlib
import logging
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from repro.check.accepting import require_known_names
from repro.check.check_module import brief_survey
from repro.check.functions import Choices, subjects_of
from repro.check.harness import Harness
from repro.check.live_module import choices_from
from repro.check.loading import Loaded, verdicts_on
from repro.fix.curing import Curing, Fixed, Recipe, workloads_of
from repro.fix.script import definitions
from repro.fix.table import table

_logger = logging.getLogger("repro")


class CompileError(RuntimeError):
    """The functions in `names` do not pass and have no workaround. The message has the details."""

    def __init__(self, message: str, names: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.names = tuple(names)


def compile(
    mod: Any,
    target: Any = None,
    *,
    relax_pipeline: Any = "default",
    tir_pipeline: Any = "default",
    accept: Collection[str] = (),
    sizes: Mapping[str, int | float | Sequence[int | float]] | None = None,
    inputs: Mapping[str, Any] | None = None,
    harness: Harness | None = None,
) -> Any:
    """Return what `tvm.compile` does, with every GPU kernel checked. `mod` is not changed.

    Raise CompileError if a function that is not named in `accept` fails and has no workaround, or could not
    be checked. `sizes`, `inputs` and `harness` are as for `check_module`. A CPU build is not checked.
    """
    from repro.compilers.tvm.capture.compiling import Compilation

    accepted = {accept} if isinstance(accept, str) else set(accept)
    compilation, choices = Compilation(mod, target, relax_pipeline, tir_pipeline), choices_from(sizes, inputs)
    if not compilation.is_for_gpu:
        return compilation.build()
    with Harness() if harness is None else contextlib.nullcontext(harness) as running:
        running.start_ahead()
        loaded = _loaded(compilation, choices, running)
        require_known_names(accepted, [*(each.function for each in loaded.subjects), *loaded.failures])

        def assemble(recipes: Mapping[str, Recipe]) -> Loaded:
            if not recipes and not loaded.failures:
                return Loaded([])
            names: dict[str, Any] = {}
            exec(definitions(recipes), names)
            compilation.apply_workarounds(workloads_of(recipes), names["cured"])
            return _loaded(compilation, choices, running)

        found = brief_survey(running, loaded.subjects) if loaded.subjects else []
        results = Curing(running, loaded, found, accepted, has_module=True).run(assemble)
    _require_passes(results, accepted)
    for each in results:
        if each.workaround:
            _logger.info("repro: cured %s. %s", each.name, each.workaround)
    return compilation.build()


def _loaded(compilation: Any, choices: Choices, harness: Harness) -> Loaded:
    captured = compilation.captured
    subjects = subjects_of(captured.functions, choices, {})
    return Loaded(subjects, verdicts_on(captured.failures, harness), is_model=compilation.is_model)


def _require_passes(results: Sequence[Fixed], accepted: Collection[str]) -> None:
    if names := [each.name for each in results if each.outcome != "pass" and each.name not in accepted]:
        problem = f"No workaround was found for {', '.join(names)}, which did not pass."
        remedy = f"To build the module anyway, pass accept={names!r}."
        raise CompileError(f"{problem}\n\n{table(results, accepted)}\n\n{remedy}", names)
