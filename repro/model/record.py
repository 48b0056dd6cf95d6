"""A case with what is known about it: the content of a `*.repro.json` file."""

import functools
import re
from collections.abc import Iterable
from typing import Any, Literal, Self

from msgspec.structs import replace

from repro.model.case import Case
from repro.model.cause import Blame, Cause
from repro.model.errors import InputError
from repro.model.kernel import Data, Kernel
from repro.model.settings import TargetKind
from repro.model.verdict import Evidence, ExecutorName, Symptom

# open: a compiler bug. diagnosed: the schedule's or the environment's fault. The others must pass.
Status = Literal["open", "diagnosed", "fixed", "passes"]
# Who meets a defect. default: plain `tvm.compile` of a Relax model, or a kernel that TVM ships.
# tuner: MetaSchedule's stock spaces. manual: only those who write a schedule or a function themselves.
Reach = Literal["default", "tuner", "manual"]
_RELEASE = re.compile(r"(\d{1,4})\.(\d{1,4})")
_WEB_ADDRESS = re.compile(r"https?://[^\s/]\S{0,2000}")


class Expectation(Data, frozen=True):
    status: Status
    # The symptoms accepted on each executor. An empty list says that it was seen to pass there.
    symptoms: dict[ExecutorName, tuple[Symptom, ...]] = {}  # noqa: RUF012 (msgspec copies it)
    # Failures and runs, where the fault did not show every time.
    rate: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        if self.fails != any(self.symptoms.values()):
            raise InputError(f"the status {self.status!r} needs {'a' if self.fails else 'no'} symptom")

    @property
    def fails(self) -> bool:
        return self.status in ("open", "diagnosed")


class Change(Data, frozen=True):
    """An event in a defect's lifecycle: it was seen to be fixed, or to be back."""

    date: str
    release: str
    was: Expectation  # open before a fix, and fixed before a return

    def __post_init__(self) -> None:
        _require_release(self.release)


class Usual(Data, frozen=True):
    """How often campaigns hit a defect, on one release and executor."""

    release: str
    executor: str
    families: dict[str, tuple[int, int]]  # hits, and the cases that they were among

    def __post_init__(self) -> None:
        _require_release(self.release)
        for family, (hits, cases) in self.families.items():
            if not (0 <= hits <= cases and 0 < cases < 1e15):
                raise InputError(f"the family {family[:40]!r} cannot have {hits} hits in {cases} cases")


class Elsewhere(Data, frozen=True):
    """What is known of a case on another target than its own. The fields are a Record's."""

    expect: dict[str, Expectation]
    signature: str | None = None
    blame: Blame | None = None
    cause: Cause | None = None
    changes: tuple[Change, ...] = ()

    def __post_init__(self) -> None:
        for release in self.expect:
            _require_release(release)


class Thread(Data, frozen=True):
    """An issue or pull request that bears on a defect, and is not its own bug report."""

    url: str  # always http or https, so a page may link to it
    relation: str  # how it bears on the defect, in a few words

    def __post_init__(self) -> None:
        require_web_address(self.url, "a related thread is")
        if not self.relation.strip():
            raise InputError(f"say after {self.url[:80]!r} how that thread is related")


