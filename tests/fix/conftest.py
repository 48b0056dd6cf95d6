import json

import pytest


@pytest.fixture
def repro(cli, tmp_path):
    """`repro("fix", script, ...)` gives the exit status and the JSON. A text with lines becomes model.py."""

    def run(command, given, *options, env=None):
        if "\n" in str(given):
            (tmp_path / "model.py").write_text(given)
            given = "model.py"
        done = cli(command, given, *options, "--executor", "cpu", "--json", env=env)
        return done.returncode, json.loads(done.stdout)

    return run
