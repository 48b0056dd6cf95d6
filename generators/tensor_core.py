"""The `tensor_core` family: convolutions and products on wmma, by our template, MetaSchedule and dlight."""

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
from repro.model.workloads import BatchMatmul, Conv2d, Dense, Layout

_SCHEDULERS = weighted({"template": 7, "metaschedule": 2, "dlight": 1})
_TYPES: st.SearchStrategy[dict[str, Any]] = st.sampled_from(
    [{"dtype": "float16"}] * 3 + [{"dtype": "float16", "accumulator": "float32"}, {"dtype": "int8"}]
)
_LAYOUTS: st.SearchStrategy[Layout] = weighted({"NHWC": 3, "NCHW": 1})
_WHOLE = weighted({SIDE: 3, 2 * SIDE: 2})
_CHANNELS = weighted({SIDE: 4, 2 * SIDE: 2, 8: 1, 3: 1, 20: 1})
_FEW = weighted({1: 3, 2: 1})
_PIPELINES = weighted({None: 8, "fragments": 1, "shared": 2, "async": 1, "double_buffer": 1, "tiles": 1})
_WARPS = weighted({"threadIdx.y": 7, "threadIdx.z": 1, "vthread.x": 1, None: 1})
_ROW_BYTES = 16  # what CUDA asks of a fragment's stride
_MOST_TERMS = 200


@st.composite
def cases(draw: st.DrawFn, batch: random.Random) -> Draw:
    scheduler = draw(_SCHEDULERS)
    if scheduler == "template":
        return _by_template(draw)
    of_any_shape = _convolution(weighted({1: 1, 2: 1, 3: 1, 4: 4}))
    op, target = _one_of(draw, {of_any_shape: 3, _dense(): 1, _batch_matmul(): 1}), draw(TARGETS)
    if scheduler == "metaschedule" or _is_a_vector_product(op):
        step = Step("sample_design_space", {"seed": draw(st.integers(0, 9999)), "rules": "cuda-tensorcore"})
    else:
        step = Step("apply_dlight", {"rule": f"Matmul{'Int8' * (op.dtype == 'int8')}Tensorization"})
        target = replace(target, arch="native")  # its fixed tiles take 72 KiB, and sm_75 has 64
        if not isinstance(op, Conv2d):
            op = replace(op, dynamic_batch=draw(st.booleans()))
    return Draw(Case(op, (step,), target, scheduled_by_tvm=True), step.args)


def _is_a_vector_product(op: Conv2d | Dense | BatchMatmul) -> bool:
    """Whether it has one row, one column or a depth of one. dlight's Matmul rule tensorizes none of these."""
    if not isinstance(op, Conv2d):
        return False  # these are drawn with at least three of each
    return 1 in (op.out_channels, op.terms, op.work // op.terms // op.out_channels)


def _one_of(draw: st.DrawFn, weights: dict[st.SearchStrategy[Any], int]) -> Any:
    return draw(draw(weighted(weights)))


@st.composite
def _convolution(draw: st.DrawFn, positions: st.SearchStrategy[int]) -> Conv2d:
    """Draw a convolution of any shape. Extents that are not whole fragments get padded."""
    op = draw(workloads.conv2d(_LAYOUTS, st.just("float16"), st.just(1), _FEW, _CHANNELS, positions))
    channels = min(op.in_channels, max(_MOST_TERMS // (op.window[0] * op.window[1]) // 8 * 8, 8))
    return replace(op, in_channels=channels, **draw(_TYPES))


@st.composite
def _pointwise(draw: st.DrawFn) -> Conv2d:
    """Draw a 1x1 NHWC convolution whose tensors are already whole fragments."""
    shape = draw(_FEW), draw(_WHOLE), draw(_WHOLE), (draw(_FEW), draw(_WHOLE)), (1, 1)
    return Conv2d(*shape, layout="NHWC", bias=draw(sometimes(20)), **draw(_TYPES))


@st.composite
def _dense(draw: st.DrawFn) -> Dense:
    shape = draw(_CHANNELS), draw(_CHANNELS), draw(_CHANNELS)
    return Dense(*shape, bias=draw(sometimes(20)), relu=draw(sometimes(10)), **draw(_TYPES))


@st.composite
def _batch_matmul(draw: st.DrawFn) -> BatchMatmul:
    shape = draw(_FEW), draw(_CHANNELS), draw(_CHANNELS), draw(_CHANNELS)
    return BatchMatmul(
        *shape, transpose_a=draw(sometimes(25)), transpose_b=draw(st.booleans()), **draw(_TYPES)
    )


def _by_template(draw: st.DrawFn) -> Draw:
    of_any_shape = _convolution(weighted({2: 4, 3: 1, 5: 1}))
    op = _one_of(draw, {_pointwise(): 2, of_any_shape: 2, _dense(): 1})
    gather = isinstance(op, Conv2d) and (not template.fits_in_place(op) or draw(sometimes(20)))
    transposed = isinstance(op, Dense) or (gather and draw(st.booleans()))
    knobs: dict[str, Any] = {"gather": gather, "transpose_weight": transposed}
    for axis, levels in (("x", 2), ("f", 2), ("rc", 1)):  # warps, then fragments for each of them
        tile = [1] * levels
        if template.extents(op)[axis] > SIDE and draw(sometimes(75)):
            tile[draw(st.integers(0, levels - 1))] = 2
        knobs[f"tile_{axis}"] = tile
    knobs |= _staging(draw, op) | unrolling(draw, {0: 6, 16: 1, 64: 1})
    knobs["pipeline"] = draw(_PIPELINES)
    knobs["warps"] = None if knobs["pipeline"] == "tiles" else draw(_WARPS)
    target = draw(TARGETS)
    if knobs["pipeline"] == "async":  # sm_75 has no cp.async
        target = replace(target, arch="native", pass_options=("tirx.use_async_copy",))
    return Draw(Case(op, template.steps(op, knobs), target), knobs)


def _staging(draw: st.DrawFn, op: Conv2d | Dense) -> dict[str, Any]:
    """Draw the knobs for how each tensor passes through shared memory."""
    has_bias_row = op.bias and (isinstance(op, Dense) or op.layout == "NHWC")
    knobs: dict[str, Any] = {
        "scope": draw(weighted({"shared": 2, "shared.dyn": 1})),
        "stage_output": draw(st.booleans()),
        "stage_bias": has_bias_row and draw(st.booleans()),
    }
    for tensor, dtype in (*((each, op.dtype) for each in OPERANDS), ("out", op.output_dtype)):
        most = _ROW_BYTES // ITEM_BYTES[dtype]
        knobs[f"lanes_{tensor}"] = min(draw(weighted({1: 3, 2: 1, 4: 2, 8: 1})), most)
        knobs[f"pad_{tensor}"] = most * draw(sometimes(30))
    return knobs
