"""The base of the requests to workers that have msgspec, whose fields may be any of the model's types."""

from typing import Any

import msgspec

from repro.isolate.messages import Reply, Request


class ModelRequest(Request[Reply]):
    """A request whose fields and reply may be any of the model's types."""

    @classmethod
    def from_plain(cls, fields: dict[str, Any]) -> Request[Reply]:
        return msgspec.convert(fields, cls)

    @staticmethod
    def to_plain(reply: Any) -> Any:
        return msgspec.to_builtins(reply)
