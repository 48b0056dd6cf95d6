"""Running a report's reproducers, and deciding from their output whether they show the report's fault."""

import datetime
import os
import re
import shutil
import signal
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from repro.check import cross_check
from repro.check.harness import Harness
from repro.compilers.diagnosis import RULES, diagnose, normalize
from repro.devices.cuda.sanitizer.tool import find_sanitizer
from repro.devices.cuda.toolchain.headers import toolkit_for_tvm
from repro.devices.opencl import oclgrind
from repro.devices.opencl.build_log import read_build_log
from repro.model.architectures import capability
from repro.model.verdict import Fault, Symptom
from repro.report.commands import Ran, run_command
from repro.report.facts import (
    CANNOT_TEST,
    HANG_SECONDS,
    PROGRAM,
    RUNNABLE,
    SCRIPT,
    TEST,
    Report,
    Result,
    Verification,
    digest_of,
    read_file,
)

_SLOW_TOOL = 5  # times the deadline: an import of TVM, nvcc or compute-sanitizer, on a busy machine
_RACE_RUNS = 3
_LINES, _WIDTH = 10, 200
_CRASHES = (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGTRAP)
_SANITIZER: tuple[tuple[str, Fault], ...] = (
    (r"is misaligned", "misaligned_address"),
    (r"Invalid (__\w+__ )?(read|write|atomic) of size", "illegal_address"),
    (r"Race reported between|Barrier error detected", "data_race"),
)
# What an overrun or a race goes on to do depends on the memory around it, and on timing.
_CONSEQUENCES: dict[Fault, set[Fault]] = {
    "illegal_address": {"wrong_result", "launch_failure"},
    "data_race": {"wrong_result"},
}
# The second is the code generator's, where the stage left on the host has stopped reading a kernel's buffer.
_UNBOUND = re.compile("Did you forget to bind|Cannot allocate global memory when targeting CUDA")
_TRACEBACK = "Traceback (most recent call last):\n"
_FRAME = re.compile(r'^  File ".*\n(?:    .*\n)*', re.MULTILINE)
_PYTEST_TOTAL = re.compile(r"^(?:-+ Captured |=+ warnings summary|1 failed\b).*", re.MULTILINE | re.DOTALL)
_WARNING = re.compile(
    r"^(?:(?:.*\): w|W)arning #.*\n(?: .*\n)*|Remark: .*\n|ptxas info .*\n(?: .*\n)*)\n?", re.MULTILINE
)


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
            digest = digest_of(read_file(folder / name))
            result, command, output = run()
            now = Verification(
                result,
                command,
                output,
                digest,
                datetime.date.today().isoformat(),
                device=device_for(harness, report) if name != TEST or report.test_needs_gpu else None,
                tvm=harness.tvm.versions()["tvm"] if name != PROGRAM and verifier.uses_tvm else None,
            )
            verified[name] = result_to_keep(report.verified.get(name), now)
    return replace(report, verified={name: verified[name] for name in present if name in verified})


def device_for(harness: Harness, report: Report) -> str | None:
    """Return the name of the hardware that this machine runs the report's files on."""
    if report.target.kind == "cuda":
        return harness.gpu.name if harness.gpu else None
    device = cross_check.choose(harness.devices_of(report.target.kind), harness.settings.executor)
    return device.facts().get("device") if device.traits.is_hardware else None


class _Verifier:
    """Runs one file with each method, which returns the result, the command and the relevant output."""

    def __init__(self, harness: Harness, report: Report, folder: Path) -> None:
        self._report, self._folder = report, folder
        gpu, arch = harness.gpu, report.only_on
        self._has_gpu = gpu is not None
        self._has_other_gpu = bool(gpu and arch and capability(gpu.arch) != capability(arch))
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
        if report.target.kind == "opencl" and not device_for(harness, report) and oclgrind.find_library():
            self._environment["OCL_ICD_VENDORS"] = str(oclgrind.find_library())
        self._environment |= {"PYOPENCL_NO_CACHE": "1"}

    def test(self) -> tuple[Result, str, str]:
        """Run the test with the installed plugins, as a user would, and with a GPU only if it needs one."""
        shown = f"python {TEST}"
        if self._report.test_needs_gpu and not self._has_gpu:
            return "not_run", shown, "not tested: this needs a GPU"
        environment = {"PYTEST_ADDOPTS": "-q --tb=native -rN -p no:faulthandler"}
        if not self._report.test_needs_gpu:  # with a driver, TVM would compile for the hidden device
            environment |= {"CUDA_VISIBLE_DEVICES": "", "TVM_COMPILE_FORCE_FALLBACK": "1"}
        ran = self._run([self._python, TEST], environment)
        if "No module named 'pytest'" in ran.output:
            return "not_run", shown, "not tested: this needs pytest"
        result, output = read_result(ran, self._report.symptoms, asserts=True)
        then = self._report.regression.test
        if result == "other_failure" and then and then.output and then.output.split("\n")[0] in ran.output:
            result = "reproduced"  # it raises what it raised when it was written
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
        if self._has_other_gpu:
            return "not_run", shown, f"not tested: this needs a GPU of {report.only_on}"
        is_racy = any(symptom.rule == "global-race" for symptom in report.symptoms)
        seconds = HANG_SECONDS if report.hangs and name == PROGRAM else None  # the script has its own alarm
        for _ in range(_RACE_RUNS if is_racy else 1):
            result, output = read_result(self._run(command, seconds=seconds), report.symptoms)
            if result == "not_run" and name == PROGRAM and name in report.unseen and self._has_gpu:
                result = "not_reproduced"  # it ran, and exits with CANNOT_TEST instead of 0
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

    def _run(
        self, command: list[str], environment: Mapping[str, str] = {}, seconds: float | None = None
    ) -> Ran:
        variables = {**self._environment, **environment}
        return run_command(self._pool, command, self._folder, seconds or self._timeout, variables)


