"""Faults that a team knows of and lives with, so that only a new one fails its CI."""

import dataclasses
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from repro.model import limits
from repro.model.cause import Cause
from repro.model.checked import Row
from repro.model.errors import InputError
from repro.model.text import read_text, without_fence


class _BaselineRow(msgspec.Struct, frozen=True):
    """A row of `repro run --json`, as far as it tells one fault from another."""

    name: str
    outcome: str
    fault: str | None
    cause: Cause | None
    shapes: dict[str, str]


class _Baseline(msgspec.Struct):
    functions: list[_BaselineRow]


@dataclass(frozen=True)
class Accepted:
    """The faults to accept: any in the functions with these `names`, and those of a baseline run."""

    names: Collection[str] = ()
    earlier: Collection[_BaselineRow] = ()

    @classmethod
    def read(cls, names: Collection[str], baseline: Path | None) -> "Accepted":
        if baseline is None:
            return cls(names)
        try:
            text = without_fence(read_text(baseline, limits.CASE_FILE_BYTES))
            rows = msgspec.json.decode(text, type=_Baseline).functions
        except msgspec.DecodeError as error:
            raise InputError(f"{baseline}: this is not what `repro run --json` prints: {error}") from None
        return cls(names, [each for each in rows if each.outcome != "pass"])

    def marked(self, rows: Iterable[Row]) -> list[Row]:
        """Return the rows with `is_accepted` set, and with those that need no attention last.

        A whole model that fails for no cause of its own is accepted along with its failing functions.
        """
        rows = [dataclasses.replace(row, is_accepted=self._covers(row)) for row in rows]
        faults = [row for row in rows if row.verdict.outcome == "fault" and not follows_its_functions(row)]
        if faults and all(row.is_accepted for row in faults):
            rows = [
                dataclasses.replace(row, is_accepted=True) if follows_its_functions(row) else row
                for row in rows
            ]
        return sorted(
            rows, key=lambda row: (row.verdict.outcome == "pass" or row.is_accepted, not row.is_accepted)
        )

    def _covers(self, row: Row) -> bool:
        """Whether the row is accepted. A baseline covers only the same fault, cause, name and shapes."""
        is_named = row.function in self.names or row.name in self.names
        return row.verdict.outcome != "pass" and (is_named or _as_baseline_row(row) in self.earlier)

    def unneeded(self, rows: Iterable[Row]) -> list[str]:
        """Return the accepted names that now pass."""
        rows = list(rows)
        failing = {name for row in rows if row.verdict.outcome != "pass" for name in (row.name, row.function)}
        present = {name for row in rows for name in (row.name, row.function)}
        return sorted({*self.names, *(each.name for each in self.earlier)} & (present - failing))


def follows_its_functions(row: Row) -> bool:
    """Whether it is a whole model's fault that a failing function would explain."""
    return (
        row.verdict.reference == "framework" and row.verdict.outcome == "fault" and row.verdict.cause is None
    )


def require_known_names(names: Iterable[str], known: Iterable[str]) -> None:
    known = list(dict.fromkeys(known))
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"there is no function {unknown[0]!r} to accept; there is {', '.join(known[:40])}")


def _as_baseline_row(row: Row) -> _BaselineRow:
    return _BaselineRow(row.name, row.verdict.outcome, row.verdict.fault, row.verdict.cause, dict(row.shapes))
