"""Models as their frameworks save them, and defects that are planted in TVM's importers and Relax passes."""

import importlib.util
import json
import os
import subprocess
import sys

import numpy as np
import onnx
import onnx.parser
import pytest
from fix.layers import SCALED

needs_torch = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="PyTorch is not installed")
NETWORK = """
(float[batch, 4, 5, 5] image) => (float[batch, 4] scores) {
    ["stem"] a = Conv<pads = [1, 1, 1, 1]>(image, stem)
    ["leaky"] b = LeakyRelu<alpha = 0.3>(a)
    ["double"] c = Add(shift, shift)
    ["centre"] d = Sub(b, c)
    ["pool"] scores = ReduceMean<axes = [2, 3], keepdims = 0>(d)
}
"""
WEIGHTS = {"stem": (4, 4, 3, 3), "shift": (4, 1, 1), "scale": (4, 1, 1, 1), "bias": (4,), "table": (50, 4)}
IMPORTER = """
from tvm import relax
from tvm.relax.frontend.onnx import onnx_frontend

onnx_frontend.LeakyRelu._impl_v1 = classmethod(lambda cls, bb, inputs, attr, params: relax.op.nn.leakyrelu(inputs[0]))
"""  # noqa: E501
LEGALISER = """
from tvm import relax, topi

stock = relax.transform.LegalizeOps
swapped = {"relax.subtract": lambda bb, call: bb.call_te(topi.subtract, call.args[1], call.args[0])}
relax.transform.LegalizeOps = lambda: stock(swapped)
"""
FUSION = """
import tvm
from tvm import relax

stock = relax.transform.FuseOps

@relax.expr_functor.mutator
class Forgets(relax.PyExprMutator):
    def visit_call_(self, call):
        return call.args[1][0] if call.args[0].name_hint == "subtract" else call

def fuse(mod, context):
    mod = stock()(mod)
    for name, function in mod.functions_items():
        if "Primitive" in function.attrs:
            mod[name] = Forgets(mod).visit_expr(function)
    return mod

relax.transform.FuseOps = lambda: tvm.transform.module_pass(fuse, opt_level=0, name="FuseOps")
"""
# It is off by a thousandth.
FOLDING = """
import tvm
from tvm import relax

stock = relax.transform.FoldConstant

@relax.expr_functor.mutator
class Scales(relax.PyExprMutator):
    def visit_call_(self, call):
        data, *rest = call.args[1]
        if call.args[0].name_hint != "conv2d":
            return call
        return relax.call_tir(call.args[0], [data, relax.const(rest[0].value.numpy() * 1.001)], call.ty)

def fold(mod, context):
    mod = stock()(mod)
    mod["main"] = Scales(mod).visit_expr(mod["main"])
    return mod

relax.transform.FoldConstant = lambda: tvm.transform.module_pass(fold, opt_level=0, name="FoldConstant")
"""
IMPORTING = """
import onnx
from tvm.relax.frontend import detach_params
from tvm.relax.frontend.onnx import from_onnx

mod, weights = detach_params(from_onnx(onnx.load("model.onnx"), keep_params_in_input=True))
"""
SIZE = ("--size", "batch=2")


@pytest.fixture
def saved(tmp_path):
    def save(graph=NETWORK):
        model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 17]> network {graph}')
        for name, shape in WEIGHTS.items():
            if any(name in node.input for node in model.graph.node):
                values = np.random.default_rng(0).standard_normal(shape, "float32")
                model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
        onnx.save(model, tmp_path / "model.onnx")
        return "model.onnx"

    return save


def whole(answer):
    return next(each for each in answer["functions"] if each["name"] == "whole model")


def planted(tmp_path, defect):
    """Return the environment of a TVM that has the defect."""
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(
        "import os, sys\nif 'TVM_COMPILE_FORCE_FALLBACK' in os.environ:\n"
        f"    sys.modules['torch'] = None\n    exec({defect!r})\n"
    )
    return {
        "PYTHONPATH": os.pathsep.join(filter(None, [str(tmp_path / "site"), os.environ.get("PYTHONPATH")]))
    }


def test_a_sound_model_agrees_and_its_rows_name_their_layers(repro, saved):
    status, answer = repro("run", saved(), "--size", "batch=1,3")
    assert status == 0 and "ONNX Runtime" in whole(answer)["evidence"]["message"]
    assert whole(answer)["inputs"] == ["generated inputs, batch=1", "generated inputs, batch=3"]
    rows = {(*each["layers"], each["sizes"].get("batch")) for each in answer["functions"]}
    assert rows == {(None,), ("stem", 1), ("stem", 3), ("pool", 1), ("pool", 3)}


