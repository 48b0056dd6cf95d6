"""Making text from files and tools safe to show."""

import os
import re

_NAME = r"[\w.+@-]+"
# An absolute path starts a word, or follows an option that takes it with no space, as in -I/usr/include.
_START = r"(?P<option>(?<![\w-])-(?:[IL]|isystem|include)|(?<![\w.)\]/])|(?<=file://))"
_FOLDER = re.compile(rf"{_START}/(?:{_NAME}/)+(?=[\w.+-])")


def printable(text: str) -> str:
    """Spell out control characters, so that text from a file cannot drive the terminal."""
    return "".join(c if c.isprintable() or c in "\n\t" else c.encode("unicode_escape").decode() for c in text)


def without_folders(text: str) -> str:
    """Cut each absolute path to its last part. Where that would be a user's name, it becomes /home."""
    if "/" not in text:
        return text
    homes = [rf"/(?:home|Users)/{_NAME}"]
    if own := os.path.expanduser("~").rstrip("/"):
        homes.append(re.escape(own))
        homes.append(rf"(?:/{_NAME}){{1,8}}/{re.escape(os.path.basename(own))}")  # such as /scratch/NAME
    text = re.sub(rf"{_START}(?:{'|'.join(homes)})(?![\w.+@-])", r"\g<option>/home", text)
    return _FOLDER.sub(r"\g<option>", text)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
