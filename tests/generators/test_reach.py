"""Each primitive is drawn and each pass changes the IR, or docs/free-family.md says why not."""

import itertools
import random
import re
from pathlib import Path

import pytest

from benchmarks.reach import passes_of
from generators import free
from generators.drawing import draw_forever
from generators.families import load_families
from repro.fuzz.corpus.choosing import choose
from repro.model.features import feature
from repro.model.primitives import EXPANDED, PRIMITIVES

MANUAL = (Path(__file__).parents[2] / "docs/free-family.md").read_text()
MOST_LOWERED = 150  # some thirty are enough as a rule, and the test stops there


def excused(heading):
    """The names in the first column of the table under a heading."""
    section = MANUAL.partition(f"### {heading}\n")[2].partition("\n#")[0]
    cells = "".join(re.findall(r"^\|([^|]*)\|", section, re.MULTILINE))
    return set(re.findall(r"`(\w+)`", cells))


def traits(case):
    """What may switch a pass on."""
    words = {word for step in case.steps for word in (feature(step), step.args.get("storage_scope"))}
    plain = case.workload.plain()
    words |= {*case.target.pass_options, *case.target.attributes, plain.get("dtype"), "sizes" in plain}
    return {("trait", f"{one} {other}") for one in words for other in words & {one, "shared.dyn"}}


@pytest.fixture(scope="module")
def cases():
    """Of `tensor_core`, and of `free` with each feature on for half of them, so that few are enough."""

    def drawn(family, count):
        draws = draw_forever(load_families([family]), 0, "reach")
        return [each.draw.case for each in itertools.islice(draws, count)]

    workloads, chance = [case.workload for case in drawn("free", 200)], random.Random(0)
    found = drawn("tensor_core", 16)
    for seed in range(2000):
        features = frozenset(name for name, share in free.FEATURES.items() if share and chance.random() < 0.5)
        found.append(free.schedule(chance.choice(workloads), features, 3, seed).case)
    own = (case for case in found if not EXPANDED & {step.op for step in case.steps})
    return sorted(own, key=lambda case: len(case.steps))


def test_each_primitive_is_drawn_or_excused(cases):
    drawn = {step.op for case in cases for step in case.steps}
    assert PRIMITIVES.keys() - EXPANDED - drawn == excused("Primitives that are not drawn")


def test_each_pass_changes_the_ir_or_is_excused(cases, harness):
    idle = excused("Passes that change nothing")
    covering = choose({case: traits(case) for case in cases}, [], lambda case: True)
    asynchronous = (case for case in cases if "tirx.use_async_copy" in case.target.pass_options)
    winograds = (each.draw.case for each in draw_forever(load_families(["autotvm_winograd"]), 0, "reach"))
    winograd = next(case for case in winograds if case.workload.tile == 2)  # for RemoveNoOp; 4 is far slower
    changes = {}
    for case in itertools.islice(itertools.chain([winograd], covering, asynchronous), MOST_LOWERED):
        for name, changed in passes_of(harness, case).items():
            short = name.rpartition(".")[2]
            changes[short] = changes.get(short, False) or changed
        unchanged = {name for name, changed in changes.items() if not changed}
        if {"InjectPTXAsyncCopy", "LowerIntrin"} <= changes.keys() and unchanged <= idle:
            break
    assert unchanged == idle
