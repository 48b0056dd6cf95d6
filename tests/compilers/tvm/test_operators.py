import ast

import pytest

from repro.compilers.tvm.lowering.operators import operator_source
from repro.model import workloads as w


def test_the_source_reads_like_a_script_that_a_user_would_write():
    op = w.Conv2d(1, 4, 2, (6, 6), (3, 3), padding=(1, 1, 1, 1), dtype="int8", layout="NHWC", bias=True)
    assert operator_source(op.plain()).splitlines() == [
        'data = te.placeholder((1, 6, 6, 4), "int8", "data")',
        'weight = te.placeholder((3, 3, 4, 2), "int8", "weight")',
        'out = topi.nn.conv2d_nhwc(data, weight, (1, 1), (1, 1, 1, 1), (1, 1), out_dtype="int32")',
        'bias = te.placeholder((2,), "int32", "bias")',
        "out = topi.add(out, bias)",
        "func = te.create_prim_func([data, weight, bias, out])",
    ]


def test_the_sum_and_the_bias_have_the_accumulators_type():
    op = w.Conv2d(1, 4, 2, (1, 1), (1, 1), dtype="float16", bias=True, accumulator="float32")
    _, weight, call, bias, *_ = operator_source(op.plain()).splitlines()
    assert '"float16"' in weight
    assert call.endswith('out_dtype="float32")')
    assert f'"{op.output_dtype}"' in bias


def test_a_dynamic_batch_is_a_variable_whose_size_goes_beside_the_function():
    fields = w.Dense(7, 3, 4, dynamic_batch=True).plain()
    assert fields["sizes"] == {"batch": 7}
    assert "7" not in operator_source(fields)
    assert 'data = te.placeholder((batch, 3), "float32", "data")' in operator_source(fields)


def test_a_field_cannot_become_code():
    fields, text = w.GlobalPool2d("max", 1, 1, (2, 2)).plain(), '"); print("'
    tree = ast.parse(operator_source(fields | {"kind": text}))
    assert text in [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    with pytest.raises(ValueError, match="invalid literal"):
        operator_source(fields | {"batch": text})
