"""An old TVM for the tests: what a real one answered, or with REPRO_OLD_TVM a live one.

`drawn_by_ansor.json` has schedules that Ansor's own search drew, for `tasks.py` and for Relay's MobileNet.
They were never measured: each test gives its records the result that its story needs.

The tape holds the answers of TVM 0.17, and of 0.19 for 16-bit floats and rounding. Only a live run tests the
code that runs inside the old interpreter. To run the tests against one, and then to capture the tape anew:

    REPRO_OLD_TVM=~/tvm-0.17/bin/python pytest tests/triage/old
    REPRO_OLD_TVM=~/tvm-0.17/bin/python REPRO_OLD_TVM_CAPTURE=1 pytest tests/triage/old
"""

import contextlib
import hashlib
import json
import lzma
import os
from pathlib import Path

import msgspec
import pytest

from repro.compilers.tvm.old_tvm import Installation, OldTvm
from repro.model.errors import InputError
from repro.triage.replay.replayer import replay_trials
from repro.triage.replay.trials import ReplayOptions

HERE = Path(__file__).parent
CAPTURED = HERE / "captured.json.xz"
LIVE, CAPTURE = os.environ.get("REPRO_OLD_TVM"), os.environ.get("REPRO_OLD_TVM_CAPTURE")
DRAWN = json.loads((HERE / "drawn_by_ansor.json").read_text())


class Taped(OldTvm):
    """A live one adds its answers to `tape`. Otherwise they come from there."""

    def __init__(self, tape, tasks):
        super().__init__(LIVE, 120, tasks)
        self._tape = tape

    @property
    def installation(self):
        if LIVE:
            self._tape["installation"] = msgspec.to_builtins(super().installation)
        return msgspec.convert(self._tape["installation"], Installation)

    def ask(self, call, **arguments):
        key = hashlib.sha256(json.dumps([self._tasks is None, call, arguments]).encode()).hexdigest()[:16]
        if LIVE:
            try:
                self._tape[key] = {"result": super().ask(call, **arguments)}
            except InputError as error:
                self._tape[key] = {"refused": str(error)}
        assert key in self._tape, (
            "this was never asked of a real TVM: capture again, as the top of conftest.py says"
        )
        if "refused" in self._tape[key]:
            raise InputError(self._tape[key]["refused"])
        return self._tape[key]["result"]


@pytest.fixture(scope="session")
def old_tvms():
    """Without and with the user's script."""
    tape = {} if LIVE else json.loads(lzma.decompress(CAPTURED.read_bytes()))
    with Taped(tape, None) as bare, Taped(tape, HERE / "tasks.py") as told:
        yield bare, told
    if LIVE and CAPTURE:
        CAPTURED.write_bytes(lzma.compress(json.dumps(dict(sorted(tape.items()))).encode()))


@pytest.fixture
def replayed(read, old_tvms, harness, tmp_path):
    """Triage of a text, with every record replayed into `out`."""

    def replayed(text, tasks=True, shrink=False):
        logs = read(text, for_replay=True)
        options = ReplayOptions(tmp_path / "out", everything=True, shrink_seconds=3600 * shrink)
        replay_trials(logs, lambda: contextlib.nullcontext(harness), options, old_tvms[tasks])
        return logs

    return replayed


class Records:
    def ansor(self, name, error_no=0, key=None, steps=None):
        task, (_, drawn) = DRAWN[name]
        inputs = [[json.dumps(key) if key else task[0], *task[1:]], [[], drawn if steps is None else steps]]
        return (
            json.dumps({"i": inputs, "r": [[1e10 if error_no else 0.001], error_no, 1, 1], "v": "v0.6"})
            + "\n"
        )

    def staged_product(self, rows, depth, error_no=0):
        """It traps where the first tile, of rows x depth floats, is no multiple of four."""
        splits = [
            [f"tile_{axis}", "sp", [-1, size]] for axis, size in zip("ijk", (rows, 8, depth), strict=True)
        ]
        knobs = [*splits, ["lanes", "ot", 4], ["unroll", "ot", 0]]
        return self.autotvm("staged_product", [12, 16, 9], knobs, error_no)

    def autotvm(self, template, arguments, knobs=(), error_no=0):
        record = {
            "input": ["cuda -keys=cuda,gpu -arch=sm_80", template, arguments, {}],
            "config": {"index": 0, "code_hash": None, "entity": list(knobs)},
            "result": [[1e9 if error_no else 0.001], error_no, 1, 1],
            "version": 0.2,
        }
        return json.dumps(record) + "\n"


@pytest.fixture
def records():
    return Records()
