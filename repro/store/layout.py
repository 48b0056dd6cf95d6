"""Which files under a folder are stored cases. A campaign's folder may be a store, or lie inside one."""

from pathlib import Path

from repro.model.casefile import SUFFIX

JOURNAL = "journal.jsonl"
ISSUE = "issue.md"  # in the folder of a report
# Beside a journal, these hold cases that are not part of a store. An earlier campaign's ends in -STAMP.
UNSETTLED, MISTAKES, SURGES = "unsettled", "mistakes", "surges"


def case_files(store: Path) -> list[Path]:
    """Return a store's case files, sorted. A dangling link is included, so that the lost case is reported."""
    found = []
    for path in sorted(store.rglob(f"*{SUFFIX}")):
        if path.parent != store and _is_a_campaigns_own(path.parent):
            continue
        is_lost = path.is_symlink() and not path.exists() and not path.name.startswith(".#")  # Emacs's lock
        if path.is_file() or is_lost:
            found.append(path)
    return found


def why_empty(folder: Path) -> str:
    """Return the message for a folder that was given as a store and holds no case."""
    hint = ": it is a campaign's --out, and defects go to its --store" if (folder / JOURNAL).exists() else ""
    return f"{folder} holds no cases{hint}"


def _is_a_campaigns_own(folder: Path) -> bool:
    is_named_so = folder.name in (UNSETTLED, MISTAKES, SURGES) or folder.name.startswith(f"{UNSETTLED}-")
    return is_named_so and (folder.parent / JOURNAL).exists()
