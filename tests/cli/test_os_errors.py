"""An error of the operating system ends any command with one line."""

import errno
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from repro.cli import main
from repro.model.errors import describe_os_error

FULL = (errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    return tmp_path


def test_a_failed_write_with_no_name_names_the_temporary_folder(temporary, monkeypatch, capsys):
    def fail(**options):
        raise OSError(*FULL)

    monkeypatch.setattr(main, "app", fail)
    monkeypatch.setattr("signal.signal", lambda *arguments: None)
    monkeypatch.setattr("sys.argv", ["repro", "run", "--json"])
    with pytest.raises(SystemExit, match="3"):
        main.main()
    out, err = capsys.readouterr()
    assert err == f"repro: {json.loads(out)['error']}\n"
    assert re.fullmatch(rf"repro: No space left.* {temporary} \(TMPDIR\), which has \S+ MiB free\n", err)


def test_only_a_full_temporary_folder_is_put_down_to_tmpdir(temporary):
    assert "TMPDIR" in describe_os_error(OSError(*FULL, str(temporary / "kernel.ptx")))
    assert describe_os_error(OSError(*FULL, "out/summary.json")) == f"out/summary.json: {FULL[1]}"
    assert describe_os_error(OSError(errno.EACCES, "denied", str(temporary))) == f"{temporary}: denied"


def test_a_full_stdout_gives_no_traceback():
    command = [sys.executable, "-m", "repro", "list", "--store", "missing", "--json"]
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            command, stdout=full, stderr=subprocess.PIPE, text=True, cwd=Path(__file__).parents[2]
        )
    assert (done.returncode, done.stderr) == (2, "repro: missing: no such folder\n")
