"""Printing a function or an index map from TVM's JSON node graph, as text that the allow-list can check."""

import json
import math
import re
from collections.abc import Iterator

from repro.model import limits
from repro.model.errors import InputError
from repro.model.tir_operators import BINARY_NODES
from repro.triage.replay.graph import Node

_AXES = {0: "spatial", 2: "reduce", 3: "scan", 4: "opaque"}
_LOOPS = ("serial", "parallel", "vectorized", "unroll")
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError)
_MOST_NODES = limits.TVMSCRIPT_BYTES // 4  # shared nodes can make a small graph print without end


def function_script(module: Node) -> str:
    """Return TVMScript, in today's dialect, for the one function of a workload's module."""
    try:
        ((_, function),) = module["functions"].pairs()
        return "\n".join(_Printer().function(function)) + "\n"
    except InputError:
        raise
    except _MALFORMED:
        raise InputError("its workload is not one TIR function in a layout that is known") from None


def index_map_text(index_map: Node) -> str:
    printer = _Printer(typed=False)
    parameters = ", ".join(map(printer.name, index_map["initial_indices"].items()))
    return f"lambda {parameters}: ({printer.all(index_map['final_indices'])},)"


class _Printer:
    def __init__(self, *, typed: bool = True) -> None:
        self._typed = typed
        self._names: dict[int, str] = {}
        self._taken: set[str] = set()
        self._printed = 0

    def name(self, node: Node) -> str:
        """Return a unique name for the node. Its form rules out keywords, `T` and `I`."""
        if node.index not in self._names:
            hint = re.sub(r"\W", "_", node.text("name"), flags=re.ASCII)[:60]
            name = hint if re.fullmatch(r"[A-Za-z]+[_\d]\w*", hint) else f"v_{hint}"
            self._names[node.index] = name = f"{name}_{node.index}" if name in self._taken else name
            self._taken.add(name)
        return self._names[node.index]

    def function(self, function: Node) -> Iterator[str]:
        mapped = function.get("buffer_map")
        pairs = mapped.pairs() if mapped else ()
        buffers = {key.index: value for key, value in pairs if isinstance(key, Node)}
        parameters = [buffers.get(parameter.index, parameter) for parameter in function["params"].items()]
        declared = (f"{self.name(buffer)}: T.Buffer({self._shape_and_type(buffer)})" for buffer in parameters)
        yield "@T.prim_func(s_tir=True)"
        yield f"def main({', '.join(declared)}):"
        yield '    T.func_attr({"tirx.noalias": True})'
        yield from self._indented(function["body"])

    def _shape_and_type(self, buffer: Node) -> str:
        described = buffer if buffer.kind == "Buffer" else buffer["ty"]
        return f"{self._tuple(described['shape'])}, {json.dumps(described.dtype)}"

    def _indented(self, node: Node) -> Iterator[str]:
        return (f"    {line}" for line in self._statement(node))

    def _statement(self, node: Node) -> Iterator[str]:
        self._count()
        match node.kind:
            case "SeqStmt":
                for statement in node["seq"].items():
                    yield from self._statement(statement)
            case "For" if node.number("kind") < len(_LOOPS):
                bounds = ", ".join(self._bounds(node))
                if annotations := self._annotations(node):
                    bounds += f", annotations={annotations}"
                yield f"for {self.name(node['loop_var'])} in T.{_LOOPS[node.number('kind')]}({bounds}):"
                yield from self._indented(node["body"])
            case "BlockRealize" | "SBlockRealize":
                yield f"with T.sblock({json.dumps(node['block'].text('name_hint'))}):"
                yield from (f"    {line}" for line in self._block(node, node["block"]))
            case "BufferStore":
                yield f"{self._element(node['buffer'], node['indices'])} = {self._expression(node['value'])}"
            case "LetStmt" | "Bind":
                variable = node["var"]
                yield f"{self.name(variable)}: T.let[T.{variable.dtype}] = {self._expression(node['value'])}"
                if body := node.get("body"):
                    yield from self._statement(body)
            case "IfThenElse":
                yield f"if {self._expression(node['condition'])}:"
                yield from self._indented(node["then_case"])
                if otherwise := node.get("else_case"):
                    yield "else:"
                    yield from self._indented(otherwise)
            case _:
                raise InputError(f"its workload holds a {node.kind[:40]} statement, which is not rebuilt")

    def _block(self, realize: Node, block: Node) -> Iterator[str]:
        if block["match_buffers"].items():
            raise InputError("its workload matches buffers inside a block, which is not rebuilt")
        for axis, value in zip(block["iter_vars"].items(), realize["iter_values"].items(), strict=True):
            first, *end = self._bounds(axis["dom"])
            domain = f"({first}, {end[0]})" if end else first
            kind = _AXES[axis.number("iter_type")]
            yield f"{self.name(axis['var'])} = T.axis.{kind}({domain}, {self._expression(value)})"
        if realize["predicate"].kind != "IntImm":
            yield f"T.where({self._expression(realize['predicate'])})"
        for buffer in block["alloc_buffers"].items():
            yield f"{self.name(buffer)} = T.sblock_alloc_buffer({self._shape_and_type(buffer)})"
        for access in ("reads", "writes"):
            yield f"T.{access}({', '.join(map(self._region, block[access].items()))})"
        if annotations := self._annotations(block):
            yield f"T.sblock_attr({annotations})"
        if initial := block.get("init"):
            yield "with T.init():"
            yield from self._indented(initial)
        yield from self._statement(block["body"])

    def _bounds(self, node: Node) -> list[str]:
        """Return the start and end of a loop or a range, or only the end if it starts at zero."""
        start, extent = node["min"], self._expression(node["extent"])
        if start.kind == "IntImm" and start.value == 0:
            return [extent]
        return [self._expression(start), f"{self._expression(start)} + {extent}"]

    def _annotations(self, node: Node) -> str:
        """Return the annotations as a dict literal. They are needed, since a trace may `unannotate` them."""
        table = node.get("annotations")
        values = {key: self._annotation(value) for key, value in table.pairs()} if table else {}
        entries = [f"{json.dumps(key)}: {value}" for key, value in values.items() if value is not None]
        return f"{{{', '.join(entries)}}}" if entries else ""

    def _annotation(self, node: Node) -> str | None:
        """Return a name, a number or a list of them as text, else None. Only search rules read others."""
        self._count()
        if node.kind == "Array":
            items = [self._annotation(item) for item in node.items()]
            return None if None in items else f"[{', '.join(map(str, items))}]"
        if node.kind in ("String", "int", "bool"):
            return repr(node.value)
        return self._expression(node) if node.kind == "IntImm" else None

    def _region(self, region: Node) -> str:
        ranges = []
        for axis in region["region"].items():
            start, extent = self._expression(axis["min"]), axis["extent"]
            is_point = extent.kind == "IntImm" and extent.value == 1
            ranges.append(start if is_point else f"{start}:{start} + {self._expression(extent)}")
        return f"{self.name(region.get('buffer') or region['source'])}[{', '.join(ranges) or '()'}]"

    def _element(self, buffer: Node, indices: Node) -> str:
        return f"{self.name(buffer)}[{self.all(indices) or '()'}]"

    def _tuple(self, array: Node) -> str:
        return f"({self.all(array)}{',' * (len(array.items()) == 1)})"

    def all(self, array: Node) -> str:
        return ", ".join(map(self._expression, array.items()))

    def _expression(self, node: Node) -> str:
        self._count()
        match node.kind:
            case "Var" | "SizeVar":
                return self.name(node)
            case "IntImm":
                return f"T.{node.dtype}({node.value})" if self._typed else str(node.value)
            case "FloatImm":
                return f"T.{node.dtype}({node.value if math.isfinite(node.value) else repr(str(node.value))})"
            case "BufferLoad" | "TensorLoad":
                return self._element(node.get("buffer") or node["source"], node["indices"])
            case "Cast":
                value = self._expression(node["value"])
                return f"T.Cast({json.dumps(node.dtype)}, {value})" if self._typed else value
            case "Not" | "BitwiseNot":
                return f"T.{'Not' if node.kind == 'Not' else 'bitwise_not'}({self._expression(node['a'])})"
            case "Select":
                parts = (self._expression(node[name]) for name in ("condition", "true_value", "false_value"))
                return f"T.Select({', '.join(parts)})"
            case "Call" if node["op"].kind == "Op":
                name = str(node["op"].value).rpartition(".")[2]
                dtype = f"{json.dumps(node.dtype)}, " if name == "reinterpret" else ""
                return f"T.{name}({dtype}{self.all(node['args'])})"
            case kind if operator := BINARY_NODES.get(kind):
                a, b = self._expression(node["a"]), self._expression(node["b"])
                if operator.function:
                    return f"T.{operator.function}({a}, {b})"
                return f"({a} {operator.symbol} {b})"
        raise InputError(f"its workload holds a {node.kind[:40]} expression, which is not rebuilt")

    def _count(self) -> None:
        self._printed += 1
        limits.require_at_most("the number of nodes in its workload", self._printed, _MOST_NODES)
