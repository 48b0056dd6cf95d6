import json
import subprocess
import sys

import pytest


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