@pytest.mark.parametrize("route", ["file", "script"])
@pytest.mark.parametrize(
    ("defect", "kind", "culprit", "operator"),
    [
        (IMPORTER, "importer", "from_onnx", "LeakyRelu in leaky"),
        (LEGALISER, "pass", "LegalizeOps", "Sub in centre"),
        (FUSION, "pass", "FuseOps", "Sub in centre"),
    ],
    ids=["importer", "legaliser", "fusion"],
)
def test_a_planted_defect_is_named(repro, saved, tmp_path, route, defect, kind, culprit, operator):
    path = saved()
    if route == "file":
        status, answer = repro("run", path, *SIZE, env=planted(tmp_path, defect))
    else:
        status, answer = repro("run", defect + IMPORTING, *SIZE)
    assert (status, answer["cause"]["kind"], answer["cause"]["name"]) == (1, kind, culprit)
    assert f"the first wrong operator is {operator}:" in answer["cause"]["detail"]
    assert "may also be" not in answer["cause"]["detail"]
    assert [each["name"] for each in answer["functions"] if each["outcome"] != "pass"] == ["whole model"]


def test_a_small_defect_of_a_pass_is_named(repro, saved):
    saved()
    cause = repro("run", FOLDING + IMPORTING.replace("True", "False"), *SIZE)[1]["cause"]
    assert cause["name"] == "FoldConstant" and "Conv in stem" in cause["detail"]


def test_a_defect_that_the_outputs_hide_is_found(repro, saved):
    saved(NETWORK.replace("Sub(b, c)", "Mul(b, z)").replace("c = Add", "z = Sub"))
    status, answer = repro("run", IMPORTER + IMPORTING, *SIZE)
    assert status == 1 and "hide a mistake" in answer["evidence"]["message"]


def test_outputs_in_the_wrong_order_are_no_rounding(repro, saved):
    saved("(float[4] x) => (float[4] a, float[4] b) { a = Relu(x)\n b = Tanh(x) }")
    swapping = """
from tvm import relax
from tvm.relax.frontend.onnx import onnx_frontend

stock = relax.BlockBuilder.emit_output
relax.BlockBuilder.emit_output = lambda self, output: stock(self, relax.Tuple(list(output.fields)[::-1]))
"""
    status, answer = repro("run", swapping + IMPORTING)
    assert (status, answer["cause"]["damage"]) == (1, "wrong-return")


def test_rounding_that_a_model_amplifies_is_no_fault(repro, saved):
    graph = """(int64[4000] tokens) => (float[4] y) {
        a = Gather(table, tokens)
        b = Softmax<axis = 0>(a)
        c = ReduceMean<axes = [0], keepdims = 0>(b)
        large = Constant<value = float {3e11}>()
        d = Mul(c, large)
        y = Sin(d)
    }"""
    _, answer = repro("run", saved(graph))
    assert whole(answer)["outcome"] == "pass" and "amplifies rounding" in whole(answer)["unexercised"][0]


def test_the_rounding_of_a_long_sum_is_no_fault(repro, saved):
    saved("(float16[1, 9000] x) => (float16[1, 1] y) { a = Sigmoid(x)\n y = ReduceMean<axes = [1]>(a) }")
    row = whole(repro("run", "model.onnx")[1])
    assert row["outcome"] == "pass" and "amplifies rounding" in row["unexercised"][0]


def test_without_onnx_runtime_a_scripts_kernels_still_pass(repro, saved):
    saved()
    status, answer = repro("run", "import sys; sys.modules['onnxruntime'] = None\n" + IMPORTING, *SIZE)
    assert status == 0 and "whole model" not in [each["name"] for each in answer["functions"]]


def test_the_users_inputs_are_used(repro, saved, tmp_path):
    np.save(tmp_path / "x.npy", np.ones((3, 4, 5, 5), "float32"))
    status, answer = repro("run", saved(), "--input", "image=x.npy", "--size", "batch=3")
    assert (status, whole(answer)["inputs"]) == (0, ["your inputs, batch=3"])
    status, answer = repro("run", "model.onnx", "--input", "image=x.npy", *SIZE)
    assert status == 2 and "has the shape [2, 4, 5, 5], not [3, 4, 5, 5]" in answer["error"]


