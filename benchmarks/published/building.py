"""Build a model with plain `tvm.compile`, run it, and print its largest error as a share of the output.

The source is a model's file, or a script that leaves `mod` and `target`. Nothing of kernel-repro is used.
"""

import runpy
import sys
from pathlib import Path
from typing import Any

import numpy as np


def main(source: Path, saved: Path, library: Path) -> None:
    if source.suffix != ".pt2":
        sys.modules["torch"] = None  # type: ignore[assignment]
    import tvm

    module = runpy.run_path(str(source))["mod"] if source.suffix == ".py" else _imported(source)
    built, arrays = tvm.compile(module, tvm.target.Target.from_device(tvm.cuda())), np.load(saved)
    result = tvm.relax.VirtualMachine(built, tvm.cuda())["main"](
        tvm.runtime.tensor(arrays["input"], tvm.cuda())
    )
    output = (result if hasattr(result, "numpy") else result[0]).numpy()
    built.export_library(str(library))
    print(np.abs(output - arrays["output"]).max() / np.abs(arrays["output"]).max())


def _imported(path: Path) -> Any:
    if path.suffix == ".onnx":
        import onnx
        from tvm.relax.frontend.onnx import from_onnx

        return from_onnx(onnx.load(path))
    import torch
    import transformers.modeling_outputs  # noqa: F401 (PyTorch must know the classes of the outputs)
    from tvm.relax.frontend.torch import from_exported_program

    return from_exported_program(torch.export.load(path))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
