"""What a report says. It is kept as report.json, so that another machine can verify the report."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from repro.check.titles import component, in_words
from repro.devices.registry import traits_of
from repro.model import limits
from repro.model.case import Case, Target
from repro.model.cause import WRONG_ELEMENTS, Cause, ViolationKind
from repro.model.errors import InputError
from repro.model.kernel import Data
from repro.model.plain import with_each_text
from repro.model.reach import is_silent
from repro.model.record import Reach, Thread, release_order, require_web_address
from repro.model.text import read_text
from repro.model.verdict import ExecutorName, Symptom, Verdict
from repro.render.quoting import anonymous
from repro.report.regression.facts import Regression
from repro.report.wording import CHANGED_TYPE, Road, effect_of

FACTS, SCRIPT, PROGRAM = "report.json", "repro.py", "repro.cu"
TEST = "test_regression.py"
RUNNABLE = (TEST, SCRIPT, PROGRAM)
_SHORT_SENTENCE = 120  # characters of a description's first sentence, for it to be the title
DIFF_LINES = 14  # a longer diff of the IR is not read, and is left out
HANG_SECONDS = 10  # for which a reproducer waits on a kernel that is known to hang
CANNOT_TEST = 125  # a reproducer's exit status where it could not try; `git bisect run` skips on it

Tool = Literal["memcheck", "racecheck", "synccheck"]
Result = Literal["reproduced", "not_reproduced", "other_failure", "not_run"]


class Verification(Data, frozen=True):
    """What happened when one of the report's files was run."""

    result: Result
    command: str
    output: str  # the lines that show the result, or why nothing ran
    digest: str  # of the file as it was run
    date: str
    device: str | None = None
    tvm: str | None = None


class TunerRecord(Data, frozen=True):
    """The record of Ansor or AutoTVM that an old TVM lowered to a raw kernel."""

    tuner: str
    tvm: str
    record: str
    output_cut: dict[Literal["from", "to"], tuple[int, ...]] | None = None


class Workaround(Data, frozen=True):
    """A change with which the failing function passed, in a new process too."""

    sentence: str  # completes "It passes if ..."
    drops_a_step: bool  # it only takes something out of the schedule
    executor: ExecutorName | None


