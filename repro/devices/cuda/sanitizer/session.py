"""One compute-sanitizer that stays warm for many kernels, and the handlers of the worker that owns it.

The sanitizer prints a launch's reports before it lets the launcher go on, and both write to one pipe. So
whatever comes before the launcher's `Finished` is about that kernel and no other.
"""

import contextlib
import functools
import os
import secrets
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

import repro
from repro.devices.cuda.messages import (
    MARK,
    Finished,
    GpuLaunch,
    Placed,
    Sanitize,
    Sanitized,
    Sanitizer,
    StartSanitizer,
)
from repro.devices.cuda.sanitizer.reading import read_reports
from repro.devices.cuda.sanitizer.tool import command_for, installed_sanitizers
from repro.devices.cuda.toolchain.nvrtc import compile_source
from repro.devices.folder import IMAGE_WITH_LINES, read_kernel, write_kernel
from repro.isolate.serving import announce
from repro.model.errors import HarnessError
from repro.model.kernel import Buffer, Kernel, Launch
from repro.model.verdict import not_checked

_MOST_OUTPUT_BYTES = 1 << 20  # about a second's worth; a kernel can have a report for every byte and thread
# Each tool must find the fault in its kernel here before a clean report from it is trusted.
_SELF_TESTS = {
    "memcheck": "if (threadIdx.x == 0) cell[1] = 1;",
    "racecheck": "__shared__ volatile char both; if (threadIdx.x % 32 == 0) both = threadIdx.x + 1;",
}


@dataclass
class Transcript:
    """What was printed about one kernel."""

    output: bytearray = field(default_factory=bytearray)
    addresses: dict[str, int] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return self.output.decode(errors="replace")


class SanitizerSession:
    """The sanitizer and its launcher. They share this process's group, and so end with it."""

    def __init__(self, sanitizer: Sanitizer, program: str) -> None:
        launcher = [sys.executable, "-P", "-m", "repro.devices.cuda.sanitizer.launcher"]
        # The package may be a bare checkout.
        path = os.pathsep.join([*sys.path, str(Path(repro.__file__).parents[1])])
        self._process = subprocess.Popen(
            [*command_for(sanitizer, program), *launcher],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | {"PYTHONPATH": path},
        )

    def watch(self, how: GpuLaunch) -> tuple[Finished, Transcript]:
        """Launch the folder's kernel, and return what was printed. After `must_retire`, do not call again."""
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(BrokenPipeError):  # its output says why
            self._process.stdin.write(msgspec.json.encode(how) + b"\n")
            self._process.stdin.flush()
        transcript = Transcript()
        for line in self._process.stdout:
            if not line.startswith(MARK):
                transcript.output += line
                if len(transcript.output) > _MOST_OUTPUT_BYTES and not line.strip(b"= \n"):  # a report's end
                    return Finished("it reported more than could be read", must_retire=True), transcript
            elif isinstance(message := msgspec.json.decode(line[1:], type=Placed | Finished), Placed):
                transcript.addresses = message.addresses
            else:
                return message, transcript
        return Finished(f"it ended: {' '.join(transcript.text.split())[-300:]}", must_retire=True), transcript

    def close(self) -> None:
        """Kill the sanitizer. Its launcher ends because its input does."""
        with contextlib.suppress(BrokenPipeError), self._process:
            self._process.kill()


def start(request: StartSanitizer) -> None:
    _tested_session(request.sanitizer)


def sanitize(request: Sanitize) -> Sanitized:
    announce("init", starting_up=True)
    session = _tested_session(request.sanitizer)
    announce("launch")
    return _sanitize(session, request.sanitizer, request.launch)


@functools.cache
def _tested_session(sanitizer: Sanitizer) -> SanitizerSession:
    """Return a session of the first compute-sanitizer that passes its self-test, or raise HarnessError."""
    reasons = []
    for program in installed_sanitizers():
        try:
            return start_and_test(sanitizer, program)
        except HarnessError as error:
            reasons.append(str(error))
    raise HarnessError("; and the wheel's copy: ".join(reasons) or "it is not installed")


def start_and_test(sanitizer: Sanitizer, program: str) -> SanitizerSession:
    """Start `program`, and raise HarnessError unless it finds the fault in a kernel written to test it."""
    try:
        session = SanitizerSession(sanitizer, program)
    except OSError as error:
        raise HarnessError(f"it does not start: {error}") from None
    source = f'extern "C" __global__ void proof(int* cell) {{ {_SELF_TESTS[sanitizer.tool]} }}'
    buffers = (Buffer("cell", "output", "int32", (1,)),)
    with tempfile.TemporaryDirectory() as folder:
        write_kernel(folder, Kernel(source, buffers, (Launch("proof", ("cell",), block=(33, 1, 1)),)))
        proof = _sanitize(session, sanitizer, GpuLaunch(folder, False, os.path.join(folder, "lock")))
    if proof.seen.outcome != "fault" or proof.must_retire:
        session.close()
        raise HarnessError(proof.seen.evidence.message or "it misses a fault that was put there to test it")
    return session


def _sanitize(session: SanitizerSession, sanitizer: Sanitizer, how: GpuLaunch) -> Sanitized:
    kernel, cubin = read_kernel(how.folder), Path(how.folder, IMAGE_WITH_LINES)
    if not cubin.exists():
        compiled = compile_source(kernel.source, sanitizer.arch, "cubin", slim=True, line_info=True)
        if compiled.image is None:
            return Sanitized(not_checked("it needs a cubin, and the kernel builds only as PTX"))
        partial = cubin.with_suffix(f".{secrets.token_hex(4)}")  # the other tool may be doing the same
        partial.write_bytes(compiled.image)
        partial.replace(cubin)
    end, transcript = session.watch(how)
    seen, may_be_harmless = read_reports(transcript.text, kernel, transcript.addresses)
    if seen.outcome != "fault" and end.error:
        seen = not_checked(end.error)
    return Sanitized(seen, end.must_retire, may_be_harmless and not sanitizer.all_hazards)
