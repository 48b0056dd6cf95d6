"""An ONNX model as a Framework, run by ONNX Runtime."""

import copy
import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import onnx
from tvm.relax.frontend.onnx import onnx_frontend as frontend

from repro.compilers.tvm.capture.patching import Original, patch
from repro.compilers.tvm.graph.framework import Framework, Imported, Operator
from repro.compilers.tvm.graph.relax_functions import bindings_of
from repro.compilers.tvm.ir.nodes import Node
from repro.model.arrays import Array

_OWN = "/own"  # the suffix of an operator's own result, when its consumers are given another value


class Onnx(Framework):
    title, importer = "ONNX Runtime", "from_onnx"

    def __init__(self, model: Any) -> None:
        self._model = model

    @classmethod
    def load(cls, path: Path) -> Self:
        model = onnx.load(path, format="protobuf")
        if not model.graph.output:
            raise ValueError("its graph has no output")
        return cls(model)

    @classmethod
    def watch(cls, note: Callable[[Imported], None]) -> None:
        def convert(original: Original, importer: Any, graph: Any, opset: int) -> Node:
            module = original(importer, graph, opset)
            # The importer keeps a call, which is bound to a variable only where it is first used.
            bindings = bindings_of(module["main"])
            bound = {part: each.var for each in bindings for part in (each.value, each.var)}
            operators = [
                Operator(name, node.op_type, node.name or name, bound[importer._nodes[name]])
                for node in graph.node
                for name in node.output
                if importer._nodes.get(name) in bound
            ]
            opsets = [onnx.helper.make_opsetid("", opset)]
            version = max(onnx.helper.find_min_ir_version_for(opsets, ignore_unknown=True), 4)
            others = {node.domain for node in graph.node} - {"", "ai.onnx"}
            opsets += [onnx.helper.make_opsetid(domain, 1) for domain in others]
            model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=version)
            note(Imported(cls(model), module, operators))
            return module

        patch(frontend.ONNXGraphImporter, "from_onnx", convert)

    def to_relax(self) -> Node:
        return frontend.from_onnx(self._model)

    def why_invalid(self) -> str | None:
        try:
            onnx.checker.check_model(self._model, full_check=True)
        except Exception as error:
            return str(error)
        return None

    def input_names(self) -> list[str]:
        weights = {each.name for each in self._model.graph.initializer}
        return [each.name for each in self._model.graph.input if each.name not in weights]

    def output_keys(self) -> list[str]:
        return [each.name for each in self._model.graph.output]

    def examples(self) -> None:
        return None

    def index_bound(self, name: str) -> int | None:
        shapes = {each.name: each.dims for each in self._model.graph.initializer}
        bounds = [
            shapes[node.input[0]][next((each.i for each in node.attribute if each.name == "axis"), 0)]
            for node in self._model.graph.node
            if node.op_type == "Gather" and node.input[1] == name and node.input[0] in shapes
        ]
        return min(bounds, default=None)

    def run(self, inputs: Sequence[Array]) -> list[Array]:
        results = self._session.run(None, dict(zip(self.input_names(), inputs, strict=True)))
        return [np.asarray(part) for each in results for part in (each if isinstance(each, list) else [each])]

    def run_each(self, inputs: Sequence[Array], given: Mapping[str, Array]) -> dict[str, Array]:
        # A first run finds the type and shape that each consumer expects.
        feed = dict(zip(self.input_names(), inputs, strict=True))
        plain = _results(copy.deepcopy(self._model), list(given), feed)
        fitting = {
            key: given[key].astype(own.dtype).reshape(own.shape)
            for key, own in plain.items()
            if given[key].size == own.size
        }
        model = copy.deepcopy(self._model)
        for node in model.graph.node:
            node.output[:] = [name + _OWN * (name in fitting) for name in node.output]
        for key, array in fitting.items():
            dtype = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
            model.graph.input.append(onnx.helper.make_tensor_value_info(key, dtype, array.shape))
        own = _results(model, [key + _OWN for key in fitting], feed | fitting)
        return plain | {key.removesuffix(_OWN): result for key, result in own.items()}

    @functools.cached_property
    def _session(self) -> Any:
        return _session_for(self._model)


def _results(model: Any, names: list[str], feed: Mapping[str, Array]) -> dict[str, Array]:
    """Run the model with `names` as its outputs. This changes `model`."""
    del model.graph.output[:]
    model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    return dict(zip(names, map(np.asarray, _session_for(model).run(names, feed)), strict=True))


def _session_for(model: Any) -> Any:
    """Return a session that runs each operator as it is written, with none fused or approximated."""
    import onnxruntime  # a model's kernels can be checked without it

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
