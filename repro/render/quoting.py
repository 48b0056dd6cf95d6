"""Putting text from logs and case files into Markdown and source code, where it must stay text."""

import re
import socket
from urllib.parse import quote

from repro.render.text import printable, without_folders

# Besides markup, GitHub acts on @name, #123, :emoji: and $math$.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$!#]|(?<!\w)_|_(?!\w)")
_IN_ADDRESSES = "%:/?#[]@!$&'()*+,;="
_ACTIVE_WORD = re.compile(r"(\S*(?:@\w|#\d|://|www\.|:\w+:)\S*)")


def anonymous(text: str) -> str:
    """Remove folders and this machine's name from the text."""
    text = without_folders(text)
    host = socket.gethostname()
    # A host called "cuda" or "main" is not told from the word.
    for name in (host, host.partition(".")[0]):
        if len(name) > 7 or (len(name) > 3 and not name.isalpha()):
            text = re.sub(rf"(?<![\w-]){re.escape(name)}(?![\w-])", "HOST", text)
    return text


def one_line(text: str) -> str:
    return printable(" ".join(anonymous(text).split()))


def inline(text: str) -> str:
    """Escape text for a Markdown paragraph or a table's cell."""
    parts = _ACTIVE_WORD.split(one_line(text))
    escaped = "".join(
        code(part) if odd % 2 else _MARKUP.sub(r"\\\g<0>", part) for odd, part in enumerate(parts)
    )
    return re.sub(r"^(\d*)([-+=.)])(?= |$)", r"\1\\\2", escaped)  # it would start a list


def prose(text: str) -> str:
    """Escape text as `inline` does, but show as code what stands between two backticks."""
    parts = re.split(r"(?<!\S)`([^`]+)`(?![\w`])", one_line(text))
    return "".join(
        code(part) if odd % 2 else " " * part.startswith(" ") + inline(part) + " " * part[1:].endswith(" ")
        for odd, part in enumerate(parts)
    )


def code(text: str) -> str:
    text = one_line(text).replace("|", r"\|")
    ticks = _ticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def link(url: str) -> str:
    """Return a Markdown link that shows the address itself, and that the address cannot end early."""
    return f"<{quote(url, safe=_IN_ADDRESSES)}>"


def fenced(text: str, language: str = "text") -> str:
    ticks = _ticks(text, 3)
    return f"{ticks}{language}\n{printable(text).rstrip()}\n{ticks}"


def in_docstring(text: str) -> str:
    # Python reads "coding: name" in a file's first lines only from a comment, so a docstring is safe.
    return one_line(text).replace("\\", "\\\\").replace('"', "'")


def in_comment(text: str) -> str:
    """Make text fit for a // comment, which a final backslash would carry into the next line."""
    return one_line(text).rstrip("\\ ")


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
