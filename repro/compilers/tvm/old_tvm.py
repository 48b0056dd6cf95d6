"""Driving a TVM before 0.25 in the user's interpreter, where `legacy` lowers Ansor and AutoTVM records."""

import os
import subprocess
import threading
from pathlib import Path
from typing import Any, Literal, Self

import msgspec

from repro.compilers.tvm import legacy
from repro.isolate.worker import Worker, WorkerLost
from repro.model.errors import HarnessError, InputError
from repro.model.record import release_order
from repro.model.verdict import Stage

Size = Literal["whole", "fitted", "least"]

FIRST_CURRENT_RELEASE = (0, 25)  # from here on, a TVM can stand in for the installed one
_LAST_WITH_TUNERS = (0, 19)
_OLDEST_PYTHON = (3, 8)
_LEAST_START_SECONDS = 60.0  # for importing TVM, and again for the user's script
_MOST_WORKERS = 4  # each imports TVM and runs the user's script, and lowering is quick
_ENTRY = Path(legacy.__file__).with_name("entry.py")


class Installation(msgspec.Struct, frozen=True):
    """An interpreter's Python and TVM. `missing` says why tvm, Ansor, AutoTVM or CUDA cannot be used."""

    python: str
    missing: dict[str, str]
    version: str = ""

    @property
    def is_old(self) -> bool:
        return self.version[:1].isdigit() and release_order(self.version) < FIRST_CURRENT_RELEASE

    def obstacle(self, tool: str) -> tuple[str, str] | None:
        """Return why it cannot lower that tuner's records and the remedy, or None if it can."""
        if why := self.missing.get("tvm"):
            remedy = "install TVM there, or export the PYTHONPATH and TVM_LIBRARY_PATH with which you tune"
            if "libcuda" in why:
                remedy = (
                    "with no driver, link the toolkit's stubs/libcuda.so as libcuda.so.1 on LD_LIBRARY_PATH"
                )
            return f"Python {self.python} cannot import tvm ({why})", remedy
        if release_order(self.python) < _OLDEST_PYTHON:
            return (
                f"Python {self.python} is too old",
                "put TVM's folder on the PYTHONPATH of Python 3.8 or later",
            )
        if why := self.missing.get(tool):
            if self.version[:1].isdigit() and release_order(self.version) > _LAST_WITH_TUNERS:
                return f"TVM {self.version} no longer has {tool}", "name the TVM that wrote the records"
            return (
                f"TVM {self.version} cannot import {tool} ({why})",
                "install the missing package in that interpreter",
            )
        if why := self.missing.get("CUDA"):
            return f"TVM {self.version} is there, but {why}", "build it with USE_CUDA=ON"
        return None


class OldLowering(msgspec.Struct, frozen=True):
    """A Kernel as plain data, with no reference yet; or the `stage` and `error` at which TVM stopped."""

    kernel: dict[str, Any] | None = None
    function: str | None = None  # what it should compute, as TVMScript over its first buffers
    no_function: str | None = None
    assumed: tuple[str, ...] = ()
    cut: tuple[tuple[int, ...], tuple[int, ...]] | None = None  # the output's own shape, and this kernel's
    stage: Stage | None = None
    error: str = ""


class OldTvm:
    """Workers in another interpreter; use it in a `with`. Any thread may call it.

    A call that crashes or passes `timeout` raises WorkerLost, and the next has a new worker. A record that
    cannot be lowered for a reason other than its schedule raises InputError.
    """

    def __init__(self, python: str, timeout: float, tasks: Path | None = None) -> None:
        self._python, self._timeout, self._tasks = python, timeout, tasks
        self._start_seconds = max(5 * timeout, _LEAST_START_SECONDS)
        self._room = threading.Semaphore(_MOST_WORKERS)
        self._idle: list[Worker] = []
        self._alive: set[Worker] = set()
        self._installation: Installation | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for worker in self._alive.copy():
            worker.close() if worker in self._idle else worker.kill()

    @property
    def installation(self) -> Installation:
        """The interpreter's Installation. The first use starts a worker, and raises if that fails."""
        if self._installation is None:
            self._idle.append(self._start())
        assert self._installation is not None
        return self._installation

    def lower(
        self, tool: str, record: dict[str, Any], size: Size, logged: list[Any] | None = None
    ) -> OldLowering:
        """Lower a tuner's record. For one that shrinking has edited, `logged` is its original steps."""
        return msgspec.convert(
            self.ask("lower", tool=tool, record=record, size=size, logged=logged), OldLowering
        )

    def knob_choices(self, record: dict[str, Any]) -> dict[str, list[Any]]:
        return msgspec.convert(self.ask("knob_choices", record=record), dict[str, list[Any]])

    def ask(self, call: str, **arguments: Any) -> Any:
        with self._room:
            try:
                worker = self._idle.pop()
            except IndexError:
                worker = self._start()
            try:
                return worker.call(call, self._timeout, **arguments)
            finally:
                self._idle.append(worker) if worker.alive else worker.close()

    def _start(self) -> Worker:
        worker, doing = self._launch(), "importing tvm"
        try:
            self._installation = found = msgspec.convert(
                worker.call("describe", self._start_seconds), Installation
            )
            if self._tasks is not None and found.is_old:
                doing = f"running {self._tasks}"
                worker.call("register_tasks", self._start_seconds, script=str(self._tasks.absolute()))
        except WorkerLost as lost:
            worker.close()
            advice = ". Raise --timeout to give it more time" * lost.timed_out
            output = f"\n{lost.log[-1000:]}" * bool(lost.log)
            raise HarnessError(f"{self._python} failed while {doing}: {lost.cause}{advice}{output}") from None
        return worker

    def _launch(self) -> Worker:
        processes: list[subprocess.Popen[bytes]] = []

        def launch(descriptors: list[int]) -> int:
            *inherited, log, _ = descriptors  # it does not report its progress
            command = [self._python, str(_ENTRY), *map(str, inherited)]
            try:
                processes.append(
                    subprocess.Popen(
                        command,
                        stdin=subprocess.DEVNULL,
                        stdout=log,
                        stderr=log,
                        pass_fds=inherited,
                        process_group=0,
                        # Otherwise AutoTVM downloads its table of tuned configs.
                        env=os.environ | {"TOPHUB_LOCATION": "NONE"},
                    )
                )
            except OSError as error:
                raise InputError(f"cannot run the interpreter {self._python}: {error.strerror}") from None
            return processes[0].pid

        def reap(worker: Worker) -> None:
            self._alive.discard(worker)
            for process in processes:
                process.wait()

        worker = Worker(launch, lambda pid: _exit_status(processes[0]), reap)
        self._alive.add(worker)
        return worker


def _exit_status(process: subprocess.Popen[bytes]) -> int | None:
    try:
        return process.wait(5)
    except subprocess.TimeoutExpired:
        return None
