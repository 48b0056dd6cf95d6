"""The tutorial's commands, run in order in an empty folder, do what their comments say."""

import re
import shlex
from pathlib import Path

TUTORIAL = Path(__file__).resolve().parents[1] / "docs/tutorial.md"
STEP = re.compile(
    r"repro (?P<arguments>[^#]+)# exits (?P<status>\d+)"
    r"(?:; writes (?P<writes>[^;]+))?(?:; prints (?P<prints>[^;]+))?"
)


def test_each_command_does_what_the_tutorial_says(cli, tmp_path):
    lines = "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", TUTORIAL.read_text())).splitlines()
    assert lines
    for line in lines:
        step = STEP.fullmatch(line)
        assert step, f"the tutorial does not say what to expect of: {line}"
        files, words = ((step[name] or "").split() for name in ("writes", "prints"))
        assert [name for name in files if (tmp_path / name).exists()] == [], line

        done = cli(*shlex.split(step["arguments"]))

        shown = f"{line}\n{done.stdout}{done.stderr}"
        assert done.returncode == int(step["status"]), shown
        assert [name for name in files if not (tmp_path / name).exists()] == [], shown
        assert [word for word in words if word not in done.stdout] == [], shown
