"""The template families: what they draw, and that real TVM turns their steps into right kernels."""

import math
import random
import re

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings

from generators import autotvm_depthwise, autotvm_nchw, autotvm_nhwc, autotvm_winograd, pooling, tiled
from generators.tuner_space import NEWER_PTX, UNBOUND, shared_tiles
from generators.tuner_template import steps as tuner_steps
from repro.model import workloads as w
from repro.model.case import Case
from repro.model.cell import FORK
from repro.model.errors import InputError

SAME = (1, 1, 1, 1)
CONV = w.Conv2d(2, 4, 6, (7, 6), (3, 3), padding=SAME)
TILES = {"tile_f": [-1, 1, 3, 2], "tile_y": [-1, 1, 1, 1], "tile_x": [-1, 2, 3, 1]}
REDUCTION = {"tile_rc": [-1, 2], "tile_ry": [-1, 3], "tile_rx": [3, 1]}
IMPERFECT = {"tile_f": [1, 2, 2, 1], "tile_y": [-1, 1, 2, 2], "tile_x": [-1, 1, 4, 1]}
THREE_WAY = {"tile_rc": [-1, 3, 1], "tile_ry": [-1, 1, 3], "tile_rx": [-1, 3, 1]}
NHWC = {
    "tile_n": 2,
    "tile_c": 2,
    "num_thread_n": 4,
    "num_thread_c": 4,
    "vthread_n": 1,
    "vthread_c": 1,
    "step": 3,
}
WINOGRAD = {"tile_b": [-1, 1, 1, 1], "tile_y": [-1, 1, 3, 1], "tile_x": [-1, 1, 2, 1], "tile_rc": [-1, 2]}
FETCH = {"lanes": 1, "storage_align": [8, 1], "local": True}
TUNED = {"style": "tiles", "local": True, "tile_n": [-1, 1, 1, 2], **TILES, **REDUCTION, "fetch_data": FETCH}
AVERAGE = w.Pool2d("avg", 1, 3, (6, 5), (3, 3), (2, 2), SAME, dtype="float16", ceil_mode=True)


