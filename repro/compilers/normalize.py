"""The part of an error message that stays the same from one case to the next."""

import re

_LENGTH = 90
_CHECK = re.compile(r"Check failed: *(.*)")
_NVRTC = re.compile(r"\(\d+\): (?:catastrophic )?error(?: #\S+)?: (.*)")
_OPERATOR = re.compile(r'\b(?:ir\.)?Op\([^\n]*?name="([\w.]+)".*')
_EXCEPTION = re.compile(r"^(?:[\w.]*(?:Error|Exception)\w*: *)+")
_VARYING = (
    (re.compile(r"\([^()]* vs\. [^()]*\)"), ""),  # the values that a check compared
    (re.compile(r'"[^"]*"|`[^`]*`|\'[^\' ]*\'|\[[^\]]*\]'), "_"),
    (
        re.compile(
            r"(?i)\b(buffer|variables?|var|block|loop) (?!is\b|has\b|must\b|with\b)\(?[\w.]*[_\d][\w.]*\)?"
        ),
        r"\1 _",
    ),
    (re.compile(r"\b(?:u?int|b?float)\d+(?:x\d+)?\b"), "TYPE"),
    (re.compile(r"\b0x[0-9a-f]+\b|-?\b\d+\b"), "N"),
    (re.compile(r"\s+"), " "),
)


def gist(message: str) -> str:
    """One line with no addresses, numbers, types or buffer names."""
    if check := _CHECK.search(message):
        line = f"check failed: {_condition(check[1])}"
    elif error := _NVRTC.search(message):
        line = error[1]
    else:
        line = _EXCEPTION.sub("", message.strip()).partition("\n")[0] or message.strip()
    line = _OPERATOR.sub(r"\1", line[:2000])
    for pattern, replacement in _VARYING:
        line = pattern.sub(replacement, line)
    return line.strip(" :.")[:_LENGTH].rstrip() or "no message"


def _condition(text: str) -> str:
    """The C++ condition alone: the explanation after it quotes the case's own expressions."""
    condition = re.split(r" is false\b| ?: |:$", text, maxsplit=1)[0].strip()
    return condition[1:-1] if " is false" in text and condition[:1] + condition[-1:] == "()" else condition
