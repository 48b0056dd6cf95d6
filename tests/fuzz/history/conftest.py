import shutil

import pytest
from github_runner import git
from msgspec.structs import replace

from repro.fuzz.events import Found, Joined, Ran
from repro.fuzz.ledger import Ledger
from repro.model.casefile import read_record
from repro.model.plan import Plan


@pytest.fixture
def bug(regressions):
    return replace(read_record(regressions / "misaligned-vector-store.repro.json"), provenance={})


@pytest.fixture
def play_campaign():
    """Writes the files of a campaign that meets each of `records`. A killed one leaves only its journal."""

    def play(store, out, *records, killed=False):
        with Ledger(Plan(1, cases=9), store, out) as ledger:
            ledger.take(Joined("0.27", {}))
            for number, record in enumerate(records):
                ledger.take(Ran("tiled", "fault"))
                ledger.take(Found(str(number), record, ()))
        if killed:
            for name in ("summary.json", "summary.md", "junit.xml", "report.html"):
                (out / name).unlink()

    return play


@pytest.fixture
def remote(tmp_path, regressions):
    """A project's repository, with one stored case on main."""
    folder = tmp_path / "remote"
    (folder / "suites/regressions").mkdir(parents=True)
    shutil.copy(regressions / "fork-after-cuda.repro.json", folder / "suites/regressions")
    (folder / "Makefile").write_text('.venv/installed:\n\tln -s "$$VENV" .venv\n')
    git(folder, "init", "--initial-branch=main")
    git(folder, "add", ".")
    git(folder, "commit", "--message=Begin")
    return folder