def draws(family, count):
    found = []

    @seed(0)
    @settings(
        max_examples=count,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(family.cases(random.Random(0)))
    def collect(draw):
        found.append(draw)

    collect()
    return found


def shared_bytes(kernel):
    arrays = re.findall(r"__shared__ \S+ (float|half|signed char) \w+\[(\d+)\]", kernel.source)
    return [{"float": 4, "half": 2}.get(ctype, 1) * int(length) for ctype, length in arrays]


@pytest.fixture(scope="module")
def tuner_draws():
    return draws(tiled, 300) + draws(pooling, 200)


@pytest.mark.parametrize(
    ("template", "op", "knobs", "blocks"),
    [
        (tuner_steps, CONV, TUNED | {"decompose_reduction": True, "inline_padding": False}, [32, 9]),
        (tuner_steps, AVERAGE, {"style": "cross_thread", "threads": 4, "local": True}, [4]),
        (
            tuner_steps,
            w.AdaptivePool2d("avg", 1, 2, (5, 7), (3, 2)),
            {"style": "flat", "threads": 8},
            [8, 32],
        ),
        (autotvm_nchw.steps, CONV, TILES | REDUCTION | {"auto_unroll_max_step": 512}, [9]),
        (autotvm_nchw.steps, CONV, IMPERFECT | THREE_WAY, [16]),
        (
            autotvm_depthwise.steps,
            w.DepthwiseConv2d(1, 3, (7, 7), (3, 3), multiplier=2, bias=True),
            IMPERFECT,
            [16],
        ),
        (autotvm_nhwc.steps, w.Conv2d(8, 4, 8, (3, 3), (2, 2), layout="NHWC", relu=True), NHWC, [16]),
        (autotvm_winograd.steps, w.WinogradConv2d(1, 4, 3, (4, 4), SAME), WINOGRAD, [128, 128, 6, 128]),
    ],
)
def test_a_template_gives_a_sound_and_right_kernel(repro_harness, template, op, knobs, blocks):
    checked = repro_harness.check(Case(op, template(op, knobs)), cells=[FORK])
    assert (checked.verdict.outcome, checked.verdict.unsound) == ("pass", ()), checked.verdict.evidence
    assert [math.prod(launch.block) for launch in checked.kernel.launches] == blocks


@pytest.mark.parametrize("family", [tiled, pooling, autotvm_nchw, autotvm_nhwc, autotvm_depthwise])
def test_healthy_draws_are_accepted_sound_and_within_the_limits(repro_harness, family):
    healthy = [draw for draw in draws(family, 60)[10::7] if not draw.wrong_on_purpose]
    lowered = [repro_harness.tvm.lower(draw.case, "sm_90", fresh=False) for draw in healthy]
    assert not [result.stopped for result in lowered if result.stopped and result.stopped.stage == "schedule"]
    assert not [rule for result in lowered for rule in result.unsound]
    kernels = [result.kernel for result in lowered if result.kernel]
    assert len(kernels) > len(healthy) / 2
    assert max(math.prod(launch.block) for kernel in kernels for launch in kernel.launches) <= 1024
    assert max(sum(shared_bytes(kernel)) for kernel in kernels) <= 48 * 1024


def test_the_predicted_shared_tiles_are_what_tvm_allocates(repro_harness):
    op = w.Conv2d(2, 4, 6, (15, 15), (3, 3), (2, 2), dilation=(2, 2))
    plain = {"lanes": 1, "storage_align": None, "local": False}
    knobs = TUNED | {"fetch_data": plain, "fetch_weight": plain}
    kernel = repro_harness.tvm.lower(Case(op, tuner_steps(op, knobs)), "sm_90", fresh=False).kernel
    assert sum(shared_bytes(kernel)) == sum(4 * math.prod(shape) for shape in shared_tiles(op, knobs))


def test_few_cases_are_wrong_on_purpose(tuner_draws):
    assert 0.01 < sum(bool(draw.wrong_on_purpose) for draw in tuner_draws) / len(tuner_draws) < 0.15


@pytest.mark.parametrize(
    ("negative", "fault"),
    [
        (UNBOUND, "missing_thread_binding"),
        (NEWER_PTX, "invalid_ptx"),
        (tiled.OVERSIZED_PTX, "invalid_ptx"),
        (tiled.OVERSIZED_CUBIN, "resource_limit"),
    ],
)
def test_each_negative_case_fails_as_intended(repro_harness, monkeypatch, negative, fault):
    monkeypatch.setattr(tiled, "_NEGATIVE_CASES", tiled.st.just(negative))
    (draw,) = draws(tiled, 1)
    assert draw.wrong_on_purpose == negative
    assert repro_harness.check(draw.case, cells=[FORK]).verdict.fault == fault


@pytest.mark.parametrize(
    ("knobs", "cause"),
    [
        (TILES, "tile_rc is missing"),
        (TILES | REDUCTION | {"tile_f": [-1, 2]}, "tile_f needs 4 positive factors"),
        (TILES | REDUCTION | {"tile_x": [-1, 0, 1, 1]}, "tile_x needs 4 positive factors"),
        (TILES | THREE_WAY | {"tile_ry": [-1, 3]}, "tile_ry needs 3 positive factors"),
        (TILES | REDUCTION | {"auto_unroll_max_step": "all"}, "auto_unroll_max_step needs an integer"),
    ],
)
def test_bad_knobs_are_named(knobs, cause):
    with pytest.raises(InputError, match=cause):
        autotvm_nchw.steps(CONV, knobs)


def test_a_template_refuses_another_operator():
    with pytest.raises(InputError, match="NHWC conv2d"):
        autotvm_nhwc.steps(CONV, NHWC)