class Record(Data, frozen=True):
    case: Case
    signature: str | None = None
    description: str | None = None  # the defect or the story, in a sentence
    blame: Blame | None = None
    expect: dict[str, Expectation] = {}  # noqa: RUF012 (by TVM release, such as "0.27")
    provenance: dict[str, Any] = {}  # noqa: RUF012
    evidence: Evidence | None = None
    frozen: Kernel | None = None  # the kernel that failed then: evidence, and never run
    cause: Cause | None = None  # on the newest listed release on which it fails
    trigger: tuple[str, ...] | None = None  # the facts that a failure needs to be this defect
    namesake: int = 1  # numbers the defects that have one culprit and damage, so that their titles differ
    reach: Reach | None = None
    reached_by: Case | None = None  # shows that reach, where `case` does not: a graph, or a tuner's sample
    breaks: tuple[str, ...] = ()  # the published models that were seen to meet it
    duplicate_of: str | None = None  # the name of the stored case that one fix would close together with it
    filed: str | None = None  # the address of its bug report: always http or https, so a page may link to it
    wont_fix: bool = False
    related: tuple[Thread, ...] | None = None  # None until the tracker is searched; empty if that found none
    changes: tuple[Change, ...] = ()  # the oldest first
    usual: tuple[Usual, ...] = ()
    targets: dict[TargetKind, Elsewhere] = {}  # noqa: RUF012

    def __post_init__(self) -> None:
        for release in self.expect:
            _require_release(release)
        if self.filed is not None:
            require_web_address(self.filed)

    def expectation_for(self, release: str) -> tuple[str, Expectation] | None:
        """Return the expectation for that release, or else for the newest earlier one, with its release."""
        earlier = [listed for listed in self.expect if release_order(listed) <= release_order(release)]
        if not earlier:
            return None
        newest = max(earlier, key=release_order)
        return newest, self.expect[newest]

    def usual_on(self, release: str, executor: str) -> Usual | None:
        """Return the hit rates on that release, or else on the newest earlier one."""
        earlier = (
            usual
            for usual in self.usual
            if usual.executor == executor and release_order(usual.release) <= release_order(release)
        )
        return max(earlier, key=lambda usual: release_order(usual.release), default=None)

    def with_usual(self, usual: Usual, keeping_ours: bool = False) -> Self:
        """Return the record with these hit rates merged in, keeping those of other releases and devices."""
        rows = {(each.release, each.executor): each.families for each in self.usual}
        key = usual.release, usual.executor
        rows[key] = rows.get(key, {}) | usual.families | (rows.get(key, {}) if keeping_ours else {})
        return replace(self, usual=tuple(Usual(*key, rows[key]) for key in sorted(rows)))

    def with_related(self, threads: Iterable[Thread] | None, keeping_ours: bool = False) -> Self:
        """Return the record with the threads of one more search merged in. An address is listed once."""
        if threads is None:
            return self
        ours = self.related or ()
        by_url = {thread.url: thread for thread in (*ours, *threads, *(ours if keeping_ours else ()))}
        return replace(self, related=tuple(by_url.values()))


def require_web_address(text: str, what: str = "a defect is filed") -> None:
    if not (_WEB_ADDRESS.fullmatch(text) and text.isprintable()):
        raise InputError(f"{what} at an http or https URL with no spaces, not at {text[:80]!r}")


def case_as_found(record: Record) -> Case:
    """Return the case that first failed. It differs only for a raw kernel that its author has since fixed."""
    is_mended = record.case.is_raw and record.frozen is not None
    return replace(record.case, kernel=record.frozen) if is_mended else record.case


def expectations_of(record: Record) -> list[Expectation]:
    """Return the record's expectations, including those that a fix or a return replaced."""
    return [*record.expect.values(), *(change.was for change in record.changes)]


def symptoms_of(record: Record) -> set[Symptom]:
    """Return every symptom that the record lists, on any release and device."""
    return {
        symptom
        for expected in expectations_of(record)
        for row in expected.symptoms.values()
        for symptom in row
    }


def release_of(version: str) -> str:
    """Return the release that a version belongs to: 0.27 for 0.27.0.post1."""
    return "{}.{}".format(*release_order(version))


@functools.lru_cache(maxsize=64)
def release_order(version: str) -> tuple[int, int]:
    match = _RELEASE.match(version)
    if match is None:
        raise InputError(f"{version[:40]!r} is not a TVM version")
    return int(match[1]), int(match[2])


def _require_release(release: str) -> None:
    if not _RELEASE.fullmatch(release):
        raise InputError(f"expectations are keyed by a TVM release like 0.27, not {release[:40]!r}")
