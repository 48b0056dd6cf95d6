"""`repro fix MODEL`: from a model's file to a script that leaves the cured module in `mod`."""

import hashlib
import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from repro.check.accepting import require_known_names
from repro.check.check_module import Surveyed, brief_survey, rows_of
from repro.check.functions import Choices, Subject
from repro.check.harness import Harness
from repro.check.loading import Loaded, load_functions, load_whole
from repro.check.whole_model import NAME, Comparison
from repro.compilers.tvm.messages.capture import SealModule
from repro.compilers.tvm.printing import context_arguments
from repro.fix.curing import Curing, Fixed, Recipe, workloads_of
from repro.fix.script import MARK, script_text
from repro.isolate.worker import WorkerLost
from repro.model.architectures import DEFAULT_ARCH
from repro.model.checked import Row
from repro.model.errors import HarnessError, InputError
from repro.model.passes import ASSUMED_LIMITS
from repro.store.files import require_replaceable, write_file

Surveying = Callable[[Harness, Sequence[Subject]], list[Surveyed]]
_FUSING = ("AnnotateTIROpPattern", "FuseOps", "FuseTIR")
_NO_FUNCTION = "TVM fails before there is a function to change"
_DIGEST = "# Its digest, by which `repro fix` knows that it has not been edited: "


@dataclass(frozen=True)
class FixedFile:
    functions: list[Fixed]
    script: Path | None  # None if it was not written, since something does not pass


def fix_file(
    path: Path,
    out: Path,
    harness: Harness,
    choices: Choices | None = None,
    accepted: Collection[str] = (),
    surveying: Surveying = brief_survey,
) -> FixedFile:
    """Write the script and its module, but only if each function that is not `accepted` passes.

    A whole model that differs from its framework is not written. One that could not be compared is.
    It raises InputError, before any work, if that would replace a file that it did not write.
    """
    beside = out.with_name(f"{out.stem}.tvm.json")
    _require_free(path, out, beside)
    draft = Path(tempfile.mkdtemp(dir=harness.scratch.path), out.name)
    fixing = _Fixing(path, draft, beside.name, harness, choices or Choices(), accepted, surveying)
    results = fixing.run(is_fused=True)
    if fused := next(filter(_is_a_fault_of_fusion, results), None):
        others = fixing.run(is_fused=False)
        if fixing.may_be_written(others):
            unfused = Fixed(fused.was, "pass", "The operators are not fused.")
            results = [unfused, *(each for each in others if each.name != fused.name)]
    if not (fixing.may_be_written(results) and draft.exists()):
        return FixedFile(results, None)
    write_file(beside, draft.with_name(beside.name).read_text(), lambda _: True)
    text = draft.read_text()
    write_file(out, f"{text}{_DIGEST}{_digest(text)}\n", _is_ours, _was_edited)
    return FixedFile(results, out)


@dataclass(frozen=True)
class _Fixing:
    path: Path
    draft: Path
    beside: str
    harness: Harness
    choices: Choices
    accepted: Collection[str]
    surveying: Surveying

    def may_be_written(self, results: Sequence[Fixed]) -> bool:
        return all(
            each.outcome == "pass" or each.name in self.accepted or _is_uncompared(each.was)
            for each in results
        )

    def run(self, is_fused: bool) -> list[Fixed]:
        harness = self.harness
        harness.start_ahead()
        loaded = load_whole(self.path, harness, None, self.choices, module=True, is_fused=is_fused)
        if is_fused:
            names = [*(each.function for each in loaded.subjects), *loaded.failures, NAME]
            require_known_names(self.accepted, names)
        if loaded.module is None and len({each.record.case.target for each in loaded.subjects}) > 1:
            raise InputError(f"{self.path} builds for several targets or PassContexts: fix one at a time")
        found = self.surveying(harness, loaded.subjects) if loaded.subjects else []
        if loaded.is_part or not found:
            why = "the script stops there, before its module is whole: leave the unscheduled module in `mod`"
            reason = why if loaded.is_part else _NO_FUNCTION
            return [Fixed(row, row.verdict.outcome, reason=reason) for row in rows_of(found, loaded.failures)]
        curing = Curing(harness, loaded, found, self.accepted, has_module=loaded.module is not None)
        results = curing.run(lambda recipes: self._assembled(loaded, recipes), rechecks_cured=True)
        if loaded.whole is None or not self.may_be_written(results):
            return results
        comparison = Comparison(harness, loaded.whole, loaded.subjects[0].record.case, is_fused)
        # A fault that is accepted would spoil the outputs, so only the graph can then be compared.
        has_fault = any(each.outcome == "fault" for each in results)
        row = (comparison.through_llvm() if has_fault else comparison).row(lambda: False, self.draft)
        whole = Fixed(row, row.verdict.outcome, reason=row.verdict.reason)
        return [*results, whole] if whole.outcome == "pass" else [whole, *results]

    def _assembled(self, loaded: Loaded, recipes: Mapping[str, Recipe]) -> Loaded:
        """Write the draft script and its module, and load them as `repro run` would."""
        harness, first = self.harness, loaded.subjects[0].record.case
        request = SealModule(loaded.module, str(self.draft.with_name(self.beside)), workloads_of(recipes))
        try:
            harness.tvm.workers().ask(request, harness.settings.hang_seconds, fresh=True)
        except WorkerLost as lost:
            raise HarnessError(f"saving the cured module ended with {lost.cause}") from None
        target = harness.retargeted(first).target
        limits = {"kind": "cuda", **ASSUMED_LIMITS} if target.kind == "cuda" else {}
        attributes = limits | target.tvm_attributes(harness.arch_for(first) or DEFAULT_ARCH)
        context = context_arguments(target)
        text = script_text(self.path.name, self.beside, recipes, attributes, context, loaded.choices)
        self.draft.write_text(text)
        return load_functions(self.draft, harness, None, loaded.choices)


def _is_uncompared(row: Row) -> bool:
    return row.name == NAME and row.verdict.outcome == "not_checked" and row.verdict.stage != "compare"


def _is_a_fault_of_fusion(result: Fixed) -> bool:
    cause = result.was.verdict.cause
    return result.outcome == "fault" and cause is not None and cause.name in _FUSING


def _require_free(path: Path, out: Path, beside: Path) -> None:
    if out.suffix != ".py":
        raise InputError(f"{out}: the output is a Python script, so its name must end in .py")
    if any(each.exists() and path.exists() and each.samefile(path) for each in (out, beside)):
        raise InputError(f"{path} is the input, and would be overwritten: give -o another name")
    require_replaceable(out, _is_ours)
    require_replaceable(beside, lambda _: out.is_file() and _is_ours(out))


def _is_ours(script: Path) -> bool:
    return MARK.encode() in script.read_bytes().partition(b"\n")[0]


def _was_edited(script: Path) -> bool:
    text, _, digest = script.read_text(errors="replace").rpartition(_DIGEST)
    return digest != f"{_digest(text)}\n"


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=4).hexdigest()
