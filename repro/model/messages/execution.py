"""The messages of workers that compile and run kernels. These have msgspec, and so take the model's types."""

from dataclasses import dataclass
from typing import Any

import msgspec

from repro.model.messages import Reply, Request


class ModelRequest(Request[Reply]):
    """A request whose fields and reply may be any of the model's types."""

    @classmethod
    def from_plain(cls, fields: dict[str, Any]) -> Request[Reply]:
        return msgspec.convert(fields, cls)

    @staticmethod
    def to_plain(reply: Any) -> Any:
        return msgspec.to_builtins(reply)


@dataclass(frozen=True)
class StartCuda(ModelRequest[None]):
    handler = "repro.execute.gpu:start"
