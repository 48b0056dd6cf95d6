"""Extracting the TVMScript and the trace from a task log, unwrapped and in the current dialect."""

import ast
import re
import textwrap
from typing import Any

from repro.model.allowlist import parse_within_limits
from repro.model.errors import InputError
from repro.triage.text.cleaning import WRAPPED
from repro.triage.text.page import flatten

_OPENING = re.compile(r"\s*@(?:I\.ir_module|tvm\.script\.ir_module|T\.prim_func)")
_TRACE_LINE = re.compile(r"\s*(?:[\w, ()]+ = )?sch\.\w+\(")
_LOG_ENTRY = re.compile(r"\d{4}-\d\d-\d\d |\[\d\d:\d\d:\d\d\]")
# What a statement starts with, as opposed to the rest of a wrapped line.
_STATEMENT = re.compile(
    r"(?: {4})+[\w@#]|(?:[blv]\d+,? )+= sch\.|(?:[blv]\d+, ){4}|sch\.\w+\(|@|class |# from|$"
)
_UNFINISHED = re.compile(r"(?:^|[\s,])[blv]\d*,? ?=? ?$|(?:[=+*/%,-]| in) ?$")
_RENAMED = {"block": "sblock", "block_attr": "sblock_attr", "alloc_buffer": "sblock_alloc_buffer"}
_TAKES_DTYPE = frozenset({"Buffer", "match_buffer", "alloc_buffer", "sblock_alloc_buffer", "Cast", "cast"})


def split_printed(printed: bytes) -> tuple[str, list[str]]:
    """Return the module's text, and the lines of the trace that follows it."""
    lines = _unwrapped(printed)
    start = next((index for index, line in enumerate(lines) if _OPENING.match(line)), len(lines))
    end = start
    while end < len(lines) and not (_TRACE_LINE.match(lines[end]) or _ends_module(lines[start], lines[end])):
        end += 1
    trace: list[str] = []
    for line in lines[end if start < len(lines) else 0 :]:
        if _TRACE_LINE.match(line):
            trace.append(line)
        elif trace and line.strip():
            break
    return textwrap.dedent("\n".join(lines[start:end])), trace


def is_before_tirx(printed: bytes) -> bool:
    """Whether a TVM before 0.25 printed it. That release renamed tir to tirx and aligned shared arrays."""
    return b"tirx" not in flatten(printed)


def modernised(script: str) -> str:
    """Return `script` in the current dialect. Nothing is evaluated, and the allow-list is not yet applied."""
    if not script.strip():
        raise InputError("the log prints no TVMScript for it")
    return ast.unparse(_Modernise().visit(parse_within_limits(script, "its TVMScript"))) + "\n"


def _ends_module(first: str, line: str) -> bool:
    margin = len(first) - len(first.lstrip())
    at_margin = line[margin : margin + 1].strip() != ""
    return bool(_LOG_ENTRY.match(line)) or (
        at_margin and not line[margin:].startswith(("@", "class ", "def ", "#"))
    )


def _unwrapped(printed: bytes) -> list[str]:
    lines: list[str] = []
    was_full = False
    for raw in printed.split(b"\n"):
        line = raw.removesuffix(WRAPPED).decode(errors="replace")
        last = lines[-1] if lines else ""
        is_entry = _LOG_ENTRY.match(line)
        open_brackets = sum(map(last.count, "([{")) > sum(map(last.count, ")]}")) and not is_entry
        unfinished = open_brackets or _UNFINISHED.search(last[-20:]) is not None
        starts_anew = _STATEMENT.match(line) or is_entry
        if was_full and (unfinished or not starts_anew):
            lines[-1] += line
        elif unfinished and last.strip() and not last.lstrip().startswith("#"):  # wrapped between words
            lines[-1] += f" {line.lstrip()}"
        else:
            lines.append(line)
        was_full = raw.endswith(WRAPPED)
    return lines


def _t(name: str) -> ast.Attribute:
    return ast.Attribute(ast.Name("T", ast.Load()), name, ast.Load())


def _t_name(node: ast.AST) -> str | None:
    match node:
        case ast.Attribute(value=ast.Name(id="T"), attr=name):
            return name
    return None


def _expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


class _Modernise(ast.NodeTransformer):
    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        node.decorator_list = [
            _expression("I.ir_module") if ast.unparse(decorator) == "tvm.script.ir_module" else decorator
            for decorator in node.decorator_list
        ]
        return self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        node.decorator_list = [
            _expression("T.prim_func(s_tir=True)") if _t_name(getattr(d, "func", d)) == "prim_func" else d
            for d in node.decorator_list
        ]
        return self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        self.generic_visit(node)
        if _t_name(node.value) != "Buffer" or not isinstance(node.slice, ast.Tuple) or not node.slice.elts:
            return node
        shape, *rest = node.slice.elts  # up to 0.11: T.Buffer[128, "float32"]
        shape = shape if isinstance(shape, ast.Tuple | ast.List) else ast.Tuple([shape], ast.Load())
        return ast.Call(node.value, [shape, *rest], [])

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        self.generic_visit(node)
        if _t_name(node.annotation):  # without `let`, it now declares a variable that can change
            node.annotation = ast.Subscript(_t("let"), node.annotation, ast.Load())
        return node

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        name = _t_name(node.func)
        if name == "func_attr" and len(node.args) == 1 and isinstance(table := node.args[0], ast.Dict):
            # The others name targets, symbols and layouts of a module that is not here.
            noalias = any("noalias" in ast.unparse(key) for key in table.keys if key)
            node.args = [_expression('{"tirx.noalias": True}' if noalias else "{}")]
        elif name in _RENAMED:
            node.func = _t(_RENAMED[name])
        elif name and name not in _TAKES_DTYPE:  # up to 0.11 every intrinsic was given its result's type
            dtypes = [keyword.value for keyword in node.keywords if keyword.arg == "dtype"]
            node.keywords = [keyword for keyword in node.keywords if keyword.arg != "dtype"]
            node.args = [*dtypes, *node.args] if name == "reinterpret" else node.args
        return node
