"""Reading users' text, however an editor saved it."""

from pathlib import Path

from repro.model.errors import InputError

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def encoding_of(raw: bytes) -> str:
    """Detect the encoding of a file from its bytes, or their beginning. Valid UTF-8 is taken for UTF-8."""
    import chardet  # it would slow every command's start

    found = chardet.detect(raw, include_encodings=_ENCODINGS, max_bytes=len(raw) + 1)["encoding"]
    return "utf-8" if found in (None, "ascii") else str(found)


def read_text(path: Path, limit: int) -> str:
    """Read a file, with line feeds for line ends. A missing, oversized or binary one raises InputError."""
    try:
        with path.open("rb") as file:
            raw = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(raw) > limit:
        raise InputError(f"{path}: the file is larger than the limit of {limit:,} bytes")
    try:
        text = raw.decode(encoding_of(raw))
    except UnicodeError as error:
        raise InputError(f"{path}: not a text file ({error})") from None
    if "\0" in text:
        raise InputError(f"{path}: not a text file")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def without_fence(text: str) -> str:
    """Remove the Markdown fence that is pasted along from a bug report. Lines keep their numbers."""
    first, _, rest = text.strip().partition("\n")
    if not (first.startswith("```") and rest.endswith("\n```")):
        return text
    return text.replace(first, "", 1).rstrip().removesuffix("```")
