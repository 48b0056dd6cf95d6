"""Turning shared variables and local arrays into references to memory that the runtime watches.

A scalar that is declared with no value stays where it is, and is filled with poison.
"""

import bisect
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from repro.devices.cpu import lexing
from repro.devices.cpu.program import DYNAMIC_SLOT, Slot

_ALIGNMENT = re.compile(
    r"\b(?:alignas|__align__)\s*\(((?:[^()]|\([^()]*\))*)\)|__attribute__\s*\(\(\s*aligned\s*\((\w+)\)\s*\)\)"
)
_STORAGE = re.compile(r"\b(?:__shared__|__device__|extern|static)\b")
_DECLARATOR = re.compile(
    r"(?P<type>(?:[\w\s<>*]|::)*?)(?P<name>\b[A-Za-z_]\w*)\s*(?P<extents>(?:\[[^][]*\]\s*)*)(?P<initial>(?:=[^=]|{).*)?",
    re.DOTALL,
)
# A statement that starts with two words and has a subscript: an array's declaration, or `return a[0]`.
_MAY_DECLARE_ARRAY = re.compile(r"\s*(?:alignas|__align__|[A-Za-z_][\w:<>]*[\s*]+[A-Za-z_])[^;]*\[")
# One that starts with a type, and has a name with nothing after it.
_MAY_LEAVE_UNSET = re.compile(
    r"\s*(?:[A-Za-z_]\w*[\s*]+)+(?:[A-Za-z_]\w*\s*=[^;]*,[\s*]*)?[A-Za-z_]\w*\s*(?:,|$)"
    r"|\s*[\w:]*fragment\s*<[^<>]*>\s*\w+\s*(?:,|$)"
)
_FRAGMENT = re.compile(r"\bfragment\s*<[^<>;]*>")
# TVM sets these in the next lines. Poison would only cost nearly every vectorised kernel two more runs.
_TVM_TEMPORARY = re.compile(r"v?_+\d*|condval(?:_\d+)?")
_NOT_LOCAL = re.compile(
    r"\b(?:return|else|do|case|goto|delete|typedef|using|static|extern|constexpr|register)\b"
)
_FLOATING = re.compile(r"float|half|double|fp8")
_KERNEL = re.compile(r"\b__global__\b[^{};]{0,500}?(\w+)\s*\([^{};()]*\)\s*\{")
_WIDEST_ACCESS = 16  # bytes; an array that declares this alignment behaves the same wherever it lies


@dataclass
class Declarations:
    offset_of: Callable[[str, str], int | None]  # where a GPU puts a kernel's shared array, by their names
    slots: list[Slot] = field(default_factory=lambda: [Slot("dynamic shared memory", "shared")])
    dynamic_alignment: int = 1

    def rewrite(self, source: str) -> str:
        if "wmma" in source:  # the commas in a fragment's type must not look like those between names
            source = _FRAGMENT.sub(lambda found: found[0].replace(",", " REPRO_COMMA "), source)
        pieces, copied = [], 0
        code = lexing.only_code(source)
        kernels = [(0, ""), *((found.end(), found[1]) for found in _KERNEL.finditer(code))]
        for start, end in _candidates(code):
            _, kernel = kernels[bisect.bisect_right(kernels, start, key=lambda each: each[0]) - 1]
            if start >= copied and (statement := self._redeclare(source[start:end], kernel)):
                pieces += [source[copied:start], lexing.in_place_of(source[start:end], statement)]
                copied = end
        return "".join([*pieces, source[copied:]])

    def _redeclare(self, statement: str, kernel: str) -> str | None:
        alignment = next((a or b for a, b in _ALIGNMENT.findall(statement)), "1")
        storage = set(_STORAGE.findall(statement))
        parts = lexing.split(_STORAGE.sub("", _ALIGNMENT.sub("", statement)), ",")
        declarators = [found for part in parts if (found := _DECLARATOR.fullmatch(part))]
        if len(declarators) < len(parts) or "#" in statement or not declarators[0]["type"].strip():
            return None
        if "__shared__" not in storage and not any(
            found["extents"] or _is_unset(found) for found in declarators
        ):
            return None
        base = declarators[0]["type"].partition("*")[0]
        types = [declarators[0]["type"], *(f"{base} {found['type']}" for found in declarators[1:])]
        return "; ".join(
            self._declare(type_, found, storage, alignment, kernel)
            for type_, found in zip(types, declarators, strict=True)
        )

    def _declare(
        self, type_: str, declarator: re.Match[str], storage: set[str], alignment: str, kernel: str
    ) -> str:
        name, extents, initial = declarator["name"], declarator["extents"], declarator["initial"] or ""
        slot, is_shared = len(self.slots), "__shared__" in storage
        holds_floats = int(bool(_FLOATING.search(type_)))
        if is_shared and "extern" in storage:
            self.slots[DYNAMIC_SLOT] = Slot(name, "shared")
            self.dynamic_alignment = max(self.dynamic_alignment, int(alignment) if alignment.isdigit() else 1)
            inner = extents.partition("]")[2]
            return f"{type_} (*const {name}){inner} = (decltype({name}))repro_dynamic_shared()"
        if not is_shared and not extents:
            poisoning = f"; repro_declared({name}, {holds_floats})" if _is_unset(declarator) else ""
            return f"{type_} {name} {initial}{poisoning}"
        is_loose = is_shared and extents and alignment.isdigit() and int(alignment) < _WIDEST_ACCESS
        offset = self.offset_of(kernel, name) if is_loose else None
        self.slots.append(Slot(name, "shared" if is_shared else "local", offset))
        layout = f"{slot}, sizeof {name}, REPRO_LARGER({alignment}, alignof({type_})), {holds_floats}"
        if is_shared:
            layout += f", {-1 if offset is None else offset}"
            return f"{type_} (&{name}){extents} = *(decltype(&{name}))repro_shared({layout})"
        if not initial:
            return f"{type_} (&{name}){extents} = *(decltype(&{name}))repro_local({layout}, nullptr)"
        first = f"repro_initial_{slot}"
        return (
            f"{type_} {first}{extents} {initial}; "
            f"decltype({first})& {name} = *(decltype(&{name}))repro_local({layout}, (const void*){first})"
        )


def _is_unset(declarator: re.Match[str]) -> bool:
    is_variable = declarator["type"].strip() not in ("struct", "class", "union", "enum")
    return is_variable and not declarator["initial"] and not _TVM_TEMPORARY.fullmatch(declarator["name"])


def _candidates(code: str) -> Iterator[tuple[int, int]]:
    """The statements that may declare a shared variable, or inside a function an array or an unset scalar."""
    in_function, start = [False], 0
    for mark in re.finditer(r"[{};]", code):
        head = code[start : mark.start()]
        start = mark.end()
        may_declare = _MAY_DECLARE_ARRAY.match(head) or _MAY_LEAVE_UNSET.match(head)
        is_local = in_function[-1] and may_declare and not _NOT_LOCAL.search(head)
        if is_local or "__shared__" in head:
            begin = mark.start() - len(head.lstrip())
            end, last = next((p for p in lexing.outermost(code, begin) if p[1] not in ",:"), (0, ""))
            if last == ";":
                yield begin, end
        if mark[0] == "{":
            opens_type = re.search(r"\b(?:struct|class|union|namespace)\b[^=]*", head) and not re.search(
                r"\)\s*(?:const\s*)?$", head
            )
            in_function.append(not opens_type and (in_function[-1] or ")" in head))
        elif mark[0] == "}" and len(in_function) > 1:
            in_function.pop()
