"""Making text from files and tools safe to show."""

import re

_FOLDER = re.compile(r"(?<![\w.)\]/:])/(?:[\w.+@-]+/)+(?=[\w.+-])")


def printable(text: str) -> str:
    """With control characters spelled out, so that text from a file cannot drive the terminal."""
    return "".join(c if c.isprintable() or c in "\n\t" else c.encode("unicode_escape").decode() for c in text)


def without_folders(text: str) -> str:
    """With absolute paths cut to their file names: a machine's folders are nobody else's business."""
    return _FOLDER.sub("", text)
