"""Errors as people paste them, written for these tests in each program's own words.

Each paste in pastes/ is headed `=== FAULT BLAME [RULE]` and holds one error, or `=== healthy` and holds none.
"""

import re
from pathlib import Path

import pytest

from repro.compilers.diagnosis import RULES
from repro.triage.rules.order import RANKED

PASTES = {
    f"{file.stem}-{number}": (heading.split(), text)
    for file in sorted((Path(__file__).parent / "pastes").iterdir())
    for number, (heading, text) in enumerate(
        re.findall(r"^=== (.*)\n((?:(?!=== ).*\n)*)", file.read_text(), re.MULTILINE), 1
    )
}
ERRORS = [name for name, (heading, _) in PASTES.items() if heading != ["healthy"]]


@pytest.mark.parametrize("name", ERRORS)
def test_a_paste_is_one_error_of_its_kind(name, read):
    expected, text = PASTES[name]
    found = [[f.fault, f.blame, f.rule.name][: len(expected)] for f in read(text).findings]
    assert found == [expected]


@pytest.mark.parametrize("name", [name for name in PASTES if name not in ERRORS])
def test_healthy_text_raises_no_alarm(name, read):
    assert [f.message for f in read("INFO: starting\n" + PASTES[name][1]).findings] == []


def test_each_of_triages_own_rules_has_a_paste():
    pasted = {heading[-1] for heading, _ in PASTES.values()}
    only_in_trials = {"config-rejected", "build-timeout", "run-timeout"}
    assert {rule.name for rule in RANKED} - set(RULES) - pasted == only_in_trials


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: re.sub("(?m)^(?=.)", "> ", text),
        lambda text: re.sub("(?m)^(?=.)", "2025-03-04T05:06:07.123Z ", text),
        lambda text: re.sub("(?m)^ +", "", text),
        str.rstrip,
        lambda text: re.sub("(.{80})(?=.)", "\\1\n", text),
        lambda text: f"Tuning stops here:\n\n```\n{text}```\n\nWhat should I do?\n",
    ],
    ids=["crlf", "quoted", "stamped", "unindented", "no last line feed", "wrapped", "in a post"],
)
def test_how_it_was_pasted_changes_no_fault(change, read):
    found = {name: [f.fault for f in read(change(PASTES[name][1])).findings] for name in ERRORS}
    assert found == {name: PASTES[name][0][:1] for name in ERRORS}
