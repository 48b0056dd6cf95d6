"""What a shell, an IDE or a CI job says of a process that died with no message of its own."""

import re

from repro.model.rule import Rule
from repro.triage import log_rules

_STATUS = re.compile(
    r"(?i)(?:exit(?:ed)?(?: with)?[ _]?(?:code|status)|return ?code) ?[:=]? ?(0x[0-9a-f]{8}|-?\d{1,10})\b"
)
_KILLED = re.compile(r"^Killed(?:: 9)?$|\d Killed(?::| |$)|^(?:zsh:|\[\d+\] +\d+) killed ")
_SIGNALS = {
    4: (log_rules.CRASH, "SIGILL"),
    6: (log_rules.ENDED_BADLY, "SIGABRT"),
    7: (log_rules.CRASH, "SIGBUS"),
    8: (log_rules.CRASH, "SIGFPE"),
    9: (log_rules.KILLED, "SIGKILL"),
    11: (log_rules.CRASH, "SIGSEGV"),
}
_WINDOWS_STATUSES = {
    0xC0000005: (log_rules.CRASH, "an access violation"),
    0xC000001D: (log_rules.CRASH, "an illegal instruction"),
    0xC0000094: (log_rules.CRASH, "a division by zero"),
    0xC00000FD: (log_rules.CRASH, "a stack overflow"),
    0xC0000374: (log_rules.CRASH, "a corrupted heap"),
    0xC0000409: (log_rules.ENDED_BADLY, "an abort"),
    0xC000013A: (log_rules.INTERRUPTED, "Ctrl-C"),
}


def ending(line: str) -> tuple[Rule, str] | None:
    """The rule for a line that says how a process died, and what its status means; None for other lines."""
    if _KILLED.search(line):
        return log_rules.KILLED, ""
    if (found := _STATUS.search(line)) is None:
        return None
    status = int(found[1], 16 if found[1][:2].lower() == "0x" else 10)
    # Windows' statuses are printed both signed and unsigned.
    if (unsigned := status % (1 << 32)) in _WINDOWS_STATUSES:
        rule, meaning = _WINDOWS_STATUSES[unsigned]
        return rule, f"On Windows that status, 0x{unsigned:08X}, means {meaning}."
    # Python negates a signal's number, and a shell adds 128.
    if (signal := -status if status < 0 else status - 128) in _SIGNALS:
        rule, name = _SIGNALS[signal]
        return rule, f"That status means {name}."
    return None
