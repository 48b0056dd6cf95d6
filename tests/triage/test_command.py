import json
import subprocess
import sys

import pytest

from repro.triage.screen import screen


def triage(*arguments, stdin=""):
    command = [sys.executable, "-m", "repro", "triage", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)


def test_json_from_standard_input(write):
    done = triage("-", "--json", stdin=write.task_log(".Ov"))
    result = json.loads(done.stdout)
    assert (done.returncode, result["records"]) == (0, 3)
    offender, victim = result["findings"]
    assert {key: offender[key] for key in ("fault", "role", "file", "trial", "case")} == {
        "fault": "misaligned_address",
        "role": "offender",
        "file": "-",
        "trial": 2,
        "case": None,
    }
    assert victim["after"]["line"] == offender["line"]
    assert victim["advice"] != offender["advice"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.log"], "missing.log: no such file"),
        (["-"], "standard input: it is empty"),
        (["-", "--repaly"], "--repaly"),
        (["-", "--out", "cases"], "--out needs --replay"),
        (["{tmp}", "--replay", "--out", "{tmp}/cases"], "never writes into"),
    ],
)
def test_bad_usage_is_exit_2_with_its_cause(arguments, cause, tmp_path):
    done = triage("--json", *(argument.format(tmp=tmp_path) for argument in arguments))
    assert done.returncode == 2
    assert cause in json.loads(done.stdout)["error"]
    assert not list(tmp_path.iterdir())


def test_hundreds_of_failures_fit_one_screen(write, read):
    text = screen(read(write.task_log(".O" + "v" * 400 + "x.bt")))
    assert "400 victims  trials 3-402" in text
    assert "offender     trial 2 (line " in text
    assert "Tuning results stay usable" in text
    assert len(text.split("\n")) <= 30


def test_a_clean_file_says_so_and_strangers_in_its_folder_are_listed(write, read):
    text = screen(read({"run.json": write.ansor_record(), "model.bin": b"\0\1\2\3"}))
    assert "no fault in 1 record" in text
    assert "model.bin (a binary file" in " ".join(text.split())  # wherever the path makes it wrap


def test_a_log_cannot_drive_the_terminal(read):
    text = screen(
        read("Traceback (most recent call last):\nKeyError: [bold] \x1bc \x9b2J \u202e ..........\n")
    )
    assert "[bold]" in text
    assert text.replace("\n", "").isprintable()
