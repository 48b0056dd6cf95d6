import msgspec
import pytest
from hypothesis import given, settings

from generators.workloads import operators
from repro.model import workloads as w
from repro.model.errors import InputError

ONE = (1, 1)


@pytest.mark.parametrize(
    ("op", "shape"),
    [
        (w.Conv2d(2, 3, 4, (7, 9), (3, 2), (2, 1), (1, 0, 0, 2), (1, 2)), (2, 4, 3, 9)),
        (w.Conv2d(2, 4, 6, (5, 6), (3, 3), layout="NHWC", groups=2), (2, 3, 4, 6)),
        (w.DepthwiseConv2d(1, 3, (4, 4), (3, 3), multiplier=2), (1, 6, 2, 2)),
        (w.TransposedConv2d(1, 2, 3, (4, 4), (3, 3), (2, 2), (1, 1, 1, 1), (1, 0)), (1, 3, 8, 7)),
        (w.Conv1d(2, 3, 4, (9,), (3,), (2,), (1, 0), layout="NWC"), (2, 4, 4)),
        (w.Conv3d(1, 2, 3, (4, 5, 6), (1, 2, 3), padding=(1, 0, 0, 1, 0, 2)), (1, 3, 6, 4, 6)),
        (w.Dense(2, 3, 4), (2, 4)),
        (w.BatchMatmul(2, 3, 4, 5), (2, 3, 4)),
        (w.Softmax(1, 1, 1 << 20), (1, 1, 1 << 20)),
        (w.WinogradWeightTransform(64, 3, 4), (6, 6, 64, 3)),
        (w.Pool2d("max", 1, 1, (5, 6), (2, 2), (2, 2)), (1, 1, 2, 3)),
        (w.Pool2d("max", 1, 1, (5, 6), (2, 2), (2, 2), ceil_mode=True), (1, 1, 3, 3)),
        # A fourth window would start in the padding.
        (w.Pool2d("max", 1, 1, (5, 5), (2, 2), (2, 2), (1, 1, 1, 1), ceil_mode=True), (1, 1, 3, 3)),
        (w.GlobalPool2d("avg", 1, 512, (7, 7), layout="NHWC"), (1, 1, 1, 512)),
    ],
)
def test_output_shape(op, shape):
    assert op.output_shape == shape


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: w.Conv2d(0, 1, 1, ONE, ONE), "batch must be at least 1"),
        (lambda: w.Conv2d(1, 1, 1, ONE, ONE, stride=(0, 1)), "stride must be at least 1"),
        (lambda: w.Conv2d(1, 1, 1, ONE, ONE, padding=(0, -1, 0, 0)), "padding must be at least 0"),
        (lambda: w.Conv2d(1, 1, 1, (4, 4), (3, 3), dilation=(2, 1)), "window must fit"),
        (lambda: w.Conv2d(1, 4, 3, ONE, ONE, groups=2), "groups must divide"),
        (lambda: w.Conv2d(1, 1, 1, ONE, ONE, dtype="float8"), "dtype must be"),
        (lambda: w.Conv2d(1, 1, 1, ONE, ONE, accumulator="float16"), "accumulator must be float32"),
        (lambda: w.Conv2d(1, 1, 1, ONE, ONE, dtype="int8", accumulator="float32"), "always accumulates"),
        (lambda: w.Conv1d(1, 1, 1, 8, 3), "size must be a tuple of length 1"),
        (lambda: w.Conv3d(1, 1, 1, ONE, ONE), "size must be a tuple of length 3"),
        (lambda: w.Conv1d(1, 1, 1, (1,), (1,), layout="NHWC"), "layout must be NCW or NWC"),
        (lambda: w.Dense(4096, 4096, 4096), "multiply-adds"),
        (lambda: w.Softmax(1, 1, 257, "bfloat16"), "length of a bfloat16 softmax"),
        (lambda: w.Softmax(1, 1, 1, "int8"), "dtype must be"),
        (lambda: w.LayerNorm(1, 1, 1, "bfloat16"), "dtype must be float32 or float16,"),
        (lambda: w.RMSNorm(1, 1, 1, axis=0), "axis must be 1 or 2"),
        (lambda: w.Conv2d(1 << 40, 1, 1, ONE, ONE), "size in bytes"),
        (lambda: w.Conv2d(1, 1, 1, ONE, ONE, (60000, 60000), (30000,) * 4), "size in bytes"),
        (lambda: w.Conv2d(1, 2048, 2048, (64, 64), (3, 3)), "multiply-adds"),
        (lambda: w.Conv2d(1, 1, 1, (999, 999), (999, 999)), "the window is"),
        (lambda: w.TransposedConv2d(1, 1, 1, ONE, ONE, output_padding=(1, 0)), "less than the stride"),
        (lambda: w.TransposedConv2d(1, 1, 1, (9, 9), ONE, padding=(1, 0, 0, 0)), "less than its window"),
        (lambda: w.WinogradConv2d(1, 1, 1, (4, 4), tile=3), "tile must be 2 or 4"),
        (lambda: w.Pool2d("max", 1, 1, (2, 2), (3, 3), (2, 2), ceil_mode=True), "window must fit"),
        (lambda: w.Pool2d("max", 1, 1, (4, 4), (2, 2), padding=(2, 0, 0, 0)), "less than its window"),
        (lambda: w.GlobalPool2d("avg", 1, 1, ONE, "int8"), "needs a float dtype"),
        (lambda: w.GlobalPool2d("avg", 1, 1, (256, 256), "float16"), "float16 average"),
    ],
)
def test_an_impossible_workload_is_refused_with_its_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_only_convolutions_widen_int8():
    assert w.Conv2d(1, 1, 1, ONE, ONE, dtype="int8").output_dtype == "int32"
    assert w.GlobalPool2d("max", 1, 1, ONE, "int8").output_dtype == "int8"


@settings(max_examples=80, derandomize=True, deadline=None)
@given(operators())
def test_json_round_trip_with_and_without_defaults(op):
    for form in (op, {name: value for name, value in op.plain().items() if name != "sizes"}):
        assert msgspec.json.decode(msgspec.json.encode(form), type=w.Workload) == op
