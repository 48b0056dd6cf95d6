"""Sending casts to integer types through `conversions.h`, where a float saturates as it does on a GPU."""

import re

from repro.devices.cpu import lexing

_INTEGER = r"(?:\b(?:unsigned|signed|char|short|int|long|u?int\d+_t|uint|uchar|ushort|size_t)\b *)+"
# Most of TVM's casts are of these, and leaving them alone keeps the compiler quick.
_PLAINLY_INTEGER = (
    r"[( ]*(?:\(int\))?(?:(?:thread|block)Idx\.[xyz]\)|\d+\))"
    r"|\s*\d+(?![\w.])|\s*(?:thread|block)Idx"
)
_OPERAND_FOLLOWS = rf"(?!{_PLAINLY_INTEGER}|\s*(?:const|noexcept)\b)(?=\s*[-+*\w(])"
_CAST = re.compile(rf"(?P<before>\b\w+ *)?\( *(?P<type>{_INTEGER})\){_OPERAND_FOLLOWS}")
_CALLED = re.compile(rf"\bstatic_cast *< *({_INTEGER})>(?=\s*\()|(?:[=+*/?]|\breturn) *({_INTEGER})(?=\()")
_FLOATING = re.compile(r"float|double|half")


def with_saturating_casts(source: str) -> str:
    """Every line keeps its number. A conversion that is implicit, or inside a macro, stays the host's."""
    code = lexing.only_code(source)
    if not _FLOATING.search(code.partition("__global__")[2]):
        return source
    edits = [
        (found.end(), found.end(), f"(ReproTo<{found['type']}>)")
        for found in _CAST.finditer(code)
        if (found["before"] or "").strip()
        in ("", "return", "else")  # else it is sizeof's operand, or a parameter list
    ]
    for found in _CALLED.finditer(code):
        name = found[1] or found[2]
        edits.append((found.start() if found[1] else found.start(2), found.end(), f"({name})ReproTo<{name}>"))
    pieces, copied = [], 0
    for start, end, text in sorted(edits):
        pieces += [source[copied:start], text]
        copied = end
    return "".join([*pieces, source[copied:]])
