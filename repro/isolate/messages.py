"""The base class of typed requests to workers.

A request is a frozen dataclass that names its handler and, as its type argument, its reply. Both travel as
JSON. This module needs only the standard library, so that any TVM's interpreter can import it.
"""

from typing import Any, ClassVar, Generic, TypeVar, get_args

Reply = TypeVar("Reply")


class Request(Generic[Reply]):
    """A request whose fields are plain JSON data, and whose reply is that or dataclasses of it."""

    handler: ClassVar[str]  # "module:function"; it takes the request and returns the reply

    @classmethod
    def reply_type(cls) -> Any:
        return get_args(cls.__orig_bases__[0])[0]  # type: ignore[attr-defined]

    @classmethod
    def from_plain(cls, fields: dict[str, Any]) -> "Request[Reply]":
        return cls(**fields)

    @staticmethod
    def to_plain(reply: Any) -> Any:
        return reply
