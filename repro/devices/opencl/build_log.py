"""Reading the log of an OpenCL build."""

import re

from repro.model.verdict import Evidence

# Each driver has its own name for the source, and PoCL's is new every time and follows the word "error".
_ERROR = re.compile(r"^(?:\S+:(\d+):\d+: (?:fatal )?error:|error: \S+:(\d+):\d+:)", re.MULTILINE)


def read_build_log(log: str) -> Evidence:
    """Return a build log with its file names normalized, so that an error reads alike on every platform."""
    first = _ERROR.search(log)
    message = _ERROR.sub(lambda found: f"kernel.cl({found[1] or found[2]}): error:", log)
    return Evidence(message, line=int(first[1] or first[2]) if first else None)
