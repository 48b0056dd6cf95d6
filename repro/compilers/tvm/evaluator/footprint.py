"""What a translation records about each access, so that a slice can be chosen without running the program.

Everything here is the translated code, as text.
"""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

_NAME = re.compile(r"thread\.\w+\[\d\]|[a-z]\w*")


def names_in(*lines: str) -> set[str]:
    """Return the variables, counters and storages that the code mentions, among other words."""
    return {name for line in lines for name in _NAME.findall(line)}


@dataclass(eq=False)
class Storage:
    """One allocation or parameter. Several buffers may be views of it."""

    name: str
    space: str  # "global", "shared" or "local"
    size: str  # code for its bytes
    is_watched: bool
    loops: tuple["Loop", ...] = ()  # around its allocation
    is_parameter: bool = False
    widths: set[int] = field(default_factory=set)  # of the elements that are accessed in it


class Loop(NamedTuple):
    """A loop, or one of a kernel's six axes."""

    key: str  # unique in the program, and the same in each of its translations
    counter: str
    extent: str
    is_axis: bool = False


class Place(NamedTuple):
    """Where code stands: the loops around it, outermost first, and the conditions under which it runs."""

    loops: tuple[Loop, ...] = ()
    guards: tuple[str, ...] = ()


class Touch(NamedTuple):
    storage: Storage
    writes: bool
    at: str | None  # its byte offset, if it touches one element
    loops: tuple[Loop, ...]


class Bound(NamedTuple):
    """An index that must be below its extent, and not negative."""

    subscript: str
    extent: str
    writes: bool
    place: Place


class Footprint:
    """The accesses of one translation, in program order."""

    def __init__(self) -> None:
        self.place = Place()
        self.touches: list[Touch] = []
        self.bounds: list[Bound] = []
        self.definitions: dict[str, str] = {}  # of the variables that are no counters
        self.stores: list[range] = []  # the touches of each store that meets no other thread
        self.has_unknown_effects = False

    def touch(self, storage: Storage, writes: bool, at: str | None = None) -> None:
        self.touches.append(Touch(storage, writes, at, self.place.loops))

    @contextlib.contextmanager
    def inside(self, *loops: Loop, guard: str | None = None) -> Iterator[None]:
        outer = self.place
        self.place = Place(outer.loops + loops, (*outer.guards, guard) if guard else outer.guards)
        yield
        self.place = outer
