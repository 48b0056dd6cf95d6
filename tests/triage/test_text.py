"""However a log was saved or pasted, it gives the result of the clean file."""

import gzip
import random
import re

import pytest

from repro.model.errors import InputError
from repro.triage import limits
from repro.triage.replay.rebuilder import Rebuilder
from repro.triage.schedules import knobs_of
from repro.triage.screen import screen


def prefixed(prefix):
    return lambda text: "".join(prefix + line for line in text.splitlines(keepends=True))


def wrapped(width):
    return lambda text: re.sub(f"(.{{{width}}})(?=.)", "\\1\n", text)


SAME_LINES = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a bom": lambda text: text.encode("utf-16-be"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "colours": lambda text: text.replace("rror", "r\x1b[1;31mror\x1b[0m"),
    "curly quotes": lambda text: re.sub('"([^"\n]*)"', "\u201c\\1\u201d", text).replace("'", "\u2019"),
    "cp1252": lambda text: text.replace("'", "\u2019").encode("cp1252"),
    "html": lambda text: text.replace('"', "&quot;"),
    "quoted": prefixed("> > "),
    "ci time": prefixed("2025-03-04T05:06:07.1234567Z "),
    "time and rank": prefixed("[05:06:07] [rank3]: "),
    "srun": prefixed("12: "),
    "compose": prefixed("tuner-1  | "),
    "no last line feed": str.rstrip,
}
OTHER_LINES = {
    "80 columns": wrapped(80),
    "47 columns": wrapped(47),
    "wrapped, then quoted": lambda text: prefixed("> ")(wrapped(72)(text)),
    "prefixed, then wrapped": lambda text: wrapped(80)(prefixed("[rank0]: ")(text)),
}


@pytest.fixture
def several_tools(write):
    return (
        write.task_log(".Ovx.b")
        + write.debug_line(1, "CUDA_ERROR_INVALID_PTX")
        + write.debug_line(2, "CUDA_ERROR_INVALID_PTX")
        + "RuntimeError: CUDA error: an illegal memory access was encountered\n"
        + "".join(map(write.ansor_record, [0, 4]))
        + write.database_record(failed=True)
    )


def result(logs):
    findings = [(f.fault, f.role, f.blame, f.trial, knobs_of(f.schedule)) for f in logs.findings]
    return logs.records, logs.unreadable, findings, Rebuilder(logs).rebuild(logs.findings[0])


@pytest.mark.parametrize("name", SAME_LINES | OTHER_LINES)
def test_a_variant_gives_the_clean_result(name, several_tools, read):
    clean = read(several_tools, for_replay=True)
    changed = read((SAME_LINES | OTHER_LINES)[name](several_tools), for_replay=True)
    assert (clean.records, len(clean.findings)) == (12, 9)
    assert result(changed) == result(clean)
    if name in SAME_LINES:
        assert [f.line for f in changed.findings] == [f.line for f in clean.findings]


@pytest.mark.parametrize("chunk", [97, 1000])
def test_where_a_chunk_ends_changes_nothing(chunk, several_tools, read, monkeypatch):
    text = ("[09:00:00] waiting\n" * 300 + several_tools) * 2
    whole = read(text, for_replay=True)
    monkeypatch.setattr(limits, "CHUNK_BYTES", chunk)
    in_pieces = read(text, for_replay=True)
    assert result(in_pieces) == result(whole)
    assert [f.line for f in in_pieces.findings] == [f.line for f in whole.findings]


def test_a_damaged_gzip_is_read_up_to_the_damage(write, read):
    logs = read(gzip.compress("".join(write.debug_line(n) for n in range(1, 999)).encode())[:-900])
    assert 0 < logs.records < 998
    assert logs.unreadable_count == 1


def test_limits_are_reported(write, read, monkeypatch):
    monkeypatch.setattr(limits, "CHUNK_BYTES", 4096)
    monkeypatch.setattr(limits, "LINE_BYTES", 5000)
    monkeypatch.setattr(limits, "DECOMPRESSED_BYTES", 50_000)
    monkeypatch.setattr(limits, "FINDINGS", 2)
    text = write.task_log("vvvO") + "x" * 20_000 + "\n" + "[09:00:00] waiting\n" * 5000
    logs = read(gzip.compress(text.encode()))
    assert ([f.trial for f in logs.findings], logs.unlisted) == ([1, 2, 4], 1)
    assert [place.reason for place in logs.unreadable] == [
        "the line is cut at the limit of 5,000 bytes",
        "not read past the limit of 50,000 bytes",
    ]
    assert text.split("\n")[logs.unreadable[0].line - 1].startswith("xxx")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (b"\xef\xbb\xbf \r\n", "it is empty"),
        (random.Random(0).randbytes(500), "a binary file"),
        (b"\x1f\x8bnot gzip at all", "gzip data is cut off or damaged"),
        (b"try:\n    pass\nexcept ValueError:\n    raise RuntimeError('no')\n", "not a log"),
        (b'{"name": "x", "version": "0.1.0"}', "not a log"),
    ],
    ids=["empty", "blank", "binary", "bad gzip", "source", "other json"],
)
def test_what_is_no_log_is_refused(content, cause, read):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_log_with_one_level_on_every_line_is_still_a_log(read):
    assert read("INFO: loading\nINFO: done\n").findings == []


def test_damage_anywhere_never_raises(several_tools, read):
    generator = random.Random(1)
    for _ in range(60):
        text = bytearray(several_tools.encode())
        for _ in range(generator.randrange(1, 12)):
            at = generator.randrange(len(text))
            text[at : at + generator.randrange(60)] = generator.choice(
                [b"", b"\n", b"[", b'"', b"\xff", b"9"]
            )
        assert "record" in screen(read(bytes(text), for_replay=True))
