"""Rewriting CUDA source into C++ that the host compiles against the runtime. Every line keeps its number."""

import bisect
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from repro.devices.cpu import lexing
from repro.devices.cpu.messages import DYNAMIC_SLOT, Slot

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
    """Rewrites shared variables and local arrays into references to memory that the runtime watches.

    A scalar that is declared with no value stays where it is, and is filled with poison.
    """

    offset_of: Callable[[str, str], int | None]  # where a GPU puts a kernel's shared array, by their names
    slots: list[Slot] = field(default_factory=lambda: [Slot("dynamic shared memory", "shared")])
    dynamic_alignment: int = 1

    def rewrite(self, source: str) -> str:
        if "wmma" in source:  # the commas in a fragment's type must not look like those between names
            source = _FRAGMENT.sub(lambda found: found[0].replace(",", " REPRO_COMMA "), source)
        edits, done = [], 0
        code = lexing.only_code(source)
        kernels = [(0, ""), *((found.end(), found[1]) for found in _KERNEL.finditer(code))]
        for start, end in _candidates(code):
            _, kernel = kernels[bisect.bisect_right(kernels, start, key=lambda each: each[0]) - 1]
            if start >= done and (statement := self._redeclare(source[start:end], kernel)):
                edits.append((start, end, lexing.in_place_of(source[start:end], statement)))
                done = end
        return lexing.replaced(source, edits)

    def _redeclare(self, statement: str, kernel: str) -> str | None:
        alignment = next((a or b for a, b in _ALIGNMENT.findall(statement)), "1")
        storage = set(_STORAGE.findall(statement))
        parts = lexing.split(_STORAGE.sub("", _ALIGNMENT.sub("", statement)), ",")
        declarators = [found for part in parts if (found := _DECLARATOR.fullmatch(part))]
        if len(declarators) < len(parts) or "#" in statement or not declarators[0]["type"].strip():
            return None
        has_array_or_unset = any(found["extents"] or _is_unset(found) for found in declarators)
        if "__shared__" not in storage and not has_array_or_unset:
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
        is_underaligned = is_shared and extents and alignment.isdigit() and int(alignment) < _WIDEST_ACCESS
        offset = self.offset_of(kernel, name) if is_underaligned else None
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
    """Yield the span of each statement that may declare a shared variable, local array or unset scalar."""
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
            names_type = re.search(r"\b(?:struct|class|union|namespace)\b[^=]*", head)
            opens_type = names_type and not re.search(r"\)\s*(?:const\s*)?$", head)
            in_function.append(not opens_type and (in_function[-1] or ")" in head))
        elif mark[0] == "}" and len(in_function) > 1:
            in_function.pop()


_INTEGER = r"(?:\b(?:unsigned|signed|char|short|int|long|u?int\d+_t|uint|uchar|ushort|size_t)\b *)+"
# Most of TVM's casts are of these operands, and skipping them saves compile time.
_PLAINLY_INTEGER = (
    r"[( ]*(?:\(int\))?(?:(?:thread|block)Idx\.[xyz]\)|\d+\))"
    r"|\s*\d+(?![\w.])|\s*(?:thread|block)Idx"
)
_OPERAND_FOLLOWS = rf"(?!{_PLAINLY_INTEGER}|\s*(?:const|noexcept)\b)(?=\s*[-+*\w(])"
_CAST = re.compile(rf"(?P<before>\b\w+ *)?\( *(?P<type>{_INTEGER})\){_OPERAND_FOLLOWS}")
_CALLED = re.compile(rf"\bstatic_cast *< *({_INTEGER})>(?=\s*\()|(?:[=+*/?]|\breturn) *({_INTEGER})(?=\()")
_MENTIONS_FLOATS = re.compile(r"float|double|half")


def with_saturating_casts(source: str) -> str:
    """Route casts to integer types through `conversions.h`, where a float saturates as on a GPU.

    A conversion that is implicit, or inside a macro, keeps the host's behaviour.
    """
    code = lexing.only_code(source)
    if not _MENTIONS_FLOATS.search(code.partition("__global__")[2]):
        return source
    edits = [
        (found.end(), found.end(), f"(ReproTo<{found['type']}>)")
        for found in _CAST.finditer(code)
        # After any other word it is sizeof's operand, or a parameter list.
        if (found["before"] or "").strip() in ("", "return", "else")
    ]
    for found in _CALLED.finditer(code):
        name = found[1] or found[2]
        edits.append((found.start() if found[1] else found.start(2), found.end(), f"({name})ReproTo<{name}>"))
    return lexing.replaced(source, sorted(edits))


