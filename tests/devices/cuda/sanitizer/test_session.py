"""A session's reading of its pipe. A fake of the sanitizer and its launcher replays captures."""

import runpy
import sys
from pathlib import Path

import pytest

from repro.devices.cuda.messages import GpuLaunch, Sanitize, Sanitizer
from repro.devices.cuda.sanitizer import session
from repro.devices.folder import write_kernel
from repro.model.errors import HarnessError

HERE = Path(__file__).parent
kernel_of = runpy.run_path(str(HERE / "capture.py"))["kernel_of"]
FAKE = """
import sys
for line, name in zip(sys.stdin, sys.argv[2].split()):
    print('\\n\\0{"type": "Placed", "addresses": {"in": 4096, "out": 8192, "cell": 0}}')
    name, _, times = name.partition("*")
    reports = [x for x in open(f"{sys.argv[1]}/{name}.txt") if x.startswith("=") and "SUMMARY" not in x]
    print("".join(reports) * int(times or 1), end="")
    print('\\n\\0{"type": "Finished"}', flush=True)
"""


@pytest.fixture
def sanitize(monkeypatch, tmp_path):
    def start(*captures):
        """Each argument is an installed sanitizer: the names of the captures that it replays."""
        command = [sys.executable, "-c", FAKE, str(HERE / "captured")]
        monkeypatch.setattr(session, "installed_sanitizers", lambda: captures)
        monkeypatch.setattr(session, "command_for", lambda sanitizer, program: [*command, program])

        def sanitize(name):
            (tmp_path / name).mkdir(exist_ok=True)
            write_kernel(tmp_path / name, kernel_of(name))
            how = GpuLaunch(str(tmp_path / name), False, "")
            return session.sanitize(Sanitize(Sanitizer("racecheck", "sm_90"), how))

        return sanitize

    yield start
    session._tested_session.cache_clear()


def test_each_kernel_gets_its_own_reports_and_none_of_the_last_ones(sanitize):
    ask = sanitize("different_writes missing_barrier clean different_writes")
    replies = [ask(name) for name in ("missing_barrier", "clean", "different_writes")]
    assert [(r.seen.rule, r.needs_all_hazards, r.must_retire) for r in replies] == [
        ("shared-race", True, False),
        (None, False, False),
        ("shared-race", False, False),
    ]


def test_a_tool_that_fails_its_self_test_is_not_used(sanitize):
    with pytest.raises(HarnessError, match="misses a fault"):
        sanitize("clean clean")("clean")


@pytest.mark.parametrize("unfit", ["clean clean", ""])
def test_the_wheels_copy_is_used_where_the_toolkits_fails_its_self_test(sanitize, unfit):
    assert sanitize(unfit, "different_writes missing_barrier")("missing_barrier").seen.rule == "shared-race"


def test_where_both_copies_fail_both_reasons_are_given(sanitize):
    with pytest.raises(HarnessError, match=r"misses a fault.*the wheel's copy: it ended"):
        sanitize("clean", "")("clean")


@pytest.mark.parametrize(
    ("captures", "cause"),
    [("different_writes", "it ended"), ("different_writes same_value_writes*200", "more than")],
)
def test_an_end_or_a_flood_is_no_pass(sanitize, captures, cause):
    reply = sanitize(captures)("same_value_writes")
    assert (reply.seen.outcome, reply.must_retire) == ("not_checked", True)
    assert cause in reply.seen.evidence.message


def test_a_sanitizer_that_cannot_start_says_so(sanitize, monkeypatch, tmp_path):
    ask = sanitize("")
    monkeypatch.setattr(session, "command_for", lambda sanitizer, program: [str(tmp_path)])
    with pytest.raises(HarnessError, match="does not start"):
        ask("clean")
