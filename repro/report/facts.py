"""What a report says. It is kept as report.json, so that another machine can verify the report."""

import hashlib
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from repro.model import limits
from repro.model.case import Case, Target
from repro.model.errors import InputError
from repro.model.kernel import Data
from repro.model.text import read_text
from repro.model.verdict import Symptom, Verdict

FACTS, ISSUE, SCRIPT, PROGRAM = "report.json", "issue.md", "repro.py", "repro.cu"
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


class Report(Data, frozen=True):
    case_digest: str
    target: Target  # with the architecture's name
    verdict: Verdict
    second_opinion: Verdict | None = None  # the other executor's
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

    @property
    def title(self) -> str:
        signature = str(self.verdict.signature).removeprefix(f"{self.verdict.fault}: ")
        return (self.description or "").rstrip(". ") or f"CUDA: {signature}"

    @property
    def build_command(self) -> list[str]:
        """The options that matter are TVM's own."""
        virtual = self.target.arch.replace("sm_", "compute_")
        arch = virtual if self.target.image == "ptx" else self.target.arch
        return ["nvcc", f"-arch={arch}", "--use_fast_math", "-lineinfo", PROGRAM, "-o", "repro"]

    @property
    def sanitizer_command(self) -> list[str]:
        # Libraries probe the driver with calls that fail on purpose.
        quiet = ["--report-api-errors", "no"] if self.sanitizer == "memcheck" else []
        return ["compute-sanitizer", "--tool", str(self.sanitizer), *quiet, "--error-exitcode", "1"]


def digest_of(content: Case | str) -> str:
    return hashlib.blake2b(msgspec.json.encode(content), digest_size=8).hexdigest()


def read_report(folder: Path) -> Report:
    try:
        report = msgspec.json.decode(read_text(folder / FACTS, limits.CASE_FILE_BYTES), type=Report)
    except msgspec.DecodeError as error:
        raise InputError(f"{folder / FACTS}: {error}") from None
    if report.affected is None:  # an older report has them only in words
        affected = tuple(
            name for name, words in report.releases.items() if words not in ("fixed", "not affected")
        )
        return replace(report, affected=affected)
    return report


def encode_report(report: Report) -> str:
    return msgspec.json.format(msgspec.json.encode(report)).decode() + "\n"


def report_folders(parent: Path) -> list[Path]:
    return sorted(path.parent for path in parent.glob(f"*/{FACTS}"))
