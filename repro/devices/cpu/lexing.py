"""Just enough C++ lexing to rewrite single statements while keeping every line's number."""

import re
from collections.abc import Iterable, Iterator

STRING = r'"(?:\\.|[^"\\\n])*"'
_LITERAL = re.compile(rf"{STRING}|'(?:\\.[^'\n]*|[^'\\\n])'")
_COMMENT = re.compile(rf"({_LITERAL.pattern})|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
DIRECTIVE = re.compile(r"^[ \t]*#(?:\\\n|[^\n])*", re.MULTILINE)
_PUNCTUATION = re.compile(rf"{_LITERAL.pattern}|[][(){{}},:;]")


def blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


def without_comments(source: str) -> str:
    return _COMMENT.sub(lambda found: found[1] or blank(found[0]), source)


def only_code(source: str) -> str:
    """Return `source` with spaces in place of its directives and literals."""
    return _LITERAL.sub(lambda found: blank(found[0]), DIRECTIVE.sub(lambda found: blank(found[0]), source))


def in_place_of(original: str, replacement: str) -> str:
    return replacement.replace("\n", " ") + "\n" * original.count("\n")


def replaced(source: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """Apply the edits, each a start, an end and the new text. They must be sorted and not overlap."""
    pieces, copied = [], 0
    for start, end, text in edits:
        pieces += [source[copied:start], text]
        copied = end
    return "".join([*pieces, source[copied:]])


def outermost(text: str, start: int = 0) -> Iterator[tuple[int, str]]:
    """Yield the position and text of each punctuation mark from `start` on, outside nested brackets."""
    depth = 0
    for found in _PUNCTUATION.finditer(text, start):
        if found[0] in "([{":
            depth += 1
        elif depth == 0:
            yield found.start(), found[0]
        elif found[0] in ")]}":
            depth -= 1


def split(text: str, separator: str) -> list[str]:
    cuts = [position for position, mark in outermost(text) if mark == separator]
    return [text[a + 1 : b].strip() for a, b in zip([-1, *cuts], [*cuts, len(text)], strict=True)]


def volatile_words(source: str) -> set[str]:
    """Return "volatile" and the names declared with it. A line with one accesses volatile memory."""
    return {"volatile", *re.findall(r"\bvolatile [\w *]*?(\w+) ?[=;,)[]", source)}
