"""The `tensor_core` family: convolutions on wmma, by our own template, by MetaSchedule and by dlight."""

import random
from typing import Any

from hypothesis import strategies as st
from msgspec.structs import replace

from generators import tensor_core_template as template
from generators import workloads
from generators.choices import sometimes, weighted
from generators.tensor_core_template import OPERANDS, SIDE
from generators.tuner_space import TARGETS, unrolling
from repro.model.case import Case, Draw
from repro.model.kernel import ITEM_BYTES
from repro.model.step import Step
from repro.model.workloads import Conv2d, Layout

_AUTHORS = weighted({"template": 6, "metaschedule": 3, "dlight": 1})
_TYPES = weighted({("float16", None): 2, ("float16", "float32"): 2, ("int8", None): 1})
_LAYOUTS: st.SearchStrategy[Layout] = weighted({"NHWC": 3, "NCHW": 1})
_WHOLE = weighted({SIDE: 3, 2 * SIDE: 1})
_CHANNELS = weighted({SIDE: 4, 2 * SIDE: 1, 8: 2, 3: 1, 20: 1})
_FEW = weighted({1: 3, 2: 1})
_PIPELINES = weighted({None: 6, "fragments": 1, "shared": 2, "async": 1, "double_buffer": 1})
_WARPS = weighted({"threadIdx.y": 6, "threadIdx.z": 1, "vthread.x": 1})
_ROW_BYTES = 16  # what CUDA asks of a fragment's stride
_MOST_TERMS = 300


def cases(batch: random.Random) -> st.SearchStrategy[Draw]:
    return _cases()


@st.composite
def _cases(draw: st.DrawFn) -> Draw:
    author = draw(_AUTHORS)
    if author == "template":
        return _by_template(draw)
    op = draw(_any_convolution(weighted({1: 1, 2: 1, 3: 1, 4: 4, 8: 1})))
    if author == "metaschedule":
        step = Step("sample_design_space", {"seed": draw(st.integers(0, 9999)), "rules": "cuda-tensorcore"})
    else:
        step = Step("apply_dlight", {"rule": f"Matmul{'Int8' * (op.dtype == 'int8')}Tensorization"})
    return Draw(Case(op, (step,), draw(TARGETS), scheduled_by_tvm=True), step.args)


@st.composite
def _any_convolution(draw: st.DrawFn, positions: st.SearchStrategy[int]) -> Conv2d:
    """Of any shape: what is no whole number of fragments gets padded."""
    drawn = workloads.conv2d(_LAYOUTS, st.just("float16"), st.just(1), _FEW, _CHANNELS, positions)
    op, (dtype, accumulator) = draw(drawn), draw(_TYPES)
    channels = min(op.in_channels, max(_MOST_TERMS // (op.window[0] * op.window[1]) // 8 * 8, 8))
    return replace(op, in_channels=channels, dtype=dtype, accumulator=accumulator)


@st.composite
def _whole_convolution(draw: st.DrawFn) -> Conv2d:
    op, width = draw(_any_convolution(_FEW)), draw(_WHOLE)
    window = draw(weighted({(1, 1): 6, (2, 1): 1, (1, 3): 1}))
    left, right = (min(op.padding[side], window[1] - 1) for side in (1, 3))
    size = window[0] + draw(_FEW) - 1, width + window[1] - 1 - left - right
    shape = {"in_channels": draw(_WHOLE), "out_channels": draw(_WHOLE), "size": size, "window": window}
    return replace(op, **shape, layout="NHWC", stride=(1, 1), dilation=(1, 1), padding=(0, left, 0, right))


def _by_template(draw: st.DrawFn) -> Draw:
    op = draw(_any_convolution(weighted({2: 4, 3: 1, 5: 1})) if draw(sometimes(35)) else _whole_convolution())
    gather = not template.fits_in_place(op) or draw(sometimes(20))
    knobs: dict[str, Any] = {"gather": gather, "transpose_weight": gather and draw(st.booleans())}
    for axis, levels in (("x", 2), ("f", 2), ("rc", 1)):  # warps, then fragments for each of them
        tile = [1] * levels
        if template.extents(op)[axis] > SIDE and draw(sometimes(75)):
            tile[draw(st.integers(0, levels - 1))] = 2
        knobs[f"tile_{axis}"] = tile
    knobs["scope"], knobs["stage_output"] = (
        draw(st.sampled_from(["shared", "shared.dyn"])),
        draw(st.booleans()),
    )
    for tensor, dtype in (*((each, op.dtype) for each in OPERANDS), ("out", op.output_dtype)):
        most = _ROW_BYTES // ITEM_BYTES[dtype]
        knobs[f"lanes_{tensor}"] = min(draw(weighted({1: 3, 2: 1, 4: 2, 8: 1})), most)
        knobs[f"pad_{tensor}"] = most * draw(sometimes(30))
    knobs |= {"pipeline": draw(_PIPELINES), **unrolling(draw, {0: 6, 16: 1, 64: 1})}
    knobs |= {"warps": draw(_WARPS), "stage_bias": op.bias and op.layout == "NHWC" and draw(st.booleans())}
    target = draw(TARGETS)
    if knobs["pipeline"] == "async":  # sm_75 has no cp.async
        target = replace(target, arch="native", pass_options=("tirx.use_async_copy",))
    return Draw(Case(op, template.steps(op, knobs), target), knobs)
