"""What a report says. It is kept as report.json, so that another machine can verify the report."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from repro.check.titles import component, in_words
from repro.model import limits
from repro.model.case import Case, Target
from repro.model.cause import WRONG_ELEMENTS, Cause, ViolationKind
from repro.model.errors import InputError
from repro.model.kernel import Data
from repro.model.plain import with_each_text
from repro.model.record import Thread, require_web_address
from repro.model.text import read_text
from repro.model.verdict import Symptom, Verdict
from repro.render.quoting import anonymous
from repro.report.sources import snake_case

FACTS, SCRIPT, PROGRAM = "report.json", "repro.py", "repro.cu"
TEST = "test_regression.py"
RUNNABLE = (TEST, SCRIPT, PROGRAM)
# A later pass raises on these, so a test only has to compile the schedule.
_RAISED_ON = (
    "undefined-variable",
    "stray-annotation",
    "variable-extent",
    "foreign-call",
    "index-widths-mixed",
    "thread-extents-differ",
)
_SHORT_SENTENCE = 100  # characters of a description's first sentence, for it to be the title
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


class Report(Data, frozen=True):
    case_digest: str
    target: Target  # with the architecture's name
    verdict: Verdict
    second_opinion: Verdict | None = None  # the cross-check's
    symptoms: tuple[Symptom, ...] = ()  # every way in which the case is known to fail on this release
    description: str | None = None
    excerpt: str | None = None  # the offending lines of the CUDA source
    step: str | None = None  # the primitive that raises
    raising_pass: str | None = None
    passes_with: tuple[str, ...] = ()  # changes to PassContext's options with which the case passes
    nearest_passing: str | None = None  # a diff against the script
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
    related: tuple[Thread, ...] | None = None  # as in the case's file

    def __post_init__(self) -> None:
        if self.filed is not None:
            require_web_address(self.filed)

    @property
    def title(self) -> str:
        """The component, then the description's first sentence if that is short, or else the damage."""
        if self.cause is None:
            signature = str(self.verdict.signature).removeprefix(f"{self.verdict.fault}: ")
            return (self.description or "").rstrip(". ") or f"CUDA: {signature}"
        words = (self.description or "").partition(". ")[0].rstrip(". ")
        if not 0 < len(words) <= _SHORT_SENTENCE:
            words = in_words(self._damage)
        words = re.sub("^[A-Z](?=[a-z]* )", lambda first: first[0].lower(), words)
        return f"{component(self.cause)}: {words}"

    @property
    def test_name(self) -> str:
        assert self.cause is not None
        words = f"{snake_case(self.cause.name.rpartition('.')[2])} {self._damage}".lower()
        return "_".join(["test", *re.findall("[a-z0-9]+", words)[:10]])

    @property
    def _damage(self) -> str:
        assert self.cause is not None
        return self.harm if self.harm and self.cause.damage == WRONG_ELEMENTS else self.cause.done.name

    @property
    def verdicts(self) -> list[Verdict]:
        """The reported verdict, and the cross-check's if there is one."""
        return [each for each in (self.verdict, self.second_opinion) if each]

    @property
    def gpus(self) -> list[str]:
        """The names of the GPUs that ran the case or one of the files."""
        names = [each.ran_on.get("device") for each in self.verdicts]
        names += [run.device for run in self.verified.values()]
        return list(dict.fromkeys(filter(None, names)))

    @property
    def asserts(self) -> bool:
        """Whether the test asserts on a violation in the IR, instead of expecting TVM to raise."""
        return self.harm is not None and self.harm not in _RAISED_ON

    @property
    def test_needs_gpu(self) -> bool:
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
