"""A program from `torch.export` as a Framework."""

import importlib
import re
import zipfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import ml_dtypes
import numpy as np
import torch
from torch.export.graph_signature import InputKind, OutputKind
from torch.export.passes import move_to_device_pass
from torch.utils import _pytree as pytree
from tvm.relax.frontend.torch import exported_program_translator as frontend

from repro.compilers.tvm.capture.patching import Original, patch
from repro.compilers.tvm.graph.framework import Framework, Imported, Operator
from repro.compilers.tvm.ir.nodes import Node, kind
from repro.model.arrays import Array

# A class among the inputs or outputs, such as transformers' ModelOutput, in JSON that is itself quoted.
_CONTAINER = re.compile(rb'\\"type\\": \\"([\w.]+)\.\w+\\"')


class PyTorch(Framework):
    title, importer = "PyTorch", "from_exported_program"

    def __init__(self, program: Any) -> None:
        self._program = program

    @classmethod
    def load(cls, path: Path) -> Self:
        """Load it, after importing its container classes' modules, which PyTorch does not do itself."""
        with zipfile.ZipFile(path) as archive:
            graphs = [archive.read(name) for name in archive.namelist() if name.endswith(".json")]
        for module in {name for graph in graphs for name in _CONTAINER.findall(graph)}:
            importlib.import_module(module.decode())
        with path.open("rb") as file:
            return cls(move_to_device_pass(torch.export.load(file), "cpu"))

    @classmethod
    def watch(cls, note: Callable[[Imported], None]) -> None:
        def convert(original: Original, importer: Any, program: Any, *args: Any, **kwargs: Any) -> Node:
            module = original(importer, program, *args, **kwargs)
            operators = [
                Operator(node.name, str(node.target), _layer_of(node), importer.env[node])
                for node in program.graph.nodes
                if node.op == "call_function"
                and kind(importer.env.get(node)) in ("Var", "DataflowVar")
                and "empty" not in str(node.target)  # its values are arbitrary
            ]
            note(Imported(cls(program), module, operators))
            return module

        patch(frontend.ExportedProgramImporter, "from_exported_program", convert)

    def to_relax(self) -> Node:
        return frontend.from_exported_program(self._program)

    def input_names(self) -> list[str]:
        specs = self._program.graph_signature.input_specs
        return [spec.arg.name for spec in specs if spec.kind is InputKind.USER_INPUT]

    def output_keys(self) -> list[str]:
        return [each for each in self._program.graph_signature.user_outputs if each is not None]

    def examples(self) -> list[Array] | None:
        given = self._program.example_inputs
        return [_to_numpy(each) for each in pytree.tree_leaves(given)] if given else None

    def index_bound(self, name: str) -> int | None:
        pending, bounds = [node for node in self._program.graph.nodes if node.name == name], []
        for node in pending:
            for user in node.users:
                if user.target is torch.ops.aten.embedding.default:
                    bounds.append(int(user.args[0].meta["val"].shape[0]))
                elif user.target is torch.ops.aten.view.default:
                    pending.append(user)
        return min(bounds, default=None)

    def run(self, inputs: Sequence[Array]) -> list[Array]:
        results = self._interpreted(inputs, lambda node, result: result)
        specs = self._program.graph_signature.output_specs
        return [
            _to_numpy(result)
            for spec, result in zip(specs, results, strict=True)
            if spec.kind is OutputKind.USER_OUTPUT and result is not None
        ]

    def run_each(self, inputs: Sequence[Array], given: Mapping[str, Array]) -> dict[str, Array]:
        own = {}

        def replace(node: Any, result: Any) -> Any:
            if node.name not in given or not isinstance(result, torch.Tensor):
                return result
            own[node.name] = _to_numpy(result)
            if given[node.name].size != result.numel():
                return result
            # With the strides of the result, on which a later view may rely.
            return result.clone().copy_(_to_torch(given[node.name]).reshape(result.shape))

        self._interpreted(inputs, replace)
        return own

    def _interpreted(self, inputs: Sequence[Array], replace: Callable[[Any, Any], Any]) -> Any:
        program, left = self._program, iter(inputs)
        state = {**program.state_dict, **program.constants}

        def argument(spec: Any) -> Any:
            if spec.kind is InputKind.USER_INPUT:
                return _to_torch(next(left))
            # The graph may update a buffer.
            return state[spec.target].to("cpu", copy=spec.kind is InputKind.BUFFER)

        class Interpreter(torch.fx.Interpreter):  # type: ignore[misc]
            def run_node(self, node: Any) -> Any:
                return replace(node, super().run_node(node))

        with torch.no_grad():
            arguments = map(argument, program.graph_signature.input_specs)
            return Interpreter(program.graph_module).run(*arguments, enable_io_processing=False)


def _layer_of(node: Any) -> str:
    """Return the innermost module's path, such as `layer1.0.conv1`."""
    paths = [path for path, _ in node.meta.get("nn_module_stack", {}).values()]
    return str(paths[-1]) if paths else ""


def _to_numpy(value: Any) -> Array:
    tensor = torch.as_tensor(value).detach().cpu()
    if tensor.dtype is torch.bfloat16:
        return np.asarray(tensor.float().numpy()).astype(ml_dtypes.bfloat16)
    return np.array(tensor.numpy())


def _to_torch(array: Array) -> Any:
    if array.dtype == ml_dtypes.bfloat16:
        return torch.tensor(array.astype(np.float32)).bfloat16()
    return torch.tensor(array)
