"""Classifying one line of text: source code, a warning, an error, or how a process exited."""

import re

from repro.model.rule import Rule
from repro.triage.catalogue import log_rules

_SOURCE = re.compile(
    r"(?:(?:-*> ?)?\d{1,6} |> )?(?:raise [\w(]|assert\b|(?:el)?if\b.*[:{]$|if ?\(|except\b|case [\w:]+:"
    r"|return [\w(\"]|throw \w|(?:class|def) \w+[(:]|# ?(?:error|define|if|include)\b(?!:)|//|/\*|f?printf?\("
    r"|\w*CHECK\w*\(|LOG\(|<< |logg(?:er|ing)\.\w+\(|with pytest\.|\w+ ?\+?= ?f?[\"']"
    r"|f\"|\"[^\"]* \"$|sys\.(?:exit|std\w+\.write)\(|std::c(?:err|out) |[\w:]+\([\w:]*\) << )"
)
_WARNING = re.compile(r"(?i:warn(?:ing)?\b)|(?:^|: )W(?:\d{4})? ")
_NOTICE = re.compile(r"(?i:warn(?:ing)?\b)|(?:^|: )[WI](?:\d{4})? |\b(?:INFO|DEBUG)\b")
_MEASURED = re.compile(
    r"(?i)\b(?:max|maximum|min|mean|average|avg|abs|absolute|rel|relative|standard|squared|rms|l2|total|no)"
    r"[ _.-]errors?\b"
)
_NONE_OF_THEM = re.compile(r"(?:failed|SUMMARY|elements): 0\b(?!\.)|(?<![\w.:])0 failed")
_REPORTS_ERROR = re.compile(
    r"(?i:(?<![\w-])(?:error|fatal)(?: #?[A-Z]{0,4}\d[\w-]{0,9})? ?[:!] ?(?!nan\b|none\b|null\b|false\b|ok\b"
    r"|n/a|success))[A-Za-z'\"`/]"
    r"|\w(?:Error|Exception)(?:: \S|\(b?['\"])|^(?:[\w.]*[a-z])(?:Error|Exception)$"
    r"|(?:^|[\s\[:|-])(?:ERROR|FATAL|CRITICAL)[\]:| -]+\S|^FAILED \S+::"
    r"|\b(?:CUDA|HIP|ROCM|OpenCL|Vulkan|Metal|cuDNN|cuBLAS|NCCL|RPC|LLVM) ?(?i:error)\b(?! ?(?i:check|handl"
    r"|rate|count))|\b(?:CUDA|NVRTC|VK|HSA_STATUS)_ERROR_[A-Z]|\b(?:cuda|hip)Error(?!CudartUnloading)[A-Z]"
    r"|_STATUS_(?:\w*(?:FAIL|ERROR)|NOT_|BAD_|INVALID_|ARCH_)"
    r"|\bfailed (?:with|to)\b|(?:^|: |\] )(?:Failed to|Cannot|Unable to) (?!find (?:config|tun))\w"
    r"|\b(?:[Aa]ssertion .*|[Cc]ompilation |[Bb]uild |[Ll]aunch |\w\(\) )failed\b|\bfailed assertion"
    r"|: Assertion `|^[\w.]*\.(?:errors?|exc|exceptions)\.[A-Z]\w*: "
    r"|^Error (?:in|while|during|when|at|\w+ing)\b(?! handling|.*[:=] ?[-+]?[\d.]+(?:e-?\d+)?%?$)"
    r"|An exception occurred|\bpanicked at|^Killed(?:: 9)?$|\d Killed[: ]|(?:^zsh:|\d) killed "
    r"|command not found|core dumped"
    r"|\bexit(?:ed with)? (?:code|status):? (?:-?[1-9]|0x[cC])"
    r"|(?i:(?:exit|return) ?code ?[:=] ?)(?:-[1-9]|13\d\b|322\d{7}|0x[cC])"
)


def is_source(line: str) -> bool:
    """Whether a line is code, which may quote an error without being one."""
    return _SOURCE.match(line) is not None


def is_warning(line: str) -> bool:
    return _WARNING.search(line) is not None


def counts_none(line: str) -> bool:
    """Whether a line counts zero failures, as "failed: 0" does."""
    return _NONE_OF_THEM.search(line) is not None


def is_error_line(line: str) -> bool:
    """Whether a line plainly reports an error, as opposed to measuring one or warning of one."""
    found = _REPORTS_ERROR.search(line)
    return not (
        found is None
        or is_source(line)
        or line.startswith(("# ", "Note: "))
        or _NOTICE.search(line, 0, found.end())
        or counts_none(line)
        or _MEASURED.search(line, 0, found.end())
    )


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


def exit_cause(line: str) -> tuple[Rule, str] | None:
    """Return the rule for a line that says how a process died and what its status means, or None."""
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
