"""Removing what terminals, launchers, CI and forums add to a log. Every line keeps its number."""

import re

# Marks the end of a line that a terminal may have wrapped. Code that ignores it sees white space.
WRAPPED = b"\v"
_TERMINAL_WIDTHS = range(20, 321)

_ESCAPE = re.compile(rb"\x1b(?:\[[0-9;?]{0,40}[A-Za-z]|\][^\a\x1b\n]{0,500}(?:\a|\x1b\\)|\([AB0])")
# The same colour codes, after a pager or a clipboard has spelt out the escape.
_SPELT_ESCAPE = re.compile(rb"(?:\^\[|\\x1b|\\033|\\u001b|\xe2\x90\x9b|\xef\xbf\xbd)\[[0-9;]{0,20}m")
_TYPOGRAPHY = {
    **dict.fromkeys("\u2018\u2019\u201a\u2032", "'"),
    **dict.fromkeys("\u201c\u201d\u201e\u2033", '"'),
    **dict.fromkeys("\u00a0\u202f\u2009\u3000", " "),
    **dict.fromkeys("\ufeff\u200b\u00ad", ""),
    "\u2026": "...",
    "\u2013": "--",
    "\u2014": "---",
    "\u2212": "-",
}
_ENTITIES = {
    b"&quot;": b'"',
    b"&#34;": b'"',
    b"&#39;": b"'",
    b"&#x27;": b"'",
    b"&lt;": b"<",
    b"&gt;": b">",
    b"&amp;": b"&",
}

_CLOCK = rb"\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?"
_STAMP = rb"(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} [ \d]\d )?" + _CLOCK
_LEVEL = rb"(?:INFO|DEBUG|WARNING|ERROR)"
# Prefixes that are always removed: no tuner starts a line like this, nor is a wrapped line likely to.
_CERTAIN = (
    rb">(?: |(?=[>\r\n]))",
    rb"\[" + _STAMP + rb"\]:? ?",
    # MetaSchedule's own stamp stays: it orders the trials of different tasks.
    _STAMP + rb"(?! \[?" + _LEVEL + rb"\]? +\[?\w+\.(?:cc|py))(?: \|| -|:)?(?: |(?=[\r\n]))",
    rb"\d\d-\d\d " + _CLOCK + rb" +\d{1,7} +\d{1,7} [VDIWEF] [\w.$-]{1,60} *:(?: |(?=[\r\n]))",  # logcat
    rb"\[ *\d{1,7}\.\d{3,6}\] ",
    rb"\[(?i:rank|worker|default|node|gpu)[ :=_-]?\d{1,5}(?:/\d{1,5})?\]:? ?",
    rb"\[\d{1,5},\d{1,5}\]<std(?:out|err)>: ?",
    rb"\(\w{1,60} pid=\d{1,8}(?:, ip=[\d.]{7,15})?\) ?",
)
# These also begin ordinary lines, so they come off only where nearly every line has one.
_DOUBTFUL = (
    rb">",
    rb" {0,4}\d{1,5}: ?",
    rb" {0,6}\d{1,7}\t",
    rb"\[(?!Task|#)[^\[\]\"\n]{1,60}\](?:: ?| |(?=\n))",
    rb"(?!No:|\w*(?:Error|Exception):)[\w.@/-]{1,60}:(?: |(?=\n))",
    rb"E(?: {3}|(?=[\r\n]))",
    rb"[\w.-]{1,60} {1,20}\| ?",
    rb"[\w.-]{1,60} [\w.-]{1,60}\[\d{1,8}\]: ?",
    rb"\[?" + _LEVEL + rb"\]?:? ",
)
_SAYS_ERROR = re.compile(rb"(?i)\b(?:error|fatal)\b")
_SAMPLE_BYTES = 1 << 15
_NEARLY_EVERY = 0.9


# A leading line feed lets the regex engine skip ahead, which `^` does not.
_CERTAIN_PREFIX = re.compile(rb"\n(?=[>\[(\dA-S])(?:%b){1,8}" % b"|".join(_CERTAIN))
_DOUBTFUL_PREFIXES = [re.compile(rb"\n" + prefix) for prefix in _DOUBTFUL]


def clean(chunk: bytes) -> bytes:
    """Return a chunk of whole lines as the tool printed it, without colours, entities or line prefixes."""
    if not chunk.isascii():
        chunk = _plain_typography(chunk)
    if b"\x1b" in chunk:
        chunk = _ESCAPE.sub(b"", chunk)
    if b"[0m" in chunk:
        chunk = _SPELT_ESCAPE.sub(b"", chunk)
    if b"&" in chunk and (b"&quot;" in chunk or b"&#" in chunk or b"&gt;" in chunk):
        for entity, character in _ENTITIES.items():
            chunk = chunk.replace(entity, character)
    if b"\r" in chunk:
        chunk = chunk.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n")
    return _without_prefixes(b"\n" + _marking_wraps(chunk))[1:]


def _marking_wraps(chunk: bytes) -> bytes:
    """Append WRAPPED to each line that fills the terminal's width. Prefixes count towards the width."""
    if _wrap_width(chunk[:_SAMPLE_BYTES].split(b"\n")) is None:
        return chunk
    lines = chunk.split(b"\n")
    width = _wrap_width(lines)
    return b"\n".join(line + WRAPPED if len(line) == width else line for line in lines)


def _wrap_width(lines: list[bytes]) -> int | None:
    """Return the terminal's width, if many lines have one length and none is longer."""
    widest = max(map(len, lines))
    if widest not in _TERMINAL_WIDTHS:
        return None
    full = [line for line in lines if len(line) == widest]
    # A log also repeats its longest line, but then with the same ending.
    endings = {line[-12:].translate(None, b"0123456789") for line in full}
    return widest if len(endings) > 1 and len(full) >= len(lines) / 100 else None


def _plain_typography(chunk: bytes) -> bytes:
    text = chunk.decode(errors="replace")  # a line that was cut at its limit may end inside a character
    for fancy, plain in _TYPOGRAPHY.items():
        text = text.replace(fancy, plain)
    return text.encode()


def _without_prefixes(text: bytes) -> bytes:
    text = _CERTAIN_PREFIX.sub(b"\n", text)
    for prefix in _DOUBTFUL_PREFIXES:
        sample = text[:_SAMPLE_BYTES].rstrip()
        lines = sample.count(b"\n") - sample.count(b"\n\n")
        if len(found := prefix.findall(sample)) >= max(2, _NEARLY_EVERY * lines):
            # The word may be all that shows these lines to be errors, so the first keeps it.
            kept = next((text.index(each) + 1 for each in found if _SAYS_ERROR.search(each)), 0)
            text = _CERTAIN_PREFIX.sub(b"\n", text[:kept] + prefix.sub(b"\n", text[kept:]))
    return text
