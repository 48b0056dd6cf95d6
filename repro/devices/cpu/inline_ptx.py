"""Turning the inline PTX that TVM emits for asynchronous copies into calls of the runtime."""

import re
from dataclasses import dataclass, field

from repro.devices.cpu import lexing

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
    unsupported: list[str] = field(default_factory=list)

    def rewrite(self, source: str) -> str:
        """An unknown instruction stops only a run that reaches it: preludes are full of unused ones."""
        pieces, copied = [], 0
        for found in _ASM.finditer(source):
            end = next((at for at, mark in lexing.outermost(source, found.end()) if mark == ")"), None)
            if end is None or found.start() < copied:
                continue
            original, body = source[found.start() : end + 1], source[found.end() : end]
            call = self._translate(lexing.DIRECTIVE.sub("", _SECOND_SPELLING.sub("", body)))
            line_break = "\\\n" if "\\\n" in original else "\n"  # inside a macro
            pieces += [source[copied : found.start()], call, line_break * original.count("\n")]
            copied = end + 1
        return "".join([*pieces, source[copied:]])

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
    """As one access of the whole vector, which must be aligned to its size."""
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
