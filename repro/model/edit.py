"""What a pass of the reducer proposes."""

from collections.abc import Callable, Hashable, Iterable
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T", bound=Hashable)


class Edit(NamedTuple, Generic[T]):
    """A lazy edit. Its `key` stays the same as the value shrinks, so that a round tries it only once."""

    key: Hashable
    make: Callable[[], T]


Pass = Callable[[T], Iterable[Edit[T]]]
