"""The state that one night of CI leaves for the next, kept on a branch of the project's repository.

A cache cannot hold it: one is evicted after a week, and a failed restore looks like a first night.
Each night's commit descends from the one that it restored, so a plain push never replaces a state that the
night did not see. Nothing here uses the network, or changes the project's own branches.
"""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from repro.fuzz.history import DEFAULT_REPORTS
from repro.fuzz.history.dashboard import PAGE, Updated, update_history
from repro.fuzz.history.runs import read_summary
from repro.fuzz.journal import has_journal
from repro.model.casefile import name_of
from repro.model.errors import HarnessError, InputError
from repro.store.files import make_folder, set_aside, warn
from repro.store.folder import Store

BRANCH = "nightly-state"
STORE, HISTORY, REPORTS = "store", "history", "reports"
_FETCHED = f"refs/remotes/origin/{BRANCH}"
_RESTORED = ".git/kernel-repro-restored"
_COMMITTER = ("-c", "user.name=kernel-repro", "-c", "user.email=", "-c", "commit.gpgsign=false")


@dataclass(frozen=True)
class Restored:
    commit: str | None  # None on the first night
    cases: int
    damaged: list[Path]  # kept cases that cannot be read; they stay in the state


@dataclass(frozen=True)
class Kept:
    bundle: Path
    cases: int
    history: Updated


def restore(state: Path, store: Path) -> Restored:
    """Check the fetched state branch out into `state`, a new folder, and merge its cases into `store`."""
    if state.exists() and (not state.is_dir() or any(state.iterdir())):
        raise InputError(f"{state} is in the way: remove it, or give a new folder with --state")
    project = _git(store, "rev-parse", "--show-toplevel")
    commit = _git(store, "for-each-ref", "--format=%(objectname)", _FETCHED) or None
    if _git(store, "rev-parse", "--is-shallow-repository") == "true":
        raise InputError(
            f"{project} is a shallow clone, which may lack the branch {BRANCH}: check out with fetch-depth: 0"
        )
    make_folder(state)
    _git(state, "init", "--quiet")
    if commit:
        _git(state, "fetch", "--quiet", "--no-tags", project, _FETCHED)
        _git(state, "reset", "--quiet", "--hard", "FETCH_HEAD")
    kept, damaged = Store(state / STORE).read()
    merged = list(Store(store).merge_all(kept, Store(store).records() | kept))
    (state / _RESTORED).touch()
    return Restored(commit, len(merged), list(damaged))


def keep(state: Path, store: Path, run: Path) -> Kept:
    """Add the campaign in `run` to the restored state, commit that, and bundle it beside `state`.

    The campaign may have been killed, or never have begun. Its cases are bundled even if the history fails.
    """
    require_restored(state)
    cases = _keep_uncommitted_cases(state / STORE, store)
    bundle = state.absolute().with_name(f"{state.absolute().name}.bundle")
    try:
        began = [run] if has_journal(run) else []
        if not began:
            warn(f"no campaign began in {run}, so the history gains no run")
        history = update_history(state / HISTORY, began, store, [DEFAULT_REPORTS, state / REPORTS])
    finally:
        _git(state, "add", "--all", "--force")
        # The page is large, and is made again from the rest.
        _git(state, "rm", "--quiet", "--cached", "--ignore-unmatch", f"{HISTORY}/{PAGE}")
        _git(state, *_COMMITTER, "commit", "--quiet", "--allow-empty", "--no-verify", "--message=Add a night")
        _git(state, "bundle", "create", str(bundle), "HEAD")
    return Kept(bundle, cases, history)


def require_restored(state: Path) -> None:
    if not (state / _RESTORED).exists():
        raise InputError(f"{state} holds no restored state: `repro nightly restore` must succeed first")


def _keep_uncommitted_cases(kept: Path, store: Path) -> int:
    """Make `kept` hold the store's new and changed cases, and return their number.

    A case that has been committed leaves `kept`, so that it does not undo later edits. A damaged one stays.
    """
    listed = _git(store, "ls-files", "-z", "--modified", "--others").split("\0")
    changed = {store / name for name in listed} & Store(store).records().keys()
    merged, _ = Store(kept).read()
    for path in merged:
        path.unlink()
    for path in changed:
        copy = kept / path.relative_to(store)
        make_folder(copy.parent)
        if copy.is_file():
            set_aside(copy)
        shutil.copyfile(path, copy)
    return len(changed)


def _git(folder: Path, *arguments: str) -> str:
    done = subprocess.run(
        ["git", "-C", folder, *arguments], capture_output=True, text=True, errors="surrogateescape"
    )
    if done.returncode:
        raise HarnessError(f"git failed in {folder}: {done.stderr.strip()}")
    return done.stdout.removesuffix("\n")


NEW = "new"


@dataclass(frozen=True)
class Reported:
    folder: Path
    error: str | None  # why it has no report


def report_new_defects(run: Path, kept: Path) -> Iterator[Reported]:
    """Write each new defect's case and report into a folder of `run`/new, and copy that into `kept`.

    A report that fails stops no other. The cases are copied first, so an interruption loses only reports.
    """
    findings = read_summary(run).findings if has_journal(run) else ()
    new = {Path(each.case): each for each in findings if each.status == "new" and each.case}
    for case in filter(Path.is_file, new):
        make_folder(run / NEW / name_of(case))
        shutil.copy(case, run / NEW / name_of(case))
    for case, defect in new.items():
        folder = run / NEW / name_of(case)
        error = _write_report(case, folder)
        if not error and not defect.surge:  # a surge's example must not replace the known defect's report
            shutil.copytree(folder, kept / folder.name, dirs_exist_ok=True)
        yield Reported(folder, error)


def _write_report(case: Path, folder: Path) -> str | None:
    """Run `repro report` in a process of its own, and return its output if it failed."""
    command = [sys.executable, "-m", "repro", "report", str(case.absolute()), f"--output={folder}"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    said = (done.stderr + done.stdout).strip()
    return (said or f"exit status {done.returncode}") if done.returncode else None
