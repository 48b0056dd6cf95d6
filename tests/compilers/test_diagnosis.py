import json
import re
from pathlib import Path

import pytest

from repro.compilers.diagnosis import RULES, diagnose, normalize
from repro.devices.cuda.rules import CUDA_RULES
from repro.triage.reading import read_logs
from repro.triage.rules.order import RANKED

# Written for this test, in the forms that TVM, CuPy, PyTorch and Triton give CUDA's messages.
MESSAGES = json.loads((Path(__file__).parent / "messages.json").read_text())


@pytest.mark.parametrize(("rule", "text"), MESSAGES)
def test_a_live_run_and_a_paste_get_the_same_rule(rule, text, tmp_path):
    (tmp_path / "paste").write_text(text)
    assert RULES.match(text).name == rule
    assert [finding.rule.name for finding in read_logs([str(tmp_path)]).findings] == [rule]


def test_every_pattern_has_a_message():
    assert {rule.name for rule in CUDA_RULES if rule.pattern} <= {rule for rule, _ in MESSAGES}


def test_pytorchs_hint_about_assertions_is_no_fault():
    assert RULES.match("CUDA error: out of memory\nCompile with X to enable device-side assertions.") is None


def test_an_unlisted_error_is_named_without_its_numbers():
    first = diagnose("InternalError: Check failed: lanes() == 1 (4 vs. 1) : in buffer A_1", "lower")
    second = diagnose("InternalError: Check failed: lanes() == 1 (8 vs. 1) : in buffer B_2", "lower")
    assert (first.fault, first.name) == ("compiler_error", second.name)
    assert diagnose("something new", "launch").fault == "unknown"
    assert normalize('k.cu(12): error: identifier "v_3" is undefined') == "identifier _ is undefined"


def test_no_wildcard_of_a_rule_can_run_through_a_whole_log():
    patterns = [rule.pattern for rule in RANKED if rule.pattern]
    assert [each for each in patterns if re.search(r"(\\[SWwD]|(?<!\\)\.|\[\^[^]]*\])[*+]", each)] == []