class Report(Data, frozen=True):
    case_digest: str
    target: Target  # with the architecture's name
    verdict: Verdict
    second_opinion: Verdict | None = None  # the cross-check's
    symptoms: tuple[Symptom, ...] = ()  # every way in which the case is known to fail on this release
    description: str | None = None
    excerpt: str | None = None  # the offending lines of the generated source
    step: str | None = None  # the primitive that raises
    raising_pass: str | None = None
    passes_with: tuple[str, ...] = ()  # changes to PassContext's options with which the case passes
    nearest_passing: str | None = None  # completes "It ...". An older report has a diff after that line
    releases: dict[str, str] = {}  # noqa: RUF012 (msgspec copies it)
    affected: tuple[str, ...] | None = None  # the releases that have the fault
    sanitizer: Tool | None = None  # for a fault that a plain run need not show
    platform: str = ""
    verified: dict[str, Verification] = {}  # noqa: RUF012 (by file name)
    generated: dict[str, str] = {}  # noqa: RUF012 (each reproducer's digest before anybody edited it)
    cause: Cause | None = None
    harm: ViolationKind | None = None  # the violation that the culprit leaves in this case
    sources: tuple[str, ...] = ()  # the culprit's files in TVM
    ir_diff: str | None = None
    ir_effect: Literal["changes", "keeps", "raises"] | None = None  # what the culprit does to the IR
    unseen: tuple[str, ...] = ()  # the reproducers for which no GPU is known to show the fault every time
    reproducers_sanitize: bool = False  # they start the sanitizer themselves, unlike an older report's
    lowered_from: TunerRecord | None = None
    fast_math: bool = True  # whether the TVM that wrote the kernel compiles with it
    filed: str | None = None
    related: tuple[Thread, ...] | None = None  # as in the case's file, like the next three
    breaks: tuple[str, ...] = ()
    wont_fix: bool = False
    duplicate_of: str | None = None
    reach: Reach = "manual"
    road: Road | None = None  # how the script shows that reach. The verdicts are those of the script's case
    road_digest: str | None = None  # of the record's `reached_by`
    llvm_misses_it: bool = False  # a comparison of the model with its build for LLVM did not show the fault
    only_on: str | None = None  # the architecture that the case names, where no GPU has run its kernel
    seen_as: str | None = None  # see `effect`
    features: tuple[str, ...] = ()  # what is special about the schedule
    workaround: Workaround | None = None
    no_workaround: str | None = None  # why none was found
    regression: Regression = Regression()  # without the test's text, which is in its file

    def __post_init__(self) -> None:
        if self.filed is not None:
            require_web_address(self.filed)

    @property
    def title(self) -> str:
        """What a user of TVM's defaults sees; for any other defect, the culprit and what it does wrong."""
        road, cause = self.road, self.cause
        is_its_own_flaw = cause is None or cause.kind == "workload"
        if road and road.is_shipped and is_its_own_flaw and self._summary:
            return self._summary
        if road and self.changes_a_type:
            return f"Plain {road.subject} {self.effect}"
        if road and (road.is_model or road.is_shipped):
            where = (
                f"for {road.arch}"
                if road.arch
                else "on OpenCL"
                if self.target.kind == "opencl"
                else "on CUDA"
            )
            culprit = f" ({component(cause)})" if cause and cause.kind != "workload" else ""
            return f"{'Plain ' * road.is_model}{road.subject} {self.effect} {where}{culprit}"
        is_tuners = road and road.reach == "tuner" and not (cause and cause.kind == "rule")
        return self.flaw + ", when MetaSchedule tunes it" * bool(
            is_tuners and "MetaSchedule" not in self.flaw
        )

    @property
    def flaw(self) -> str:
        """The component with the description's first sentence if that is short, or else with the damage."""
        cause, words = self.cause, self._summary
        if cause is None:
            return words or f"CUDA: {str(self.verdict.signature).removeprefix(f'{self.verdict.fault}: ')}"
        if not words:
            damage = self.harm if self.harm and cause.damage == WRONG_ELEMENTS else cause.done.name
            features = [each for each in self.features if each != cause.name]
            schedule = f", in a schedule with {' and '.join(features)}" * bool(features)
            return f"{component(cause)}: {in_words(damage)}{schedule}"
        if (
            cause.done.place == "tvmscript"
            or (cause.kind == "workload" and self.road)
            or words.startswith(cause.name)
        ):
            return words
        if self.regression.analyser or (cause.frame and cause.frame.is_in_the_analyser):
            return f"{words}, under {component(cause)}"
        if words.startswith("It "):  # a description speaks of its culprit
            return f"{component(cause)} {words.removeprefix('It ')}"
        return f"{component(cause)}: {re.sub('^[A-Z](?=[a-z]* )', lambda first: first[0].lower(), words)}"

    @property
    def _summary(self) -> str:
        """The description's first sentence, or "" if it is too long for a title that could name a culprit."""
        words = (self.description or "").partition(". ")[0].rstrip(". ")
        return words if len(words) <= _SHORT_SENTENCE or self.cause is None else ""

    @property
    def effect(self) -> str:
        """What the user sees, such as "writes past its output"."""
        return self.seen_as or effect_of(self.verdict)

    @property
    def is_silent(self) -> bool:
        return is_silent(filter(None, [self.verdict.symptom]))

    @property
    def shows_in_values(self) -> bool:
        """Whether only a comparison of the output can show the fault, and no trap or sanitizer."""
        return self.verdict.fault == "wrong_result" or (
            self.verdict.fault == "data_race" and not self.sanitizer
        )

    @property
    def hangs(self) -> bool:
        """Whether the kernel hangs a GPU for a reason that the CPU executor saw, and is not just slow."""
        faults = {symptom.fault for symptom in self.symptoms if symptom.stage == "launch"}
        return "timeout" in faults and len(faults) > 1

    @property
    def is_the_toolchains(self) -> bool:
        return self.cause is not None and self.cause.kind == "toolchain"

    @property
    def builds_unbound(self) -> bool:
        """Whether TVM builds a function whose work is left in host code, and raises no error."""
        return self.verdict.rule in ("unbound-no-kernel", "unbound-stage")

    @property
    def changes_a_type(self) -> bool:
        """Whether a model builds for any target, and returns another type than Relax inferred."""
        return self.verdict.rule == CHANGED_TYPE

    @property
    def since(self) -> str | None:
        """The first release that has the fault, if an earlier one was seen not to."""
        first = min(self.affected or (), key=release_order, default=None)
        is_new = first and any(release_order(each) < release_order(first) for each in self.releases)
        return first if is_new else None

    @property
    def verdicts(self) -> list[Verdict]:
        """The reported verdict, and the cross-check's if there is one."""
        return [each for each in (self.verdict, self.second_opinion) if each]

    @property
    def gpus(self) -> list[str]:
        """The names of the GPUs that ran the case or one of the files."""
        names = [it.ran_on.get("device") for it in self.verdicts if traits_of(it.executor).is_hardware]
        names += [run.device for run in self.verified.values()]
        return list(dict.fromkeys(filter(None, names)))

    @property
    def test_needs_gpu(self) -> bool:
        if self.regression.test:
            return self.regression.test.needs_gpu
        # An older report's test needed one just for this.
        is_after_the_ir = self.cause is not None and self.cause.kind == "codegen"
        return is_after_the_ir and self.verdict.stage in ("launch", "compare")

    @property
    def build_command(self) -> list[str]:
        """The nvcc command for repro.cu, with the options that TVM compiles with."""
        virtual = self.target.arch.replace("sm_", "compute_")
        arch = virtual if self.target.image == "ptx" else self.target.arch
        fast_math = ["--use_fast_math"] * self.fast_math
        return ["nvcc", f"-arch={arch}", *fast_math, "-lineinfo", PROGRAM, "-o", "repro"]

    @property
    def sanitizer_command(self) -> list[str]:
        # Libraries probe the driver with calls that fail on purpose.
        quiet = ["--report-api-errors", "no"] if self.sanitizer == "memcheck" else []
        return ["compute-sanitizer", "--tool", str(self.sanitizer), *quiet, "--error-exitcode", "1"]


