"""In generated cases that pass, the evaluator gives the reference's output after every primitive and pass."""

import itertools
import math
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import msgspec
import pytest
from beside_tvm import drawn_cases, first_bad_step_among, violations_at_each_step

from generators.families import SHARES
from repro.model.cell import FORK
from repro.model.complexity import largest_tensor

CASES = 4  # in each family


def iterations_of_nhwc(case):
    """Estimate the work of an NHWC case, whose template rounds the batch and channels up to large tiles."""
    conv = case.workload
    tiles = [math.prod(filter(None, step.args["factors"])) for step in case.steps if step.op == "split"]
    extents = conv.batch, conv.out_channels, conv.in_channels
    rounded = (math.ceil(extent / tile) * tile for extent, tile in zip(extents, tiles, strict=False))
    return math.prod((*rounded, *conv.window, *conv.output_shape[1:3]))


@pytest.mark.parametrize("family", [name for name in SHARES if name not in ("relax", "language")])
def test_it_agrees_with_the_reference_at_every_step(repro_harness, call, family):
    count, size = (
        (64 * CASES, iterations_of_nhwc) if family == "autotvm_nhwc" else (8 * CASES, largest_tensor)
    )
    # In a new process, since what Hypothesis draws depends on the modules that are imported.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        cases = pool.submit(drawn_cases, family, 11, count).result()

    def validated():
        for drawn in sorted(cases, key=size):  # the smallest, to be quick
            checked = repro_harness.check(drawn, executor="cpu", cells=[FORK])
            case, kernel = checked.case, checked.kernel
            if checked.verdict.outcome == "pass" and not checked.verdict.broken_rules:
                parameters = [buffer for buffer in kernel.buffers if buffer.role != "workspace"]
                assert all(buffer.expected for buffer in parameters if buffer.role == "output")
                asked = (case.steps, case.target.pass_options, parameters, kernel.seed, kernel.tolerance)
                yield case, call(violations_at_each_step, case.workload.plain(), *msgspec.to_builtins(asked))

    evaluated = list(itertools.islice((each for each in validated() if each[1]), CASES))
    assert len(evaluated) == CASES
    for case, steps in evaluated:
        assert steps[0][0] == "workload" and "s_tir.ThreadSync" in dict(steps)
        # A cache stage can copy past its tensor, harmlessly, until compute_at narrows it.
        lowering = [name for name, _ in steps].index("tirx.BindTarget")
        for name, found in steps[:lowering]:
            harmless = {"read-outside", "write-outside"} if name == "cache_read" else {"read-outside"}
            assert found.keys() <= harmless, (name, case)
        assert [step for step in steps[lowering:] if step[1]] == [], case


@pytest.mark.parametrize(
    ("kinds", "guilty"),
    [
        (["", "", "a", "a", "a"], 2),
        (["a", "a", "a"], 0),
        (["", "a", "", "", "b"], 4),  # the first violation was repaired
        (["", "a", "a", "b", "b", "b"], 1),  # it changed its kind
        (["", "a", "ab", "b"], 2),  # it outlived the step that made the lasting violation
        (["", "ww", "ww", "wb", "wb", "b"], 1),  # some stray writes came to land on other elements
        (["", "ww", "wwb", "b"], 2),  # they all stayed outside, so the new violation is another matter
    ],
)
def test_the_culprit_is_the_step_from_which_the_program_stays_wrong(call, kinds, guilty):
    assert call(first_bad_step_among, kinds) == guilty
