"""Running a report's files in fresh processes, with the commands that the report gives."""

import datetime
import os
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from repro.check.harness import Harness
from repro.devices.cuda.sanitizer.tool import find_sanitizer
from repro.devices.cuda.toolchain.headers import toolkit_for_tvm
from repro.model import limits
from repro.model.text import read_text
from repro.report.commands import Ran, run_command
from repro.report.evidence import standing_result
from repro.report.facts import PROGRAM, RUNNABLE, SCRIPT, TEST, Report, Result, Verification, digest_of
from repro.report.reading import read_result

_SLOW_TOOL = 5  # times the deadline: an import of TVM, nvcc or compute-sanitizer, on a busy machine
_RACE_RUNS = 3


def verify(harness: Harness, report: Report, folder: Path, names: Sequence[str] = RUNNABLE) -> Report:
    """Run the named files. A file's earlier result stays where this machine adds nothing to it."""
    present = [name for name in RUNNABLE if (folder / name).exists()]
    verified = {name: run for name, run in report.verified.items() if name in present}
    with tempfile.TemporaryDirectory(dir=harness.scratch.path, ignore_cleanup_errors=True) as scratch:
        for name in present:
            shutil.copy(folder / name, scratch)
        # TVM imports PyTorch where it finds it, which is slow, and far slower under compute-sanitizer.
        Path(scratch, "torch.py").write_text("raise ImportError\n")
        verifier = _Verifier(harness, report, Path(scratch))
        for name, run in ((TEST, verifier.test), (SCRIPT, verifier.script), (PROGRAM, verifier.program)):
            if name not in present or name not in names:
                continue
            digest = digest_of(read_text(folder / name, limits.CASE_FILE_BYTES))
            result, command, output = run()
            now = Verification(
                result,
                command,
                output,
                digest,
                datetime.date.today().isoformat(),
                device=harness.gpu.name if harness.gpu and (name != TEST or report.test_needs_gpu) else None,
                tvm=harness.tvm.versions()["tvm"] if name != PROGRAM and verifier.uses_tvm else None,
            )
            verified[name] = standing_result(report.verified.get(name), now)
    return replace(report, verified={name: verified[name] for name in present if name in verified})


class _Verifier:
    def __init__(self, harness: Harness, report: Report, folder: Path) -> None:
        self._report, self._folder = report, folder
        self._has_gpu = harness.gpu is not None
        self._pool = harness.building
        self._timeout = _SLOW_TOOL * harness.settings.timeout
        self.uses_tvm = "tvm" in report.verdict.ran_on and report.verdict.fault != "init_after_fork"
        python = harness.settings.tvm_python if self.uses_tvm else None
        # Not resolved: a virtual environment's interpreter is a link that must be called by its own path.
        self._python = os.path.abspath(shutil.which(python or sys.executable) or sys.executable)
        self._environment = {"TMPDIR": str(folder), "PYTHONUNBUFFERED": "1", **toolkit_for_tvm()}
        if "PYTHONPATH" in os.environ:
            paths = os.environ["PYTHONPATH"].split(os.pathsep)
            self._environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, paths))
        if sanitizer := find_sanitizer():  # the wheel's is not on the user's PATH
            self._environment["PATH"] = os.pathsep.join([*os.get_exec_path(), os.path.dirname(sanitizer)])
        if harness.gpu:
            self._environment["CUDA_VISIBLE_DEVICES"] = harness.gpu.selector

    def test(self) -> tuple[Result, str, str]:
        """It runs with the installed plugins, as for a user, and gets a GPU only if it should need one."""
        shown = f"python {TEST}"
        if self._report.test_needs_gpu and not self._has_gpu:
            return "not_run", shown, "not tested: this needs a GPU"
        environment = {"PYTEST_ADDOPTS": "-q --tb=native -rN -p no:faulthandler"}
        if not self._report.test_needs_gpu:  # with a driver, TVM would compile for the hidden device
            environment |= {"CUDA_VISIBLE_DEVICES": "", "TVM_COMPILE_FORCE_FALLBACK": "1"}
        ran = self._run([self._python, TEST], environment)
        if "No module named 'pytest'" in ran.output:
            return "not_run", shown, "not tested: this needs pytest"
        result, output = read_result(ran, self._report.symptoms, self._report.asserts)
        return result, shown, output

    def script(self) -> tuple[Result, str, str]:
        return self._reproduce(SCRIPT, [self._python, SCRIPT], f"python {SCRIPT}")

    def program(self) -> tuple[Result, str, str]:
        build = " ".join(self._report.build_command)
        if shutil.which("nvcc") is None:
            return "not_run", build, "not built: nvcc is not installed"
        built = self._run(self._report.build_command)
        if built.status != 0 or self._report.verdict.stage == "compile":
            result, output = read_result(built, self._report.symptoms)
            return result, build, output
        result, command, output = self._reproduce(PROGRAM, ["./repro"], "./repro")
        return result, command, f"it builds; {output}" if result == "not_run" else output

    def _reproduce(self, name: str, command: list[str], shown: str) -> tuple[Result, str, str]:
        report = self._report
        for _ in range(
            _RACE_RUNS if any(symptom.rule == "global-race" for symptom in report.symptoms) else 1
        ):
            result, output = read_result(
                self._run(command), report.symptoms, report.asserts and name in report.unseen
            )
            if result == "not_run" and name == PROGRAM and name in report.unseen and self._has_gpu:
                result = "not_reproduced"  # it ran, and will not call that a pass
            if result != "not_reproduced":
                break
        if result != "not_reproduced" or report.sanitizer is None or report.reproducers_sanitize:
            return result, shown, output
        sanitizer = report.sanitizer_command
        shown = " ".join([*sanitizer, shown])
        if (program := find_sanitizer()) is None:
            return "not_run", shown, "a plain run passes, and compute-sanitizer is not installed"
        result, output = read_result(self._run([program, *sanitizer[1:], *command]), report.symptoms)
        return result, shown, output

    def _run(self, command: list[str], environment: Mapping[str, str] = {}) -> Ran:
        return run_command(
            self._pool, command, self._folder, self._timeout, {**self._environment, **environment}
        )