def test_a_file_is_cured_with_its_weights(repro, saved):
    graph = '(float[1, 4, 5, 5] x) => (float[1, 4, 5, 5] y) { ["scale"] y = Conv<group = 4>(x, scale, bias) }'
    status, answer = repro("fix", saved(graph), "-o", "fixed.py")
    rows = [(each["layers"], bool(each["workaround"])) for each in answer["functions"]]
    assert (status, rows) == (0, [(["scale"], True), ([], False)])


def test_a_wrong_fusion_is_cured_by_leaving_it_out_and_a_wrong_importer_is_not(repro, saved, tmp_path):
    saved()
    status, answer = repro("fix", IMPORTER + IMPORTING, "-o", "fixed.py", *SIZE)
    assert (status, answer["written"], answer["functions"][0]["name"]) == (1, None, "whole model")
    status, answer = repro("fix", "model.onnx", "-o", "fixed.py", *SIZE, env=planted(tmp_path, FUSION))
    assert (status, answer["functions"][0]["workaround"]) == (0, "The operators are not fused.")
    assert not any(each["name"].startswith("fused") for each in answer["functions"])


def test_what_tvm_saved_is_read(repro, tmp_path):
    saving = SCALED + "open('model.json', 'w').write(tvm.ir.save_json(mod))\n"
    expected = repro("run", saving)[1]
    assert expected["cause"] and repro("run", "model.json")[1]["cause"] == expected["cause"]
    again = json.dumps(json.loads((tmp_path / "model.json").read_text()), sort_keys=True)
    (tmp_path / "model.json").write_text(again, encoding="utf-16")
    assert repro("run", "model.json")[1]["cause"] == expected["cause"]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("model.so", b"\x7fELF", "Give the model behind it"),
        ("kernel.cu", b"__global__ void f() {}", "neither how its kernels are launched"),
        ("weights.pth", b"PK", "torch.export.save"),
        ("model.onnx", b"version https://git-lfs", "cannot be read as an ONNX model"),
        ("model.onnx", b"", "has no output"),
        ("model.json", b'{"root_index": 0, "nodes": [', "cannot load it"),
    ],
)
def test_another_file_gets_a_message(repro, tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content)
    status, answer = repro("run", name)
    assert status == 2 and words in answer["error"]


def test_an_operator_that_tvm_lacks_is_bad_input(repro, saved):
    status, answer = repro("run", saved("(float[3, 3] x) => (float y) { y = Det(x) }"))
    assert status == 2 and "does not take this model" in answer["error"] and "Det" in answer["error"]


EXPORTING = """
import torch

torch.manual_seed(0)
layers = [torch.nn.Conv2d(4, 4, 1, groups=4), torch.nn.LeakyReLU(0.3), torch.nn.Flatten(), torch.nn.Linear(100, 3)]
program = torch.export.export(torch.nn.Sequential(*layers), (torch.randn(1, 4, 5, 5),))
torch.export.save(program, "model.pt2")
"""  # noqa: E501


@needs_torch
def test_a_program_of_pytorch_is_cured(repro, tmp_path):
    subprocess.run([sys.executable, "-c", EXPORTING], cwd=tmp_path, check=True)
    status, answer = repro("fix", "model.pt2", "-o", "fixed.py")
    assert (status, answer["functions"][0]["layers"], whole(answer)["outcome"]) == (0, ["0"], "pass")


@needs_torch
def test_a_script_may_import_pytorch_and_its_importer_is_checked(repro):
    importing = """
from tvm import relax
from tvm.relax.frontend.torch import from_exported_program

forgetful = lambda node, importer: importer.block_builder.emit(relax.op.nn.relu(importer.env[node.args[0]]))
mod = from_exported_program(program, custom_convert_map={"leaky_relu.default": forgetful})
"""
    cause = whole(repro("run", EXPORTING + importing)[1])["cause"]
    assert cause["name"] == "from_exported_program" and "leaky_relu.default in 1" in cause["detail"]


def test_on_a_gpu_the_workaround_is_timed_and_the_whole_build_is_compared(cli, saved, repro_gpu):
    saved("(float[1, 4, 5, 5] x) => (float[1, 4, 5, 5] y) { y = Conv<group = 4>(x, scale, bias) }")
    broken = whole(json.loads(cli("run", "model.onnx", "--json").stdout))
    assert (broken["fault"], broken["cause"]) == ("wrong_result", None)
    answer = json.loads(cli("fix", "model.onnx", "-o", "fixed.py", "--json").stdout)
    cured = answer["functions"][0]
    assert answer["outcome"] == "pass" and cured["seconds"] > 0 and cured["seconds_before"] > 0
    assert whole(answer)["before"]["evidence"]["message"].endswith("on the GPU")
