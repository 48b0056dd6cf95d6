"""The main loop of a worker process: call the functions that the harness names, and report progress."""

import gc
import importlib
import json
import os
import resource
import traceback
from multiprocessing.connection import Connection
from typing import Any

from repro.isolate.parent_death import die_with
from repro.model.errors import FULL_DISK, HarnessError, InputError, describe_os_error

# The descriptor of a file of JSON lines, which the harness reads only if a call is slow or lost.
# Sending each line as a message would wake one of its threads thirty times a case.
_progress: int | None = None


def announce(stage: str, starting_up: bool = False, at_most: float | None = None) -> None:
    """Report the stage that begins, so that a crash or a hang is charged to it, and restart the deadline.

    With `starting_up`, the stage gets at least a worker's start-up time. `at_most` shortens its deadline.
    """
    _post({"stage": stage, "starting_up": starting_up, "at_most": at_most})


def leave_note(note: Any) -> None:
    """Record a value for `WorkerLost.note`, in case this process dies next. Only the last one is kept."""
    _post({"note": note})


def import_and_freeze(modules: list[str]) -> None:
    """Import the modules, and keep the garbage collector from scanning them, meanwhile or later."""
    gc.disable()
    for module in modules:
        importlib.import_module(module)
    gc.freeze()
    gc.enable()


def serve(
    channel: Connection, parent_pipe: Connection, log: Connection, progress: Connection, preload: list[str]
) -> None:
    global _progress
    _progress = progress.fileno()
    die_with(parent_pipe.fileno())
    os.set_inheritable(channel.fileno(), False)
    for stream in (1, 2):
        os.dup2(log.fileno(), stream)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # crashes are routine here
    import_and_freeze(preload)
    reply: dict[str, Any] = {"result": "ready"}
    while True:
        message = json.dumps(reply, default=vars).encode()
        os.ftruncate(_progress, 0)
        channel.send_bytes(message)
        try:
            request = json.loads(channel.recv_bytes())
        except EOFError:
            os._exit(0)
        reply = answer(request)


def answer(request: dict[str, Any]) -> dict[str, Any]:
    """Call the requested function, and return its result or its error as plain data."""
    try:
        return {"result": _resolve(request["call"])(**request["arguments"])}
    except InputError as error:
        return {"input_error": str(error)}
    except HarnessError as error:
        return {"harness_error": str(error)}
    except Exception as error:
        if isinstance(error, OSError) and error.errno in FULL_DISK:
            return {"harness_error": describe_os_error(error)}
        return {"harness_error": traceback.format_exc()}


def handle(kind: str, fields: dict[str, Any]) -> Any:
    """Rebuild a typed request of the class "module:name", and give it to its handler."""
    request = _resolve(kind).from_plain(fields)
    return request.to_plain(_resolve(request.handler)(request))


def _resolve(address: str) -> Any:
    module, _, name = address.partition(":")
    return getattr(importlib.import_module(module), name)


def _post(notice: dict[str, Any]) -> None:
    if _progress is not None:
        os.write(_progress, json.dumps(notice, default=vars).encode() + b"\n")
