"""Reading users' text, however an editor saved it."""

import codecs
from pathlib import Path

from repro.model.errors import InputError


def read_text(path: Path, limit: int) -> str:
    """UTF-8 or UTF-16, with or without a byte order mark; Windows-1252 where it is neither."""
    try:
        with path.open("rb") as file:
            raw = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(raw) > limit:
        raise InputError(f"{path}: the file is larger than the limit of {limit:,} bytes")
    for encoding in _likely_encodings(raw):
        try:
            text = raw.decode(encoding)
        except UnicodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InputError(f"{path}: not a text file")


def without_fence(text: str) -> str:
    """Without the Markdown fence that comes along from a bug report. Lines keep their numbers."""
    first, _, rest = text.strip().partition("\n")
    if not (first.startswith("```") and rest.endswith("\n```")):
        return text
    return text.replace(first, "", 1).rstrip().removesuffix("```")


def _likely_encodings(raw: bytes) -> tuple[str, ...]:
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return ("utf-16",)
    if b"\0" in raw[:2]:
        return ("utf-16-be" if raw[0] == 0 else "utf-16-le",)
    return "utf-8-sig", "cp1252"
