"""captured/ holds what compute-sanitizer 2025.3 printed on an H100 for the kernel of the same name."""

import re
import runpy
from pathlib import Path

import pytest
from msgspec.structs import replace

from repro.devices.cuda.sanitizer.reading import read_reports
from repro.model.verdict import Access

HERE = Path(__file__).parent
kernel_of = runpy.run_path(str(HERE / "capture.py"))["kernel_of"]


def captured(name):
    return (HERE / "captured" / f"{name}.txt").read_text()


def read_output(output, kernel):
    addresses = {name: int(at, 16) for name, at in re.findall(r"launcher: (\w+) is at (0x\w+)", output)}
    return read_reports(output, kernel, addresses)[0]


@pytest.mark.parametrize(
    ("name", "rule", "space", "buffer", "offset", "width", "block", "thread", "line"),
    [
        ("misaligned_global_write", "misaligned-access", "global", "out", 280, 16, 1, 6, 3),
        ("misaligned_shared_write", "misaligned-access", "shared", "tile", None, 16, 0, 9, 4),
        ("global_read_outside", "out-of-bounds-read", "global", "in", 512, 4, 1, 63, 3),
        ("global_write_outside", "out-of-bounds-write", "global", "out", -4, 4, 0, 0, 3),
        ("shared_read_outside", "out-of-bounds-read", "shared", "tile", None, 4, 1, 63, 6),
        ("shared_read_just_outside", "out-of-bounds-read", "shared", "tile", None, 4, 1, 63, 6),
        ("shared_write_outside", "out-of-bounds-write", "shared", "tile", None, 4, 1, 63, 4),
        ("local_read_outside", "out-of-bounds-read", "local", None, None, 4, 1, 63, 5),
        ("local_write_outside", "out-of-bounds-write", "local", None, None, 4, 1, 63, 4),
        ("inside_a_helper", "out-of-bounds-write", "global", "out", 512, 4, 1, 63, 2),
    ],
)
def test_an_invalid_access_is_located(name, rule, space, buffer, offset, width, block, thread, line):
    seen = read_output(captured(name), kernel_of(name))
    kind = "read" if "read" in name else "write"
    assert seen.rule == rule
    assert seen.evidence.accesses == (
        Access(kind, space, buffer, offset, width, (block, 0, 0), (thread, 0, 0), "copy", line),
    )


@pytest.mark.parametrize(
    ("name", "parties"),
    [
        ("missing_barrier", [("read", 40, 5), ("write", 0, 4)]),
        ("missing_barrier_in_a_warp", [("read", 1, 5), ("write", 0, 4)]),
        ("different_writes", [("write", 0, 4), ("write", 32, 4)]),
    ],
)
def test_a_race_names_both_threads(name, parties):
    kernel = kernel_of(name)
    seen = read_output(
        captured(name), replace(kernel, source=kernel.source + "#define __volatile__ volatile\n")
    )
    assert seen.rule == "shared-race"
    assert [(a.kind, a.thread[0], a.line) for a in seen.evidence.accesses] == parties
    assert {a.buffer for a in seen.evidence.accesses} == {"tile"}


def test_two_writes_are_not_hidden_behind_a_read():
    output = captured("missing_barrier") + captured("different_writes")
    seen = read_output(output.replace("RAW", "WAR"), kernel_of("different_writes"))
    assert [access.kind for access in seen.evidence.accesses] == ["write", "write"]


@pytest.mark.parametrize("name", ["clean", "clean_memcheck", "lockstep", "same_value_writes"])
def test_a_sound_kernel_passes(name):
    assert read_output(captured(name), kernel_of(name.removesuffix("_memcheck"))).outcome == "pass"


def test_a_report_of_an_unknown_kind_is_no_pass():
    assert read_output(captured("no_driver"), kernel_of("clean")).outcome == "not_checked"


def test_only_a_read_after_a_write_needs_all_hazards_to_be_sure():
    doubts = [
        read_reports(captured(name), kernel_of(name), {})[1]
        for name in ("missing_barrier", "different_writes")
    ]
    assert doubts == [True, False]


def test_warps_that_update_one_place_race_though_they_wrote_the_same_value():
    """From a generated kernel, whose source this verdict does not need."""
    assert read_output(captured("tvm_divides_in_place"), kernel_of("clean")).rule == "shared-race"
