"""TVM's node-graph JSON, in the layouts of 0.9 to 0.27, read as plain data.

TVM's own loader reads only its own release's layout, and would build whatever objects a file names.
"""

import base64
import json
from typing import Any

from repro.model.errors import InputError

_LENGTH_PREFIX = 8
_VALUE_KINDS = frozenset({"String", "int", "float", "bool", "Op", "DataType"})


class Node:
    """One object. Its fields are looked up on demand, so a cycle costs only what the reader follows."""

    def __init__(self, nodes: list[dict[str, Any]], index: int, boxes_integers: bool) -> None:
        self._nodes, self.index, self._boxes_integers = nodes, index, boxes_integers
        self._raw = nodes[index]
        self.kind: str = self._raw.get("type_key", self._raw.get("type", "")).rpartition(".")[2]

    def _at(self, index: Any) -> "Node":
        return Node(self._nodes, int(index), self._boxes_integers)

    @property
    def _fields(self) -> dict[str, Any]:
        fields = self._raw.get("attrs", self._raw.get("data"))
        return fields if isinstance(fields, dict) else {}

    def __bool__(self) -> bool:
        return self.kind not in ("", "None")

    def __getitem__(self, name: str) -> "Node":
        return self._at(self._fields[name])

    def get(self, *names: str) -> "Node | None":
        """Return the first of these fields that is set, since releases name a field differently."""
        return next((self[name] for name in names if name in self._fields and self[name]), None)

    def number(self, name: str) -> int:
        """Return a field that holds a number inline, as opposed to the index of a node."""
        return int(self._fields[name])

    def text(self, name: str) -> str:
        """Return a string field, which is inline in some releases and a node in others."""
        field = self._fields[name]
        return field if isinstance(field, str) and not field.isdigit() else str(self[name].value)

    @property
    def value(self) -> Any:
        """What a string, number or constant holds."""
        if self.kind in _VALUE_KINDS:
            return self._raw.get("repr_str", self._raw.get("data", ""))
        field = self._fields.get("value", self._fields.get("v_int64"))
        if self.kind == "FloatImm":
            return float(field or 0)
        return int(self["value"].value if self._boxes_integers else field or 0)

    @property
    def dtype(self) -> str:
        if isinstance(self._fields.get("dtype"), str):
            return self.text("dtype")
        return (self["dtype"] if "dtype" in self._fields else self["ty"]).dtype

    def items(self) -> list["Node"]:
        return [self._at(index) for index in self._raw.get("data", [])]

    def pairs(self) -> list[tuple["Node | str", "Node"]]:
        """Return a map's entries. Old graphs store string keys in a list of their own."""
        items = self.items()
        if "keys" in self._raw:
            return list(zip(self._raw["keys"], items, strict=True))
        return [
            (k.value if k.kind == "String" else k, v) for k, v in zip(items[::2], items[1::2], strict=True)
        ]


def load_graph(text: str | bytes) -> tuple[Node, str]:
    """Return the root node, and the version of the TVM that wrote the graph."""
    document = json.loads(text)
    version = (document.get("attrs") or document.get("metadata") or {}).get("tvm_version", "")
    nodes = document["nodes"]
    return Node(nodes, document.get("root", document.get("root_index")), _boxes_integers(nodes)), str(version)


def _boxes_integers(nodes: list[dict[str, Any]]) -> bool:
    """Whether an IntImm's value is the index of an `int` node, as since 0.27, and not the number."""
    values = [node["data"]["value"] for node in nodes if node.get("type") == "ir.IntImm"]
    return bool(values) and all(0 < value < len(nodes) and nodes[value]["type"] == "int" for value in values)


def load_workload(encoded: bytes) -> tuple[Node, str]:
    """Return the module in the second field of a database's workload line, and its TVM's version."""
    try:
        return load_graph(base64.b64decode(encoded.replace(b"\\/", b"/"))[_LENGTH_PREFIX:])
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise InputError("its workload is not a TVM module in JSON") from None
