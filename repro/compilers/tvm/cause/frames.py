"""Reading, from an exception's backtrace, the place in TVM's source that raised it."""

import os
import re
import traceback
from pathlib import PurePath

import tvm

from repro.model.cause import Frame

_IN_THE_REPOSITORY = re.compile(r"(?:^|/)((?:3rdparty|include|src)/.*\.(?:cc|h))$")
_TEMPLATE = re.compile(r"<[^<>]*>")


def frame_of(error: BaseException) -> Frame | None:
    """Return the innermost frame that has a file and a line, or None if TVM's C++ raised without one."""
    frames = traceback.extract_tb(error.__traceback__)
    last = next((each for each in reversed(frames) if each.lineno), None)
    if last is None or last.filename.endswith(".pxi"):  # the call into C++
        return None
    code = last.line or "" if last.filename.endswith(".py") else ""
    return Frame(_relative(os.path.normpath(last.filename)), _function(last.name), last.lineno or 0, code)


def _relative(file: str) -> str:
    """Return the path within TVM's repository, or only the name of a file that is not TVM's."""
    path, package = PurePath(file), tvm.__path__[0]
    if path.is_relative_to(package):
        return str("python/tvm" / path.relative_to(package))
    found = _IN_THE_REPOSITORY.search(file)
    return found[1] if found else path.name


def _function(signature: str) -> str:
    """Return `Class::method` or `function`, from a C++ signature or a Python name."""
    while (bare := _TEMPLATE.sub("", signature)) != signature and bare:
        signature = bare
    name = signature.replace("(anonymous namespace)", "").partition("(")[0].split()[-1].lstrip("*&")
    return "::".join(part for part in name.split("::")[-2:] if not part[:1].islower() or name.endswith(part))