def result_to_keep(earlier: Verification | None, now: Verification) -> Verification:
    """Choose which of two runs of a file to record: the new one, unless it adds nothing to the earlier."""
    if earlier is None or earlier.digest != now.digest:
        return now
    if now.result == "not_run" and earlier.result != "not_run":
        return earlier
    is_same = (earlier.result, earlier.tvm) == (now.result, now.tvm)
    return earlier if is_same and earlier.device and not now.device else now


def without_warnings(log: str) -> str:
    """Remove the compiler's warnings, of which CUDA's own headers give pages before the error."""
    return _WARNING.sub("", log)


def read_result(ran: Ran, symptoms: Sequence[Symptom], asserts: bool = False) -> tuple[Result, str]:
    """Return the result and the lines that show it. A failure for another reason has not reproduced.

    With `asserts`, a failed assertion counts as the fault.
    """
    shown = _relevant_part(without_warnings(ran.output))
    lines = [line[:_WIDTH].rstrip() for line in shown.splitlines() if line.strip()][:_LINES]
    if ran.status == CANNOT_TEST:
        return "not_run", (ran.output.strip().splitlines() or [ran.ending])[-1][:_WIDTH]
    if ran.status == 0:
        return "not_reproduced", "exit status 0"
    is_asserted = asserts and shown.startswith("AssertionError")
    last = shown.rpartition(_TRACEBACK)[2].strip()  # an error may be raised again in other words
    shows_it = is_asserted or any(_shows(each, ran, text) for each in symptoms for text in (shown, last))
    return "reproduced" if shows_it else "other_failure", "\n".join([*lines, f"({ran.ending})"])


def _relevant_part(output: str) -> str:
    """Return the output from the sanitizer's first error or the first exception's message, if it has one."""
    for pattern, _ in _SANITIZER[1:]:
        if found := re.search(rf"^=========.*(?:{pattern})", output, re.MULTILINE):
            return output[found.start() :].partition("=========     Saved host backtrace")[0]
    if _TRACEBACK in output:
        traceback = output.partition(_TRACEBACK)[2]
        return _PYTEST_TOTAL.sub("", _FRAME.sub("", traceback).strip()).strip()
    return output.strip()


def _shows(symptom: Symptom, ran: Ran, text: str) -> bool:
    if ran.status in (None, -signal.SIGALRM):
        return symptom.fault == "timeout"
    if symptom.fault == "compiler_crash":
        return -ran.status in _CRASHES
    if symptom.fault == "missing_thread_binding":
        is_refused = bool(_UNBOUND.search(text)) or (symptom.rule == "unbound-refused" and "tvm" in text)
        return is_refused or ran.status == -signal.SIGSEGV  # a model's host code reads the GPU's memory
    if symptom.rule == "oversized-cache":  # ptxas says only that the memory is too much
        return diagnose(text, symptom.stage).fault == symptom.fault
    if symptom.stage in ("schedule", "lower", "compile"):
        # PyOpenCL puts words of its own, which have a rule, before the compiler's log.
        return symptom.rule in (diagnose(text, symptom.stage).name, normalize(read_build_log(text).message))
    if symptom.rule == "launch-over-limit" and "cudaErrorInvalidValue" in text:  # as CUDA 13 refuses a grid
        return True
    rule = RULES.match(text)
    seen = next((fault for pattern, fault in _SANITIZER if re.search(pattern, text)), rule and rule.fault)
    if (symptom.rule, seen) == ("ptx-for-newer-arch", "no_binary_for_gpu"):
        return True  # in nvcc's fat binary, the runtime skips such PTX instead of loading it
    if symptom.rule == "shared-limit-not-raised" and "cudaErrorInvalidValue" in text:
        return True
    return seen == symptom.fault or seen in _CONSEQUENCES.get(symptom.fault, ())
