"""The columns of the operator table agree with each other, and with TVM's own constant folding."""

import itertools
import json
import subprocess
import sys

import numpy as np
import pytest

from repro.model.tir_operators import BINARY_NODES

PAIRS = list(itertools.product((-7, -2, 0, 3, 8), (-3, 2, 3)))
FOLD = """
import json, sys
from tvm.script import tirx as T

def fold(text, a, b):
    return int(eval(text, {"T": T, "a": T.int32(a), "b": T.int32(b)}))

print(json.dumps([fold(*each) for each in json.load(sys.stdin)]))
"""


def operands_for(name):
    if name in ("And", "Or"):
        return list(itertools.product((False, True), repeat=2))
    return [(a, b) for a, b in PAIRS if b >= 0 or "Shift" not in name]


@pytest.mark.parametrize("name", BINARY_NODES)
def test_the_symbol_and_the_ufunc_compute_what_evaluate_does(name):
    operator = BINARY_NODES[name]
    for a, b in operands_for(name):
        expected = operator.evaluate(a, b)
        assert isinstance(expected, bool) == (operator.compares or name in ("And", "Or"))
        if operator.symbol:
            assert eval(f"a {operator.symbol} b") == expected
        if operator.ufunc:
            assert getattr(np, operator.ufunc)(a, b) == expected


def test_tvm_folds_each_kind_of_integer_division_as_evaluate_does():
    spelled = {"Div": "truncdiv", "Mod": "truncmod", "FloorDiv": "floordiv", "FloorMod": "floormod"}
    asked = json.dumps([(f"T.{function}(a, b)", *pair) for function in spelled.values() for pair in PAIRS])
    run = subprocess.run([sys.executable, "-c", FOLD], input=asked, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout) == [
        BINARY_NODES[name].evaluate(*pair) for name in spelled for pair in PAIRS
    ]