_ASM = re.compile(r"\b(?:asm|__asm|__asm__)\s*(?:(?:volatile|__volatile__)\s*)?\(")
# TVM writes two spellings of one instruction, with and without a prefetch hint.
_SECOND_SPELLING = re.compile(r"#\s*else\b.*?#\s*endif", re.DOTALL)
_VALUE = r"(%\d+|\d+)"
_COPY = rf"cp\.async\.c[ag]\.shared(?:::cta)?\.global(?:\.L2::\d+B)? \[{_VALUE}\], \[{_VALUE}\], {_VALUE}"
# A plain load or store, of one value or a vector. Cache hints change nothing that can be seen.
_ACCESS = re.compile(
    r"(?P<verb>ld|st)(?:\.volatile)?\.(?P<space>global|shared)(?:::cta)?(?:\.(?:nc|c[agsv]|lu|w[bt]|L[12]::\w+))*"
    r"(?:\.v[248])?\.(?P<type>[ubsf])(?P<bits>8|16|32|64) (?P<operands>.*)"
)
_TYPES = {"8": "char", "16": "short", "32": "int", "64": "long long"}
_INSTRUCTIONS = (
    (_COPY, r"repro_copy_async(\1, (const void*)\2, \3, \3)"),
    (rf"{_COPY}, {_VALUE}", r"repro_copy_async(\1, (const void*)\2, \3, \4)"),
    (r"cp\.async\.commit_group", "repro_commit_copies()"),
    (rf"cp\.async\.wait_group {_VALUE}", r"repro_wait_for_copies(\1)"),
    (r"cp\.async\.wait_all", "repro_commit_copies(), repro_wait_for_copies(0)"),
    (r"\.reg \.pred (\w+)", r"bool ptx_\1"),
    (r"\.reg \.u64 (\w+)", r"unsigned long long ptx_\1"),
    (rf"setp\.eq\.[bus]32 (\w+), {_VALUE}, {_VALUE}", r"ptx_\1 = \2 == \3"),
    (rf"setp\.ne\.[bus]32 (\w+), {_VALUE}, {_VALUE}", r"ptx_\1 = \2 != \3"),
    (rf"cvta\.to\.shared\.u64 (\w+), {_VALUE}", r"ptx_\1 = repro_shared_address((const void*)\2)"),
    (r"cvt\.u32\.u64 (%\d+), (\w+)", r"\1 = ptx_\2"),
    (r"trap", "repro_trap()"),
)


@dataclass
class InlinePtx:
    """Rewrites the inline PTX that TVM emits, mostly for asynchronous copies, into calls of the runtime."""

    unsupported: list[str] = field(default_factory=list)

    def rewrite(self, source: str) -> str:
        """Rewrite each `asm`. An unknown instruction stops only a run that reaches it: many are unused."""
        edits, done = [], 0
        for found in _ASM.finditer(source):
            end = next((at for at, mark in lexing.outermost(source, found.end()) if mark == ")"), None)
            if end is None or found.start() < done:
                continue
            original, body = source[found.start() : end + 1], source[found.end() : end]
            call = self._translate(lexing.DIRECTIVE.sub("", _SECOND_SPELLING.sub("", body)))
            line_break = "\\\n" if "\\\n" in original else "\n"  # inside a macro
            done = end + 1
            edits.append((found.start(), done, call + line_break * original.count("\n")))
        return lexing.replaced(source, edits)

    def _translate(self, body: str) -> str:
        template, *sections = lexing.split(body.replace("\\\n", " ").replace("\n", " "), ":")
        operands = [
            re.sub(lexing.STRING, "", operand, count=1)
            for section in sections[:2]
            for operand in lexing.split(section, ",")
            if operand
        ]
        text = "".join(literal[1:-1] for literal in re.findall(lexing.STRING, template))
        statements = []
        for instruction in filter(str.strip, re.sub(r"\\[nt]|[{}]", " ", text).split(";")):
            statement = _statement(" ".join(instruction.replace(",", ", ").split()).replace(" ,", ","))
            if statement is None or any(int(n) >= len(operands) for n in re.findall(r"%(\d+)", statement)):
                self.unsupported.append(f"the inline PTX `{' '.join(instruction.split())[:80]}`")
                return f"repro_unsupported({len(self.unsupported) - 1})"
            statements.append(re.sub(r"%(\d+)", lambda found: operands[int(found[1])], statement))
        return f"do {{ {'; '.join(statements)}; }} while (0)"


def _statement(instruction: str) -> str | None:
    if guarded := re.fullmatch(r"@(!?)(\w+) (.*)", instruction):
        statement = _statement(guarded[3])
        return statement and f"if ({guarded[1]}ptx_{guarded[2]}) {statement}"
    if access := _ACCESS.fullmatch(instruction):
        return _access(access)
    for pattern, call in _INSTRUCTIONS:
        if found := re.fullmatch(pattern, instruction):
            return found.expand(call)
    return None


def _access(found: re.Match[str]) -> str | None:
    """Translate `ld` or `st` into one access of the whole vector, which must be aligned to its size."""
    address = re.search(rf"\[{_VALUE}\]", found["operands"])
    if address is None:
        return None
    values = re.findall(_VALUE, found["operands"].replace(address[0], ""))
    lane = f"{'signed' if found['type'] == 's' else 'unsigned'} {_TYPES[found['bits']]}"
    lane = {"f32": "float", "f64": "double"}.get(found["type"] + found["bits"], lane)
    pointer = f"repro_shared_pointer({address[1]})" if found["space"] == "shared" else address[1]
    size = len(values) * int(found["bits"]) // 8
    vector = f"struct alignas({size}) ptx_vector {{ {lane} at[{len(values)}]; }}"
    if found["verb"] == "st":
        lanes = ", ".join(f"({lane})({value})" for value in values)
        return f"{{ {vector}; ptx_vector ptx_all = {{{{{lanes}}}}}; *(ptx_vector*)({pointer}) = ptx_all; }}"
    lanes = " ".join(f"{value} = ptx_all.at[{at}];" for at, value in enumerate(values))
    return f"{{ {vector}; ptx_vector ptx_all = *(const ptx_vector*)({pointer}); {lanes} }}"
