"""A section of a log that can be searched however its lines were wrapped."""

import re
from array import array
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from repro.triage import limits
from repro.triage.text.cleaning import WRAPPED

_BLANKS = b" \t\r\v\f\0"
_LONG_LINE = 4000
# Line breaks, and the edges of a message that is quoted in a repr or in JSON.
_MESSAGE_EDGE = re.compile(
    rb"""\\n|\r|['"],?\),\), error_no|, all_cost|costs=\(|"(?:text|message|msg|log)": ?"|"\}$"""
)


def flatten(text: bytes) -> bytes:
    return text.translate(None, _BLANKS + b"\n")


class Page:
    """Lines of a log, with `flat`: the same text without white space, in which a wrapped word is whole.

    Readers search `flat`, and all positions are offsets into it.
    """

    def __init__(self, text: bytes, first_line: int) -> None:
        self.text = text
        self.first_line = first_line
        flat_lines = text.translate(None, _BLANKS).split(b"\n")
        self.flat = b"".join(flat_lines)
        self._starts = array("q", accumulate(map(len, flat_lines), initial=0))

    @cached_property
    def lines(self) -> list[bytes]:
        return self.text.split(b"\n")

    def index_at(self, position: int) -> int:
        """Return the index in `lines` of the line that holds `position`."""
        return min(bisect_right(self._starts, position), len(self._starts) - 1) - 1

    def line_at(self, position: int) -> int:
        return self.first_line + self.index_at(position)

    def start_of(self, index: int) -> int:
        return self._starts[min(index, len(self._starts) - 1)]

    def starts_line(self, position: int) -> bool:
        return self.start_of(self.index_at(position)) == position

    def continues(self, index: int) -> bool:
        """Whether line `index` is the rest of a line that a terminal wrapped."""
        return index > 0 and self.lines[index - 1].endswith(WRAPPED)

    def original(self, start: int, end: int) -> bytes:
        """Return the whole lines that hold start..end, or nothing if they hold far more than that."""
        first, last = self.index_at(start), self.index_at(max(start, end - 1))
        if self.start_of(last + 1) - self.start_of(first) > end - start + _LONG_LINE:
            return b""
        return b"\n".join(self.lines[first : last + 1])

    def excerpt(self, start: int, end: int) -> str:
        """Return the message around start..end as it was printed, shortened for display."""
        needle = self.flat[start:end]
        for part in _MESSAGE_EDGE.split(self._around(start, end)):
            if (found := flatten(part).find(needle)) >= 0:
                return _shortened(part, found)
        return needle[: limits.MESSAGE_CHARS].decode(errors="replace")

    def _around(self, start: int, end: int) -> bytes:
        first, last = self.index_at(start), self.index_at(end - 1)
        line = self.lines[first]
        if len(line) > _LONG_LINE:
            # An estimate, so that many errors on one huge line do not each cost its length.
            flat_length = self.start_of(first + 1) - self.start_of(first)
            middle = (start - self.start_of(first)) * len(line) // flat_length
            return line[max(0, middle - _LONG_LINE // 4) : middle + _LONG_LINE // 4]
        earliest, latest = first - 8, min(last + 8, len(self.lines) - 1)
        while first > earliest and self.continues(first):
            first -= 1
        while last < latest and self.continues(last + 1):
            last += 1
        return b"".join(line[:_LONG_LINE].removesuffix(WRAPPED) for line in self.lines[first : last + 1])


def _shortened(line: bytes, flat_offset: int) -> str:
    words = line.decode(errors="replace").split()
    lengths = list(accumulate(map(len, words)))
    if lengths and lengths[-1] + len(words) > limits.MESSAGE_CHARS:
        words = words[bisect_right(lengths, flat_offset - limits.MESSAGE_CHARS // 2) :]
    return " ".join(words)[: limits.MESSAGE_CHARS]
