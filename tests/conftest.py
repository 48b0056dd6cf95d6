import contextlib
import functools
import gc
import os
import secrets
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import pytest
from in_process import run_command, run_pytest
from shared_hosts import sharing_hosts

ROOT = Path(__file__).resolve().parents[1]


def pytest_configure():
    gc.set_threshold(50_000)  # collecting tests and drawing cases make many objects, and few cycles


def pytest_collection_finish():
    gc.freeze()  # or each full collection would scan thousands of tests and all that they import


class Processes:
    """Starts commands with a mark in their environment, by which all their descendants can be found."""

    def __init__(self, folder):
        self.folder = folder
        self._mark = secrets.token_hex(8)
        self._started = []

    def start(self, *arguments, env=None, **options):
        environment = os.environ | {
            "REPRO_TEST_MARK": self._mark,
            "PYTHONPATH": f"{ROOT}:{self.folder}:{ROOT}/tests:{os.environ.get('PYTHONPATH', '')}",
        }
        environment = {name: value for name, value in environment.items() if not name.startswith("PYTEST_")}
        options = {
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "text": True,
            "cwd": self.folder,
        } | options
        command = [sys.executable, *map(str, arguments)]
        self._started.append(subprocess.Popen(command, env=environment | (env or {}), **options))
        return self._started[-1]

    def run(self, *arguments, **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate()
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def repro(self, *arguments, **options):
        return self.run("-m", "repro", *arguments, **options)

    def alive(self):
        found = []
        for path in Path("/proc").glob("[0-9]*/environ"):
            with contextlib.suppress(OSError):
                if self._mark.encode() in path.read_bytes():
                    found.append(int(path.parent.name))
        return found

    @staticmethod
    def wait_for(condition, seconds=240):
        give_up = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < give_up, "it never happened"
            time.sleep(0.02)

    def assert_none_left(self):
        self.wait_for(lambda: not self.alive(), 30)

    def kill_all(self):
        for pid in self.alive():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, 9)
        for process in self._started:
            process.communicate()


@pytest.fixture
def processes(tmp_path):
    started = Processes(tmp_path)
    yield started
    started.kill_all()


@pytest.fixture
def cli(tmp_path):
    """`cli("run", path)` runs the command in tmp_path and in this process, unlike `processes.repro`."""
    return functools.partial(run_command, tmp_path)


@pytest.fixture
def inner_pytest(tmp_path):
    """`inner_pytest("--require-gpu")` runs a session of pytest in tmp_path and in this process."""
    return functools.partial(run_pytest, tmp_path)


@pytest.fixture(scope="session", autouse=True)
def _shared_hosts(tmp_path_factory):
    with sharing_hosts(tmp_path_factory.getbasetemp()):
        yield


@pytest.fixture
def regressions():
    return ROOT / "suites/regressions"


@pytest.fixture(scope="session")
def harness(_shared_hosts):
    """A real one, with one job on the CPU executor."""
    from repro import Harness, Settings

    with Harness(Settings(executor="cpu", jobs=1)) as opened:
        yield opened


@pytest.fixture
def fake_harness(monkeypatch):
    """A harness whose first device is fake hardware, and whose second is a fake host."""
    from fakes import HARDWARE, HOST, kinds

    from repro import Harness
    from repro.devices.registry import KINDS

    monkeypatch.setattr("repro.check.recovery.PAUSES_SECONDS", (0, 0, 0))
    with mock.patch.dict(KINDS, kinds(board=HARDWARE, host=HOST), clear=True), Harness() as harness:
        yield harness