def digest_of(content: Case | str) -> str:
    return hashlib.blake2b(msgspec.json.encode(content), digest_size=8).hexdigest()


def read_file(path: Path) -> str:
    return read_text(path, limits.CASE_FILE_BYTES)


def read_report(folder: Path) -> Report:
    try:
        report = msgspec.json.decode(read_file(folder / FACTS), type=Report)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{folder / FACTS}: {error}") from None
    if report.affected is None:  # an older report has them only in words
        affected = (name for name, words in report.releases.items() if words not in ("fixed", "not affected"))
        return replace(report, affected=tuple(affected))
    return report


def read_reports(folders: Iterable[Path]) -> tuple[dict[Path, Report], dict[Path, str]]:
    """Return the reports by folder, and an error message for each report.json that cannot be read."""
    reports, damaged = {}, {}
    for folder in folders:
        try:
            reports[folder] = read_report(folder)
        except InputError as error:
            damaged[folder / FACTS] = str(error)
    return reports, damaged


def anonymised(report: Report) -> Report:
    """Return the report with no folder and no name of this machine in any field. Web addresses stay."""

    def edit(text: str) -> str:
        # One word may be a value such as "compiler", whatever the host is called.
        return text if re.fullmatch(r"[\w-]*|https?://\S+", text) else anonymous(text)

    return with_each_text(report, edit)


def encode_report(report: Report) -> str:
    return msgspec.json.format(msgspec.json.encode(report)).decode() + "\n"


def report_folders(parent: Path) -> list[Path]:
    return sorted(path.parent for path in parent.glob(f"*/{FACTS}"))
