"""Threads of the tracker in a report, and bringing them into one that was written elsewhere."""

import json
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from repro.model.casefile import read_record
from repro.model.errors import InputError
from repro.model.record import Thread
from repro.report.facts import FACTS, read_report
from repro.report.writing import update_marks
from repro.store.files import write_record
from repro.store.layout import ISSUE

NAME = "rfactor-loses-split-guard"
URL = "https://example.org/issues/1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).parents[2] / "reports" / NAME, tmp_path / "reports" / NAME)


@pytest.fixture
def record(regressions):
    return replace(read_record(regressions / f"{NAME}.repro.json"), related=None)


def threads_in(folder):
    section = (folder / ISSUE).read_text().partition("### Related threads")[2]
    return section.partition("### Triage")[0].strip().splitlines()


@pytest.mark.parametrize(
    ("marks", "lines"),
    [
        ({}, []),
        ({"related": ()}, ["A search of the tracker found none."]),
        ({"related": (), "filed": URL}, [f"- <{URL}>: reports this defect."]),
        (
            {"related": (Thread(f"{URL}?a=%20><b>", "<b>Bold</b>\n# by @ada in /home/ada/x.py"),)},
            [rf"- <{URL}?a=%20%3E%3Cb%3E>: \<b\>Bold\</b\> \# by `@ada` in x.py"],
        ),
    ],
)
def test_the_issue_says_what_the_search_found_as_text(folder, record, marks, lines):
    update_marks({folder: replace(record, **marks)})
    assert threads_in(folder) == lines
    assert "/home/ada" not in (folder / FACTS).read_text()


def test_new_marks_leave_what_the_gpu_saw(cli, tmp_path, folder, record):
    before, files, related = read_report(folder), set(folder.iterdir()), (Thread(URL, "The same error."),)
    write_record(tmp_path / "store" / f"{NAME}.repro.json", replace(record, related=related))
    write_record(tmp_path / "store" / "has-no-report.repro.json", record)
    for changed in ([f"reports/{NAME}"], []):
        done = cli("report", "store", "-o", "reports", "--marks-only", "--json")
        assert (done.returncode, json.loads(done.stdout)) == (0, {"changed": changed, "damaged": []})
    assert before.verified["repro.cu"].device and read_report(folder) == replace(before, related=related)
    assert set(folder.iterdir()) == files


def test_an_edited_issue_is_set_aside(folder, record):
    (folder / ISSUE).write_text("mine")
    update_marks({folder: replace(record, filed=URL)})
    assert [path.read_text() for path in folder.glob("*.orig")] == ["mine"]


def test_no_report_changes_if_one_is_of_another_case(tmp_path, regressions, folder, record):
    before, copy = read_report(folder), shutil.copytree(folder, tmp_path / "copy")
    other = read_record(regressions / "fork-after-cuda.repro.json")
    with pytest.raises(InputError, match="the report of another case"):
        update_marks({folder: replace(record, filed=URL), copy: other})
    assert read_report(folder) == before


def test_a_report_cannot_link_to_a_script(folder):
    facts = json.loads((folder / FACTS).read_text()) | {"filed": "javascript:alert(1)"}
    (folder / FACTS).write_text(json.dumps(facts))
    with pytest.raises(InputError, match="http or https"):
        read_report(folder)
